//! The few shapes that everything in the room is made from.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use vck::prelude::*;

/// Joins vertices in columns from left to right and rows from the top, as seen from the front.
fn grid(size: UVec2, vertex: impl Fn(UVec2) -> Vertex) -> Geometry {
    let cells = |size: UVec2| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)));
    let quad = |at: UVec2| [0, size.x, 1, 1, size.x, size.x + 1].map(|i| at.y * size.x + at.x + i);
    Geometry {
        vertices: cells(size).map(vertex).collect(),
        indices: cells(size - 1).flat_map(quad).collect(),
    }
}

/// A smooth surface, from a point for each pair of texture coordinates.
pub fn sheet(steps: UVec2, point: impl Fn(Vec2) -> Vec3) -> Geometry {
    grid(steps + 1, |at| {
        let uv = at.as_vec2() / steps.as_vec2();
        // Just inside the edge, where a pole or a tip still has a direction.
        let inside = uv.clamp(Vec2::splat(0.004), Vec2::splat(0.996));
        let slope = |way: Vec2| point(inside + way * 0.003) - point(inside - way * 0.003);
        let normal = slope(Vec2::Y).cross(slope(Vec2::X)).normalize_or(Vec3::Y);
        Vertex { position: point(uv), normal, uv }
    })
}

/// A box with round edges: the eighths of a ball, moved apart.
pub fn rounded_box(size: Vec3, radius: f32) -> Geometry {
    let arc = if radius > 0.015 { 8 } else { 3 };
    let angle = |at: u32| ((at / arc) as f32 + (at % arc) as f32 / (arc - 1) as f32) * FRAC_PI_2;
    grid(uvec2(4 * arc + 1, 2 * arc + 2), |at| {
        let (column, row) = (at.x % (4 * arc), at.y.clamp(1, 2 * arc) - 1);
        let ((sin, cos), (ring, height)) = (angle(column).sin_cos(), angle(row).sin_cos());
        let normal = vec3(sin * ring, height, cos * ring);
        let (x, z) = [(1.0, 1.0), (1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0)][(column / arc) as usize];
        // The first and last rows close the top and the bottom.
        let spread = if at.y == row + 1 { 1.0 } else { 0.0 };
        let corner = vec3(x * spread, if row < arc { 1.0 } else { -1.0 }, z * spread);
        Vertex {
            position: normal * radius + corner * (size / 2.0 - radius),
            normal,
            uv: Vec2::ZERO,
        }
    })
}

/// Turns an outline of radii and heights, from the top down, about Y. Its corners are rounded.
pub fn lathe(outline: &[(f32, f32)]) -> Geometry {
    let last = outline.len() - 1;
    let knot = |at: f32| Vec2::from(outline[(at.max(0.0) as usize).min(last)]);
    sheet(uvec2(40, 4 * (last as u32 + 1)), |uv| {
        // A quadratic B-spline, with its ends doubled.
        let along = uv.y * (last + 1) as f32;
        let (at, t) = (along.floor(), along.fract());
        let (before, here, after) = (knot(at - 1.0), knot(at), knot(at + 1.0));
        let point = before.midpoint(here).lerp(here, t).lerp(here.lerp(here.midpoint(after), t), t);
        let (sin, cos) = (uv.x * TAU).sin_cos();
        vec3(point.x * sin, point.y, point.x * cos)
    })
}

/// A round rod that tapers between two points.
pub fn rod(from: Vec3, to: Vec3, radii: [f32; 2]) -> Geometry {
    let turn = Quat::from_rotation_arc(Vec3::NEG_Y, (to - from).normalize());
    sheet(uvec2(12, 1), |uv| {
        let (sin, cos) = (uv.x * TAU).sin_cos();
        from.lerp(to, uv.y) + turn * vec3(sin, 0.0, cos) * (radii[0] + (radii[1] - radii[0]) * uv.y)
    })
}

/// A square cushion that faces +Z.
pub fn pillow(side: f32) -> Geometry {
    sheet(uvec2(48, 24), |uv| {
        let ((x, front), (full, y)) = ((uv.x * TAU).sin_cos(), (uv.y * PI).sin_cos());
        let depth = 0.19 * front * full * (1.0 + 0.3 * (x * x + y * y));
        side * vec3(x * (0.5 - 0.045 * full * full), y * (0.5 - 0.06 * front * front), depth)
    })
}

/// A leaf that grows along +Z and droops.
pub fn leaf(length: f32) -> Geometry {
    sheet(uvec2(6, 12), |uv| {
        let width = (PI * uv.y.powf(0.85)).sin().max(0.0).powf(0.7);
        let x = (uv.x - 0.5) * 0.58 * width;
        let y = 0.9 * x * x - 0.35 * uv.y * uv.y + 0.08 * x * (14.0 * uv.y).sin();
        length * vec3(x, y, uv.y)
    })
}
