//! Copies into and between images. Each works on the first mip of a view, in all its layers.

use anyhow::{Result, ensure};
use ash::vk::{self, FormatFeatureFlags as Can, ImageLayout as In, ImageUsageFlags as Usage};
use glam::{UVec2, Vec4};

use super::Commands;
use crate::{Image, Layout, Region, format, pass::clear_value};

const READING: In = In::TRANSFER_SRC_OPTIMAL;
const WRITING: In = In::TRANSFER_DST_OPTIMAL;

/// An image and one of its mips.
type Mip<'a> = (&'a Image, u32);

impl Commands {
    /// Writes a region of an image from rows of texels with no gaps, one layer after another.
    /// The image may be in use. Never waits.
    pub fn write_image<T: Layout>(&mut self, to: &Image, region: Region, data: &[T]) -> Result<()> {
        let size = to.check_data(region, size_of_val(data))?;
        // SAFETY: the bytes are those of `data`.
        unsafe { self.write_texels(to, to.layers_of_mip(0), region, data.as_ptr().cast(), size) }
    }

    /// # Safety
    ///
    /// The `size` bytes must be readable, and fill the region in those layers.
    pub(crate) unsafe fn write_texels(
        &mut self,
        to: &Image,
        layers: vk::ImageSubresourceLayers,
        region: Region,
        from: *const u8,
        size: usize,
    ) -> Result<()> {
        to.check(&self.gpu, self.recording.ticket, Usage::TRANSFER_DST)?;
        if size == 0 {
            return Ok(());
        }
        // The offset must be a whole number of texels, which 0 always is.
        let shared = format::texel_size(to.format())?.is_power_of_two();
        // SAFETY: passed on to the caller.
        let staged = unsafe { self.recording.stage(&self.gpu, from, size, shared)? };
        let copies = [region.copy(layers).buffer_offset(staged.offset)];
        // SAFETY: the region is inside the image, and the staged bytes fill it.
        self.transfer([(to, layers, WRITING)], |device, buffer| unsafe {
            device.cmd_copy_buffer_to_image(buffer, staged.buffer, to.handle(), WRITING, &copies);
        });
        Ok(())
    }

    /// Copies one image onto another, converting its format and scaling it with `filter`.
    pub fn blit(&mut self, from: &Image, to: &Image, filter: vk::Filter) -> Result<()> {
        ensure!(!from.overlaps(to), "the source and destination of a blit overlap");
        let (given, needed) = (from.info().layers, to.info().layers);
        ensure!(given == needed, "a blit cannot turn {given} layers into {needed}");
        self.blit_mips((from, 0), (to, 0), filter)
    }

    /// Makes each mip of an image from the one before it.
    pub fn generate_mips(&mut self, image: &Image) -> Result<()> {
        let smooth =
            image.can(Can::SAMPLED_IMAGE_FILTER_LINEAR) && !format::is_depth(image.format());
        let filter = if smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        (1..image.info().mips)
            .try_for_each(|mip| self.blit_mips((image, mip - 1), (image, mip), filter))
    }

    fn blit_mips(&mut self, from: Mip<'_>, to: Mip<'_>, filter: vk::Filter) -> Result<()> {
        let sides = [
            (from.0, Usage::TRANSFER_SRC, Can::BLIT_SRC),
            (to.0, Usage::TRANSFER_DST, Can::BLIT_DST),
        ];
        for (image, usage, feature) in sides {
            image.check(&self.gpu, self.recording.ticket, usage)?;
            let single = image.info().samples == 1;
            ensure!(single, "a multisampled image cannot be blitted; resolve it");
            ensure!(image.can(feature), "this GPU lacks {feature:?} for {:?}", image.format());
        }
        let (source, target) = (from.0.format(), to.0.format());
        let depth = format::is_depth(source) || format::is_depth(target);
        ensure!(
            format::number(source) == format::number(target) && (!depth || source == target),
            "a blit cannot convert {source:?} to {target:?}"
        );
        let smooth = !depth && from.0.can(Can::SAMPLED_IMAGE_FILTER_LINEAR);
        ensure!(
            filter == vk::Filter::NEAREST || filter == vk::Filter::LINEAR && smooth,
            "{source:?} cannot be blitted with the {filter:?} filter"
        );
        let corners = |(image, mip): Mip<'_>| {
            let size = (image.size() >> mip).max(UVec2::ONE).as_ivec2();
            [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }]
        };
        let blit = vk::ImageBlit {
            src_subresource: from.0.layers_of_mip(from.1),
            src_offsets: corners(from),
            dst_subresource: to.0.layers_of_mip(to.1),
            dst_offsets: corners(to),
        };
        let images =
            [(from.0, blit.src_subresource, READING), (to.0, blit.dst_subresource, WRITING)];
        let (from, to) = (from.0.handle(), to.0.handle());
        // SAFETY: formats, usage and sizes were checked, and the two sides do not overlap.
        self.transfer(images, |device, buffer| unsafe {
            device.cmd_blit_image(buffer, from, READING, to, WRITING, &[blit], filter);
        });
        Ok(())
    }

    /// Sets every mip and layer of an image to a linear colour, or to the depth `value.x`.
    pub fn clear_image(&mut self, image: &Image, value: Vec4) -> Result<()> {
        image.check(&self.gpu, self.recording.ticket, Usage::TRANSFER_DST)?;
        self.clear_from(image, image.layout(), value);
        Ok(())
    }

    pub(crate) fn clear_from(&mut self, image: &Image, layout: In, value: Vec4) {
        let (range, value) = (image.range(), clear_value(image.format(), value));
        self.barrier_with(&[image.barrier(range, layout, WRITING)]);
        let (device, buffer, raw) = (self.gpu.device(), self.handle(), image.handle());
        // SAFETY: the image is in that layout, and `clear_value` set the field that suits it.
        unsafe {
            if format::is_depth(image.format()) {
                let depth = &value.depth_stencil;
                device.cmd_clear_depth_stencil_image(buffer, raw, WRITING, depth, &[range]);
            } else {
                device.cmd_clear_color_image(buffer, raw, WRITING, &value.color, &[range]);
            }
        }
        self.transition(&[image.barrier(range, WRITING, image.layout())]);
    }

    /// Records a copy, with parts of images moved to the given layouts for its duration.
    pub(super) fn transfer<const N: usize>(
        &mut self,
        images: [(&Image, vk::ImageSubresourceLayers, In); N],
        record: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) {
        let there = images.map(|(image, layers, layout)| {
            let range = (image.range())
                .base_mip_level(layers.mip_level)
                .level_count(1)
                .base_array_layer(layers.base_array_layer)
                .layer_count(layers.layer_count);
            image.barrier(range, image.layout(), layout)
        });
        self.barrier_with(&there);
        record(self.gpu.device(), self.handle());
        self.transition(&there.map(|it| it.old_layout(it.new_layout).new_layout(it.old_layout)));
    }
}
