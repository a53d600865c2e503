//! The guides on the system's own lavapipe and layer. Debian 12's have no descriptor indexing.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use vck_harness::{Runner, root, skip};

#[test]
fn guides_01_to_13_run_on_the_systems_lavapipe() -> Result<()> {
    let manifests = fs::read_dir("/usr/share/vulkan/icd.d").into_iter().flatten().flatten();
    let names = ["lvp_icd.json".to_owned(), format!("lvp_icd.{}.json", std::env::consts::ARCH)];
    let mut manifests =
        manifests.filter(|file| names.iter().any(|name| file.file_name() == **name));
    let Some(driver) = manifests.next().map(|file| file.path()) else {
        skip("the system's lavapipe, which is not in /usr/share/vulkan/icd.d");
        return Ok(());
    };
    let layer = Path::new("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json");

    let examples = fs::read_dir(root().join("examples"))?.flatten();
    let names = examples.filter_map(|entry| entry.file_name().into_string().ok());
    let guides: Vec<String> = names.filter(|name| ("01".."14").contains(&name.as_str())).collect();
    assert!(!guides.is_empty());
    for guide in guides {
        let mut runner = Runner::example(guide.trim_end_matches(".rs"))?
            .env("VK_DRIVER_FILES", &driver)
            .env("VK_ICD_FILENAMES", &driver)
            .env("VCK_GPU", "llvmpipe")
            .env("VCK_VALIDATION", layer.exists().to_string());
        runner.command.env_remove("VK_LAYER_PATH");
        let picture = runner.run().with_context(|| format!("running {guide}"))?.picture;
        // The first guide only clears its window.
        let drew = picture.pixels.iter().any(|&pixel| pixel != picture.pixels[0]);
        assert!(drew || guide.starts_with("01"), "{guide} drew nothing");
    }
    Ok(())
}
