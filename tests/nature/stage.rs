//! A renderer, a small target and a scene in which pixels can be derived.

use anyhow::Result;
use vck::{FrameScheduler, Picture, prelude::*};
use vck_cookbook::{
    materials::{Material, MaterialInfo, Shading},
    mesh_pool::MeshData,
    post::ToneMap,
    renderer::{Pick, Renderer, SceneView},
    scene::{Camera, Entity, MeshInstance, Scene, Transform},
};

pub struct Stage {
    pub gpu: Gpu,
    pub scene: Scene,
    pub target: Target,
    renderer: Renderer,
    frames: FrameScheduler,
}

impl Stage {
    /// A black scene with no light or tone curve.
    pub fn new(size: UVec2, samples: u32) -> Result<Self> {
        let gpu = vck_harness::gpu()?;
        let layout = TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format());
        let mut scene = Scene::new();
        scene.environment.background = Vec4::W;
        scene.environment.ambient = Vec3::ZERO;
        scene.environment.post.tone_map = ToneMap::None;
        scene.environment.post.dither = false;
        scene.spawn(Transform::IDENTITY, (Camera::default(),));
        Ok(Self {
            renderer: Renderer::new(&gpu)?,
            target: Target::new(&gpu, size, layout.samples(samples))?,
            frames: FrameScheduler::new(&gpu, 2)?,
            gpu,
            scene,
        })
    }

    pub fn look(&mut self, eye: Vec3, at: Vec3) {
        let camera = self.scene.camera().expect("it has one");
        self.scene.set_transform(camera, Transform::at(eye).looking_at(at));
    }

    pub fn view_projection(&self) -> Mat4 {
        SceneView::of(&self.scene, self.target.aspect()).expect("it has a camera").view_projection()
    }

    /// The pixel that shows a point.
    pub fn at(&self, point: Vec3) -> [u32; 2] {
        let uv = self.view_projection().project_point3(point).truncate() / 2.0 + 0.5;
        (uv * self.target.size().as_vec2()).as_uvec2().into()
    }

    pub fn spawn(
        &mut self,
        at: Transform,
        shape: &Geometry,
        material: &Material,
    ) -> Result<Entity> {
        Ok(self.scene.spawn(at, (MeshInstance::new(&MeshData::from_geometry(shape)?, material),)))
    }

    pub fn step(&mut self) -> Result<()> {
        let mut commands = self.frames.begin()?;
        self.renderer.draw_into(&mut commands, &mut self.scene, &self.target)?;
        self.frames.submit(commands).map(drop)
    }

    pub fn picture(&mut self) -> Result<Picture> {
        self.step()?;
        Picture::read(self.target.color())
    }

    pub fn pick(&mut self, point: Vec3) -> Result<Pick> {
        self.renderer.pick(UVec2::from(self.at(point)).as_vec2());
        (0..3).try_for_each(|_| self.step())?;
        Ok(self.renderer.picked().expect("three frames are enough"))
    }
}

pub fn unlit(color: Vec3) -> Material {
    let base_color = color.extend(1.0);
    Material::new(MaterialInfo { base_color, shading: Shading::Unlit, ..MaterialInfo::default() })
}

/// The linear colour of a pixel.
pub fn color(picture: &Picture, [x, y]: [u32; 2]) -> Vec3 {
    let [red, green, blue, _] = picture.pixel(x, y);
    srgb(u32::from_be_bytes([0, red, green, blue])).truncate()
}

#[track_caller]
pub fn assert_color(picture: &Picture, at: [u32; 2], expected: Vec3, within: f32) {
    let found = color(picture, at);
    assert!(found.abs_diff_eq(expected, within), "{at:?} is {found}, not {expected}");
}
