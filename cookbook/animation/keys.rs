//! Values between key frames.

use vck::glam::{Quat, Vec3, Vec4};

use crate::models::{Channel, Interpolation};

/// Where a time falls among keys. Outside them, both keys are the nearest one.
#[derive(Clone, Copy, Default)]
pub struct Span {
    before: usize,
    after: usize,
    /// From 0 at `before` to 1 at `after`.
    along: f32,
    seconds: f32,
}

impl Span {
    pub fn find(times: &[f32], time: f32) -> Self {
        let passed = times.partition_point(|&key| key <= time);
        let (before, after) = (passed.saturating_sub(1), passed.min(times.len() - 1));
        let seconds = times[after] - times[before];
        let along = if seconds > 0.0 { (time - times[before]) / seconds } else { 0.0 };
        Self { before, after, along, seconds }
    }

    #[inline]
    pub fn vector(&self, channel: &Channel) -> Vec3 {
        let value = |at: usize| Vec3::from_slice(&channel.values[3 * at..]).extend(0.0);
        self.mix(channel.interpolation, value).truncate()
    }

    #[inline]
    pub fn rotation(&self, channel: &Channel) -> Quat {
        let value = |at: usize| Vec4::from_slice(&channel.values[4 * at..]);
        match channel.interpolation {
            Interpolation::Linear => slerp(
                Quat::from_vec4(value(self.before)),
                Quat::from_vec4(value(self.after)),
                self.along,
            ),
            other => Quat::from_vec4(self.mix(other, value).normalize_or(Vec4::W)),
        }
    }

    pub fn weights(&self, channel: &Channel, weights: &mut [f32]) {
        let count = weights.len();
        for (target, weight) in weights.iter_mut().enumerate() {
            let value = |at: usize| Vec4::splat(channel.values[count * at + target]);
            *weight = self.mix(channel.interpolation, value).x;
        }
    }

    /// `value` gives the channel's values by number, tangents included.
    #[inline]
    fn mix(&self, interpolation: Interpolation, value: impl Fn(usize) -> Vec4) -> Vec4 {
        let Self { before, after, along: t, seconds } = *self;
        match interpolation {
            Interpolation::Step => value(before),
            Interpolation::Linear => value(before).lerp(value(after), t),
            Interpolation::Cubic => {
                let (leaving, arriving) = (value(3 * before + 2), value(3 * after));
                let eased =
                    value(3 * before + 1).lerp(value(3 * after + 1), t * t * (3.0 - 2.0 * t));
                eased + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t) * seconds)
            }
        }
    }
}

/// Along the shorter arc, at a steady rate.
#[inline]
pub fn slerp(from: Quat, to: Quat, along: f32) -> Quat {
    from.slerp(to, along).normalize()
}
