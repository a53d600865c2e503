//! What surrounds a scene's entities, and how its picture is finished.

use vck::prelude::*;

use crate::{fog::FogSettings, post::PostSettings, shadows::ShadowSettings};

/// The settings of a whole scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Environment {
    /// The linear colour behind all else, where there is no sky.
    pub background: Vec4,
    /// Radiance that arrives evenly from all around, where there is no sky to give light.
    pub ambient: Vec3,
    /// What is seen behind all else, and lights the scene.
    pub sky: Option<()>,
    /// Fog, or clear air.
    pub fog: Option<FogSettings>,
    /// How the shadows of lights with [`CastsShadows`](super::CastsShadows) are made.
    pub shadows: ShadowSettings,
    /// Exposure, the tone curve and effects.
    pub post: PostSettings,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            background: srgb(0x1b1e26),
            ambient: Vec3::splat(0.1),
            sky: None,
            fog: None,
            shadows: ShadowSettings::default(),
            post: PostSettings::default(),
        }
    }
}
