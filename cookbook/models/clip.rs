//! Animations, as key frames.

use std::sync::Arc;

/// One animation, such as a walk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// Its name. One that has none in the file is `animation N`, counting from 0.
    pub name: String,
    /// The time of its last key, in seconds.
    pub duration: f32,
    /// What it moves.
    pub channels: Vec<Channel>,
}

/// The keys of one property of one node.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The node.
    pub node: usize,
    /// What changes.
    pub property: Property,
    /// How it gets from key to key.
    pub interpolation: Interpolation,
    /// The time of each key, in order. There is at least one. Channels often share them.
    pub times: Arc<[f32]>,
    /// The numbers of each key in turn. A cubic key is an in-tangent, a value and an out-tangent.
    pub values: Vec<f32>,
}

/// What a [`Channel`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Three numbers.
    Translation,
    /// A quaternion, as x, y, z and w.
    Rotation,
    /// Three numbers.
    Scale,
    /// One number for each morph target.
    Weights,
}

/// How a [`Channel`] gets from key to key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds each value until the next key.
    Step,
    /// At a steady rate, and for rotations along the shorter arc.
    Linear,
    /// Along a Hermite spline.
    Cubic,
}

impl Channel {
    /// How many numbers `values` must hold, on a node with this many morph targets.
    pub fn expected_values(&self, targets: usize) -> usize {
        let width = match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => targets,
        };
        self.times.len() * width * if self.interpolation == Interpolation::Cubic { 3 } else { 1 }
    }
}
