//! Loading OBJ and GLB files of growing size, WaterBottle against its textures, and posing a crowd.
//!
//! Arguments pick the cases: any of `obj`, `glb`, `water_bottle` and `crowd`. The last two need
//! `VCK_CORPUS`.

mod grid;

use std::{env, fs, hint::black_box, path::Path, time::Instant};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::json;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    animation::{Animator, Deformer, Job, PosedBounds, Rig},
    models,
};

fn main() -> Result<()> {
    let picked: Vec<String> = env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let wants = |case: &str| picked.is_empty() || picked.iter().any(|it| it == case);
    for format in ["obj", "glb"].into_iter().filter(|format| wants(format)) {
        for triangles in [50_000, 500_000, 5_000_000] {
            load_grid(format, triangles, grid::Kind::Full)?;
            load_grid(format, triangles, grid::Kind::Bare)?;
        }
    }
    if wants("glb") {
        load_grid("glb", 50_000, grid::Kind::NormalMapped)?;
        load_grid("glb", 500_000, grid::Kind::NormalMapped)?;
    }
    let Some(corpus) = vck_harness::corpus("gltf") else { return Ok(()) };
    if wants("water_bottle") {
        water_bottle(&corpus.join("WaterBottle/glTF"))?;
    }
    if wants("crowd") {
        let (gpu, fox) = (Gpu::headless()?, models::load(corpus.join("Fox/glTF-Binary/Fox.glb"))?);
        // The largest still fits in 128 MiB, the most that every GPU can bind.
        for count in [100, 1_000, 5_000] {
            crowd(&gpu, &fox, count)?;
        }
    }
    Ok(())
}

/// The median time of some runs, in milliseconds. Dropping a result is not timed.
fn median_ms<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let result = black_box(work()?);
        times.push(start.elapsed().as_secs_f64() * 1e3);
        drop(result);
    }
    times.sort_by(f64::total_cmp);
    Ok((times[runs / 2] * 1e3).round() / 1e3)
}

fn load_grid(format: &str, triangles: usize, kind: grid::Kind) -> Result<()> {
    let (folder, grid) = (tempfile::tempdir()?, grid::Grid::new(triangles, kind));
    let path = folder.path().join("grid").with_extension(format);
    fs::write(&path, if format == "obj" { grid.obj() } else { grid.glb() })?;
    let load_ms = median_ms(3, || {
        let model = models::load(&path)?;
        ensure!(model.triangles(0) == grid.triangles() as u64, "triangles were lost");
        Ok(model)
    })?;
    let line = json!({
        "case": format,
        "kind": format!("{kind:?}"),
        "triangles": grid.triangles(),
        "file_mb": fs::metadata(&path)?.len() / 1_000_000,
        "load_ms": load_ms,
        "ns_per_triangle": (load_ms * 1e6 / grid.triangles() as f64).round(),
    });
    println!("{line}");
    Ok(())
}

fn water_bottle(folder: &Path) -> Result<()> {
    let path = folder.join("WaterBottle.gltf");
    let files = models::load(&path)?.images.into_iter().map(|it| fs::read(folder.join(it.name)));
    let files: Vec<Vec<u8>> = files.collect::<Result<_, _>>()?;
    let decode = || files.par_iter().map(|it| Picture::from_png(it)).collect::<Result<Vec<_>>>();
    let (decode_ms, load_ms) = (median_ms(9, decode)?, median_ms(9, || models::load(&path))?);
    println!("{}", json!({ "case": "water_bottle", "decode_ms": decode_ms, "load_ms": load_ms }));
    Ok(())
}

/// A quarter of the foxes are in a cross-fade throughout.
fn crowd(gpu: &Gpu, fox: &models::Model, count: usize) -> Result<()> {
    let (rig, primitive) = (Rig::new(fox)?, &fox.meshes[0].primitives[0]);
    let mut crowd = vec![Animator::new(&rig); count];
    for (index, animator) in crowd.iter_mut().enumerate() {
        animator.play(rig.clip("Walk")?.at(index as f32 * 0.01), 0.0)?;
        animator.play(
            rig.clip("Run")?.at(index as f32 * 0.01),
            if index % 4 == 0 { 1e3 } else { 0.0 },
        )?;
    }
    let bounds = PosedBounds::new(primitive);
    let pose_ms = median_ms(101, || {
        crowd.par_iter_mut().for_each(|animator| {
            animator.update(1.0 / 60.0);
            black_box(bounds.posed(animator.pose().joints(0), &[]));
        });
        Ok(())
    })?;

    let mut deformer = Deformer::new(gpu)?;
    let (mesh, usage) = (&deformer.add(primitive)?, vk::BufferUsageFlags::STORAGE_BUFFER);
    let vertices = count * mesh.vertices() as usize;
    let (positions, frames) =
        (Buffer::zeroed(gpu, usage, vertices)?, Buffer::zeroed(gpu, usage, vertices)?);
    let jobs = (0..).zip(&crowd).map(|(index, animator)| Job {
        mesh,
        joints: animator.pose().joints(0),
        weights: &[],
        first_vertex: index * mesh.vertices(),
    });
    let mut record =
        |commands: &mut Commands| deformer.run(commands, jobs.clone(), &positions, &frames);
    let deform_ms = median_ms(11, || gpu.run(&mut record))?;
    let record_ms = median_ms(11, || record(&mut gpu.commands()?))?;
    let line = json!({
        "case": "crowd",
        "characters": count,
        "vertices": vertices,
        "pose_ms": pose_ms,
        "record_ms": record_ms,
        "deform_ms": deform_ms,
    });
    println!("{line}");
    Ok(())
}
