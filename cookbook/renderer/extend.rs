//! Ways to add to a frame without editing the renderer.

use std::any::Any;

use anyhow::Result;
use vck::prelude::*;

use super::{Canvas, Renderer, SceneView, Stage};
use crate::scene::Scene;

/// A kind of object with pipelines of its own, such as terrain. It usually draws the entities that
/// have some component, with a [`StagePipeline`](super::StagePipeline).
pub trait ObjectKind: Any + Send {
    /// Records uploads and compute work, before any pass of a view.
    fn prepare(
        &mut self,
        _commands: &mut Commands,
        _scene: &Scene,
        _view: &SceneView,
    ) -> Result<()> {
        Ok(())
    }

    /// Draws what belongs in a stage. It is called for every stage, after the meshes.
    fn draw(&mut self, pass: &mut Pass<'_>, stage: &Stage<'_>) -> Result<()>;
}

/// Where in a frame a pass of yours goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    /// After solid objects and the sky. Their colour and depth can be read.
    AfterOpaque,
    /// After blended objects, before post effects.
    AfterTransparent,
}

pub(super) type UserPass = Box<dyn FnMut(&mut Commands, &Canvas, &Stage<'_>) -> Result<()> + Send>;

impl Renderer {
    /// Adds a kind of object. Kinds are drawn in the order that they were added.
    pub fn add_kind(&mut self, kind: impl ObjectKind) {
        self.kinds.push(Box::new(kind));
    }

    /// The first kind of this type that was added.
    pub fn kind_mut<K: ObjectKind>(&mut self) -> Option<&mut K> {
        self.kinds.iter_mut().find_map(|kind| (&mut **kind as &mut dyn Any).downcast_mut())
    }

    /// Adds work at a point of each frame. It gets the images drawn so far, and the stage that has
    /// just ended.
    pub fn add_pass(
        &mut self,
        point: Point,
        pass: impl FnMut(&mut Commands, &Canvas, &Stage<'_>) -> Result<()> + Send + 'static,
    ) {
        self.passes.push((point, Box::new(pass)));
    }
}
