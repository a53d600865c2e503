//! Guide 08.

use anyhow::Result;
use vck::{Tolerance, prelude::*};
use vck_harness::{Run, Runner, assert_pixel, golden};

use crate::{DARK, Eye, play};

const EXAMPLE: &str = "08_frustum_culling";

/// The number of objects drawn, each time that it changed.
fn counts(run: &Run) -> Vec<u32> {
    run.stdout.lines().map(|line| line.split(' ').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn culling_leaves_the_picture_as_it_was() -> Result<()> {
    let culled = play(EXAMPLE, "frame")?;
    // The pyramid is 60 deep on a base of 43.7 × 77.6, which is 6.9% of the field, or 553 objects.
    // Those that straddle a plane add about a fifth.
    assert!((553..720).contains(&counts(&culled)[0]), "{}", culled.stdout);
    let all = play(EXAMPLE, "key c tap")?;
    assert_eq!(all.stdout, "8000 of 8000 drawn: 4000 spheres, 4000 boxes\n");
    culled.picture.compare(&all.picture, Tolerance::EXACT)?;
    golden("08_frustum_culling", &culled.picture)
}

#[test]
fn it_does_so_in_a_tall_window_at_a_slant() -> Result<()> {
    let run = |first: &str| {
        let replay = format!("{first}\nmotion 900 -130\nkey w down\nframe 0.25");
        Runner::example(EXAMPLE)?.env("VCK_SIZE", "150x260").replay(&replay)?.run()
    };
    let (culled, all) = (run("")?, run("key c tap")?);
    assert!((100..300).contains(&counts(&culled)[0]), "{}", culled.stdout);
    culled.picture.compare(&all.picture, Tolerance::EXACT)
}

#[test]
fn a_frozen_frustum_stays_behind_until_it_is_let_go() -> Result<()> {
    let away = "key f tap\nframe\nkey s down\nframes 4 0.25\nkey s up\nkey d down\nframe 0.25\n";
    let run = play(EXAMPLE, away)?;
    assert_eq!(counts(&run).len(), 1, "{}", run.stdout);
    let eye = Eye::new(vec3(5.0, 1.0, 23.0), vec3(5.0, 1.0, 0.0), 40.0);
    // A corner of the near plane, which nothing that was in view can hide.
    let half = 0.5 * 20f32.to_radians().tan();
    let [x, y] = eye.pixel(vec3(half * 16.0 / 9.0, 1.0 + half, 2.5));
    let mut around = (0..9).map(|at| run.picture.pixel(x - 1 + at % 3, y - 1 + at / 3));
    assert!(around.any(|pixel| pixel.iter().all(|&channel| channel > 200)));
    for (x, y) in (450..480).flat_map(|x| (0..270).map(move |y| (x, y))) {
        assert_pixel(&run.picture, [x, y], DARK, 1);
    }
    assert_eq!(counts(&play(EXAMPLE, &format!("{away}key f tap"))?).len(), 2);
    Ok(())
}
