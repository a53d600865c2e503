//! The components that a renderer reads.

use vck::prelude::*;

use crate::{materials::Material, mesh_pool::MeshData};

/// One mesh of a [`MeshInstance`], and its material.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The shape.
    pub mesh: MeshData,
    /// The look.
    pub material: Material,
}

/// Makes an entity visible.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshInstance {
    /// What is drawn.
    pub parts: Vec<Part>,
    /// Whether it is drawn at all.
    pub visible: bool,
    /// Whether it casts shadows. Blended parts cast none.
    pub casts_shadows: bool,
}

impl MeshInstance {
    /// One mesh with one material. Both are shared, not copied.
    pub fn new(mesh: &MeshData, material: &Material) -> Self {
        Self::of(vec![Part { mesh: mesh.clone(), material: material.clone() }])
    }

    /// Any number of parts.
    pub fn of(parts: Vec<Part>) -> Self {
        Self { parts, visible: true, casts_shadows: true }
    }

    /// Adds a part.
    pub fn with(mut self, mesh: &MeshData, material: &Material) -> Self {
        self.parts.push(Part { mesh: mesh.clone(), material: material.clone() });
        self
    }
}

/// Numbers of one entity's own, which a custom material shader reads as `entity_parameter(i)`.
/// They are zero for an entity without.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Layout)]
pub struct Parameters {
    /// The numbers.
    pub values: [Vec4; 4],
}

/// Makes the entity's `Light` cast shadows: one directional light, which is
/// then the sun, and the 32 spot lights nearest to the camera. Point lights cast none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CastsShadows;

/// How a camera maps what it sees to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Farther is smaller. Holds the whole vertical angle, in radians.
    Perspective(f32),
    /// Parallel lines stay parallel. Holds the height of what is seen.
    Orthographic(f32),
}

/// Makes an entity a camera, which looks along its −Z and ignores its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// How it projects.
    pub projection: Projection,
    /// Nothing nearer is seen.
    pub near: f32,
    /// Nothing farther is seen. It may be infinite for a perspective.
    pub far: f32,
}

impl Default for Camera {
    /// 60° from top to bottom, from 0.1 with no far end.
    fn default() -> Self {
        Self {
            projection: Projection::Perspective(60f32.to_radians()),
            near: 0.1,
            far: f32::INFINITY,
        }
    }
}

impl Camera {
    /// The projection matrix, with reversed depth: 1 at `near` and 0 at `far`.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        match self.projection {
            Projection::Perspective(angle) => {
                perspective_reversed(angle, aspect, self.near, self.far)
            }
            Projection::Orthographic(height) => {
                let half = vec2(aspect, 1.0) * height / 2.0;
                orthographic(-half.x, half.x, -half.y, half.y, self.far.min(1e5), self.near)
            }
        }
    }
}
