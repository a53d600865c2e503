//! What all characters of one model share.

use std::{ops::Range, sync::Arc};

use anyhow::{Context, Result, ensure};
use vck::glam::Mat4;

use super::Playback;
use crate::models::{Clip, Model, Skin, Transform};

/// A model's nodes, skins and clips, without its meshes and images. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Rig(pub(super) Arc<Shared>);

#[derive(Debug)]
pub(super) struct Shared {
    /// Each node after its parent.
    pub links: Vec<Link>,
    pub rest: Vec<Transform>,
    pub rest_weights: Vec<f32>,
    /// Each node's part of the weights.
    pub weights: Vec<Range<usize>>,
    pub skins: Vec<Skin>,
    /// Each skin's part of the joint matrices.
    pub joints: Vec<Range<usize>>,
    pub clips: Vec<Clip>,
}

#[derive(Debug)]
pub(super) struct Link {
    pub node: usize,
    pub parent: Option<usize>,
    /// Boxed, as few nodes have one and the links are walked for every character.
    pub matrix: Option<Box<Mat4>>,
}

impl Rig {
    /// The rig of a model. It fails only for one made in code whose parts do not fit together.
    pub fn new(model: &Model) -> Result<Self> {
        check(model)?;
        let nodes = &model.nodes;
        let link = |node: usize| Link {
            node,
            parent: nodes[node].parent,
            matrix: nodes[node].matrix.map(Box::new),
        };
        Ok(Self(Arc::new(Shared {
            links: model.descendants(model.roots()).into_iter().map(link).collect(),
            rest: nodes.iter().map(|node| node.transform).collect(),
            rest_weights: nodes.iter().flat_map(|node| &node.weights).copied().collect(),
            weights: ranges(nodes.iter().map(|node| node.weights.len())),
            skins: model.skins.clone(),
            joints: ranges(model.skins.iter().map(|skin| skin.joints.len())),
            clips: model.clips.clone(),
        })))
    }

    /// The clips, in the model's order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The first clip of this name, ready to play. The error lists the names that there are.
    pub fn clip(&self, name: &str) -> Result<Playback> {
        let names = self.clips().iter().map(|clip| clip.name.as_str());
        names.clone().position(|found| found == name).map(Playback::new).with_context(|| {
            format!("there is no clip named `{name}`; there are: {:?}", names.collect::<Vec<_>>())
        })
    }
}

/// Parts of these lengths, end to end.
fn ranges(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let next = |end: &mut usize, length| {
        *end += length;
        Some(*end - length..*end)
    };
    lengths.scan(0, next).collect()
}

fn check(model: &Model) -> Result<()> {
    let (nodes, mut is_child) = (&model.nodes, vec![false; model.nodes.len()]);
    for (index, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            ensure!(
                nodes.get(child).is_some_and(|it| it.parent == Some(index))
                    && !std::mem::replace(&mut is_child[child], true),
                "node {child} is not once a child of node {index}, with that as its parent"
            );
        }
    }
    let reached = model.descendants(model.roots()).len();
    ensure!(
        reached == nodes.len(),
        "some nodes are in a cycle, or not among their parent's children"
    );
    for Skin { name, joints, inverse_binds } in &model.skins {
        ensure!(
            joints.len() == inverse_binds.len() && joints.iter().all(|&node| node < nodes.len()),
            "the skin `{name}` needs a node and an inverse bind matrix for each joint"
        );
    }
    for Clip { name, channels, .. } in &model.clips {
        for (index, channel) in channels.iter().enumerate() {
            let expected =
                nodes.get(channel.node).map(|it| channel.expected_values(it.weights.len()));
            ensure!(
                expected == Some(channel.values.len())
                    && !channel.times.is_empty()
                    && channel.times.is_sorted(),
                "channel {index} of `{name}` needs a node, times in order, and a value for each"
            );
        }
    }
    Ok(())
}
