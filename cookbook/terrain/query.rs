//! Where the ground is. Answers are for the finest triangles, and in the terrain's own space.

use std::ops::Range;

use vck::{glam::Vec3Swizzles, prelude::*};

use super::{
    Heightmap, Terrain,
    heightmap::{CHUNK, Chunk},
};

impl Terrain {
    /// The height of the ground at a place, or None past its edge.
    pub fn height_at(&self, x: f32, z: f32) -> Option<f32> {
        Some(triangle_at(&self.heightmap, self.cell_at(x, z)?).0 * self.size.y)
    }

    /// The normal of the triangle at a place, or None past the edge.
    pub fn normal_at(&self, x: f32, z: f32) -> Option<Vec3> {
        let rise = triangle_at(&self.heightmap, self.cell_at(x, z)?).1;
        let slope = rise * self.size.y / self.grid().0.xz();
        Some(vec3(-slope.x, 1.0, -slope.y).normalize())
    }

    /// How far along a ray it first meets the ground, from either side, in lengths of `direction`.
    pub fn hit(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        if !origin.is_finite() || !direction.is_finite() || direction == Vec3::ZERO {
            return None;
        }
        let ray = GridRay {
            map: &self.heightmap,
            origin: self.to_grid(origin) + self.middle(),
            direction: self.to_grid(direction),
        };
        ray.hit_chunk(self.heightmap.root())
    }

    fn middle(&self) -> Vec3 {
        ((self.heightmap.size() - 1).as_vec2() / 2.0).extend(0.0).xzy()
    }

    fn to_grid(&self, offset: Vec3) -> Vec3 {
        offset / self.size * (self.middle() * 2.0).with_y(1.0)
    }

    fn cell_at(&self, x: f32, z: f32) -> Option<Vec2> {
        let inside = vec2(x, z).abs().cmple(self.size.xz() / 2.0).all();
        inside.then(|| (self.to_grid(vec3(x, 0.0, z)) + self.middle()).xz())
    }
}

/// The height at a position in cells, and its rise per cell. Each cell is cut from its least
/// corner to its greatest.
fn triangle_at(map: &Heightmap, at: Vec2) -> (f32, Vec2) {
    let cell = at.as_uvec2().min(map.size() - 2);
    let within = at - cell.as_vec2();
    let [first, along_x, along_z, last] =
        [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| map.sample(cell + corner));
    let rise = if within.x > within.y {
        vec2(along_x - first, last - along_x)
    } else {
        vec2(last - along_z, along_z - first)
    };
    (first + rise.dot(within), rise)
}

/// A ray in cells and samples.
struct GridRay<'a> {
    map: &'a Heightmap,
    origin: Vec3,
    direction: Vec3,
}

impl GridRay<'_> {
    fn hit_chunk(&self, chunk: Chunk) -> Option<f32> {
        let [min, max] = self.map.corners(chunk);
        // So that a ray is clearly above level ground where it enters, and below where it leaves.
        let margin = Vec3::Y * 1e-4 * (1.0 + self.origin.y.abs() + min.y.abs() + max.y.abs());
        let (min, max) = (min - margin, max + margin);
        self.span(min, max)?;
        if chunk.level == 0 {
            return self.hit_cells(min, max, CHUNK);
        }
        self.map.children(chunk, 0).filter_map(|child| self.hit_chunk(child)).reduce(f32::min)
    }

    /// Searches the square of `side` cells that starts at `min`, as far as `max`.
    fn hit_cells(&self, min: Vec3, max: Vec3, side: u32) -> Option<f32> {
        let span = self.span(min, max.min(min + side as f32).with_y(max.y))?;
        if side == 1 {
            return self.hit_cell(min.xz(), span);
        }
        [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z]
            .map(|corner| min + corner * (side / 2) as f32)
            .into_iter()
            .filter(|first| first.xz().cmplt(max.xz()).all())
            .filter_map(|first| self.hit_cells(first, max, side / 2))
            .reduce(f32::min)
    }

    /// The ray's height over the ground is linear on each side of the cell's diagonal.
    fn hit_cell(&self, cell: Vec2, span: Range<f32>) -> Option<f32> {
        let from = self.origin.xz() - cell;
        let diagonal = (from.y - from.x) / (self.direction.x - self.direction.z);
        let middle = if span.contains(&diagonal) { diagonal } else { span.start };
        let above = |distance: f32| {
            let at = self.origin + self.direction * distance;
            at.y - triangle_at(self.map, at.xz()).0
        };
        [(span.start, middle), (middle, span.end)].into_iter().find_map(|(near, far)| {
            let (before, after) = (above(near), above(far));
            let share = if before == 0.0 { 0.0 } else { before / (before - after) };
            (before * after <= 0.0).then_some(near + (far - near) * share)
        })
    }

    /// The distances at which the ray is inside a box. Neighbours get the very same number for the
    /// side that they share, so no ray slips between them.
    fn span(&self, min: Vec3, max: Vec3) -> Option<Range<f32>> {
        let (mut enter, mut leave) = (0f32, f32::MAX);
        for axis in 0..3 {
            let (from, along) = (self.origin[axis], self.direction[axis]);
            if along != 0.0 {
                let [a, b] = [min[axis], max[axis]].map(|side| (side - from) / along);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if from < min[axis] || from > max[axis] {
                return None;
            }
        }
        (enter <= leave).then_some(enter..leave)
    }
}
