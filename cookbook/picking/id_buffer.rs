//! Drawing IDs in place of colours, and reading back the one under the cursor.

// --8<-- [start:state]
use std::collections::VecDeque;

use anyhow::{Result, ensure};
use vck::{Outcome, prelude::*};

/// Asks the GPU which object covers a pixel, and never waits for the answer.
pub struct IdBuffer {
    layout: TargetLayout,
    far_depth: f32,
    /// Made by the first pick, and again whenever the size changes.
    target: Option<Target>,
    /// Questions that the GPU has yet to answer, oldest first.
    pending: VecDeque<Readback<u32>>,
    answer: Option<u32>,
}

impl IdBuffer {
    /// The format of an image of IDs.
    pub const FORMAT: vk::Format = vk::Format::R32_UINT;
    /// What to clear such an image to. It becomes `u32::MAX`, the one ID that means nothing.
    pub const CLEAR: Vec4 = Vec4::splat(u32::MAX as f32);
    /// A fragment shader that writes the `flat uint` which it gets at location 0.
    pub const FRAGMENT: Shader = shader!("id.frag");

    /// An ID buffer for standard depth. It takes no GPU memory before the first pick.
    pub fn new(gpu: &Gpu) -> Self {
        let layout = TargetLayout::new([Self::FORMAT]).depth(gpu.depth_format());
        Self { layout, far_depth: 1.0, target: None, pending: VecDeque::new(), answer: None }
    }

    /// Clears depth to 0, for a reversed projection.
    pub fn reversed(self) -> Self {
        Self { far_depth: 0.0, ..self }
    }

    /// What to build pipelines for that draw IDs.
    pub fn layout(&self) -> TargetLayout {
        self.layout
    }
}
// --8<-- [end:state]

// --8<-- [start:pick]
impl IdBuffer {
    /// Asks what is under `cursor` in a picture of `size` pixels. `draw` draws the objects' IDs
    /// with the picture's own matrices. With no cursor in the picture, it is not called, and the
    /// answer is nothing at once.
    pub fn pick<R: Outcome>(
        &mut self,
        commands: &mut Commands,
        size: UVec2,
        cursor: Option<Vec2>,
        draw: impl FnOnce(&mut Pass<'_>) -> R,
    ) -> Result<()> {
        let Some(pixel) = self.aim(size, cursor) else { return Ok(()) };
        let target = match self.target.take().filter(|target| target.size() == size) {
            Some(target) => target,
            None => Target::new(commands.gpu(), size, self.layout)?,
        };
        let target = self.target.insert(target).clone();
        let mut info = PassInfo::new("picking").color(target.color(), Self::CLEAR);
        if let Some(depth) = target.depth() {
            info = info.depth(depth, self.far_depth).transient();
        }
        commands.pass(info, |pass| draw(pass.scissor(pixel)))?;
        self.pick_from(commands, target.color(), cursor)
    }

    /// As [`pick`](Self::pick), from an image of [`FORMAT`](Self::FORMAT) that you have drawn.
    pub fn pick_from(
        &mut self,
        commands: &mut Commands,
        ids: &Image,
        cursor: Option<Vec2>,
    ) -> Result<()> {
        ensure!(ids.format() == Self::FORMAT, "IDs are R32_UINT, not {:?}", ids.format());
        // Keeps the queue short, even if nobody asks for the answers.
        self.id(commands);
        if let Some(pixel) = self.aim(ids.size(), cursor) {
            self.pending.push_back(commands.read_image(ids, pixel)?);
        }
        Ok(())
    }

    /// The newest answer that has arrived. A frame's pick arrives `frames_in_flight` frames later.
    pub fn id(&mut self, commands: &Commands) -> Option<u32> {
        let newest = (self.pending.iter().enumerate().rev())
            .find_map(|(at, readback)| Some((at, *readback.get(commands)?.first()?)));
        if let Some((at, id)) = newest {
            self.answer = (id != u32::MAX).then_some(id);
            self.pending.drain(..=at);
        }
        self.answer
    }

    /// The pixel under the cursor. Without one, earlier questions and answers no longer count.
    fn aim(&mut self, size: UVec2, cursor: Option<Vec2>) -> Option<Region> {
        let inside = |at: &Vec2| at.cmpge(Vec2::ZERO).all() && at.cmplt(size.as_vec2()).all();
        let pixel = cursor.filter(inside).map(|at| Region::new(at.as_uvec2(), UVec2::ONE));
        if pixel.is_none() {
            self.pending.clear();
            self.answer = None;
        }
        pixel
    }
}
// --8<-- [end:pick]
