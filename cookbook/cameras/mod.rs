//! A camera that flies, one that circles a point, and one that follows a character.

mod fly;
mod follow;
mod orbit;

pub use fly::{FlyCam, Look};
pub use follow::FollowCam;
pub use orbit::OrbitCam;
