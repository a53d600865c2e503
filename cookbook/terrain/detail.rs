//! Choosing the chunks to draw.

use vck::{glam::Vec3Swizzles, prelude::*};

use super::{
    Terrain,
    heightmap::{CHUNK, Chunk},
};
use crate::frustum_culling::Aabb;

/// How many of its own widths from the eye a chunk is used, at a detail of 1.
const REACH: f32 = 6.0;

/// The chunks for one position of the eye, in the terrain's own space.
#[derive(Default)]
pub(super) struct Selection {
    /// Nearest first. They cover the whole terrain once.
    pub chunks: Vec<(Chunk, Aabb)>,
    pub eye: Vec3,
    /// How far the eye is from the terrain. Nothing counts as nearer, so high views stay coarse,
    /// and yet distance changes no faster than position across the ground, which rules out cracks.
    pub clearance: f32,
    /// The distances over which level 0 turns into level 1.
    pub morph: Vec2,
    reach: f32,
}

impl Selection {
    pub fn update(&mut self, terrain: &Terrain, eye: Vec3) {
        let width = terrain.grid().0.xz().max_element() * CHUNK as f32;
        let root = terrain.heightmap.root();
        (self.eye, self.clearance, self.reach) = (eye, f32::MAX, REACH * terrain.detail * width);
        // Finer neighbours end within a diagonal of half the reach, and must find a chunk unmoved.
        self.morph = vec2(self.reach / 2.0 + 1.42 * width, self.reach * 0.99);
        self.find_clearance(terrain, root);
        self.chunks.clear();
        self.add(terrain, root);
    }

    fn find_clearance(&mut self, terrain: &Terrain, chunk: Chunk) {
        let Aabb { min, max } = bounds(terrain, chunk);
        let away = self.eye.distance(self.eye.clamp(min, max));
        if away < self.clearance {
            match chunk.level {
                0 => self.clearance = away,
                _ => self.nearest_first(terrain, chunk, Self::find_clearance),
            }
        }
    }

    // --8<-- [start:select]
    fn add(&mut self, terrain: &Terrain, chunk: Chunk) {
        let (bounds, eye) = (bounds(terrain, chunk), self.eye.xz());
        let away = eye.distance(eye.clamp(bounds.min.xz(), bounds.max.xz())).max(self.clearance);
        if chunk.level > 0 && away < self.reach * (1 << (chunk.level - 1)) as f32 {
            self.nearest_first(terrain, chunk, Self::add);
        } else {
            self.chunks.push((chunk, bounds));
        }
    }
    // --8<-- [end:select]

    fn nearest_first(
        &mut self,
        terrain: &Terrain,
        of: Chunk,
        each: fn(&mut Self, &Terrain, Chunk),
    ) {
        let (scale, offset) = terrain.grid();
        let middle = (of.first + (CHUNK << of.level) / 2).as_vec2() * scale.xz() + offset.xz();
        let start = self.eye.xz().cmpgt(middle).bitmask();
        terrain.heightmap.children(of, start).for_each(|child| each(self, terrain, child));
    }
}

fn bounds(terrain: &Terrain, chunk: Chunk) -> Aabb {
    let (scale, offset) = terrain.grid();
    let [min, max] = terrain.heightmap.corners(chunk).map(|corner| corner * scale + offset);
    Aabb { min, max }
}
