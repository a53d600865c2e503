//! The lines of a scene file. Each is one JSON value.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{
    components::{
        StoredCamera, StoredEmitter, StoredEnvironment, StoredInstance, StoredParameters,
        StoredTerrain, StoredWater,
    },
    embedded::Embedded,
    prefabs::StoredPrefab,
};
use crate::{
    addons::stored::{Reference, StoredLight, StoredSound},
    scene::Entity,
};

/// What the first line calls the format.
pub(super) const FORMAT: &str = "vck scene";
/// The version that is written, and the newest that is read.
pub(super) const VERSION: i64 = 1;
/// The most bytes in a file.
pub(super) const FILE_BYTES: u64 = 8 << 30;
/// How many lines are turned to or from text at once, on all cores.
pub(super) const BATCH: usize = 8192;

/// The first line. Every version keeps these two keys, and may add others.
#[derive(Serialize, Deserialize)]
pub(super) struct Preamble {
    pub format: String,
    pub version: i64,
}

/// Any later line.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(clippy::large_enum_variant, reason = "nearly all are entities")]
pub(super) enum Record {
    /// Something made by code, and the number that later lines call it.
    Asset(u32, Box<Embedded>),
    Scene(Box<SceneRecord>),
    Entity(EntityRecord),
    /// Shows that the file was not cut short.
    End {},
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SceneRecord {
    pub time: f64,
    pub camera: Option<Entity>,
    pub environment: StoredEnvironment,
    pub materials: BTreeMap<String, Reference>,
    pub unborn: Vec<Entity>,
}

/// The components that an object's definition can give.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Inherited {
    Mesh,
    Light,
    LightCastsShadows,
    Sound,
}

/// Components of the program's own, by the names that they were registered under.
pub(super) type Custom = BTreeMap<String, Box<RawValue>>;

macro_rules! entity_record {
    ($($field:ident: $type:ty,)*) => {
        /// One entity. What it lacks, or has from its object, is left out.
        #[derive(Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct EntityRecord {
            pub id: Entity,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl EntityRecord {
            pub fn new(id: Entity) -> Self {
                Self { id, $($field: None,)* }
            }
        }
    };
}

entity_record! {
    name: String,
    object: String,
    without: Vec<Inherited>,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    children: Vec<Entity>,
    mesh: StoredInstance,
    parameters: Box<StoredParameters>,
    camera: StoredCamera,
    light: StoredLight,
    light_casts_shadows: bool,
    sound: Box<StoredSound>,
    terrain: Box<StoredTerrain>,
    water: Box<StoredWater>,
    emitter: Box<StoredEmitter>,
    prefab: Box<StoredPrefab>,
    components: Custom,
}

/// The component that holds what a load could not use, until the next save writes it back.
#[derive(Default)]
pub(super) struct Kept {
    pub object: Option<String>,
    pub without: Option<Vec<Inherited>>,
    pub prefab: Option<Box<StoredPrefab>>,
    pub components: Custom,
}
