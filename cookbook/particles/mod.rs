//! Particles that are born, moved and culled in compute shaders.

mod emitter;

pub use self::emitter::{Blend, Burst, Emitter, ParticleTexture, Shape};
