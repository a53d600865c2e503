//! Loaded models, made ready to spawn any number of times.

mod animated;
mod convert;

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use vck::prelude::*;

pub use self::animated::Animated;
use self::animated::Play;
pub(super) use self::animated::{Deformable, Deformed};
use crate::{
    animation::{PosedBounds, Rig},
    materials::Material,
    models::{self, Model, Primitive, Property},
    scene::{Entity, MeshInstance, Part, Scene, Transform},
};

/// A model as meshes and materials, which all its spawned copies share. Clones are cheap.
#[derive(Clone)]
pub struct Prefab(Arc<Shared>);

struct Shared {
    /// Without its meshes, images and clips.
    model: Model,
    materials: Vec<Material>,
    meshes: Vec<Vec<Piece>>,
    rig: Option<Rig>,
    /// For each node: whether it or any below it has something to show, and whether clips move it.
    needed: Vec<bool>,
    moved: Vec<bool>,
}

struct Piece {
    part: Part,
    deformable: Option<Arc<Deformable>>,
}

impl Piece {
    fn new(primitive: &Primitive, materials: &[Material]) -> Result<Self> {
        let material = materials.get(primitive.material).context("its material is out of range")?;
        let part = Part { mesh: convert::mesh(primitive)?, material: material.clone() };
        let deformable =
            (!primitive.joints.is_empty() || !primitive.targets.is_empty()).then(|| {
                Arc::new(Deformable {
                    mesh: part.mesh.clone(),
                    primitive: primitive.clone(),
                    bounds: PosedBounds::new(primitive),
                })
            });
        Ok(Self { part, deformable })
    }

    fn is_skinned(&self) -> bool {
        self.deformable.as_ref().is_some_and(|it| !it.primitive.joints.is_empty())
    }
}

impl Prefab {
    /// Loads a glTF, GLB or OBJ file.
    pub fn load(gpu: &Gpu, path: impl AsRef<Path>) -> Result<Self> {
        Self::new(gpu, &models::load(&path)?)
            .with_context(|| format!("preparing {}", path.as_ref().display()))
    }

    /// Uploads a model's textures and packs its meshes, on all cores. Any thread may call it, so
    /// frames can go on meanwhile.
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let (rig, materials) = (Rig::new(model)?, convert::materials(gpu, model)?);
        let pieces = |mesh: &models::Mesh| {
            let pieces = mesh.primitives.par_iter().map(|it| Piece::new(it, &materials));
            pieces.collect::<Result<_>>().with_context(|| format!("in the mesh `{}`", mesh.name))
        };
        let meshes: Vec<Vec<Piece>> = model.meshes.par_iter().map(pieces).collect::<Result<_>>()?;

        let (mut needed, mut moved) =
            (vec![false; model.nodes.len()], vec![false; model.nodes.len()]);
        for &index in model.descendants(model.roots()).iter().rev() {
            let node = &model.nodes[index];
            needed[index] = node.mesh.or(node.light).or(node.camera).is_some()
                || node.children.iter().any(|&it| needed[it]);
        }
        for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
            moved[channel.node] |= channel.property != Property::Weights;
        }
        let moves =
            !model.clips.is_empty() || meshes.iter().flatten().any(|it| it.deformable.is_some());
        let model = Model {
            nodes: model.nodes.clone(),
            scenes: model.scenes.clone(),
            default_scene: model.default_scene,
            cameras: model.cameras.clone(),
            lights: model.lights.clone(),
            ..Model::default()
        };
        Ok(Self(Arc::new(Shared {
            model,
            materials,
            meshes,
            rig: moves.then_some(rig),
            needed,
            moved,
        })))
    }

    /// Its materials, in the model's order. An edit shows on every copy.
    pub fn materials(&self) -> &[Material] {
        &self.0.materials
    }

    /// The parts of each of its meshes, in the model's order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = Vec<Part>> {
        self.0.meshes.iter().map(|pieces| pieces.iter().map(|piece| piece.part.clone()).collect())
    }

    /// Its clips and skeleton, if anything in it can move.
    pub fn rig(&self) -> Option<&Rig> {
        self.0.rig.as_ref()
    }

    /// The number of the first node of this name, for [`Animated::attach`].
    pub fn node(&self, name: &str) -> Option<usize> {
        self.0.model.nodes.iter().position(|node| node.name == name)
    }

    /// Spawns the model's default scene below a new entity, and returns that. It has an
    /// [`Animated`] if the model can move.
    pub fn spawn(&self, scene: &mut Scene, transform: Transform) -> Entity {
        self.spawn_nodes(scene, self.0.model.default_scene, transform)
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
        Ok(self.spawn_nodes(scene, index, transform))
    }

    fn spawn_nodes(&self, scene: &mut Scene, index: usize, transform: Transform) -> Entity {
        let Shared { model, rig, needed, moved, .. } = &*self.0;
        let root = scene.spawn(transform, ());
        let (mut entities, mut animated) = (vec![root; model.nodes.len()], Vec::new());
        // Bare joints get no entities: a crowd would have thousands.
        for index in model.scene_nodes(index).into_iter().filter(|&it| needed[it]) {
            let node = &model.nodes[index];
            let parent = node.parent.map_or(root, |parent| entities[parent]);
            let entity = match node.matrix {
                Some(matrix) => child_at(scene, parent, matrix),
                None => child(scene, parent, convert::transform(&node.transform)),
            };
            entities[index] = entity;
            animated.extend((moved[index] && node.matrix.is_none()).then_some((index, entity)));
            if let Some(light) = node.light {
                scene.insert(entity, (convert::light(&model.lights[light]),));
            }
            if let Some(camera) = node.camera {
                scene.insert(entity, (convert::camera(&model.cameras[camera]),));
            }
            self.spawn_mesh(scene, root, index, entity);
        }
        if let Some(rig) = rig {
            scene.insert(root, (Animated::new(rig, animated),));
            scene.add_behaviour(root, Play::default());
        }
        root
    }

    fn spawn_mesh(&self, scene: &mut Scene, root: Entity, index: usize, entity: Entity) {
        let node = &self.0.model.nodes[index];
        let pieces = node.mesh.map_or(&[][..], |mesh| &self.0.meshes[mesh]);
        let (skinned, rigid): (Vec<&Piece>, _) =
            pieces.iter().partition(|it| node.skin.is_some() && it.is_skinned());
        for (pieces, skin) in
            [(rigid, None), (skinned, node.skin)].into_iter().filter(|it| !it.0.is_empty())
        {
            // Skinned vertices follow their joints, and not the node.
            let holders = match (skin, &node.instances[..]) {
                (None, []) => vec![entity],
                (Some(_), []) => vec![child(scene, root, Transform::IDENTITY)],
                (_, instances) => instances
                    .iter()
                    .map(|&it| child_at(scene, skin.map_or(entity, |_| root), it))
                    .collect(),
            };
            for holder in holders {
                let parts: Vec<Arc<Deformable>> =
                    pieces.iter().filter_map(|it| it.deformable.clone()).collect();
                if !parts.is_empty() {
                    scene.insert(holder, (Deformed { root, node: index, skin, parts },));
                }
                scene.insert(
                    holder,
                    (MeshInstance::of(pieces.iter().map(|it| it.part.clone()).collect()),),
                );
            }
        }
    }
}

fn child(scene: &mut Scene, parent: Entity, transform: Transform) -> Entity {
    let entity = scene.spawn(transform, ());
    scene.set_parent(entity, parent).expect("a new entity can hang below any other");
    entity
}

/// A child at any matrix. One that shears takes two entities.
fn child_at(scene: &mut Scene, parent: Entity, matrix: Mat4) -> Entity {
    let (transform, turn) = convert::split(matrix);
    let outer = child(scene, parent, transform);
    turn.map_or(outer, |turn| child(scene, outer, Transform::IDENTITY.rotated(turn)))
}
