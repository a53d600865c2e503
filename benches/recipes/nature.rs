//! Terrain, water, fog and particles.

#[path = "../../tests/nature/valley.rs"]
mod valley;

use std::f32::consts::PI;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    fog::{self, Fog, FogSettings},
    particles::{Emitter, Particles, Shape},
    renderer::Renderer,
    terrain::{Heightmap, Terrain},
};

use crate::{
    Case, case,
    inputs::{Floor, points},
    timing::{Bench, PICTURES, Screen, Timed, calls},
};

const MAPS: &[u32] = &[513 * 513, 4097 * 4097];
const SWARMS: &[u32] = &[10_000, 1_000_000];

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    case("terrain", "generate eight octaves", MAPS, "samples", |_, samples| calls(|| heightmap(samples))),
    case("terrain", "samples to first frame", MAPS, "samples", ready),
    case("terrain", "a valley with sky, shadows, fog and bloom", MAPS, "samples", |bench, samples| draw(bench.screen(4)?, samples, false)),
    case("terrain", "1,000 rays", MAPS, "samples", rays),
    case("water", "that valley with a lake", MAPS, "samples", |bench, samples| draw(bench.screen(4)?, samples, true)),
    case("water", "that valley with a lake", PICTURES, "pixels", |bench, pixels| draw(bench.screen_of(pixels, 4)?, MAPS[0], true)),
    case("fog", "haze and mist over a floor", PICTURES, "pixels", mist),
    case("particles", "one emitter", SWARMS, "particles", |bench, count| particles(bench, count, 1, Vec3::NEG_Z)),
    case("particles", "1,000 to an emitter", SWARMS, "particles", |bench, count| particles(bench, count, count.div_ceil(1000), Vec3::NEG_Z)),
    case("particles", "off screen", SWARMS, "particles", |bench, count| particles(bench, count, 1, Vec3::Z)),
];

fn heightmap(samples: u32) -> Result<Heightmap> {
    Heightmap::from_fn(UVec2::splat(samples.isqrt().max(2)), valley::height)
}

/// With a new renderer each time.
fn ready(bench: &Bench, samples: u32) -> Result<Timed> {
    let (mut screen, map) = (bench.screen(4)?, heightmap(samples)?);
    calls(|| {
        let mut scene = valley::scene(Heightmap::new(map.size(), map.samples().to_vec())?, false);
        let mut renderer = Renderer::new(&screen.gpu)?;
        screen.draw(1, &mut |frame| renderer.draw(frame, &mut scene))?;
        Ok((scene, renderer))
    })
}

fn draw(mut screen: Screen, samples: u32, with_water: bool) -> Result<Timed> {
    screen.scene(valley::scene(heightmap(samples)?, with_water), |_, _| {})
}

/// From above the middle, down in all directions.
fn rays(_: &Bench, samples: u32) -> Result<Timed> {
    let terrain = Terrain::new(heightmap(samples)?, vec3(1024.0, 1.0, 1024.0));
    let hit = |point: Vec3| terrain.hit(Vec3::Y * 60.0, (point - 0.5).with_y(-0.2 * point.y));
    calls(|| Ok(points(1000).filter_map(hit).sum::<f32>()))
}

fn mist(bench: &Bench, pixels: u32) -> Result<Timed> {
    let (mut screen, (floor, view, projection)) = (bench.screen_of(pixels, 1)?, Floor::new());
    let pipeline = Pipeline::fullscreen(shader!("shaders/fog.frag").include(fog::GLSL));
    let pipeline = pipeline.build(&screen.gpu, screen.layout)?;
    let settings = FogSettings { height_density: 0.05, ..FogSettings::default() };
    screen.frames(|frame| {
        let fog = Fog::new(&settings, view, projection)?;
        frame.render(Load::DontCare, |pass| {
            fog.bind(pass.bind(&pipeline).push(&floor));
            pass.draw_fullscreen();
        })
    })
}

fn particles(bench: &Bench, count: u32, emitters: u32, look: Vec3) -> Result<Timed> {
    let emitter = Emitter {
        rate: (count / emitters) as f32,
        lifetime: [1.0; 2],
        shape: Shape::Sphere(3.0),
        spread: PI,
        drag: 0.5,
        turbulence: 2.0,
        sizes: vec![0.03],
        ..Emitter::default()
    };
    let place = |id: u32| emitter.at(id.into(), Vec3::NEG_Z * (12.0 + id as f32 / 1000.0));
    let placed: Vec<_> = (0..emitters).map(place).collect();
    let (mut screen, mut particles) = (bench.screen(1)?, Particles::new(bench.gpu()?)?);
    // A whole lifetime, so that as many die as are born.
    bench.no_screen()?.draw(60, &mut |frame| particles.step(frame, 1.0 / 60.0, &placed))?;
    screen.frames(|frame| {
        let projection = perspective(1.0, frame.aspect(), 0.1, 100.0);
        particles.step(frame, 1.0 / 60.0, &placed)?;
        particles.cull(frame, look_at(Vec3::ZERO, look, Vec3::Y), projection)?;
        frame.render(Vec4::W, |pass| particles.draw(pass))
    })
}
