//! Draws every entity that has a [`Terrain`].

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use vck::prelude::*;

use super::{ObjectKind, SceneView, Stage, StageKind, StagePipeline, StageShaders};
use crate::{
    scene::{Entity, Scene},
    terrain::{self, Terrain, TerrainMesh},
};

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Push {
    entity: u32,
}

pub(super) struct Terrains {
    pipeline: StagePipeline,
    /// By entity index, with whether each casts shadows.
    meshes: BTreeMap<u32, (TerrainMesh, bool)>,
}

impl Default for Terrains {
    fn default() -> Self {
        let shaders = StageShaders {
            vertex: terrain::VERTEX,
            fragment: shader!("terrain.frag"),
            cuts_holes: false,
        };
        // Both sides are drawn, so that hills cast shadows from the edge of the map too.
        Self { pipeline: StagePipeline::new(shaders, TerrainMesh::inputs), meshes: BTreeMap::new() }
    }
}

impl ObjectKind for Terrains {
    fn prepare(&mut self, commands: &mut Commands, scene: &Scene, view: &SceneView) -> Result<()> {
        let mut old = std::mem::take(&mut self.meshes);
        for (entity, terrain) in &mut scene.query::<(Entity, &Terrain)>() {
            let mut placed = || -> Result<TerrainMesh> {
                let kept = old.remove(&entity.id());
                let mut mesh = match (kept, self.meshes.values().chain(old.values()).next()) {
                    (Some((mesh, _)), _) => mesh,
                    (None, Some((other, _))) => other.sibling(terrain)?,
                    (None, None) => TerrainMesh::new(commands.gpu(), terrain)?,
                };
                mesh.update(terrain)?;
                mesh.place(scene.settled_transform(entity.id()).into(), view.eye())?;
                Ok(mesh)
            };
            let mesh = placed().with_context(|| format!("in the terrain of {entity:?}"))?;
            self.meshes.insert(entity.id(), (mesh, terrain.casts_shadows));
        }
        Ok(())
    }

    fn draw(&mut self, pass: &mut Pass<'_>, stage: &Stage<'_>) -> Result<()> {
        if self.meshes.is_empty() || stage.kind() == StageKind::Transparent {
            return Ok(());
        }
        self.pipeline.bind(pass, stage)?;
        for (&entity, (mesh, casts_shadows)) in &self.meshes {
            if stage.kind() != StageKind::Shadow {
                mesh.draw(pass.push(&Push { entity }), stage.view_projection())?;
            } else if *casts_shadows {
                mesh.draw_shadow(pass, stage.view_projection())?;
            }
        }
        Ok(())
    }
}
