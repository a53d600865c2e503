//! A sky behind everything: from six pictures, an HDR panorama or a few numbers.

mod cube;
mod procedural;

use std::collections::{HashMap, hash_map::Entry};

use anyhow::{Result, ensure};
use vck::{GraphicsBuilder, glam::Vec4Swizzles, prelude::*};

pub use self::{
    cube::{from_equirectangular, from_faces},
    procedural::{ProceduralSky, SkyPainter, Sunlight},
};

/// `skybox.glsl`: `skybox_radiance(direction)`. It takes bindings 16 to 18 of the set
/// `SKYBOX_SET`, which is 2 unless defined.
pub const GLSL: Shader = shader!("skybox.glsl");

/// How the sky's images are shown.
#[derive(Clone, Debug, PartialEq)]
pub struct SkySettings {
    /// Turns the sky in the world.
    pub rotation: Quat,
    /// Multiplies its radiance.
    pub intensity: f32,
    /// From 0 for the first image to 1 for the second.
    pub blend: f32,
}

impl Default for SkySettings {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, intensity: 1.0, blend: 0.0 }
    }
}

impl SkySettings {
    /// Fails, naming the field, if one is out of range.
    pub fn check(&self) -> Result<()> {
        let Self { rotation, intensity, blend } = *self;
        ensure!(rotation.normalize().is_finite(), "sky `rotation` cannot be {rotation}");
        ensure!(intensity >= 0.0 && intensity.is_finite(), "sky `intensity` cannot be {intensity}");
        ensure!((0.0..=1.0).contains(&blend), "sky `blend` must be 0 to 1, not {blend}");
        Ok(())
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Layout)]
struct Uniform {
    rays: Mat3A,
    to_cube: Mat3A,
    weights: Vec2,
    far_depth: f32,
}

/// Draws one cube image, or a blend of two, wherever nothing else has been drawn. For each camera:
/// [`update`](Self::update), then [`draw`](Self::draw) after what is opaque.
pub struct Skybox {
    first: Image,
    second: Option<Image>,
    sampler: Sampler,
    uniform: Uniform,
    pipelines: HashMap<TargetLayout, Pipeline>,
}

impl Skybox {
    /// A black sky.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            first: Image::new(gpu, ImageInfo::new(UVec2::ONE, vk::Format::R8G8B8A8_SRGB).cube())?,
            second: None,
            sampler: Sampler::new(gpu, SamplerInfo::LINEAR.clamp())?,
            uniform: Uniform::default(),
            pipelines: HashMap::new(),
        })
    }

    /// Sets the cube image to show, and the one to blend towards. Both are looked up by direction
    /// in the world.
    pub fn set_images(&mut self, first: &Image, second: Option<&Image>) -> Result<()> {
        for kind in [Some(first), second].into_iter().flatten().map(|image| image.info().kind) {
            ensure!(kind == vk::ImageViewType::CUBE, "a sky must be a cube image, not {kind:?}");
        }
        (self.first, self.second) = (first.clone(), second.cloned());
        Ok(())
    }

    /// The first cube image.
    pub fn image(&self) -> &Image {
        &self.first
    }

    /// Sets the look and the camera for the draws that follow. An orthographic camera's rays are
    /// parallel, so it sees one colour.
    pub fn update(&mut self, settings: &SkySettings, view: Mat4, projection: Mat4) -> Result<()> {
        settings.check()?;
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = projection;
        let rays = match z.w == 0.0 {
            true => Mat3A::from_diagonal(Vec3::NEG_Z),
            false => Mat3A::from(Mat3::from_cols(x.xyw(), y.xyw(), z.xyw()).inverse()),
        };
        let reversed = z.z * w.w > w.z * z.w;
        self.uniform = Uniform {
            rays: Mat3A::from_mat4(view.inverse()) * rays,
            to_cube: Mat3A::from_quat(settings.rotation.normalize().inverse()),
            weights: vec2(1.0 - settings.blend, settings.blend) * settings.intensity,
            far_depth: if reversed { 0.0 } else { 1.0 },
        };
        Ok(())
    }

    /// Draws the sky's radiance into a pass of any layout, where depth is still at the far plane.
    pub fn draw(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        let layout = pass.layout();
        let pipeline = match self.pipelines.entry(layout) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Self::pipeline(shader!("skybox.frag")).build(pass.gpu(), layout)?)
            }
        };
        pass.bind(pipeline);
        self.bind(pass);
        pass.draw_fullscreen();
        Ok(())
    }

    /// Starts a sky pipeline with your own fragment shader, say to add fog or tone mapping. That
    /// gets `layout(location = 0) in vec3 ray`, the view ray in the world, of any length, and may
    /// include `<skybox.glsl>`. Bind the pipeline, then [`bind`](Self::bind) and `draw_fullscreen`.
    pub fn pipeline(fragment: Shader) -> GraphicsBuilder {
        Pipeline::graphics(shader!("skybox.vert"), fragment.include(GLSL))
            .depth(vk::CompareOp::EQUAL, false)
    }

    /// Gives the bound pipeline the resources of [`GLSL`], if it includes that.
    pub fn bind(&self, pass: &mut Pass<'_>) {
        if pass.has("skybox") {
            pass.set("skybox", &self.uniform)
                .set("skybox_first", (&self.first, &self.sampler))
                .set("skybox_second", (self.second.as_ref().unwrap_or(&self.first), &self.sampler));
        }
    }
}
