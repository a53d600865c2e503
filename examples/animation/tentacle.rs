//! A model made in code: a tube with a chain of joints, a morph target and two clips.

use std::{f32::consts::TAU, sync::Arc};

use vck::prelude::*;
use vck_cookbook::models::{
    Channel, Clip, Interpolation, Material, Mesh, Model, MorphTarget, Node, Primitive, Property,
    Scene, Skin, Transform,
};

const JOINTS: usize = 12;
const BONE: f32 = 0.25;
const RINGS: u32 = 64;
const SIDES: u32 = 16;
const KEYS: usize = 24;

pub fn model() -> Model {
    let joint = |at: usize| Node {
        parent: at.checked_sub(1),
        children: (at + 1..JOINTS).take(1).collect(),
        transform: Transform {
            translation: Vec3::Y * BONE * at.min(1) as f32,
            ..Transform::IDENTITY
        },
        ..Node::default()
    };
    let tube_node = Node { mesh: Some(0), skin: Some(0), weights: vec![0.0], ..Node::default() };
    let bind = |at: usize| Mat4::from_translation(Vec3::NEG_Y * BONE * at as f32);
    Model {
        nodes: (0..JOINTS).map(joint).chain([tube_node]).collect(),
        scenes: vec![Scene { roots: vec![0, JOINTS], ..Scene::default() }],
        meshes: vec![Mesh { primitives: vec![tube()], ..Mesh::default() }],
        materials: vec![Material::default()],
        skins: vec![Skin {
            joints: (0..JOINTS).collect(),
            inverse_binds: (0..JOINTS).map(bind).collect(),
            ..Skin::default()
        }],
        clips: vec![
            clip("sway", |along, phase| 0.1 + 0.4 * along * (phase - 7.0 * along).sin()),
            clip("curl", |along, phase| along * along * (0.9 + 0.5 * phase.sin())),
        ],
        ..Model::default()
    }
}

fn tube() -> Primitive {
    let (mut tube, mut swell) = (Primitive::default(), MorphTarget::default());
    for (ring, side) in (0..=RINGS).flat_map(|ring| (0..SIDES).map(move |side| (ring, side))) {
        let along = ring as f32 / RINGS as f32;
        let out = Quat::from_rotation_y(TAU * side as f32 / SIDES as f32) * Vec3::Z;
        let radius = 0.26 * (1.0 - along).powf(0.7);
        let bones = along * (JOINTS - 1) as f32;
        let lower = (bones as u16).min(JOINTS as u16 - 2);
        let blend = bones - f32::from(lower);
        let stripe = if ring % 8 < 2 { 0.55 } else { 1.0 };
        tube.positions.push(out * radius + Vec3::Y * BONE * bones);
        tube.normals.push(out);
        tube.colors.push(srgb(0x7a3cc8).lerp(srgb(0xffa050), along) * stripe);
        tube.joints.push([lower, lower + 1, 0, 0]);
        tube.weights.push(vec4(1.0 - blend, blend, 0.0, 0.0));
        swell.positions.push(out * radius * 0.4);
        if ring < RINGS {
            let [here, next] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
            tube.indices.extend([here, next, next + SIDES, here, next + SIDES, here + SIDES]);
        }
    }
    Primitive { targets: vec![swell], ..tube }
}

/// A loop of two seconds. `bend` gives a joint's angle from its place in the chain and the phase.
fn clip(name: &str, bend: fn(f32, f32) -> f32) -> Clip {
    let times: Arc<[f32]> = (0..=KEYS).map(|key| 2.0 * key as f32 / KEYS as f32).collect();
    let phases = || times.iter().map(|time| time * TAU / 2.0);
    let channel = |node, property, values| Channel {
        node,
        property,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values,
    };
    let turn = |joint: usize| {
        let angles = phases().map(|phase| bend(joint as f32 / JOINTS as f32, phase));
        let values = angles.flat_map(|angle| Quat::from_rotation_z(angle).to_array());
        channel(joint, Property::Rotation, values.collect())
    };
    let swell =
        channel(JOINTS, Property::Weights, phases().map(|it| 0.5 + 0.5 * it.sin()).collect());
    Clip {
        name: name.into(),
        duration: 2.0,
        channels: (0..JOINTS).map(turn).chain([swell]).collect(),
    }
}
