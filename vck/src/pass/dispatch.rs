//! Compute dispatches.

use anyhow::anyhow;
use ash::vk;
use glam::UVec3;

use super::{ComputePass, Pass};
use crate::{Slice, commands};

impl<Kind> Pass<'_, Kind> {
    /// Puts a barrier between a dispatch and the one before it. The pass began with one.
    pub(super) fn order_dispatch(&mut self) {
        if self.drawing.is_none() && std::mem::replace(&mut self.dispatched, true) {
            commands::pipeline_barrier(self.device, self.handle, &[commands::global()], &[]);
        }
    }
}

impl ComputePass<'_> {
    /// Runs enough workgroups to cover this many invocations along x, y and z. The last ones may
    /// reach past the end, so the shader checks its index.
    pub fn dispatch(&mut self, invocations: impl Into<UVec3>) -> &mut Self {
        let size = self.pipeline.as_ref().map_or(UVec3::ONE, |built| built.interface.workgroup);
        let UVec3 { x, y, z } = invocations.into();
        self.dispatch_groups([x.div_ceil(size.x), y.div_ceil(size.y), z.div_ceil(size.z)])
    }

    /// Runs this many workgroups along x, y and z.
    pub fn dispatch_groups(&mut self, groups: impl Into<UVec3>) -> &mut Self {
        let (groups, most) =
            (groups.into(), UVec3::from(self.gpu.limits().max_compute_work_group_count));
        if groups.cmpgt(most).any() {
            self.fail(anyhow!("{groups} workgroups are past this GPU's limit of {most}"));
        }
        if (self.ready || self.prepare()) && groups.min_element() > 0 {
            self.order_dispatch();
            // SAFETY: all that the shader uses is bound, and the count is within limits.
            unsafe { self.device.cmd_dispatch(self.handle, groups.x, groups.y, groups.z) };
        }
        self
    }

    /// Runs as many workgroups as the first element of `arguments` says when the GPU gets there.
    pub fn dispatch_indirect<'b>(
        &mut self,
        arguments: impl Into<Slice<'b, vk::DispatchIndirectCommand>>,
    ) -> &mut Self {
        let arguments = arguments.into();
        self.attempt(|_| arguments.slice(..1).map(drop));
        if self.prepare_indirect(&arguments.bytes) {
            self.order_dispatch();
            let (buffer, offset) = (arguments.handle(), arguments.offset());
            // SAFETY: all that the shader uses is bound, and the arguments are in the buffer.
            unsafe { self.device.cmd_dispatch_indirect(self.handle, buffer, offset) };
        }
        self
    }

    /// Lets the next dispatch overlap the one before it.
    ///
    /// # Safety
    ///
    /// As for [`Commands::skip_barrier`](crate::Commands::skip_barrier).
    pub unsafe fn skip_barrier(&mut self) -> &mut Self {
        self.dispatched = false;
        self
    }
}
