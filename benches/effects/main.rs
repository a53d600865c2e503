//! Times particles at 1920×1080, and mixing sound. `cpu_ms` is recording a frame, and `frame_ms`
//! the whole frame, up to an idle GPU. An argument picks the cases whose names have it.

use std::{
    f32::consts::{PI, TAU},
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::json;
use vck::{FrameScheduler, prelude::*};
use vck_cookbook::{
    particles::{Emitter, Particles, Shape},
    scene::{Scene, Transform},
    sound::{Audio, Clip, SoundSource},
};

const DT: f32 = 1.0 / 60.0;
/// How long each case is timed for.
const PERIOD: Duration = Duration::from_secs(1);

fn main() -> Result<()> {
    let filter = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    for (name, count, emitters, look) in [
        ("particles", 10_000, 1, -1.0),
        ("particles", 1_000_000, 1, -1.0),
        ("particles", 1_000_000, 1000, -1.0),
        ("particles, off screen", 1_000_000, 1, 1.0),
    ] {
        if name.contains(&filter) {
            particles(name, count, emitters, Vec3::Z * look)?;
        }
    }
    [10, 500].into_iter().filter(|_| "sound".contains(&filter)).try_for_each(sound)
}

fn milliseconds(time: Duration, frames: u32) -> f64 {
    (time.as_secs_f64() * 1e6 / f64::from(frames)).round() / 1e3
}

fn particles(name: &str, count: u32, emitters: u32, look: Vec3) -> Result<()> {
    let gpu = Gpu::headless()?;
    let layout = TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format());
    let target = Target::new(&gpu, uvec2(1920, 1080), layout)?;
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
    let (view, projection) =
        (look_at(Vec3::ZERO, look, Vec3::Y), perspective(1.0, target.aspect(), 0.1, 100.0));
    let (mut particles, mut scheduler) = (Particles::new(&gpu)?, FrameScheduler::new(&gpu, 2)?);
    let mut frame = |dt: f32| -> Result<Duration> {
        let (mut commands, start) = (scheduler.begin()?, Instant::now());
        particles.step(&mut commands, dt, &placed)?;
        particles.cull(&mut commands, view, projection)?;
        commands.pass(target.pass("particles", Vec4::W), |pass| particles.draw(pass))?;
        let cpu = start.elapsed();
        scheduler.submit(commands).map(|_| cpu)
    };
    // A whole lifetime, so that as many die as are born.
    (0..60).try_for_each(|_| frame(DT).map(drop))?;
    gpu.wait_idle()?;
    let (start, mut cpu, mut frames) = (Instant::now(), Duration::ZERO, 0);
    while start.elapsed() < PERIOD {
        (cpu, frames) = (cpu + frame(DT)?, frames + 1);
    }
    gpu.wait_idle()?;
    let [cpu_ms, frame_ms] = [cpu, start.elapsed()].map(|time| milliseconds(time, frames));
    let kept = particles.len();
    println!(
        "{}",
        json!({ "case": name, "count": kept, "emitters": emitters, "cpu_ms": cpu_ms, "frame_ms": frame_ms })
    );
    Ok(())
}

/// `update_ms` and `mix_ms` are for a sixtieth of a second, with every source moving and heard.
fn sound(count: u32) -> Result<()> {
    let (mut audio, mut scene) = (Audio::offline(48_000)?, Scene::new());
    let clip = Clip::from_fn(2.0, |time| 0.01 * (TAU * 440.0 * time).sin())?;
    let spawn = |at: u32| {
        let source = SoundSource {
            looping: true,
            pitch: 0.5 + at as f32 / count as f32,
            ..SoundSource::new(&clip)
        };
        scene.spawn(Transform::IDENTITY, (source,))
    };
    let entities: Vec<_> = (0..count).map(spawn).collect();
    let (mut out, mut update, mut mix, mut frames) =
        ([Vec2::ZERO; 800], Duration::ZERO, Duration::ZERO, 0);
    while update + mix < PERIOD {
        scene.update(DT, &Input::default());
        for &entity in &entities {
            let turn = Quat::from_rotation_y(scene.time() as f32 + entity.id() as f32);
            scene.set_transform(entity, Transform::at(turn * Vec3::X * 5.0 + Vec3::Z * 3.0));
        }
        let start = Instant::now();
        audio.update(&mut scene)?;
        let updated = Instant::now();
        audio.mix(std::hint::black_box(&mut out));
        (update, mix, frames) = (update + (updated - start), mix + updated.elapsed(), frames + 1);
    }
    let [update_ms, mix_ms] = [update, mix].map(|time| milliseconds(time, frames));
    println!(
        "{}",
        json!({ "case": "sound", "count": count, "update_ms": update_ms, "mix_ms": mix_ms })
    );
    Ok(())
}
