//! Materials: glTF's metallic-roughness model, Blinn-Phong and unlit, with maps and shaders of your
//! own, and image-based lighting.

pub mod ibl;
mod info;
mod record;
mod shared;

use vck::prelude::*;

pub use self::{
    info::{Alpha, Hooks, MaterialInfo, MaterialShader, Shading, Texture},
    record::MaterialRecord,
    shared::Material,
};

/// `materials.glsl`: `Surface` and `surface_light`, and the `materials` buffer of
/// [`MaterialRecord`]s with `material_apply`.
pub const GLSL: Shader = shader!("materials.glsl");
