//! What has changed in a scene since a renderer last looked.

use hecs::Entity;
use vck::glam::Affine3A;

use super::Scene;

/// The entities to bring up to date, each by its index, [`Entity::id`]. Keep one, and pass it to
/// [`Scene::take_changes`] each frame.
#[derive(Debug, Default)]
pub struct Changes {
    /// Those whose world transform may differ, in order.
    pub moved: Vec<u32>,
    /// Those that are new or gone, or whose `MeshInstance` or `Parameters` may differ, in order.
    pub restyled: Vec<u32>,
    /// Whether it is another scene than last time, or changes were missed. Both lists are then whole.
    pub everything: bool,
    /// The scene and turn that this last saw, and how many indices it had.
    seen: Option<(u64, u64)>,
    len: u32,
}

impl Scene {
    /// Fills `changes` with what has changed since it was last filled. If that was from another
    /// scene, or something else has taken the changes since, it lists every index of both.
    pub fn take_changes(&mut self, changes: &mut Changes) {
        self.tree.settle(&mut changes.moved);
        self.restyled.list(&mut changes.restyled);
        self.restyled.clear();
        let len = self.entities.len() as u32;
        changes.everything = changes.seen != Some((self.id, self.turn));
        if changes.everything {
            changes.moved.splice(.., 0..len);
            changes.restyled.splice(.., 0..len.max(changes.len));
        }
        self.turn += 1;
        (changes.seen, changes.len) = (Some((self.id, self.turn)), len);
    }

    /// The living entity with this index.
    pub fn entity_at(&self, index: u32) -> Option<Entity> {
        *self.entities.get(index as usize)?
    }

    /// The world transform at an index of [`Changes::moved`]. It is cheaper than
    /// [`world_transform`](Self::world_transform), and right until the scene is next changed.
    #[inline]
    pub fn settled_transform(&self, index: u32) -> Affine3A {
        self.tree.settled(index)
    }
}
