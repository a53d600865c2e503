//! A temporary folder to make addons and scenes in.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use flate2::{Compression, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchiveWriter, path::EntryPath};
use tempfile::TempDir;
use vck::{Gpu, Picture, prelude::*};
use vck_cookbook::{
    addons::{Addons, Sources},
    renderer::Renderer,
    scene::Scene,
};

/// A square of side 2 that faces +Z.
pub const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
pub const REGULAR: u32 = 0o100_644;

pub struct Shop(TempDir);

pub fn header(name: &str, more: &str) -> String {
    format!("name = \"{name}\"\nversion = \"1.0\"\n{more}\n")
}

impl Shop {
    pub fn new() -> Result<Self> {
        let folder = TempDir::new()?;
        fs::create_dir(folder.path().join("addons"))?;
        Ok(Self(folder))
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(path);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, bytes)?;
        Ok(path)
    }

    /// A folder addon, with more lines for its header.
    pub fn addon(&self, name: &str, more: &str, files: &[(&str, &str)]) -> Result<()> {
        self.write(&format!("addons/{name}/addon.toml"), header(name, more))?;
        let write =
            |(path, text): &(&str, &str)| self.write(&format!("addons/{name}/{path}"), text);
        files.iter().try_for_each(|file| write(file).map(drop))
    }

    /// A zip whose entries have these very paths and Unix modes.
    pub fn zip(&self, name: &str, files: &[(&str, u32, &[u8])]) -> Result<PathBuf> {
        let mut zip = ZipArchiveWriter::new(Vec::new());
        for &(path, mode, bytes) in files {
            let (mut entry, config) = (zip.new_file(EntryPath::verbatim(path.as_bytes())))
                .compression_method(CompressionMethod::DEFLATE)
                .unix_permissions(mode)
                .start()?;
            let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::fast()));
            writer.write_all(bytes)?;
            let (encoder, descriptor) = writer.finish()?;
            encoder.finish()?;
            entry.finish(descriptor)?;
        }
        self.write(&format!("addons/{name}.zip"), zip.finish()?)
    }

    /// A scene file of these lines.
    pub fn scene(&self, path: &str, lines: &[&str]) -> Result<PathBuf> {
        let first = r#"{"format":"vck scene","version":1}"#;
        self.write(path, [&[first], lines, &[r#"{"end":{}}"#]].concat().join("\n"))
    }

    pub fn sources(&self) -> Sources {
        Sources::folder(self.path("addons"))
    }

    pub fn discover<'a>(&self, gpu: impl Into<Option<&'a Gpu>>) -> Result<Addons> {
        Addons::discover(gpu, &self.sources())
    }
}

/// Asserts that the addon in this folder or zip was refused, with each of `words`.
#[track_caller]
pub fn assert_problem(addons: &Addons, file: &str, words: &[&str]) {
    let found = addons.problems().iter().find(|problem| problem.path.ends_with(file));
    let cause = &found.unwrap_or_else(|| panic!("{file} is not in {:?}", addons.problems())).cause;
    assert!(words.iter().all(|word| cause.contains(word)), "{file}: `{cause}` lacks {words:?}");
}

/// The first frame of a scene, 96×96.
pub fn picture(gpu: &Gpu, scene: &mut Scene) -> Result<Picture> {
    let layout = TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format());
    let (mut renderer, target) = (Renderer::new(gpu)?, Target::new(gpu, UVec2::splat(96), layout)?);
    gpu.run(|commands| renderer.draw_into(commands, scene, &target))?;
    Picture::read(target.color())
}
