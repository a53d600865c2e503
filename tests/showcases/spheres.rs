//! The balls on their terrace.

use std::fs;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::cameras::OrbitCam;
use vck_harness::{Runner, assert_error, golden};

use crate::{color_at, picture};

#[test]
fn the_spheres_match_their_golden() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    if gpu.name().starts_with("llvmpipe") && gpu.properties().driver_version == 1 {
        vck_harness::skip("fine detail, which this old lavapipe draws without");
        return Ok(());
    }
    picture(&mut Runner::example("spheres")?.frames(1))?.map_or(Ok(()), |it| golden("spheres", &it))
}

/// A Radiance file of an even dim sky, with a sun 42° up in one of its 64 columns.
fn panorama(column: u32) -> Vec<u8> {
    let pixels =
        (0..64 * 32).map(|at| [128, 128, 128, if at == 8 * 64 + column { 139 } else { 126 }]);
    b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n"
        .iter()
        .copied()
        .chain(pixels.flatten())
        .collect()
}

#[test]
fn the_sun_of_a_panorama_casts_the_shadows() -> Result<()> {
    let mut runner = Runner::example("spheres")?.frames(1).args(["--environment", "sky.hdr"]);
    assert_error(runner.run(), &["loading sky.hdr"]);
    // The middle of a panorama is −Z, so column 24 is behind the balls and 45° to the left.
    fs::write(runner.folder.path().join("sky.hdr"), panorama(24))?;
    let Some(picture) = picture(&mut runner)? else { return Ok(()) };
    let (target, distance) = (vec3(0.3, 0.8, 0.0), 9.5);
    let view = OrbitCam { target, distance, yaw: -0.2, pitch: -0.195, ..Default::default() }.view();
    // Either side of the last red ball, which stands at (3.2, 2.6).
    let [shaded, sunny] = [vec3(3.6, 0.0, 3.0), vec3(2.85, 0.0, 3.3)]
        .map(|point| color_at(&picture, view, 36.0, point).y);
    assert!(sunny > shaded + 30.0, "the ground is {sunny} in the sun and {shaded} in the shade");
    Ok(())
}
