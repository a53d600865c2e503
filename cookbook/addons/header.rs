//! `addon.toml`.

use std::fmt;

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use super::text;

/// The name of the header's file.
pub(super) const FILE: &str = "addon.toml";

/// What an addon says of itself.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Header {
    /// What the names of its items start with.
    pub name: String,
    /// Its own version.
    pub version: Version,
    /// The ID that it would like.
    #[serde(rename = "id")]
    pub wanted_id: Option<u16>,
    /// The addons whose items it uses.
    #[serde(default)]
    pub needs: Vec<Need>,
    /// A line for people to read.
    #[serde(default)]
    pub description: String,
    /// Who made it.
    #[serde(default)]
    pub author: String,
    /// The terms that it is shared under, such as `CC-BY-4.0`.
    #[serde(default)]
    pub license: String,
}

impl Header {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let header: Self = text::from_toml(bytes)?;
        check_name(&header.name)?;
        Ok(header)
    }
}

fn check_name(name: &str) -> Result<()> {
    let allowed = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "_-".contains(it);
    ensure!(
        (1..=64).contains(&name.len()) && name.chars().all(allowed),
        "an addon's name is 1 to 64 of a-z, 0-9, `_` and `-`, not `{name}`"
    );
    Ok(())
}

/// Major, minor and patch numbers. Those left out of a header are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version(pub [u32; 3]);

impl TryFrom<String> for Version {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let mut parts = text.trim().splitn(3, '.').map(str::parse);
        let mut next = || {
            (parts.next().unwrap_or(Ok(0)))
                .with_context(|| format!("`{text}` is not a version like `1.2` or `1.2.3`"))
        };
        Ok(Self([next()?, next()?, next()?]))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

/// An addon that another cannot do without: `rocks`, or `rocks >= 1.2`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Need {
    /// Its name.
    pub name: String,
    /// The oldest version that will do.
    pub version: Version,
}

impl TryFrom<String> for Need {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (name, version) = text.split_once(">=").unwrap_or((&text, "0"));
        check_name(name.trim())?;
        Ok(Self { name: name.trim().to_owned(), version: version.to_owned().try_into()? })
    }
}
