//! The description of an image, and whether a GPU can make it.

use anyhow::{Result, bail, ensure};
use ash::vk::{self, ImageUsageFlags as Usage, ImageViewType as Kind};
use glam::UVec2;

use crate::{Gpu, error::During, format};

/// What an [`Image`](crate::Image) is.
///
/// ```
/// # use vck::prelude::*;
/// let sky = ImageInfo::new(uvec2(512, 512), vk::Format::R8G8B8A8_SRGB).cube().all_mips();
/// assert_eq!((sky.layers, sky.mips), (6, 10));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageInfo {
    /// The size of the first mip, in texels.
    pub size: UVec2,
    /// Use an `_SRGB` format for colours, and a `_UNORM` one for data such as normals.
    pub format: vk::Format,
    /// What it may be used for. The kit's own images can always be copied too.
    pub usage: Usage,
    /// `TYPE_2D`, `TYPE_2D_ARRAY`, `CUBE` or `CUBE_ARRAY`.
    pub kind: Kind,
    /// The number of layers, counting each face of a cube.
    pub layers: u32,
    /// The number of mips.
    pub mips: u32,
    /// Samples per texel.
    pub samples: u32,
}

impl ImageInfo {
    /// A 2D image with one mip, to be sampled.
    pub fn new(size: UVec2, format: vk::Format) -> Self {
        let (usage, kind) = (Usage::SAMPLED, Kind::TYPE_2D);
        Self { size, format, usage, kind, layers: 1, mips: 1, samples: 1 }
    }

    /// Replaces the usage.
    pub fn usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// Adds the usage for rendering into it: as colour or as depth, whichever the format is.
    pub fn attachment(self) -> Self {
        self.usage(self.usage | attachment_usage(self.format))
    }

    /// Adds the usage for shaders to write it.
    pub fn storage(self) -> Self {
        self.usage(self.usage | Usage::STORAGE)
    }

    /// Makes it an array.
    pub fn array(self, layers: u32) -> Self {
        Self { kind: Kind::TYPE_2D_ARRAY, layers, ..self }
    }

    /// Makes it a cube, whose layers are +X, −X, +Y, −Y, +Z and −Z.
    pub fn cube(self) -> Self {
        Self { kind: Kind::CUBE, layers: 6, ..self }
    }

    /// Sets the number of mips.
    pub fn mips(self, mips: u32) -> Self {
        Self { mips, ..self }
    }

    /// Gives it every mip, down to one texel.
    pub fn all_mips(self) -> Self {
        self.mips(self.size.max_element().max(1).ilog2() + 1)
    }

    /// Sets the samples per texel.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// The layout that such an image rests in between passes and copies.
    pub fn layout(&self) -> vk::ImageLayout {
        use vk::ImageLayout as In;
        let has = |usage| self.usage.contains(usage);
        match (has(Usage::SAMPLED), has(Usage::DEPTH_STENCIL_ATTACHMENT)) {
            _ if has(Usage::STORAGE) => In::GENERAL,
            (true, false) => In::SHADER_READ_ONLY_OPTIMAL,
            (true, true) => In::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
            (false, false) => In::COLOR_ATTACHMENT_OPTIMAL,
            (false, true) => In::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        }
    }

    pub(super) fn is_cube(&self) -> bool {
        matches!(self.kind, Kind::CUBE | Kind::CUBE_ARRAY)
    }

    /// Fails unless the kind suits the number of layers.
    pub(super) fn check_kind(&self, gpu: &Gpu) -> Result<()> {
        let Self { kind, layers, size: UVec2 { x, y }, .. } = *self;
        let fits = match kind {
            Kind::TYPE_2D => layers == 1,
            Kind::TYPE_2D_ARRAY => layers > 0,
            Kind::CUBE => layers == 6,
            Kind::CUBE_ARRAY => {
                gpu.require("a cube array", |f| f.core.image_cube_array = vk::TRUE)?;
                layers > 0 && layers.is_multiple_of(6)
            }
            _ => bail!("{kind:?} images are not supported; make one with ash"),
        };
        ensure!(fits, "a {kind:?} image cannot have {layers} layers");
        ensure!(!self.is_cube() || x == y, "the faces of a cube must be square, not {x}×{y}");
        Ok(())
    }

    /// How to create the image, or why the GPU cannot.
    pub(super) fn create_info(&self, gpu: &Gpu) -> Result<vk::ImageCreateInfo<'static>> {
        let Self { size, format, usage, layers, mips, samples, .. } = *self;
        format::texel_size(format)?;
        self.check_kind(gpu)?;
        let UVec2 { x, y } = size;
        ensure!(x > 0 && y > 0, "an image cannot be {x}×{y}");
        let most = self.all_mips().mips;
        ensure!(mips > 0 && mips <= most, "an image of this size has 1 to {most} mips, not {mips}");
        let lazy = usage.contains(Usage::TRANSIENT_ATTACHMENT);
        ensure!(!lazy, "the kit's images can be copied, so none is a TRANSIENT_ATTACHMENT");
        let uses = Usage::SAMPLED | Usage::STORAGE | attachment_usage(format);
        ensure!(usage.intersects(uses), "an image needs one of the usage flags {uses:?}");
        ensure!(samples == 1 || mips == 1, "a multisampled image cannot have mips");
        if samples > 1 && usage.contains(Usage::STORAGE) {
            gpu.require("multisampled storage", |f| {
                f.core.shader_storage_image_multisample = vk::TRUE
            })?;
        }

        let flags =
            if self.is_cube() { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() };
        let (flat, tiling) = (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL);
        let query = ash::Instance::get_physical_device_image_format_properties;
        // SAFETY: a query on the open GPU.
        let found =
            unsafe { query(gpu.instance(), gpu.physical(), format, flat, tiling, usage, flags) };
        let limits = match found {
            Err(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) => {
                bail!("this GPU cannot use {format:?} for {usage:?}")
            }
            limits => limits.during("asking for a format's limits")?,
        };
        let vk::Extent3D { mut width, mut height, .. } = limits.max_extent;
        if usage.intersects(attachment_usage(format) | Usage::INPUT_ATTACHMENT) {
            width = width.min(gpu.limits().max_framebuffer_width);
            height = height.min(gpu.limits().max_framebuffer_height);
        }
        ensure!(x <= width && y <= height, "{x}×{y} is past this GPU's limit of {width}×{height}");
        let most = limits.max_array_layers;
        ensure!(layers <= most, "{layers} layers are past this GPU's limit of {most}");
        let (bytes, most) = (self.bytes()?, limits.max_resource_size);
        ensure!(bytes <= most, "an image of {bytes} bytes is past this GPU's limit of {most}");
        ensure!(
            samples.is_power_of_two() && limits.sample_counts.as_raw() & samples != 0,
            "this GPU cannot make {format:?} with {samples} samples (MSAA); it offers {:?}",
            limits.sample_counts
        );
        Ok(vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(flat)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(mips)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .tiling(tiling)
            .usage(usage))
    }

    /// The size of the first mip, in all layers.
    pub(super) fn bytes(&self) -> Result<u64> {
        let counts = [self.size.x, self.size.y, self.layers, self.samples].map(u64::from);
        Ok(counts.into_iter().fold(format::texel_size(self.format)? as u64, u64::saturating_mul))
    }
}

pub(crate) fn attachment_usage(format: vk::Format) -> Usage {
    match format::is_depth(format) {
        true => Usage::DEPTH_STENCIL_ATTACHMENT,
        false => Usage::COLOR_ATTACHMENT,
    }
}
