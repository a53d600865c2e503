//! Texels going to and from an image outside any frame.

use anyhow::{Result, ensure};
use ash::vk;
use glam::{UVec2, uvec2};

use super::{Image, ImageInfo};
use crate::{Layout, format, gpu::PIECE};

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// Its top left corner.
    pub offset: UVec2,
    /// Its width and height.
    pub size: UVec2,
}

impl Region {
    /// A rectangle with this top left corner and size.
    pub fn new(offset: UVec2, size: UVec2) -> Self {
        Self { offset, size }
    }

    pub(crate) fn copy(self, layers: vk::ImageSubresourceLayers) -> vk::BufferImageCopy {
        vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_offset(vk::Offset3D { x: self.offset.x as i32, y: self.offset.y as i32, z: 0 })
            .image_extent(vk::Extent3D { width: self.size.x, height: self.size.y, depth: 1 })
    }
}

impl From<Region> for vk::Rect2D {
    fn from(Region { offset, size }: Region) -> Self {
        Self {
            offset: vk::Offset2D { x: offset.x as i32, y: offset.y as i32 },
            extent: vk::Extent2D { width: size.x, height: size.y },
        }
    }
}

impl Image {
    /// All of this view's first mip.
    pub fn region(&self) -> Region {
        Region::new(UVec2::ZERO, self.size())
    }

    /// Writes a region of the first mip, from any thread: rows with no gaps, one layer after
    /// another. It is ordered, and waits, as [`Buffer::write`](crate::Buffer::write) does.
    pub fn write<T: Layout>(&self, region: Region, data: &[T]) -> Result<()> {
        let size = self.check_data(region, size_of_val(data))?;
        if size == 0 {
            return Ok(());
        }
        let all = self.layers_of_mip(0);
        let row_size = size / (region.size.y as usize * all.layer_count as usize);
        let step = (PIECE / row_size).max(1);
        let mut from = data.as_ptr().cast::<u8>();
        for layer in 0..all.layer_count {
            let layer = all.base_array_layer(all.base_array_layer + layer).layer_count(1);
            for top in (0..region.size.y).step_by(step) {
                let rows = (region.size.y - top).min(step as u32);
                let piece = Region::new(region.offset + uvec2(0, top), region.size.with_y(rows));
                let size = rows as usize * row_size;
                // SAFETY: the pieces add up to the size of `data`, which was checked.
                self.gpu().prepare(size, size, |commands| unsafe {
                    commands.write_texels(self, layer, piece, from, size)
                })?;
                from = from.wrapping_add(size);
            }
        }
        Ok(())
    }

    /// Waits for all submitted work and returns the first mip. To read without waiting, use
    /// [`Commands::read_image`](crate::Commands::read_image).
    pub fn read<T: Layout>(&self) -> Result<Vec<T>> {
        Ok(self.gpu().run(|commands| commands.read_image(self, self.region()))?.wait()?.to_vec())
    }

    /// The bytes of a region in all layers, or why it cannot be copied.
    pub(crate) fn bytes_of(&self, region: Region) -> Result<usize> {
        let Region { offset, size: size @ UVec2 { x, y } } = region;
        let [width, height] = self.size().to_array();
        ensure!(self.info().samples == 1, "a multisampled image cannot be copied; resolve it");
        let inside = offset.saturating_add(size).cmple(self.size()).all();
        ensure!(inside, "the region of {x}×{y} at {offset} is outside a {width}×{height} image");
        let texels = size.x as usize * size.y as usize * self.info().layers as usize;
        Ok(texels * format::texel_size(self.format())?)
    }

    pub(crate) fn check_data(&self, region: Region, given: usize) -> Result<usize> {
        let needed = self.bytes_of(region)?;
        let (UVec2 { x, y }, ImageInfo { format, layers, .. }) = (region.size, self.info());
        ensure!(
            given == needed,
            "{x}×{y} texels of {format:?} in {layers} layer(s) take {needed} bytes, but the data has {given}"
        );
        Ok(needed)
    }
}
