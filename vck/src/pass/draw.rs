//! Vertex streams, dynamic state and draws.

use std::{any::TypeId, ops::Range};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ash::vk;
use glam::UVec2;

use super::{Pass, PassInfo};
use crate::{
    Gpu, Image, Layout, Mesh, Region, Slice, TargetLayout, commands::Recording, layout::Shape,
    pipeline::GraphicsState, resource::Bytes,
};

/// A type of index: `u16` or `u32`.
pub trait Index: Layout {
    #[doc(hidden)]
    const TYPE: vk::IndexType;
}

impl Index for u16 {
    const TYPE: vk::IndexType = vk::IndexType::UINT16;
}

impl Index for u32 {
    const TYPE: vk::IndexType = vk::IndexType::UINT32;
}

/// What a render pass draws into.
pub(super) struct Drawing<'a> {
    info: &'a PassInfo<'a>,
    layout: TargetLayout,
    size: UVec2,
}

impl Drawing<'_> {
    pub fn accept(&self, name: &str, pipeline: &GraphicsState) -> Result<()> {
        ensure!(
            pipeline.target == self.layout,
            "`{name}` was built for {}, but the pass has {}",
            pipeline.target,
            self.layout
        );
        let read_only = self.info.depth.is_some_and(|depth| depth.is_read_only());
        ensure!(
            !(read_only && pipeline.writes_depth),
            "`{name}` writes depth, but the pass has read-only depth"
        );
        Ok(())
    }

    pub fn writes(&self, image: &Image) -> bool {
        self.info.images().any(|(attached, _, written)| written && attached.overlaps(image))
    }
}

#[derive(Clone, Copy)]
struct Stream {
    bytes: Bytes,
    id: TypeId,
    shape: &'static Shape,
    len: u32,
}

#[derive(Default)]
pub(super) struct Streams {
    /// How many vertices and instances the bound pipeline can draw from the bound buffers.
    limits: [u32; 2],
    index_count: u32,
    indices: Option<(Bytes, vk::IndexType)>,
    bound: [Option<Stream>; 2],
}

impl Streams {
    #[inline]
    pub fn accept(&mut self, name: &str, pipeline: &GraphicsState) -> Result<()> {
        for (index, call) in ["vertices", "instances"].into_iter().enumerate() {
            self.limits[index] = match (pipeline.streams[index], &self.bound[index]) {
                (None, _) => u32::MAX,
                (Some((id, _)), Some(stream)) if id == stream.id => stream.len,
                (Some((_, wanted)), Some(stream)) => {
                    bail!(
                        "`{name}` was built for {call} of `{wanted}`, but the buffer holds `{}`",
                        stream.shape
                    )
                }
                (Some((_, wanted)), None) => {
                    bail!("`{name}` needs a buffer of `{wanted}`; call `{call}`")
                }
            };
        }
        Ok(())
    }
}

fn count(len: usize) -> u32 {
    len.try_into().unwrap_or(u32::MAX)
}

impl<'a> Pass<'a> {
    pub(super) fn render(
        gpu: &'a Gpu,
        recording: &'a mut Recording,
        info: &'a PassInfo<'a>,
        size: UVec2,
    ) -> Self {
        let mut pass =
            Self::new(gpu, recording, Some(Drawing { info, layout: info.layout(), size }));
        pass.viewport(Region::new(UVec2::ZERO, size)).front_face(vk::FrontFace::COUNTER_CLOCKWISE);
        pass
    }

    /// The size of the attachments.
    pub fn size(&self) -> UVec2 {
        self.drawing.as_ref().map_or(UVec2::ZERO, |drawing| drawing.size)
    }

    /// What pipelines for this pass are built for.
    pub fn layout(&self) -> TargetLayout {
        self.drawing.as_ref().map_or(TargetLayout::new([]), |drawing| drawing.layout)
    }

    /// Fits the picture into a part of the attachments, and sets the scissor to the same.
    pub fn viewport(&mut self, region: Region) -> &mut Self {
        self.attempt(|pass| {
            let (Region { offset, size }, whole) = (region, pass.size());
            ensure!(
                size.min_element() > 0 && offset.saturating_add(size).cmple(whole).all(),
                "a viewport of {size} at {offset} is empty or outside the pass's {whole}"
            );
            let ([x, y], [width, height]) = (offset.as_vec2().into(), size.as_vec2().into());
            let viewport = vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 };
            // SAFETY: it lies inside the attachments.
            unsafe { pass.device.cmd_set_viewport(pass.handle, 0, &[viewport]) };
            Ok(())
        })
        .scissor(region)
    }

    /// Draws only inside a region. What lies outside the attachments is cut off.
    pub fn scissor(&mut self, region: Region) -> &mut Self {
        let offset = region.offset.min(self.size());
        let region = Region::new(offset, region.size.min(self.size() - offset));
        // SAFETY: it lies inside the attachments.
        unsafe { self.device.cmd_set_scissor(self.handle, 0, &[region.into()]) };
        self
    }

    /// Sets which winding is the front. It starts counter-clockwise; a mirrored object needs the other.
    pub fn front_face(&mut self, front: vk::FrontFace) -> &mut Self {
        // SAFETY: every pipeline of the kit has this as dynamic state.
        unsafe { self.device.cmd_set_front_face(self.handle, front) };
        self
    }

    /// Binds the buffer for the pipeline's [`vertex`](crate::GraphicsBuilder::vertex) type.
    #[inline]
    pub fn vertices<'b, V: Layout>(&mut self, buffer: impl Into<Slice<'b, V>>) -> &mut Self {
        self.stream(0, buffer.into())
    }

    /// Binds the buffer for the pipeline's [`instance`](crate::GraphicsBuilder::instance) type.
    #[inline]
    pub fn instances<'b, I: Layout>(&mut self, buffer: impl Into<Slice<'b, I>>) -> &mut Self {
        self.stream(1, buffer.into())
    }

    #[inline]
    fn stream<T: Layout>(&mut self, binding: usize, slice: Slice<'_, T>) -> &mut Self {
        let (bytes, id, len) = (slice.bytes, TypeId::of::<T>(), count(slice.len()));
        let old = &self.streams.bound[binding];
        let same_type = old.as_ref().is_some_and(|old| old.id == id);
        if same_type && old.as_ref().is_some_and(|old| old.bytes == bytes) {
            return self;
        }
        self.attempt(|pass| {
            let usage = vk::BufferUsageFlags::VERTEX_BUFFER;
            bytes
                .check(pass.gpu, pass.recording.ticket, usage)
                .context("binding a vertex or instance buffer")?;
            // SAFETY: the buffer has the usage, and the offset is inside it.
            unsafe {
                pass.device.cmd_bind_vertex_buffers(
                    pass.handle,
                    binding as u32,
                    &[bytes.buffer],
                    &[bytes.bind_offset()],
                )
            };
            pass.streams.bound[binding] = Some(Stream { bytes, id, shape: T::SHAPE, len });
            // Another buffer of the same type changes only how much can be drawn.
            let limit = &mut pass.streams.limits[binding];
            if same_type && *limit != u32::MAX {
                *limit = len;
            } else {
                pass.ready = false;
            }
            Ok(())
        })
    }

    /// Binds an index buffer.
    #[inline]
    pub fn indices<'b, I: Index>(&mut self, buffer: impl Into<Slice<'b, I>>) -> &mut Self {
        let slice = buffer.into();
        let bytes = slice.bytes;
        if self.streams.indices == Some((bytes, I::TYPE)) {
            return self;
        }
        self.attempt(|pass| {
            let usage = vk::BufferUsageFlags::INDEX_BUFFER;
            bytes
                .check(pass.gpu, pass.recording.ticket, usage)
                .context("binding an index buffer")?;
            ensure!(
                bytes.offset.is_multiple_of(size_of::<I>() as u64),
                "the indices are not aligned to their size"
            );
            // SAFETY: the buffer has the usage, and the offset is aligned and inside it.
            unsafe {
                pass.device.cmd_bind_index_buffer(
                    pass.handle,
                    bytes.buffer,
                    bytes.bind_offset(),
                    I::TYPE,
                )
            };
            pass.streams.indices = Some((bytes, I::TYPE));
            pass.streams.index_count = count(slice.len());
            Ok(())
        })
    }

    /// Draws a mesh.
    #[inline]
    pub fn draw<V: Layout>(&mut self, mesh: &Mesh<V>) -> &mut Self {
        self.draw_instanced(mesh, 0..1)
    }

    /// Draws a mesh once for each number in `instances`, which the shader sees as `gl_InstanceIndex`.
    #[inline]
    pub fn draw_instanced<V: Layout>(
        &mut self,
        mesh: &Mesh<V>,
        instances: Range<u32>,
    ) -> &mut Self {
        self.vertices(&mesh.vertices).indices(&mesh.indices);
        self.draw_indexed(0..count(mesh.indices.len()), 0, instances)
    }

    /// Draws the one triangle of a [`Pipeline::fullscreen`](crate::Pipeline::fullscreen).
    pub fn draw_fullscreen(&mut self) -> &mut Self {
        self.draw_vertices(0..3, 0..1)
    }

    /// Draws a range of vertices, with no indices. A shader that makes its own vertices needs no buffer.
    #[inline(always)]
    pub fn draw_vertices(&mut self, vertices: Range<u32>, instances: Range<u32>) -> &mut Self {
        if (self.ready || self.prepare())
            && self.within(&vertices, self.streams.limits[0], "vertices")
            && self.within(&instances, self.streams.limits[1], "instances")
        {
            let (count, copies) = (vertices.end - vertices.start, instances.end - instances.start);
            // SAFETY: all that the pipeline uses is bound, and the ranges are inside their buffers.
            unsafe {
                self.device.cmd_draw(self.handle, count, copies, vertices.start, instances.start)
            };
        }
        self
    }

    /// Draws a range of the bound indices, adding `base_vertex` to each.
    #[inline(always)]
    pub fn draw_indexed(
        &mut self,
        indices: Range<u32>,
        base_vertex: i32,
        instances: Range<u32>,
    ) -> &mut Self {
        if (self.ready || self.prepare())
            && self.has_indices()
            && self.within(&indices, self.streams.index_count, "indices")
            && self.within(&instances, self.streams.limits[1], "instances")
        {
            let (count, copies) = (indices.end - indices.start, instances.end - instances.start);
            // SAFETY: as for `draw_vertices`. The values of the indices are trusted.
            unsafe {
                self.device.cmd_draw_indexed(
                    self.handle,
                    count,
                    copies,
                    indices.start,
                    base_vertex,
                    instances.start,
                )
            };
        }
        self
    }

    /// Makes one draw for each element of `arguments`, as it is when the GPU gets there.
    pub fn draw_indirect<'b>(
        &mut self,
        arguments: impl Into<Slice<'b, vk::DrawIndirectCommand>>,
    ) -> &mut Self {
        self.indirect(arguments.into(), ash::Device::cmd_draw_indirect)
    }

    /// As [`draw_indirect`](Self::draw_indirect), with the bound indices.
    pub fn draw_indexed_indirect<'b>(
        &mut self,
        arguments: impl Into<Slice<'b, vk::DrawIndexedIndirectCommand>>,
    ) -> &mut Self {
        self.has_indices();
        self.indirect(arguments.into(), ash::Device::cmd_draw_indexed_indirect)
    }

    /// As [`draw_indexed_indirect`](Self::draw_indexed_indirect), but only as many draws as the
    /// first element of `count` says. Needs the `draw_indirect_count` feature.
    pub fn draw_indexed_indirect_count<'b, 'c>(
        &mut self,
        arguments: impl Into<Slice<'b, vk::DrawIndexedIndirectCommand>>,
        count: impl Into<Slice<'c, u32>>,
    ) -> &mut Self {
        let (arguments, count) = (arguments.into(), count.into());
        self.attempt(|pass| {
            pass.gpu.require("an indirect count", |f| f.v12.draw_indirect_count = vk::TRUE)?;
            count.slice(..1).map(drop)
        });
        if self.has_indices()
            && self.prepare_indirect(&count.bytes)
            && self.prepare_indirect(&arguments.bytes)
        {
            let most = self::count(arguments.len()).min(self.gpu.limits().max_draw_indirect_count);
            let stride = size_of::<vk::DrawIndexedIndirectCommand>() as u32;
            // SAFETY: both ranges were checked. What they hold is trusted.
            unsafe {
                self.device.cmd_draw_indexed_indirect_count(
                    self.handle,
                    arguments.handle(),
                    arguments.offset(),
                    count.handle(),
                    count.offset(),
                    most,
                    stride,
                );
            }
        }
        self
    }

    fn indirect<T: Layout>(
        &mut self,
        arguments: Slice<'_, T>,
        draw: unsafe fn(&ash::Device, vk::CommandBuffer, vk::Buffer, u64, u32, u32),
    ) -> &mut Self {
        if self.prepare_indirect(&arguments.bytes) {
            let many = self.gpu.features().core.multi_draw_indirect == vk::TRUE;
            let step = if many { self.gpu.limits().max_draw_indirect_count as usize } else { 1 };
            for first in (0..arguments.len()).step_by(step) {
                let offset = arguments.offset() + (first * size_of::<T>()) as u64;
                let draws = count((arguments.len() - first).min(step));
                // SAFETY: the range was checked. What it holds is trusted.
                unsafe {
                    draw(
                        self.device,
                        self.handle,
                        arguments.handle(),
                        offset,
                        draws,
                        size_of::<T>() as u32,
                    )
                };
            }
        }
        self
    }

    #[inline(always)]
    fn has_indices(&mut self) -> bool {
        self.streams.indices.is_some() || self.lacks_indices()
    }

    #[cold]
    fn lacks_indices(&mut self) -> bool {
        self.fail(anyhow!("an indexed draw needs an index buffer; call `indices`"));
        false
    }

    #[inline(always)]
    fn within(&mut self, range: &Range<u32>, limit: u32, what: &str) -> bool {
        range.start <= range.end && range.end <= limit
            || self.outside(range.start, range.end, limit, what)
    }

    #[cold]
    fn outside(&mut self, start: u32, end: u32, limit: u32, what: &str) -> bool {
        self.fail(match start <= end {
            true => anyhow!("the draw takes {what} {start}..{end}, but the buffer has {limit}"),
            false => anyhow!("the range of {what} {start}..{end} runs backwards"),
        });
        false
    }
}
