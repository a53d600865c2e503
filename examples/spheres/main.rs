//! PBR materials under an HDR sky: lacquer and gold from smooth to rough, and five with patterns.
//! Drag to orbit and scroll to zoom.

mod sky;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use vck::prelude::*;
use vck_cookbook::{
    cameras::OrbitCam,
    materials::{Material, MaterialInfo, MaterialShader},
    mesh_pool::MeshData,
    post::{Bloom, ToneMap},
    renderer::Renderer,
    scene::{Camera, CastsShadows, MeshInstance, Projection, Scene, Sky, Transform},
    shadows::{ShadowFilter, ShadowSettings},
};

#[derive(Parser)]
struct Args {
    /// An equirectangular panorama to use in place of the generated sky.
    #[arg(long)]
    environment: Option<PathBuf>,
}

/// The cases of `surface` in `finishes.glsl`.
#[derive(Clone, Copy)]
enum Pattern {
    Plain,
    Marble,
    Hammered,
    Veined,
    Patina,
    Paving,
}

struct Ball {
    center: Vec3,
    color: Vec4,
    metallic: f32,
    roughness: f32,
    pattern: Pattern,
}

fn balls() -> Vec<Ball> {
    // Each rests on the ground, so its height is its radius.
    let ball = |center, color, metallic, roughness, pattern| Ball {
        center,
        color: srgb(color),
        metallic,
        roughness,
        pattern,
    };
    let mut balls = vec![
        ball(vec3(-4.7, 1.0, -2.2), 0xe6e2da, 0.0, 0.12, Pattern::Marble),
        ball(vec3(-2.4, 1.0, -2.7), 0xf6b496, 1.0, 0.17, Pattern::Hammered),
        ball(vec3(0.0, 1.15, -2.9), 0xf0f1f3, 1.0, 0.04, Pattern::Plain),
        ball(vec3(2.4, 1.0, -2.7), 0x142c78, 0.0, 0.08, Pattern::Veined),
        ball(vec3(4.7, 1.0, -2.2), 0x86a08a, 0.5, 0.4, Pattern::Patina),
    ];
    for step in 0..7 {
        let (x, roughness) = (step as f32 - 3.0, 0.05 + 0.095 * step as f32);
        balls.push(ball(vec3(1.3 * x, 0.48, 0.4), 0xffd88e, 1.0, roughness, Pattern::Plain));
        balls.push(ball(
            vec3(0.95 * x + 0.35, 0.32, 2.6),
            0xa41a1e,
            0.0,
            roughness,
            Pattern::Plain,
        ));
    }
    balls
}

fn add_balls(scene: &mut Scene) -> Result<()> {
    // The shader is told where every ball is, so that they can shade and mirror each other.
    let balls = balls();
    let calls = balls.iter().map(|Ball { center, color, metallic, roughness, .. }| {
        format!("visit({center:?}, {color:?}, {metallic:?}, {roughness:?}); ").to_lowercase()
    });
    let list = format!("#define EACH_BALL(visit) {}\n", calls.collect::<String>());
    let hook = shader!("../../shaders/spheres/finishes.glsl");
    let shader = MaterialShader::surface(hook.include(Shader::new("balls.glsl", list)));
    let info = |pattern: Pattern, center: Vec3| MaterialInfo {
        shader: Some(shader.clone()),
        parameters: [center.extend(pattern as u8 as f32), Vec4::ZERO],
        ..Default::default()
    };

    let mesh = MeshData::from_geometry(&shapes::sphere(1.0, 96))?;
    for Ball { center, color: base_color, metallic, roughness, pattern } in balls {
        let info = MaterialInfo { base_color, metallic, roughness, ..info(pattern, center) };
        let place = Transform::at(center).scaled(Vec3::splat(center.y));
        scene.spawn(place, (MeshInstance::new(&mesh, &Material::new(info)),));
    }
    // A ball pressed flat is a round terrace.
    let paving = Material::new(info(Pattern::Paving, Vec3::ZERO));
    let terrace = MeshInstance { casts_shadows: false, ..MeshInstance::new(&mesh, &paving) };
    scene.spawn(Transform::IDENTITY.scaled(vec3(9.0, 1e-3, 9.0)), (terrace,));
    Ok(())
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut app = App::new("Spheres")?;
    let gpu = app.gpu();
    let (mut renderer, mut scene) = (Renderer::new(&gpu)?, Scene::new());
    let daylight = match &args.environment {
        Some(path) => sky::load(&gpu, path)?,
        None => sky::paint(&gpu, app.window().size().y.next_power_of_two().clamp(256, 1024))?,
    };
    scene.spawn(Transform::IDENTITY.looking_at(-daylight.to_sun), (daylight.sun, CastsShadows));
    add_balls(&mut scene)?;

    let environment = &mut scene.environment;
    environment.sky = Some(Sky::new(daylight.cube));
    environment.shadows = ShadowSettings {
        cascades: 2,
        distance: 30.0,
        first_split: 14.0,
        filter: ShadowFilter::Soft,
        ..Default::default()
    };
    environment.post.tone_map = ToneMap::Aces;
    environment.post.exposure = 1.5;
    environment.post.bloom = Some(Bloom { intensity: 0.03, ..Default::default() });

    let mut orbit = OrbitCam {
        target: vec3(0.3, 0.8, 0.0),
        distance: 9.5,
        yaw: -0.2,
        pitch: -0.195,
        fov_y: 36f32.to_radians(),
        min_distance: 2.0,
        max_distance: 20.0,
        ..Default::default()
    };
    let lens = Camera { projection: Projection::Perspective(orbit.fov_y), ..Default::default() };
    let camera = scene.spawn(Transform::IDENTITY, (lens,));
    app.run(|frame| {
        orbit.update(frame.input(), frame.size());
        orbit.pitch = orbit.pitch.min(0.0);
        scene.set_transform(camera, Transform::from_matrix(orbit.view().inverse()));
        renderer.draw(frame, &mut scene)
    })
}
