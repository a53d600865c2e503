//! Guides 01 to 09, run as real programs, and the harness that runs them.

mod culling;
mod harness;
mod picking;
mod pictures;

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_harness::{Run, Runner};

/// What the guides clear to: by day, and in the dark.
const SKY: [u8; 3] = [0xb9, 0xd3, 0xee];
const DARK: [u8; 3] = [0x14, 0x17, 0x1f];

fn play(example: &str, replay: &str) -> Result<Run> {
    Runner::example(example)?.replay(replay)?.run()
}

/// A linear colour as an sRGB picture stores it.
fn encode(color: Vec3) -> [u8; 3] {
    color.clamp(Vec3::ZERO, Vec3::ONE).to_array().map(|value| {
        let curve = 1.055 * value.powf(1.0 / 2.4) - 0.055;
        (255.0 * if value < 0.003_130_8 { 12.92 * value } else { curve }).round() as u8
    })
}

/// A pinhole camera over a 480×270 picture, worked out without the kit's matrices.
struct Eye {
    position: Vec3,
    forward: Vec3,
    fov_y: f32,
}

impl Eye {
    fn new(position: Vec3, target: Vec3, degrees: f32) -> Self {
        Self { position, forward: (target - position).normalize(), fov_y: degrees.to_radians() }
    }

    fn project(&self, point: Vec3) -> Vec2 {
        let right = self.forward.cross(Vec3::Y).normalize();
        let (to, down) = (point - self.position, self.forward.cross(right));
        let scale = 135.0 / (self.fov_y / 2.0).tan() / to.dot(self.forward);
        vec2(240.0, 135.0) + vec2(to.dot(right), to.dot(down)) * scale
    }

    fn pixel(&self, point: Vec3) -> [u32; 2] {
        self.project(point).as_uvec2().into()
    }

    /// Asserts that a surface shows as the light of guide 04 should make it, away from highlights.
    #[track_caller]
    fn assert_lit(&self, picture: &Picture, point: Vec3, normal: Vec3, albedo: Vec4) {
        let sky = srgb(0xb9d3ee).truncate();
        let ambient = vec3(0.12, 0.1, 0.08).lerp(0.4 * sky, 0.5 + 0.5 * normal.y);
        let sun = vec3(1.0, 0.92, 0.8) * normal.dot(vec3(-0.6, 0.8, 0.5).normalize()).max(0.0);
        let clear = (-(point.distance(self.position) / 45.0).powi(2)).exp();
        let color = sky.lerp(albedo.truncate() * (ambient + sun), clear);
        vck_harness::assert_pixel(picture, self.pixel(point), encode(color), 3);
    }
}
