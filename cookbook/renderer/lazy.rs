//! Making things when they are first needed, so that a feature that is off costs nothing.

use std::{collections::hash_map::Entry, hash::Hash};

use anyhow::Result;
use rustc_hash::FxHashMap;

/// What is in `place`, made now if this is its first use.
pub(super) fn made<T>(place: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    match place {
        Some(value) => Ok(value),
        None => Ok(place.insert(make()?)),
    }
}

/// What `map` has for `key`, made now if this is its first use.
pub(super) fn cached<K: Eq + Hash, T>(
    map: &mut FxHashMap<K, T>,
    key: K,
    make: impl FnOnce() -> Result<T>,
) -> Result<&mut T> {
    Ok(match map.entry(key) {
        Entry::Occupied(entry) => entry.into_mut(),
        Entry::Vacant(entry) => entry.insert(make()?),
    })
}
