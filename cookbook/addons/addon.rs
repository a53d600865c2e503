//! One addon, and the list of its items.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, ensure};

use super::{Header, Id, Kind, Version, id, pack::Pack, shapes};
use crate::models::files::composed;

/// An addon that is in use.
pub struct Addon {
    id: u16,
    header: Header,
    /// None for the built-in one.
    pack: Option<Arc<Pack>>,
    items: OnceLock<BTreeMap<Id, Item>>,
}

/// One thing in an addon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// Its number.
    pub id: Id,
    /// Its name, such as `forest:mesh/pine`.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// Its file. Several that would have one ID cannot be told apart, and so none is loaded.
    files: Vec<String>,
}

impl Item {
    pub(super) fn file(&self) -> Result<&str> {
        ensure!(self.files.len() == 1, "{} have one ID; rename one", self.files.join(" and "));
        Ok(&self.files[0])
    }
}

impl Addon {
    pub(super) fn new(id: u16, header: Header, pack: Option<Pack>) -> Self {
        Self { id, header, pack: pack.map(Arc::new), items: OnceLock::new() }
    }

    pub(super) fn built_in() -> Self {
        let header = Header {
            name: shapes::ADDON.to_owned(),
            version: Version([1, 0, 0]),
            wanted_id: Some(0),
            needs: Vec::new(),
            description: "The primitive shapes".to_owned(),
            author: String::new(),
            license: String::new(),
        };
        Self::new(0, header, None)
    }

    /// The ID that it was given.
    pub fn id(&self) -> u16 {
        self.id
    }

    /// What it says of itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Its folder or zip. `core` has none.
    pub fn path(&self) -> Option<&Path> {
        self.pack.as_ref().map(|pack| pack.path.as_path())
    }

    /// Its items, by type and then by name. The first use of an addon lists its files, and fails if
    /// they are past the limits.
    pub fn items(&self) -> Result<Vec<&Item>> {
        let mut items: Vec<&Item> = self.index()?.values().collect();
        items.sort_by_key(|item| (item.kind, &item.name));
        Ok(items)
    }

    pub(super) fn pack(&self) -> Result<&Arc<Pack>> {
        self.pack.as_ref().context("what is built in has no file")
    }

    /// The whole name of an item that one of its definitions mentions: `pine` for one of its own,
    /// or `rocks:mesh/flint` for one of an addon that it needs.
    pub(super) fn qualify(&self, kind: Kind, name: &str) -> Result<String> {
        let Header { name: own, needs, .. } = &self.header;
        if !name.contains(':') {
            return Ok(format!("{own}:{kind}/{name}"));
        }
        let (addon, ..) = id::split(name)?;
        ensure!(
            addon == own || addon == shapes::ADDON || needs.iter().any(|need| need.name == addon),
            "it uses `{name}`, but `{addon}` is not among the `needs` of its header"
        );
        Ok(name.to_owned())
    }

    pub(super) fn index(&self) -> Result<&BTreeMap<Id, Item>> {
        if let Some(items) = self.items.get() {
            return Ok(items);
        }
        let mut items = BTreeMap::new();
        let mut add = |kind: Kind, item: &str, file: &str| {
            let id = Id::new(self.id, kind, item);
            let name = format!("{}:{kind}/{item}", self.header.name);
            let item = items.entry(id).or_insert(Item { id, name, kind, files: Vec::new() });
            item.files.push(file.to_owned());
        };
        match &self.pack {
            Some(pack) => (pack.paths()?.filter_map(|path| Some((classify(path)?, path))))
                .for_each(|((kind, item), path)| add(kind, &composed(item), path)),
            None => shapes::SHAPES.iter().for_each(|(name, _)| {
                [Kind::Mesh, Kind::Object].into_iter().for_each(|kind| add(kind, name, name));
            }),
        }
        Ok(self.items.get_or_init(|| items))
    }
}

/// The type and name of the item that a file is, if it is one.
fn classify(path: &str) -> Option<(Kind, &str)> {
    let (folder, file) = path.split_once('/')?;
    let (item, extension) = file.rsplit_once('.').filter(|(item, _)| !item.contains(['#', ':']))?;
    let fits = |kind: &Kind| {
        let (_, its_folder, extensions) = kind.layout();
        its_folder.eq_ignore_ascii_case(folder)
            && extensions.iter().any(|it| it.eq_ignore_ascii_case(extension))
    };
    Some((Kind::ALL.into_iter().find(fits)?, item))
}
