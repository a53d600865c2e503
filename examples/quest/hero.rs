//! A character of any size, and its two clips.

use anyhow::{Context, Result, ensure};
use vck::prelude::*;
use vck_cookbook::{
    renderer::{Animated, Prefab},
    scene::{Entity, Scene},
};

/// Its longest side, in metres.
const SIZE: f32 = 1.8;
/// Seconds from one clip to the other.
const FADE: f32 = 0.2;

pub struct Hero {
    pub prefab: Prefab,
    scale: f32,
    /// How far its origin is above its feet, in metres.
    lift: f32,
    idle: String,
    walk: String,
}

impl Hero {
    pub fn new(prefab: Prefab) -> Result<Self> {
        let clips = prefab
            .rig()
            .iter()
            .flat_map(|rig| rig.clips())
            .map(|clip| clip.name.clone())
            .collect::<Vec<_>>();
        let find = |word| clips.iter().find(|name| name.to_lowercase().contains(word));
        let walk = find("walk")
            .with_context(|| format!("the character has no clip to walk with, among {clips:?}"))?;
        let idle = find("idle").unwrap_or(&clips[0]);

        let bounds = prefab.bounds();
        let scale = SIZE / (bounds.max - bounds.min).max_element();
        ensure!(scale.is_normal(), "the character has nothing to show");
        let lift = -bounds.min.y * scale;
        Ok(Self { prefab, scale, lift, idle: idle.clone(), walk: walk.clone() })
    }

    /// Stands it on a point, and has it walk along `heading` unless that is zero.
    pub fn show(
        &self,
        scene: &mut Scene,
        root: Entity,
        feet: Vec3,
        heading: Vec3,
        dt: f32,
    ) -> Result<()> {
        let walks = heading != Vec3::ZERO;
        let place = scene.transform_mut(root).context("the hero is gone")?;
        place.translation = feet + Vec3::Y * self.lift;
        place.scale = Vec3::splat(self.scale);
        if walks {
            // A glTF character faces +Z.
            let facing = Quat::from_rotation_y(heading.x.atan2(heading.z));
            place.rotation = place.rotation.rotate_towards(facing, 12.0 * dt);
        }
        // --8<-- [start:play]
        let animated = scene.get_mut::<Animated>(root).context("the hero cannot move")?;
        animated.play(if walks { &self.walk } else { &self.idle }, FADE)
        // --8<-- [end:play]
    }
}
