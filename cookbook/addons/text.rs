//! Text files as people save them.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;

/// The version of every TOML format here.
pub(super) const FORMAT: i64 = 1;

/// The text of a UTF-8 file, or of one whose byte order mark says UTF-16.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!malformed, "it is not UTF-8 text");
    Ok(text)
}

/// Refuses a format's version unless it is from 1 to `known`.
pub(crate) fn check_version(version: i64, known: i64) -> Result<()> {
    ensure!(version >= 1, "there is no format version {version}");
    ensure!(
        version <= known,
        "it has format version {version}, which is newer than this program's {known}"
    );
    Ok(())
}

/// Reads TOML whose `format` key, which may be left out for 1, is one that this release knows.
pub(super) fn from_toml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = decode(bytes)?;
    let placed = |mut error: toml::de::Error| {
        error.set_input(Some(&text));
        anyhow::anyhow!("{}", error.to_string().trim_end())
    };
    let mut table = toml::de::DeTable::parse(&text).map_err(placed)?;
    // The version comes first, so that a newer file is not blamed for its newer keys.
    if let Some(format) = table.get_mut().remove("format") {
        let Some(number) = format.get_ref().as_integer() else {
            bail!("`format` must be a whole number");
        };
        let version = i64::from_str_radix(number.as_str(), number.radix());
        check_version(version.context("reading `format`")?, FORMAT)?;
    }
    // A header's `version = 1.10` is taken as it was typed, and not as the number 1.1.
    if let Some(version) = table.get_mut().get_mut("version")
        && (version.get_ref().is_float() || version.get_ref().is_integer())
    {
        *version.get_mut() = toml::de::DeValue::String(text[version.span()].into());
    }
    T::deserialize(toml::de::Deserializer::from(table)).map_err(placed)
}
