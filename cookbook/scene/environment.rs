//! What surrounds a scene's entities, and how its picture is finished.

use vck::prelude::*;

use crate::post::ToneMap;

/// The settings of a whole scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// The linear colour where nothing is drawn.
    pub background: Vec4,
    /// Radiance that arrives evenly from all around.
    pub ambient: Vec3,
    /// temp
    pub exposure: f32,
    /// temp
    pub tone_map: ToneMap,
    /// temp
    pub sun: (Vec3, Vec3),
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            background: srgb(0x1b1e26),
            ambient: Vec3::splat(0.1),
            exposure: 1.0,
            tone_map: ToneMap::Aces,
            sun: (vec3(1.0, 2.0, 1.5).normalize(), Vec3::splat(4.0)),
        }
    }
}
