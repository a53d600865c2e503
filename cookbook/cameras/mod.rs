//! A camera that flies, and one that circles a point.

mod fly;
mod orbit;

pub use fly::{FlyCam, Look};
pub use orbit::OrbitCam;
