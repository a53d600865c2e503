//! What covers the ground.

use std::{ops::Range, sync::Arc};

use vck::{Picture, prelude::*};

/// Relief and mottling that code generates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pattern {
    /// None at all.
    #[default]
    Plain,
    /// Tufts, with dry patches.
    Grass,
    /// Cracked, broken faces.
    Rock,
    /// Fine grains and pebbles, for sand, soil or snow.
    Sand,
}

/// One covering of a [`Terrain`](super::Terrain), and where it lies.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// Its linear colour, which the pattern and the picture multiply.
    pub color: Vec3,
    /// Its relief and mottling.
    pub pattern: Pattern,
    /// An sRGB texture that tiles.
    pub picture: Option<Arc<Picture>>,
    /// How much ground one tile of the pattern or picture spans.
    pub tile: f32,
    /// From 0 for polished to 1 for matt.
    pub roughness: f32,
    /// The heights that it covers, in the terrain's own space.
    pub heights: Range<f32>,
    /// The slopes that it covers, in radians from level.
    pub slopes: Range<f32>,
    /// Over how much height its edges fade and wander.
    pub height_fade: f32,
    /// Over how much slope they do.
    pub slope_fade: f32,
}

impl Layer {
    /// A matt layer that covers everything.
    pub fn new(color: Vec3, pattern: Pattern) -> Self {
        Self {
            color,
            pattern,
            picture: None,
            tile: 3.0,
            roughness: 1.0,
            heights: f32::MIN..f32::MAX,
            slopes: 0.0..f32::MAX,
            height_fade: 1.0,
            slope_fade: 0.1,
        }
    }

    /// Grass, with sand below the height `shore`, rock where it is steep, and snow above `snow`.
    pub fn landscape(shore: f32, snow: f32) -> Vec<Self> {
        let layer = |hex: u32, pattern: Pattern| Self::new(srgb(hex).truncate(), pattern);
        vec![
            layer(0x55642f, Pattern::Grass),
            Self { heights: f32::MIN..shore, height_fade: 0.6, ..layer(0x9c8b6c, Pattern::Sand) },
            Self { slopes: 0.6..f32::MAX, tile: 9.0, ..layer(0x6f6c64, Pattern::Rock) },
            Self {
                heights: snow..f32::MAX,
                slopes: 0.0..0.75,
                height_fade: 12.0,
                roughness: 0.6,
                ..layer(0xe4e8ee, Pattern::Sand)
            },
        ]
    }
}
