//! Emitters as components, drawn by the renderer.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    fog::FogSettings,
    particles::{Blend, Emitter},
    post::ToneMap,
    renderer::Renderer,
    scene::{Camera, Projection, Scene, Transform},
    water::Water,
};
use vck_harness::assert_pixel;

use crate::drawing::square;

/// Black, with no tone curve, seen from z = 10 with x and y from −4 to 4.
fn dark_scene() -> Scene {
    let mut scene = Scene::new();
    scene.environment.background = Vec4::W;
    scene.environment.post.tone_map = ToneMap::None;
    let camera = Camera { projection: Projection::Orthographic(8.0), near: 0.1, far: 100.0 };
    scene.spawn(Transform::at(Vec3::Z * 10.0), (camera,));
    scene
}

fn draw(gpu: &Gpu, renderer: &mut Renderer, scene: &mut Scene) -> Result<Picture> {
    let layout = TargetLayout::new([vk::Format::R8G8B8A8_UNORM]).depth(gpu.depth_format());
    let target = Target::new(gpu, UVec2::splat(64), layout)?;
    gpu.run(|commands| renderer.draw_into(commands, scene, &target))?;
    Picture::read(target.color())
}

#[test]
fn particles_are_exposed_and_fogged() -> Result<()> {
    let (gpu, mut scene) = (vck_harness::gpu()?, dark_scene());
    let mut renderer = Renderer::new(&gpu)?;
    for (x, blend) in [(-2.0, Blend::Alpha), (2.0, Blend::Additive)] {
        scene.spawn(Transform::at(Vec3::X * x), (square(&gpu, vec4(1.6, 0.0, 0.0, 1.0), blend)?,));
    }
    scene.environment.post.exposure = 0.5;
    scene.update(0.1, &Input::default());
    let clear = draw(&gpu, &mut renderer, &mut scene)?;
    assert_pixel(&clear, [16, 32], [204, 0, 0], 1);
    assert_pixel(&clear, [48, 32], [204, 0, 0], 1);

    let density = 2f32.ln() / 10.0;
    scene.environment.fog =
        Some(FogSettings { color: Vec3::Z * 0.8, density, ..FogSettings::default() });
    let foggy = draw(&gpu, &mut renderer, &mut scene)?;
    assert_pixel(&foggy, [16, 32], [102, 0, 51], 2);
    assert_pixel(&foggy, [48, 32], [102, 0, foggy.pixel(32, 32)[2]], 2);
    Ok(())
}

#[test]
fn they_step_with_the_scene_and_go_with_it_or_their_entity() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let mut renderer = Renderer::new(&gpu)?;
    let emitter =
        Emitter { colors: vec![Vec4::W, Vec4::ONE], ..square(&gpu, Vec4::ONE, Blend::Alpha)? };
    for despawn in [false, true] {
        let mut scene = dark_scene();
        let entity = scene.spawn(Transform::IDENTITY, (emitter.clone(),));
        for grey in [51, 102] {
            scene.update(2.0, &Input::default());
            for _view in 0..2 {
                assert_pixel(&draw(&gpu, &mut renderer, &mut scene)?, [32, 32], [grey; 3], 1);
            }
        }
        if despawn {
            scene.despawn(entity);
            assert_pixel(&draw(&gpu, &mut renderer, &mut scene)?, [32, 32], [0; 3], 0);
        }
    }
    Ok(())
}

#[test]
fn water_reflects_them() -> Result<()> {
    let (gpu, mut scene) = (vck_harness::gpu()?, dark_scene());
    let lens =
        Camera { projection: Projection::Perspective(2.0 * 0.4f32.atan()), ..Camera::default() };
    let camera = scene.spawn(Transform::at(vec3(0.0, 2.0, 10.0)), (lens,));
    scene.set_camera(camera)?;
    scene.spawn(Transform::IDENTITY, (Water { ripples: 0.0, ..Water::new(Vec2::splat(100.0)) },));
    let red = square(&gpu, vec4(1.0, 0.0, 0.0, 1.0), Blend::Additive)?;
    scene.spawn(Transform::at(vec3(0.0, 1.5, 0.0)), (red,));
    scene.update(0.1, &Input::default());
    // A unit is eight pixels there, so the particle's middle is on row 36 and its image's on 60.
    let picture = draw(&gpu, &mut Renderer::new(&gpu)?, &mut scene)?;
    // At that angle, Fresnel's term reflects 0.15.
    for ([x, y], red) in [([32, 36], 255), ([32, 48], 0), ([32, 60], 38), ([8, 60], 0)] {
        let found = picture.pixel(x, y)[0];
        assert!(found.abs_diff(red) <= 4, "{found} at {x}, {y}");
    }
    Ok(())
}

#[test]
fn they_wait_while_the_scenes_time_runs_backwards() -> Result<()> {
    let (gpu, mut scene) = (vck_harness::gpu()?, dark_scene());
    let mut renderer = Renderer::new(&gpu)?;
    scene.spawn(Transform::IDENTITY, (square(&gpu, Vec4::ONE, Blend::Alpha)?,));
    for dt in [0.5, -0.2] {
        scene.update(dt, &Input::default());
        assert_pixel(&draw(&gpu, &mut renderer, &mut scene)?, [32, 32], [255; 3], 1);
    }
    Ok(())
}
