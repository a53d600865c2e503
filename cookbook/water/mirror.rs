//! The camera that sees what the water reflects.

use vck::prelude::*;

/// Ripples look a little past the edges of the picture, so the mirror's view is wider by this.
const WIDER: f32 = 1.08;
/// How far above the water a parallel projection reflects.
const PARALLEL_HEIGHT: f32 = 4096.0;

/// A view from under the water, and the image to draw the scene into for it.
#[derive(Clone)]
pub struct Mirror {
    /// From the world to the camera's space. It flips left and right as well as up and down, so it
    /// is an ordinary camera, and triangles keep their winding.
    pub view: Mat4,
    /// Its ordinary projection, for the sky and for all that is fitted to a camera.
    pub projection: Mat4,
    /// What to draw and cull objects with. Its near plane is the water, which cuts off all below.
    pub view_projection: Mat4,
    pub(super) target: Target,
    pub(super) level: f32,
}

impl Mirror {
    // --8<-- [start:mirror]
    pub(super) fn new(view: Mat4, projection: Mat4, level: f32, target: Target) -> Self {
        let scale = |x: f32, y: f32| Mat4::from_scale(vec3(x, y, 1.0));
        let about_water = Mat4::from_translation(Vec3::Y * 2.0 * level) * scale(1.0, -1.0);
        let view = scale(-1.0, 1.0) * view * about_water;
        let projection = scale(-1.0 / WIDER, 1.0 / WIDER) * projection * scale(-1.0, 1.0);

        // Reversed depth is clipped where z > w, so z = w − k × height clips at the water. The far
        // plane, z = 0, cuts nothing if k is small enough for the ray that climbs fastest.
        let spread = vec2(projection.x_axis.x, projection.y_axis.y).abs().recip();
        let skew = vec2(projection.z_axis.x, projection.z_axis.y).abs() + 1.0;
        let parallel = projection.w_axis.w != 0.0;
        let steepest =
            if parallel { PARALLEL_HEIGHT } else { (spread * skew).extend(1.0).length() };
        let mut rows = (projection * view).transpose();
        // A pixel lower, so that filtering finds no gap where an object enters the water.
        let pixel = 2.0 * spread.y / target.size().y as f32;
        let height = vec4(0.0, 1.0, 0.0, -level) + rows.w_axis * pixel;
        rows.z_axis = rows.w_axis - height / (steepest + pixel);
        Self { view, projection, view_projection: rows.transpose(), target, level }
    }
    // --8<-- [end:mirror]

    /// The pass to draw the scene in, with reversed depth and one sample.
    pub fn pass(&self, background: Vec4) -> PassInfo<'_> {
        self.target.pass("reflection", background).depth(self.depth(), 0.0)
    }

    pub(super) fn depth(&self) -> &Image {
        self.target.depth().expect("it was made with depth")
    }
}
