//! From a scene to its lines.

use std::{any::TypeId, io::Write};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{
    Omission, Report, Saver,
    embedded::Embedded,
    floats::Exact,
    record::{
        BATCH, EntityRecord, FILE_BYTES, FORMAT, Inherited, Kept, Preamble, Record, SceneRecord,
        VERSION,
    },
    resolve::silence,
};
use crate::{
    addons::{
        Addons, Object,
        asset::{Asset, AssetKey, Shared},
        stored::{Namer, Reference, Stored},
    },
    lights::Light,
    materials::MaterialInfo,
    particles::Emitter,
    renderer::{Animated, Deformed, PrefabInstance},
    scene::{
        Camera, CastsShadows, Entity, MeshInstance, Parameters, Scene, Transform, hecs::Component,
    },
    sound::SoundSource,
    terrain::Terrain,
    water::Water,
};

const BUILT_IN: [TypeId; 14] = [
    TypeId::of::<Object>(),
    TypeId::of::<MeshInstance>(),
    TypeId::of::<Parameters>(),
    TypeId::of::<Camera>(),
    TypeId::of::<Light>(),
    TypeId::of::<CastsShadows>(),
    TypeId::of::<SoundSource>(),
    TypeId::of::<Terrain>(),
    TypeId::of::<Water>(),
    TypeId::of::<Emitter>(),
    TypeId::of::<PrefabInstance>(),
    TypeId::of::<Animated>(),
    TypeId::of::<Deformed>(),
    TypeId::of::<Kept>(),
];

struct Writer<'a> {
    saver: &'a Saver,
    addons: &'a Addons,
    scene: &'a Scene,
    file: &'a mut dyn Write,
    written: u64,
    /// Lines that are not yet text. An asset is put here before the first line that uses it.
    pending: Vec<Record>,
    /// Each asset is held, so that its key stays its own.
    references: FxHashMap<AssetKey, (Reference, Asset)>,
    embedded: u32,
    /// The entity that is being written, and the types of its components.
    entity: Option<Entity>,
    types: Vec<TypeId>,
    report: Report,
}

pub(super) fn scene(
    saver: &Saver,
    addons: &Addons,
    scene: &Scene,
    file: &mut dyn Write,
) -> Result<Report> {
    file.write_all(&lines(&[Preamble { format: FORMAT.to_owned(), version: VERSION }])?)?;
    let mut writer = Writer {
        saver,
        addons,
        scene,
        file,
        written: 0,
        pending: Vec::new(),
        references: FxHashMap::default(),
        embedded: 0,
        entity: None,
        types: Vec::new(),
        report: Report::default(),
    };
    let record = Record::Scene(Box::new(writer.settings()?));
    writer.pending.push(record);
    for entity in scene.entities() {
        let record = writer.entity(entity).with_context(|| format!("in entity {entity:?}"))?;
        writer.pending.push(Record::Entity(record));
        if writer.pending.len() >= BATCH {
            writer.flush()?;
        }
    }
    writer.pending.push(Record::End {});
    writer.flush()?;
    Ok(writer.report)
}

fn lines<T: Serialize>(values: &[T]) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    for value in values {
        serde_json::to_writer(&mut text, &Exact(value))?;
        text.push(b'\n');
    }
    Ok(text)
}

/// The numbers, unless they are the usual ones to the bit.
fn unusual<const N: usize>(numbers: [f32; N], usual: [f32; N]) -> Option<[f32; N]> {
    (numbers.map(f32::to_bits) != usual.map(f32::to_bits)).then_some(numbers)
}

impl<'a> Writer<'a> {
    fn flush(&mut self) -> Result<()> {
        let texts: Vec<_> =
            self.pending.par_chunks(BATCH / 32).map(lines).collect::<Result<_>>()?;
        self.pending.clear();
        self.written += texts.iter().map(|text| text.len() as u64).sum::<u64>();
        ensure!(self.written < FILE_BYTES, "the scene is past the limit of {FILE_BYTES} bytes");
        Ok(texts.iter().try_for_each(|text| self.file.write_all(text))?)
    }

    fn settings(&mut self) -> Result<SceneRecord> {
        let scene = self.scene;
        Ok(SceneRecord {
            time: scene.time(),
            camera: scene.camera(),
            environment: Stored::store(&scene.environment, self)?,
            materials: (scene.materials.iter())
                .map(|(name, material)| Ok((name.clone(), Stored::store(material, self)?)))
                .collect::<Result<_>>()?,
            unborn: scene.unborn(),
        })
    }

    fn entity(&mut self, id: Entity) -> Result<EntityRecord> {
        let scene = self.scene;
        (self.entity, self.types) = (Some(id), scene.component_types(id));
        let Transform { translation, rotation, scale } =
            scene.transform(id).copied().unwrap_or_default();
        let mut record = EntityRecord {
            name: scene.name(id).map(str::to_owned),
            translation: unusual(translation.to_array(), [0.0; 3]),
            rotation: unusual(rotation.to_array(), [0.0, 0.0, 0.0, 1.0]),
            scale: unusual(scale.to_array(), [1.0; 3]),
            children: Some(scene.children(id).to_vec()).filter(|it| !it.is_empty()),
            parameters: self.stored::<Parameters, _>()?.map(Box::new),
            camera: self.stored::<Camera, _>()?,
            terrain: self.stored::<Terrain, _>()?.map(Box::new),
            water: self.stored::<Water, _>()?.map(Box::new),
            emitter: self.stored::<Emitter, _>()?.map(Box::new),
            ..EntityRecord::new(id)
        };
        if let Some(kept) = self.get::<Kept>() {
            let Kept { object, without, prefab, components } = &*kept;
            (record.object, record.without) = (object.clone(), without.clone());
            record.prefab = prefab.clone();
            record.components = Some(components.clone()).filter(|it| !it.is_empty());
        }
        self.inheritable(&mut record)?;
        self.custom(&mut record);
        self.prefab(&mut record);
        // What moves an `Animated` is a behaviour too, which a load adds again.
        if scene.behaviour_count(id) > usize::from(self.get::<Animated>().is_some()) {
            self.report.add(Omission::Behaviour, self.entity);
        }
        Ok(record)
    }

    fn prefab(&mut self, record: &mut EntityRecord) {
        let (instance, animated) = (self.get::<PrefabInstance>(), self.get::<Animated>());
        let stored = instance.and_then(|instance| {
            let registered =
                self.saver.prefabs.iter().find(|it| it.prefab == *instance.prefab())?;
            Some(Box::new(registered.store(&instance, animated.as_deref())))
        });
        if stored.is_some() {
            record.prefab = stored;
        } else if animated.is_some() {
            self.report.add(Omission::UnregisteredPrefab, self.entity);
        }
    }

    /// Writes only how an instance differs from its object, so that it follows a newer definition.
    fn inheritable(&mut self, record: &mut EntityRecord) -> Result<()> {
        let object = self.get::<Object>();
        let (object, mut without) = (object.as_deref(), Vec::new());
        let mesh = object.and_then(Object::mesh);
        let light = object.and_then(Object::light);
        let casts = object.is_some_and(Object::light_casts_shadows).then_some(&CastsShadows);
        let sound = object.and_then(Object::sound);
        if self.differs(mesh, Inherited::Mesh, &mut without)
            || object.is_some_and(Object::is_edited)
        {
            record.mesh = self.stored::<MeshInstance, _>()?;
        }
        if self.differs(light, Inherited::Light, &mut without) {
            record.light = self.stored::<Light, _>()?;
        }
        if self.differs(casts, Inherited::LightCastsShadows, &mut without) {
            record.light_casts_shadows = Some(true);
        }
        if self.differs(sound, Inherited::Sound, &mut without) {
            record.sound = self.stored::<SoundSource, _>()?.map(Box::new);
        }
        if let Some(object) = object {
            record.object = Some(object.name().to_owned());
            record.without = Some(without).filter(|it| !it.is_empty());
        }
        Ok(())
    }

    /// Whether the entity has a `T` other than the one given. Notes one that it has lost.
    fn differs<T: Component + PartialEq>(
        &self,
        given: Option<&T>,
        which: Inherited,
        without: &mut Vec<Inherited>,
    ) -> bool {
        let own = self.get::<T>();
        without.extend((own.is_none() && given.is_some()).then_some(which));
        own.is_some_and(|own| Some(&*own) != given)
    }

    fn custom(&mut self, record: &mut EntityRecord) {
        for &kind in self.types.iter().filter(|kind| !BUILT_IN.contains(kind)) {
            let omission = match self.saver.writers.get(&kind) {
                None => Omission::UnregisteredComponent(
                    self.scene.component_name(kind).map_or_else(|| format!("{kind:?}"), Into::into),
                ),
                Some(None) => continue,
                Some(Some((name, write))) => match write(self.scene, record.id) {
                    Ok(json) => {
                        record.components.get_or_insert_default().insert(name.clone(), json);
                        continue;
                    }
                    Err(error) => Omission::UnwritableComponent(name.clone(), error.to_string()),
                },
            };
            self.report.add(omission, self.entity);
        }
    }

    fn get<T: Component>(&self) -> Option<crate::scene::hecs::Ref<'a, T>> {
        self.scene.get(self.entity.filter(|_| self.types.contains(&TypeId::of::<T>()))?)
    }

    fn stored<T: Component, S: Stored<T>>(&mut self) -> Result<Option<S>> {
        self.get::<T>().map(|component| S::store(&component, self)).transpose()
    }

    /// The name that an asset is written by, if it has one and is still what that name gives.
    fn name(&self, asset: &Asset) -> Option<Reference> {
        let name = self.addons.name_of(asset).or_else(|| self.saver.own.name(asset));
        // A stand-in keeps its name even if it is edited, as nothing else leads to the real thing.
        let name = name.filter(|_| !asset.is_edited());
        name.or_else(|| self.saver.stand_ins().name(asset)).map(Reference::Name)
    }

    fn embed(&mut self, asset: &Asset) -> Result<Reference> {
        let info = if let Asset::Material(it) = asset { Some(it.info().clone()) } else { None };
        let has_unnamed_shader = |info: &MaterialInfo| {
            info.shader.as_ref().is_some_and(|shader| self.name(&shader.to_asset()).is_none())
        };
        let embedded = match info.filter(has_unnamed_shader) {
            Some(info) => {
                self.report.add(Omission::UnnamedShader(info.name.clone()), self.entity);
                Embedded::material(&MaterialInfo { shader: None, ..info }, self)?
            }
            None => match Embedded::of(asset, self) {
                Err(error) if matches!(asset, Asset::Sound(_)) => {
                    self.report.add(Omission::UnreadableSound(format!("{error:#}")), self.entity);
                    Embedded::of(&silence()?, self)?
                }
                embedded => embedded?,
            },
        };
        self.embedded += 1;
        self.pending.push(Record::Asset(self.embedded, Box::new(embedded)));
        // Large data goes out at once, so that a save holds a copy of one asset at most.
        if !matches!(asset, Asset::Material(_)) {
            self.flush()?;
        }
        Ok(Reference::Number(self.embedded))
    }
}

impl Namer for Writer<'_> {
    fn refer(&mut self, asset: Asset) -> Result<Reference> {
        if let Some((reference, _)) = self.references.get(&asset.key()) {
            return Ok(reference.clone());
        }
        let reference = self.name(&asset).map_or_else(|| self.embed(&asset), Ok)?;
        self.references.insert(asset.key(), (reference.clone(), asset));
        Ok(reference)
    }
}
