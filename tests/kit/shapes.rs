//! The winding, size and texture coordinates of the shapes.

use std::f32::consts::PI;

use vck::prelude::*;

fn triangles(shape: &Geometry) -> impl Iterator<Item = [Vertex; 3]> {
    shape.indices.as_chunks::<3>().0.iter().map(|three| three.map(|at| shape.vertices[at as usize]))
}

/// Points out of the counter-clockwise side, and is as long as the area.
fn area([a, b, c]: [Vertex; 3]) -> Vec3 {
    (b.position - a.position).cross(c.position - a.position) / 2.0
}

#[test]
fn triangles_wind_with_their_normals_and_show_textures_unmirrored() {
    let spheres = [0, 3, 4, 7, 32].map(|segments| shapes::sphere(2.0, segments));
    for shape in
        [shapes::quad(2.0, 3.0), shapes::plane(2.0), shapes::cube(2.0)].iter().chain(&spheres)
    {
        shape.check(false).unwrap();
        assert!(shape.vertices.iter().all(|vertex| vertex.normal.is_normalized()));
        for triangle @ [a, b, c] in triangles(shape) {
            assert!(triangle.iter().all(|it| it.normal.dot(area(triangle)) > 0.0), "{triangle:?}");
            // V runs down, which turns counter-clockwise negative.
            assert!((b.uv - a.uv).perp_dot(c.uv - a.uv) < 0.0, "{triangle:?}");
        }
    }
}

#[test]
fn solids_are_closed_and_of_the_size_asked_for() {
    for (shape, expected) in
        [(shapes::cube(3.0), 27.0), (shapes::sphere(2.0, 128), PI * 32.0 / 3.0)]
    {
        let volume: f32 = triangles(&shape).map(|it| area(it).dot(it[0].position) / 3.0).sum();
        assert!((volume / expected - 1.0).abs() < 0.002, "{volume} is not {expected}");
        assert!(triangles(&shape).map(area).sum::<Vec3>().length() < 1e-3);
    }
}

#[test]
fn flat_shapes_face_as_documented() {
    let (quad, plane) = (shapes::quad(2.0, 4.0), shapes::plane(2.0));
    assert_eq!(triangles(&quad).map(area).sum::<Vec3>(), Vec3::Z * 8.0);
    assert_eq!(triangles(&plane).map(area).sum::<Vec3>(), Vec3::Y * 4.0);
    let at = |shape: &Geometry, uv| shape.vertices.iter().find(|it| it.uv == uv).unwrap().position;
    assert_eq!(at(&quad, Vec2::ZERO), vec3(-1.0, 2.0, 0.0));
    assert_eq!(at(&plane, Vec2::ZERO), vec3(-1.0, 0.0, -1.0));
    assert!(at(&shapes::sphere(1.0, 8), Vec2::splat(0.5)).abs_diff_eq(Vec3::Z, 1e-6));
}
