//! Clustered lights, each post effect, and the making of skies and environments. Prints a JSON
//! line a case. `VCK_SIZE` and `VCK_FRAMES` replace 1920×1080 and 200 frames.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use vck::{FrameScheduler, GpuInfo, prelude::*};
use vck_cookbook::{
    lights::{self, Light, Lights, PlacedLight},
    materials::ibl::Prefilter,
    post::{Bloom, HDR_FORMAT, Post, PostSettings},
    skybox::{ProceduralSky, SkyPainter},
};

const EYE: Vec3 = vec3(0.0, 30.0, 20.0);

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Camera {
    to_world: Mat4,
    eye: Vec3,
}

/// Wall milliseconds a frame after a warm-up, up to an idle GPU: the median of three runs.
fn time(
    gpu: &Gpu,
    frames: u32,
    mut record: impl FnMut(&mut Commands) -> Result<()>,
) -> Result<f64> {
    let mut scheduler = FrameScheduler::new(gpu, 2)?;
    let mut run = || -> Result<f64> {
        let start = Instant::now();
        for _ in 0..frames {
            let mut commands = scheduler.begin()?;
            record(&mut commands)?;
            scheduler.submit(commands)?;
        }
        gpu.wait_idle()?;
        Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
    };
    run()?;
    let mut runs = [run()?, run()?, run()?];
    runs.sort_by(f64::total_cmp);
    Ok(runs[1])
}

/// A sun, and points of one range just above the floor, scattered over all that the camera sees.
fn scatter(count: usize, range: f32, to_world: Mat4) -> Vec<PlacedLight> {
    let mut random = fastrand::Rng::with_seed(1);
    let point = |_| {
        let ray =
            to_world.project_point3(vec3(random.f32() * 2.0 - 1.0, random.f32() * 2.0 - 1.0, 0.5))
                - EYE;
        let color = vec3(random.f32(), random.f32(), random.f32());
        Light::point(color, range * range, range)
            .at((EYE - ray * EYE.y / ray.y).with_y(0.3 * range))
    };
    let sun = Light::directional(Vec3::ONE, 1.0).towards(vec3(-1.0, -2.0, -1.5));
    (0..count).map(point).chain([sun]).collect()
}

/// Leaves a picture of the last case in `hdr`.
fn many_lights(gpu: &Gpu, frames: u32, hdr: &Target) -> Result<()> {
    let view = look_at(EYE, Vec3::ZERO, Vec3::Y);
    let projection = perspective_reversed(0.8, hdr.aspect(), 1.0, f32::INFINITY);
    let camera = Camera { to_world: (projection * view).inverse(), eye: EYE };
    let floor = Pipeline::fullscreen(shader!("floor.frag").include(lights::GLSL));
    let counts =
        Target::new(gpu, hdr.size(), TargetLayout::new([vk::Format::R32G32B32A32_SFLOAT]))?;
    let (counting, floor) =
        (floor.clone().build(gpu, counts.layout())?, floor.build(gpu, hdr.layout())?);
    let mut lights = Lights::new(gpu)?;
    // What more lights cost depends on how much they overlap, so there are two sizes.
    for range in [0.5, 1.0] {
        for count in [10, 1_000, 10_000] {
            let placed = scatter(count, range, camera.to_world);
            let cluster_ms =
                time(gpu, frames, |commands| lights.update(commands, view, projection, &placed))?;
            let mut draw = |commands: &mut Commands, pipeline: &Pipeline, target: &Target| {
                lights.update(commands, view, projection, &placed)?;
                commands.pass(target.pass("floor", Load::DontCare), |pass| {
                    lights.bind(pass.bind(pipeline).push(&camera));
                    pass.draw_fullscreen();
                })
            };
            let frame_ms = time(gpu, frames, |commands| draw(commands, &floor, hdr))?;
            gpu.run(|commands| draw(commands, &counting, &counts))?;
            let pixels = counts.color().read::<Vec4>()?;
            let reached: f64 = pixels.iter().map(|pixel| f64::from(pixel.w)).sum();
            let line = json!({
                "scene": "lights", "count": count, "range": range, "visible": lights.visible(),
                "lights_per_pixel": reached / pixels.len() as f64,
                "cluster_ms": cluster_ms, "frame_ms": frame_ms,
            });
            println!("{line}");
        }
    }
    Ok(())
}

fn effects(gpu: &Gpu, frames: u32, hdr: &Image) -> Result<()> {
    let window = Target::new(gpu, hdr.size(), TargetLayout::new([vk::Format::R8G8B8A8_SRGB]))?;
    let (mut post, glow) = (Post::new(gpu)?, Some(Bloom::default()));
    for (effect, dither, bloom, fxaa) in [
        ("tone map", false, None, false),
        ("dither", true, None, false),
        ("bloom", false, glow, false),
        ("fxaa", false, None, true),
        ("all", true, glow, true),
    ] {
        let settings = PostSettings { dither, bloom, fxaa, ..PostSettings::default() };
        let ms = time(gpu, frames, |commands| post.apply(commands, &settings, hdr, &window))?;
        println!("{}", json!({ "scene": "post", "effect": effect, "frame_ms": ms }));
    }
    Ok(())
}

fn skies(gpu: &Gpu, frames: u32) -> Result<()> {
    let (prefilter, sky) = (Prefilter::new(gpu)?, ProceduralSky::default());
    for side in [128, 1024] {
        let painter = SkyPainter::new(gpu, side)?;
        let ms = time(gpu, frames, |commands| painter.paint(commands, &sky))?;
        println!("{}", json!({ "scene": "paint sky", "side": side, "ms": ms }));
        let ms = time(gpu, frames, |commands| prefilter.run(commands, painter.image()).map(drop))?;
        println!("{}", json!({ "scene": "prefilter", "side": side, "ms": ms }));
    }
    Ok(())
}

fn main() -> Result<()> {
    let settings = Settings { headless: true, ..Settings::default() }.load()?;
    let frames = settings.frames.map_or(200, |frames| frames.max(1) as u32);
    let gpu = Gpu::new(&settings, None, GpuInfo::default())?;
    let hdr = Target::new(
        &gpu,
        settings.size.unwrap_or(uvec2(1920, 1080)),
        TargetLayout::new([HDR_FORMAT]),
    )?;
    many_lights(&gpu, frames, &hdr)?;
    effects(&gpu, frames, hdr.color())?;
    skies(&gpu, frames.div_ceil(20))
}
