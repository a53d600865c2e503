//! The order of a frame.

use anyhow::Result;
use vck::prelude::*;

use super::{
    Canvas, Culling, ObjectKind, Point, Renderer, SceneView, Stage, StageKind,
    extract::{CASTER, Extracted, OPAQUE, PICKABLE},
    lazy::cached,
    sky, transparent,
};
use crate::{
    indirect::{Phase, View},
    post::{Post, PostSettings},
    scene::Scene,
};

/// With fewer triangles, the depth pyramid costs more than drawing them all.
const WORTH_OCCLUDING: u64 = 250_000;

impl Renderer {
    /// Draws a scene from any view into any target with colour. It may be called several times a
    /// frame. Afterwards the target's depth, if it has any, is reversed: 1 is near.
    pub fn draw_view(
        &mut self,
        commands: &mut Commands,
        scene: &mut Scene,
        view: &SceneView,
        target: &Target,
    ) -> Result<()> {
        // --8<-- [start:order]
        self.extract(commands, scene)?;
        self.lighting.update(commands, scene, view)?;
        self.kinds.iter_mut().try_for_each(|kind| kind.prepare(commands, scene, view))?;
        self.draw_shadows(commands, scene, view)?;
        let post = &scene.environment.post;
        let canvas = self.canvases.get(&self.gpu, target, post.needs_image())?;
        self.draw_objects(commands, scene, view, &canvas)?;
        if post.needs_image() {
            self.draw_post(commands, post, view, &canvas, target)?;
        }
        self.draw_pick(commands, scene, view, target.size())?;
        // --8<-- [end:order]
        self.incomplete = false;
        Ok(())
    }

    /// Brings the GPU's copy of the scene up to date.
    fn extract(&mut self, commands: &mut Commands, scene: &mut Scene) -> Result<()> {
        if self.counts.collect(commands) | std::mem::replace(&mut self.incomplete, true) {
            // Some uploads may never have run, so nothing on the GPU can be trusted.
            self.extracted = Extracted::new(&self.gpu)?;
            self.lighting = Default::default();
        }
        commands.scope("extract", |commands| {
            self.extracted.update(commands, scene)?;
            self.extracted.objects.upload(commands, &self.extracted.pool)
        })?;
        if self.extracted.changes.everything {
            self.picker.reset();
        }
        self.picker.update(commands, scene, &self.extracted.changes.restyled);
        Ok(())
    }

    fn draw_shadows(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        view: &SceneView,
    ) -> Result<()> {
        let Self { extracted, kinds, lighting, culler, .. } = self;
        for map in lighting.shadow_views() {
            let view_projection = map.view_projection;
            let stage = Stage { kind: StageKind::Shadow, view_projection, scene, view, lighting };
            let casters =
                View { planes: Some(map.planes), layers: CASTER, ..View::new(view_projection) };
            let phase = if self.culling == Culling::Off { Phase::Unculled } else { Phase::Frustum };
            culler.cull(commands, &extracted.objects, &casters, phase)?;
            commands.pass(map.pass(), |pass| {
                extracted.draw(pass, &stage, culler)?;
                draw_kinds(kinds, pass, &stage)
            })?;
        }
        Ok(())
    }

    fn draw_post(
        &mut self,
        commands: &mut Commands,
        settings: &PostSettings,
        view: &SceneView,
        canvas: &Canvas,
        target: &Target,
    ) -> Result<()> {
        let post = cached(&mut self.posts, view.id, || Post::new(&self.gpu))?;
        // The canvas is exposed already, which keeps a bright sun within a half float.
        post.prepare(commands, &PostSettings { exposure: 1.0, ..*settings }, canvas.color())?;
        let info = target.pass("post", Load::DontCare);
        let info = target.depth().into_iter().fold(info, PassInfo::read_only_depth);
        commands.pass(info, |pass| post.draw(pass))
    }

    /// Solid objects, the sky, and blended objects, in as few passes as will do.
    fn draw_objects(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        view: &SceneView,
        canvas: &Canvas,
    ) -> Result<()> {
        let Self { extracted, kinds, passes, lighting, .. } = self;
        let opaque = Stage {
            kind: StageKind::Opaque,
            view_projection: view.view_projection(),
            scene,
            view,
            lighting,
        };
        let blended = Stage { kind: StageKind::Transparent, ..opaque };
        let seen =
            View { reversed_depth: true, layers: OPAQUE, ..View::new(opaque.view_projection) };
        let culler = cached(&mut self.view_cullers, view.id, || self.culler.sibling(&self.gpu))?;
        let first = match self.culling {
            Culling::Off => Phase::Unculled,
            Culling::Auto if extracted.objects.triangles() < WORTH_OCCLUDING => Phase::Frustum,
            Culling::Frustum => Phase::Frustum,
            Culling::Occlusion | Culling::Auto => Phase::Early,
        };

        culler.cull(commands, &extracted.objects, &seen, first)?;
        let mut counts = vec![culler.read_count(commands)?];
        let mut info = canvas.first_pass("opaque", scene.environment.background);
        let occluding = matches!(first, Phase::Early);
        if occluding {
            // What was seen last time hides most of the rest, which is tested against its depth.
            commands.pass(info.unresolved(), |pass| {
                extracted.draw(pass, &opaque, culler)?;
                draw_kinds(kinds, pass, &opaque)
            })?;
            culler.cull(commands, &extracted.objects, &seen, Phase::Late(canvas.depth()))?;
            counts.push(culler.read_count(commands)?);
            info = canvas.pass("opaque, late");
        }
        self.counts.push(counts);

        let interrupted = passes.iter().any(|(point, _)| *point == Point::AfterOpaque);
        let draw_blended = |pass: &mut Pass<'_>, kinds: &mut [Box<dyn ObjectKind>]| {
            transparent::draw(pass, &blended, extracted)?;
            draw_kinds(kinds, pass, &blended)
        };
        commands.pass(info, |pass| {
            extracted.draw(pass, &opaque, culler)?;
            if !occluding {
                draw_kinds(kinds, pass, &opaque)?;
            }
            sky::draw(pass, &opaque)?;
            if interrupted { Ok(()) } else { draw_blended(pass, kinds) }
        })?;
        let mut run = |commands: &mut Commands, at: Point, stage: &Stage<'_>| {
            passes
                .iter_mut()
                .filter(|(point, _)| *point == at)
                .try_for_each(|(_, pass)| pass(commands, canvas, stage))
        };
        if interrupted {
            run(commands, Point::AfterOpaque, &opaque)?;
            commands.pass(canvas.pass("transparent"), |pass| draw_blended(pass, kinds))?;
        }
        run(commands, Point::AfterTransparent, &blended)
    }

    fn draw_pick(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        view: &SceneView,
        size: UVec2,
    ) -> Result<()> {
        self.picker.draw(commands, size, |commands, info, zoom| {
            let view_projection = zoom * view.view_projection();
            let stage = Stage {
                kind: StageKind::Pick,
                view_projection,
                scene,
                view,
                lighting: &self.lighting,
            };
            let seen =
                View { reversed_depth: true, layers: PICKABLE, ..View::new(view_projection) };
            self.culler.cull(commands, &self.extracted.objects, &seen, Phase::Frustum)?;
            commands.pass(info, |pass| {
                self.extracted.draw(pass, &stage, &self.culler)?;
                draw_kinds(&mut self.kinds, pass, &stage)
            })
        })
    }
}

fn draw_kinds(
    kinds: &mut [Box<dyn ObjectKind>],
    pass: &mut Pass<'_>,
    stage: &Stage<'_>,
) -> Result<()> {
    kinds.iter_mut().try_for_each(|kind| kind.draw(pass, stage))
}
