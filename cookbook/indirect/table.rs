//! An array on the GPU that grows, and takes only the elements that have changed.

use anyhow::Result;
use rayon::prelude::*;
use vck::prelude::*;

/// Fewer elements than this are not worth waking another core for.
const PER_TASK: usize = 4096;

/// An array in a storage buffer, whose elements are a multiple of 16 bytes and start as zero.
pub struct Table<T> {
    buffer: Buffer<T>,
    name: &'static str,
    scatter: Pipeline,
}

impl<T: Layout> Table<T> {
    /// An empty table. The name shows in timings and RenderDoc.
    pub fn new(gpu: &Gpu, name: &'static str) -> Result<Self> {
        Self::with(gpu, name, Pipeline::compute(shader!("scatter.comp")).build(gpu)?)
    }

    /// Another empty table, which shares this one's pipeline.
    pub fn sibling<U: Layout>(&self, gpu: &Gpu, name: &'static str) -> Result<Table<U>> {
        Table::with(gpu, name, self.scatter.clone())
    }

    fn with(gpu: &Gpu, name: &'static str, scatter: Pipeline) -> Result<Self> {
        const { assert!(size_of::<T>().is_multiple_of(16), "pad the element to a multiple of 16 bytes") };
        Ok(Self {
            buffer: Buffer::zeroed(gpu, vk::BufferUsageFlags::STORAGE_BUFFER, 0)?,
            name,
            scatter,
        })
    }

    /// The buffer, until the table next grows.
    pub fn buffer(&self) -> &Buffer<T> {
        &self.buffer
    }

    /// Makes room for `len` elements.
    pub fn reserve(&mut self, commands: &mut Commands, len: usize) -> Result<()> {
        if let Some(old) = grow(commands.gpu(), &mut self.buffer, len, self.name)? {
            commands.copy_buffer(&old, &self.buffer)?;
        }
        Ok(())
    }

    /// Sets the element at each of `places`, which must all differ, to what `value` gives for it.
    /// A long list is prepared on all cores, straight into mapped memory.
    pub fn write(
        &mut self,
        commands: &mut Commands,
        places: &[u32],
        value: impl Fn(u32) -> T + Sync,
    ) -> Result<()> {
        let Some(&last) = places.iter().max() else { return Ok(()) };
        self.reserve(commands, last as usize + 1)?;
        let fill = |(values, places): (&mut [T], &[u32])| {
            values.iter_mut().zip(places).for_each(|(slot, &place)| *slot = value(place));
        };
        let values = commands.scratch_with(places.len(), |values| match places.len() {
            ..=PER_TASK => fill((values, places)),
            _ => values.par_chunks_mut(PER_TASK).zip(places.par_chunks(PER_TASK)).for_each(fill),
        })?;
        let (places, values) = (commands.scratch(places)?, values.cast::<UVec4>());
        commands.compute(self.name, |pass| {
            pass.bind(&self.scatter).push(&(size_of::<T>() as u32 / 16));
            pass.set("places", places).set("values", values);
            pass.set("table", Slice::from(&self.buffer).cast::<UVec4>())
                .dispatch(threads(values.len()));
        })
    }
}

/// Replaces a buffer that is shorter than `len` with a zeroed one, and returns the old.
pub(super) fn grow<T: Layout>(
    gpu: &Gpu,
    buffer: &mut Buffer<T>,
    len: usize,
    name: &str,
) -> Result<Option<Buffer<T>>> {
    if len <= buffer.len() {
        return Ok(None);
    }
    let new = Buffer::zeroed(gpu, buffer.usage(), len.max(buffer.len() * 3 / 2))?.named(name);
    Ok(Some(std::mem::replace(buffer, new)))
}

/// The invocations to dispatch for a list, folded as `thread.glsl` expects.
pub(super) fn threads(count: usize) -> UVec3 {
    const ROW: usize = 1 << 20;
    uvec3(count.min(ROW) as u32, count.div_ceil(ROW) as u32, 1)
}
