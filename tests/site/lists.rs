//! No guide, recipe or example is missing from the navigation or from its index.

use anyhow::{Context, Result};
use vck_harness::root;

use crate::{examples, names_in, page_of, read};

/// Each piece of a text that stands on one line between `before` and `after`.
fn between<'a>(text: &'a str, before: &str, after: &str) -> Vec<&'a str> {
    let ends = text.lines().filter_map(|line| Some(line.split_once(before)?.1));
    ends.filter_map(|end| Some(end.rsplit_once(after)?.0)).collect()
}

#[test]
fn the_guides_are_listed_in_order() -> Result<()> {
    let pages: Vec<String> = examples()?.0.iter().map(|guide| page_of(guide)).collect();
    let (nav, index) = (read("mkdocs.yml")?, read("guides/README.md")?);
    let in_nav = nav.lines().filter_map(|line| line.trim().strip_prefix("- guides/"));
    assert_eq!(in_nav.collect::<Vec<_>>(), pages, "in mkdocs.yml");
    assert_eq!(between(&index, "](", ") |"), pages, "in guides/README.md");
    Ok(())
}

#[test]
fn each_recipe_is_listed() -> Result<()> {
    let mut recipes = names_in("cookbook")?;
    recipes.retain(|name| root().join("cookbook").join(name).join("mod.rs").exists());
    let (nav, index) = (read("mkdocs.yml")?, read("cookbook/README.md")?);
    let mut listed = between(&nav, ": cookbook/", "/README.md");
    assert_eq!(between(&index, "](", "/README.md) |"), listed, "the index, and then mkdocs.yml");
    listed.sort();
    assert_eq!(listed, recipes, "the lists, and then the folders");
    Ok(())
}

#[test]
fn the_index_gives_the_feature_that_each_recipe_is_behind() -> Result<()> {
    let (lib, index) = (read("cookbook/lib.rs")?, read("cookbook/README.md")?);
    for (above, line) in lib.lines().zip(lib.lines().skip(1)) {
        let [recipe] = between(line, "pub mod ", ";")[..] else { continue };
        let row = index.lines().find(|row| row.starts_with(&format!("| [`{recipe}`]")));
        let row = row.with_context(|| format!("cookbook/README.md has no row for {recipe}"))?;
        assert_eq!(between(row, "| `", "` |"), between(above, "feature = \"", "\""), "{recipe}");
    }
    Ok(())
}

#[test]
fn the_gallery_has_a_picture_and_a_command_for_each_example() -> Result<()> {
    let gallery = read("docs/examples.md")?;
    let mut shown = Vec::new();
    for entry in gallery.split("\n### ").skip(1) {
        let (name, text) = entry.split_once('\n').context("an entry is empty")?;
        assert!(text.contains("![") || text.contains("```text"), "{name} has no picture or output");
        assert!(text.contains(&format!("--example {name}")), "{name} has no command");
        shown.push(name);
    }
    shown.sort();
    assert_eq!(shown, examples()?.1, "docs/examples.md, and then the examples");
    Ok(())
}
