use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::fog::{self, Fog, FogSettings};
use vck_harness::{assert_error, gpu};

use crate::probe::{Probe, assert_near, in_view, is_orthographic, projections};

const EYE: Vec3 = vec3(3.0, 6.0, 20.0);

fn view() -> Mat4 {
    look_at(EYE, vec3(0.0, 6.0, 0.0), Vec3::Y)
}

fn misty() -> FogSettings {
    FogSettings {
        density: 0.004,
        start: 5.0,
        height_density: 0.03,
        height: 1.0,
        thickness: 4.0,
        ..Default::default()
    }
}

/// The share of light lost between two points, by adding up small steps.
fn marched(fog: &FogSettings, from: Vec3, to: Vec3) -> f32 {
    let step = (from.distance(to) - fog.start).max(0.0) / 2000.0;
    let rise = (to - from).normalize().y;
    let density = |at: u32| {
        let y = from.y + rise * (fog.start + (at as f32 + 0.5) * step);
        fog.density + fog.height_density * ((fog.height - y) / fog.thickness).exp()
    };
    1.0 - (-step * (0..2000).map(density).sum::<f32>()).exp()
}

#[test]
fn surfaces_are_fogged_by_the_integral_of_density() -> Result<()> {
    let probe = Probe::new(&gpu()?, fog::GLSL, "result.xyz = fog_surface(vec3(2, 0, 0), a.xyz);")?;
    let (settings, mut random) = (misty(), fastrand::Rng::with_seed(4));
    for projection in projections() {
        let mut points: Vec<_> =
            (0..60).map(|_| in_view(&mut random, view(), projection, 90.0)).collect();
        points.extend([vec3(0.0, EYE.y, -40.0), vec3(0.0, EYE.y + 0.03, -40.0)]);
        let fog = Fog::new(&settings, view(), projection)?;
        for (found, point) in probe.at(&points, |pass| fog.bind(pass))?.into_iter().zip(points) {
            let on_lens =
                view().inverse().transform_point3(view().transform_point3(point).with_z(0.0));
            let from = if is_orthographic(projection) { on_lens } else { EYE };
            let amount = marched(&settings, from, point);
            assert_near(found, (Vec3::X * 2.0).lerp(settings.color, amount), 2e-3);
        }
    }
    Ok(())
}

#[test]
fn the_sky_meets_far_ground_at_the_horizon() -> Result<()> {
    let body = "result.xy = vec2(fog_sky_amount(a.xyz), fog_amount(fog.eye + a.xyz * 1e5));";
    let probe = Probe::new(&gpu()?, fog::GLSL, body)?;
    let ways = [-0.5, -1e-3, 0.0, 1e-3, 0.05, 0.3, 50.0].map(|y| vec3(0.0, y, -1.0).normalize());
    for settings in [FogSettings::default(), misty(), FogSettings { density: 0.0, ..misty() }] {
        let fog = Fog::new(&settings, view(), projections()[3])?;
        let found = probe.at(&ways, |pass| fog.bind(pass))?;
        found[..4].iter().for_each(|&it| assert_near(it, vec3(1.0, 1.0, 0.0), 1e-3));
        assert!(found.is_sorted_by(|low, high| low.x >= high.x) && found[6].x < 0.05, "{found:?}");
        if settings.density == 0.0 {
            found.iter().for_each(|it| assert!((it.x - it.y).abs() < 1e-3, "{it}"));
        }
    }
    let clear = probe.at(&ways, |pass| Fog::default().bind(pass))?;
    assert_eq!(clear, [Vec4::ZERO; 7]);
    Ok(())
}

#[test]
fn bad_settings_name_their_field() {
    let refuse =
        |settings, word| assert_error(Fog::new(&settings, view(), projections()[0]), &[word]);
    refuse(FogSettings { density: -1.0, ..misty() }, "`density`");
    refuse(FogSettings { thickness: 0.0, ..misty() }, "`thickness`");
    refuse(FogSettings { height: f32::NAN, ..misty() }, "`height`");
}
