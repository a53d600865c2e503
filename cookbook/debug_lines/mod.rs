//! Lines, boxes, spheres, frusta and axes in 3D, hidden by the scene or on top of it.

use std::{
    collections::{HashMap, hash_map::Entry},
    f32::consts::TAU,
    sync::LazyLock,
};

use anyhow::Result;
use vck::prelude::*;

/// Vertices go to the GPU in pieces of this many, so that scratch memory is reused as counts change.
const PIECE: usize = 1 << 16;
const SEGMENTS: usize = 32;
/// The corners at the ends of a box's twelve edges. A corner's bits are its X, Y and Z.
const EDGES: [u16; 24] = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct LineVertex {
    position: Vec3,
    /// The square roots of the linear colour, which keep dark shades apart in a byte, and alpha.
    color: [u8; 4],
}

/// A list of lines, one pixel wide. Colours are linear, from 0 to 1, with straight alpha.
#[derive(Default)]
pub struct Lines {
    /// Two for each line that is not a box's.
    ends: Vec<LineVertex>,
    boxes: Vec<[LineVertex; 8]>,
}

impl Lines {
    /// A line between two points.
    #[inline]
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Vec4) -> &mut Self {
        self.segments([[from, to]], color)
    }

    /// A line from each point to the next.
    pub fn strip(&mut self, points: impl IntoIterator<Item = Vec3>, color: Vec4) -> &mut Self {
        let mut last = None;
        self.segments(points.into_iter().filter_map(|to| Some([last.replace(to)?, to])), color)
    }

    /// The edges of a box along the axes.
    pub fn aabb(&mut self, min: Vec3, max: Vec3, color: Vec4) -> &mut Self {
        self.edges(|corner| min + corner * (max - min), color)
    }

    /// The edges of a cube with sides of 1 around the origin, after a transform.
    pub fn cuboid(&mut self, transform: Mat4, color: Vec4) -> &mut Self {
        self.edges(|corner| transform.transform_point3(corner - 0.5), color)
    }

    /// A circle around an axis.
    pub fn circle(&mut self, center: Vec3, axis: Vec3, radius: f32, color: Vec4) -> &mut Self {
        static RING: LazyLock<[Vec2; SEGMENTS + 1]> = LazyLock::new(|| {
            std::array::from_fn(|at| {
                Vec2::from_angle((at % SEGMENTS) as f32 * TAU / SEGMENTS as f32)
            })
        });
        let (x, y) = axis.normalize_or(Vec3::Y).any_orthonormal_pair();
        self.strip(RING.iter().map(|at| center + (x * at.x + y * at.y) * radius), color)
    }

    /// A sphere, as three circles.
    pub fn sphere(&mut self, center: Vec3, radius: f32, color: Vec4) -> &mut Self {
        Vec3::AXES.into_iter().fold(self, |lines, axis| lines.circle(center, axis, radius, color))
    }

    /// The edges of what a camera sees, given its projection times its view, with standard or
    /// reversed depth. An infinite far plane is drawn a thousand times as far as the near one.
    pub fn frustum(&mut self, view_proj: Mat4, color: Vec4) -> &mut Self {
        let inverse = view_proj.inverse();
        // The w of an unprojected point is one over its distance, so 0 at infinity.
        let [first, second] = [0.0, 1.0].map(|depth| inverse.w_axis.w + depth * inverse.z_axis.w);
        let depths = match (first / second).abs() {
            ..1e-6 => [1e-3, 1.0],
            1e6.. => [0.0, 1.0 - 1e-3],
            _ => [0.0, 1.0],
        };
        let corner = |at: Vec3| (at.truncate() * 2.0 - 1.0).extend(depths[at.z as usize]);
        self.edges(|at| inverse.project_point3(corner(at)), color)
    }

    /// The X, Y and Z axes of a transform, in red, green and blue.
    pub fn axes(&mut self, transform: Mat4, length: f32) -> &mut Self {
        Vec3::AXES.into_iter().fold(self, |lines, axis| {
            let [from, to] = [Vec3::ZERO, axis * length].map(|it| transform.transform_point3(it));
            lines.line(from, to, axis.extend(1.0))
        })
    }

    /// A level grid around a point, with `cells` squares of this size along each side.
    pub fn grid(&mut self, center: Vec3, cells: u32, size: f32, color: Vec4) -> &mut Self {
        let half = cells as f32 * size / 2.0;
        let pair = |at: u32| {
            [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)].map(|(along, across)| {
                [-half, half].map(|end| center + along * end + across * (at as f32 * size - half))
            })
        };
        self.segments((0..=cells).flat_map(pair), color)
    }

    /// The number of lines.
    pub fn len(&self) -> usize {
        (self.ends.len() + self.boxes.len() * EDGES.len()) / 2
    }

    /// Whether there are no lines.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes all lines.
    pub fn clear(&mut self) {
        self.ends.clear();
        self.boxes.clear();
    }

    /// The twelve edges of the cube from (0, 0, 0) to (1, 1, 1), with its corners placed.
    fn edges(&mut self, place: impl Fn(Vec3) -> Vec3, color: Vec4) -> &mut Self {
        let color = pack(color);
        let corner = |at: usize| (UVec3::splat(at as u32) >> uvec3(0, 1, 2) & 1).as_vec3();
        self.boxes
            .push(std::array::from_fn(|at| LineVertex { position: place(corner(at)), color }));
        self
    }

    #[inline]
    fn segments(
        &mut self,
        segments: impl IntoIterator<Item = [Vec3; 2]>,
        color: Vec4,
    ) -> &mut Self {
        let color = pack(color);
        let vertex = |position| LineVertex { position, color };
        self.ends.extend(segments.into_iter().flat_map(|[from, to]| [vertex(from), vertex(to)]));
        self
    }
}

#[inline]
fn pack(color: Vec4) -> [u8; 4] {
    let color = color.truncate().map(f32::sqrt).extend(color.w) * 255.0 + 0.5;
    color.to_array().map(|it| it as u8)
}

/// Lines that are gathered from anywhere during a frame, and then drawn once.
#[derive(Default)]
pub struct DebugLines {
    /// Lines that the scene hides where it is in front of them.
    pub tested: Lines,
    /// Lines that show through everything.
    pub on_top: Lines,
    reversed: bool,
    /// By layout, and whether they test depth.
    pipelines: HashMap<(TargetLayout, bool), Pipeline>,
    /// The indices for a piece of boxes.
    edges: Option<Buffer<u16>>,
}

impl DebugLines {
    /// Lines for a scene whose depth is 0 at the near plane, as [`perspective`] gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lines for a scene whose depth is 1 at the near plane, as [`perspective_reversed`] gives.
    pub fn reversed() -> Self {
        Self { reversed: true, ..Self::default() }
    }

    /// Draws the lines and forgets them. Call it after the scene, in any pass; it writes no depth,
    /// and with no lines it does nothing.
    pub fn draw(&mut self, pass: &mut Pass<'_>, view_proj: Mat4) -> Result<()> {
        let drawn = self.draw_again(pass, view_proj);
        self.tested.clear();
        self.on_top.clear();
        drawn
    }

    /// Draws the lines and keeps them, for another view or the next frame.
    pub fn draw_again(&mut self, pass: &mut Pass<'_>, view_proj: Mat4) -> Result<()> {
        for (lines, tested) in [(&self.tested, true), (&self.on_top, false)] {
            if lines.is_empty() {
                continue;
            }
            let pipeline = match self.pipelines.entry((pass.layout(), tested)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(entry) => entry.insert(pipeline(pass, tested, self.reversed)?),
            };
            pass.bind(pipeline).push(&view_proj);
            for piece in lines.ends.chunks(PIECE) {
                let vertices = pass.scratch(piece)?;
                pass.vertices(vertices).draw_vertices(0..piece.len() as u32, 0..1);
            }
            for piece in lines.boxes.chunks(PIECE / 8) {
                let edges = match &self.edges {
                    Some(edges) => edges,
                    None => self.edges.insert(edge_indices(pass.gpu())?),
                };
                let corners = pass.scratch(piece.as_flattened())?;
                let count = (piece.len() * EDGES.len()) as u32;
                pass.vertices(corners).indices(edges).draw_indexed(0..count, 0, 0..1);
            }
        }
        Ok(())
    }
}

fn edge_indices(gpu: &Gpu) -> Result<Buffer<u16>> {
    let edges = |first: usize| EDGES.map(|corner| first as u16 + corner);
    let indices: Vec<u16> = (0..PIECE).step_by(8).flat_map(edges).collect();
    Buffer::new(gpu, vk::BufferUsageFlags::INDEX_BUFFER, &indices)
}

fn pipeline(pass: &Pass<'_>, tested: bool, reversed: bool) -> Result<Pipeline> {
    let test = match (tested, reversed) {
        (false, _) => vk::CompareOp::ALWAYS,
        (true, false) => vk::CompareOp::LESS_OR_EQUAL,
        (true, true) => vk::CompareOp::GREATER_OR_EQUAL,
    };
    Pipeline::graphics(shader!("lines.vert"), shader!("lines.frag"))
        .vertex::<LineVertex>()
        .topology(vk::PrimitiveTopology::LINE_LIST)
        .constant("NEAR_DEPTH", f32::from(reversed))
        .depth(test, false)
        .blend(blend::ALPHA)
        .build(pass.gpu(), pass.layout())
}
