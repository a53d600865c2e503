//! A material as shaders read it.

use anyhow::{Result, ensure};
use vck::prelude::*;

use super::{MaterialInfo, Texture};

#[repr(C)]
#[derive(Clone, Copy, Debug, Layout)]
struct Map {
    /// The columns of the transform of its coordinates.
    matrix: Vec4,
    offset: Vec2,
    uv_set: u32,
    texture: u32,
}

/// An element of the `materials` buffer of [`GLSL`](super::GLSL). What a plain material needs
/// comes first, in one cache line.
#[repr(C)]
#[derive(Clone, Copy, Debug, Layout)]
pub struct MaterialRecord {
    base_color: Vec4,
    emissive: Vec3,
    roughness: f32,
    specular: Vec3,
    metallic: f32,
    shininess: f32,
    alpha_cutoff: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    parameters: [Vec4; 2],
    maps: [Map; 8],
}

impl MaterialRecord {
    /// The record of a material. `index` gives the place of each texture in the bindless table.
    pub fn new(
        info: &MaterialInfo,
        mut index: impl FnMut(&Texture) -> Result<u32>,
    ) -> Result<Self> {
        let mut maps =
            [Map { matrix: Vec4::ZERO, offset: Vec2::ZERO, uv_set: 0, texture: u32::MAX }; 8];
        for (map, texture) in maps.iter_mut().zip(info.maps()) {
            if let Some(texture @ &Texture { uv_set, transform, .. }) = texture.as_ref() {
                ensure!(
                    uv_set < 2,
                    "a texture follows UV set {uv_set}, but meshes have only 0 and 1"
                );
                let matrix = transform.matrix2.to_cols_array().into();
                *map =
                    Map { matrix, offset: transform.translation, uv_set, texture: index(texture)? };
            }
        }
        Ok(Self {
            base_color: info.base_color,
            emissive: info.emissive,
            roughness: info.roughness,
            specular: info.specular,
            metallic: info.metallic,
            shininess: info.shininess,
            alpha_cutoff: info.alpha_cutoff,
            normal_scale: info.normal_scale,
            occlusion_strength: info.occlusion_strength,
            parameters: info.parameters,
            maps,
        })
    }
}
