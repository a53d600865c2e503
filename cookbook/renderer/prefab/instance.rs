//! Spawning a model, and taking up again the entities of one that was saved.

use anyhow::{Result, ensure};

use super::{Animated, Prefab, animated::Play, convert, plan::Planned};
use crate::scene::{Entity, MeshInstance, Scene, Transform};

/// On the root of every spawned model.
pub struct PrefabInstance {
    prefab: Prefab,
    model_scene: usize,
    entities: Vec<Entity>,
}

impl PrefabInstance {
    /// What it is a copy of.
    pub fn prefab(&self) -> &Prefab {
        &self.prefab
    }

    /// Which of the model's scenes it shows.
    pub fn model_scene(&self) -> usize {
        self.model_scene
    }

    /// The entities that were spawned below the root, each after its parent.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }
}

impl Prefab {
    /// Spawns the model's default scene below a new entity, and returns that. It has a
    /// [`PrefabInstance`], and an [`Animated`] if the model can move.
    pub fn spawn(&self, scene: &mut Scene, transform: Transform) -> Entity {
        let root = scene.spawn(transform, ());
        self.spawn_below(scene, root, self.0.model.default_scene);
        root
    }

    /// As [`spawn`](Self::spawn), for another of the model's scenes.
    pub fn spawn_scene(
        &self,
        scene: &mut Scene,
        index: usize,
        transform: Transform,
    ) -> Result<Entity> {
        let count = self.0.model.scenes.len();
        ensure!(index < count, "the model has {count} scene(s), so none is number {index}");
        let root = scene.spawn(transform, ());
        self.spawn_below(scene, root, index);
        Ok(root)
    }

    /// Makes `root` an instance again after a load, at rest. `entities` are what its
    /// [`PrefabInstance`] had, in a prefab with this one's [`outline`](Self::outline).
    pub fn adopt(
        &self,
        scene: &mut Scene,
        root: Entity,
        model_scene: usize,
        entities: &[Entity],
    ) -> Result<()> {
        let plan = self.plan(model_scene);
        let (wanted, found) = (plan.len(), entities.len());
        ensure!(wanted == found, "the model has {wanted} entities below its root, not {found}");
        self.bind(scene, root, model_scene, &plan, entities.to_vec());
        Ok(())
    }

    /// As [`adopt`](Self::adopt), for entities of any other model. They are despawned, and this
    /// one's take their place. What else hung below them moves to the root.
    pub fn respawn(
        &self,
        scene: &mut Scene,
        root: Entity,
        model_scene: usize,
        entities: &[Entity],
    ) -> Result<()> {
        ensure!(scene.contains(root), "{root:?} is not in the scene");
        ensure!(!entities.contains(&root), "{root:?} cannot be below itself");
        for &old in entities {
            scene
                .children(old)
                .to_vec()
                .into_iter()
                .try_for_each(|it| scene.set_parent(it, root))?;
            scene.despawn(old);
        }
        let model = &self.0.model;
        let exists = model_scene < model.scenes.len();
        self.spawn_below(scene, root, if exists { model_scene } else { model.default_scene });
        Ok(())
    }

    fn spawn_below(&self, scene: &mut Scene, root: Entity, model_scene: usize) {
        let (model, plan) = (&self.0.model, self.plan(model_scene));
        let mut entities = Vec::with_capacity(plan.len());
        for Planned { parent, transform, node, drawn } in &plan {
            let entity = scene.spawn(*transform, ());
            let parent = parent.map_or(root, |parent| entities[parent]);
            scene.set_parent(entity, parent).expect("a new entity can hang below any other");
            entities.push(entity);
            let node = node.map(|node| &model.nodes[node]);
            if let Some(light) = node.and_then(|node| node.light) {
                scene.insert(entity, (convert::light(&model.lights[light]),));
            }
            if let Some(camera) = node.and_then(|node| node.camera) {
                scene.insert_spare_camera(entity, convert::camera(&model.cameras[camera]));
            }
            if let Some(drawn) = drawn {
                let parts = drawn.pieces.iter().map(|it| it.part.clone()).collect();
                scene.insert(entity, (MeshInstance::of(parts),));
            }
        }
        self.bind(scene, root, model_scene, &plan, entities);
    }

    /// Adds all that a file does not hold.
    fn bind(
        &self,
        scene: &mut Scene,
        root: Entity,
        model_scene: usize,
        plan: &[Planned<'_>],
        entities: Vec<Entity>,
    ) {
        let movable = |&node: &usize| self.0.model.nodes[node].matrix.is_none();
        let mut nodes = Vec::new();
        for (planned, &entity) in plan.iter().zip(&entities) {
            nodes.extend(planned.node.filter(movable).map(|node| (node, entity)));
            if let Some(deformed) = planned.drawn.as_ref().and_then(|it| it.deformed(root)) {
                scene.insert(entity, (deformed,));
            }
        }
        scene.insert(root, (PrefabInstance { prefab: self.clone(), model_scene, entities },));
        if let Some(rig) = self.rig() {
            if scene.get::<Animated>(root).is_none() {
                scene.add_behaviour(root, Play::default());
            }
            let (moved, others) = nodes.into_iter().partition(|&(node, _)| self.0.moved[node]);
            scene.insert(root, (Animated::new(rig, moved, others),));
        }
    }
}
