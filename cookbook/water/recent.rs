//! Images that are kept from frame to frame.

use anyhow::Result;

/// Enough for a program that draws a few views of different sizes each frame.
const KEPT: usize = 4;
/// A value goes once others have been asked for this often, as after a window is resized.
const PATIENCE: u64 = 60;

/// The values that were last asked for.
pub(crate) struct Recent<K, V> {
    /// With when each was last asked for, most recent last.
    kept: Vec<(K, V, u64)>,
    asked: u64,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { kept: Vec::new(), asked: 0 }
    }
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    pub fn get(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let value = match self.kept.iter().position(|(known, ..)| *known == key) {
            Some(found) => self.kept.remove(found).1,
            None => make()?,
        };
        self.asked += 1;
        let stale = self.kept.partition_point(|&(.., last)| last + PATIENCE < self.asked);
        self.kept.drain(..stale.max(self.kept.len().saturating_sub(KEPT - 1)));
        self.kept.push((key, value.clone(), self.asked));
        Ok(value)
    }
}
