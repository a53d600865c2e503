//! Which addon has which ID, kept from run to run.

use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{RESERVED, atomic, text};

/// Every name that was ever given an ID. None is removed, so an addon that comes back has its own.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct IdTable {
    pub ids: BTreeMap<String, u16>,
}

/// An addon that is to have an ID.
pub(super) struct Claim<'a> {
    pub name: &'a str,
    pub wanted: Option<u16>,
    pub is_core: bool,
}

impl IdTable {
    /// The table in a file, which is empty if there is no such file.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let table: Self = match fs::read(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
                bytes => text::from_toml(&bytes?)?,
            };
            let mut owners = BTreeMap::new();
            for (name, &id) in &table.ids {
                ensure!(id != 0, "`{name}` has the ID 0, which is `core`'s");
                if let Some(other) = owners.insert(id, name) {
                    bail!("`{other}` and `{name}` both have the ID {id}");
                }
            }
            Ok(table)
        };
        read().with_context(|| format!("reading the ID table {}", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = format!("format = {}\n\n{}", text::FORMAT, toml::to_string(self)?);
        atomic::replace(path, |file| Ok(file.write_all(text.as_bytes())?))
    }

    /// Gives IDs to the names that have none, which come sorted. First each gets what it wants, if
    /// that is free. The rest count down from the top, where few will want one later.
    pub fn assign<'a>(&mut self, claims: impl Iterator<Item = Claim<'a>>) {
        let mut taken = vec![false; 1 << 16];
        self.ids.values().for_each(|&id| taken[usize::from(id)] = true);
        let mut take = |&id: &u16| !std::mem::replace(&mut taken[usize::from(id)], true);
        let mut ranges = [RESERVED..=u16::MAX, 1..=RESERVED - 1];
        let mut unserved = Vec::new();
        for Claim { name, wanted, is_core } in claims {
            if !self.ids.contains_key(name) {
                let range = usize::from(is_core);
                match wanted.filter(|id| ranges[range].contains(id)).filter(&mut take) {
                    Some(id) => _ = self.ids.insert(name.to_owned(), id),
                    None => unserved.push((name, range)),
                }
            }
        }
        for (name, range) in unserved {
            self.ids.extend(ranges[range].rfind(&mut take).map(|id| (name.to_owned(), id)));
        }
    }
}
