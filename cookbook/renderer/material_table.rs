//! The materials in use, on the GPU.

use anyhow::{Context, Result};
use vck::prelude::*;

use super::{cache::Cache, lazy::made, variants::Look};
use crate::{
    bindless::{TableTexture, TextureTable},
    indirect::Table,
    materials::{Material, MaterialRecord},
};

pub(super) struct Loaded {
    material: Material,
    version: u64,
    pub look: Look,
    record: MaterialRecord,
    _textures: Vec<TableTexture>,
}

pub(super) struct MaterialTable {
    pub records: Table<MaterialRecord>,
    /// Made for the first texture, so that a GPU without descriptor indexing draws all else.
    pub textures: Option<TextureTable>,
    pub loaded: Cache<usize, Loaded>,
    changed: Vec<u32>,
    version_of_all: u64,
}

impl MaterialTable {
    pub fn new(records: Table<MaterialRecord>) -> Self {
        Self {
            records,
            textures: None,
            loaded: Cache::default(),
            changed: Vec::new(),
            version_of_all: 0,
        }
    }

    /// Counts one more user of a material, and returns its index.
    pub fn acquire(&mut self, gpu: &Gpu, material: &Material) -> Result<u32> {
        self.loaded.acquire(material.key(), |slot| {
            self.changed.push(slot);
            load(gpu, &mut self.textures, material)
        })
    }

    /// Takes in edits. Returns the indices of the materials that now need other pipelines.
    pub fn refresh(&mut self, gpu: &Gpu) -> Result<Vec<u32>> {
        self.loaded.age(drop);
        self.textures.iter().for_each(TextureTable::reclaim);
        let (mut regrouped, version) = (Vec::new(), Material::version_of_all());
        if std::mem::replace(&mut self.version_of_all, version) != version {
            for (slot, old) in
                self.loaded.iter_mut().filter(|(_, it)| it.version != it.material.version())
            {
                let new = load(gpu, &mut self.textures, &old.material)?;
                regrouped.extend((new.look != old.look).then_some(slot));
                self.changed.push(slot);
                *old = new;
            }
        }
        Ok(regrouped)
    }

    pub fn upload(&mut self, commands: &mut Commands) -> Result<()> {
        self.records.write(commands, &self.changed, |slot| self.loaded.get(slot).record)?;
        self.changed.clear();
        Ok(())
    }
}

fn load(gpu: &Gpu, table: &mut Option<TextureTable>, material: &Material) -> Result<Loaded> {
    // The version first, so that an edit in between is loaded again.
    let (version, info, mut textures) = (material.version(), material.info(), Vec::new());
    let record = MaterialRecord::new(&info, |texture| {
        let table = made(table, || TextureTable::new(gpu))?;
        Ok(textures.push_mut(table.add(&texture.image, texture.sampler)?).index())
    });
    let record = record.with_context(|| format!("loading the material `{}`", info.name))?;
    Ok(Loaded {
        material: material.clone(),
        version,
        look: Look::of(&info),
        record,
        _textures: textures,
    })
}
