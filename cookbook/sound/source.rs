//! The component that makes an entity heard.

use anyhow::{Result, ensure};

use super::Clip;

/// How a sound fades with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Falloff {
    /// It does not.
    None,
    /// As in open air: `near / (near + rolloff × (distance − near))`.
    Inverse {
        /// It is at full gain within this distance.
        near: f32,
        /// With 1, each doubling of the distance halves it.
        rolloff: f32,
    },
    /// In a straight line, down to silence.
    Linear {
        /// It is at full gain within this distance.
        near: f32,
        /// It is silent past this distance.
        far: f32,
    },
}

/// Aims a sound along its entity's −Z, as a spot light is aimed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// It is at full gain within this angle of the axis, in radians.
    pub inner_angle: f32,
    /// It is at `outer_gain` past this angle.
    pub outer_angle: f32,
    /// What is left of it outside the cone.
    pub outer_gain: f32,
}

/// Plays a clip from where its entity is. Any field may change while it plays.
#[derive(Clone, Debug, PartialEq)]
pub struct SoundSource {
    /// What it plays. Another clip starts from its beginning.
    pub clip: Clip,
    /// Multiplies the samples.
    pub gain: f32,
    /// Multiplies the speed: 2 is an octave up, and 0 pauses. At most 16.
    pub pitch: f32,
    /// Whether it starts over at the end.
    pub looping: bool,
    /// Set it to play from the beginning, and clear it to stop. It is cleared when the clip ends.
    pub playing: bool,
    /// Whether it has a place. If not, it keeps its stereo, and the fields below do nothing.
    pub spatial: bool,
    /// How it fades with distance.
    pub falloff: Falloff,
    /// Which way it is loudest. With none, all ways are alike.
    pub cone: Option<Cone>,
    /// How much motion bends its pitch: 1 as in air, 0 not at all.
    pub doppler: f32,
}

impl SoundSource {
    /// Plays a clip once, as in open air.
    pub fn new(clip: &Clip) -> Self {
        Self {
            clip: clip.clone(),
            gain: 1.0,
            pitch: 1.0,
            looping: false,
            playing: true,
            spatial: true,
            falloff: Falloff::Inverse { near: 1.0, rolloff: 1.0 },
            cone: None,
            doppler: 1.0,
        }
    }

    /// Loops a clip that has no place, such as music or wind.
    pub fn music(clip: &Clip) -> Self {
        Self { looping: true, spatial: false, ..Self::new(clip) }
    }

    /// Fails, naming the field, unless it can be played.
    pub fn check(&self) -> Result<()> {
        let falloff = match self.falloff {
            Falloff::None => [0.0; 2],
            Falloff::Inverse { near, rolloff } => {
                ensure!(near > 0.0, "`near` must be above 0, not {near}");
                [near, rolloff]
            }
            Falloff::Linear { near, far } => {
                ensure!(near < far, "`near` ({near}) must be less than `far` ({far})");
                [near, far]
            }
        };
        let cone = self.cone.iter().flat_map(|it| [it.inner_angle, it.outer_angle, it.outer_gain]);
        let amounts = [("gain", self.gain), ("pitch", self.pitch), ("doppler", self.doppler)]
            .into_iter()
            .chain(falloff.map(|value| ("falloff", value)))
            .chain(cone.map(|value| ("cone", value)));
        for (field, value) in amounts {
            ensure!(value.is_finite() && value >= 0.0, "`{field}` must be 0 or more, not {value}");
        }
        ensure!(self.pitch <= 16.0, "`pitch` must be 16 at most, not {}", self.pitch);
        Ok(())
    }
}
