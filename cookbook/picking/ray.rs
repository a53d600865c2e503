//! Rays, and where they meet things.

// --8<-- [start:ray]
use vck::prelude::*;

/// A half-line. Distances along it count in lengths of `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it runs.
    pub direction: Vec3,
}

impl Ray {
    /// The ray from the near plane through `cursor`, in a picture of `size` pixels. Its direction
    /// has length 1. The projection may be orthographic, reversed or infinite.
    pub fn from_cursor(cursor: Vec2, size: UVec2, view: Mat4, projection: Mat4) -> Self {
        let ndc = cursor / size.as_vec2() * 2.0 - 1.0;
        let to_view = projection.inverse();
        let [a, b] = [0.0, 1.0].map(|depth| to_view * vec4(ndc.x, ndc.y, depth, 1.0));
        // This is b/b.w − a/a.w, scaled so that an end at infinity, where w is 0, does no harm.
        let along = b.truncate() * a.w - a.truncate() * b.w;
        // The camera looks down −Z, which tells the near end from the far one.
        let (near, along) = if along.z < 0.0 { (a, along) } else { (b, -along) };
        let ray = Self { origin: near.truncate() / near.w, direction: along };
        let Self { origin, direction } = ray.transformed(view.inverse());
        Self { origin, direction: direction.normalize() }
    }

    /// The point at a distance.
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// The same ray in another space. Distances carry over, so hits in the spaces of different
    /// objects can be compared.
    pub fn transformed(self, transform: Mat4) -> Self {
        Self {
            origin: transform.transform_point3(self.origin),
            direction: transform.transform_vector3(self.direction),
        }
    }
}
// --8<-- [end:ray]

// --8<-- [start:volumes]
impl Ray {
    /// The distance to a sphere's surface. From inside, that is the way out.
    pub fn hit_sphere(self, center: Vec3, radius: f32) -> Option<f32> {
        let scale = self.direction.length_squared();
        let closest = (center - self.origin).dot(self.direction) / scale;
        let inside = radius * radius - self.at(closest).distance_squared(center);
        // A miss makes this NaN, which is not at or above zero.
        let half_chord = (inside / scale).sqrt();
        [closest - half_chord, closest + half_chord].into_iter().find(|&distance| distance >= 0.0)
    }

    /// The distance to the surface of a box whose sides lie along the axes. From inside, that is
    /// the way out.
    pub fn hit_box(self, min: Vec3, max: Vec3) -> Option<f32> {
        let (mut enter, mut leave) = (f32::NEG_INFINITY, f32::INFINITY);
        for axis in 0..3 {
            let (from, step) = (self.origin[axis], self.direction[axis]);
            let (first, last) = if step.is_sign_negative() { (max, min) } else { (min, max) };
            // A ray that runs along a face gives 0/0 here, and `max` and `min` ignore a NaN.
            enter = enter.max((first[axis] - from) / step);
            leave = leave.min((last[axis] - from) / step);
        }
        [enter, leave].into_iter().find(|at| enter <= leave && (0.0..f32::INFINITY).contains(at))
    }
}
// --8<-- [end:volumes]

// --8<-- [start:triangles]
/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// How far along the ray.
    pub distance: f32,
    /// Which triangle, counting from 0.
    pub triangle: usize,
    /// The share of each corner in the point, for blending normals or texture coordinates.
    pub weights: Vec3,
}

impl Ray {
    /// The nearest hit on either side of any triangle. No ray slips between two that share an edge.
    pub fn hit_triangles(self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Option<Hit> {
        // In this space the ray is the Z axis, and z is the distance along it.
        let (x, y) = self.direction.try_normalize()?.any_orthonormal_pair();
        let z = self.direction / self.direction.length_squared();
        let to_ray = Mat3::from_cols(x, y, z).transpose();
        let hits = triangles.into_iter().enumerate().filter_map(|(triangle, corners)| {
            let [a, b, c] = corners.map(|corner| to_ray * (corner - self.origin));
            // Neighbours compute the same area for their shared edge, with opposite signs.
            let area = |p: Vec3, q: Vec3| p.truncate().perp_dot(q.truncate());
            let areas = vec3(area(b, c), area(c, a), area(a, b));
            let weights = areas / areas.element_sum();
            let distance = weights.dot(vec3(a.z, b.z, c.z));
            let inside = weights.cmpge(Vec3::ZERO).all() && distance >= 0.0;
            inside.then_some(Hit { distance, triangle, weights })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// [`hit_triangles`](Self::hit_triangles) for a mesh. A triangle with an index that names no
    /// vertex is never hit.
    pub fn hit_mesh(self, mesh: &Geometry) -> Option<Hit> {
        let corner = |at: u32| mesh.vertices.get(at as usize).map_or(Vec3::NAN, |it| it.position);
        self.hit_triangles(mesh.indices.as_chunks().0.iter().map(|indices| indices.map(corner)))
    }
}
// --8<-- [end:triangles]
