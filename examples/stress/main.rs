//! Many cubes or sprites. With `--frames` it is a headless benchmark that prints one JSON line;
//! without, a window that shows its frame time and can be flown through.

mod cubes;
mod sprites;

use std::{path::PathBuf, time::Instant};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use vck::{math::srgb_to_linear, prelude::*};
use vck_cookbook::ui::Gui;

const COLORS: u32 = 16;
const START_FRAMES: u64 = 3;
const WARM_UP_FRAMES: u64 = 60;

type Draw = Box<dyn FnMut(&mut Frame<'_>) -> Result<()>>;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Kind {
    Cubes,
    Sprites,
}

#[derive(Parser)]
struct Args {
    #[arg(default_value = "cubes")]
    scene: Kind,
    #[arg(long, default_value_t = 50_000, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Time this many frames, headless at 1920×1080, after a warm-up.
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Save a picture after the timed frames.
    #[arg(long)]
    screenshot: Option<PathBuf>,
    /// Also print the GPU time of each pass.
    #[arg(long)]
    passes: bool,
    #[command(flatten)]
    cubes: cubes::Options,
}

/// The `k`th number in [0, 1) of object `id`.
pub fn random(id: u32, k: u32) -> f32 {
    let mut x = id.wrapping_mul(4).wrapping_add(k).wrapping_mul(0x9E37_79B9);
    x = (x ^ (x >> 16)).wrapping_mul(0x85EB_CA6B);
    x = (x ^ (x >> 13)).wrapping_mul(0xC2B2_AE35);
    ((x ^ (x >> 16)) >> 8) as f32 / (1 << 24) as f32
}

/// One of sixteen linear colours, evenly spaced in hue at 70% saturation and 50% lightness.
pub fn color(id: u32) -> Vec4 {
    let twelfths = (id % COLORS) as f32 * 12.0 / COLORS as f32;
    let channel = |start: f32| {
        let turn = (start + twelfths) % 12.0;
        0.5 - 0.35 * (turn - 3.0).min(9.0 - turn).clamp(-1.0, 1.0)
    };
    srgb_to_linear(vec3(0.0, 8.0, 4.0).map(channel)).extend(1.0)
}

fn main() -> Result<()> {
    let (started, args) = (Instant::now(), Args::parse());
    let warm = START_FRAMES + WARM_UP_FRAMES.min(args.frames.unwrap_or(0));
    let mut app = App::with(Settings {
        headless: args.frames.is_some(),
        frames: args.frames.map(|frames| warm + frames + 1),
        size: args.frames.map(|_| uvec2(1920, 1080)),
        screenshot: args.screenshot.clone(),
        msaa: if args.scene == Kind::Sprites { 1 } else { 4 },
        ..Settings::new("Stress")
    })?;
    let gpu = app.gpu();
    gpu.set_profiling(args.passes);
    let mut draw: Draw = match args.scene {
        Kind::Cubes => Box::new(cubes::scene(&mut app, args.count, args.cubes.clone())?),
        Kind::Sprites => Box::new(sprites::scene(&mut app, args.count)?),
    };
    let Some(frames) = args.frames else {
        let mut gui = Gui::with_stats(&gpu)?;
        return app.run(|frame| {
            gui.update(frame, |_| {})?;
            draw(frame)?;
            gui.render(frame)
        });
    };

    // When the GPU was idle after the start, the warm-up and the timed frames.
    let mut idle = Vec::new();
    app.run(|frame| {
        if [START_FRAMES, warm, warm + frames].contains(&frame.clock().frame()) {
            gpu.wait_idle()?;
            idle.push(Instant::now());
        }
        draw(frame)
    })?;
    let [start, timed, end] = idle[..] else { anyhow::bail!("the run was cut short") };
    let mut line = serde_json::json!({
        "engine": "vck",
        "device": gpu.name(),
        "scene": format!("{:?}", args.scene),
        "count": args.count,
        "shadows": args.cubes.shadows,
        "still": args.cubes.still,
        "frame_ms": ((end - timed).as_secs_f64() * 1e6 / frames as f64).round() / 1e3,
        "start_ms": (start - started).as_millis(),
    });
    if args.passes {
        let passes = gpu.timings().into_iter().map(|it| format!("{} {:.3}", it.name, it.ms));
        line["passes"] = passes.collect();
    }
    println!("{line}");
    Ok(())
}
