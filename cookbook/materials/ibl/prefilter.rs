//! Turning a cube image into the light that it casts.

use anyhow::{Result, ensure};
use vck::prelude::*;

const FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
const SPECULAR_SIDE: u32 = 256;
const DIFFUSE_SIDE: u32 = 16;
const RESPONSE_SIDE: u32 = 64;

/// The samples for each texel of the mips between the mirror and the roughest.
const SAMPLES: [u32; 4] = [64, 192, 384, 512];
const LAST_MIP: u32 = SAMPLES.len() as u32 + 1;

/// A prefiltered sky, of about 4 MB. Clones are cheap and share it.
#[derive(Clone, PartialEq)]
pub struct Environment {
    pub(super) diffuse: Image,
    pub(super) specular: Image,
    /// How much a surface reflects, by angle and roughness. It is the same for every sky.
    pub(super) response: Image,
}

impl Environment {
    pub(super) fn black(gpu: &Gpu) -> Result<Self> {
        let info = ImageInfo::new(UVec2::ONE, FORMAT);
        let cube = Image::new(gpu, info.cube())?;
        Ok(Self { diffuse: cube.clone(), specular: cube, response: Image::new(gpu, info)? })
    }

    /// Prefilters a cube image and waits for it. To do that in a frame, or often, keep a
    /// [`Prefilter`].
    pub fn new(sky: &Image) -> Result<Self> {
        let prefilter = Prefilter::new(sky.gpu())?;
        sky.gpu().run(|commands| prefilter.run(commands, sky))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Lobe {
    roughness: f32,
    samples: u32,
}

/// The pipelines and working memory that make environments.
pub struct Prefilter {
    resample: Pipeline,
    specular: Pipeline,
    diffuse: Pipeline,
    sampler: Sampler,
    /// The sky at a known size, with every mip.
    copy: Image,
    response: Image,
}

impl Prefilter {
    /// Builds the pipelines.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let build = |shader| Pipeline::compute(shader).build(gpu);
        let response = Image::new(gpu, square(RESPONSE_SIDE))?.named("environment response");
        let integrate = build(shader!("response.comp"))?;
        let mut commands = gpu.commands()?;
        commands.compute("environment response", |pass| {
            pass.bind(&integrate).set("response", &response).dispatch(response.size().extend(1));
        })?;
        commands.submit()?;
        Ok(Self {
            resample: build(shader!("resample.comp"))?,
            specular: build(shader!("specular.comp"))?,
            diffuse: build(shader!("diffuse.comp"))?,
            sampler: Sampler::new(gpu, SamplerInfo::LINEAR.clamp())?,
            copy: Image::new(gpu, square(SPECULAR_SIDE).cube().all_mips())?,
            response,
        })
    }

    /// Records the prefiltering of a cube image of any size, of which only the first mip is read.
    /// Work that is recorded later can use the result.
    pub fn run(&self, commands: &mut Commands, sky: &Image) -> Result<Environment> {
        let (gpu, kind) = (commands.gpu(), sky.info().kind);
        ensure!(kind == vk::ImageViewType::CUBE, "an environment needs a cube image, not {kind:?}");
        let diffuse = Image::new(gpu, square(DIFFUSE_SIDE).cube())?.named("environment diffuse");
        let specular = Image::new(gpu, square(SPECULAR_SIDE).cube().mips(LAST_MIP + 1))?
            .named("environment specular");
        let filter = |pass: &mut ComputePass<'_>, from: &Image, to: &Image| {
            pass.set("sky", (from, &self.sampler)).set("faces", to).dispatch(to.size().extend(6));
        };
        commands.compute("resample sky", |pass| -> Result<()> {
            filter(pass.bind(&self.resample), sky, &self.copy.mip(0)?);
            Ok(())
        })?;
        commands.generate_mips(&self.copy)?;
        commands.blit(&self.copy, &specular, vk::Filter::NEAREST)?;
        commands.compute("prefilter sky", |pass| -> Result<()> {
            pass.bind(&self.specular);
            for (mip, samples) in (1..).zip(SAMPLES) {
                // The inverse of `ibl_radiance`'s mapping. Each lobe is then a few texels wide.
                let roughness = 1.0 - (1.0 - mip as f32 / LAST_MIP as f32).sqrt();
                filter(pass.push(&Lobe { roughness, samples }), &self.copy, &specular.mip(mip)?);
            }
            // At a roughness of 1 the lobe is a cosine, just as for diffuse light.
            filter(pass.bind(&self.diffuse), &self.copy, &specular.mip(LAST_MIP)?);
            filter(pass, &self.copy, &diffuse);
            Ok(())
        })?;
        Ok(Environment { diffuse, specular, response: self.response.clone() })
    }
}

fn square(side: u32) -> ImageInfo {
    ImageInfo::new(UVec2::splat(side), FORMAT).storage()
}
