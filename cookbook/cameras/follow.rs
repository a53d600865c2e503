//! A camera that trails a character, as in a third-person game.

use vck::prelude::*;

use super::fly::{MAX_PITCH, direction};

/// How many points between the target and the eye are kept above the ground.
const PROBES: u32 = 8;

/// A camera that eases after a subject. Dragging with any button turns it round that, as do the
/// left and right arrows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FollowCam {
    /// The point in the middle of the picture. Set it to jump there.
    pub target: Vec3,
    /// How far the eye is from the target, unless the ground lifts it.
    pub distance: f32,
    /// The direction of view, in radians to the right of −Z.
    pub yaw: f32,
    /// The direction of view, in radians above the horizon and within ±1.55. Negative looks down.
    pub pitch: f32,
    /// The seconds by which the target trails a subject that moves steadily. With 0 it keeps up.
    pub lag: f32,
    /// How far above the ground the eye stays.
    pub clearance: f32,
    /// Radians for each pixel of a drag.
    pub sensitivity: f32,
    /// Radians a second while an arrow is held.
    pub turn_speed: f32,
}

impl Default for FollowCam {
    fn default() -> Self {
        Self {
            target: Vec3::ZERO,
            distance: 6.0,
            yaw: 0.0,
            pitch: -0.3,
            lag: 0.15,
            clearance: 0.5,
            sensitivity: 0.005,
            turn_speed: 2.0,
        }
    }
}

impl FollowCam {
    /// Turns by this frame's input, and moves towards `subject` for `dt` seconds. Call it once a
    /// frame, after the subject has moved.
    pub fn update(&mut self, input: &Input, dt: f32, subject: Vec3) {
        let buttons = [MouseButton::Left, MouseButton::Right, MouseButton::Middle];
        if buttons.into_iter().any(|button| input.held(button)) {
            let turn = input.motion() * self.sensitivity;
            self.yaw += turn.x;
            self.pitch = (self.pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH);
        }
        self.yaw += input.axis(Key::Left, Key::Right) * self.turn_speed * dt;
        let left = if self.lag > 0.0 { (-dt / self.lag).exp() } else { 0.0 };
        self.target = subject.lerp(self.target, left);
    }

    /// The level direction that W, A, S and D ask for, with W into the picture. Its length is 1, or
    /// 0 if they ask for none.
    pub fn steering(&self, input: &Input) -> Vec3 {
        let ahead = direction(self.yaw, 0.0);
        (ahead * input.axis(Key::S, Key::W) + ahead.cross(Vec3::Y) * input.axis(Key::A, Key::D))
            .normalize_or_zero()
    }

    // --8<-- [start:position]
    /// Where the eye is: high enough to see the target over the ground. `ground` gives the height
    /// at an X and a Z, or None where there is none.
    pub fn position(&self, ground: impl Fn(f32, f32) -> Option<f32>) -> Vec3 {
        let eye = self.target - direction(self.yaw, self.pitch) * self.distance;
        let lifts = (1..=PROBES).filter_map(|probe| {
            let along = probe as f32 / PROBES as f32;
            let point = self.target.lerp(eye, along);
            Some((ground(point.x, point.z)? - point.y) / along + self.clearance)
        });
        eye + Vec3::Y * lifts.fold(0.0, f32::max)
    }
    // --8<-- [end:position]

    /// The matrix from world space to view space, with `ground` as for [`position`](Self::position).
    pub fn view(&self, ground: impl Fn(f32, f32) -> Option<f32>) -> Mat4 {
        look_at(self.position(ground), self.target, Vec3::Y)
    }
}
