//! What cases of several chapters are made of.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    lights::Light,
    materials::Material,
    mesh_pool::MeshData,
    scene::{Camera, Entity, MeshInstance, Scene, Transform},
};

/// Points in the cube from (0, 0, 0) to (1, 1, 1), which are the same on each call.
pub fn points(count: u32) -> impl Iterator<Item = Vec3> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| vec3(random.f32(), random.f32(), random.f32()))
}

/// A sphere with a radius of 1 and about so many triangles.
pub fn ball(triangles: u32) -> Geometry {
    shapes::sphere(1.0, triangles.isqrt().max(4))
}

pub fn cube() -> Result<MeshData> {
    MeshData::from_geometry(&shapes::cube(1.0))
}

/// `count` places on a level grid with this side.
pub fn grid(count: u32, side: f32) -> impl Iterator<Item = Transform> {
    let row = (count as f32).sqrt().ceil() as u32;
    let place =
        move |at: u32| ((uvec2(at % row, at / row).as_vec2() + 0.5) / row as f32 - 0.5) * side;
    (0..count).map(place).map(|at| Transform::at(vec3(at.x, 0.0, at.y)))
}

/// The side of a grid whose places are 2 apart.
pub fn side_for(count: u32) -> f32 {
    2.0 * (count as f32).sqrt().ceil()
}

/// A scene, seen from above a square of ground with this side, and its sun.
pub fn field(side: f32) -> (Scene, Entity) {
    let (mut scene, from) = (Scene::new(), |place| Transform::at(place).looking_at(Vec3::ZERO));
    scene.spawn(from(vec3(0.0, 0.5, 0.3) * side), (Camera::default(),));
    let sun = scene.spawn(from(vec3(1.0, 2.0, 1.0)), (Light::directional(Vec3::ONE, 2.0),));
    (scene, sun)
}

/// A field of cubes that take the materials in turn.
pub fn cubes(count: u32, materials: &[Material]) -> Result<(Scene, Vec<Entity>)> {
    let ((mut scene, _), mesh) = (field(side_for(count)), cube()?);
    let spawn = |(place, material)| scene.spawn(place, (MeshInstance::new(&mesh, material),));
    let entities = grid(count, side_for(count)).zip(materials.iter().cycle()).map(spawn).collect();
    Ok((scene, entities))
}

/// The camera above the floor of `shaders/floor.glsl`, as that file's push constants.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
pub struct Floor {
    pub to_world: Mat4,
    pub eye: Vec3,
}

impl Floor {
    /// With its view and its projection.
    pub fn new() -> (Self, Mat4, Mat4) {
        let eye = vec3(0.0, 30.0, 20.0);
        let view = look_at(eye, Vec3::ZERO, Vec3::Y);
        let projection = perspective_reversed(0.8, 16.0 / 9.0, 1.0, f32::INFINITY);
        (Self { to_world: (projection * view).inverse(), eye }, view, projection)
    }
}
