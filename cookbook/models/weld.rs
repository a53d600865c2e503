//! Finding corners that can share a vertex.

/// A map from a vertex number and further attributes to a number of the caller's.
///
/// The vertex number is its own hash, so neighbours in a file are neighbours in memory. That makes
/// it several times faster on large meshes than a general hash map.
pub(super) struct Welder<K> {
    /// The newest entry of each chain.
    heads: Vec<u32>,
    entries: Vec<Entry<K>>,
}

struct Entry<K> {
    vertex: u32,
    key: K,
    value: u32,
    older: u32,
}

/// Only the newest entries of a chain are tried, so that the tip of a huge fan cannot make the
/// search quadratic. A miss merely stores a vertex twice.
const DEPTH: usize = 24;

impl<K: PartialEq> Welder<K> {
    /// A map for about this many distinct vertex numbers.
    pub fn new(vertices: usize) -> Self {
        Self { heads: vec![u32::MAX; vertices.next_power_of_two()], entries: Vec::new() }
    }

    /// The value of an earlier corner like this one, or else the one that `add` gives.
    #[inline]
    pub fn find_or_add(&mut self, vertex: u32, key: K, add: impl FnOnce() -> u32) -> u32 {
        let slot = vertex as usize & (self.heads.len() - 1);
        let mut next = self.heads[slot];
        for _ in 0..DEPTH {
            match self.entries.get(next as usize) {
                Some(entry) if entry.vertex == vertex && entry.key == key => return entry.value,
                Some(entry) => next = entry.older,
                None => break,
            }
        }
        let (value, older) = (add(), self.heads[slot]);
        self.heads[slot] = self.entries.len() as u32;
        self.entries.push(Entry { vertex, key, value, older });
        value
    }
}
