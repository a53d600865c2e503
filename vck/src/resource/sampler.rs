//! Samplers.

use anyhow::{Result, ensure};
use ash::vk;

use crate::{Gpu, error::During};

/// How a [`Sampler`] reads an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerInfo {
    /// Between texels, up close.
    pub mag: vk::Filter,
    /// Between texels, far away.
    pub min: vk::Filter,
    /// Between mips. With none, only the first is read.
    pub mips: Option<vk::SamplerMipmapMode>,
    /// Past the edges, across and down.
    pub address: [vk::SamplerAddressMode; 2],
    /// The colour past the edges, for `CLAMP_TO_BORDER`.
    pub border: vk::BorderColor,
    /// The most samples to take on slanted surfaces. It is cut to what the GPU can do.
    pub anisotropy: f32,
    /// The comparison that a shadow sampler makes.
    pub compare: Option<vk::CompareOp>,
}

impl SamplerInfo {
    /// Smooth between texels and mips, and repeating.
    pub const LINEAR: Self = Self {
        mag: vk::Filter::LINEAR,
        min: vk::Filter::LINEAR,
        mips: Some(vk::SamplerMipmapMode::LINEAR),
        address: [vk::SamplerAddressMode::REPEAT; 2],
        border: vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        anisotropy: 1.0,
        compare: None,
    };

    /// The nearest texel of the nearest mip, and repeating.
    pub const NEAREST: Self = Self {
        mag: vk::Filter::NEAREST,
        min: vk::Filter::NEAREST,
        mips: Some(vk::SamplerMipmapMode::NEAREST),
        ..Self::LINEAR
    };

    /// Stretches the edges instead of repeating.
    pub const fn clamp(self) -> Self {
        Self { address: [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2], ..self }
    }

    /// Sets the anisotropy.
    pub const fn anisotropy(self, anisotropy: f32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Makes it a shadow sampler.
    pub const fn compare(self, compare: vk::CompareOp) -> Self {
        Self { compare: Some(compare), ..self }
    }

    pub(crate) fn blends(&self) -> bool {
        [self.mag, self.min].contains(&vk::Filter::LINEAR)
            || self.mips == Some(vk::SamplerMipmapMode::LINEAR)
    }
}

/// A way to read images, which any number of them can share. Clones are cheap, and samplers that
/// work alike have one handle.
#[derive(Clone)]
pub struct Sampler {
    gpu: Gpu,
    handle: vk::Sampler,
    info: SamplerInfo,
}

impl Sampler {
    /// A sampler that works as `info` says.
    pub fn new(gpu: &Gpu, info: SamplerInfo) -> Result<Self> {
        let slanted = gpu.features().core.sampler_anisotropy == vk::TRUE;
        let most = if slanted { gpu.limits().max_sampler_anisotropy } else { 1.0 };
        let key = info.anisotropy(info.anisotropy.round().max(1.0).min(most));
        let mut samplers = gpu.0.samplers.lock();
        let handle = match samplers.iter().find(|known| known.0 == key) {
            Some(known) => known.1,
            None => {
                let most = gpu.limits().max_sampler_allocation_count as usize;
                ensure!(samplers.len() < most, "this GPU has at most {most} different samplers");
                samplers.push_mut((key, Self::create(gpu, key)?)).1
            }
        };
        Ok(Self { gpu: gpu.clone(), handle, info })
    }

    fn create(gpu: &Gpu, info: SamplerInfo) -> Result<vk::Sampler> {
        let [u, v] = info.address;
        let mirrors_once = u.max(v) == vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE;
        gpu.require("the sampler", |f| f.v12.sampler_mirror_clamp_to_edge = mirrors_once.into())?;
        let create = vk::SamplerCreateInfo::default()
            .mag_filter(info.mag)
            .min_filter(info.min)
            .mipmap_mode(info.mips.unwrap_or(vk::SamplerMipmapMode::NEAREST))
            // A quarter stays in the first mip, yet tells `min` from `mag`.
            .max_lod(if info.mips.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(v)
            .border_color(info.border)
            .anisotropy_enable(info.anisotropy > 1.0)
            .max_anisotropy(info.anisotropy)
            .compare_enable(info.compare.is_some())
            .compare_op(info.compare.unwrap_or_default());
        // SAFETY: what needs a feature is on only with it.
        unsafe { gpu.device().create_sampler(&create, None) }.during("creating a sampler")
    }

    /// The raw sampler, which lives as long as the GPU.
    pub fn handle(&self) -> vk::Sampler {
        self.handle
    }

    /// How it works.
    pub fn info(&self) -> &SamplerInfo {
        &self.info
    }

    /// The GPU that it belongs to.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }
}
