//! Images that are kept from frame to frame.

use anyhow::Result;

/// Enough for a program that draws a few views of different sizes each frame.
const KEPT: usize = 4;

/// The values that were last asked for, most recent last.
pub(super) struct Recent<K, V>(Vec<(K, V)>);

impl<K: PartialEq, V: Clone> Recent<K, V> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn get(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        let value = match self.0.iter().position(|(known, _)| *known == key) {
            Some(found) => self.0.remove(found).1,
            None => make()?,
        };
        self.0.drain(..self.0.len().saturating_sub(KEPT - 1));
        self.0.push((key, value.clone()));
        Ok(value)
    }
}
