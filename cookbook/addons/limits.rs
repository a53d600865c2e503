//! How much an addon may hold.

use anyhow::{Result, ensure};

/// The most bytes in a header, a definition or a GLSL file.
pub(super) const TEXT_BYTES: u64 = 1 << 20;

/// What one addon may hold. One past these is refused from its list of files, before any is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The bytes in all of its files, unpacked.
    pub bytes: u64,
    /// The bytes in any one of them.
    pub file_bytes: u64,
    /// Its files and folders.
    pub entries: u64,
    /// The parts of a path: `meshes/trees/pine.glb` has 3.
    pub depth: u64,
}

impl Default for Limits {
    /// 4 GiB in all, 512 MiB a file, 65,536 entries and a depth of 16.
    fn default() -> Self {
        Self { bytes: 4 << 30, file_bytes: 512 << 20, entries: 1 << 16, depth: 16 }
    }
}

pub(super) fn check(count: u64, limit: u64, what: &str) -> Result<()> {
    ensure!(count <= limit, "it is past the limit of {limit} {what}");
    Ok(())
}

/// Counts an addon's entries against the limits.
#[derive(Default)]
pub(super) struct Tally {
    entries: u64,
    bytes: u64,
}

impl Tally {
    pub fn add(&mut self, limits: &Limits, path: &str, bytes: u64) -> Result<()> {
        self.entries += 1;
        self.bytes = self.bytes.saturating_add(bytes);
        check(self.entries, limits.entries, "entries")?;
        check(self.bytes, limits.bytes, "unpacked bytes")?;
        check(path.split('/').count() as u64, limits.depth, "parts in a path")
            .and_then(|()| check(bytes, limits.file_bytes, "bytes in a file"))
            .map_err(|error| error.context(path.to_owned()))
    }
}
