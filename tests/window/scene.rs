//! A picture that changes with everything that a frame can know.

use std::collections::VecDeque;

use anyhow::Result;
use vck::prelude::*;

use crate::rig::Rig;

pub struct Scene {
    pipeline: Pipeline,
    spot: Vec4,
    readbacks: VecDeque<(u64, Readback<Vec4>)>,
    /// What each frame saw.
    pub diary: Vec<String>,
}

impl Scene {
    pub fn new(rig: &Rig) -> Result<Self> {
        let pipeline = Pipeline::fullscreen(shader!("scene.frag"))
            .build(&rig.gpu, rig.swapchain.target_layout())?;
        let spot = vec4(40.0, 50.0, 0.0, 0.0);
        Ok(Self { pipeline, spot, readbacks: VecDeque::new(), diary: Vec::new() })
    }

    /// Draws a picture that depends on nothing but the size.
    pub fn draw_still(&self, frame: &mut Frame<'_>) -> Result<()> {
        frame.render(Vec4::W, |pass| {
            pass.bind(&self.pipeline).push(&self.spot).draw_fullscreen();
        })
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        let (number, input) = (frame.clock().frame(), frame.input().clone());
        self.spot += (input.motion() + input.scroll()).extend(frame.dt()).extend(0.0);
        let mut arrived = None;
        if let Some((asked, readback)) = self.readbacks.front()
            && let Some(data) = readback.get(frame)
        {
            self.spot.w += data[0].z;
            arrived = Some(*asked);
            self.readbacks.pop_front();
        }
        let staged = frame.scratch(&[self.spot])?;
        self.readbacks.push_back((number, frame.read_buffer(staged)?));

        let pasted = input.pressed(Key::V).then(|| frame.window().clipboard());
        if input.pressed(Key::G) {
            frame.window().set_size(uvec2(200, 90));
        }
        let seen = (frame.size(), frame.window().scale(), input.cursor(), pasted, arrived);
        self.diary.push(format!("{:?} {:?} {seen:?}", frame.clock(), input.events()));
        self.draw_still(frame)
    }
}
