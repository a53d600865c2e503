//! The planet.

use anyhow::Result;
use vck::prelude::*;
use vck_harness::{Runner, golden_supersampled};

use crate::picture;

/// The sine of the sun's height over the ground that a pixel shows, if it shows any.
fn sun_height(pixel: UVec2) -> Option<f32> {
    let (eye, to_sun) = (vec3(0.0, 0.33, 2.8), vec3(-0.92, 0.3, 0.24).normalize());
    let across = (pixel.as_vec2() + 0.5 - vec2(240.0, 135.0)) / 135.0 * 16f32.to_radians().tan();
    let ray = vec3(across.x, -across.y, -1.0).normalize();
    let nearest = eye.reject_from_normalized(ray);
    let depth = 1.0 - nearest.length_squared();
    (depth > 0.0).then(|| (nearest - ray * depth.sqrt()).dot(to_sun))
}

#[test]
fn cities_shine_only_on_the_night_side() -> Result<()> {
    let play = |replay| picture(&mut Runner::example("earth")?.replay(replay)?);
    let (Some(lit), Some(dark)) = (play("frame")?, play("key l tap\nframe")?) else {
        return Ok(());
    };
    let mut cities = 0;
    for (at, (lit, dark)) in (0..).zip(lit.pixels.iter().zip(&dark.pixels)) {
        let pixel = uvec2(at % 480, at / 480);
        match sun_height(pixel) {
            // Bloom carries a trace of them further.
            Some(0.1..) => assert!(lit[0].abs_diff(dark[0]) <= 2, "a city by day at {pixel}"),
            Some(..-0.3) => {
                assert!(dark[0] < 40, "the night is {dark:?} at {pixel} in a blackout");
                cities += u32::from(lit[0] > 100 && lit[0] > lit[2]);
            }
            _ => {}
        }
    }
    assert!(cities > 100, "only {cities} pixels of the night are lit");
    Ok(())
}

#[test]
fn the_earth_matches_its_golden() -> Result<()> {
    let large = picture(&mut Runner::example("earth")?.env("VCK_SIZE", "1440x810").frames(1))?;
    large.map_or(Ok(()), |large| golden_supersampled("earth", &large, 3))
}
