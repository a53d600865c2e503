//! Shader sources, and their way to SPIR-V.

#[cfg(feature = "shaderc")]
mod glsl;
pub(crate) mod reflect;

use std::{
    borrow::Cow,
    collections::HashSet,
    fmt::Display,
    io::Cursor,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use ash::vk::ShaderStageFlags as Stage;

use crate::{Gpu, pipeline::Watched};

/// The source of one shader stage, as GLSL or SPIR-V, or a GLSL library for others to include.
/// It is compiled when a pipeline is built. The entry point is `main`.
///
/// Most come from [`shader!`](crate::shader!), which works in a `const`.
#[derive(Clone, Debug)]
pub struct Shader {
    source: Source,
    libraries: Vec<Source>,
    defines: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
enum Source {
    /// The first file is the shader, and the rest are what it includes.
    Embedded(&'static [EmbeddedFile]),
    Memory(String, Arc<[u8]>),
    File(PathBuf),
}

/// A file that `shader!` has embedded.
#[derive(Debug)]
pub struct EmbeddedFile {
    /// Where it was when the program was built.
    pub path: &'static str,
    /// What it held then.
    pub bytes: &'static [u8],
    /// Each name that it includes, and the index of that file.
    pub includes: &'static [(&'static str, usize)],
}

impl Source {
    fn path(&self) -> &Path {
        match self {
            Self::Embedded(files) => Path::new(files.first().map_or("", |file| file.path)),
            Self::Memory(name, _) => Path::new(name),
            Self::File(path) => path,
        }
    }

    fn embedded(&self) -> &'static [EmbeddedFile] {
        match self {
            Self::Embedded(files) => files,
            _ => &[],
        }
    }

    fn read(&self, watched: &Watched) -> Result<Cow<'_, [u8]>> {
        match self {
            Self::Embedded([first, ..]) => watched.embedded(first),
            Self::Memory(_, bytes) => Ok(bytes[..].into()),
            _ => Ok(watched.read(self.path())?.into()),
        }
    }
}

impl Shader {
    #[doc(hidden)]
    pub const fn embedded(files: &'static [EmbeddedFile]) -> Self {
        Self::of(Source::Embedded(files))
    }

    const fn of(source: Source) -> Self {
        Self { source, libraries: Vec::new(), defines: Vec::new() }
    }

    /// GLSL text or SPIR-V bytes from memory. `name` shows in errors, and is what other shaders
    /// include a library by.
    pub fn new(name: &str, source: impl AsRef<[u8]>) -> Self {
        Self::of(Source::Memory(name.to_owned(), source.as_ref().into()))
    }

    /// A GLSL or SPIR-V file that is read, with its includes, when a pipeline is built.
    pub fn from_file(path: impl Into<PathBuf>) -> Self {
        Self::of(Source::File(path.into()))
    }

    /// Lets the shader include `library` by its file name in angle brackets, wherever that file
    /// lies: `#include <fog.glsl>`.
    pub fn include(mut self, library: Shader) -> Self {
        self.libraries.push(library.source);
        self.libraries.extend(library.libraries);
        self.defines.extend(library.defines);
        self
    }

    /// Defines a preprocessor macro.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    /// The name of its file.
    pub fn name(&self) -> Cow<'_, str> {
        self.source.path().file_name().unwrap_or_default().to_string_lossy()
    }

    fn sources(&self) -> impl Iterator<Item = &Source> {
        std::iter::once(&self.source).chain(&self.libraries)
    }

    /// The SPIR-V of the shader, with a note in `watched` of each file behind it.
    pub(crate) fn compile(&self, gpu: &Gpu, stage: Stage, watched: &Watched) -> Result<Vec<u32>> {
        let extension = self.source.path().extension().and_then(|text| text.to_str());
        let named = match extension {
            Some("vert") => Stage::VERTEX,
            Some("frag") => Stage::FRAGMENT,
            Some("comp") => Stage::COMPUTE,
            _ => stage,
        };
        ensure!(named == stage, "{} is given as the {stage:?} shader", self.name());
        for file in self.sources().flat_map(Source::embedded) {
            watched.note_embedded(file);
        }
        let bytes = self.source.read(watched)?;
        if extension == Some("spv") || bytes.starts_with(&0x0723_0203_u32.to_le_bytes()) {
            return spirv(&bytes).with_context(|| format!("{} is not whole SPIR-V", self.name()));
        }
        self.compile_glsl(gpu, stage, &bytes, watched)
    }

    #[cfg(not(feature = "shaderc"))]
    fn compile_glsl(&self, _: &Gpu, _: Stage, _: &[u8], _: &Watched) -> Result<Vec<u32>> {
        anyhow::bail!(
            "{} is GLSL, which needs vck's `shaderc` feature; without it only SPIR-V loads",
            self.name()
        )
    }
}

/// The words of a module that has not lost its end, which a driver would crash on.
fn spirv(bytes: &[u8]) -> Result<Vec<u32>> {
    const HEADER: usize = 5;
    const ENTRY_POINT: u32 = 15;
    const FUNCTION: u32 = 54;
    const FUNCTION_END: u32 = 56;
    const FUNCTION_CALL: u32 = 57;

    let words = ash::util::read_spv(&mut Cursor::new(bytes))?;
    let (mut defined, mut called, mut last) = (HashSet::new(), HashSet::new(), 0);
    let mut rest = words.get(HEADER..).unwrap_or_default();
    while let Some(&first) = rest.first() {
        let split = rest.split_at_checked(first as usize >> 16).filter(|(it, _)| !it.is_empty());
        let (instruction, after) = split.context("it is cut short")?;
        (rest, last) = (after, first & 0xffff);
        match (last, instruction) {
            (FUNCTION, &[_, _, id, ..]) => _ = defined.insert(id),
            (ENTRY_POINT, &[_, _, id, ..]) | (FUNCTION_CALL, &[_, _, _, id, ..]) => {
                called.insert(id);
            }
            _ => {}
        }
    }
    ensure!(last == FUNCTION_END && called.is_subset(&defined), "it is cut short");
    Ok(words)
}
