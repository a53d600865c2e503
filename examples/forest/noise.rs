//! Noise, and other small pieces of maths.

use fastrand::Rng;
use vck::prelude::*;

fn hash(x: i32, y: i32) -> f32 {
    let bits = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    ((bits ^ bits >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / 8_388_608.0 - 1.0
}

/// Smooth noise from −1 to 1, with features about 1 wide.
pub fn noise(x: f32, y: f32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let (u, v, x, y) = (x - left, y - top, left as i32, top as i32);
    let (u, v) = (u * u * (3.0 - 2.0 * u), v * v * (3.0 - 2.0 * v));
    let row = |y| hash(x, y) * (1.0 - u) + hash(x + 1, y) * u;
    row(y) * (1.0 - v) + row(y + 1) * v
}

/// Noise at ever finer scales, each turned against the last.
pub fn octaves(at: Vec2, count: usize) -> impl Iterator<Item = f32> {
    let finer = |&(x, y): &(f32, f32)| Some((1.6 * x + 1.2 * y + 7.3, 1.6 * y - 1.2 * x + 2.9));
    std::iter::successors(Some((at.x, at.y)), finer).take(count).map(|(x, y)| noise(x, y))
}

/// Their sum, each half as strong as the last: from −1 to 1.
pub fn fractal(at: Vec2, count: usize) -> f32 {
    octaves(at, count).zip(1..).map(|(value, octave)| value / (1 << octave) as f32).sum()
}

/// Eases from 0 at `from` to 1 at `to`.
pub fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Random numbers in handy shapes.
pub trait Dice {
    fn between(&mut self, low: f32, high: f32) -> f32;

    /// A point of the cube from −1 to 1.
    fn offset(&mut self) -> Vec3 {
        vec3(self.signed(), self.signed(), self.signed())
    }

    fn signed(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }
}

impl Dice for Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.u32(..) >> 8) as f32 / 16_777_216.0
    }
}
