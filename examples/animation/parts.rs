//! A model's primitives on the GPU, with just enough material to tell what they are.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    animation::{Deformer, RestMesh},
    models::{Alpha, Model, Primitive},
};

/// What animation leaves alone, and so all characters share.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
pub struct Surface {
    color: Vec4,
    uv: Vec2,
}

/// One primitive of one node.
pub struct Part {
    pub node: usize,
    pub skin: Option<usize>,
    pub rest: RestMesh,
    pub surface: Mesh<Surface>,
    pub texture: (Image, Sampler),
    pub cutoff: f32,
}

/// The triangles of the default scene.
pub fn upload(gpu: &Gpu, deformer: &mut Deformer, model: &Model) -> Result<Vec<Part>> {
    let white = Picture::from_fn(UVec2::ONE, |_| [255; 4]).to_texture(gpu)?;
    let images: Vec<Image> =
        model.images.iter().map(|image| image.picture.to_texture(gpu)).collect::<Result<_>>()?;
    let mut parts = Vec::new();
    for node in model.scene_nodes(model.default_scene) {
        let primitives = model.nodes[node].mesh.iter().flat_map(|&it| &model.meshes[it].primitives);
        for primitive in primitives.filter(|primitive| primitive.triangles() > 0) {
            let material = &model.materials[primitive.material];
            let map = material.base_color_texture;
            let sampler = Sampler::new(gpu, map.map_or(SamplerInfo::LINEAR, |map| map.sampler))?;
            parts.push(Part {
                node,
                skin: model.nodes[node].skin.filter(|_| !primitive.joints.is_empty()),
                rest: deformer.add(primitive)?,
                surface: Mesh::new(gpu, &surface(model, primitive))?,
                texture: (map.map_or(&white, |map| &images[map.image]).clone(), sampler),
                cutoff: match material.alpha {
                    Alpha::Opaque => 0.0,
                    Alpha::Mask(cutoff) => cutoff,
                    Alpha::Blend => 0.5,
                },
            });
        }
    }
    Ok(parts)
}

fn surface(model: &Model, primitive: &Primitive) -> Geometry<Surface> {
    let material = &model.materials[primitive.material];
    let vertex = |at: usize| Surface {
        color: material.base_color * primitive.colors.get(at).unwrap_or(&Vec4::ONE),
        uv: (material.base_color_texture)
            .and_then(|map| {
                Some(map.transform.transform_point2(*primitive.uvs[map.uv_set].get(at)?))
            })
            .unwrap_or_default(),
    };
    let vertices = (0..primitive.positions.len()).map(vertex).collect();
    Geometry { vertices, indices: primitive.indices.clone() }
}
