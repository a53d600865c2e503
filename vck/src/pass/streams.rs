//! Vertex, instance and index buffers.

use std::any::TypeId;

use anyhow::{Context, Result, bail};
use ash::vk::{self, BufferUsageFlags as Usage};

use super::Pass;
use crate::{Layout, Slice, layout::Shape, pipeline::GraphicsState, resource::Bytes};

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
    pub limits: [u32; 2],
    pub index_count: u32,
    pub indices: Option<(Bytes, vk::IndexType)>,
    bound: [Option<Stream>; 2],
}

impl Streams {
    #[inline]
    pub fn accept(&mut self, name: &str, pipeline: &GraphicsState) -> Result<()> {
        for (index, call) in ["vertices", "instances"].into_iter().enumerate() {
            self.limits[index] = match (pipeline.streams[index], &self.bound[index]) {
                (None, _) => u32::MAX,
                (Some((id, _)), Some(stream)) if id == stream.id => stream.len,
                (Some((_, wanted)), Some(Stream { shape, .. })) => {
                    bail!(
                        "`{name}` was built for {call} of `{wanted}`, but the buffer holds `{shape}`"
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

pub(super) fn count(len: usize) -> u32 {
    len.try_into().unwrap_or(u32::MAX)
}

impl Pass<'_> {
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
            let checked = pass.accept(&bytes, Usage::VERTEX_BUFFER, align_of::<T>().min(4));
            checked.context("binding a vertex or instance buffer")?;
            let (buffers, offsets, first) = ([bytes.buffer], [bytes.bind_offset()], binding as u32);
            // SAFETY: the buffer has the usage, and the offset is aligned and inside it.
            unsafe { pass.device.cmd_bind_vertex_buffers(pass.handle, first, &buffers, &offsets) };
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
            let checked = pass.accept(&bytes, Usage::INDEX_BUFFER, size_of::<I>());
            checked.context("binding an index buffer")?;
            let (buffer, offset) = (bytes.buffer, bytes.bind_offset());
            // SAFETY: the buffer has the usage, and the offset is aligned and inside it.
            unsafe { pass.device.cmd_bind_index_buffer(pass.handle, buffer, offset, I::TYPE) };
            pass.streams.indices = Some((bytes, I::TYPE));
            pass.streams.index_count = count(slice.len());
            Ok(())
        })
    }
}
