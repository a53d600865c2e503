//! The `forest` showcase, run as a real program.

/// The example's trees, and what they are made with.
#[allow(dead_code)]
#[path = "../../examples/forest"]
mod example {
    pub mod noise;
    pub mod paint;
    pub mod shape;
    pub mod tree;
}

use std::ops::Range;

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_harness::{Runner, assert_error, golden_supersampled};

use crate::example::{noise, paint, shape, tree};

/// The mean colour of a rectangle of pixels, from 0 to 255.
fn mean(picture: &Picture, columns: Range<u32>, rows: Range<u32>) -> Vec4 {
    let count = columns.len() * rows.len();
    let pixels = rows.flat_map(|y| columns.clone().map(move |x| picture.pixel(x, y)));
    pixels.map(|pixel| Vec4::from(pixel.map(f32::from))).sum::<Vec4>() / count as f32
}

fn brightness(picture: &Picture, columns: Range<u32>, rows: Range<u32>) -> f32 {
    mean(picture, columns, rows).truncate().element_sum() / 3.0
}

/// Plays a replay at 240×135. None after a skip.
fn play(replay: &str) -> Result<Option<Picture>> {
    let mut runner = Runner::example("forest")?.env("VCK_SIZE", "240x135").replay(replay)?;
    Ok(runner.run_if_supported()?.map(|run| run.picture))
}

#[test]
fn the_day_matches_its_golden() -> Result<()> {
    let run =
        Runner::example("forest")?.env("VCK_SIZE", "1440x810").frames(1).run_if_supported()?;
    run.map_or(Ok(()), |run| golden_supersampled("forest", &run.picture, 6))
}

#[test]
fn at_night_the_flashlight_follows_a_camera_that_stays_above_the_ground() -> Result<()> {
    // It turns to the land behind, looks down at it, and tries to sink 15 m.
    let Some(picture) = play(
        "key Num2 tap\nbutton right down\nmotion 1257 300\nkey LeftShift down\n\
         key LeftControl down\nframe 0.25\nframe",
    )?
    else {
        return Ok(());
    };
    let (beam, beside) =
        (brightness(&picture, 110..140, 85..110), brightness(&picture, 0..20, 0..40));
    assert!(beam > 150.0, "the ground in the beam is only {beam}");
    assert!(beside < 50.0, "the ground outside it is {beside}");
    Ok(())
}

#[test]
fn fog_hides_all_but_the_near_shore_and_puts_the_flashlight_out() -> Result<()> {
    let Some(picture) = play("key Num2 tap\nframe\nkey Num3 tap\nframe")? else { return Ok(()) };
    assert_eq!(Some(&picture), play("key Num3 tap\nframes 2")?.as_ref());

    // The fog's luminance, exposed, through the ACES curve and encoded as sRGB.
    let light = 1.6 * vec3(0.42, 0.45, 0.46).dot(vec3(0.21, 0.72, 0.07));
    let toned = light * (light + 0.0246) / (light * (0.9837 * light + 0.433) + 0.2381);
    let fog = 255.0 * (1.055 * toned.powf(1.0 / 2.4) - 0.055);
    // The far shore is 230 m away, where exp(-0.024 × 223) of it is left: under 1%.
    for (what, rows) in [("sky", 0..15), ("mountain", 35..50), ("far shore", 62..70)] {
        let found = mean(&picture, 115..145, rows).y;
        assert!((found - fog).abs() < 3.0, "the {what} is {found}, and the fog {fog}");
    }
    let near = brightness(&picture, 0..30, 105..120);
    assert!(near < fog - 40.0, "the near shore is {near}, and the fog {fog}");
    Ok(())
}

#[test]
fn timed_frames_print_one_line_of_json() -> Result<()> {
    let mut runner = Runner::example("forest")?.env("VCK_SIZE", "64x36").env("VCK_FRAMES", "");
    runner = runner.args(["--frames", "1", "--trees", "10"]);
    let Some(run) = runner.run_if_supported()? else { return Ok(()) };
    let line: serde_json::Value = serde_json::from_str(&run.stdout)?;
    assert_eq!(line["trees"], 10);
    assert!(line["frame_ms"].as_f64() > Some(0.0), "{line}");
    assert!(line["passes"].to_string().contains("water"), "{line}");
    Ok(())
}

#[test]
fn trees_have_two_thousand_triangles_up_close_and_under_half_as_many_further_off() {
    for species in [tree::SPRUCE, tree::LARCH, tree::BIRCH, tree::BEECH, tree::MAPLE] {
        for seed in 0..8 {
            let triangles = |coarse| -> usize {
                species.grow(seed, coarse).iter().map(|part| part.indices.len() / 3).sum()
            };
            let (fine, coarse) = (triangles(false), triangles(true));
            assert!(fine >= 2000 && coarse < fine / 2, "{fine} and {coarse} triangles");
        }
    }
}

#[test]
fn more_trees_than_fit_are_refused() -> Result<()> {
    assert_error(
        Runner::example("forest")?.args(["--trees", "200001"]).run(),
        &["--trees", "200000"],
    );
    Ok(())
}
