//! The planes around what a camera sees.

// --8<-- [start:planes]
use vck::glam::{Mat4, Vec3, Vec4};

use super::{Aabb, Sphere};

/// The part of the world that a camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Left, right, top, bottom, depth 0 and depth 1. `plane.dot(point.extend(1.0))` is how far
    /// inside a point is. A plane at infinity is (0, 0, 0, 1), which has every point inside.
    pub planes: [Vec4; 6],
}

impl Frustum {
    /// The frustum of `projection * view`: perspective or orthographic, with standard or reversed
    /// depth, and with or without a far plane.
    pub fn new(view_projection: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| view_projection.row(row));
        // Vulkan keeps what has −w ≤ x ≤ w, −w ≤ y ≤ w and 0 ≤ z ≤ w.
        let planes = [w + x, w - x, w + y, w - y, z, w - z].map(|plane| {
            let unit = plane / plane.truncate().length();
            if unit.is_finite() { unit } else { Vec4::W }
        });
        Self { planes }
    }
}
// --8<-- [end:planes]

// --8<-- [start:tests]
impl Frustum {
    /// Whether a point is in view.
    pub fn sees_point(&self, point: Vec3) -> bool {
        self.sees_sphere(Sphere { center: point, radius: 0.0 })
    }

    /// Whether a sphere may be in view. One that is just outside an edge also passes.
    #[inline]
    pub fn sees_sphere(&self, sphere: Sphere) -> bool {
        let center = sphere.center.extend(1.0);
        self.all_planes(|plane| plane.dot(center) >= -sphere.radius)
    }

    /// Whether a box may be in view. One that is just outside an edge also passes.
    #[inline]
    pub fn sees_box(&self, aabb: Aabb) -> bool {
        let (center, half_size) = (aabb.center().extend(1.0), aabb.half_size().extend(0.0));
        // The second product is how far the box reaches along the plane's normal.
        self.all_planes(|plane| plane.dot(center) >= -plane.abs().dot(half_size))
    }

    /// Tests all six. Stopping at the first failure is slower: the CPU cannot guess which it is.
    #[inline]
    fn all_planes(&self, test: impl Fn(Vec4) -> bool) -> bool {
        self.planes.iter().fold(true, |all, &plane| all & test(plane))
    }
}
// --8<-- [end:tests]
