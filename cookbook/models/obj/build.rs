//! OBJ corners to indexed primitives.

use earcut::Earcut;
use vck::glam::{Vec2, Vec3};

use super::{
    super::{Primitive, Topology, surface::unit, weld::Welder},
    parse::{Corner, Item, NONE, Piece, Vertices},
};

/// Gives a normal to each corner that lacks one and is in a smoothing group: the mean, by angle, of
/// the group's faces at that position.
pub fn smooth(vertices: &mut Vertices, pieces: &mut [Piece]) {
    let Vertices { positions, normals, .. } = vertices;
    let (given, mut group) = (normals.len(), 0);
    let (mut welder, mut points) = (None, Vec::new());
    for Piece { items, corners } in pieces {
        for item in items {
            let run = match item {
                Item::Run(run) if group != 0 && run.sides >= 3 => run,
                Item::Smoothing(new) => {
                    group = *new;
                    continue;
                }
                _ => continue,
            };
            for face in corners[run.corners.clone()].chunks_mut(run.sides) {
                if face.iter().all(|corner| corner.normal != NONE) {
                    continue;
                }
                let welder = welder.get_or_insert_with(|| Welder::new(positions.len()));
                points.clear();
                points.extend(face.iter().map(|corner| positions[corner.position as usize]));
                let normal = unit(area(&points));
                for (at, corner) in face.iter_mut().enumerate().filter(|it| it.1.normal == NONE) {
                    corner.normal = welder.find_or_add(corner.position, group, || {
                        normals.push(Vec3::ZERO);
                        normals.len() as u32 - 1
                    });
                    let (back, on) = edges(&points, at);
                    let angle = back.angle_between(on);
                    if angle.is_finite() {
                        normals[corner.normal as usize] += normal * angle;
                    }
                }
            }
        }
    }
    normals[given..].iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
}

/// The edges from a corner of a polygon to the one before and the one after.
#[inline]
fn edges(points: &[Vec3], at: usize) -> (Vec3, Vec3) {
    let before = at.checked_sub(1).unwrap_or(points.len() - 1);
    let after = if at + 1 == points.len() { 0 } else { at + 1 };
    (points[before] - points[at], points[after] - points[at])
}

/// A polygon's normal times twice its area. Working from one corner keeps it precise far from the
/// origin.
#[inline]
fn area(points: &[Vec3]) -> Vec3 {
    points[1..].windows(2).map(|pair| (pair[0] - points[0]).cross(pair[1] - points[0])).sum()
}

/// The elements of one object that share a material and a topology.
pub struct Part<'a> {
    pub object: usize,
    pub material: usize,
    pub topology: Topology,
    /// Corners, and how many of them each element has.
    pub runs: Vec<(usize, &'a [Corner])>,
}

impl Part<'_> {
    pub fn build(&self, vertices: &Vertices) -> Primitive {
        let count: usize = self.runs.iter().map(|run| run.1.len()).sum();
        let has_uvs = self.runs.iter().flat_map(|run| run.1).any(|corner| corner.uv != NONE);
        let is_surface = self.topology == Topology::Triangles;
        let mut out = Primitive {
            topology: self.topology,
            material: self.material,
            indices: Vec::with_capacity(count),
            ..Primitive::default()
        };
        let mut welder = Welder::new(count.min(vertices.positions.len()));
        let (mut polygon, mut cutter) = (Vec::new(), Cutter::default());
        let position = |corner: &Corner| vertices.positions[corner.position as usize];
        for element in self.runs.iter().flat_map(|&(sides, corners)| corners.chunks(sides)) {
            let mut flat = None;
            polygon.clear();
            for corner in element {
                let mut add = |normal: Option<Vec3>| {
                    out.positions.push(position(corner));
                    out.normals.extend(normal);
                    if has_uvs {
                        out.uvs[0]
                            .push(*vertices.uvs.get(corner.uv as usize).unwrap_or(&Vec2::ZERO));
                    }
                    let color = vertices.colors.get(corner.position as usize);
                    out.colors.extend(color.map(|color| color.extend(1.0)));
                    out.positions.len() as u32 - 1
                };
                let given = vertices.normals.get(corner.normal as usize).copied();
                let normal = given.filter(|&normal| is_surface && normal != Vec3::ZERO);
                polygon.push(if is_surface && normal.is_none() {
                    add(Some(
                        *flat.get_or_insert_with(|| cutter.face(element.iter().map(position))),
                    ))
                } else {
                    welder.find_or_add(corner.position, [corner.uv, corner.normal], || add(normal))
                });
            }
            if element.len() <= 3 {
                out.indices.extend_from_slice(&polygon);
            } else {
                let normal = flat.unwrap_or_else(|| cutter.face(element.iter().map(position)));
                out.indices.extend(cutter.cut(normal).iter().map(|&corner| polygon[corner]));
            }
        }
        out
    }
}

/// Cuts polygons into triangles, and keeps its memory from one to the next.
#[derive(Default)]
struct Cutter {
    points: Vec<Vec3>,
    corners: Vec<usize>,
    earcut: Earcut<f64>,
}

impl Cutter {
    /// Takes a polygon, and gives its normal.
    fn face(&mut self, points: impl Iterator<Item = Vec3>) -> Vec3 {
        self.points.clear();
        self.points.extend(points);
        unit(area(&self.points))
    }

    /// The corners of that polygon's triangles, which wind as it does.
    fn cut(&mut self, normal: Vec3) -> &[usize] {
        let Self { points, corners, earcut } = self;
        let sides = points.len();
        let bends_out = |at| {
            let (back, on) = edges(points, at);
            on.cross(back).dot(normal) >= 0.0
        };
        corners.clear();
        // A fan from its one dent, if it has any, covers a quad.
        let dent = (0..sides).find(|&at| !bends_out(at));
        if dent.is_none() || sides == 4 {
            let hub = dent.unwrap_or(0);
            let fan =
                (1..sides - 1).flat_map(|at| [hub, (hub + at) % sides, (hub + at + 1) % sides]);
            corners.extend(fan);
            return corners;
        }
        let (across, up) = normal.any_orthonormal_pair();
        let flat = points.iter().map(|point| point - points[0]);
        earcut.earcut(flat.map(|it| [it.dot(across), it.dot(up)].map(f64::from)), &[], corners);
        for triangle in corners.as_chunks_mut::<3>().0 {
            if area(&triangle.map(|corner| points[corner])).dot(normal) < 0.0 {
                triangle.swap(1, 2);
            }
        }
        corners
    }
}
