//! Finding addons, and deciding which can be used.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, btree_map},
    fmt, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use super::{
    Addon, Header, Limits, Need, header,
    id_table::{Claim, IdTable},
    pack::{Pack, is_litter},
    shapes,
};

/// Where addons are, and where their IDs are kept.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sources {
    /// Folders whose subfolders and zips are addons.
    pub folders: Vec<PathBuf>,
    /// The same for the program's own addons, which get the reserved IDs and cannot be replaced.
    pub core_folders: Vec<PathBuf>,
    /// The file that keeps each addon's ID. Without one, IDs may change when the addons do.
    pub id_table: Option<PathBuf>,
    /// What one addon may hold.
    pub limits: Limits,
    /// How often to free what nothing holds, and nothing has asked for since the last time. It is
    /// 10 seconds by default. With None, only [`Addons::tidy`](super::Addons::tidy) frees.
    pub tidy_every: Option<Duration>,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            folders: Vec::new(),
            core_folders: Vec::new(),
            id_table: None,
            limits: Limits::default(),
            tidy_every: Some(Duration::from_secs(10)),
        }
    }
}

impl Sources {
    /// The addons in one folder, with the ID table `ids.toml` beside them.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { id_table: Some(folder.join("ids.toml")), folders: vec![folder], ..Self::default() }
    }
}

/// Why something that was found is not in use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The addon's folder or zip, or the other file at fault.
    pub path: PathBuf,
    /// What is wrong.
    pub cause: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

struct Found {
    header: Header,
    pack: Pack,
    is_core: bool,
}

#[derive(Default)]
struct Problems(Vec<Problem>);

impl Problems {
    fn add(&mut self, path: &Path, cause: impl fmt::Display) {
        self.0.push(Problem { path: path.to_owned(), cause: format!("{cause:#}") });
    }
}

/// The addons that can be used, and what is wrong with the others.
pub(super) fn discover(sources: &Sources) -> Result<(Vec<Addon>, Vec<Problem>)> {
    let mut table = sources.id_table.as_deref().map_or(Ok(IdTable::default()), IdTable::read)?;
    let mut problems = Problems::default();
    let found = one_of_each(read_headers(sources, &mut problems), &mut problems);
    let found = with_needs_met(found, &mut problems);

    let known = table.ids.len();
    table.assign(found.iter().map(|(name, it)| Claim {
        name,
        wanted: it.header.wanted_id,
        is_core: it.is_core,
    }));
    if let Some(path) = sources.id_table.as_ref().filter(|_| table.ids.len() > known)
        && let Err(error) = table.write(path)
    {
        problems.add(path, error.context("the IDs of new addons hold for this run only"));
    }
    let mut addons = Vec::new();
    for (name, Found { header, pack, .. }) in found {
        match table.ids.get(&name) {
            Some(&id) => addons.push(Addon::new(id, header, Some(pack))),
            None => problems.add(&pack.path, format!("no ID is left for `{name}`")),
        }
    }
    problems.0.sort();
    Ok((addons, problems.0))
}

fn read_headers(sources: &Sources, problems: &mut Problems) -> Vec<Found> {
    let core = sources.core_folders.iter().map(|folder| (folder, true));
    let mut paths = Vec::new();
    for (folder, is_core) in core.chain(sources.folders.iter().map(|folder| (folder, false))) {
        let entries = fs::read_dir(folder).and_then(|it| it.collect::<Result<Vec<_>, _>>());
        let entries = entries.inspect_err(|error| problems.add(folder, error)).unwrap_or_default();
        let kept = entries.iter().filter(|it| !is_litter(&it.file_name().to_string_lossy()));
        paths.extend(kept.map(|entry| (entry.path(), is_core)));
    }
    let read = |(path, is_core): (PathBuf, bool)| {
        let is_zip = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip"));
        let is_zip = is_zip && path.is_file();
        let pack = (is_zip || path.is_dir()).then(|| Pack::new(path, is_zip, sources.limits))?;
        let header = pack.header().and_then(|bytes| {
            let header = Header::parse(&bytes).context(header::FILE)?;
            ensure!(header.name != shapes::ADDON, "the name `{}` is reserved", header.name);
            Ok(header)
        });
        Some((header, pack, is_core))
    };
    let mut found = Vec::new();
    for (header, pack, is_core) in paths.into_par_iter().filter_map(read).collect::<Vec<_>>() {
        match header {
            Ok(header) => found.push(Found { header, pack, is_core }),
            Err(error) => problems.add(&pack.path, error),
        }
    }
    found
}

/// Of addons with one name, a core one wins, then the newest, then the first by path.
fn one_of_each(mut found: Vec<Found>, problems: &mut Problems) -> BTreeMap<String, Found> {
    found.sort_by_cached_key(|it| (Reverse((it.is_core, it.header.version)), it.pack.path.clone()));
    let mut chosen = BTreeMap::<String, Found>::new();
    for addon in found {
        match chosen.entry(addon.header.name.clone()) {
            btree_map::Entry::Vacant(place) => _ = place.insert(addon),
            btree_map::Entry::Occupied(other) => {
                let (name, other) = (other.key(), other.get().pack.path.display());
                problems.add(&addon.pack.path, format!("the `{name}` at {other} is used instead"));
            }
        }
    }
    chosen
}

/// Settles each addon once all that it needs are settled. Those never settled wait on a cycle.
fn with_needs_met(
    mut found: BTreeMap<String, Found>,
    problems: &mut Problems,
) -> BTreeMap<String, Found> {
    let (mut waits, mut users) = (BTreeMap::new(), BTreeMap::<&str, Vec<&str>>::new());
    for (name, addon) in &found {
        let present = addon.header.needs.iter().filter(|need| found.contains_key(&need.name));
        let count = present.map(|need| users.entry(&need.name).or_default().push(name)).count();
        waits.insert(name.as_str(), count);
    }
    let mut ready: Vec<&str> = waits.iter().filter(|it| *it.1 == 0).map(|it| *it.0).collect();
    let mut faults = BTreeMap::<String, String>::new();
    while let Some(name) = ready.pop() {
        let unmet = |Need { name, version }: &Need| match found.get(name) {
            None if name == shapes::ADDON => None,
            None => Some(format!("`{name}`, which is missing")),
            Some(Found { header, .. }) if header.version < *version => {
                Some(format!("`{name}` {version} or later, but {} is here", header.version))
            }
            Some(_) => faults.contains_key(name).then(|| format!("`{name}`, which is not in use")),
        };
        if let Some(fault) = found[name].header.needs.iter().find_map(unmet) {
            faults.insert(name.to_owned(), fault);
        }
        for user in users.remove(name).unwrap_or_default() {
            if *waits.entry(user).and_modify(|count| *count -= 1).or_default() == 0 {
                ready.push(user);
            }
        }
    }
    for (name, addon) in &found {
        let stuck = |need: &&Need| waits.get(need.name.as_str()).is_some_and(|&count| count > 0);
        if let Some(need) = addon.header.needs.iter().find(stuck) {
            faults.insert(name.clone(), format!("`{}`, whose needs run in a cycle", need.name));
        }
    }
    for (name, fault) in faults {
        if let Some(addon) = found.remove(&name) {
            problems.add(&addon.pack.path, format!("`{name}` needs {fault}"));
        }
    }
    found
}
