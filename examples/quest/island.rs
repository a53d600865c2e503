//! The world at the start of a game. The sea is at a height of 0.

use std::f32::consts::TAU;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    fog::FogSettings,
    lights::Light,
    particles::{Emitter, Shape},
    renderer::Prefab,
    scene::{Camera, CastsShadows, Scene, Sky, Transform},
    skybox::ProceduralSky,
    sound::{Clip, Falloff, SoundSource},
    terrain::{Heightmap, Layer, Terrain},
    water::Water,
};

use crate::game::{Gem, Solid};

pub const START: Vec3 = vec3(0.0, 0.0, 14.0);
/// From the hero's feet to what the camera looks at.
pub const EYE_LEVEL: Vec3 = vec3(0.0, 1.6, 0.0);

const GEMS: [Vec2; 5] =
    [vec2(0.0, 6.0), vec2(10.0, 0.0), vec2(9.0, -12.0), vec2(-4.0, -16.0), vec2(-15.0, -6.0)];
const SIDE: f32 = 200.0;

/// A hilly island in a bay, with mountains to the north.
fn height(at: Vec2) -> f32 {
    let waves = |size: f32| {
        let Vec2 { x, y } = at / size;
        (x + (1.3 * y).sin()).sin() * (y + (0.7 * x).cos()).cos()
    };
    let mound =
        |centre: Vec2, reach: Vec2| (-((at - centre) / reach).length_squared().powi(2)).exp();
    let island = mound(Vec2::ZERO, Vec2::splat(31.0)) * (8.2 + 1.1 * waves(6.0));
    let peaks = 21.0 + 7.0 * waves(11.0) + 2.0 * waves(4.0) + 0.5 * waves(1.7);
    island + mound(vec2(-10.0, -76.0), vec2(66.0, 16.0)) * peaks - 6.0
}

pub fn new(scenery: &Prefab) -> Result<Scene> {
    let mut scene = Scene::new();
    scene.spawn(Transform::IDENTITY, (Camera::default(),));
    let sky = ProceduralSky::at_hour(15.6);
    let sun = sky.sunlight();
    let light = Light::directional(sun.color, 1.4 * sun.lux);
    scene.spawn(Transform::IDENTITY.looking_at(sun.direction), (light, CastsShadows));
    let fog =
        FogSettings { color: sky.horizon(), density: 0.005, start: 15.0, ..Default::default() };
    scene.environment.fog = Some(fog);
    scene.environment.sky = Some(Sky::new(sky));
    (scene.environment.shadows.cascades, scene.environment.shadows.distance) = (2, 50.0);

    let heights = Heightmap::from_fn(UVec2::splat(257), |at| height((at - 0.5) * SIDE))?;
    let mut terrain = Terrain::new(heights, vec3(SIDE, 1.0, SIDE));
    terrain.layers = Layer::landscape(0.6, 100.0);
    terrain.layers[0].color = srgb(0x5f8a36).truncate();
    terrain.layers[1].color = srgb(0xd2bc8c).truncate();
    scene.spawn(Transform::IDENTITY, (terrain,));
    let sea = Water { color: vec3(0.004, 0.07, 0.11), ..Water::new(Vec2::splat(4000.0)) };
    scene.spawn(Transform::IDENTITY, (sea,));

    add_plants(&mut scene, scenery)?;
    add_gems(&mut scene, scenery)?;
    Ok(scene)
}

fn add_plants(scene: &mut Scene, scenery: &Prefab) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    let trail = [&[vec2(START.x, START.z + 6.0)], &GEMS[..]].concat();
    let is_on_trail = |at: Vec2| {
        trail
            .windows(2)
            .any(|leg| at.distance(leg[0].move_towards(leg[1], at.distance(leg[0]))) < 3.0)
    };
    for (name, tries, radius) in
        [("pine", 90, 0.6), ("maple", 35, 0.6), ("rock", 60, 0.8), ("flowers", 700, 0.0)]
    {
        let mut mesh = scenery.mesh(name)?;
        mesh.casts_shadows = radius > 0.0;
        for _ in 0..tries {
            let at = (vec2(random.f32(), random.f32()) - 0.5) * 52.0;
            let (turn, size) =
                (Quat::from_rotation_y(TAU * random.f32()), 0.7 + 0.6 * random.f32());
            if height(at) < 0.9 || radius > 0.0 && is_on_trail(at) {
                continue;
            }
            let place = Transform::at(vec3(at.x, height(at), at.y)).rotated(turn);
            let plant = scene.spawn(place.scaled(Vec3::splat(size)), (mesh.clone(),));
            if radius > 0.0 {
                scene.insert(plant, (Solid(radius * size),));
            }
        }
    }
    Ok(())
}

/// Each hums and sends up sparks, so that it can be found from afar.
fn add_gems(scene: &mut Scene, scenery: &Prefab) -> Result<()> {
    let tone = |hertz: f32, time: f32| 0.03 * (TAU * hertz * time).sin();
    let hum = Clip::from_fn(0.5, |time| tone(330.0, time) + tone(332.0, time) + tone(496.0, time))?;
    let falloff = Falloff::Linear { near: 4.0, far: 16.0 };
    let hum = SoundSource { looping: true, falloff, doppler: 0.0, ..SoundSource::new(&hum) };
    let sparks = Emitter {
        rate: 30.0,
        shape: Shape::Sphere(0.4),
        lifetime: [1.0, 3.5],
        spread: 0.08,
        sizes: vec![0.12, 0.05],
        colors: vec![vec4(3.0, 0.6, 1.4, 1.0), vec4(3.0, 1.8, 0.8, 0.0)],
        ..Emitter::default()
    };
    for at in GEMS {
        let place = Transform::at(vec3(at.x, height(at) + 1.0, at.y));
        scene.spawn(
            place,
            (Gem { found: false }, scenery.mesh("gem")?, hum.clone(), sparks.clone()),
        );
    }
    Ok(())
}
