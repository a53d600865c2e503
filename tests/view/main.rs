//! The cameras, frustum culling and picking recipes.

mod cameras;

use vck::glam::Vec3;

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
}
