//! The CPU cost of a draw: N small triangles a frame, through the kit and through bare ash.
//!
//! `cargo bench --bench draws -- [--count N] [--frames F]` prints a JSON line for each way.
//! `cpu_ms` is recording plus submitting. The ways take turns, and each figure is a median.

mod by_hand;

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Parser;
use rayon::prelude::*;
use vck::prelude::*;

const THREADS: usize = 8;
const MESHES: usize = 64;
const ROUNDS: usize = 9;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 100_000)]
    count: u32,
    /// Frames of each way in each round.
    #[arg(long, default_value_t = 20)]
    frames: u32,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The 64 bytes that each draw has of its own.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Data {
    place: Vec4,
    color: Vec4,
    unused: [Vec4; 2],
}

#[inline(always)]
fn data(id: u32) -> Data {
    let place =
        vec4((id % 400) as f32 / 200.0 - 1.0, (id / 400 % 250) as f32 / 125.0 - 1.0, 1.0, 1.0);
    Data { place, color: Vec4::ONE, unused: [Vec4::ONE; 2] }
}

/// Draws a frame and waits for it. Returns the time spent before the wait.
type Way<'a> = Box<dyn FnMut() -> Result<Duration> + 'a>;

fn with_kit<'a>(gpu: &'a Gpu, mut record: impl FnMut(&mut Commands) -> Result<()> + 'a) -> Way<'a> {
    Box::new(move || {
        let began = Instant::now();
        let mut commands = gpu.commands()?;
        record(&mut commands)?;
        let submission = commands.submit()?;
        let cpu = began.elapsed();
        gpu.wait(submission)?;
        Ok(cpu)
    })
}

fn main() -> Result<()> {
    let Args { count, frames, .. } = Args::parse();
    let gpu = Gpu::headless()?;
    let layout =
        TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format()).samples(4);
    let target = Target::new(&gpu, uvec2(1920, 1080), layout)?;
    let info = || target.pass("draws", Vec4::W).transient();
    let builder = |switch: &str| {
        let vertex = shader!("../../shaders/draws/triangle.vert").define(switch, 1);
        Pipeline::graphics(vertex, shader!("../../shaders/draws/triangle.frag"))
            .cull(vk::CullModeFlags::BACK)
    };
    let pushing = builder("PUSH").build(&gpu, layout)?;
    let meshed = builder("MESH").vertex::<Vec2>().build(&gpu, layout)?;
    let blocked = builder("UNIFORM").build(&gpu, layout)?;
    let triangle =
        Geometry { vertices: vec![Vec2::ZERO, Vec2::X, Vec2::Y], indices: vec![0, 1, 2] };
    let meshes: Vec<Mesh<Vec2>> =
        (0..MESHES).map(|_| Mesh::new(&gpu, &triangle)).collect::<Result<_>>()?;
    let mut uniforms = UniformSet::<Data>::new(&gpu)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS).build()?;
    let mut ash = by_hand::Renderer::new(&gpu, layout, target.size())?;
    let draw_range = |pass: &mut Pass<'_>, ids: std::ops::Range<u32>| {
        pass.bind(&pushing);
        for id in ids {
            pass.push(&data(id)).draw_vertices(0..3, 0..1);
        }
    };

    let mut ways: Vec<(&str, &str, Way<'_>)> = vec![
        (
            "vck",
            "draws",
            with_kit(&gpu, |commands| commands.pass(info(), |pass| draw_range(pass, 0..count))),
        ),
        ("ash", "draws", Box::new(|| ash.frame(&pushing, count))),
        (
            "vck",
            "draws on 8 threads",
            with_kit(&gpu, |commands| {
                commands.parallel_pass(info(), THREADS, |parts| {
                    let edge =
                        |part: usize| (u64::from(count) * part as u64 / THREADS as u64) as u32;
                    let parts = parts.par_iter_mut().enumerate();
                    pool.install(|| {
                        parts.for_each(|(part, pass)| draw_range(pass, edge(part)..edge(part + 1)))
                    });
                })
            }),
        ),
        (
            "vck",
            "draws, a mesh each",
            with_kit(&gpu, |commands| {
                commands.pass(info(), |pass| {
                    pass.bind(&meshed);
                    for id in 0..count {
                        pass.push(&data(id)).draw(&meshes[id as usize % MESHES]);
                    }
                })
            }),
        ),
        (
            "vck",
            "draws, a uniform each",
            with_kit(&gpu, |commands| {
                commands.pass(info(), |pass| {
                    pass.bind(&blocked).set("block", &uniforms);
                    for id in 0..count {
                        uniforms.write(pass, &data(id));
                        pass.draw_vertices(0..3, 0..1);
                    }
                })
            }),
        ),
    ];

    let mut times = vec![(Vec::new(), Vec::new()); ways.len()];
    // The first round is the warm-up.
    for round in 0..=ROUNDS {
        for ((_, _, way), (cpu, whole)) in ways.iter_mut().zip(&mut times) {
            let began = Instant::now();
            let spent = (0..frames).map(|_| way()).sum::<Result<Duration>>()?;
            if round > 0 {
                cpu.push(spent / frames);
                whole.push(began.elapsed() / frames);
            }
        }
    }
    for ((engine, scene, _), (cpu, whole)) in ways.iter().zip(times) {
        let [cpu_ms, frame_ms] = [cpu, whole].map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_micros() as f64 / 1e3
        });
        let device = gpu.name();
        let line = serde_json::json!({"engine": engine, "device": device, "scene": scene, "count": count, "cpu_ms": cpu_ms, "frame_ms": frame_ms});
        println!("{line}");
    }
    Ok(())
}
