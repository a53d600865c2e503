//! The components of a spawned model that moves.

use std::sync::{
    Arc, Mutex, MutexGuard, PoisonError,
    atomic::{AtomicU64, Ordering},
};

use anyhow::Result;
use vck::prelude::*;

use super::convert;
use crate::{
    animation::{Animator, Playback, PosedBounds, Rig},
    mesh_pool::MeshData,
    models::Primitive,
    scene::{Behaviour, Entity, Scene, Update},
};

/// An animator, and a number that no other pose has had.
pub(in crate::renderer) struct Posed {
    pub animator: Animator,
    pub version: u64,
    /// The pose must be worked out again, even if nothing plays.
    stale: bool,
}

impl Posed {
    fn next_version() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }
}

/// On the root of a spawned model that has clips, skins or morph targets.
/// [`Scene::update`] moves it on, in parallel with all others.
pub struct Animated {
    /// Locked by its own behaviour alone, which has only a shared view of the scene.
    posed: Mutex<Posed>,
    /// The entities of nodes that clips move.
    nodes: Vec<(usize, Entity)>,
    followers: Vec<(usize, Entity)>,
}

impl Animated {
    pub(super) fn new(rig: &Rig, nodes: Vec<(usize, Entity)>) -> Self {
        let posed =
            Posed { animator: Animator::new(rig), version: Posed::next_version(), stale: false };
        Self { posed: Mutex::new(posed), nodes, followers: Vec::new() }
    }

    /// Loops the clip of this name, fading to it over `fade` seconds, unless it is playing already.
    pub fn play(&mut self, clip: &str, fade: f32) -> Result<()> {
        let animator = self.animator();
        let playback = animator.pose().rig().clip(clip)?;
        match animator.playing() {
            Some(playing) if playing.clip == playback.clip && playing.looping => Ok(()),
            _ => animator.play(playback, fade),
        }
    }

    /// The clip that is playing or fading in.
    pub fn playing(&self) -> Option<Playback> {
        self.posed().animator.playing()
    }

    /// The animator, for all else.
    pub fn animator(&mut self) -> &mut Animator {
        let posed = self.posed.get_mut().unwrap_or_else(PoisonError::into_inner);
        posed.stale = true;
        &mut posed.animator
    }

    /// Keeps an entity at a node of the model, such as a hand. It must be a child of the root.
    pub fn attach(&mut self, node: usize, entity: Entity) {
        self.followers.retain(|&(_, other)| other != entity);
        self.followers.push((node, entity));
    }

    /// Each node that something is attached to, and that entity.
    pub fn attached(&self) -> &[(usize, Entity)] {
        &self.followers
    }

    pub(in crate::renderer) fn posed(&self) -> MutexGuard<'_, Posed> {
        self.posed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The behaviour that drives an [`Animated`].
#[derive(Default)]
pub(super) struct Play {
    moves: Vec<(Entity, crate::scene::Transform)>,
}

impl Behaviour for Play {
    fn update(&mut self, this: &mut Update<'_>) {
        let Some(animated) = this.scene.get::<Animated>(this.entity) else { return };
        let posed = &mut *animated.posed();
        let moving = std::mem::take(&mut posed.stale) || !posed.animator.is_still();
        if moving {
            posed.animator.update(this.dt);
            posed.version = Posed::next_version();
            let locals = posed.animator.pose().transforms();
            self.moves.extend(
                animated
                    .nodes
                    .iter()
                    .map(|&(node, entity)| (entity, convert::transform(&locals[node]))),
            );
        }
        let world = posed.animator.pose().world();
        let followers = animated
            .followers
            .iter()
            .filter_map(|&(node, entity)| Some((entity, convert::split(*world.get(node)?).0)));
        self.moves.extend(followers);
    }

    fn late_update(&mut self, _: Entity, scene: &mut Scene, _: &Input) {
        for (entity, transform) in self.moves.drain(..) {
            scene.set_transform(entity, transform);
        }
    }
}

/// A primitive with a skin or morph targets.
pub(in crate::renderer) struct Deformable {
    pub mesh: MeshData,
    pub primitive: Primitive,
    pub bounds: PosedBounds,
}

/// On an entity whose meshes follow the pose of a model's root. Each gets vertices of its own in
/// the pool.
pub struct Deformed {
    pub(in crate::renderer) root: Entity,
    pub(in crate::renderer) node: usize,
    pub(in crate::renderer) skin: Option<usize>,
    pub(in crate::renderer) parts: Vec<Arc<Deformable>>,
}
