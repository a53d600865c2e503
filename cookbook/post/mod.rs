//! Exposure, tone mapping, bloom, FXAA and dithering.

mod bloom;
mod settings;

use std::collections::{HashMap, hash_map::Entry};

use anyhow::{Context, Result};
use vck::prelude::*;

pub use self::settings::{Bloom, PostSettings, ToneMap};

/// `post.glsl`: `tone_map(color, curve)` and `dither_srgb(color, pixel)`, for shaders that draw
/// straight into the window. It declares no resources.
pub const GLSL: Shader = shader!("post.glsl");

/// A format for the scene's radiance that every GPU can draw into, blend and filter.
pub const HDR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// The push constants of every shader here.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Parameters {
    exposure: f32,
    curve: u32,
    intensity: f32,
    spread: f32,
    threshold: f32,
}

/// What `prepare` leaves for `draw`.
struct Prepared {
    /// Radiance, or with FXAA the tone-mapped picture.
    source: Image,
    glow: Image,
    parameters: Parameters,
    fxaa: bool,
    dither: bool,
}

/// Turns an HDR image into a picture. It keeps working images of that image's size, so give each
/// size of view its own.
pub struct Post {
    sampler: Sampler,
    bloom: Option<bloom::Chain>,
    /// The pipeline and image that give FXAA a tone-mapped picture.
    develop: Option<Pipeline>,
    developed: Option<Image>,
    /// By target, FXAA and dither.
    finish: HashMap<(TargetLayout, bool, bool), Pipeline>,
    prepared: Option<Prepared>,
}

impl Post {
    /// Pipelines and images are made when an effect first needs them.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            sampler: Sampler::new(gpu, SamplerInfo { mips: None, ..SamplerInfo::LINEAR.clamp() })?,
            bloom: None,
            develop: None,
            developed: None,
            finish: HashMap::new(),
            prepared: None,
        })
    }

    /// Records all effects from `hdr` into `target`, which may differ in size. The result is opaque.
    pub fn apply(
        &mut self,
        commands: &mut Commands,
        settings: &PostSettings,
        hdr: &Image,
        target: &Target,
    ) -> Result<()> {
        self.prepare(commands, settings, hdr)?;
        commands.pass(target.pass("post", Load::DontCare), |pass| self.draw(pass))
    }

    /// The first half of [`apply`](Self::apply): the work that cannot be inside a pass.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        settings: &PostSettings,
        hdr: &Image,
    ) -> Result<()> {
        self.prepared = None;
        settings.check()?;
        let PostSettings { exposure, tone_map, bloom, fxaa, dither } = *settings;
        let Bloom { intensity, spread, threshold } =
            bloom.unwrap_or(Bloom { intensity: 0.0, ..Bloom::default() });
        let parameters =
            Parameters { exposure, curve: tone_map as u32, intensity, spread, threshold };
        let mut prepared =
            Prepared { source: hdr.clone(), glow: hdr.clone(), parameters, fxaa, dither };
        if intensity > 0.0 {
            let chain = match &mut self.bloom {
                Some(chain) => chain,
                none => none.insert(bloom::Chain::new(commands.gpu())?),
            };
            prepared.glow = chain.blur(commands, hdr, &self.sampler, &parameters)?;
        }
        if fxaa {
            prepared.source = self.develop(commands, &prepared)?;
        }
        self.prepared = Some(prepared);
        Ok(())
    }

    fn develop(&mut self, commands: &mut Commands, prepared: &Prepared) -> Result<Image> {
        let (gpu, size) = (commands.gpu(), prepared.source.size());
        let pipeline = match &mut self.develop {
            Some(pipeline) => pipeline,
            none => none.insert(Pipeline::compute(shader!("develop.comp")).build(gpu)?),
        };
        let image = match &mut self.developed {
            Some(image) if image.size() == size => image,
            other => other.insert(working_image(gpu, size)?),
        };
        commands.compute("tone map", |pass| {
            pass.bind(pipeline).push(&prepared.parameters).set("developed", &*image);
            pass.set("source", (&prepared.source, &self.sampler));
            pass.set("glow", (&prepared.glow, &self.sampler)).dispatch(size.extend(1));
        })?;
        Ok(image.clone())
    }

    /// The second half of [`apply`](Self::apply): covers the viewport of a pass of any layout with
    /// the picture. A UI can then be drawn in the same pass.
    pub fn draw(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        let Prepared { source, glow, parameters, fxaa, dither } =
            self.prepared.as_ref().context("`Post::draw` must follow `Post::prepare`")?;
        let layout = pass.layout();
        let pipeline = match self.finish.entry((layout, *fxaa, *dither)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let format = layout.colors().first().filter(|_| *dither);
                let (srgb, step) = format.map_or((false, 0.0), |&format| steps(format));
                let pipeline = Pipeline::fullscreen(shader!("finish.frag"))
                    .constant("FXAA", *fxaa)
                    .constant("DITHER_SRGB", srgb)
                    .constant("DITHER_STEP", step);
                entry.insert(pipeline.build(pass.gpu(), layout)?)
            }
        };
        pass.bind(pipeline).push(parameters).set("source", (source, &self.sampler));
        pass.set("glow", (glow, &self.sampler)).draw_fullscreen();
        Ok(())
    }
}

fn working_image(gpu: &Gpu, size: UVec2) -> Result<Image> {
    Ok(Image::new(gpu, ImageInfo::new(size, HDR_FORMAT).storage())?.named("post"))
}

/// Whether a format is 8-bit sRGB, and otherwise the step between its values if that can show.
fn steps(format: vk::Format) -> (bool, f32) {
    use vk::Format as F;
    match format {
        F::R8G8B8A8_SRGB | F::B8G8R8A8_SRGB | F::A8B8G8R8_SRGB_PACK32 => (true, 0.0),
        F::R8G8B8A8_UNORM | F::B8G8R8A8_UNORM | F::A8B8G8R8_UNORM_PACK32 => (false, 1.0 / 255.0),
        F::A2B10G10R10_UNORM_PACK32 | F::A2R10G10B10_UNORM_PACK32 => (false, 1.0 / 1023.0),
        _ => (false, 0.0),
    }
}
