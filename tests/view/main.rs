//! The cameras, frustum culling and picking recipes.

mod cameras;
mod frustum;
mod id_buffer;
mod ray;

use std::f32::consts::{FRAC_PI_2, TAU};

use fastrand::Rng;
use vck::prelude::*;

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}

/// Every kind of projection, twice as wide as high and with the near plane at 1. Those with a far
/// plane, which is at 100, come first. All show 10 to either side at a depth of 5.
fn projections() -> [Mat4; 6] {
    [
        perspective(FRAC_PI_2, 2.0, 1.0, 100.0),
        perspective_reversed(FRAC_PI_2, 2.0, 1.0, 100.0),
        orthographic(-10.0, 10.0, -5.0, 5.0, 1.0, 100.0),
        orthographic(-10.0, 10.0, -5.0, 5.0, 100.0, 1.0),
        perspective(FRAC_PI_2, 2.0, 1.0, f32::INFINITY),
        perspective_reversed(FRAC_PI_2, 2.0, 1.0, f32::INFINITY),
    ]
}

/// A point with each coordinate within `reach` of zero.
fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    (vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

/// A turn and a move.
fn pose(rng: &mut Rng) -> Mat4 {
    Mat4::from_rotation_translation(Quat::from_scaled_axis(point(rng, TAU)), point(rng, 10.0))
}
