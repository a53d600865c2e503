//! Whole scenes to a readable file, and back.

mod aside;
mod check;
mod components;
mod embedded;
mod floats;
mod prefabs;
mod read;
mod record;
mod report;
mod resolve;
mod write;

use std::{
    any::{TypeId, type_name},
    fmt, fs,
    path::Path,
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};

pub use self::{
    aside::set_aside,
    check::check,
    report::{Omission, Report},
};
use self::{floats::Exact, prefabs::Registered, record::FILE_BYTES};
use crate::{
    addons::{
        Addons, Kind, Lookup,
        asset::{Asset, Cache},
        atomic,
    },
    materials::MaterialShader,
    renderer::Prefab,
    scene::{
        Entity, Scene,
        hecs::{Component, EntityBuilder},
    },
};

/// What the names of what the program registers start with. No addon's can, as it has a capital.
const PROGRAM: &str = "Program:";

type WriteComponent = fn(&Scene, Entity) -> serde_json::Result<Box<RawValue>>;
/// Returns the names of the fields that the type skipped.
type ReadComponent = fn(&RawValue, &mut EntityBuilder) -> serde_json::Result<Vec<String>>;

/// Saves and loads scenes. Keep one for the life of the program: it remembers what the stand-ins of
/// a loaded scene stand for.
#[derive(Default)]
pub struct Saver {
    /// None for a type that is ignored.
    writers: FxHashMap<TypeId, Option<(String, WriteComponent)>>,
    readers: FxHashMap<String, ReadComponent>,
    prefabs: Vec<Registered>,
    /// Registered shaders, and the meshes and materials of registered prefabs.
    own: Cache,
    stand_ins: Mutex<Cache>,
}

impl Saver {
    /// A saver of the cookbook's own components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Saves a component of your own as well, under a name that files will keep. An [`Entity`] in
    /// it means the same entity after a load. Fails if the name or the type is registered already.
    pub fn register<T: Component + Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<()> {
        ensure!(!self.readers.contains_key(name), "a component is already registered as `{name}`");
        let kind = TypeId::of::<T>();
        ensure!(!self.writers.contains_key(&kind), "{} is already registered", type_name::<T>());
        let write: WriteComponent = |scene, entity| {
            let json = to_raw_value(&Exact(&scene.get::<T>(entity).as_deref()))?;
            // Raw JSON in a component may have line ends, which would cut the entity's line.
            match json.get().contains('\n') {
                true => RawValue::from_string(json.get().replace('\n', " ")),
                false => Ok(json),
            }
        };
        let read: ReadComponent = |json, builder| {
            let mut skipped = Vec::new();
            let note = |path: serde_ignored::Path<'_>| {
                if let serde_ignored::Path::Map { key, .. } = path {
                    skipped.push(key);
                }
            };
            // `serde_ignored` cannot follow a map whose keys are floats.
            let Exact::<T>(value) = serde_ignored::deserialize(json, note)
                .or_else(|_| serde_json::from_str(json.get()))?;
            builder.add(value);
            Ok(skipped)
        };
        self.writers.insert(kind, Some((name.to_owned(), write)));
        self.readers.insert(name.to_owned(), read);
        Ok(())
    }

    /// Leaves a component of your own out of files, and out of reports.
    pub fn ignore<T: Component>(&mut self) {
        self.writers.insert(TypeId::of::<T>(), None);
    }

    /// Names a shader of your own, so that materials keep it through a save. Fails if the name or
    /// the shader is registered already.
    pub fn register_shader(&mut self, name: &str, shader: &MaterialShader) -> Result<()> {
        let (whole, shader) = (format!("{PROGRAM}shader/{name}"), Asset::Shader(shader.clone()));
        let is_new = self.own.get(&whole).is_none() && self.own.name(&shader).is_none();
        ensure!(is_new, "the shader `{name}` is already registered");
        self.own.insert(&whole, shader);
        Ok(())
    }

    /// Names a model of your own. Files then refer to its meshes and materials, and do not hold
    /// them, and its instances keep their animation. Fails if the name or the prefab is registered
    /// already.
    pub fn register_prefab(&mut self, name: &str, prefab: &Prefab) -> Result<()> {
        let is_new = self.prefabs.iter().all(|it| it.name != name && it.prefab != *prefab);
        ensure!(is_new, "the prefab `{name}` is already registered");
        let whole = format!("{PROGRAM}prefab/{name}");
        for (index, part) in prefab.meshes().flatten().enumerate() {
            self.own.insert(&format!("{whole}#{index}"), Asset::Mesh(part.mesh));
        }
        for (index, material) in prefab.materials().iter().enumerate() {
            self.own.insert(&format!("{whole}#material{index}"), Asset::Material(material.clone()));
        }
        self.prefabs.push(Registered::new(name, prefab));
        Ok(())
    }

    /// Writes a scene to a file. If that fails or is killed, the file stays as it was. What came
    /// from `addons` is written by name, and the rest whole; reading images back waits for the GPU.
    pub fn save(&self, scene: &Scene, addons: &Addons, path: impl AsRef<Path>) -> Result<Report> {
        let path = path.as_ref();
        let report = atomic::replace(path, |file| write::scene(self, addons, scene, file))?;
        Ok(report.logged(path.display()))
    }

    /// Reads a file into a new scene, so a failure harms no other.
    pub fn load(&self, addons: &Addons, path: impl AsRef<Path>) -> Result<(Scene, Report)> {
        let path = path.as_ref();
        let read = || {
            let about = fs::metadata(path)?;
            ensure!(about.is_file(), "it is not a regular file");
            ensure!(about.len() <= FILE_BYTES, "it is past the limit of {FILE_BYTES} bytes");
            read::scene(self, addons, &fs::read(path)?)
        };
        load(addons, path.display(), read)
    }

    /// As [`load`](Self::load), for a map in an addon. It must also pass [`check()`].
    pub fn load_map<'a>(
        &self,
        addons: &Addons,
        map: impl Into<Lookup<'a>>,
    ) -> Result<(Scene, Report)> {
        let item = addons.item_of(Kind::Map, map.into())?;
        let bytes = addons.bytes(item.id)?;
        load(addons, &item.name, || {
            let (scene, report) = read::scene(self, addons, &bytes)?;
            check(&scene).map(|()| (scene, report))
        })
    }

    fn stand_ins(&self) -> MutexGuard<'_, Cache> {
        self.stand_ins.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn load(
    addons: &Addons,
    file: impl fmt::Display,
    read: impl FnOnce() -> Result<(Scene, Report)>,
) -> Result<(Scene, Report)> {
    // A name in a file means the item as its addon has it.
    let (scene, report) = addons.unedited(read).with_context(|| format!("loading {file}"))?;
    Ok((scene, report.logged(file)))
}
