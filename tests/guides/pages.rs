//! A reader can type each guide in from its page.

use std::fs;

use anyhow::Result;
use vck_harness::root;

/// The lines of code in a file that a page leaves out.
fn missing(page: &str, path: &str) -> Result<Vec<String>> {
    let includes = |what: &str| page.contains(&format!("--8<-- \"{what}\""));
    let (mut shown, mut lines) = (false, Vec::new());
    for line in fs::read_to_string(root().join(path))?.lines().map(str::trim) {
        if let Some(region) = line.strip_prefix("// --8<-- [start:") {
            shown = includes(&format!("{path}:{}", region.trim_end_matches(']')));
        } else if line.starts_with("// --8<-- [end:") {
            shown = false;
        } else if !(shown || includes(path) || line.is_empty() || line.starts_with("//!")) {
            lines.push(format!("{path}: {line}"));
        }
    }
    Ok(lines)
}

#[test]
fn each_page_shows_all_of_its_example_and_shaders() -> Result<()> {
    let mut checked = 0;
    for entry in fs::read_dir(root().join("examples"))? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let Some(name) = file.strip_suffix(".rs").filter(|name| name.starts_with('0')) else {
            continue;
        };
        let page =
            fs::read_to_string(root().join(format!("guides/{}.md", name.replace('_', "-"))))?;
        let mut lines = missing(&page, &format!("examples/{file}"))?;
        for shader in fs::read_dir(root().join("shaders").join(name)).into_iter().flatten() {
            lines.extend(missing(
                &page,
                &format!("shaders/{name}/{}", shader?.file_name().display()),
            )?);
        }
        assert!(lines.is_empty(), "the page leaves out {lines:#?}");
        checked += 1;
    }
    assert_eq!(checked, 9);
    Ok(())
}
