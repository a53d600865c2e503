//! Guide 09.

use std::{collections::HashSet, fmt::Write};

use anyhow::Result;
use vck::prelude::*;
use vck_harness::{Runner, golden};

use crate::{Eye, play};

#[test]
fn the_object_under_the_cursor_is_white_and_outlined() -> Result<()> {
    let eye =
        Eye::new(13.5 * vec3(0.0, 0.55f32.sin(), 0.55f32.cos()), Vec3::ZERO, 0.6f32.to_degrees());
    // Object 2 is a sphere.
    let out = 2f32.sqrt();
    let center = Quat::from_rotation_y(4.8) * vec3(0.78 * out, 1.7 - 0.25 * out, 0.0);
    let [x, y] = eye.pixel(center);
    let run = play("09_picking", &format!("cursor {x} {y}\nframes 2\nbutton left tap"))?;
    assert_eq!(run.stdout, "ray: Some(2), ID buffer: Some(2)\n");
    assert!(run.picture.pixel(x, y).iter().all(|&channel| channel > 200));
    let rim = eye.pixel(center - Vec3::X * 0.54);
    vck_harness::assert_pixel(&run.picture, rim, [0x40, 0xe0, 0xff], 1);
    golden("09_picking", &run.picture)
}

#[test]
fn ray_and_id_buffer_agree_across_resizes_and_orbits() -> Result<()> {
    let (mut rng, mut replay) = (fastrand::Rng::with_seed(9), String::new());
    for (width, height) in [(160, 90), (71, 120), (200, 64)] {
        writeln!(replay, "size {width}x{height}")?;
        for _ in 0..30 {
            let at = (0.2 + 0.6 * vec2(rng.f32(), rng.f32())) * uvec2(width, height).as_vec2();
            writeln!(replay, "cursor {} {}\nframe\nbutton left tap\nframe", at.x, at.y)?;
        }
        replay += "button right down\nmotion 5 3\nscroll 0 1\nframe\nbutton right up\n";
    }
    replay += "cursor -4 900\nbutton left tap\nframe\nleave\nbutton left tap";
    let runner = Runner::example("09_picking")?.env("VCK_FRAMES_IN_FLIGHT", "1");
    let run = runner.env("VCK_MSAA", "1").replay(&replay)?.run()?;
    assert_eq!(run.picture.size, uvec2(200, 64));

    let lines: Vec<&str> = run.stdout.lines().collect();
    let mut found = HashSet::new();
    for line in &lines {
        let (ray, id) = line.trim_start_matches("ray: ").split_once(", ID buffer: ").unwrap();
        assert_eq!(ray, id);
        found.insert(id);
    }
    assert_eq!(lines[90..], ["ray: None, ID buffer: None"; 2]);
    assert!(found.len() > 15, "{found:?}");
    Ok(())
}
