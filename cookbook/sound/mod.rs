//! Sounds that come from entities, heard from the scene's camera.

mod clip;
mod decode;
mod source;

pub use self::{
    clip::{Clip, Origin},
    source::{Cone, Falloff, SoundSource},
};
