//! Turning what was set into descriptor sets, only when a draw needs them.

use std::ops::Range;

use anyhow::Result;
use arrayvec::ArrayVec;
use ash::vk;

use super::{Pass, bound};
use crate::{
    pipeline::{MAX_SETS, MAX_SLOTS},
    resource::Bytes,
};

/// What one slot is set to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bound {
    pub buffer: vk::DescriptorBufferInfo,
    pub image: vk::DescriptorImageInfo,
    pub dynamic_offset: u32,
    /// The id of the `UniformSet` that the slot follows, or 0.
    pub uniform: u64,
}

impl Bound {
    fn same_descriptor(&self, other: &Self) -> bool {
        let key = |Self { buffer, image, .. }: &Self| {
            (buffer.buffer, buffer.offset, buffer.range, image.image_view, image.sampler)
        };
        key(self) == key(other)
    }
}

#[derive(Default)]
pub(super) struct Sets {
    /// A bit for each slot that has been set.
    pub given: u64,
    /// A bit for each slot that follows a `UniformSet`.
    following: u64,
    /// A bit for each set that needs new descriptors.
    stale: u32,
    /// A bit for each set that needs binding.
    unbound: u32,
    handles: [vk::DescriptorSet; MAX_SETS],
}

impl Sets {
    pub fn give_whole(&mut self, set: u32, slots: Range<usize>, handle: vk::DescriptorSet) {
        slots.for_each(|slot| self.given |= 1 << slot);
        self.handles[set as usize] = handle;
        self.unbound |= 1 << set;
    }
}

/// The positions of the set bits.
fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl<Kind> Pass<'_, Kind> {
    #[inline]
    pub(super) fn give(&mut self, set: u32, slot: usize, value: Bound) {
        let (sets, old, bit) = (&mut self.sets, &mut self.recording.bound[slot], 1 << slot);
        let same = sets.given & bit != 0 && old.same_descriptor(&value);
        if !same || old.dynamic_offset != value.dynamic_offset {
            sets.stale |= u32::from(!same) << set;
            sets.unbound |= 1 << set;
            self.ready = false;
        }
        sets.given |= bit;
        sets.following = sets.following & !bit | u64::from(value.uniform != 0) << slot;
        *old = value;
    }

    /// Points the slots that follow a `UniformSet` at its new value.
    #[inline]
    pub(super) fn move_uniform(&mut self, id: u64, bytes: Bytes) {
        for slot in bits(self.sets.following) {
            let mut value = self.recording.bound[slot];
            if value.uniform == id
                && let Some(built) = &self.pipeline
            {
                value.buffer = value.buffer.buffer(bytes.buffer).offset(0);
                value.dynamic_offset = bytes.offset as u32;
                self.give(built.interface.slots[slot].set, slot, value);
            }
        }
    }

    pub(super) fn bind_sets(&mut self) -> Result<()> {
        let built = bound(&self.pipeline)?;
        for index in bits(std::mem::take(&mut self.sets.unbound).into()) {
            let set = &built.sets[index];
            if self.sets.stale & 1 << index != 0 {
                let handle = self.recording.descriptor_set(self.device, set.layout.handle())?;
                self.sets.handles[index] = handle;
                let mut writes = ArrayVec::<vk::WriteDescriptorSet<'_>, { MAX_SLOTS + 1 }>::new();
                for at in set.slots.clone().filter(|at| self.sets.given & 1 << at != 0) {
                    let (slot, value) = (&built.interface.slots[at], &self.recording.bound[at]);
                    let write = vk::WriteDescriptorSet::default()
                        .dst_set(handle)
                        .dst_binding(slot.binding)
                        .descriptor_type(slot.ty);
                    let write = match slot.is_buffer() {
                        true => write.buffer_info(std::slice::from_ref(&value.buffer)),
                        false => write.image_info(std::slice::from_ref(&value.image)),
                    };
                    let elements = built.interface.descriptors(at);
                    writes.extend(elements.map(|element| write.dst_array_element(element)));
                }
                // SAFETY: the set is new, and `set` checked each resource against its slot.
                unsafe { self.device.update_descriptor_sets(&writes, &[]) };
            }
            let mut offsets = ArrayVec::<u32, { MAX_SLOTS + 1 }>::new();
            for at in bits(set.dynamic) {
                let given = self.sets.given & 1 << at != 0;
                let offset = if given { self.recording.bound[at].dynamic_offset } else { 0 };
                offsets.extend(built.interface.descriptors(at).map(|_| offset));
            }
            let (point, layout, first) = (built.bind_point(), self.push.layout, index as u32);
            let (device, sets) = (self.device, &self.sets.handles[index..=index]);
            // SAFETY: the set has the pipeline's layout, and an offset for each uniform block.
            unsafe {
                device.cmd_bind_descriptor_sets(self.handle, point, layout, first, sets, &offsets)
            };
        }
        self.sets.stale = 0;
        Ok(())
    }
}
