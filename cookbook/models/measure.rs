//! Walking a model's trees: where the nodes rest, and what a scene adds up to.

use std::slice;

use rayon::prelude::*;
use vck::glam::Mat4;

use super::{Bounds, Model, Node, Primitive};

impl Model {
    /// The nodes of the trees under `roots`, each after its parent.
    pub fn descendants(&self, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut order: Vec<usize> = roots.into_iter().collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            order.extend(&self.nodes[node].children);
            next += 1;
        }
        order
    }

    /// The nodes that have no parent, in any scene or none.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].parent.is_none())
    }

    /// The nodes of a scene, each after its parent. A scene that does not exist has none.
    pub fn scene_nodes(&self, scene: usize) -> Vec<usize> {
        self.descendants(self.scenes.get(scene).into_iter().flat_map(|it| &it.roots).copied())
    }

    /// The resting matrix of every node, from its space to the model's.
    pub fn world_matrices(&self) -> Vec<Mat4> {
        let mut world: Vec<Mat4> = self.nodes.iter().map(Node::local).collect();
        for node in self.descendants(self.roots()) {
            if let Some(parent) = self.nodes[node].parent {
                world[node] = world[parent] * world[node];
            }
        }
        world
    }

    /// How many triangles a scene draws, counting each node and instance.
    pub fn triangles(&self, scene: usize) -> u64 {
        let count = |node: usize| {
            let each: usize = self.primitives(node).iter().map(Primitive::triangles).sum();
            each as u64 * self.nodes[node].instances.len().max(1) as u64
        };
        self.scene_nodes(scene).into_iter().map(count).sum()
    }

    /// The smallest box around the vertices that a scene draws at rest: with its default morph
    /// weights, its skins on their resting joints, and every instance.
    pub fn bounds(&self, scene: usize) -> Bounds {
        let (world, nodes) = (self.world_matrices(), self.scene_nodes(scene));
        let skins: Vec<Vec<Mat4>> =
            self.skins.iter().map(|skin| skin.matrices(&world).collect()).collect();
        let placements = nodes.par_iter().flat_map(|&index| {
            let (node, world) = (&self.nodes[index], world[index]);
            let joints = node.skin.map_or(&[][..], |skin| &skins[skin]);
            let morphed = node.weights.iter().any(|&weight| weight != 0.0);
            let weights = if morphed { &node.weights[..] } else { &[] };
            let instances = match &node.instances[..] {
                [] => slice::from_ref(&Mat4::IDENTITY),
                instances => instances,
            };
            instances.par_iter().flat_map_iter(move |instance| {
                self.primitives(index).iter().map(move |primitive| {
                    let joints = if primitive.joints.is_empty() { &[] } else { joints };
                    let matrix = if joints.is_empty() { world * instance } else { Mat4::IDENTITY };
                    Placement { primitive, matrix, joints, weights }
                })
            })
        });
        // One vertex of each placement gives a box that most of a crowd lies wholly inside, so only
        // those at its rim are visited vertex by vertex.
        let inner = enclose(placements.clone().map(|placement| placement.bounds(1)));
        let rim = placements.filter(|placement| !placement.is_inside(inner));
        inner.union(enclose(rim.map(|placement| placement.bounds(usize::MAX))))
    }

    fn primitives(&self, node: usize) -> &[Primitive] {
        self.nodes[node].mesh.map_or(&[], |mesh| &self.meshes[mesh].primitives)
    }
}

/// One drawing of a primitive.
struct Placement<'a> {
    primitive: &'a Primitive,
    matrix: Mat4,
    joints: &'a [Mat4],
    weights: &'a [f32],
}

impl Placement<'_> {
    /// The box around the first `count` vertices.
    fn bounds(&self, count: usize) -> Bounds {
        let posed = |vertex| self.primitive.posed_position(vertex, self.joints, self.weights);
        let vertices = 0..count.min(self.primitive.positions.len());
        Bounds::of(vertices.map(|vertex| self.matrix.transform_point3(posed(vertex))))
    }

    fn is_inside(&self, outer: Bounds) -> bool {
        let rest = self.primitive.bounds;
        let rigid = self.joints.is_empty() && self.weights.is_empty();
        rigid && !rest.is_empty() && outer.union(rest.transformed(&self.matrix)) == outer
    }
}

fn enclose(boxes: impl ParallelIterator<Item = Bounds>) -> Bounds {
    boxes.reduce(Bounds::default, Bounds::union)
}
