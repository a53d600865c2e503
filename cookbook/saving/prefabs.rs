//! Spawned models, which a file holds by the names that the program gives them.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Omission, Report};
use crate::{
    addons::id::fnv,
    animation::Playback,
    renderer::{Animated, Prefab, PrefabInstance},
    scene::{Entity, Scene},
};

/// A prefab that has a name.
pub(super) struct Registered {
    pub name: String,
    pub prefab: Prefab,
    outline: u64,
}

/// What the root of an instance holds. Its entities have lines of their own.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredPrefab {
    pub name: String,
    outline: u64,
    scene: usize,
    entities: Vec<Entity>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    playing: Option<StoredPlayback>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attached: Vec<(Named, Entity)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPlayback {
    clip: Named,
    time: f32,
    speed: f32,
    looping: bool,
}

/// A clip or a node. Its name may be empty or shared, and its number may change.
#[derive(Clone, Serialize, Deserialize)]
struct Named(usize, String);

impl Named {
    fn of(number: usize, names: &[&str]) -> Self {
        Self(number, names.get(number).copied().unwrap_or_default().to_owned())
    }

    fn find(&self, names: &[&str]) -> Option<usize> {
        let same = |name: &&str| *name == self.1;
        names.get(self.0).is_some_and(same).then_some(self.0).or(names.iter().position(same))
    }
}

impl Registered {
    pub fn new(name: &str, prefab: &Prefab) -> Self {
        Self { name: name.to_owned(), prefab: prefab.clone(), outline: fnv(&prefab.outline()) }
    }

    fn clips(&self) -> Vec<&str> {
        self.prefab.rig().iter().flat_map(|rig| rig.clips()).map(|it| it.name.as_str()).collect()
    }

    fn nodes(&self) -> Vec<&str> {
        self.prefab.node_names().collect()
    }

    pub fn store(&self, instance: &PrefabInstance, animated: Option<&Animated>) -> StoredPrefab {
        let playback = |Playback { clip, time, speed, looping }| StoredPlayback {
            clip: Named::of(clip, &self.clips()),
            time,
            speed,
            looping,
        };
        let attached = animated.into_iter().flat_map(Animated::attached);
        StoredPrefab {
            name: self.name.clone(),
            outline: self.outline,
            scene: instance.model_scene(),
            entities: instance.entities().to_vec(),
            playing: animated.and_then(Animated::playing).map(playback),
            attached: attached.map(|&(node, it)| (Named::of(node, &self.nodes()), it)).collect(),
        }
    }

    /// Makes `root` an instance again, once all entities are in the scene.
    pub fn restore(
        &self,
        scene: &mut Scene,
        root: Entity,
        stored: StoredPrefab,
        report: &mut Report,
    ) -> Result<()> {
        let StoredPrefab { name, outline, scene: model_scene, entities, playing, attached } =
            stored;
        if outline == self.outline {
            self.prefab.adopt(scene, root, model_scene, &entities)
        } else {
            report.add(Omission::ChangedPrefab(name.clone()), Some(root));
            self.prefab.respawn(scene, root, model_scene, &entities)
        }
        .with_context(|| format!("in the prefab of the entity {}", root.to_bits()))?;

        let mut find = |what: &str, wanted: &Named, names: &[&str]| {
            let found = wanted.find(names);
            if found.is_none() {
                let lost = format!("{what} `{}`", wanted.1);
                report.add(Omission::NotInPrefab(name.clone(), lost), Some(root));
            }
            found
        };
        let playing = playing.and_then(|StoredPlayback { clip, time, speed, looping }| {
            Some(Playback { clip: find("clip", &clip, &self.clips())?, time, speed, looping })
        });
        let attached =
            attached.iter().flat_map(|it| Some((find("node", &it.0, &self.nodes())?, it.1)));
        let attached: Vec<(usize, Entity)> = attached.collect();
        let Some(animated) = scene.get_mut::<Animated>(root) else { return Ok(()) };
        attached.into_iter().for_each(|(node, entity)| animated.attach(node, entity));
        if let Some(playing) = playing {
            animated.animator().play(playing, 0.0)?;
            // So that it is drawn in its pose even before the scene's first update.
            animated.animator().update(0.0);
        }
        Ok(())
    }
}
