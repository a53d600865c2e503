//! A scene that is mixed into buffers, with its listener at the origin, and ways to measure them.

use std::f32::consts::TAU;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    scene::{Camera, Entity, Scene, Transform},
    sound::{Audio, Clip, SoundSource},
};

pub const RATE: u32 = 48_000;

pub struct Room {
    pub audio: Audio,
    pub scene: Scene,
    pub camera: Entity,
}

impl Room {
    pub fn new() -> Result<Self> {
        let mut scene = Scene::new();
        let camera = scene.spawn(Transform::IDENTITY, (Camera::default(),));
        Ok(Self { audio: Audio::offline(RATE)?, scene, camera })
    }

    pub fn with(position: Vec3, source: SoundSource) -> Result<(Self, Entity)> {
        let mut room = Self::new()?;
        let entity = room.scene.spawn(Transform::at(position), (source,));
        Ok((room, entity))
    }

    /// Updates, and then mixes as long as that took.
    pub fn hear(&mut self, seconds: f32) -> Result<Vec<Vec2>> {
        self.scene.update(seconds, &Input::default());
        self.audio.update(&mut self.scene)?;
        let mut out = vec![Vec2::NAN; (seconds * RATE as f32).round() as usize];
        self.audio.mix(&mut out);
        Ok(out)
    }

    /// What each ear gets of a [`level`] clip, once the gains have settled.
    pub fn gains(&mut self) -> Result<Vec2> {
        Ok(self.hear(0.01)?[479])
    }

    pub fn source(&mut self, entity: Entity) -> &mut SoundSource {
        self.scene.get_mut(entity).expect("it has a source")
    }
}

/// A loop whose every sample is 1.
pub fn level() -> Result<SoundSource> {
    Ok(SoundSource { looping: true, ..SoundSource::new(&Clip::from_fn(0.01, |_| 1.0)?) })
}

/// A loop of 1 kHz.
pub fn tone() -> Result<SoundSource> {
    let clip = Clip::from_fn(0.01, |time| 0.5 * (TAU * 1000.0 * time).sin())?;
    Ok(SoundSource { looping: true, ..SoundSource::new(&clip) })
}

/// In Hz, from the first and last places where one ear's samples rise through 0.
pub fn frequency(samples: &[Vec2], ear: usize) -> f32 {
    let rises: Vec<f32> = (samples.windows(2).enumerate())
        .map(|(at, pair)| (at as f32, pair[0][ear], pair[1][ear]))
        .filter(|&(_, before, after)| before < 0.0 && after >= 0.0)
        .map(|(at, before, after)| at + before / (before - after))
        .collect();
    (rises.len() - 1) as f32 * RATE as f32 / (rises[rises.len() - 1] - rises[0])
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, within: f32) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
