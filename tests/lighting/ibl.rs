use std::f32::consts::PI;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    materials::ibl::{self, Environment, Ibl, IblSettings},
    models::Loader,
    skybox,
};
use vck_harness::{assert_error, corpus, gpu};

use crate::probe::{Probe, assert_near, directions, panorama, panorama_direction};

const SIZE: UVec2 = uvec2(512, 256);

fn environment(gpu: &Gpu, size: UVec2, pixels: &[Vec3]) -> Result<Environment> {
    Environment::new(&skybox::from_equirectangular(gpu, size, pixels)?)
}

fn lit_by(gpu: &Gpu, environment: &Environment) -> Result<Ibl> {
    let mut ibl = Ibl::new(gpu)?;
    ibl.update(&IblSettings::default(), environment, None)?;
    Ok(ibl)
}

/// The prefiltered sky in each direction, at a roughness or with none for diffuse light.
fn blurred(gpu: &Gpu, ibl: &Ibl, ways: &[Vec3], roughness: Option<f32>) -> Result<Vec<Vec4>> {
    let body = "result.xyz = a.w < 0.0 ? ibl_irradiance(a.xyz) : ibl_radiance(a.xyz, a.w);";
    let inputs: Vec<_> =
        ways.iter().map(|way| [way.extend(roughness.unwrap_or(-1.0)); 2]).collect();
    Probe::new(gpu, ibl::GLSL, body)?.run(&inputs, |pass| ibl.bind(pass))
}

fn ggx(alpha: f32, cosine: f32) -> f32 {
    (alpha / (cosine * cosine * (alpha * alpha - 1.0) + 1.0)).powi(2) / PI
}

#[test]
fn a_white_furnace_is_white_and_the_table_matches_the_brdf() -> Result<()> {
    let gpu = gpu()?;
    let ibl = lit_by(&gpu, &environment(&gpu, UVec2::ONE, &[Vec3::ONE])?)?;
    let view = |facing: f32| vec3((1.0 - facing * facing).sqrt(), facing, 0.0);
    // A white metal, a white dielectric and one with no reflection head on.
    let body =
        "result.xyz = ibl_light(vec3(0, 1, 0), a.xyz, vec3(0, 1, 1), vec3(1, 0.04, 0), a.w);";
    let inputs: Vec<_> = (0..121)
        .map(|at| [view((at % 11) as f32 / 10.0).extend((at / 11) as f32 / 10.0); 2])
        .collect();
    let furnace = Probe::new(&gpu, ibl::GLSL, body)?;
    for found in furnace.run(&inputs, |pass| ibl.bind(pass))? {
        assert_near(found, Vec3::ONE, 0.005);
    }
    let unlit = Ibl::new(&gpu)?;
    assert_eq!(furnace.run(&inputs, |pass| unlit.bind(pass))?, [Vec4::ZERO; 121]);

    // The furnace is white whatever the table holds, so that is integrated here another way.
    let table =
        Probe::new(&gpu, ibl::GLSL, "result = texture(ibl_response, vec2(sqrt(a.x), a.y));")?;
    let cases =
        [vec3(0.9, 0.5, 0.0), vec3(0.3, 0.5, 0.0), vec3(0.6, 0.95, 0.0), vec3(0.1, 0.7, 0.0)];
    let lights = directions(40_000);
    for (found, case) in table.at(&cases, |pass| ibl.bind(pass))?.into_iter().zip(cases) {
        let (view, alpha) = (view(case.x), case.y * case.y);
        let root = |cosine: f32| (cosine * cosine * (1.0 - alpha * alpha) + alpha * alpha).sqrt();
        let reflected = lights.iter().filter(|light| light.y > 0.0).map(|&light| {
            let half = (light + view).normalize();
            let visibility = 0.5 / (light.y * root(view.y) + view.y * root(light.y));
            let fresnel = (1.0 - view.dot(half)).powi(5);
            vec3(1.0 - fresnel, fresnel, 0.0) * ggx(alpha, half.y) * visibility * light.y
        });
        assert_near(found, reflected.sum::<Vec3>() * 4.0 * PI / 40_000.0, 0.01);
    }
    Ok(())
}

#[test]
fn environments_light_from_the_right_side_and_turn_and_blend() -> Result<()> {
    let gpu = gpu()?;
    let compass = environment(&gpu, SIZE / 4, &panorama(SIZE / 4, |way| way + 1.0))?;
    let grey = environment(&gpu, UVec2::ONE, &[Vec3::splat(4.0)])?;
    let rotation = Quat::from_axis_angle(vec3(0.0, 0.6, 0.8), 2.0);
    let mut ibl = Ibl::new(&gpu)?;
    ibl.update(&IblSettings { rotation, intensity: 2.0, blend: 0.5 }, &compass, Some(&grey))?;
    let ways = directions(200);
    let turned: Vec<_> = ways.iter().map(|&way| rotation * way).collect();
    // A cosine lobe keeps two thirds of a linear gradient.
    for (roughness, kept) in [(Some(0.0), 1.0), (Some(1.0), 2.0 / 3.0), (None, 2.0 / 3.0)] {
        for (found, way) in blurred(&gpu, &ibl, &turned, roughness)?.into_iter().zip(&ways) {
            assert_near(found, way * kept + 5.0, 0.03);
        }
    }
    let flat = Image::new(&gpu, ImageInfo::new(UVec2::ONE, vk::Format::R8G8B8A8_SRGB))?;
    assert_error(Environment::new(&flat), &["cube"]);
    Ok(())
}

#[test]
fn a_small_sun_spreads_as_ggx_says_with_no_fireflies() -> Result<()> {
    let (gpu, sun) = (gpu()?, vec3(0.5, 0.6, -0.3).normalize());
    let pixels =
        panorama(SIZE, |way| Vec3::splat(if way.distance(sun) < 0.02 { 5e4 } else { 0.0 }));
    let ibl = lit_by(&gpu, &environment(&gpu, SIZE, &pixels)?)?;
    let (ways, power) = (directions(20_000), irradiance(SIZE, &pixels, sun).x);
    for mip in [2.0f32, 3.0, 4.0] {
        let roughness = 1.0 - (1.0 - mip / 5.0).sqrt();
        let lobe = |way: &Vec3| {
            ggx(roughness * roughness, (way + sun).normalize().dot(sun)) * way.dot(sun).max(0.0)
        };
        let scale = power * ways.len() as f32 / (4.0 * PI) / ways.iter().map(lobe).sum::<f32>();
        let found = blurred(&gpu, &ibl, &ways, Some(roughness))?;
        let total = found.iter().map(|it| it.x).sum::<f32>() * 4.0 * PI / ways.len() as f32;
        let ratios = found
            .iter()
            .zip(&ways)
            .filter(|(_, way)| way.dot(sun) > 0.8)
            .map(|(it, way)| it.x / (scale * lobe(way)));
        let (least, most) =
            ratios.fold((f32::MAX, 0.0f32), |(least, most), it| (least.min(it), most.max(it)));
        assert!((total / power - 1.0).abs() < 0.05, "mip {mip} holds {total} of {power}");
        assert!(least > 0.5 && most < 2.0, "mip {mip} is {least} to {most} times the lobe");
    }
    Ok(())
}

/// What a panorama casts on a surface, summed over its pixels.
fn irradiance(size: UVec2, pixels: &[Vec3], normal: Vec3) -> Vec3 {
    let cast = |(index, pixel): (u32, &Vec3)| {
        let way = panorama_direction(size, index);
        pixel * way.dot(normal).max(0.0) * (1.0 - way.y * way.y).sqrt()
    };
    let rows = (0..).zip(pixels).map(cast).collect::<Vec<_>>();
    let sum: Vec3 = rows.chunks(size.x as usize).map(|row| row.iter().sum::<Vec3>()).sum();
    sum * 2.0 * PI * PI / pixels.len() as f32
}

#[test]
fn a_real_sun_past_the_range_of_half_floats_lights_as_its_pixels_say() -> Result<()> {
    let Some(folder) = corpus("hdr") else { return Ok(()) };
    let (gpu, sky) = (gpu()?, Loader::new().hdr(folder.join("rooitou_park_1k.hdr"))?);
    assert!(sky.pixels.iter().any(|pixel| pixel.max_element() > 65_504.0));
    let ibl = lit_by(&gpu, &environment(&gpu, sky.size, &sky.pixels)?)?;
    for roughness in [0.0, 0.2, 0.5, 1.0] {
        let found = blurred(&gpu, &ibl, &directions(20_000), Some(roughness))?;
        assert!(found.iter().all(|it| it.is_finite() && it.min_element() >= 0.0));
    }
    let normals = [Vec3::Y, Vec3::NEG_Z, Vec3::Z, Vec3::NEG_X];
    let expected = normals.map(|normal| irradiance(sky.size, &sky.pixels, normal) / PI);
    let brightest = expected.into_iter().fold(Vec3::ZERO, Vec3::max).max_element();
    for (found, expected) in blurred(&gpu, &ibl, &normals, None)?.into_iter().zip(expected) {
        assert_near(found, expected, 0.06 * brightest);
    }
    Ok(())
}
