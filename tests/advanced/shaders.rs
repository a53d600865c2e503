//! From GLSL and SPIR-V to a pipeline, and what goes wrong on the way.

use std::fs;

use anyhow::Result;
use shaderc::{CompileOptions, Compiler, OptimizationLevel, ShaderKind};
use tempfile::TempDir;
use vck::prelude::*;
use vck_harness::assert_error;

use crate::{answer, answer_in, answering, gpu_with};

const INCLUDE: &str = "#include \"value.glsl\"";

/// The answer of a `main.comp` on disk that has a `value.glsl` beside it.
fn from_files(gpu: &Gpu, main: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Result<u32> {
    let folder = TempDir::with_prefix("my shäders ")?;
    fs::write(folder.path().join("main.comp"), main)?;
    fs::write(folder.path().join("value.glsl"), value)?;
    answer(gpu, Shader::from_file(folder.path().join("main.comp")))
}

/// A shader whose `main` calls a function that follows it in the module.
fn spirv(level: OptimizationLevel) -> Result<Vec<u8>> {
    let mut options = CompileOptions::new()?;
    options.set_optimization_level(level);
    let source = answering("uint seven() { return 7; }", "seven()");
    let compiler = Compiler::new()?;
    let module =
        compiler.compile_into_spirv(&source, ShaderKind::Compute, "a", "main", Some(&options))?;
    Ok(module.as_binary_u8().to_vec())
}

#[test]
fn the_macro_embeds_nested_includes_and_libraries() -> Result<()> {
    const LIBRARY: Shader = shader!("glsl/library.glsl");
    let gpu = gpu_with(|_| {})?;
    let main = shader!("glsl/main.comp").define("DEFINED", 4000);
    assert_eq!(answer(&gpu, main.clone().include(LIBRARY))?, 4321);
    assert_error(answer(&gpu, main), &["main.comp:4", "library.glsl", "Shader::include"]);
    Ok(())
}

#[test]
fn compile_errors_give_file_and_line() -> Result<()> {
    let gpu = gpu_with(|_| {})?;
    let (main, value) = (answering(INCLUDE, "VALUE"), "\n\nconst uint VALUE = 5;\n");
    assert_error(from_files(&gpu, answering(INCLUDE, "oops"), value), &["main.comp:4:", "oops"]);
    assert_error(from_files(&gpu, &main, value.replace('5', "oops")), &["value.glsl:3:", "oops"]);
    assert_error(answer(&gpu, Shader::new("text", answering("", "oops"))), &["text:4:", "oops"]);
    let absent = from_files(&gpu, answering("#include \"absent.glsl\"", "1"), "");
    assert_error(absent, &["main.comp:2:", "reading", "absent.glsl"]);
    assert_error(from_files(&gpu, &main, INCLUDE), &["value.glsl:1:", "include itself"]);
    assert_error(answer(&gpu, Shader::from_file("absent.comp")), &["reading absent.comp"]);
    assert_error(from_files(&gpu, "", ""), &["main.comp:1:", "#version 460"]);
    assert_error(answer(&gpu, Shader::new("a.frag", main)), &["a.frag", "COMPUTE"]);
    Ok(())
}

#[test]
fn files_saved_on_windows_behave_the_same() -> Result<()> {
    let gpu = gpu_with(|_| {})?;
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let (main, value) = (answering(INCLUDE, "VALUE"), "// Größe\n#define VALUE \\\n    5\n");
    assert_eq!(from_files(&gpu, windows(&main), windows(value))?, 5);
    assert_eq!(from_files(&gpu, &main, b"// Gr\xf6\xdfe\nconst uint VALUE = 5;")?, 5);
    let broken = windows("\n\nconst uint VALUE = oops;\n");
    assert_error(from_files(&gpu, windows(&main), broken), &["value.glsl:3:"]);
    let wide: Vec<u8> = windows(&main).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_error(from_files(&gpu, wide, value), &["main.comp", "UTF-16"]);
    Ok(())
}

#[test]
fn spirv_loads_with_names_and_without() -> Result<()> {
    let gpu = gpu_with(|_| {})?;
    let named = spirv(OptimizationLevel::Zero)?;
    assert_eq!(answer(&gpu, Shader::new("seven.spv", &named))?, 7);
    assert_eq!(from_files(&gpu, &named, "")?, 7);

    let stripped = Shader::new("seven.spv", spirv(OptimizationLevel::Performance)?);
    let pipeline = Pipeline::compute(stripped).build(&gpu)?;
    assert_error(answer_in(&gpu, &pipeline, "answer"), &["`answer`", "it has: 0.0"]);
    assert_eq!(answer_in(&gpu, &pipeline, "0.0")?, 7);

    let vertex = Pipeline::depth_only(Shader::new("seven.spv", named));
    let layout = TargetLayout::new([]).depth(gpu.depth_format());
    assert_error(vertex.build(&gpu, layout), &["seven.spv", "no VERTEX entry point"]);
    Ok(())
}

#[test]
fn spirv_that_is_cut_short_anywhere_is_refused() -> Result<()> {
    let (gpu, whole) = (gpu_with(|_| {})?, spirv(OptimizationLevel::Zero)?);
    for len in 0..whole.len() {
        let built = Pipeline::compute(Shader::new("cut.spv", &whole[..len])).build(&gpu);
        assert_error(built, &["cut.spv is not whole SPIR-V"]);
    }
    assert_error(answer(&gpu, Shader::new("text.spv", "#version 460")), &["text.spv", "SPIR-V"]);
    Ok(())
}

#[test]
fn what_is_declared_but_unused_need_not_be_set() -> Result<()> {
    let unused = "layout(binding = 1) uniform sampler2D picture;
        layout(binding = 2) uniform Block { uint number; };
        layout(binding = 3) buffer Numbers { uint numbers[]; };
        layout(set = 1, binding = 0, rgba8) uniform image2D canvas;";
    assert_eq!(answer(&gpu_with(|_| {})?, Shader::new("unused.comp", answering(unused, "7")))?, 7);
    Ok(())
}

#[test]
fn a_resource_is_needed_however_the_code_reaches_it() -> Result<()> {
    let gpu = gpu_with(|_| {})?;
    for (declaration, value) in [
        ("buffer Thing { uint thing[]; };", "thing.length()"),
        ("buffer Thing { uint thing; };", "atomicAdd(thing, 1)"),
        ("uniform layout(r32ui) uimage2D thing;", "imageAtomicAdd(thing, ivec2(0), 1)"),
        (
            "uniform usampler2D thing; uint f(usampler2D s) { return textureSize(s, 0).x; }",
            "f(thing)",
        ),
    ] {
        let source = answering(&format!("layout(binding = 1) {declaration}"), value);
        assert_error(answer(&gpu, Shader::new("used.comp", source)), &["`thing`", "not bound"]);
    }
    Ok(())
}

#[test]
fn five_uniform_blocks_each_have_their_own_value() -> Result<()> {
    let gpu = gpu_with(|_| {})?;
    let block = |n| format!("layout(binding = {n}) uniform B{n} {{ uvec4 v{n}; }};");
    let digits = "v1.x + 10 * v2.x + 100 * v3.x + 1000 * v4.x + 10000 * v5.x";
    let source = answering(&(1..=5).map(block).collect::<String>(), digits);
    let pipeline = Pipeline::compute(Shader::new("blocks.comp", source)).build(&gpu)?;
    let answer = Buffer::<u32>::zeroed(&gpu, vk::BufferUsageFlags::STORAGE_BUFFER, 1)?;
    gpu.run(|commands| {
        commands.compute("blocks", |pass| {
            pass.bind(&pipeline).set("answer", &answer);
            (1..=5).for_each(|n| _ = pass.set(&format!("B{n}"), &UVec4::splat(n)));
            pass.dispatch([1, 1, 1]);
        })
    })?;
    assert_eq!(answer.read()?, [54321]);
    Ok(())
}
