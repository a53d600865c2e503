//! The guides on the system's own lavapipe and layer. Debian 12's have no descriptor indexing.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Context, Result};
use vck_harness::{Runner, root, skip};

/// Points a program at the system's lavapipe and layer, or skips if there is no such driver.
fn on_system_lavapipe(command: &mut Command) -> bool {
    let names = ["lvp_icd.json".to_owned(), format!("lvp_icd.{}.json", env::consts::ARCH)];
    let manifests = names.map(|name| Path::new("/usr/share/vulkan/icd.d").join(name));
    let Some(driver) = manifests.iter().find(|path| path.exists()) else {
        skip("the system's lavapipe, which is not in /usr/share/vulkan/icd.d");
        return false;
    };
    let layer = Path::new("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json");
    command.envs([("VK_DRIVER_FILES", driver), ("VK_ICD_FILENAMES", driver)]);
    command.env("VCK_GPU", "llvmpipe").env("VCK_VALIDATION", layer.exists().to_string());
    command.env_remove("VK_LAYER_PATH");
    true
}

#[test]
fn guides_01_to_13_run_on_the_systems_lavapipe() -> Result<()> {
    let examples = fs::read_dir(root().join("examples"))?.flatten();
    let names = examples.filter_map(|entry| entry.file_name().into_string().ok());
    let guides: Vec<String> = names.filter(|name| ("01".."14").contains(&name.as_str())).collect();
    assert!(!guides.is_empty());
    for guide in guides {
        let mut runner = Runner::example(guide.trim_end_matches(".rs"))?;
        if !on_system_lavapipe(&mut runner.command) {
            break;
        }
        let picture = runner.run().with_context(|| format!("running {guide}"))?.picture;
        // The first guide only clears its window.
        let drew = picture.pixels.iter().any(|&pixel| pixel != picture.pixels[0]);
        assert!(drew || guide.starts_with("01"), "{guide} drew nothing");
    }
    Ok(())
}

/// Debian 12's crashes on a descriptor that was never written, and gets a spare uniform block.
#[test]
fn awkward_shaders_run_on_the_systems_lavapipe() -> Result<()> {
    let mut tests = Command::new(env::current_exe()?);
    if on_system_lavapipe(tests.args(["declared_but_unused", "five_uniform_blocks"])) {
        let output = tests.output()?;
        let text = String::from_utf8([output.stdout, output.stderr].concat())?;
        assert!(output.status.success() && text.contains("2 passed"), "{}: {text}", output.status);
    }
    Ok(())
}

/// Its shaders branch on their fourth uniform block, which crashes Debian 12's unless the kit
/// leaves that place spare.
#[test]
fn a_whole_scene_runs_on_the_systems_lavapipe() -> Result<()> {
    let mut runner = Runner::example("campfire")?.frames(1);
    if on_system_lavapipe(&mut runner.command) {
        let pixels = runner.run()?.picture.pixels;
        assert!(pixels.iter().any(|&pixel| pixel != pixels[0]), "nothing was drawn");
    }
    Ok(())
}
