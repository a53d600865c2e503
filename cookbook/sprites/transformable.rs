//! Where a thing is, and how it is turned and sized.

use vck::{glam::Affine2, prelude::*};

/// A position, a rotation and a scale around an origin. Sprites, shapes and text deref to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transformable {
    /// Where the origin goes.
    pub position: Vec2,
    /// In radians, clockwise on the screen.
    pub rotation: f32,
    /// A factor for each axis. A negative one mirrors.
    pub scale: Vec2,
    /// The point that is placed, turned around and scaled from, in the thing's own coordinates.
    pub origin: Vec2,
}

impl Default for Transformable {
    fn default() -> Self {
        Self { position: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE, origin: Vec2::ZERO }
    }
}

impl Transformable {
    /// From the thing's own coordinates to those of its parent.
    #[inline]
    pub fn transform(&self) -> Affine2 {
        let turn = if self.rotation == 0.0 { Vec2::X } else { Vec2::from_angle(self.rotation) };
        let (x, y) = (turn * self.scale.x, turn.perp() * self.scale.y);
        Affine2::from_cols(x, y, self.position - x * self.origin.x - y * self.origin.y)
    }
}

/// Gives a type with a `transformable` field and a `local_bounds` method all that follows from them.
macro_rules! transformable {
    ($type:ty) => {
        impl $type {
            /// Sets the position.
            #[must_use]
            pub fn at(mut self, position: vck::glam::Vec2) -> Self {
                self.transformable.position = position;
                self
            }

            /// Puts the origin in the middle of the local bounds, as they are now.
            #[must_use]
            pub fn centered(mut self) -> Self {
                self.transformable.origin = self.local_bounds().center();
                self
            }

            /// The rectangle around the local bounds, once they are placed, turned and scaled.
            pub fn global_bounds(&self) -> $crate::sprites::Rect {
                self.local_bounds().transformed(self.transformable.transform())
            }
        }

        impl std::ops::Deref for $type {
            type Target = $crate::sprites::Transformable;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.transformable
            }
        }

        impl std::ops::DerefMut for $type {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.transformable
            }
        }
    };
}
pub(crate) use transformable;
