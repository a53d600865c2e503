//! Where an entity is.

use std::ops::{Deref, DerefMut};

use vck::{glam::Affine3A, prelude::*};

/// Scale, then rotation, then translation, relative to the entity's parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where it is.
    pub translation: Vec3,
    /// How it is turned. Cameras and lights point along their own −Z.
    pub rotation: Quat,
    /// How it is stretched. An odd number of negative parts mirrors it.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// At this place, unturned and unscaled.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The same with this rotation.
    pub const fn rotated(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same with this scale.
    pub const fn scaled(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// The same, turned to point at `target` with +Y as upright as it can be.
    pub fn looking_at(self, target: Vec3) -> Self {
        let back = (self.translation - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        self.rotated(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)))
    }

    /// The transform of a matrix with no shear or projection, such as an inverted view matrix.
    pub fn from_matrix(matrix: Mat4) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { translation, rotation, scale }
    }

    /// Turns it further, about its parent's axes.
    pub fn rotate(&mut self, by: Quat) {
        self.rotation = (by * self.rotation).normalize();
    }

    /// Its own −Z.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// As a matrix.
    #[inline]
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A [`Transform`] that notes being written, so that only what moved is uploaded.
pub struct TransformMut<'a> {
    pub(super) transform: &'a mut Transform,
    pub(super) written: &'a mut bool,
}

impl Deref for TransformMut<'_> {
    type Target = Transform;

    #[inline]
    fn deref(&self) -> &Transform {
        self.transform
    }
}

impl DerefMut for TransformMut<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Transform {
        *self.written = true;
        self.transform
    }
}
