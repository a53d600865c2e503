//! The showcases, run as real programs: each against its golden picture, and against what follows
//! from where its lights are.

mod earth;
mod room;
mod spheres;

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_harness::Runner;

/// The last frame, or None after a skip if the GPU lacks a feature.
fn picture(runner: &mut Runner) -> Result<Option<Picture>> {
    Ok(runner.run_if_supported()?.map(|run| run.picture))
}

/// The mean colour of the nine pixels round a point in the world, from 0 to 255.
fn color_at(picture: &Picture, view: Mat4, degrees: f32, point: Vec3) -> Vec3 {
    let (seen, size) = (view.transform_point3(point), picture.size.as_vec2());
    let scale = size.y / 2.0 / (degrees.to_radians() / 2.0).tan() / -seen.z;
    let at = (size / 2.0 + vec2(seen.x, -seen.y) * scale).as_uvec2() - 1;
    let pixels = (0..9).map(|i| picture.pixel(at.x + i % 3, at.y + i / 3));
    pixels.map(|[r, g, b, _]| vec3(r.into(), g.into(), b.into())).sum::<Vec3>() / 9.0
}
