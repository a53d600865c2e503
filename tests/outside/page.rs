//! What a recipe's page tells someone who copies it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use toml::Table;
use vck_harness::root;

pub struct Page {
    /// The program under `## Use`.
    pub program: String,
    /// The recipes that it needs directly.
    pub recipes: BTreeSet<String>,
    /// Its lines for `[dependencies]`.
    pub crates: Table,
}

pub type Pages = BTreeMap<String, Page>;

pub fn folder(recipe: &str) -> PathBuf {
    root().join("cookbook").join(recipe)
}

/// The page of each folder of the cookbook that has one.
pub fn all() -> Result<Pages> {
    let mut pages = Pages::new();
    for entry in fs::read_dir(folder(""))? {
        let recipe = entry?.file_name().to_string_lossy().into_owned();
        let path = folder(&recipe).join("README.md");
        if path.is_file() {
            let page = Page::parse(&fs::read_to_string(&path)?);
            pages.insert(recipe, page.with_context(|| format!("in {}", path.display()))?);
        }
    }
    ensure!(!pages.is_empty(), "the cookbook has no pages");
    Ok(pages)
}

/// A recipe with all that it needs, however indirectly.
pub fn with_needs<'a>(pages: &'a Pages, recipe: &'a str) -> Result<BTreeSet<&'a str>> {
    let (mut found, mut open) = (BTreeSet::new(), vec![vec![recipe]]);
    while let Some(chain) = open.pop() {
        let last = chain[chain.len() - 1];
        let page = pages.get(last).with_context(|| format!("`{last}` has no page"))?;
        if !found.insert(last) {
            continue;
        }
        for need in &page.recipes {
            ensure!(need != recipe, "needs run in a circle: {} → {need}", chain.join(" → "));
            open.push([&chain[..], &[need]].concat());
        }
    }
    Ok(found)
}

/// The first Rust block of some Markdown.
pub fn first_program(markdown: &str) -> Result<String> {
    let mut lines = markdown.lines().skip_while(|line| !line.starts_with("```rust"));
    lines.next().context("there is no ```rust block")?;
    let lines: Vec<&str> = lines.take_while(|line| !line.starts_with("```")).collect();
    let program = lines.join("\n");
    ensure!(program.contains("fn main"), "the first ```rust block is not a whole program");
    Ok(program)
}

impl Page {
    pub fn parse(text: &str) -> Result<Self> {
        let section = |title: &str| {
            let lines = text.lines().skip_while(|line| line.trim_end() != title).skip(1);
            lines.take_while(|line| !line.starts_with("## ")).collect::<Vec<_>>().join("\n")
        };
        // A list item may go on in indented lines.
        let needs = section("## Needs").replace("\n  ", " ");
        let item = |label: &str| {
            let Some(list) = needs.lines().find_map(|line| line.strip_prefix(label)) else {
                bail!("`## Needs` has no `{label}` item");
            };
            Ok(list.split('`').skip(1).step_by(2).collect::<Vec<_>>())
        };
        Ok(Self {
            program: first_program(&section("## Use")).context("under `## Use`")?,
            recipes: item("- Recipes:")?.into_iter().map(str::to_owned).collect(),
            crates: item("- Crates:")?.join("\n").parse().context("in its crates")?,
        })
    }
}

/// Fails with every problem, each under its recipe's name.
pub fn each<'a>(
    recipes: impl IntoIterator<Item = &'a str>,
    mut check: impl FnMut(&'a str) -> Result<()>,
) -> Result<()> {
    let problem = |recipe| check(recipe).err().map(|error| format!("{recipe}: {error:#}"));
    let problems: Vec<String> = recipes.into_iter().filter_map(problem).collect();
    ensure!(problems.is_empty(), "\n{}", problems.join("\n"));
    Ok(())
}
