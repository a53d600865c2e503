use anyhow::Result;
use vck::{FrameScheduler, prelude::*};
use vck_cookbook::picking::IdBuffer;

/// ID 0 covers the left half at depth 0.25, and a large ID the middle half at 0.75.
const STRIPES: &str = "#version 460
layout(location = 0) flat out uint id;
void main() {
    float n = gl_InstanceIndex;
    id = gl_InstanceIndex * 4000000001u;
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    gl_Position = vec4(mix(0.5 * n - 1.0, 0.5 * n, corner.x), 2.0 * corner.y - 1.0, 0.25 + 0.5 * n, 1.0);
}";
const LARGE: u32 = 4_000_000_001;

struct Rig {
    scheduler: FrameScheduler,
    ids: IdBuffer,
    pipeline: Pipeline,
}

impl Rig {
    fn new(frames_in_flight: u32, reversed: bool) -> Result<Self> {
        let gpu = vck_harness::gpu()?;
        let (ids, test) = match reversed {
            true => (IdBuffer::new(&gpu).reversed(), vk::CompareOp::GREATER),
            false => (IdBuffer::new(&gpu), vk::CompareOp::LESS),
        };
        let pipeline = Pipeline::graphics(Shader::new("stripes.vert", STRIPES), IdBuffer::FRAGMENT)
            .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
            .depth(test, true)
            .build(&gpu, ids.layout())?;
        Ok(Self { scheduler: FrameScheduler::new(&gpu, frames_in_flight)?, ids, pipeline })
    }

    fn record(&mut self, width: u32, x: f32) -> Result<Commands> {
        let mut commands = self.scheduler.begin()?;
        self.ids.pick(&mut commands, uvec2(width, 8), Some(vec2(x, 7.9)), |pass| {
            pass.bind(&self.pipeline).draw_vertices(0..4, 0..2);
        })?;
        Ok(commands)
    }

    /// The answer in each of some frames, given the width and the cursor's x in each.
    fn answers<const N: usize>(&mut self, frames: [(u32, f32); N]) -> Result<[Option<u32>; N]> {
        let mut answers = [None; N];
        for (answer, (width, x)) in answers.iter_mut().zip(frames) {
            let commands = self.record(width, x)?;
            *answer = self.ids.id(&commands);
            self.scheduler.submit(commands)?;
        }
        Ok(answers)
    }
}

#[test]
fn answers_come_in_order_after_the_frames_in_flight_across_resizes() -> Result<()> {
    let frames = [(40, 19.9), (40, 20.0), (400, 20.0), (24, 20.0), (80, 59.0), (8, 0.0), (8, 0.0)];
    let answers = Rig::new(2, false)?.answers(frames)?;
    assert_eq!(answers, [None, None, Some(0), Some(LARGE), Some(0), None, Some(LARGE)]);
    Ok(())
}

#[test]
fn reversed_depth_picks_the_greater() -> Result<()> {
    let answers = Rig::new(1, true)?.answers([(40, 15.0), (40, 5.0), (40, 5.0)])?;
    assert_eq!(answers, [None, Some(LARGE), Some(0)]);
    Ok(())
}

#[test]
fn a_cursor_outside_the_picture_is_over_nothing() -> Result<()> {
    let mut rig = Rig::new(1, false)?;
    for outside in [(40, -0.1), (40, 40.0), (40, f32::NAN), (0, 0.0)] {
        assert_eq!(rig.answers([(40, 5.0), (40, 5.0), outside])?, [None, Some(0), None]);
    }
    Ok(())
}

#[test]
fn an_abandoned_frame_holds_up_no_later_answer() -> Result<()> {
    let mut rig = Rig::new(1, false)?;
    drop(rig.record(40, 5.0)?);
    assert_eq!(rig.answers([(40, 25.0); 2])?, [None, Some(LARGE)]);
    Ok(())
}

#[test]
fn it_reads_ids_from_any_image_of_the_right_format() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let image = |format| Image::with_data(&gpu, ImageInfo::new(uvec2(2, 2), format), &[5, 6, 7, 8]);
    let (good, bad) = (image(IdBuffer::FORMAT)?, image(vk::Format::R8G8B8A8_UNORM)?);
    let (mut ids, cursor) = (IdBuffer::new(&gpu), Some(vec2(0.5, 1.5)));
    gpu.run(|commands| ids.pick_from(commands, &good, cursor))?;
    assert_eq!(ids.id(&gpu.commands()?), Some(7));
    let refused = gpu.run(|commands| ids.pick_from(commands, &bad, cursor));
    vck_harness::assert_error(refused, &["R32_UINT", "R8G8B8A8_UNORM"]);
    Ok(())
}
