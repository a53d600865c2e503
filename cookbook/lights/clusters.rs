//! Finding the lights that touch each tile of the screen and each slice of depth.

use anyhow::Result;
use vck::prelude::*;

use super::light::Local;

// As in grid.glsl.
const COLUMNS: u32 = 128;
const ROWS: u32 = 72;
const SLICES: u32 = 1024;
const SLABS: u32 = COLUMNS + ROWS + SLICES;
const CELLS: u32 = COLUMNS * ROWS + SLICES;

/// How a view is divided. It has no use for the projection's depth, which may be of any kind.
#[repr(C)]
#[derive(Clone, Copy, Default, Layout)]
pub(super) struct Grid {
    /// The dot products of a point with these, over that with `w`, are its column and row.
    x: Vec4,
    y: Vec4,
    w: Vec4,
    /// The dot product of a point with this is the square of its slice.
    depth: Vec4,
    pub count: u32,
    /// There is a word for each 32 lights, and a group for each 32 words.
    groups: u32,
}

impl Grid {
    pub fn new(view: Mat4, projection: Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| (projection * view).row(row));
        let (x, y) = ((x + w) * (COLUMNS / 2) as f32, (y + w) * (ROWS / 2) as f32);
        Self { x, y, w, depth: -view.row(2), count: 0, groups: 0 }
    }

    /// The four side planes of the view, facing in.
    pub fn sides(&self) -> [Vec4; 4] {
        [self.x, self.y, self.w * COLUMNS as f32 - self.x, self.w * ROWS as f32 - self.y]
            .map(|plane| plane / plane.truncate().length())
    }
}

pub(super) struct Clusters {
    pub lights: Buffer<Local>,
    pub masks: Buffer<u32>,
    slabs: Buffer<u32>,
    pipelines: Option<[Pipeline; 2]>,
    /// The depth and index of each light.
    order: Vec<(f32, u32)>,
}

impl Clusters {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (lights, masks, slabs) = (storage(gpu, 1)?, storage(gpu, 1)?, storage(gpu, 1)?);
        Ok(Self { lights, masks, slabs, pipelines: None, order: Vec::new() })
    }

    /// Records the clustering of one light or more, and fits the grid's slices to them.
    pub fn build(
        &mut self,
        commands: &mut Commands,
        grid: &mut Grid,
        lights: &[Local],
    ) -> Result<()> {
        // In order of depth, the lights of a slice share few words.
        self.order.clear();
        self.order.extend(lights.iter().map(|it| grid.depth.dot(it.bounds.with_w(1.0))).zip(0..));
        self.order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (near, far) = (self.order[0].0, self.order[lights.len() - 1].0);
        let span = (far - near).max(1.0);
        grid.depth = (grid.depth - Vec4::W * near) * (SLICES.pow(2) as f32 / span);
        grid.count = lights.len() as u32;
        let words = grid.count.div_ceil(32);
        grid.groups = words.div_ceil(32);

        let gpu = commands.gpu();
        reserve(gpu, &mut self.lights, grid.count)?;
        reserve(gpu, &mut self.slabs, SLABS * words)?;
        reserve(gpu, &mut self.masks, CELLS * (grid.groups + words))?;
        let [slabs, cells] = match &self.pipelines {
            Some(pipelines) => pipelines,
            None => self.pipelines.insert([
                Pipeline::compute(shader!("slabs.comp")).build(gpu)?,
                Pipeline::compute(shader!("cells.comp")).build(gpu)?,
            ]),
        };

        let sorted = commands.scratch_with(lights.len(), |sorted| {
            for (to, &(_, index)) in sorted.iter_mut().zip(&self.order) {
                *to = lights[index as usize];
            }
        })?;
        commands.copy_buffer(sorted, &self.lights)?;
        commands.compute("cluster lights", |pass| {
            pass.bind(slabs).set("locals", &self.lights).set("slabs", &self.slabs);
            pass.push(grid).dispatch([SLABS, words, 1]);
            pass.bind(cells).set("locals", &self.lights).set("slabs", &self.slabs);
            pass.set("masks", &self.masks).push(grid).dispatch([CELLS, grid.groups, 1]);
        })
    }
}

fn storage<T: Layout>(gpu: &Gpu, len: u32) -> Result<Buffer<T>> {
    Ok(Buffer::zeroed(gpu, vk::BufferUsageFlags::STORAGE_BUFFER, len as usize)?.named("lights"))
}

fn reserve<T: Layout>(gpu: &Gpu, buffer: &mut Buffer<T>, len: u32) -> Result<()> {
    if buffer.len() < len as usize {
        *buffer = storage(gpu, len + len / 4)?;
    }
    Ok(())
}
