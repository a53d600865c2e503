use fastrand::Rng;
use vck::{glam::BVec3, prelude::*};
use vck_cookbook::frustum_culling::{Aabb, Frustum, Sphere};

use crate::{assert_near, point, pose, projections};

fn corners(aabb: Aabb) -> [Vec3; 8] {
    let mask = |bits: usize| BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0);
    std::array::from_fn(|bits| Vec3::select(mask(bits), aabb.max, aabb.min))
}

#[test]
fn near_and_far_planes_are_where_the_projection_puts_them() {
    for (index, projection) in projections().into_iter().enumerate() {
        let frustum = Frustum::new(projection);
        let sees = |depth: f32| frustum.sees_point(Vec3::NEG_Z * depth);
        assert_eq!([-5.0, 0.99, 1.01, 99.9].map(sees), [false, false, true, true], "{index}");
        assert_eq!([100.1, 1e20].map(sees), [index >= 4; 2], "{index}");
    }
}

#[test]
fn volumes_are_seen_until_they_are_wholly_outside() {
    let frustum = Frustum::new(projections()[0]);
    // The top plane is y = −z, so a centre that is h above it is h / √2 away.
    let sphere = |y| frustum.sees_sphere(Sphere { center: vec3(0.0, y, -10.0), radius: 1.0 });
    assert_eq!([11.41, 11.42].map(sphere), [true, false]);
    let cube = |y: f32| Aabb { min: vec3(-1.0, y - 1.0, -11.0), max: vec3(1.0, y + 1.0, -9.0) };
    assert_eq!([11.99, 12.01].map(|y| frustum.sees_box(cube(y))), [true, false]);
    // No corner of this one is inside.
    assert!(frustum.sees_box(Aabb { min: Vec3::splat(-1e3), max: Vec3::splat(1e3) }));
}

#[test]
fn planes_agree_with_clipping_from_any_pose() {
    let mut rng = Rng::with_seed(1);
    for projection in projections() {
        let mut seen = 0;
        for _ in 0..1000 {
            let matrix = projection * pose(&mut rng);
            let frustum = Frustum::new(matrix);
            assert!(frustum.planes.iter().all(|plane| plane.is_finite()));
            let aabb = Aabb::from_points([point(&mut rng, 20.0), point(&mut rng, 20.0)]);
            let sides = corners(aabb).map(|corner| {
                let [x, y, z, w] = (matrix * corner.extend(1.0)).into();
                let sides = [x >= -w, x <= w, y >= -w, y <= w, z >= 0.0, z <= w];
                assert_eq!(frustum.sees_point(corner), sides == [true; 6]);
                sides
            });
            let expected = (0..6).all(|plane| sides.iter().any(|corner| corner[plane]));
            assert_eq!(frustum.sees_box(aabb), expected);
            seen += u32::from(expected);
        }
        assert!((100..900).contains(&seen), "{seen}");
    }
}

#[test]
fn transformed_bounds_hold_what_they_held() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let scale = point(&mut rng, 3.0);
        let plain = pose(&mut rng) * Mat4::from_scale(scale);
        let sheared = plain * pose(&mut rng);
        let aabb = Aabb::from_points([point(&mut rng, 2.0), point(&mut rng, 2.0)]);
        let expected = Aabb::from_points(corners(aabb).map(|at| sheared.transform_point3(at)));
        assert_near(aabb.transformed(sheared).min, expected.min);
        assert_near(aabb.transformed(sheared).max, expected.max);

        let sphere = Sphere { center: point(&mut rng, 2.0), radius: 2.0 };
        let longest = 2.0 * scale.abs().max_element();
        assert!((sphere.transformed(plain).radius - longest).abs() < 1e-4);
        assert!(sphere.transformed(sheared).radius > longest - 1e-4);
        assert_near(sphere.transformed(sheared).center, sheared.transform_point3(sphere.center));
    }
}

#[test]
fn an_empty_box_stays_empty_and_is_never_seen() {
    let empty = Aabb::from_points([]).transformed(Mat4::from_rotation_y(1.0));
    assert!(empty.is_empty());
    assert!(projections().iter().all(|&projection| !Frustum::new(projection).sees_box(empty)));
    let unit = Aabb { min: Vec3::ZERO, max: Vec3::ONE };
    assert_eq!(empty.union(unit), unit);
}
