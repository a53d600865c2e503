//! Meshes in the making.

use std::f32::consts::TAU;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::mesh_pool::{Attributes, MeshData};

/// Triangles. The alpha of a colour is how much that vertex flutters.
#[derive(Default)]
pub struct Shape {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub indices: Vec<u32>,
}

impl Shape {
    /// Adds triangles whose indices count from the next vertex.
    pub fn join(&mut self, indices: impl IntoIterator<Item = u32>) {
        let first = self.positions.len() as u32;
        self.indices.extend(indices.into_iter().map(|index| first + index));
    }

    /// Adds triangles between the next `rows` rows of vertices, each `columns` wide.
    pub fn join_grid(&mut self, columns: u32, rows: u32) {
        let cells = (0..rows - 1).flat_map(|y| (0..columns - 1).map(move |x| y * columns + x));
        self.join(
            cells.flat_map(|at| [0, 1, columns + 1, 0, columns + 1, columns].map(|it| at + it)),
        );
    }

    pub fn vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2, color: Vec4) {
        self.positions.push(position);
        self.normals.push(normal.normalize());
        self.uvs.push(uv);
        self.colors.push(color);
    }

    /// Adds a limb through points, each with its radius in `w`.
    pub fn tube(&mut self, path: &[Vec4], sides: u32, shade: f32) {
        self.join_grid(sides + 1, path.len() as u32);
        let way = (path[path.len() - 1] - path[0]).truncate().normalize();
        for point in path {
            let along = point.truncate().distance(path[0].truncate());
            for side in 0..=sides {
                let turn = side as f32 / sides as f32;
                let out = Quat::from_axis_angle(way, turn * TAU) * way.any_orthonormal_vector();
                let (uv, color) = (vec2(2.0 * turn, along / 1.4), Vec3::splat(shade).extend(0.0));
                self.vertex(point.truncate() + out * point.w, out, uv, color);
            }
        }
    }

    pub fn mesh(&self) -> Result<MeshData> {
        let Self { positions, normals, uvs, colors, indices } = self;
        let uvs = [&uvs[..], &[]];
        MeshData::new(Attributes { positions, normals, uvs, colors, indices, ..Default::default() })
    }
}
