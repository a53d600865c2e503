//! The state of a render pass: what it draws into, and where.

use anyhow::{Result, ensure};
use ash::vk;
use glam::UVec2;

use super::{Pass, PassInfo};
use crate::{Gpu, Image, Region, TargetLayout, commands::Recording, pipeline::GraphicsState};

/// What a render pass draws into.
pub(super) struct Drawing<'a> {
    info: &'a PassInfo<'a>,
    layout: TargetLayout,
    size: UVec2,
}

impl Drawing<'_> {
    pub fn accept(&self, name: &str, pipeline: &GraphicsState) -> Result<()> {
        let (built, layout) = (&pipeline.target, &self.layout);
        ensure!(built == layout, "`{name}` was built for {built}, but the pass has {layout}");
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
}
