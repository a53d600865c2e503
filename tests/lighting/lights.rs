use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::lights::{self, Light, LightKind, Lights, PlacedLight};
use vck_harness::{assert_error, gpu};

use crate::probe::{Probe, assert_near, in_cube, in_view, inputs, projections};

/// The sum of all light at a point, and how many lights were in range.
const SUM: &str = "LightCursor cursor = lights_at(a.xyz); LightSample light;
    while (lights_next(cursor, light)) result += vec4(light.radiance, 1.0);";

fn overhead() -> Mat4 {
    look_at(vec3(0.0, 30.0, 0.0), Vec3::ZERO, Vec3::NEG_Z)
}

fn lit_by(body: &str, placed: &[PlacedLight], points: &[Vec3]) -> Result<Vec<Vec4>> {
    let gpu = gpu()?;
    let mut lights = Lights::new(&gpu)?;
    gpu.run(|commands| lights.update(commands, overhead(), projections()[0], placed))?;
    Probe::new(&gpu, lights::GLSL, body)?.at(points, |pass| lights.bind(pass))
}

/// The formulas of KHR_lights_punctual.
fn reference(placed: &PlacedLight, point: Vec3) -> Vec3 {
    let Light { kind, color, intensity, range } = placed.light;
    let distance = point.distance(placed.position);
    let falloff = (1.0 - (distance / range).powi(4)).clamp(0.0, 1.0) / distance.powi(2);
    let share = match kind {
        LightKind::Directional => 1.0,
        LightKind::Point => falloff,
        LightKind::Spot { inner_angle, outer_angle } => {
            let cosine = placed.direction.normalize().dot(point - placed.position) / distance;
            let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(0.001);
            falloff * ((cosine - outer_angle.cos()) * scale).clamp(0.0, 1.0).powi(2)
        }
    };
    color * intensity * share
}

#[test]
fn a_point_falls_off_with_the_square_of_distance() -> Result<()> {
    let (color, distances) = (vec3(1.0, 0.5, 0.25), [0.5, 1.0, 2.0, 4.0, 16.0]);
    let lamp = Light::point(color, 100.0, f32::INFINITY).at(Vec3::ZERO);
    for (found, away) in
        lit_by(SUM, &[lamp], &distances.map(|x| Vec3::X * x))?.iter().zip(distances)
    {
        assert_near(*found * away * away, color * 100.0, 0.01);
    }
    Ok(())
}

#[test]
fn range_and_cone_end_where_gltf_says() -> Result<()> {
    let spot = Light::point(Vec3::ONE, 16.0, 8.0).cone(0.3, 0.6).at(Vec3::ZERO);
    let towards = |angle: f32, distance: f32| Quat::from_rotation_z(angle) * Vec3::NEG_Y * distance;
    let halfway = f32::midpoint(0.3f32.cos(), 0.6f32.cos()).acos();
    let cases = [
        (towards(0.0, 4.0), 15.0 / 16.0),
        (towards(0.29, 4.0), 15.0 / 16.0),
        (towards(halfway, 4.0), 15.0 / 64.0),
        (towards(0.61, 4.0), 0.0),
        (towards(3.0, 4.0), 0.0),
        (towards(0.0, 8.01), 0.0),
    ];
    for (found, (_, lux)) in lit_by(SUM, &[spot], &cases.map(|case| case.0))?.iter().zip(cases) {
        assert_near(*found, Vec3::splat(lux), 1e-3);
    }
    Ok(())
}

#[test]
fn a_sample_has_its_direction_and_shadow_and_the_sun_comes_first() -> Result<()> {
    let placed = [
        Light::spot(Vec3::ONE, 1.0, 9.0).at(vec3(0.0, 4.0, 1.0)).with_shadow(7),
        Light::directional(Vec3::ONE, 1.0).towards(vec3(-3.0, -4.0, 0.0)),
    ];
    let nth = "LightCursor cursor = lights_at(vec3(0.0, 0.0, 1.0)); LightSample light;
        for (int i = 0; i <= int(a.x); i++) lights_next(cursor, light);
        result = vec4(light.direction, light.shadow + 100 * int(light.directional));";
    let found = lit_by(nth, &placed, &[Vec3::ZERO, Vec3::X])?;
    assert_near(found[0], vec3(0.6, 0.8, 0.0), 1e-5);
    assert_near(found[1], Vec3::Y, 1e-5);
    assert_eq!([found[0].w, found[1].w], [99.0, 7.0]);
    Ok(())
}

#[test]
fn clusters_equal_brute_force_for_every_camera_in_one_frame() -> Result<()> {
    let (gpu, mut random) = (gpu()?, fastrand::Rng::with_seed(5));
    let mut placed = vec![Light::directional(Vec3::X, 0.01).towards(Vec3::ONE)];
    for index in 0..3000 {
        let range = if index % 500 == 0 { f32::INFINITY } else { 0.5 + 9.0 * random.f32().powi(2) };
        let light = Light::point(in_cube(&mut random).abs(), 5.0, range);
        let outer = 0.1 + 1.47 * random.f32();
        let light = if index % 3 == 0 { light.cone(0.5 * outer, outer) } else { light };
        placed.push(light.at(in_cube(&mut random) * 24.0).towards(in_cube(&mut random)));
    }
    let (probe, mut lights) = (Probe::new(&gpu, lights::GLSL, SUM)?, Lights::new(&gpu)?);
    let (mut commands, mut views) = (gpu.commands()?, Vec::new());
    for (index, projection) in projections().into_iter().enumerate() {
        // Every other view is mirrored, as for a reflection.
        let mirror = Mat4::from_scale(vec3(1.0, if index % 2 == 0 { 1.0 } else { -1.0 }, 1.0));
        let eye = in_cube(&mut random).normalize() * 22.0;
        let view = look_at(eye, Vec3::ZERO, Vec3::Y) * mirror;
        let points: Vec<Vec3> =
            (0..128).map(|_| in_view(&mut random, view, projection, 55.0)).collect();
        lights.update(&mut commands, view, projection, &placed)?;
        assert!((1025..3000).contains(&lights.visible()), "{} are visible", lights.visible());
        views.push((
            probe.record(&mut commands, &inputs(&points), |pass| lights.bind(pass))?,
            points,
        ));
    }
    commands.submit()?;
    for (target, points) in views {
        for (found, point) in target.color().read::<Vec4>()?.into_iter().zip(points) {
            let expected: Vec3 = placed.iter().map(|light| reference(light, point)).sum();
            assert_near(found, expected, 1e-4 + 1e-3 * expected.max_element());
        }
    }
    Ok(())
}

#[test]
fn a_crowded_cluster_drops_no_light() -> Result<()> {
    let crowd = vec![Light::point(Vec3::ONE, 1.0, 2.0).at(Vec3::Y); 2500];
    let found = lit_by(SUM, &crowd, &[Vec3::ZERO])?[0];
    assert_eq!(found.w, 2500.0);
    assert_near(found, Vec3::splat(2500.0 * 15.0 / 16.0), 0.5);
    Ok(())
}

#[test]
fn a_pixel_considers_few_more_lights_than_reach_it() -> Result<()> {
    let (gpu, mut random) = (gpu()?, fastrand::Rng::with_seed(6));
    let mut on_floor = |y: f32| (in_cube(&mut random) * 20.0).with_y(y);
    let placed: Vec<_> =
        (0..1000).map(|_| Light::point(Vec3::ONE, 1.0, 1.0).at(on_floor(0.3))).collect();
    let points: Vec<Vec3> = (0..2048).map(|_| on_floor(0.0) * 0.7).collect();
    let mut lights = Lights::new(&gpu)?;
    let view = look_at(vec3(0.0, 24.0, 24.0), Vec3::ZERO, Vec3::Y);
    gpu.run(|commands| lights.update(commands, view, projections()[3], &placed))?;
    let body = format!(
        "{SUM} cursor = lights_at(a.xyz); result.x = 0.0;
        while (lights_next_candidate(cursor) >= 0) result.x++;"
    );
    let probe = Probe::new(&gpu, lights::GLSL, &body)?;
    let total: Vec4 = probe.at(&points, |pass| lights.bind(pass))?.iter().sum();
    assert!(total.w > 3000.0 && total.x < 2.5 * total.w, "{} candidates for {}", total.x, total.w);
    Ok(())
}

#[test]
fn there_is_no_light_before_an_update_or_after_a_refusal() -> Result<()> {
    let gpu = gpu()?;
    let (probe, mut lights) = (Probe::new(&gpu, lights::GLSL, SUM)?, Lights::new(&gpu)?);
    assert_eq!(probe.at(&[Vec3::ZERO], |pass| lights.bind(pass))?, [Vec4::ZERO]);
    let (lamp, sun) = (Light::default(), Light::directional(Vec3::ONE, 1.0).towards(Vec3::X));
    let mut update = |placed: &[PlacedLight]| {
        gpu.run(|commands| lights.update(commands, overhead(), projections()[0], placed))
    };
    update(&[sun, lamp.at(Vec3::Y)])?;
    assert_error(update(&[sun, lamp.at(Vec3::NAN)]), &["light 1", "position"]);
    assert_error(update(&[sun.towards(Vec3::ZERO)]), &["light 0", "direction"]);
    assert_error(update(&[lamp.cone(0.5, 0.2).at(Vec3::Y)]), &["inner_angle"]);
    assert_error(update(&[Light { range: -1.0, ..lamp }.at(Vec3::Y)]), &["range"]);
    assert_error(update(&[sun; 17]), &["limit of 16"]);
    assert_error(update(&vec![lamp.at(Vec3::Y); lights::MAX_VISIBLE + 1]), &["limit of 65536"]);
    assert_eq!(probe.at(&[Vec3::ZERO], |pass| lights.bind(pass))?, [Vec4::ZERO]);
    Ok(())
}
