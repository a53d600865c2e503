//! Finding what a file refers to, and standing in for what is missing.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use vck::{Picture, prelude::*};

use super::{Omission, PROGRAM, Report, Saver};
use crate::{
    addons::{
        Addons,
        asset::{Asset, Sort},
        stored::{Finder, Reference},
    },
    materials::{Hooks, Material, MaterialShader},
    mesh_pool::MeshData,
    scene::Entity,
    sound::Clip,
    terrain::Heightmap,
};

pub(super) struct Resolver<'a> {
    saver: &'a Saver,
    addons: &'a Addons,
    pub embedded: FxHashMap<u32, Asset>,
    /// Each name is tried once, however many entities use it.
    named: FxHashMap<Arc<str>, Result<Asset, Omission>>,
    /// The entity that is being read.
    pub entity: Option<Entity>,
    pub report: Report,
}

impl<'a> Resolver<'a> {
    pub fn new(saver: &'a Saver, addons: &'a Addons) -> Self {
        saver.stand_ins().retain(Asset::is_shared);
        let (embedded, named, report) = Default::default();
        Self { saver, addons, embedded, named, entity: None, report }
    }

    /// What has a name. If nothing does, that is reported.
    pub fn named(&mut self, name: &str) -> Option<Asset> {
        let found = self.named.get(name).cloned().unwrap_or_else(|| {
            let found = self.load(name);
            self.named.insert(name.into(), found.clone());
            found
        });
        found.map_err(|omission| self.report.add(omission, self.entity)).ok()
    }

    fn load(&self, name: &str) -> Result<Asset, Omission> {
        let missing = |cause: String| Omission::MissingItem(name.to_owned(), cause);
        match name.split_once(':') {
            _ if name.starts_with(PROGRAM) => {
                self.saver.own.get(name).ok_or_else(|| missing("it is not registered".into()))
            }
            Some((addon, _)) if self.addons.addon(addon).is_none() => {
                Err(Omission::MissingAddon(addon.to_owned()))
            }
            _ => self.addons.asset(name).map_err(|error| missing(format!("{error:#}"))),
        }
    }

    /// Something plain that a later save writes as the name that it stands for.
    fn stand_in(&self, name: &str, sort: Sort) -> Result<Asset> {
        if let Some(known) = self.saver.stand_ins().get(name) {
            return Ok(known);
        }
        let white = || Picture::from_fn(UVec2::ONE, |_| [255; 4]);
        let asset = match sort {
            Sort::Mesh => Asset::Mesh(MeshData::from_geometry(&shapes::cube(1.0))?),
            Sort::Material => Asset::Material(Material::color(vec4(1.0, 0.0, 1.0, 1.0))),
            Sort::Image => Asset::Image(white().to_texture(self.addons.gpu()?)?),
            Sort::Picture => Asset::Picture(Arc::new(white())),
            Sort::Heightmap => Asset::Heightmap(Heightmap::new(UVec2::splat(2), vec![0.0; 4])?),
            Sort::Shader => Asset::Shader(MaterialShader::new(Hooks::default())),
            Sort::Sound => silence()?,
            Sort::Object => bail!("nothing can stand in for the object `{name}`"),
        };
        Ok(self.saver.stand_ins().insert(name, asset))
    }
}

/// What stands in for a sound.
pub(super) fn silence() -> Result<Asset> {
    Clip::from_fn(0.1, |_| 0.0).map(Asset::Sound)
}

impl Finder for Resolver<'_> {
    fn find(&mut self, reference: Reference, sort: Sort) -> Result<Asset> {
        match reference {
            Reference::Number(number) => (self.embedded.get(&number).cloned())
                .with_context(|| format!("no earlier line has the asset {number}")),
            Reference::Name(name) => {
                self.named(&name).map_or_else(|| self.stand_in(&name, sort), Ok)
            }
        }
    }
}
