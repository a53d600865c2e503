use fastrand::Rng;
use vck::prelude::*;
use vck_cookbook::picking::Ray;

use crate::{assert_near, point, pose, projections};

const SIZE: UVec2 = uvec2(800, 400);

fn down_z(x: f32, y: f32, z: f32) -> Ray {
    Ray { origin: vec3(x, y, z), direction: Vec3::NEG_Z }
}

#[test]
fn a_cursor_ray_starts_on_the_near_plane_and_passes_through_its_pixel() {
    let mut rng = Rng::with_seed(3);
    for projection in projections() {
        for _ in 0..50 {
            let view = pose(&mut rng);
            let ray = Ray::from_cursor(vec2(600.0, 40.0), SIZE, view, projection);
            assert!(ray.direction.is_normalized());
            let ray = ray.transformed(view);
            assert!((ray.origin.z + 1.0).abs() < 1e-4 && ray.direction.z < 0.0, "{ray:?}");
            assert_near(ray.at(-4.0 / ray.direction.z), vec3(5.0, 4.0, -5.0));
        }
    }
}

#[test]
fn spheres_and_boxes_are_hit_in_front_and_from_inside() {
    let cases = [
        (down_z(0.0, 0.0, 5.0), Some(4.0), Some(4.0)),
        (down_z(0.6, 0.0, 5.0), Some(4.2), Some(4.0)),
        (down_z(0.9, 0.9, 5.0), None, Some(4.0)),
        (down_z(1.0, -1.0, 5.0), None, Some(4.0)),
        (down_z(1.1, 0.0, 5.0), None, None),
        (down_z(-1.1, 0.0, 5.0), None, None),
        (down_z(0.0, 0.0, 0.5), Some(1.5), Some(1.5)),
        (down_z(0.0, 0.0, -2.0), None, None),
        (down_z(0.6, 0.0, 10_000.0), Some(9999.2), Some(9999.0)),
        (Ray { origin: Vec3::ZERO, direction: Vec3::ZERO }, None, None),
    ];
    for (ray, sphere, cube) in cases {
        assert_eq!(ray.hit_sphere(Vec3::ZERO, 1.0), sphere, "{ray:?}");
        assert_eq!(ray.hit_box(Vec3::NEG_ONE, Vec3::ONE), cube, "{ray:?}");
    }
    assert_eq!(down_z(0.0, 0.0, 5.0).hit_box(Vec3::INFINITY, Vec3::NEG_INFINITY), None);
}

#[test]
fn a_hit_names_the_nearest_triangle_and_the_place_in_it() {
    let at = |z| [vec3(0.0, 0.0, z), vec3(4.0, 0.0, z), vec3(0.0, 4.0, z)];
    let triangles = [at(-3.0), at(9.0), [Vec3::ONE; 3], at(2.0), at(0.0)];
    let hit = down_z(1.0, 2.0, 5.0).hit_triangles(triangles).unwrap();
    assert_eq!((hit.triangle, hit.distance), (3, 3.0));
    assert_near(hit.weights, vec3(0.25, 0.25, 0.5));
    assert_eq!(down_z(3.0, 3.0, 5.0).hit_triangles(triangles), None);
    let broken = Geometry { indices: vec![0, 1, 99, 2], ..shapes::quad(9.0, 9.0) };
    assert_eq!(down_z(0.0, 0.0, 5.0).hit_mesh(&broken), None);
}

#[test]
fn a_transformed_box_is_hit_where_its_triangles_are() {
    let (mut rng, cube, mut hits) = (Rng::with_seed(4), shapes::cube(2.0), 0);
    for _ in 0..1000 {
        let model = pose(&mut rng) * Mat4::from_scale(point(&mut rng, 2.0) + 5.0);
        let ray = Ray { origin: point(&mut rng, 8.0), direction: point(&mut rng, 1.0).normalize() };
        let mut placed = cube.clone();
        placed.vertices.iter_mut().for_each(|it| it.position = model.transform_point3(it.position));
        let by_box = ray.transformed(model.inverse()).hit_box(Vec3::NEG_ONE, Vec3::ONE);
        match (by_box, ray.hit_mesh(&placed)) {
            (Some(distance), Some(hit)) => {
                assert!((distance - hit.distance).abs() < 1e-3);
                hits += 1;
            }
            (None, None) => {}
            differing => panic!("{differing:?}"),
        }
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn no_ray_slips_through_a_corner_or_an_edge() {
    let (mut rng, ball) = (Rng::with_seed(5), shapes::sphere(1.0, 12));
    for pair in ball.indices.windows(2) {
        let [a, b] = [pair[0], pair[1]].map(|at| ball.vertices[at as usize].position);
        for target in [a, a.lerp(b, rng.f32())] {
            let origin = point(&mut rng, 0.3);
            assert!(Ray { origin, direction: target - origin }.hit_mesh(&ball).is_some());
        }
    }
}
