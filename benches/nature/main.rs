//! Times a valley at 1920×1080 with 4× MSAA, sky, shadows, fog and bloom. `ready_ms` runs from the
//! samples to the end of the first frame that shows them, and `gpu_ms` has each pass of a frame.

#[path = "../../tests/nature/valley.rs"]
mod valley;

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use vck::{FrameScheduler, prelude::*};
use vck_cookbook::{renderer::Renderer, scene::Scene, terrain::Heightmap};

const SIZE: UVec2 = uvec2(1920, 1080);
/// How long each case is timed for.
const PERIOD: Duration = Duration::from_secs(1);

fn ms(since: Instant) -> f64 {
    (since.elapsed().as_secs_f64() * 1e6).round() / 1e3
}

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    let layout = TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format());
    let target = Target::new(&gpu, SIZE, layout.samples(4))?;
    for (side, water) in [(513, false), (513, true), (4097, false), (4097, true)] {
        let start = Instant::now();
        let samples = Heightmap::from_fn(UVec2::splat(side), valley::height)?.samples().to_vec();
        let generate_ms = ms(start);

        let (mut renderer, mut frames) = (Renderer::new(&gpu)?, FrameScheduler::new(&gpu, 2)?);
        let mut draw = |scene: &mut Scene, count: u32| -> Result<()> {
            for _ in 0..count {
                let mut commands = frames.begin()?;
                scene.set_time(scene.time() + 1.0 / 60.0);
                renderer.draw_into(&mut commands, scene, &target)?;
                frames.submit(commands)?;
            }
            gpu.wait_idle()
        };
        let start = Instant::now();
        let mut scene = valley::scene(Heightmap::new(UVec2::splat(side), samples)?, water);
        draw(&mut scene, 1)?;
        let ready_ms = ms(start);

        let start = Instant::now();
        draw(&mut scene, 3)?;
        let count = (3.0 * PERIOD.div_duration_f64(start.elapsed())).ceil();
        let start = Instant::now();
        draw(&mut scene, count as u32)?;
        let frame_ms = (ms(start) / count * 1e3).round() / 1e3;

        gpu.set_profiling(true);
        draw(&mut scene, 4)?;
        let mut gpu_ms = BTreeMap::<&str, f64>::new();
        for timing in gpu.timings().iter().filter(|it| it.depth == 0) {
            *gpu_ms.entry(timing.name).or_default() += f64::from(timing.ms);
        }
        gpu_ms.values_mut().for_each(|it| *it = (*it * 1e3).round() / 1e3);
        gpu.set_profiling(false);
        let line = serde_json::json!({
            "engine": "vck", "scene": "valley", "side": side, "water": water,
            "generate_ms": generate_ms, "ready_ms": ready_ms, "frame_ms": frame_ms, "gpu_ms": gpu_ms,
        });
        println!("{line}");
    }
    Ok(())
}
