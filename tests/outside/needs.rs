//! The pages against the sources. Nothing is built here.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};
use vck_harness::assert_error;

use crate::{
    page::{self, Page, Pages, each, folder, with_needs},
    project::files_in,
};

fn word(text: &str) -> &str {
    text.trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or("")
}

/// The first name of each `crate::` path and `../` path outside comments.
fn reached(source: &str) -> BTreeSet<String> {
    let code: Vec<&str> = source.lines().filter_map(|line| line.split("//").next()).collect();
    let code = code.join("\n");
    let mut names: Vec<&str> = code.split("../").skip(1).map(word).collect();
    for path in code.split("crate::").skip(1) {
        names.push(word(path));
        let mut depth = 0;
        for (at, mark) in path.char_indices() {
            depth += i32::from(mark == '{') - i32::from(mark == '}');
            match (depth, mark) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(word(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

#[test]
fn every_recipe_has_a_page() -> Result<()> {
    let lib = fs::read_to_string(folder("lib.rs"))?;
    each(lib.lines().filter_map(|line| line.strip_prefix("pub mod ")).map(word), |recipe| {
        ensure!(folder(recipe).join("README.md").is_file(), "it has no README.md");
        Ok(())
    })
}

#[test]
fn pages_list_the_recipes_that_the_sources_reach_and_no_circle() -> Result<()> {
    let pages = page::all()?;
    each(pages.keys().map(String::as_str), |recipe| {
        let mut used = BTreeSet::new();
        for file in files_in(&folder(recipe))? {
            let kind = file.extension().unwrap_or_default();
            if ["rs", "glsl", "vert", "frag", "comp"].iter().any(|known| kind == *known) {
                used.extend(reached(&fs::read_to_string(file)?));
            }
        }
        used.retain(|name| name != recipe && folder(name).is_dir());
        let listed = &pages[recipe].recipes;
        ensure!(used == *listed, "its page lists {listed:?}, but its sources reach {used:?}");
        with_needs(&pages, recipe).map(drop)
    })
}

/// The copies are built together, where one's features would make up for what another's line lacks.
#[test]
fn pages_ask_for_the_features_that_the_cookbook_does() -> Result<()> {
    let manifest: Table = fs::read_to_string(folder("Cargo.toml"))?.parse()?;
    let features =
        |line: &Value| ["features", "default-features"].map(|key| line.get(key).cloned());
    let pages = page::all()?;
    each(pages.keys().map(String::as_str), |recipe| {
        for (name, line) in &pages[recipe].crates {
            let own = manifest["dependencies"].get(name);
            let own = own.with_context(|| format!("the cookbook does not depend on {name}"))?;
            ensure!(
                features(line) == features(own),
                "{name} is {line}, but the cookbook has {own}"
            );
        }
        Ok(())
    })
}

#[test]
fn the_checks_see_nested_paths_and_circles() -> Result<()> {
    let source = "use crate::{a::{x, y},\n b::Z}; // crate::no\nf(crate::c::d, e);\n\
                  #include \"../g/g.glsl\"";
    assert_eq!(Vec::from_iter(reached(source)), ["a", "b", "c", "g"]);

    let page = |need: &str| {
        let needs = format!("## Needs\n- Recipes: `{need}`\n- Crates: none");
        Page::parse(&format!("## Use\n```rust\nfn main() {{}}\n```\n{needs}"))
    };
    let pages = Pages::from([("a".into(), page("b")?), ("b".into(), page("a")?)]);
    assert_error(with_needs(&pages, "a"), &["a → b → a"]);
    assert_error(with_needs(&Pages::from([("a".into(), page("b")?)]), "a"), &["`b` has no page"]);
    Ok(())
}
