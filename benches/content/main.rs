//! Times finding addons, and saving and loading scenes. It needs no GPU. Each figure is the best
//! of a few runs, and a save includes waiting for the disk.

use std::{fs, io::Write, path::Path, time::Instant};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use vck::prelude::*;
use vck_cookbook::{
    addons::{Addons, Sources},
    materials::Material,
    saving::Saver,
    scene::{Entity, MeshInstance, Scene, Transform},
};

#[derive(Serialize, Deserialize)]
struct Unit {
    health: f32,
    target: Entity,
}

/// What each entity of a scene is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Filling {
    /// An instance of an object.
    Objects,
    /// A name, a parent, a mesh, one of 100 materials and a registered component.
    Units,
    /// A mesh with a material of its own.
    OwnMaterials,
}

fn main() -> Result<()> {
    for zipped in [false, true] {
        [1000, 10_000].into_iter().try_for_each(|count| headers(count, zipped))?;
    }
    for filling in [Filling::Objects, Filling::Units] {
        [100_000, 1_000_000].into_iter().try_for_each(|count| scenes(filling, count))?;
    }
    [10_000, 100_000].into_iter().try_for_each(|count| scenes(Filling::OwnMaterials, count))
}

/// The least time of some runs, in milliseconds, without that of dropping the result.
fn best<T>(runs: u32, mut run: impl FnMut() -> Result<T>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        let _result = run()?;
        Ok(best.min((start.elapsed().as_secs_f64() * 1e4).round() / 10.0))
    })
}

fn write_addon(path: &Path, header: &str, zipped: bool) -> Result<()> {
    if !zipped {
        fs::create_dir(path)?;
        return Ok(fs::write(path.join("addon.toml"), header)?);
    }
    let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
    let objects = (0..20).map(|index| (format!("objects/{index}.toml"), ""));
    for (name, text) in objects.chain([("addon.toml".to_owned(), header)]) {
        let (mut entry, config) = zip.new_file(name).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(text.as_bytes())?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    Ok(fs::write(path.with_extension("zip"), zip.finish()?)?)
}

fn headers(count: usize, zipped: bool) -> Result<()> {
    let folder = tempfile::tempdir()?;
    for index in 0..count {
        let need = index.checked_sub(1).map_or("core".to_owned(), |it| format!("a{it} >= 1"));
        let id = 100 + index / 2;
        let header = format!("name = 'a{index}'\nversion = '1.2'\nid = {id}\nneeds = ['{need}']\n");
        write_addon(&folder.path().join(index.to_string()), &header, zipped)?;
    }
    let discover = || {
        let addons = Addons::discover(None, &Sources::folder(folder.path()))?;
        ensure!(addons.list().len() == count + 1, "{:?}", addons.problems().first());
        Ok(addons)
    };
    // The first run also assigns the IDs and writes their table.
    let (first_ms, ms) = (best(1, discover)?, best(3, discover)?);
    let case = if zipped { "headers in zips" } else { "headers in folders" };
    println!(r#"{{"case":"{case}","count":{count},"first_ms":{first_ms},"ms":{ms}}}"#);
    Ok(())
}

fn build(addons: &Addons, filling: Filling, count: usize) -> Result<Scene> {
    let (mut rng, mut scene) = (fastrand::Rng::with_seed(1), Scene::new());
    let mut random = || vec3(rng.f32(), rng.f32(), rng.f32());
    let (object, cube) = (addons.object("core:object/cube")?, addons.mesh("core:mesh/cube")?);
    let materials: Vec<_> = (0..100).map(|_| Material::color(random().extend(1.0))).collect();
    let mut entities: Vec<Entity> = Vec::new();
    for index in 0..count {
        let transform = Transform::at(random() * 1e3).rotated(Quat::from_scaled_axis(random()));
        let transform = transform.scaled(random());
        let mesh = |material: &Material| (MeshInstance::new(&cube.parts[0].mesh, material),);
        let entity = match filling {
            Filling::Objects => object.spawn(&mut scene, transform),
            Filling::Units => scene.spawn(transform, mesh(&materials[index % 100])),
            Filling::OwnMaterials => {
                scene.spawn(transform, mesh(&Material::color(random().extend(1.0))))
            }
        };
        if filling == Filling::Units && index > 0 {
            scene.set_name(entity, &format!("unit {index}"))?;
            scene.set_parent(entity, entities[index / 8])?;
            scene.insert(entity, (Unit { health: random().x, target: entities[index / 2] },));
        }
        entities.push(entity);
    }
    Ok(scene)
}

fn scenes(filling: Filling, count: usize) -> Result<()> {
    let (folder, addons, mut saver) = (tempfile::tempdir()?, Addons::core(None), Saver::new());
    saver.register::<Unit>("unit")?;
    let (scene, path) = (build(&addons, filling, count)?, folder.path().join("a.scene"));
    let runs = if count > 100_000 { 1 } else { 3 };
    let save_ms = best(runs, || saver.save(&scene, &addons, &path))?;
    let load_ms = best(runs, || {
        let (loaded, report) = saver.load(&addons, &path)?;
        ensure!(loaded.len() == count && report.is_complete(), "{report}");
        Ok(loaded)
    })?;
    let bytes = fs::metadata(path)?.len();
    println!(
        r#"{{"case":"scene of {filling:?}","count":{count},"save_ms":{save_ms},"load_ms":{load_ms},"bytes":{bytes}}}"#
    );
    Ok(())
}
