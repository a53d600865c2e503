//! Skipping what the camera cannot see: bounding volumes, and the six planes of a view.

mod bounds;
mod frustum;

pub use bounds::{Aabb, Sphere};
pub use frustum::Frustum;
