//! Wind, water, birds and crickets, made of noise and sines.

use std::f32::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use vck::prelude::*;
use vck_cookbook::{
    scene::{Scene, Transform},
    sound::{Clip, Falloff, SoundSource},
};

use crate::noise::{Dice, noise};

/// The loops that depend on the weather.
pub struct Sounds {
    pub birds: Clip,
    pub crickets: Clip,
}

impl Sounds {
    /// Also starts the wind, and the water at the near shore.
    pub fn spawn(scene: &mut Scene) -> Result<Self> {
        let wind = SoundSource { gain: 0.5, ..SoundSource::music(&rush(11.0, 0.03, 2.0)?) };
        scene.spawn(Transform::IDENTITY, (wind,));
        let falloff = Falloff::Inverse { near: 6.0, rolloff: 1.0 };
        let lapping = SoundSource::new(&rush(5.0, 0.12, 3.0)?);
        let lapping = SoundSource { gain: 0.25, looping: true, falloff, ..lapping };
        scene.spawn(Transform::at(vec3(2.0, 0.0, -11.0)), (lapping,));

        let birds = Clip::from_fn(9.0, |time| {
            // Notes that each slide from a pitch of their own, in phrases with rests between.
            let (note, within) = ((time * 7.0).floor(), (time * 7.0).fract());
            let phase = (3300.0 + 900.0 * noise(note, 1.0) + 700.0 * within * noise(note, 2.0))
                * within
                / 7.0;
            let loudness = noise(note / 5.0, 3.0).max(0.0);
            0.08 * loudness * pulse(within).powi(2) * (TAU * phase).sin()
        })?;
        let crickets = Clip::from_fn(2.0, |time| {
            let cricket = |pitch: f32, chirps: f32| {
                pulse(time * chirps).powi(6) * pulse(time * 32.0) * (TAU * pitch * time).sin()
            };
            0.03 * cricket(4400.0, 2.5) + 0.015 * cricket(3900.0, 1.5)
        })?;
        Ok(Self { birds, crickets })
    }
}

/// From 0 at each whole number to 1 between them.
fn pulse(at: f32) -> f32 {
    0.5 - 0.5 * (TAU * at).cos()
}

/// Noise that swells a whole number of times, so that it loops. More `brightness` is more hiss.
fn rush(seconds: f32, brightness: f32, swells: f32) -> Result<Clip> {
    let (mut dice, mut level) = (Rng::with_seed(0), 0.0);
    Clip::from_fn(seconds, |time| {
        let swell = 0.25 + 0.5 * pulse(time / seconds * swells) + 0.25 * pulse(time / seconds);
        level += (dice.signed() - level) * brightness * swell;
        level * swell
    })
}
