//! Frustum and occlusion culling in compute, into a few indirect draws.

mod cull;
mod objects;
mod pyramid;
mod table;

use vck::prelude::*;

pub use self::{
    cull::{Culler, Instance, Phase, View},
    objects::{Object, ObjectId, Objects},
    table::Table,
};

/// `indirect_model` and `indirect_normal_matrix`, for vertex shaders.
pub const GLSL: Shader = shader!("indirect.glsl");
