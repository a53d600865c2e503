//! Keeping a file that cannot be loaded out of the way of the next save.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

/// Renames a file to the first of `NAME.1.bak`, `NAME.2.bak` and so on that is free, and returns
/// that. Call it when a load fails, so that a new game is not saved over the old one.
pub fn set_aside(path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref();
    let attempt = || {
        ensure!(fs::metadata(path)?.is_file(), "it is not a regular file");
        let mut names = (1_u32..).map(|number| path.with_added_extension(format!("{number}.bak")));
        let free = names.find(|it| it.symlink_metadata().is_err()).context("no name is free")?;
        fs::rename(path, &free)?;
        Ok(free)
    };
    attempt().with_context(|| format!("setting {} aside", path.display()))
}
