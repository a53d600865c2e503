//! Exposure, tone mapping, bloom, FXAA and dithering.

use vck::prelude::*;

/// `post.glsl`: `tone_map(color, curve)` and `dither_srgb(color, pixel)`, for shaders that draw
/// straight into the window. It declares no resources.
pub const GLSL: Shader = shader!("post.glsl");

/// A curve that fits radiance into what a display can show. `as u32` gives the `curve` of
/// `tone_map` in GLSL.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ToneMap {
    /// No curve: an 8-bit target clips what is past 1.
    None = 0,
    /// The ACES film look, in Stephen Hill's fit: more contrast, and highlights that go to white.
    Aces = 1,
    /// Khronos PBR Neutral, which keeps base colours as they were authored.
    #[default]
    Neutral = 2,
}
