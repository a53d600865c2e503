//! A renderer, a small target and a scene in which pixels can be derived.

use anyhow::Result;
use vck::{FrameScheduler, GpuInfo, Picture, prelude::*};
use vck_cookbook::{
    materials::{Material, MaterialInfo, Shading},
    mesh_pool::MeshData,
    post::ToneMap,
    renderer::Renderer,
    scene::{Camera, Entity, MeshInstance, Projection, Scene, Transform},
};

pub const SIDE: u32 = 128;
pub const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
pub const GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 1.0);
pub const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);

pub struct Studio {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub scene: Scene,
    pub camera: Entity,
    pub target: Target,
    pub frames: FrameScheduler,
}

/// A black scene with no light or tone curve, seen from +Z with x and y from −4 to 4.
pub fn empty_scene() -> (Scene, Entity) {
    let mut scene = Scene::new();
    scene.environment.background = Vec4::W;
    scene.environment.ambient = Vec3::ZERO;
    scene.environment.post.tone_map = ToneMap::None;
    let camera = Camera { projection: Projection::Orthographic(8.0), near: 0.1, far: 100.0 };
    let camera = scene.spawn(Transform::at(Vec3::Z * 10.0), (camera,));
    (scene, camera)
}

/// The pixel of a point in [`empty_scene`].
pub fn at(x: f32, y: f32) -> [u32; 2] {
    ((vec2(x, -y) / 8.0 + 0.5) * SIDE as f32).as_uvec2().to_array()
}

/// A linear colour as the target stores it.
pub fn encoded(color: Vec3) -> [u8; 3] {
    let encode =
        |it: f32| if it <= 0.0031308 { 12.92 * it } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 };
    color.to_array().map(|it| (encode(it) * 255.0).round() as u8)
}

pub fn unlit(base_color: Vec4) -> Material {
    Material::new(MaterialInfo { base_color, shading: Shading::Unlit, ..MaterialInfo::default() })
}

pub fn mesh(geometry: Geometry) -> MeshData {
    MeshData::from_geometry(&geometry).expect("the shapes are valid")
}

impl Studio {
    pub fn new() -> Result<Self> {
        Self::with(GpuInfo::default(), 4)
    }

    pub fn with(info: GpuInfo, samples: u32) -> Result<Self> {
        let gpu = Gpu::new(&vck_harness::settings(), None, info)?;
        let layout = TargetLayout::new([vk::Format::R8G8B8A8_SRGB])
            .depth(gpu.depth_format())
            .samples(samples);
        let (scene, camera) = empty_scene();
        Ok(Self {
            renderer: Renderer::new(&gpu)?,
            target: Target::new(&gpu, UVec2::splat(SIDE), layout)?,
            frames: FrameScheduler::new(&gpu, 2)?,
            gpu,
            scene,
            camera,
        })
    }

    /// Spawns a 2×2 square that faces the camera.
    pub fn square(&mut self, position: Vec3, material: &Material) -> Entity {
        self.scene.spawn(
            Transform::at(position),
            (MeshInstance::new(&mesh(shapes::quad(2.0, 2.0)), material),),
        )
    }

    /// Draws a frame, and does not wait for it.
    pub fn step(&mut self) -> Result<()> {
        let mut commands = self.frames.begin()?;
        self.renderer.draw_into(&mut commands, &mut self.scene, &self.target)?;
        self.frames.submit(commands).map(drop)
    }

    /// Draws frames until what the first asked for has arrived.
    pub fn settle(&mut self) -> Result<()> {
        (0..3).try_for_each(|_| self.step())
    }

    pub fn picture(&mut self) -> Result<Picture> {
        self.step()?;
        Picture::read(self.target.color())
    }
}
