//! A box around a posed mesh, without visiting its vertices.

use std::collections::BTreeMap;

use vck::glam::{Mat4, Vec3};

use crate::models::{Bounds, MorphTarget, Primitive};

/// A box for each joint and morph target of a primitive, from which that of any pose follows.
#[derive(Clone, Debug)]
pub struct PosedBounds {
    rest: Bounds,
    /// Around the resting vertices that each joint has any hold on.
    joints: Vec<(usize, Bounds)>,
    targets: Vec<Target>,
}

#[derive(Clone, Debug)]
struct Target {
    /// Around what it adds to the vertices.
    moves: Bounds,
    /// Around the vertices at weight 1.
    shape: Bounds,
}

impl PosedBounds {
    /// Measures a primitive. Share the result between all its instances.
    pub fn new(primitive: &Primitive) -> Self {
        let mut joints = BTreeMap::<usize, Bounds>::new();
        let vertices = primitive.positions.iter().zip(&primitive.joints).zip(&primitive.weights);
        for ((&position, held), weights) in vertices {
            for (&joint, _) in held.iter().zip(weights.to_array()).filter(|it| it.1 > 0.0) {
                let bounds = joints.entry(joint.into()).or_default();
                *bounds = bounds.union(Bounds::of([position]));
            }
        }
        let target = |target: &MorphTarget| {
            let moves = (0..primitive.positions.len())
                .map(|at| target.positions.get(at).copied().unwrap_or_default());
            let shape = moves.clone().zip(&primitive.positions).map(|(by, rest)| rest + by);
            Target { moves: Bounds::of(moves), shape: Bounds::of(shape) }
        };
        Self {
            rest: Bounds::of(primitive.positions.iter().copied()),
            joints: joints.into_iter().collect(),
            targets: primitive.targets.iter().map(target).collect(),
        }
    }

    /// A box around every vertex that a [`Job`](super::Job) with these joints and weights writes.
    ///
    /// A skinned vertex is a weighted mean of points that each lie in one joint's box, so it lies in
    /// the box around them all.
    pub fn posed(&self, joints: &[Mat4], weights: &[f32]) -> Bounds {
        let targets = self.targets.iter().zip(weights.iter().copied());
        let moves = sum(targets.clone().map(|(target, weight)| (target.moves, weight)));
        let morphed = |bounds: &Bounds| sum([(*bounds, 1.0), (moves, 1.0)]);
        if joints.is_empty() || self.joints.is_empty() {
            // A morph is also a mix of whole shapes, which is the closer fit when they shrink it.
            let rest = (self.rest, 1.0 - targets.clone().map(|it| it.1).sum::<f32>());
            let mixed = sum(targets.map(|(target, weight)| (target.shape, weight)).chain([rest]));
            let moved = morphed(&self.rest);
            // Rounding may leave a flat mesh's two boxes just apart.
            return Bounds::of([mixed.min.max(moved.min), mixed.max.min(moved.max)]);
        }
        (self.joints.iter())
            .filter_map(|(joint, bounds)| Some(morphed(bounds).transformed(joints.get(*joint)?)))
            .fold(Bounds::EMPTY, Bounds::union)
    }
}

/// The box around all weighted sums of one point from each box.
fn sum(terms: impl IntoIterator<Item = (Bounds, f32)>) -> Bounds {
    terms.into_iter().fold(Bounds::of([Vec3::ZERO]), |sum, (bounds, weight)| {
        let (a, b) = (bounds.min * weight, bounds.max * weight);
        Bounds { min: sum.min + a.min(b), max: sum.max + a.max(b) }
    })
}
