//! Hot reload.

use std::{fs, path::PathBuf, thread, time::Duration};

use anyhow::Result;
use tempfile::TempDir;
use vck::{EmbeddedFile, FrameScheduler, prelude::*};

use crate::{LOG, answer_in, answering, gpu_with};

const INCLUDE: &str = "#include \"value.glsl\"";

/// A running program whose `main.comp` gives the `VALUE` of its `value.glsl`, which starts as 1.
struct Editing {
    folder: TempDir,
    gpu: Gpu,
    shader: Shader,
}

impl Editing {
    /// With the files embedded, as `shader!` does it.
    fn new(hot_reload: bool) -> Result<Self> {
        let folder = TempDir::new()?;
        let embed = |name: &str, text: String, includes| -> Result<EmbeddedFile> {
            let path = folder.path().join(name);
            fs::write(&path, &text)?;
            let path = path.to_string_lossy().into_owned().leak();
            Ok(EmbeddedFile { path, bytes: text.leak().as_bytes(), includes })
        };
        let files = vec![
            embed("main.comp", answering(INCLUDE, "VALUE"), &[("value.glsl", 1)])?,
            embed("value.glsl", "const uint VALUE = 1;\n".into(), &[])?,
        ];
        let gpu = gpu_with(|settings| settings.hot_reload = hot_reload)?;
        Ok(Self { folder, gpu, shader: Shader::embedded(files.leak()) })
    }

    fn start() -> Result<(Self, Pipeline)> {
        let editing = Self::new(true)?;
        let pipeline = editing.build()?;
        assert_eq!(editing.next(&pipeline)?, 1);
        Ok((editing, pipeline))
    }

    fn build(&self) -> Result<Pipeline> {
        Pipeline::compute(self.shader.clone()).build(&self.gpu)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.path(name), text)?)
    }

    /// The answer after a frame that is late enough to look at the files.
    fn next(&self, pipeline: &Pipeline) -> Result<u32> {
        thread::sleep(Duration::from_millis(110));
        drop(FrameScheduler::new(&self.gpu, 1)?.begin()?);
        answer_in(&self.gpu, pipeline, "answer")
    }
}

#[track_caller]
fn assert_logged(words: &[&str]) {
    let log = LOG.take();
    assert!(words.iter().all(|word| log.contains(word)), "{words:?} are not all in: {log}");
}

#[test]
fn saves_in_place_and_by_rename_reload_again_and_again() -> Result<()> {
    let (editing, pipeline) = Editing::start()?;
    for value in [2, 4] {
        editing.save("main.comp", &answering("", &value.to_string()))?;
        assert_eq!(editing.next(&pipeline)?, value);
        editing.save("main.comp.tmp", &answering("", &(value + 1).to_string()))?;
        fs::rename(editing.path("main.comp.tmp"), editing.path("main.comp"))?;
        assert_eq!(editing.next(&pipeline)?, value + 1);
    }
    Ok(())
}

#[test]
fn an_include_reloads_and_so_does_one_that_was_added() -> Result<()> {
    let (editing, pipeline) = Editing::start()?;
    editing.save("value.glsl", "const uint VALUE = 2;\n")?;
    assert_eq!(editing.next(&pipeline)?, 2);
    editing.save("value.glsl", "#include \"later.glsl\"\n")?;
    assert_eq!(editing.next(&pipeline)?, 2);
    assert_logged(&["value.glsl:1", "later.glsl"]);
    editing.save("later.glsl", "\u{feff}const uint VALUE = 3;\r\n")?;
    assert_eq!(editing.next(&pipeline)?, 3);
    Ok(())
}

#[test]
fn a_broken_edit_is_reported_once_and_keeps_the_last_good_pipeline() -> Result<()> {
    let (editing, pipeline) = Editing::start()?;
    editing.save("value.glsl", "\nconst uint VALUE = oops;\n")?;
    assert_eq!(editing.next(&pipeline)?, 1);
    assert_logged(&["value.glsl:2", "oops", "keeping the last good pipeline"]);
    assert_eq!((editing.next(&pipeline)?, LOG.take()), (1, String::new()));
    editing.save("value.glsl", "const uint VALUE = 2;\n")?;
    assert_eq!(editing.next(&pipeline)?, 2);

    // What an editor leaves for a moment as it saves.
    editing.save("main.comp", "")?;
    assert_eq!(editing.next(&pipeline)?, 2);
    fs::remove_file(editing.path("main.comp"))?;
    assert_eq!(editing.next(&pipeline)?, 2);
    editing.save("main.comp", &answering(INCLUDE, "VALUE + 1"))?;
    assert_eq!(editing.next(&pipeline)?, 3);
    Ok(())
}

#[test]
fn an_edit_that_the_program_cannot_serve_is_refused() -> Result<()> {
    let (editing, pipeline) = Editing::start()?;
    for (prelude, cause) in [
        ("layout(binding = 1) uniform More { uint more; };", "resources"),
        ("layout(push_constant) uniform Push { uint more; };", "push constants"),
    ] {
        editing.save("main.comp", &answering(prelude, "more"))?;
        assert_eq!(editing.next(&pipeline)?, 1);
        assert_logged(&["main.comp", "needs the program rebuilt", cause]);
    }
    Ok(())
}

#[test]
fn work_that_is_being_recorded_keeps_its_pipeline() -> Result<()> {
    let (editing, pipeline) = Editing::start()?;
    let answer = Buffer::<u32>::zeroed(&editing.gpu, vk::BufferUsageFlags::STORAGE_BUFFER, 1)?;
    editing.gpu.run(|commands| {
        commands.compute("old", |pass| {
            pass.bind(&pipeline).set("answer", &answer).dispatch([1, 1, 1]);
        })?;
        editing.save("value.glsl", "const uint VALUE = 2;\n")?;
        assert_eq!(editing.next(&pipeline)?, 2);
        Ok(())
    })?;
    assert_eq!(answer.read()?, [1]);
    Ok(())
}

#[test]
fn a_pipeline_that_is_built_after_an_edit_catches_up() -> Result<()> {
    let editing = Editing::new(true)?;
    editing.save("value.glsl", "const uint VALUE = 2;\n")?;
    assert_eq!(editing.next(&editing.build()?)?, 2);
    Ok(())
}

#[test]
fn a_file_reloads_beside_embedded_ones_whose_sources_are_gone() -> Result<()> {
    let editing = Editing::new(true)?;
    fs::remove_file(editing.path("main.comp"))?;
    fs::remove_file(editing.path("value.glsl"))?;
    let library = Shader::embedded(Vec::leak(vec![EmbeddedFile {
        path: editing.path("gone.glsl").to_string_lossy().into_owned().leak(),
        bytes: b"const uint TEN = 10;\n",
        includes: &[],
    }]));
    editing.save("user.comp", &answering("#include <gone.glsl>", "TEN"))?;
    let shader = Shader::from_file(editing.path("user.comp")).include(library);
    let pipeline = Pipeline::compute(shader).build(&editing.gpu)?;
    let moved = editing.build()?;
    editing.save("user.comp", &answering("#include <gone.glsl>", "TEN + 1"))?;
    assert_eq!((editing.next(&pipeline)?, editing.next(&moved)?), (11, 1));
    assert_eq!(LOG.take(), "");
    Ok(())
}

#[test]
fn nothing_reloads_with_the_setting_off() -> Result<()> {
    let editing = Editing::new(false)?;
    let pipeline = editing.build()?;
    editing.save("value.glsl", "const uint VALUE = 22;\n")?;
    assert_eq!((editing.next(&pipeline)?, LOG.take()), (1, String::new()));
    Ok(())
}
