//! Heights, normals and rays, against plain geometry.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    picking::Ray,
    terrain::{Heightmap, Terrain},
};

/// A terrain of 40 by 30 whose samples are random, from 0 to `height`.
pub fn rough(samples: UVec2, height: f32) -> Result<Terrain> {
    let mut random = fastrand::Rng::with_seed(7);
    let heights = (0..samples.element_product()).map(|_| random.f32()).collect();
    Ok(Terrain::new(Heightmap::new(samples, heights)?, vec3(40.0, height, 30.0)))
}

#[test]
fn a_plane_has_its_height_and_normal_up_to_the_edge() -> Result<()> {
    let map = Heightmap::from_fn(uvec2(20, 35), |uv| uv.x - uv.y)?;
    let terrain = Terrain::new(map, vec3(10.0, 5.0, 20.0));
    for (x, z) in [(0.0, 0.0), (1.23, -7.7), (5.0, 10.0), (-5.0, -10.0)] {
        assert!((terrain.height_at(x, z).unwrap() - (x / 2.0 - z / 4.0)).abs() < 1e-5);
        assert!(
            terrain.normal_at(x, z).unwrap().abs_diff_eq(vec3(-0.5, 1.0, 0.25).normalize(), 1e-4)
        );
        let down = terrain.hit(vec3(x, 9.0, z), Vec3::NEG_Y * 2.0).unwrap();
        assert!((9.0 - 2.0 * down - (x / 2.0 - z / 4.0)).abs() < 1e-4);
    }
    assert_eq!(terrain.height_at(5.01, 0.0), None);
    assert_eq!(terrain.normal_at(0.0, f32::NAN), None);
    assert_eq!(terrain.hit(Vec3::Y, Vec3::Y), None);
    assert_eq!(terrain.hit(Vec3::Y, Vec3::ZERO), None);
    Ok(())
}

#[test]
fn rays_agree_with_a_search_of_every_triangle() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut point =
        || (vec3(random.f32(), random.f32(), random.f32()) - 0.5) * vec3(50.0, 8.0, 40.0);
    let flat = Terrain::new(Heightmap::from_fn(uvec2(18, 3), |_| 0.5)?, vec3(40.0, 1.0, 30.0));
    for terrain in [rough(uvec2(37, 21), 2.0)?, rough(uvec2(2, 2), 2.0)?, flat] {
        let cells = terrain.heightmap.size() - 1;
        let corner = |at: UVec2| {
            let uv = at.as_vec2() / cells.as_vec2() - 0.5;
            vec3(uv.x, terrain.heightmap.sample(at), uv.y) * terrain.size
        };
        let triangles: Vec<[Vec3; 3]> = (0..cells.element_product())
            .map(|index| uvec2(index % cells.x, index / cells.x))
            .flat_map(|at| [UVec2::X, UVec2::Y].map(|side| [at, at + side, at + 1].map(corner)))
            .collect();
        let mut hits = 0;
        for _ in 0..200 {
            let origin = point();
            let ray = Ray { origin, direction: (point() - origin).normalize() };
            let expected = ray.hit_triangles(triangles.iter().copied()).map(|hit| hit.distance);
            let found = terrain.hit(origin, ray.direction);
            let close = found.zip(expected).is_some_and(|(a, b)| (a - b).abs() < 2e-3);
            assert!(close || found == expected, "{ray:?}: {found:?}, not {expected:?}");
            hits += u32::from(close);
        }
        assert!(hits > 50, "{hits}");
    }
    Ok(())
}
