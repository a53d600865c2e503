//! Lakes and seas: planar reflection, refraction, ripples, glints, colour by depth and soft shores.

mod mirror;
mod placed;
mod recent;
mod surface;

use anyhow::{Result, ensure};
use vck::prelude::*;

pub(crate) use self::recent::Recent;
pub use self::{mirror::Mirror, placed::PlacedWater, surface::WaterSurface};

/// The vertex shader of every pipeline that draws water. It needs no inputs.
pub const VERTEX: Shader = shader!("water.vert");
/// `water.glsl`: `water_point`, for a fragment shader with lighting of your own.
pub const GLSL: Shader = shader!("water.glsl");
/// A fragment shader that lights water with a fixed sun and sky.
pub const SUNLIT: Shader = shader!("sunlit.frag");

/// A level rectangle of water. In its own space it is centred on the origin, at Y = 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Water {
    /// Its whole extent along X and Z. It may reach under the land.
    pub size: Vec2,
    /// The linear colour of water too deep to see through.
    pub color: Vec3,
    /// The share of each colour that is left after light has gone `clarity` through it.
    pub tint: Vec3,
    /// That distance. More is clearer.
    pub clarity: f32,
    /// How steep the ripples are: 0 for a mirror, 1 for a breeze.
    pub ripples: f32,
    /// The length of the longest ripples.
    pub wavelength: f32,
    /// The depth over which it fades in at a shore.
    pub shore: f32,
    /// How much foam lines the shore, from 0 to 1.
    pub foam: f32,
    /// The size of the reflection's image as a share of the view's, from 0.1 to 1.
    pub reflection_scale: f32,
}

impl Water {
    /// A calm, clear lake, for a world in metres.
    pub fn new(size: Vec2) -> Self {
        Self {
            size,
            color: vec3(0.004, 0.022, 0.028),
            tint: vec3(0.12, 0.45, 0.5),
            clarity: 4.0,
            ripples: 0.4,
            wavelength: 4.0,
            shore: 0.12,
            foam: 0.3,
            reflection_scale: 0.5,
        }
    }

    /// Fails if a setting is out of range, and names it.
    pub fn check(&self) -> Result<()> {
        const POSITIVE: (f32, f32, &str) = (f32::MIN_POSITIVE, f32::MAX, "positive");
        const ANY: (f32, f32, &str) = (0.0, f32::MAX, "zero or more");
        const SHARE: (f32, f32, &str) = (0.0, 1.0, "from 0 to 1");
        let settings: [(&str, &[f32], _); 9] = [
            ("size", &self.size.to_array(), POSITIVE),
            ("color", &self.color.to_array(), SHARE),
            ("tint", &self.tint.to_array(), SHARE),
            ("clarity", &[self.clarity], POSITIVE),
            ("ripples", &[self.ripples], ANY),
            ("wavelength", &[self.wavelength], POSITIVE),
            ("shore", &[self.shore], ANY),
            ("foam", &[self.foam], SHARE),
            ("reflection_scale", &[self.reflection_scale], (0.1, 1.0, "from 0.1 to 1")),
        ];
        for (name, values, (least, most, rule)) in settings {
            for value in values {
                ensure!(
                    (least..=most).contains(value),
                    "water's {name} must be {rule}, not {value}"
                );
            }
        }
        Ok(())
    }
}
