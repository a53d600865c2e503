//! The order of a frame.

use anyhow::Result;
use vck::prelude::*;

use super::{
    Canvas, Culling, ObjectKind, Point, Renderer, SceneView, Stage, StageKind,
    extend::UserPass,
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

impl Culling {
    /// For the views of lights and mirrors, which remember nothing between frames.
    pub(super) fn without_occlusion(self) -> Phase<'static> {
        if self == Self::Off { Phase::Unculled } else { Phase::Frustum }
    }
}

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
        self.waters.cull(scene, view)?;
        self.draw_shadows(commands, scene, view)?;
        let post = &scene.environment.post;
        let canvas = self.canvases.get(&self.gpu, target, post.needs_image())?;
        self.draw_opaque_and_sky(commands, scene, view, &canvas)?;
        self.draw_water(commands, scene, view, &canvas)?;
        self.draw_transparent(commands, scene, view, &canvas)?;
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
            culler.cull(
                commands,
                &extracted.objects,
                &casters,
                self.culling.without_occlusion(),
            )?;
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

    /// Whether something comes between the sky and blended objects. If not, they share a pass.
    fn is_interrupted(&self) -> bool {
        self.waters.any_seen() || self.passes.iter().any(|(point, _)| *point == Point::AfterOpaque)
    }

    fn draw_opaque_and_sky(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        view: &SceneView,
        canvas: &Canvas,
    ) -> Result<()> {
        let interrupted = self.is_interrupted();
        let Self { extracted, kinds, lighting, waters, .. } = self;
        let opaque = Stage::new(StageKind::Opaque, scene, view, lighting);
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

        commands.pass(info, |pass| {
            extracted.draw(pass, &opaque, culler)?;
            if !occluding {
                draw_kinds(kinds, pass, &opaque)?;
            }
            sky::draw(pass, &opaque)?;
            if interrupted {
                // Water can only show what is drawn before it.
                return transparent::draw(pass, &blended, extracted, |it| waters.covers(it));
            }
            transparent::draw(pass, &blended, extracted, |_| true)?;
            draw_kinds(kinds, pass, &blended)
        })?;
        run_passes(&mut self.passes, Point::AfterOpaque, commands, canvas, &opaque)
    }

    fn draw_transparent(
        &mut self,
        commands: &mut Commands,
        scene: &Scene,
        view: &SceneView,
        canvas: &Canvas,
    ) -> Result<()> {
        let stage = Stage::new(StageKind::Transparent, scene, view, &self.lighting);
        if self.is_interrupted() {
            commands.pass(canvas.pass("transparent"), |pass| {
                transparent::draw(pass, &stage, &self.extracted, |it| !self.waters.covers(it))?;
                draw_kinds(&mut self.kinds, pass, &stage)
            })?;
        }
        run_passes(&mut self.passes, Point::AfterTransparent, commands, canvas, &stage)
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
                self.waters.draw_for_picking(pass, &stage)?;
                draw_kinds(&mut self.kinds, pass, &stage)
            })
        })
    }
}

fn run_passes(
    passes: &mut [(Point, UserPass)],
    at: Point,
    commands: &mut Commands,
    canvas: &Canvas,
    stage: &Stage<'_>,
) -> Result<()> {
    let mut due = passes.iter_mut().filter(|(point, _)| *point == at);
    due.try_for_each(|(_, pass)| pass(commands, canvas, stage))
}

pub(super) fn draw_kinds(
    kinds: &mut [Box<dyn ObjectKind>],
    pass: &mut Pass<'_>,
    stage: &Stage<'_>,
) -> Result<()> {
    kinds.iter_mut().try_for_each(|kind| kind.draw(pass, stage))
}
