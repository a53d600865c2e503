//! Where a loader's bytes come from.

use std::{
    borrow::Cow,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::limits;

/// All the file access of a [`Loader`](super::Loader). A closure from a path to bytes is one.
///
/// A path is the model's own, or its folder joined with what the model says, which may hold `..`
/// or be absolute. To confine a model, refuse those here.
pub trait Files: Send + Sync {
    /// The whole file.
    fn read(&self, path: &Path) -> Result<Vec<u8>>;
}

impl<F: Fn(&Path) -> Result<Vec<u8>> + Send + Sync> Files for F {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self(path)
    }
}

/// The file system. A name that differs only in case, or in how its accents are stored, is found
/// too, as it was on the systems that most models are made on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let path = in_any_spelling(path).unwrap_or_else(|| path.into());
        let about = fs::metadata(&path)?;
        // A pipe or a device might never end.
        ensure!(about.is_file(), "it is not a regular file");
        limits::check(about.len(), limits::FILE_BYTES, "bytes")?;
        Ok(fs::read(path)?)
    }
}

fn in_any_spelling(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return Some(path.into());
    }
    path.components().try_fold(PathBuf::from("."), |folder, part| {
        let exact = folder.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let wanted = folded(&part.as_os_str().to_string_lossy());
        (fs::read_dir(folder).ok()?.flatten())
            .filter(|entry| folded(&entry.file_name().to_string_lossy()) == wanted)
            .map(|entry| entry.path())
            .min()
    })
}

/// A name in Unicode's NFC. macOS may store `é` as two characters, where a keyboard types one.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) { name.into() } else { name.nfc().collect() }
}

/// What is the same in all spellings of one file's name.
pub(crate) fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

/// The text of a file: UTF-8, or what its byte order mark says, with lines that end in `\n`.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

/// Whether the name ends in this extension, in any case.
pub(super) fn has_extension(path: impl AsRef<Path>, extension: &str) -> bool {
    path.as_ref().extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
