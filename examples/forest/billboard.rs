//! A distant tree: six triangles with a picture of its colours and one of its normals.

use vck::prelude::*;

use crate::{paint::Painting, shape::Shape};

const SIZE: UVec2 = uvec2(128, 256);
/// The rows of the picture at which the outline has corners.
const CORNERS: [usize; 4] = [0, 56, 176, SIZE.y as usize];

pub struct Billboard {
    pub shape: Shape,
    pub colors: Painting,
    pub normals: Painting,
}

impl Billboard {
    /// Draws textured shapes as they look from +Z.
    pub fn of(parts: [(&Shape, &Painting); 2]) -> Self {
        let points = parts.iter().flat_map(|(shape, _)| &shape.positions);
        let reach = points.fold(Vec2::ZERO, |reach, at| reach.max(at.truncate().abs()));
        let (corner, extent) = (vec2(-reach.x, 0.0), reach * vec2(2.0, 1.0));
        // Filtering mixes in the colour of the holes, so that is the leaves' too.
        let leaves = &parts[1].0.colors;
        let mean = 0.6 * leaves.iter().sum::<Vec4>() / leaves.len() as f32;
        let mut colors = Painting::from_fn(SIZE, |_| mean.with_w(0.0));
        let mut normals = Painting::from_fn(SIZE, |_| vec4(0.5, 0.8, 0.7, 0.0));
        let mut depths = vec![f32::MIN; colors.texels.len()];
        let mut widths = [0f32; SIZE.y as usize + 1];

        for (shape, painting) in parts {
            for triangle in shape.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| index as usize);
                let flat = [a, b, c]
                    .map(|it| (shape.positions[it].truncate() - corner) / extent * SIZE.as_vec2());
                let to_weights =
                    vck::glam::Mat2::from_cols(flat[1] - flat[0], flat[2] - flat[0]).inverse();
                for at in colors.around(&flat) {
                    let Vec2 { x: u, y: v } = to_weights * (at.as_vec2() + 0.5 - flat[0]);
                    if !(u >= 0.0 && v >= 0.0 && u + v <= 1.0) {
                        continue;
                    }
                    let (index, w) = (colors.index(at), 1.0 - u - v);
                    let depth = shape.positions[a].z * w
                        + shape.positions[b].z * u
                        + shape.positions[c].z * v;
                    let texel =
                        painting.sample(shape.uvs[a] * w + shape.uvs[b] * u + shape.uvs[c] * v);
                    if depth > depths[index] && texel.w >= 0.5 {
                        let color = shape.colors[a] * w + shape.colors[b] * u + shape.colors[c] * v;
                        depths[index] = depth;
                        colors.texels[index] = (color * texel).with_w(1.0);
                        normals.texels[index] = (shape.normals[a] * 0.5 + 0.5).extend(1.0);
                        let half = (at.x as f32 / SIZE.x as f32 - 0.5).abs() + 0.01;
                        widths[at.y as usize] = widths[at.y as usize].max(half);
                    }
                }
            }
        }

        let mut shape = Shape::default();
        shape.join_grid(2, CORNERS.len() as u32);
        for (row, half) in CORNERS.into_iter().zip(outline(&widths)) {
            for u in [0.5 - half, 0.5 + half] {
                let uv = vec2(u, row as f32 / SIZE.y as f32);
                shape.vertex(
                    (corner + uv * extent).extend(0.0),
                    Vec3::Z,
                    uv,
                    Vec3::ONE.extend(0.0),
                );
            }
        }
        Self { shape, colors, normals }
    }
}

/// Half widths at the corners, between which straight edges leave every row whole.
fn outline(widths: &[f32]) -> [f32; 4] {
    let mut halves = CORNERS.map(|row| widths[row]);
    for (band, rows) in CORNERS.windows(2).enumerate() {
        for (row, width) in widths[rows[0]..rows[1]].iter().enumerate() {
            let share = row as f32 / (rows[1] - rows[0]) as f32;
            let lack = (width - halves[band] * (1.0 - share) - halves[band + 1] * share).max(0.0);
            halves[band] += lack;
            halves[band + 1] += lack;
        }
    }
    halves.map(|half| half.min(0.5))
}
