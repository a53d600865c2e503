//! Draws each entity's [`Emitter`].

use anyhow::Result;
use vck::prelude::*;

use super::{ObjectKind, SceneView, Stage, StageKind, StagePipeline, StageShaders, lazy::made};
use crate::{
    particles::{self, Emitter, Particles, PlacedEmitter},
    scene::{Entity, Scene},
};

#[derive(Default)]
pub(super) struct Emitters {
    /// Made for the first emitter.
    drawn: Option<(Particles, StagePipeline)>,
    /// The id and time of the scene that was last drawn.
    seen: Option<(u64, f64)>,
}

impl ObjectKind for Emitters {
    fn prepare(&mut self, commands: &mut Commands, scene: &Scene, view: &SceneView) -> Result<()> {
        let before = self.seen.replace((scene.id(), scene.time())).filter(|it| it.0 == scene.id());
        let mut query = scene.query::<(Entity, &Emitter)>();
        let place = |(entity, emitter): (Entity, _)| PlacedEmitter {
            id: entity.to_bits().get(),
            emitter,
            transform: scene.settled_transform(entity.id()).into(),
        };
        let placed: Vec<_> = query.iter().map(place).collect();
        if placed.is_empty() && self.drawn.is_none() {
            return Ok(());
        }
        let (particles, _) =
            made(&mut self.drawn, || Ok((Particles::new(commands.gpu())?, pipeline())))?;
        if before.is_none() {
            particles.clear();
        }
        // No time passes between two views of one frame, or when the scene's time is set back.
        let dt = before.map_or(scene.dt(), |(_, time)| (scene.time() - time) as f32).max(0.0);
        particles.step(commands, dt, &placed)?;
        particles.cull(commands, view.view, view.projection)
    }

    fn draw(&mut self, pass: &mut Pass<'_>, stage: &Stage<'_>) -> Result<()> {
        match &self.drawn {
            Some((particles, pipeline))
                if stage.kind() == StageKind::Transparent && !particles.is_empty() =>
            {
                pipeline.bind(pass, stage)?;
                particles.draw_bound(pass, stage.view_projection())
            }
            _ => Ok(()),
        }
    }
}

fn pipeline() -> StagePipeline {
    let (vertex, fragment) = (particles::VERTEX, shader!("particles.frag"));
    let shaders = StageShaders { vertex, fragment, cuts_holes: false };
    StagePipeline::new(shaders, |builder| builder.blend(blend::PREMULTIPLIED))
}
