//! Files as people have them, and loading in the background.

use std::{
    fs,
    path::Path,
    sync::{Mutex, mpsc},
};

use anyhow::Result;
use serde_json::json;
use vck::prelude::*;
use vck_cookbook::models::{self, Loader};
use vck_harness::assert_error;

use crate::make::{self, Gltf};

fn textured(uri: &str) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }), uri);
    gltf
}

#[test]
fn names_and_text_as_people_save_them() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("Meine Texturen"))?;
    let png = make::png(UVec2::ONE, |_| [1, 2, 3, 4])?;
    for name in ["Meine Texturen/grün 1.PNG", "beside.png", "100%41.png"] {
        fs::write(at(name), &png)?;
    }
    fs::write(at("my data.BIN"), Gltf::triangle().binary)?;
    for uri in [
        "Meine%20Texturen/gr%C3%BCn%201.PNG",
        "./Meine Texturen/grün 1.PNG",
        "meine texturen\\GRÜN 1.png",
        "Meine Texturen/gru\u{308}n 1.PNG",
        "C:\\Users\\me\\beside.png",
        "file:///nowhere/beside.png",
        "100%41.png",
        &make::data_uri(&png),
    ] {
        let text = textured(uri).text("my%20data.bin").replace('\n', "\r\n");
        fs::write(at("Ein Würfel.GLTF"), format!("\u{feff}{text}"))?;
        let model = models::load(at("Ein Würfel.GLTF"))?;
        assert_eq!(model.images[0].picture.pixels, [[1, 2, 3, 4]], "{uri}");
        assert_eq!((model.triangles(0), model.warnings.len()), (1, 0));
    }
    assert_error(models::load(folder.path()), &["not a regular file"]);
    Ok(())
}

#[test]
fn a_file_past_the_limit_is_not_read() -> Result<()> {
    let file = tempfile::Builder::new().suffix(".obj").tempfile()?;
    file.as_file().set_len(models::limits::FILE_BYTES + 1)?;
    assert_error(models::load(&file), &["past the limit"]);
    Ok(())
}

#[test]
fn a_missing_or_broken_texture_warns_and_has_a_placeholder() -> Result<()> {
    let mut gltf = textured("colour.png");
    gltf.json["materials"][0]["normalTexture"] = json!({ "index": 1 });
    gltf.push("textures", json!({ "source": 1 }));
    gltf.push("images", json!({ "uri": "normal.png" }));
    let png = make::png(uvec2(64, 64), |at| [at.x as u8, (at.x * at.y) as u8, 0, 255])?;
    let model = gltf.load_with(&[("normal.png", &png[..png.len() / 2])])?;
    assert!(model.images.iter().all(|image| image.is_placeholder));
    assert_eq!(model.images[0].picture.pixel(0, 0), [255, 0, 255, 255]);
    assert_eq!(model.images[1].picture.pixels, [[128, 128, 255, 255]]);
    for (warning, words) in
        model.warnings.iter().zip([["colour.png", "no such"], ["normal.png", "truncated"]])
    {
        assert!(
            warning.contains("made.gltf") && words.iter().all(|it| warning.contains(it)),
            "{warning}"
        );
    }
    assert_eq!(model.warnings.len(), 2);
    Ok(())
}

#[test]
fn a_background_load_reports_progress_and_never_blocks() -> Result<()> {
    let gltf = Gltf::triangle();
    let ((asked, asking), (release, released)) = (mpsc::channel(), mpsc::channel());
    let released = Mutex::new(released);
    let loader = Loader::with_files(move |path: &Path| {
        if path.ends_with("a.gltf") {
            return Ok(gltf.text("a.bin").into_bytes());
        }
        asked.send(())?;
        released.lock().expect("no other reader").recv()?;
        Ok(gltf.binary.clone())
    });
    let mut loading = loader.spawn("a.gltf");
    asking.recv()?;
    let mut progress = loading.progress();
    assert!(loading.poll().is_none() && progress > 0.0 && progress < 1.0);
    release.send(())?;
    let model = loop {
        assert!(loading.progress() >= progress);
        progress = loading.progress();
        match loading.poll() {
            Some(model) => break model?,
            None => std::thread::yield_now(),
        }
    };
    assert_eq!((model.triangles(0), loading.progress()), (1, 1.0));
    assert!(loading.poll().is_none());
    assert_error(make::loader(&[]).spawn("gone.obj").wait(), &["gone.obj", "no such file"]);
    let broken = Loader::with_files(|_: &Path| -> Result<Vec<u8>> { panic!("a fault in `Files`") });
    assert_error(broken.spawn("a.obj").wait(), &["a.obj", "panicked"]);
    Ok(())
}
