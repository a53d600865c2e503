//! The site's pages against the sources. Nothing is built or run here: `scripts/docs build --strict`
//! checks links and pictures.

mod guides;
mod lists;

use std::fs;

use anyhow::{Context, Result};
use vck_harness::root;

fn read(path: &str) -> Result<String> {
    fs::read_to_string(root().join(path)).with_context(|| format!("reading {path}"))
}

/// The names in a folder of the checkout, in order.
fn names_in(folder: &str) -> Result<Vec<String>> {
    let names = fs::read_dir(root().join(folder))?;
    let names = names.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names: Vec<String> = names.collect::<Result<_>>()?;
    names.sort();
    Ok(names)
}

/// The names of the examples that are guides, which start with a number, and of the others.
fn examples() -> Result<(Vec<String>, Vec<String>)> {
    let names = names_in("examples")?.into_iter().map(|name| name.replace(".rs", ""));
    let (guides, others): (Vec<_>, Vec<_>) =
        names.partition(|name| name.starts_with(char::is_numeric));
    assert!(!guides.is_empty() && !others.is_empty());
    Ok((guides, others))
}

/// The file in `guides/` that explains an example.
fn page_of(guide: &str) -> String {
    format!("{}.md", guide.replace('_', "-"))
}
