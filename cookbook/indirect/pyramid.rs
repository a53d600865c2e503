//! The depth pyramid that occlusion is tested against.

use anyhow::Result;
use vck::prelude::*;

use super::table::grow;

/// How many levels one dispatch adds to the one that it starts from.
const LEVELS_A_STEP: usize = 4;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Push {
    size: UVec2,
    first_level: u32,
    level_count: u32,
    samples: u32,
    depth_sign: f32,
}

/// A buffer and not an image: its levels round up, and it needs no min or max sampler.
pub(super) struct Pyramid {
    pub levels: Buffer<f32>,
    /// For depth with one sample, and with several.
    pipelines: [Option<Pipeline>; 2],
}

impl Pyramid {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            levels: Buffer::zeroed(gpu, vk::BufferUsageFlags::STORAGE_BUFFER, 0)?,
            pipelines: [None, None],
        })
    }

    pub fn build(&mut self, commands: &mut Commands, depth: &Image, reversed: bool) -> Result<()> {
        let (gpu, size, samples) = (commands.gpu(), depth.size(), depth.info().samples);
        let pipeline = match &mut self.pipelines[usize::from(samples > 1)] {
            Some(pipeline) => pipeline,
            empty => {
                let shader = shader!("pyramid.comp")
                    .define(if samples > 1 { "MULTISAMPLED" } else { "PLAIN" }, 1);
                empty.insert(Pipeline::compute(shader).build(gpu)?)
            }
        };
        let level_size = |level: u32| size.map(|side| side.div_ceil(1 << level));
        // Culling reads no level on which the whole screen is under four texels wide.
        let level_count = size.max_element().ilog2().saturating_sub(2) + 1;
        let texels =
            (0..level_count).map(|level| level_size(level).element_product() as usize).sum();
        grow(gpu, &mut self.levels, texels, "depth pyramid")?;

        commands.compute("depth pyramid", |pass| {
            pass.bind(pipeline).set("depth", depth).set("pyramid", &self.levels);
            for first_level in (0..(level_count - 1).max(1)).step_by(LEVELS_A_STEP) {
                let depth_sign = if reversed { 1.0 } else { -1.0 };
                pass.push(&Push { size, first_level, level_count, samples, depth_sign });
                pass.dispatch_groups(level_size(first_level + LEVELS_A_STEP as u32).extend(1));
            }
        })
    }
}
