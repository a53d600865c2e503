//! Finding what is under the cursor: with a ray on the CPU, or with an ID buffer on the GPU.

mod id_buffer;
mod ray;

pub use id_buffer::IdBuffer;
pub use ray::{Hit, Ray};
