//! The sounds, made by code.

use std::f32::consts::TAU;

use anyhow::Result;
use vck_cookbook::sound::Clip;

/// A low roar of filtered noise, with snaps at random.
pub fn crackle() -> Result<Clip> {
    let (mut random, mut roar, mut snap) = (fastrand::Rng::with_seed(1), 0.0, 0.0f32);
    Clip::from_fn(6.0, |_| {
        let noise = random.f32() * 2.0 - 1.0;
        roar += (noise - roar) * 0.01;
        snap = if random.u32(..3000) == 0 { random.f32().powi(4) } else { snap * 0.993 };
        0.8 * roar + 0.6 * snap * noise
    })
}

/// A chord whose notes all fit a second, so that it loops with no click.
pub fn hum() -> Result<Clip> {
    Clip::from_fn(1.0, |time| {
        [220.0, 222.0, 330.0, 440.0].map(|hz| 0.06 * (TAU * hz * time).sin()).iter().sum()
    })
}

pub fn pop() -> Result<Clip> {
    let mut random = fastrand::Rng::with_seed(2);
    Clip::from_fn(0.4, |time| {
        (random.f32() - 0.5 + 0.4 * (TAU * 90.0 * time).sin()) * (-18.0 * time).exp()
    })
}
