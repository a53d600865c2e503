//! A lake among mountains, for the golden picture and the benchmark.

use vck::prelude::*;
use vck_cookbook::{
    fog::FogSettings,
    lights::Light,
    post::Bloom,
    scene::{Camera, CastsShadows, Scene, Sky, Transform},
    skybox::ProceduralSky,
    terrain::{Heightmap, Layer, Terrain},
    water::Water,
};

const SIDE: f32 = 1024.0;

/// Smooth noise from 0 to 1, and its slope.
fn noise(at: Vec2) -> (f32, Vec2) {
    let (cell, within) = (at.floor().as_ivec2(), at - at.floor());
    let [a, b, c, d] = [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(1, 1)].map(|corner| {
        let IVec2 { x, y } = cell + corner;
        let hash = (x as u32).wrapping_mul(0x8da6_b343) ^ (y as u32).wrapping_mul(0xd816_3841);
        ((hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / 16_777_216.0
    });
    let (ease, twist) = (within * within * (3.0 - 2.0 * within), a - b - c + d);
    let slope =
        vec2(b - a + twist * ease.y, c - a + twist * ease.x) * 6.0 * within * (1.0 - within);
    (a + (b - a) * ease.x + (c - a) * ease.y + twist * ease.x * ease.y, slope)
}

/// Heights in metres. Steep places get less detail, which looks like erosion.
pub fn height(uv: Vec2) -> f32 {
    let place = (uv - 0.5) * SIDE;
    let (mut at, mut strength, mut sum, mut steep) = (place / 170.0 + 7.3, 1.0, 0.0, Vec2::ZERO);
    for _ in 0..8 {
        let (value, slope) = noise(at);
        steep += slope;
        sum += strength * value / (1.0 + 0.6 * steep.length_squared());
        (at, strength) = (vec2(1.6, 1.2).rotate(at), strength * 0.5);
    }
    let rim = ((place * vec2(1.5, 1.0)).length() / 480.0).min(1.0);
    sum * (9.0 + 150.0 * rim.powi(3)) + 22.0 * rim - 14.0
}

pub fn scene(heightmap: Heightmap, with_water: bool) -> Scene {
    let mut scene = Scene::new();
    let terrain = Terrain::new(heightmap, vec3(SIDE, 1.0, SIDE));
    let terrain = Terrain { layers: Layer::landscape(0.7, 125.0), ..terrain };
    let shore = (0..400).map(|z| z as f32).rfind(|&z| terrain.height_at(20.0, z) < Some(0.0));
    let eye = vec3(20.0, 4.0, shore.unwrap_or(0.0) + 6.0);
    scene.spawn(Transform::at(eye).looking_at(vec3(-40.0, -5.0, -200.0)), (Camera::default(),));
    scene.spawn(Transform::IDENTITY, (terrain,));
    if with_water {
        scene.spawn(Transform::IDENTITY, (Water::new(Vec2::splat(SIDE * 0.7)),));
    }

    let sky = ProceduralSky { to_sun: vec3(-0.8, 0.5, -0.1), ..ProceduralSky::default() };
    let sun = sky.sunlight();
    let light = (Light::directional(sun.color, sun.lux), CastsShadows);
    scene.spawn(Transform::IDENTITY.looking_at(sun.direction), light);
    let environment = &mut scene.environment;
    let fog = FogSettings { color: sky.horizon(), density: 0.00025, ..FogSettings::default() };
    (environment.fog, environment.sky) = (Some(fog), Some(Sky::new(sky)));
    environment.shadows.distance = 800.0;
    environment.post.bloom = Some(Bloom::default());
    environment.post.exposure = 1.5;
    scene
}
