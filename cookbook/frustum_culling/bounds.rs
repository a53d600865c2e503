//! Simple volumes that stand in for meshes.

// --8<-- [start:box]
use vck::glam::{Mat3, Mat4, Vec3};

/// A box whose sides lie along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the least x, y and z.
    pub min: Vec3,
    /// The opposite corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing. No frustum sees it.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around some points.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, at| all.union(Self { min: at, max: at }))
    }

    /// The smallest box around this one and another.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds no point at all.
    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Its middle.
    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// From its middle to `max`.
    pub fn half_size(self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    /// The smallest box around this one after an affine transform.
    #[inline]
    pub fn transformed(self, transform: Mat4) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = transform.transform_point3(self.center());
        // The furthest corner along each axis is the one where all three terms have one sign.
        let half_size = Mat3::from_mat4(transform).abs() * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}
// --8<-- [end:box]

// --8<-- [start:sphere]
/// A ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its middle.
    pub center: Vec3,
    /// From its middle to its surface.
    pub radius: f32,
}

impl Sphere {
    /// A sphere around this one after an affine transform. It is the smallest unless that shears.
    #[inline]
    pub fn transformed(self, transform: Mat4) -> Self {
        let axes = Mat3::from_mat4(transform);
        // The diagonal holds each axis's squared length. The rest is zero without shear, and
        // adding it bounds the stretch in every direction (Gershgorin's theorem).
        let stretch = ((axes.transpose() * axes).abs() * Vec3::ONE).max_element().sqrt();
        Self { center: transform.transform_point3(self.center), radius: self.radius * stretch }
    }
}
// --8<-- [end:sphere]
