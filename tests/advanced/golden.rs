//! The golden-picture check, as a program's own tests would use it.

use std::fs;

use tempfile::TempDir;
use vck::glam::uvec2;
use vck_harness::{assert_error, example_path, root};

// --8<-- [start:check]
use std::{path::Path, process::Command};

use vck::{Picture, Tolerance};

/// Runs a program headless through a replay, and compares its last frame with a golden picture.
fn check(program: &Path, replay: &Path, golden: &Path) -> anyhow::Result<()> {
    let last = Path::new(env!("CARGO_TARGET_TMPDIR")).join(golden.file_name().unwrap_or_default());
    let status = Command::new(program)
        .envs([("VCK_HEADLESS", "1"), ("VCK_SIZE", "480x270")])
        .envs([("VCK_REPLAY", replay), ("VCK_SCREENSHOT", &last)])
        .status()?;
    anyhow::ensure!(status.success(), "the program ended with {status}");
    Picture::load(last)?.check_golden(golden, Tolerance::ANY_GPU)
}
// --8<-- [end:check]

#[test]
fn the_guides_check_passes_the_right_picture_and_fails_another() -> anyhow::Result<()> {
    let (program, folder) = (example_path("12_debugging")?, TempDir::new()?);
    let (golden, short) = (folder.path().join("golden.png"), folder.path().join("short.replay"));
    fs::copy(root().join("tests/golden/12_debugging.png"), &golden)?;
    check(&program, &root().join("tests/advanced/painting.replay"), &golden)?;
    fs::write(&short, "frames 2")?;
    assert_error(check(&program, &short, &golden), &["golden.new.png", "pixels are off"]);
    Ok(())
}

/// 1,000 pixels, of which the first `count` have `more` green.
fn grey(count: u32, more: u8) -> Picture {
    Picture::from_fn(uvec2(100, 10), |at| {
        [100, if at.y * 100 + at.x < count { 100 + more } else { 100 }, 100, 255]
    })
}

#[test]
fn tolerances_hold_to_the_pixel() -> anyhow::Result<()> {
    let compare = |picture: Picture| picture.compare(&grey(0, 0), Tolerance::ANY_GPU);
    compare(grey(1000, 8))?;
    compare(grey(5, 100))?;
    assert_error(compare(grey(6, 9)), &["6 pixels", "the worst by 9", "5 may be"]);
    assert_error(grey(1, 1).compare(&grey(0, 0), Tolerance::EXACT), &["1 pixels"]);
    assert_error(compare(Picture { size: uvec2(10, 100), ..grey(0, 0) }), &["10×100", "100×10"]);
    assert_error(compare(Picture { pixels: Vec::new(), ..grey(0, 0) }), &["lacks"]);
    Ok(())
}

#[test]
fn a_failure_leaves_the_new_picture_and_the_difference_but_never_a_golden() -> anyhow::Result<()> {
    let folder = TempDir::new()?;
    let [golden, new, diff] =
        ["a.png", "a.new.png", "a.diff.png"].map(|name| folder.path().join("golden").join(name));
    assert_error(grey(0, 0).check_golden(&golden, Tolerance::EXACT), &["a.png", "a.new.png"]);
    assert!(!golden.exists());
    fs::rename(&new, &golden)?;

    assert_error(grey(1, 50).check_golden(&golden, Tolerance::EXACT), &["1 pixels"]);
    assert_eq!((Picture::load(&new)?, Picture::load(&golden)?), (grey(1, 50), grey(0, 0)));
    assert_eq!(Picture::load(&diff)?.pixels[..2], [[255, 50, 50, 255], [0, 0, 0, 255]]);

    grey(0, 0).check_golden(&golden, Tolerance::EXACT)?;
    assert!(!new.exists() && !diff.exists());

    fs::write(&golden, &fs::read(&golden)?[..60])?;
    assert_error(grey(0, 0).check_golden(&golden, Tolerance::EXACT), &["reading", "a.png"]);
    Ok(())
}
