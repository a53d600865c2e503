//! A first-person camera, moved by keys and turned by the mouse.

// --8<-- [start:state]
use vck::prelude::*;

/// Just short of straight up, where yaw and the view matrix would lose their meaning.
pub(super) const MAX_PITCH: f32 = 1.55;

/// When the mouse turns a [`FlyCam`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// All the time, as in a game.
    Always,
    /// Only while this button is down, which leaves the cursor free for other work.
    WhileHeld(MouseButton),
}

/// A camera that W, A, S, D, Space and left Ctrl move, and the mouse turns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FlyCam {
    /// Where the eye is.
    pub position: Vec3,
    /// Radians to the right of −Z.
    pub yaw: f32,
    /// Radians above the horizon, within ±1.55.
    pub pitch: f32,
    /// Metres a second.
    pub speed: f32,
    /// Radians for each pixel that the mouse moves.
    pub sensitivity: f32,
    /// When the mouse turns it.
    pub look: Look,
}

impl Default for FlyCam {
    fn default() -> Self {
        Self {
            position: vec3(0.0, 1.0, 3.0),
            yaw: 0.0,
            pitch: 0.0,
            speed: 4.0,
            sensitivity: 0.0025,
            look: Look::Always,
        }
    }
}
// --8<-- [end:state]

// --8<-- [start:directions]
/// The unit vector that is `yaw` to the right of −Z and `pitch` above the horizon.
pub(super) fn direction(yaw: f32, pitch: f32) -> Vec3 {
    vec3(yaw.sin() * pitch.cos(), pitch.sin(), -yaw.cos() * pitch.cos())
}

impl FlyCam {
    /// A camera at `position` that faces `target`.
    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        let toward = (target - position).normalize_or(Vec3::NEG_Z);
        let pitch = toward.y.clamp(-1.0, 1.0).asin().clamp(-MAX_PITCH, MAX_PITCH);
        Self { position, yaw: toward.x.atan2(-toward.z), pitch, ..Self::default() }
    }

    /// The way it looks, with length 1.
    pub fn forward(&self) -> Vec3 {
        direction(self.yaw, self.pitch)
    }

    /// The way to its right, level and with length 1.
    pub fn right(&self) -> Vec3 {
        vec3(self.yaw.cos(), 0.0, self.yaw.sin())
    }

    /// The matrix from world space to view space.
    pub fn view(&self) -> Mat4 {
        // Far from the origin, `position + forward` would round the direction away.
        look_at(Vec3::ZERO, self.forward(), Vec3::Y) * Mat4::from_translation(-self.position)
    }
}
// --8<-- [end:directions]

// --8<-- [start:update]
impl FlyCam {
    /// Turns by this frame's mouse motion, then moves for `dt` seconds. Call it once a frame.
    pub fn update(&mut self, input: &Input, dt: f32) {
        if self.is_looking(input) {
            // Motion is a distance, not a speed, so `dt` has no part in it.
            let turn = input.motion() * self.sensitivity;
            self.yaw += turn.x;
            self.pitch = (self.pitch - turn.y).clamp(-MAX_PITCH, MAX_PITCH);
        }
        let wish = self.forward() * input.axis(Key::S, Key::W)
            + self.right() * input.axis(Key::A, Key::D)
            + Vec3::Y * input.axis(Key::LeftControl, Key::Space);
        self.position += wish.normalize_or_zero() * self.speed * dt;
    }

    /// Whether the mouse turns the camera now.
    pub fn is_looking(&self, input: &Input) -> bool {
        match self.look {
            Look::Always => true,
            Look::WhileHeld(button) => input.held(button),
        }
    }

    /// [`update`](Self::update) from the frame's input and time, with the cursor locked for as long
    /// as the mouse turns the camera.
    pub fn control(&mut self, frame: &mut Frame<'_>) {
        self.update(frame.input(), frame.dt());
        let looking = self.is_looking(frame.input());
        frame.window().lock_cursor(looking);
    }
}
// --8<-- [end:update]
