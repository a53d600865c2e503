//! MikkTSpace tangents, on all cores.
//!
//! A corner's tangent follows from the triangles that meet at its position. So the corners are cut
//! into pieces by position, and each piece is worked out from the triangles that touch it. That also
//! bounds MikkTSpace's search of all triangles for each one that has no area.

use anyhow::Result;
use bevy_mikktspace::{Geometry, TangentSpace};
use rayon::prelude::*;
use vck::glam::{Vec2, Vec3, Vec4};

use super::{Bounds, Primitive, job::Job};

/// The most corners in a piece, unless they all lie at one point.
const PIECE: usize = 8192;

/// The tangent at each of the primitive's indices.
pub(super) fn of_corners(job: &Job<'_>, primitive: &Primitive, uv_set: usize) -> Result<Vec<Vec4>> {
    let count = primitive.indices.len();
    job.charge::<Vec4>(count)?;
    let pieces = cut(primitive, (0..count as u32).collect());
    let solved = pieces.par_iter().map(|corners| {
        job.advance(0.0)?;
        solve(primitive, &primitive.uvs[uv_set], corners)
    });
    let mut tangents = vec![Vec4::ZERO; count];
    for (corners, solved) in pieces.iter().zip(solved.collect::<Result<Vec<_>>>()?) {
        corners.iter().zip(solved).for_each(|(&at, tangent)| tangents[at as usize] = tangent);
    }
    Ok(tangents)
}

/// Halves rising corners across their longest side, until they are few enough. Corners at one point
/// stay together, and each piece still rises.
fn cut(primitive: &Primitive, corners: Vec<u32>) -> Vec<Vec<u32>> {
    if corners.len() <= PIECE {
        return vec![corners];
    }
    let position = |&corner: &u32| primitive.positions[primitive.indices[corner as usize] as usize];
    let axis = Bounds::of(corners.iter().step_by(61).map(position)).size().max_position();
    // The other axes break ties. With these bits flipped, integers sort as their floats do.
    let key = |corner: &u32| {
        let bits = position(corner).to_array().map(f32::to_bits);
        let ordered = bits.map(|it| it ^ ((it.cast_signed() >> 31).cast_unsigned() | 1 << 31));
        (0..3).fold(0, |key, turn| key << 32 | u128::from(ordered[(axis + turn) % 3]))
    };
    let middle =
        *corners.iter().map(key).collect::<Vec<_>>().select_nth_unstable(corners.len() / 2).1;
    let mut sides: [Vec<u32>; 3] = Default::default();
    for corner in corners {
        sides[(key(&corner).cmp(&middle) as isize + 1) as usize].push(corner);
    }
    let [below, at, above] = sides;
    let (below, above) = rayon::join(|| cut(primitive, below), || cut(primitive, above));
    below.into_iter().chain([at]).chain(above).collect()
}

/// The tangents of the corners of one piece.
fn solve(primitive: &Primitive, uvs: &[Vec2], corners: &[u32]) -> Result<Vec<Vec4>> {
    let faces = || corners.chunk_by(|a, b| a / 3 == b / 3);
    let (triangles, _) = primitive.indices.as_chunks();
    let triangles: Vec<[u32; 3]> = faces().map(|face| triangles[face[0] as usize / 3]).collect();
    let tangents = vec![[Vec4::ZERO; 3]; triangles.len()];
    let mut piece = Piece { primitive, uvs, triangles, tangents };
    bevy_mikktspace::generate_tangents(&mut piece)?;
    let own = faces().zip(piece.tangents);
    Ok(own.flat_map(|(face, all)| face.iter().map(move |&at| all[at as usize % 3])).collect())
}

struct Piece<'a> {
    primitive: &'a Primitive,
    uvs: &'a [Vec2],
    triangles: Vec<[u32; 3]>,
    tangents: Vec<[Vec4; 3]>,
}

impl Geometry for Piece<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.primitive.positions[self.triangles[face][corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.primitive.normals[self.triangles[face][corner] as usize].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace has v run up the image.
        let uv = self.uvs[self.triangles[face][corner] as usize];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let found = space.map_or(Vec4::W, |space| space.tangent_encoded().into());
        let normal = Vec3::from(self.normal(face, corner));
        let across = found.truncate().reject_from_normalized(normal).try_normalize();
        let across = across.unwrap_or_else(|| normal.any_orthonormal_vector());
        self.tangents[face][corner] = across.extend(found.w);
    }
}
