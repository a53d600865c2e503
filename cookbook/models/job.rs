//! What the threads of one load share.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result, ensure};

use super::{Files, limits};

/// How far a load has come, and whether it is still wanted.
#[derive(Default)]
pub(super) struct Status {
    /// In units of `1 / WHOLE`, so that threads can add to it.
    done: AtomicU64,
    pub cancelled: AtomicBool,
}

const WHOLE: f64 = (1u64 << 48) as f64;

impl Status {
    pub fn progress(&self) -> f32 {
        (self.done.load(Relaxed) as f64 / WHOLE).min(1.0) as f32
    }

    pub fn advance(&self, share: f64) {
        self.done.fetch_add((share * WHOLE) as u64, Relaxed);
    }
}

/// The shares of the progress bar. What is left is given when the load ends.
pub(super) const READING: f64 = 0.1;
pub(super) const GEOMETRY: f64 = 0.45;
pub(super) const IMAGES: f64 = 0.44;

pub(super) struct Job<'a> {
    pub files: &'a dyn Files,
    pub path: &'a Path,
    pub decodes_images: bool,
    pub status: &'a Status,
    pub spent: AtomicU64,
    /// Sorted, so that the order does not depend on the threads.
    pub warnings: Mutex<BTreeSet<String>>,
}

impl Job<'_> {
    pub fn warn(&self, message: impl Into<String>) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(message.into());
    }

    /// Adds to the progress, and fails if nobody waits for the model any more.
    pub fn advance(&self, share: f64) -> Result<()> {
        self.status.advance(share);
        ensure!(!self.status.cancelled.load(Relaxed), "the load was cancelled");
        Ok(())
    }

    /// Accounts for `count` values that are about to be allocated.
    pub fn charge<T>(&self, count: usize) -> Result<()> {
        let bytes = count as u64 * size_of::<T>() as u64;
        let total = self.spent.fetch_add(bytes, Relaxed) + bytes;
        limits::check(total, limits::MODEL_BYTES, "decoded bytes")
    }

    /// Reads the first of `paths` that exists. The error is that of the first.
    pub fn read_any(&self, paths: &[PathBuf]) -> Result<(PathBuf, Vec<u8>)> {
        let mut attempts = paths.iter().map(|path| -> Result<_> {
            self.charge::<u8>(0)?;
            let bytes = self.files.read(path).with_context(|| path.display().to_string())?;
            self.charge::<u8>(bytes.len())?;
            Ok((path.clone(), bytes))
        });
        let first = attempts.next().context("it has no name")?;
        first.or_else(|error| attempts.flatten().next().ok_or(error))
    }
}

/// Where to look for a file that `from` names: where it says, and then beside `from`, since
/// exporters write paths of the author's machine.
pub(super) fn places(from: &Path, name: &str) -> Vec<PathBuf> {
    let name = name.replace('\\', "/");
    let folder = from.parent().unwrap_or(Path::new(""));
    // Two slashes would send Windows to a server of the model's choosing.
    let stated = (!name.starts_with("//")).then_some(&name[..]);
    let bare = name.rsplit_once('/').map(|(_, bare)| bare);
    stated.into_iter().chain(bare).map(|name| folder.join(name).components().collect()).collect()
}
