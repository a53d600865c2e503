//! Draws every entity that has a [`Water`], and the scene that it reflects.

use anyhow::{Context, Result};
use vck::prelude::*;

use super::{
    Canvas, Renderer, SceneView, Stage, StageKind, StagePipeline, StageShaders, extract::OPAQUE,
    frame::draw_kinds, lazy::made, sky, transparent,
};
use crate::{
    frustum_culling::Aabb,
    indirect::View,
    scene::{Entity, Scene},
    water::{self, Mirror, PlacedWater, Water, WaterSurface},
};

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Push {
    entity: u32,
}

pub(super) struct Waters {
    pipeline: StagePipeline,
    /// Made when water first comes into view.
    surface: Option<WaterSurface>,
    /// Those in view and their entities' indices, sorted so that one level needs one reflection.
    seen: Vec<(PlacedWater, u32)>,
    eye: Vec3,
}

impl Default for Waters {
    fn default() -> Self {
        let shaders = StageShaders {
            vertex: water::VERTEX,
            fragment: shader!("water.frag"),
            cuts_holes: false,
        };
        let pipeline = StagePipeline::new(shaders, |builder| builder);
        Self { pipeline, surface: None, seen: Vec::new(), eye: Vec3::ZERO }
    }
}

impl Waters {
    /// Finds the water in a view.
    pub fn cull(&mut self, scene: &Scene, view: &SceneView) -> Result<()> {
        self.seen.clear();
        self.eye = view.eye();
        for (entity, water) in &mut scene.query::<(Entity, &Water)>() {
            let placed = PlacedWater::new(water, scene.settled_transform(entity.id()).into())
                .with_context(|| format!("in the water of {entity:?}"))?;
            if placed.is_seen(view.view_projection()) {
                self.seen.push((placed, entity.id()));
            }
        }
        self.seen.sort_by(|a, b| a.0.level().total_cmp(&b.0.level()));
        Ok(())
    }

    pub fn any_seen(&self) -> bool {
        !self.seen.is_empty()
    }

    /// Whether a box is wholly on the far side of some water, and so is seen through it.
    pub fn covers(&self, object: Aabb) -> bool {
        self.seen.iter().any(|(water, _)| {
            let (Aabb { min, max }, level) = (water.bounds(), water.level());
            let beyond =
                if self.eye.y > level { object.max.y < level } else { object.min.y > level };
            let center = object.center().with_y(level);
            beyond && center.clamp(min, max) == center
        })
    }

    pub fn draw_for_picking(&self, pass: &mut Pass<'_>, stage: &Stage<'_>) -> Result<()> {
        for &(ref water, entity) in &self.seen {
            self.pipeline.bind(pass, stage)?;
            water.draw_flat(pass.push(&Push { entity }), stage.view_projection());
        }
        Ok(())
    }
}

impl Renderer {
    /// Draws the water in view over the canvas, and leaves that unresolved.
    pub(super) fn draw_water(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        view: &SceneView,
        canvas: &Canvas,
    ) -> Result<()> {
        if !self.waters.any_seen() {
            return Ok(());
        }
        made(&mut self.waters.surface, || WaterSurface::new(&self.gpu))?.begin(
            commands,
            (canvas.color(), canvas.depth()),
            (view.view, view.projection),
            scene.time(),
        )?;
        for (water, _) in self.waters.seen.clone() {
            if let Some(mirror) =
                self.waters.surface.as_mut().expect("it was made").mirror(&water)?
            {
                self.draw_reflection(commands, scene, view, &mirror)?;
            }
            let Waters { pipeline, surface, .. } = &self.waters;
            let stage = Stage::new(StageKind::Opaque, scene, view, &self.lighting);
            commands.pass(canvas.pass("water").unresolved(), |pass| {
                pipeline.bind(pass, &stage)?;
                surface.iter().try_for_each(|surface| surface.draw(pass, &water))
            })?;
        }
        Ok(())
    }

    /// The mirror keeps the main view's shadow maps, fog and levels of detail.
    fn draw_reflection(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        main: &SceneView,
        mirror: &Mirror,
    ) -> Result<()> {
        let view = SceneView { view: mirror.view, projection: mirror.projection, id: main.id };
        let (view_projection, phase) = (mirror.view_projection, self.culling.without_occlusion());
        let Self { extracted, kinds, lighting, culler, .. } = self;
        lighting.look(commands, scene, &view)?;
        let seen = View { reversed_depth: true, layers: OPAQUE, ..View::new(view_projection) };
        culler.cull(commands, &extracted.objects, &seen, phase)?;
        let stage =
            Stage { view_projection, ..Stage::new(StageKind::Opaque, scene, &view, lighting) };
        commands.pass(mirror.pass(scene.environment.background), |pass| {
            extracted.draw(pass, &stage, culler)?;
            draw_kinds(kinds, pass, &stage)?;
            sky::draw(pass, &stage)?;
            let blended = Stage { kind: StageKind::Transparent, ..stage };
            transparent::draw(pass, &blended, extracted, |_| true)?;
            draw_kinds(kinds, pass, &blended)
        })?;
        lighting.look(commands, scene, main)
    }
}
