//! From where a source and the listener are to what each ear hears.

use vck::{glam::Affine3A, prelude::*};

use super::{Cone, Falloff, SoundSource, voice::Mix};

/// In air, in metres a second.
const SPEED_OF_SOUND: f32 = 343.0;
/// Nearer than this, a sound drifts to the middle, so that it does not flip between the ears.
const HEAD: f32 = 0.2;

/// A source or the listener.
#[derive(Clone, Copy)]
pub(super) struct Body {
    position: Vec3,
    velocity: Vec3,
    forward: Vec3,
    right: Vec3,
}

impl Body {
    /// A body that was `before` some `dt` seconds ago.
    pub fn new(world: Affine3A, before: Option<Self>, dt: f32) -> Self {
        let position = Vec3::from(world.translation);
        let velocity = before.map_or(Vec3::ZERO, |before| {
            if dt > 0.0 { (position - before.position) / dt } else { before.velocity }
        });
        Self {
            position,
            // What outruns sound has been moved by a jump.
            velocity: if velocity.length() < SPEED_OF_SOUND { velocity } else { Vec3::ZERO },
            forward: -Vec3::from(world.z_axis).normalize_or(Vec3::Z),
            right: Vec3::from(world.x_axis).normalize_or(Vec3::X),
        }
    }
}

// --8<-- [start:hear]
pub(super) fn hear(source: &SoundSource, body: &Body, listener: &Body) -> Mix {
    let SoundSource { gain, pitch, looping, .. } = *source;
    let flat = Mix { gains: Vec2::splat(gain), mono: false, speed: pitch, looping };
    if !source.spatial {
        return flat;
    }
    let offset = body.position - listener.position;
    let (towards, distance) = (offset.normalize_or_zero(), offset.length());
    let aimed = source.cone.filter(|_| distance > 0.0);
    let share = source.falloff.at(distance)
        * aimed.map_or(1.0, |cone| cone.at(body.forward.angle_between(-towards)));

    // The squares of the two gains add up to 1, so a sound is as loud from any side.
    let pan = (offset.dot(listener.right) / distance.max(HEAD)).clamp(-1.0, 1.0);
    let ears = vec2((0.5 - pan / 2.0).sqrt(), (0.5 + pan / 2.0).sqrt());

    let along =
        |velocity: Vec3| (source.doppler * velocity.dot(towards) / SPEED_OF_SOUND).clamp(-0.5, 0.5);
    let shift = (1.0 + along(listener.velocity)) / (1.0 + along(body.velocity));
    let mix = Mix { gains: gain * share * ears, mono: true, speed: pitch * shift, looping };
    // One entity that is nowhere must not spoil the sum of all.
    if distance.is_finite() && mix.gains.is_finite() {
        mix
    } else {
        Mix { gains: Vec2::ZERO, ..flat }
    }
}
// --8<-- [end:hear]

impl Falloff {
    fn at(self, distance: f32) -> f32 {
        match self {
            Self::None => 1.0,
            Self::Inverse { near, rolloff } => near / (near + rolloff * (distance - near).max(0.0)),
            Self::Linear { near, far } => ((far - distance) / (far - near)).clamp(0.0, 1.0),
        }
    }
}

impl Cone {
    fn at(self, angle: f32) -> f32 {
        let width = (self.outer_angle - self.inner_angle).max(1e-6);
        1.0 + (self.outer_gain - 1.0) * ((angle - self.inner_angle) / width).clamp(0.0, 1.0)
    }
}
