//! Cameras, frustum culling and picking.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use vck::{Event, prelude::*};
use vck_cookbook::{
    cameras::{FlyCam, OrbitCam},
    frustum_culling::{Aabb, Frustum, Sphere},
    picking::{IdBuffer, Ray},
};

use crate::{
    Case, case,
    inputs::{ball, points},
    timing::{Bench, Timed, calls},
};

const MANY: &[u32] = &[10_000, 1_000_000];

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    case("cameras", "fly and orbit, with their matrices", &[1000, 100_000], "updates", cameras),
    case("frustum_culling", "transform and test boxes", MANY, "boxes", |_, count| cull(count, |frustum, model| frustum.sees_box(Aabb { min: Vec3::ZERO, max: Vec3::ONE }.transformed(model)))),
    case("frustum_culling", "transform and test spheres", MANY, "spheres", |_, count| cull(count, |frustum, model| frustum.sees_sphere(Sphere { center: Vec3::ZERO, radius: 1.0 }.transformed(model)))),
    case("picking", "a ray against a mesh", MANY, "triangles", ray),
    case("picking", "the ID buffer", &[100, 10_000], "draws", ids),
];

fn cameras(_: &Bench, count: u32) -> Result<Timed> {
    let (mut fly, mut orbit, mut input) =
        (FlyCam::default(), OrbitCam::default(), Input::default());
    let drag = [Event::Button(MouseButton::Left, true), Event::Motion(vec2(3.0, 0.1))];
    input.advance(drag.into_iter().chain([Event::Key(Key::W, true)]));
    calls(|| {
        for _ in 0..count {
            fly.update(black_box(&input), 1.0 / 60.0);
            orbit.update(&input, uvec2(1920, 1080));
            black_box([fly.view(), orbit.view()]);
        }
        Ok(())
    })
}

/// Objects all around a camera at the origin, and its projection.
fn scattered(count: u32) -> (Vec<Mat4>, Mat4) {
    let place =
        |at: Vec3| Mat4::from_rotation_translation(Quat::from_scaled_axis(at), (at - 0.5) * 200.0);
    (points(count).map(place).collect(), perspective(1.0, 16.0 / 9.0, 0.1, 100.0))
}

fn cull(count: u32, sees: impl Fn(&Frustum, Mat4) -> bool) -> Result<Timed> {
    let (models, projection) = scattered(count);
    calls(|| {
        let frustum = Frustum::new(black_box(projection));
        Ok(models.iter().filter(|&&model| sees(&frustum, model)).count())
    })
}

fn ray(_: &Bench, triangles: u32) -> Result<Timed> {
    let (ball, ray) =
        (ball(triangles), Ray { origin: vec3(0.1, 0.2, 5.0), direction: Vec3::NEG_Z });
    calls(|| black_box(ray).hit_mesh(&ball).context("the ray missed"))
}

fn ids(bench: &Bench, count: u32) -> Result<Timed> {
    let (gpu, size, (mut models, projection)) =
        (bench.gpu()?, bench.screen(1)?.size, scattered(count));
    models[0] = Mat4::from_translation(Vec3::Z * -5.0);
    let (mut ids, cube) = (IdBuffer::new(gpu), Mesh::new(gpu, &shapes::cube(1.0))?);
    let pipeline = Pipeline::graphics(shader!("shaders/object.vert"), IdBuffer::FRAGMENT);
    let (pipeline, mut screen) =
        (pipeline.vertex::<Vertex>().build(gpu, ids.layout())?, bench.no_screen()?);
    let timed = screen.frames(|frame| {
        ids.pick(frame, size, Some(size.as_vec2() / 2.0), |pass| {
            pass.bind(&pipeline);
            models.iter().for_each(|model| _ = pass.push(&(projection * model)).draw(&cube));
        })
    })?;
    ensure!(gpu.run(|commands| Ok(ids.id(commands)))? == Some(1), "nothing was picked");
    Ok(timed)
}
