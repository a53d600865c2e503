//! A lake among wooded hills, all made by code. 1, 2 and 3 switch between day, night and fog.
//!
//! W, A, S, D, Space and left Ctrl fly, left Shift hurries, and the right mouse button looks around.

mod billboard;
mod land;
mod models;
mod noise;
mod paint;
mod shape;
mod sounds;
mod tree;
mod weather;
mod woods;

use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use vck::prelude::*;
use vck_cookbook::{
    cameras::{FlyCam, Look},
    renderer::{Culling, Renderer},
    scene::{Camera, Projection, Scene, Transform},
    sound::Audio,
};

use crate::{
    land::Land,
    weather::{Climate, Weather},
    woods::Woods,
};

const KEYS: [(Key, Weather); 3] =
    [(Key::Num1, Weather::Day), (Key::Num2, Weather::Night), (Key::Num3, Weather::Fog)];
/// How near the camera may come to the ground or the water.
const CLEARANCE: f32 = 1.0;

#[derive(Parser)]
struct Args {
    /// How many trees there are.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(..=200_000))]
    trees: u32,
    /// Time this many frames, headless at 1920×1080, after a warm-up, and print one JSON line.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let timed = args.frames.map(u64::from).map(|frames| (3 + frames.min(60), frames));
    let app = App::with(Settings {
        headless: timed.is_some(),
        frames: timed.map(|(warm_up, frames)| warm_up + frames + 1),
        size: timed.map(|_| uvec2(1920, 1080)),
        msaa: 4,
        ..Settings::new("Forest (1: day, 2: night, 3: fog)")
    })?;
    let (gpu, mut audio) = (app.gpu(), Audio::new(app.settings()));
    let (mut renderer, mut scene) = (Renderer::new(&gpu)?, Scene::new());
    // Crowns are full of holes, and hide too little to pay for occlusion culling.
    renderer.culling = Culling::Frustum;

    let lens = Camera { projection: Projection::Perspective(0.8), ..Camera::default() };
    let camera = scene.spawn(Transform::IDENTITY, (lens,));
    let land = Land::spawn(&mut scene)?;
    let mut woods = Woods::spawn(&gpu, &mut scene, &land, args.trees as usize)?;
    let mut climate = Climate::spawn(&gpu, &mut scene, camera)?;
    let mut fly = FlyCam {
        position: vec3(0.0, 2.7, 0.0),
        pitch: 0.02,
        look: Look::WhileHeld(MouseButton::Right),
        ..FlyCam::default()
    };

    let mut draw = |frame: &mut Frame<'_>| {
        if let Some((_, weather)) = KEYS.into_iter().find(|(key, _)| frame.input().pressed(*key)) {
            climate.set(&mut scene, weather)?;
        }
        fly.speed = if frame.input().held(Key::LeftShift) { 60.0 } else { 8.0 };
        fly.control(frame);
        let ground = land.point(vec2(fly.position.x, fly.position.z)).y;
        fly.position.y = fly.position.y.max(ground.max(0.0) + CLEARANCE);
        scene.set_transform(camera, Transform::from_matrix(fly.view().inverse()));

        woods.update(&mut scene, fly.position);
        scene.update(frame.dt(), frame.input());
        audio.update(&mut scene)?;
        renderer.draw(frame, &mut scene)
    };
    match timed {
        Some((warm_up, frames)) => time(app, warm_up, frames, args.trees, draw),
        None => app.run(&mut draw),
    }
}

/// Runs the app, and prints how long its frames took after the warm-up.
fn time(
    app: App,
    warm_up: u64,
    frames: u64,
    trees: u32,
    mut draw: impl FnMut(&mut Frame<'_>) -> Result<()>,
) -> Result<()> {
    let (gpu, mut idle) = (app.gpu(), Vec::new());
    gpu.set_profiling(true);
    app.run(|frame| {
        if [warm_up, warm_up + frames].contains(&frame.clock().frame()) {
            gpu.wait_idle()?;
            idle.push(Instant::now());
        }
        draw(frame)
    })?;
    let [start, end] = idle[..] else { anyhow::bail!("the run was cut short") };
    let passes = gpu.timings().into_iter().map(|it| format!("{} {:.3}", it.name, it.ms));
    let line = serde_json::json!({
        "scene": "Forest",
        "device": gpu.name(),
        "trees": trees,
        "frame_ms": ((end - start).as_secs_f64() * 1e6 / frames as f64).round() / 1e3,
        "passes": passes.collect::<Vec<_>>(),
    });
    println!("{line}");
    Ok(())
}
