//! The pipelines that materials and meshes call for. Each has only the code that it needs.

use rustc_hash::FxHashMap;
use vck::prelude::*;

use super::{StagePipeline, StageShaders};
use crate::{
    bindless::TextureTable,
    indirect::Instance,
    materials::{Alpha, MaterialInfo, MaterialShader, Shading},
    mesh_pool::{Has, MeshData, Topology},
};

/// The settings of a material that choose its pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Look {
    shading: Shading,
    pub alpha: Alpha,
    double_sided: bool,
    textured: bool,
    normal_mapped: bool,
    pub shader: Option<MaterialShader>,
}

impl Look {
    pub fn of(info: &MaterialInfo) -> Self {
        Self {
            shading: info.shading,
            alpha: info.alpha,
            double_sided: info.double_sided,
            textured: info.maps().iter().any(|map| map.is_some()),
            normal_mapped: info.normal_map.is_some(),
            shader: info.shader.clone(),
        }
    }
}

pub(super) struct Variant {
    pub look: Look,
    pub pipeline: StagePipeline,
    pub textured: bool,
}

/// Each is a group of `indirect`, numbered by its place here.
#[derive(Default)]
pub(super) struct Variants {
    pub list: Vec<Variant>,
    group_of: FxHashMap<(Look, Has, Topology), u32>,
}

impl Variants {
    pub fn group(&mut self, look: &Look, mesh: &MeshData, textures: Option<&TextureTable>) -> u32 {
        let has = Has { tangents: mesh.has().tangents && look.normal_mapped, ..mesh.has() };
        let group =
            self.group_of.entry((look.clone(), has, mesh.topology())).or_insert_with(|| {
                let textures = textures.filter(|_| look.textured).cloned();
                let (textured, pipeline) =
                    (textures.is_some(), pipeline(look, has, mesh.topology(), textures));
                self.list.push(Variant { look: look.clone(), pipeline, textured });
                self.list.len() as u32 - 1
            });
        *group
    }
}

fn pipeline(
    look: &Look,
    has: Has,
    topology: Topology,
    textures: Option<TextureTable>,
) -> StagePipeline {
    let hooks = look.shader.as_ref().map(|shader| shader.hooks().clone()).unwrap_or_default();
    let lit = look.shading != Shading::Unlit && has.normals;
    let switches = [
        ("UNLIT", !lit),
        ("BLINN_PHONG", look.shading == Shading::BlinnPhong),
        ("MASK", look.alpha == Alpha::Mask),
        ("BLEND", look.alpha == Alpha::Blend),
        ("DOUBLE_SIDED", look.double_sided),
        ("TEXTURED", look.textured),
        ("NORMAL_MAPPED", look.normal_mapped && lit),
        ("TANGENTS", has.tangents),
        ("COLORS", has.colors),
        ("POINTS", topology == Topology::Points),
        ("VERTEX_HOOK", hooks.vertex.is_some()),
        ("SURFACE_HOOK", hooks.surface.is_some()),
    ];
    let stage = |shader: Shader, hook: Option<Shader>| {
        let on = switches.iter().filter(|(_, on)| *on);
        let shader = on.fold(shader, |shader, (name, _)| shader.define(name, 1));
        // An include cannot take its name from a macro, so a one-line file stands between.
        match hook {
            Some(hook) => shader
                .include(Shader::new("material_hook.glsl", format!("#include <{}>\n", hook.name())))
                .include(hook),
            None => shader,
        }
    };
    let shaders = StageShaders {
        vertex: stage(shader!("mesh.vert"), hooks.vertex),
        fragment: stage(shader!("mesh.frag"), hooks.surface),
        cuts_holes: look.alpha == Alpha::Mask,
    };
    let cull = if look.double_sided { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
    StagePipeline::new(shaders, move |builder| {
        let builder =
            builder.vertex::<Vec3>().instance::<Instance>().topology(topology.into()).cull(cull);
        match &textures {
            Some(table) => builder.set_layout(1, table.layout()),
            None => builder,
        }
    })
}
