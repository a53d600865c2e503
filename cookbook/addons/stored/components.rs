//! The components that both object definitions and scenes hold.

use super::{Reference, stored_enum, stored_struct, whole};
use crate::{
    lights::{Light, LightKind},
    sound::{Cone, Falloff, SoundSource},
};

stored_enum! {
    StoredLightKind = LightKind {
        Directional,
        Point,
        Spot { inner_angle: f32, outer_angle: f32 },
    }

    StoredFalloff = Falloff {
        None,
        Inverse { near: f32, rolloff: f32 },
        Linear { near: f32, far: f32 },
    }
}

stored_struct! {
    #[serde(default)]
    StoredLight = Light {
        kind: StoredLightKind,
        #[serde(deserialize_with = "whole")]
        color: [f32; 3],
        intensity: f32,
        range: f32,
    }

    StoredCone = Cone {
        inner_angle: f32,
        outer_angle: f32,
        outer_gain: f32,
    }

    StoredSound = SoundSource {
        clip: Reference,
        #[serde(default = "one")]
        gain: f32,
        #[serde(default = "one")]
        pitch: f32,
        #[serde(default)]
        looping: bool,
        #[serde(default = "yes")]
        playing: bool,
        #[serde(default = "yes")]
        spatial: bool,
        #[serde(default = "open_air")]
        falloff: StoredFalloff,
        #[serde(skip_serializing_if = "Option::is_none")]
        cone: Option<StoredCone>,
        #[serde(default = "one")]
        doppler: f32,
    }
}

impl Default for StoredLight {
    fn default() -> Self {
        Self { kind: StoredLightKind::Point, color: [1.0; 3], intensity: 1.0, range: 20.0 }
    }
}

fn one() -> f32 {
    1.0
}

fn yes() -> bool {
    true
}

fn open_air() -> StoredFalloff {
    StoredFalloff::Inverse { near: 1.0, rolloff: 1.0 }
}
