//! Whole frames through `scene` and `renderer`: still objects, behaviours, lights, blended objects,
//! an animated crowd, and a model from its file to its first frame.
//!
//! Arguments pick the cases by name. `crowd` and `water_bottle` need `VCK_CORPUS`.

use std::{path::Path, time::Instant};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::json;
use vck::{FrameScheduler, prelude::*};
use vck_cookbook::{
    animation::Playback,
    lights::Light,
    materials::{Alpha, Material},
    mesh_pool::MeshData,
    models::Loader,
    renderer::{Animated, Prefab, Renderer},
    scene::{Camera, CastsShadows, Entity, MeshInstance, Scene, Sky, Transform},
    skybox::ProceduralSky,
};

const FRAMES: u32 = 60;

struct Bench {
    gpu: Gpu,
    target: Target,
}

fn ms(since: Instant) -> f64 {
    (since.elapsed().as_secs_f64() * 1e6).round() / 1e3
}

/// A scene with a sun, seen from above a square of ground with this side.
fn field(side: f32) -> (Scene, Entity) {
    let mut scene = Scene::new();
    scene.spawn(
        Transform::at(vec3(0.0, 0.5, 0.3) * side).looking_at(Vec3::ZERO),
        (Camera::default(),),
    );
    let sun = scene.spawn(
        Transform::at(vec3(1.0, 2.0, 1.0)).looking_at(Vec3::ZERO),
        (Light::directional(Vec3::ONE, 2.0),),
    );
    (scene, sun)
}

/// `count` places on a grid, `step` apart, and the grid's side.
fn grid(count: u32, step: f32) -> (impl Iterator<Item = Transform>, f32) {
    let row = (count as f32).sqrt().ceil() as u32;
    let place =
        move |at: u32| (uvec2(at % row, at / row).as_vec2() + 0.5 - row as f32 / 2.0) * step;
    ((0..count).map(place).map(|at| Transform::at(vec3(at.x, 0.0, at.y))), row as f32 * step)
}

impl Bench {
    fn time(&self, case: &str, count: u32, mut scene: Scene) -> Result<()> {
        let (mut renderer, mut frames) =
            (Renderer::new(&self.gpu)?, FrameScheduler::new(&self.gpu, 2)?);
        let mut run = |count: u32| -> Result<[f64; 2]> {
            let (began, mut cpu) = (Instant::now(), 0.0);
            for _ in 0..count {
                let (mut commands, recording) = (frames.begin()?, Instant::now());
                scene.update(1.0 / 60.0, &Input::default());
                renderer.draw_into(&mut commands, &mut scene, &self.target)?;
                frames.submit(commands)?;
                cpu += ms(recording);
            }
            self.gpu.wait_idle()?;
            Ok([ms(began), cpu].map(|total| (total / f64::from(count) * 1e3).round() / 1e3))
        };
        let ([first_ms, _], _, [frame_ms, cpu_ms]) = (run(1)?, run(10)?, run(FRAMES)?);
        println!(
            "{}",
            json!({"case": case, "count": count, "first_ms": first_ms, "frame_ms": frame_ms, "cpu_ms": cpu_ms})
        );
        Ok(())
    }

    fn cubes(&self, case: &str, count: u32) -> Result<()> {
        let material = Material::color(vec4(0.8, 0.5, 0.2, 0.5));
        material
            .edit(|info| info.alpha = if case == "blended" { Alpha::Blend } else { Alpha::Opaque });
        let (cube, (places, side)) = (
            MeshInstance::new(&MeshData::from_geometry(&shapes::cube(1.0))?, &material),
            grid(count, 2.0),
        );
        let (mut scene, _) = field(side);
        for place in places {
            let entity = scene.spawn(place, (cube.clone(),));
            if case == "behaviours" {
                scene.on_update(entity, |this| {
                    this.transform.rotate(Quat::from_rotation_y(this.dt))
                });
            }
        }
        self.time(case, count, scene)
    }

    /// Small lights over ground that fills the picture. All of them light some of it.
    fn lights(&self, count: u32) -> Result<()> {
        let (mut scene, sun) = field(100.0);
        scene.despawn(sun);
        let ground = MeshInstance::new(
            &MeshData::from_geometry(&shapes::plane(1000.0))?,
            &Material::color(Vec4::ONE),
        );
        scene.spawn(Transform::at(Vec3::Y * -0.4), (ground,));
        for place in grid(count, 50.0 / (count as f32).sqrt().ceil()).0 {
            scene.spawn(place, (Light::point(Vec3::ONE, 1.0, 1.5),));
        }
        self.time("lights", count, scene)
    }

    fn crowd(&self, fox: &Prefab, count: u32, shadows: bool) -> Result<()> {
        let (places, side) = grid(count, 2.0);
        let (mut scene, sun) = field(side);
        if shadows {
            scene.insert(sun, (CastsShadows,));
        }
        for (index, place) in places.enumerate() {
            let root = fox.spawn(&mut scene, place.scaled(Vec3::splat(0.015)));
            if let Some(animated) = scene.get_mut::<Animated>(root) {
                animated.animator().play(Playback::new(index % 3).at(index as f32 * 0.1), 0.0)?;
            }
        }
        self.time(if shadows { "crowd, shadows" } else { "crowd" }, count, scene)
    }

    /// From the file to its first finished frame in a running program, against decoding its
    /// textures on all cores. The first round also builds the pipelines.
    fn water_bottle(&self, folder: &Path) -> Result<()> {
        let mut textures: Vec<_> =
            std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        textures.retain(|path| path.extension().is_some_and(|it| it == "png"));
        let (mut renderer, (mut scene, _)) = (Renderer::new(&self.gpu)?, field(0.5));
        scene.environment.sky = Some(Sky::new(ProceduralSky::default()));
        self.gpu.run(|commands| renderer.draw_into(commands, &mut scene, &self.target))?;
        for round in 0..4 {
            let began = Instant::now();
            let pictures = textures
                .par_iter()
                .map(|path| Loader::new().picture(path))
                .collect::<Result<Vec<_>>>()?;
            let decode_ms = ms(began);
            drop(pictures);

            let began = Instant::now();
            let prefab = Prefab::load(&self.gpu, folder.join("WaterBottle.gltf"))?;
            let (load_ms, root) = (ms(began), prefab.spawn(&mut scene, Transform::IDENTITY));
            self.gpu.run(|commands| renderer.draw_into(commands, &mut scene, &self.target))?;
            println!(
                "{}",
                json!({"case": "water_bottle", "round": round, "decode_ms": decode_ms, "load_ms": load_ms, "first_frame_ms": ms(began)})
            );
            scene.despawn(root);
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let picked: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let wants = |case: &str| picked.is_empty() || picked.iter().any(|it| it == case);
    let gpu = Gpu::headless()?;
    let layout =
        TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format()).samples(4);
    let bench = Bench { target: Target::new(&gpu, uvec2(1920, 1080), layout)?, gpu };

    if let Some(corpus) = wants("water_bottle").then(|| vck_harness::corpus("gltf")).flatten() {
        bench.water_bottle(&corpus.join("WaterBottle/glTF"))?;
    }
    for (case, counts) in [
        ("still", [100, 10_000, 1_000_000]),
        ("behaviours", [100, 10_000, 100_000]),
        ("blended", [100, 10_000, 100_000]),
    ] {
        counts
            .into_iter()
            .filter(|_| wants(case))
            .try_for_each(|count| bench.cubes(case, count))?;
    }
    [10, 1000, 10_000]
        .into_iter()
        .filter(|_| wants("lights"))
        .try_for_each(|count| bench.lights(count))?;
    if let Some(corpus) = wants("crowd").then(|| vck_harness::corpus("gltf")).flatten() {
        let fox = Prefab::load(&bench.gpu, corpus.join("Fox/glTF-Binary/Fox.glb"))?;
        for (count, shadows) in [(10, false), (1000, false), (1000, true), (10_000, false)] {
            bench.crowd(&fox, count, shadows)?;
        }
    }
    Ok(())
}
