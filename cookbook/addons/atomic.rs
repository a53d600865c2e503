//! Replacing a file in one step.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

/// Writes a file beside `path`, and renames it over `path` once it is whole on the disk. After a
/// failure or a kill, `path` is as it was.
pub(crate) fn replace<R>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<R>,
) -> Result<R> {
    let attempt = || {
        let path = behind_links(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).context("it names no file")?;
        fs::create_dir_all(folder)?;
        let mut new = tempfile::Builder::new()
            .prefix(&format!(".{:.32}.", name.to_string_lossy()))
            .suffix(".tmp")
            .make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(&path) {
            ensure!(old.is_file(), "it is not a regular file");
            ensure!(!old.permissions().readonly(), "it is read-only");
            new.as_file().set_permissions(old.permissions())?;
        }
        let mut buffered = BufWriter::new(new.as_file_mut());
        let result = write(&mut buffered)?;
        buffered.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        new.persist(&path).map_err(|error| error.error)?;
        // This makes the rename outlast a power cut. Not every system can, and the file is whole
        // either way.
        drop(File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(result)
    };
    attempt().with_context(|| format!("writing {}", path.display()))
}

/// A link stays a link: what it points to is written, whether or not that exists yet.
fn behind_links(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("its links run in a cycle")
}
