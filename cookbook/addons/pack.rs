//! An addon's files, in a folder or a zip. Nothing else here touches them.
//!
//! A path is never handed to the system as an addon wrote it. It is looked up in the list of the
//! addon's own files, which is made without following a link.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{
    Limits, header,
    limits::{self, TEXT_BYTES, Tally},
    zip,
};
use crate::models::files;

/// What is at a path.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    File,
    Zipped(zip::Member),
    /// A link, a pipe or a device.
    Special,
}

pub(super) struct Pack {
    pub path: PathBuf,
    is_zip: bool,
    limits: Limits,
    /// Made on first use.
    listing: OnceLock<Result<Listing>>,
}

struct Listing {
    entries: BTreeMap<String, Entry>,
    /// Each path by its folded form, for references that are spelled in another way.
    folded: BTreeMap<String, String>,
}

/// A path in its plain form, with `/` between its parts and no `.` or `..`. Fails if it is absolute
/// or leaves its root.
pub(super) fn confine(path: &str) -> Result<String> {
    let outside = || anyhow!("`{path}` is outside the addon");
    if path.starts_with(['/', '\\']) || path.as_bytes().get(1) == Some(&b':') {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            part => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// Whether a file or folder is one that systems and tools leave behind.
pub(super) fn is_litter(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

impl Pack {
    pub fn new(path: PathBuf, is_zip: bool, limits: Limits) -> Self {
        Self { path, is_zip, limits, listing: OnceLock::new() }
    }

    /// The header's bytes. A folder is not listed for this.
    pub fn header(&self) -> Result<Vec<u8>> {
        let entry = if self.is_zip {
            zip::list(&self.path, &self.limits)?.remove(header::FILE)
        } else {
            let found = fs::symlink_metadata(self.path.join(header::FILE)).ok();
            found.map(|it| if it.is_file() { Entry::File } else { Entry::Special })
        };
        let entry = entry.with_context(|| format!("it has no {}", header::FILE))?;
        self.read_entry(header::FILE, entry, TEXT_BYTES).context(header::FILE)
    }

    /// The path of every file, in order.
    pub fn paths(&self) -> Result<impl Iterator<Item = &str>> {
        Ok(self.listing()?.entries.keys().map(String::as_str))
    }

    /// A whole file.
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.read_at_most(path, self.limits.file_bytes)
    }

    /// A whole definition or GLSL file.
    pub fn read_text(&self, path: &str) -> Result<Vec<u8>> {
        self.read_at_most(path, TEXT_BYTES)
    }

    fn read_at_most(&self, path: &str, most: u64) -> Result<Vec<u8>> {
        let (path, Listing { entries, folded }) = (confine(path)?, self.listing()?);
        let found = (entries.get_key_value(&path))
            .or_else(|| entries.get_key_value(folded.get(&files::folded(&path))?));
        let (path, &entry) = found.with_context(|| format!("the addon has no file `{path}`"))?;
        self.read_entry(path, entry, most).with_context(|| format!("reading `{path}`"))
    }

    fn read_entry(&self, path: &str, entry: Entry, most: u64) -> Result<Vec<u8>> {
        const SPECIAL: &str = "it is a link or a special file, which an addon may not use";
        match entry {
            Entry::Special => bail!(SPECIAL),
            Entry::Zipped(member) => member.read(&self.path, most),
            Entry::File => {
                // It may have become a link since it was listed.
                let mut full = self.path.clone();
                for part in path.split('/') {
                    full.push(part);
                    let kind = fs::symlink_metadata(&full)?.file_type();
                    ensure!(kind.is_file() || kind.is_dir(), SPECIAL);
                }
                let file = File::open(full)?;
                let size = file.metadata()?.len();
                limits::check(size, most, "bytes in such a file")?;
                let mut bytes = Vec::with_capacity(size.try_into()?);
                file.take(size).read_to_end(&mut bytes)?;
                Ok(bytes)
            }
        }
    }

    fn listing(&self) -> Result<&Listing> {
        let listing = self.listing.get_or_init(|| {
            let list = if self.is_zip { zip::list } else { list_folder };
            let entries = list(&self.path, &self.limits)?;
            let folded = entries.keys().map(|path| (files::folded(path), path.clone())).collect();
            Ok(Listing { entries, folded })
        });
        listing.as_ref().map_err(|error| anyhow!("{}: {error:#}", self.path.display()))
    }
}

fn list_folder(root: &Path, limits: &Limits) -> Result<BTreeMap<String, Entry>> {
    let (mut entries, mut tally) = (BTreeMap::new(), Tally::default());
    let mut folders = vec![String::new()];
    while let Some(folder) = folders.pop() {
        for found in fs::read_dir(root.join(&folder))? {
            let found = found?;
            let Some(name) = found.file_name().into_string().ok().filter(|it| !is_litter(it))
            else {
                continue;
            };
            // This does not follow a link.
            let (path, about) = (format!("{folder}{name}"), found.metadata()?);
            tally.add(limits, &path, if about.is_file() { about.len() } else { 0 })?;
            if about.is_dir() {
                folders.push(path + "/");
            } else {
                entries.insert(path, if about.is_file() { Entry::File } else { Entry::Special });
            }
        }
    }
    Ok(entries)
}
