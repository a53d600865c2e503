//! The stars of a spiral galaxy, about 20 units across, in the plane y = 0.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use rayon::prelude::*;
use vck::prelude::*;

/// Stars that share a seed.
const RUN: usize = 1 << 14;
const CLUSTERS: u64 = 900;
const FAR_STARS: u64 = 5000;

#[repr(C)]
#[derive(Clone, Copy, Default, Layout)]
pub struct Star {
    position: Vec3,
    /// Linear red, green and blue from the lowest byte up, and then the brightness.
    color: u32,
}

/// The same stars for the same count, on any number of threads.
pub fn stars(count: usize) -> Vec<Star> {
    let mut stars = vec![Star::default(); count];
    stars.par_chunks_mut(RUN).enumerate().for_each(|(index, run)| {
        let mut rng = Rng::with_seed(FAR_STARS + index as u64).fork();
        run.fill_with(|| star(&mut rng));
    });
    stars
}

fn star(rng: &mut Rng) -> Star {
    let (gold, blue, pink) = (vec3(1.0, 0.66, 0.36), vec3(0.3, 0.52, 1.0), vec3(1.0, 0.2, 0.4));
    let (position, color, brightness) = match rng.f32() {
        // The bulge.
        ..0.14 => (ball(rng) * vec3(1.0, 0.55, 0.8) * (0.12 + 1.3 * rng.f32()), gold, 0.4),
        // Clusters of young stars, and the gas that they light.
        ..0.19 => {
            let mut cluster = Rng::with_seed(rng.u64(..CLUSTERS)).fork();
            let radius = 2.0 + 7.0 * cluster.f32();
            let centre = in_disc(radius, arm(radius, &mut cluster, 0.3) + 0.1);
            let color = if cluster.f32() < 0.3 { pink } else { blue };
            (centre + ball(rng) * (0.03 + 0.3 * cluster.f32().powi(2)) * rng.f32(), color, 0.35)
        }
        // Far stars all around, each of many points.
        ..0.24 => {
            let mut far = Rng::with_seed(rng.u64(..FAR_STARS)).fork();
            let position = ball(&mut far).normalize_or(Vec3::X) * 24.0 + 0.008 * ball(rng);
            (position, gold.lerp(blue, far.f32()), far.f32().powi(5))
        }
        // The disc, of which half lies in the arms.
        kind => {
            let radius = -2.7 * ((1.0 - rng.f32()) * (1.0 - rng.f32())).ln();
            let angle = if kind < 0.68 { arm(radius, rng, 0.45) } else { TAU * rng.f32() };
            let position = in_disc(radius, angle) + 0.1 * ball(rng);
            let color = gold.lerp(blue, (radius / 5.5).min(1.0)) * dust(position, radius, angle);
            (position, color, 0.45 * (1.2 - radius / 11.0).clamp(0.0, 1.0))
        }
    };
    let bytes = (color.extend(brightness) * 255.0).to_array().map(|value| value as u8);
    Star { position, color: u32::from_le_bytes(bytes) }
}

/// The angle of the first arm at a radius. The second is half a turn on.
fn spiral(radius: f32) -> f32 {
    4.2 * (0.8 + radius).ln()
}

fn arm(radius: f32, rng: &mut Rng, spread: f32) -> f32 {
    spiral(radius) + if rng.bool() { PI } else { 0.0 } + spread * bell(rng)
}

/// What the ragged lanes of dust along the arms let through. They take more blue than red.
fn dust(position: Vec3, radius: f32, angle: f32) -> Vec3 {
    let wave = |scale: f32| {
        let (x, z) = (scale * position.x, scale * position.z);
        (x + 1.7 * (1.3 * z).sin()).sin() * (z + 1.9 * (0.8 * x).cos()).sin()
    };
    let ragged = 0.5 * wave(1.3) + 0.3 * wave(3.1) + 0.2 * wave(7.3);
    let lane = (2.0 * (angle - spiral(radius)) + 0.6 + 0.8 * ragged).cos().max(0.0).powi(14);
    (vec3(-1.6, -2.2, -2.9) * (lane * (1.0 + ragged) + 0.3 * ragged.max(0.0))).exp()
}

fn in_disc(radius: f32, angle: f32) -> Vec3 {
    radius * vec3(angle.cos(), 0.0, angle.sin())
}

/// Close to a normal distribution with a deviation of 1.
fn bell(rng: &mut Rng) -> f32 {
    2.0 * (rng.f32() + rng.f32() + rng.f32() - 1.5)
}

fn ball(rng: &mut Rng) -> Vec3 {
    vec3(bell(rng), bell(rng), bell(rng))
}
