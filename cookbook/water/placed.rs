//! Water at its place in the world.

use anyhow::{Result, ensure};
use vck::prelude::*;

use super::Water;
use crate::frustum_culling::{Aabb, Frustum};

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Rectangle {
    view_projection: Mat4,
    center: Vec4,
    along_x: Vec4,
    along_z: Vec4,
}

/// A [`Water`] in the world, with valid settings.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedWater {
    pub(super) water: Water,
    center: Vec3,
    /// From the centre to the middles of two sides.
    axes: [Vec3; 2],
}

impl PlacedWater {
    /// Moves, turns and scales the rectangle by `model`. It stays level, however that tilts.
    pub fn new(water: &Water, model: Mat4) -> Result<Self> {
        water.check()?;
        ensure!(model.is_finite(), "water cannot be at {model}");
        let axes = [model.x_axis * water.size.x, model.z_axis * water.size.y]
            .map(|axis| axis.truncate().with_y(0.0) / 2.0);
        Ok(Self { water: water.clone(), center: model.w_axis.truncate(), axes })
    }

    /// The height of the surface.
    pub fn level(&self) -> f32 {
        self.center.y
    }

    /// The flat box around the surface.
    pub fn bounds(&self) -> Aabb {
        let half = self.axes[0].abs() + self.axes[1].abs();
        Aabb { min: self.center - half, max: self.center + half }
    }

    /// Whether any of it is in the view's frustum.
    pub fn is_seen(&self, view_projection: Mat4) -> bool {
        // A lake is so large that its box would pass from nearly anywhere, so the outline is clipped.
        let [x, z] = self.axes;
        let mut outline = [x + z, x - z, -x - z, z - x].map(|it| self.center + it).to_vec();
        for plane in Frustum::new(view_projection).planes {
            let mut kept = Vec::new();
            for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                let [a, b] = [from, to].map(|point| plane.dot(point.extend(1.0)));
                kept.extend((a >= 0.0).then_some(from));
                kept.extend(((a >= 0.0) != (b >= 0.0)).then(|| from.lerp(to, a / (a - b))));
            }
            outline = kept;
        }
        !outline.is_empty()
    }

    /// Draws the bare rectangle with the bound pipeline, as for picking.
    pub fn draw_flat(&self, pass: &mut Pass<'_>, view_projection: Mat4) {
        let [along_x, along_z] = self.axes.map(|axis| axis.extend(0.0));
        let rectangle =
            Rectangle { view_projection, center: self.center.extend(1.0), along_x, along_z };
        pass.set("water_rectangle", &rectangle).draw_vertices(0..6, 0..1);
    }
}
