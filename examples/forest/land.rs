//! The lake, the hills around it and the mountains behind them. The water is at Y = 0.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    scene::{Scene, Transform},
    terrain::{Heightmap, Layer, Pattern, Terrain},
    water::Water,
};

use crate::noise::{fractal, noise, octaves, ramp};

/// The middle of the lake, along X and Z.
pub const LAKE: Vec2 = vec2(0.0, -125.0);
/// The width of the finely sampled ground around the lake, and of all the land.
const VALLEY: f32 = 900.0;
pub const WORLD: f32 = 6400.0;

/// About how far inland a place is. It is negative on the lake.
pub fn inland(at: Vec2) -> f32 {
    let round = |x: f32, z: f32, radius: f32| at.distance(vec2(x, z)) - radius;
    let spit = |root: Vec2, tip: Vec2, radius: f32| {
        let share = ((at - root).dot(tip - root) / root.distance_squared(tip)).clamp(0.0, 1.0);
        at.distance(root.lerp(tip, share)) - radius * (2.0 - share)
    };
    let lake =
        round(LAKE.x, LAKE.y, 115.0).min(round(-72.0, -30.0, 44.0)).min(round(0.5, -15.0, 9.5));
    let spits = spit(vec2(-130.0, -125.0), vec2(-42.0, -118.0), 10.0)
        .min(spit(vec2(110.0, -70.0), vec2(36.0, -92.0), 9.0))
        .min(round(-13.0, -13.0, 7.5))
        .min(round(21.0, -23.0, 10.0));
    let wander = 9.0 * noise(at.x / 37.0, at.y / 37.0) * ramp(30.0, 90.0, at.length());
    lake.max(-spits) + wander + 1.3 * noise(at.x / 5.0, at.y / 5.0)
}

/// Sharp crests, with the finest detail on the highest of them.
fn ridges(at: Vec2) -> f32 {
    let (mut sum, mut strength) = (0.0, 0.55);
    for value in octaves(at, 7) {
        let crest = (1.0 - value.abs()).powi(2);
        sum += strength * crest;
        strength *= 0.4 + 0.22 * crest;
    }
    sum
}

fn height(at: Vec2) -> f32 {
    let away = at.distance(LAKE);
    let inland = if away < 400.0 { inland(at) } else { away - 115.0 };
    if inland < 0.0 {
        return 5.0 * ((inland / 20.0).exp() - 1.0);
    }
    let bank = 0.8 * (1.0 - (-inland / 4.0).exp());
    // A valley leads the eye from the lake to the highest peak.
    let sides = 0.3 + 0.7 * ramp(0.0, 0.55, (at.x - 0.1 * away).abs() / (away + 1.0));
    let hills = ramp(0.0, 230.0, inland) * sides * (52.0 + 48.0 * fractal(at / 210.0, 4));
    if away < 350.0 {
        return bank + hills;
    }
    let peak = |x: f32, z: f32, width: f32| (-(at.distance(vec2(x, z)) / width).powf(1.25)).exp();
    let peaks = 800.0 * peak(380.0, -2600.0, 1000.0) + 380.0 * peak(-620.0, -2750.0, 700.0);
    let crests = ridges(at / 560.0 + vec2(3.4, 8.1));
    let foothills = 230.0 * ramp(350.0, 1500.0, away) * sides * (0.2 + 0.9 * crests);
    bank + hills + foothills + peaks * ramp(700.0, 2000.0, away) * (0.62 + 0.42 * crests)
}

fn layers() -> Vec<Layer> {
    let layer = |hex: u32, pattern: Pattern| Layer::new(srgb(hex).truncate(), pattern);
    let above = |height: f32, height_fade: f32, layer: Layer| Layer {
        heights: height..f32::MAX,
        height_fade,
        ..layer
    };
    vec![
        Layer { tile: 1.2, ..layer(0x464822, Pattern::Grass) },
        Layer {
            heights: f32::MIN..0.1,
            height_fade: 0.15,
            tile: 2.5,
            ..layer(0x47443a, Pattern::Sand)
        },
        // From afar, dark lumps pass for more woods.
        above(9.0, 8.0, Layer { tile: 70.0, ..layer(0x34421f, Pattern::Grass) }),
        above(230.0, 130.0, Layer { tile: 60.0, ..layer(0x625c5a, Pattern::Rock) }),
        Layer {
            slopes: 0.0..0.85,
            slope_fade: 0.15,
            ..above(370.0, 130.0, Layer { tile: 40.0, ..layer(0xeef0f5, Pattern::Plain) })
        },
        // The bed of the lake fills much of the view and barely shows, so it is cheap to shade.
        Layer { heights: f32::MIN..-0.8, height_fade: 0.5, ..layer(0x47443a, Pattern::Plain) },
    ]
}

/// The ground: one fine terrain set into a coarse one.
pub struct Land([Terrain; 2]);

impl Land {
    pub fn spawn(scene: &mut Scene) -> Result<Self> {
        // Each dips under the other where it should not be seen.
        let terrain = |width: f32, samples: u32, dips: [f32; 2]| -> Result<Terrain> {
            let heights = Heightmap::from_fn(UVec2::splat(samples), |uv| {
                let at = (uv - 0.5) * width;
                height(at) - 12.0 * ramp(dips[0], dips[1], at.abs().max_element() * 2.0 / VALLEY)
            })?;
            Ok(Terrain { layers: layers(), ..Terrain::new(heights, vec3(width, 1.0, width)) })
        };
        let valley = Terrain { detail: 0.6, ..terrain(VALLEY, 513, [0.92, 1.0])? };
        let world = Terrain { casts_shadows: false, ..terrain(WORLD, 769, [0.92, 0.8])? };
        for terrain in [&valley, &world] {
            scene.spawn(Transform::IDENTITY, (terrain.clone(),));
        }
        let water = Water {
            ripples: 0.12,
            foam: 0.0,
            clarity: 1.8,
            color: vec3(0.002, 0.012, 0.016),
            ..Water::new(Vec2::splat(290.0))
        };
        scene.spawn(Transform::at(vec3(LAKE.x, 0.0, LAKE.y)), (water,));
        Ok(Self([valley, world]))
    }

    /// The point of the ground at a place along X and Z.
    pub fn point(&self, at: Vec2) -> Vec3 {
        let heights = self.0.iter().filter_map(|terrain| terrain.height_at(at.x, at.y));
        vec3(at.x, heights.reduce(f32::max).unwrap_or(0.0), at.y)
    }
}
