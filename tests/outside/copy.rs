//! Each recipe, copied as its page says into a crate of its own, runs its page's program.

use std::{env, path::Path, time::SystemTime};

use anyhow::{Result, ensure};
use toml::Table;
use vck_harness::{Runner, root, unless_unsupported};

use crate::{
    page::{self, Pages, each, folder, with_needs},
    project::{Project, by_path, executable, files_in, run},
};

fn package_of(recipe: &str) -> String {
    format!("copied_{recipe}")
}

fn add(project: &Project, pages: &Pages, recipe: &str) -> Result<()> {
    let needs = with_needs(pages, recipe)?;
    let program = &pages[recipe].program;
    ensure!(program.contains("vck_cookbook::"), "its program does not use the cookbook");
    // Beside `mod name;` a plain `use crate::name;` would clash, so the program has its own module.
    let program = program.replace("vck_cookbook::", "crate::").replace("fn main", "pub fn main");
    let mut main =
        format!("#![allow(unused)]\nuse program::main;\nmod program {{\n{program}\n}}\n");
    let mut dependencies = Table::from_iter([("vck".to_owned(), by_path(&root().join("vck")))]);
    let src = Path::new("packages").join(package_of(recipe)).join("src");
    let mut edited = SystemTime::UNIX_EPOCH;
    for need in needs {
        for file in files_in(&folder(need))? {
            project.copy(&file, src.join(file.strip_prefix(folder(""))?))?;
        }
        dependencies.extend(pages[need].crates.clone());
        edited = edited.max(folder(need).join("README.md").metadata()?.modified()?);
        main += &format!("mod {need};\n");
    }
    project.package(&package_of(recipe), dependencies, &main)?;
    project.date(src.join("main.rs"), edited)
}

fn try_out(recipe: &str) -> Result<()> {
    let program = executable(&package_of(recipe));
    ensure!(program.exists(), "the copy was not built");
    unless_unsupported(run(&mut Runner::program(&program)?.command)).map(drop)
}

#[test]
fn each_recipe_runs_when_copied() -> Result<()> {
    let (pages, chosen) = (page::all()?, env::var("RECIPES").ok());
    let recipes: Vec<&str> = match &chosen {
        Some(list) => list.split(',').collect(),
        None => pages.keys().map(String::as_str).collect(),
    };
    let project = Project::workspace("copies", Table::new())?;
    let mut added = Vec::new();
    let copied = each(recipes, |recipe| add(&project, &pages, recipe).map(|()| added.push(recipe)));
    let outcomes = [copied, project.build(), each(added, try_out)];
    let problems: Vec<String> =
        outcomes.into_iter().filter_map(|outcome| Some(format!("{:#}", outcome.err()?))).collect();
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(())
}
