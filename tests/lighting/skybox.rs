use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::skybox::{self, ProceduralSky, SkySettings, Skybox};
use vck_harness::{assert_error, gpu};

use crate::probe::{FLOATS, assert_near, directions, is_orthographic, panorama, projections};

const SIDE: u32 = 8;

/// What a camera sees of the sky, over depth that was cleared to `depth`.
fn seen(
    sky: &mut Skybox,
    settings: &SkySettings,
    view: Mat4,
    projection: Mat4,
    depth: f32,
) -> Result<Vec<Vec4>> {
    let gpu = sky.image().gpu().clone();
    let layout = TargetLayout::new([FLOATS]).depth(gpu.depth_format());
    let target = Target::new(&gpu, UVec2::splat(SIDE), layout)?;
    sky.update(settings, view, projection)?;
    let pass = target.pass("sky", Vec4::NEG_ONE).depth(target.depth().unwrap(), depth);
    gpu.run(|commands| commands.pass(pass, |pass| sky.draw(pass)))?;
    target.color().read()
}

/// The sky in one direction.
fn towards(sky: &mut Skybox, settings: &SkySettings, way: Vec3) -> Result<Vec4> {
    let view = look_at(Vec3::ZERO, way, way.normalize().any_orthonormal_vector());
    Ok(seen(sky, settings, view, projections()[4], 1.0)?[0])
}

fn showing(first: &Image, second: Option<&Image>) -> Result<Skybox> {
    let mut sky = Skybox::new(first.gpu())?;
    sky.set_images(first, second)?;
    Ok(sky)
}

/// A sky whose colour is 1 plus its direction.
fn compass(gpu: &Gpu) -> Result<Image> {
    let size = uvec2(256, 128);
    skybox::from_equirectangular(gpu, size, &panorama(size, |way| way + 1.0))
}

#[test]
fn each_of_six_pictures_is_seen_upright_and_unmirrored() -> Result<()> {
    let faces: [Picture; 6] = std::array::from_fn(|face| {
        Picture::from_fn(UVec2::splat(SIDE), |at| {
            [at.x as u8 * 30, at.y as u8 * 30, face as u8 * 40, 255]
        })
    });
    let mut sky = showing(&skybox::from_faces(&gpu()?, &faces)?, None)?;
    let ways = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::Z];
    for (face, way) in faces.iter().zip(ways) {
        let view = look_at(Vec3::ZERO, way, if way.y == 0.0 { Vec3::Y } else { Vec3::Z * way.y });
        let found = seen(
            &mut sky,
            &SkySettings::default(),
            view,
            perspective(FRAC_PI_2, 1.0, 0.1, 9.0),
            1.0,
        )?;
        for (found, pixel) in found.into_iter().zip(&face.pixels) {
            let encoded = Vec4::from(pixel.map(f32::from)).truncate() / 255.0;
            assert_near(found, vck::math::srgb_to_linear(encoded), 0.03);
        }
    }
    Ok(())
}

#[test]
fn a_panorama_is_seen_along_each_ray_at_the_far_plane_of_every_camera() -> Result<()> {
    let (mut sky, settings) = (showing(&compass(&gpu()?)?, None)?, SkySettings::default());
    let view = look_at(vec3(500.0, -300.0, 200.0), Vec3::ZERO, Vec3::Y);
    for (projection, far) in projections().into_iter().zip([1.0, 1.0, 0.0, 0.0, 1.0, 0.0]) {
        // Narrowed, so that a pixel covers too little of the sky to reach the smallest mips.
        let projection = Mat4::from_scale(vec3(4.0, 4.0, 1.0)) * projection;
        for (index, found) in (0..).zip(seen(&mut sky, &settings, view, projection, far)?) {
            let at = (uvec2(index % SIDE, index / SIDE).as_vec2() + 0.5) * 2.0 / SIDE as f32 - 1.0;
            let ray = projection.inverse().project_point3(at.extend(0.5));
            let ray = if is_orthographic(projection) { Vec3::NEG_Z } else { ray.normalize() };
            assert_near(found, view.inverse().transform_vector3(ray) + 1.0, 0.01);
        }
        let hidden = seen(&mut sky, &settings, view, projection, (far - 1e-4f32).abs())?;
        assert!(hidden.iter().all(|&pixel| pixel == Vec4::NEG_ONE));
    }
    Ok(())
}

#[test]
fn skies_turn_blend_and_dim() -> Result<()> {
    let gpu = gpu()?;
    let grey = skybox::from_equirectangular(&gpu, UVec2::ONE, &[Vec3::splat(8.0)])?;
    let mut sky = showing(&compass(&gpu)?, Some(&grey))?;
    let rotation = Quat::from_axis_angle(vec3(0.6, 0.8, 0.0), 1.0);
    let settings = SkySettings { rotation, intensity: 2.0, blend: 0.25 };
    for way in directions(24) {
        assert_near(towards(&mut sky, &settings, rotation * way)?, 1.5 * (way + 1.0) + 4.0, 0.03);
    }
    assert_near(towards(&mut Skybox::new(&gpu)?, &settings, Vec3::X)?, Vec3::ZERO, 0.0);
    Ok(())
}

#[test]
fn radiance_of_any_size_survives_or_is_clamped_with_its_hue() -> Result<()> {
    let gpu = gpu()?;
    for (given, expected) in [
        (vec3(1e-3, 2e-3, 4e-3), vec3(1e-3, 2e-3, 4e-3)),
        (vec3(0.9999, 0.5, 0.0), vec3(0.9999, 0.5, 0.0)),
        (vec3(1e6, 5e5, 0.0), vec3(65408.0, 32704.0, 0.0)),
        (vec3(f32::NAN, -1.0, 3.0), vec3(0.0, 0.0, 3.0)),
        (Vec3::INFINITY, Vec3::splat(65408.0)),
    ] {
        let mut sky = showing(&skybox::from_equirectangular(&gpu, UVec2::ONE, &[given])?, None)?;
        let found = towards(&mut sky, &SkySettings::default(), Vec3::X)?;
        assert_near(found, expected, expected.max_element() / 256.0);
    }
    Ok(())
}

#[test]
fn the_procedural_sky_agrees_with_its_light_and_horizon() -> Result<()> {
    let (gpu, settings) = (gpu()?, SkySettings::default());
    let mut zeniths = Vec::new();
    for hour in [12.0, 17.5, 0.0] {
        let procedural = ProceduralSky { clouds: 0.0, ..ProceduralSky::at_hour(hour) };
        let (mut sky, light) =
            (showing(&procedural.to_cube(&gpu, 128)?, None)?, procedural.sunlight());
        let (disc, zenith) = (
            towards(&mut sky, &settings, -light.direction)?,
            towards(&mut sky, &settings, vec3(0.0, 1.0, -0.5))?,
        );
        assert!(light.direction.y < 0.0 && disc.x > 20.0 * zenith.x, "{disc} at {hour}");
        assert!(zenith.z > 2.0 * zenith.x, "{zenith} is not blue");
        let away = (-procedural.to_sun).with_y(0.0).normalize().with_y(0.005);
        assert_near(
            towards(&mut sky, &settings, away)?,
            procedural.horizon(),
            0.08 * procedural.horizon().max_element(),
        );
        zeniths.push(zenith.z);
    }
    assert!(zeniths[0] > zeniths[1] && zeniths[1] > 5.0 * zeniths[2], "{zeniths:?}");

    // The light swaps sides only while it is out.
    let lights: Vec<_> =
        (0..2400).map(|at| ProceduralSky::at_hour(at as f32 / 100.0).sunlight()).collect();
    let vector = |light: &skybox::Sunlight| light.direction * light.color.max_element();
    assert!(lights.windows(2).all(|pair| vector(&pair[0]).distance(vector(&pair[1])) < 0.03));
    Ok(())
}

#[test]
fn bad_input_is_refused_by_name() -> Result<()> {
    let gpu = gpu()?;
    let faces = std::array::from_fn(|face| {
        Picture::from_fn(uvec2(4, if face == 3 { 5 } else { 4 }), |_| [0; 4])
    });
    assert_error(skybox::from_faces(&gpu, &faces), &["down", "4×5"]);
    assert_error(
        skybox::from_equirectangular(&gpu, uvec2(4, 2), &[Vec3::ONE]),
        &["4×2", "1 pixels"],
    );
    assert_error(skybox::from_equirectangular(&gpu, UVec2::ZERO, &[Vec3::ONE; 0]), &["0×0"]);
    assert_error(showing(&faces[0].to_texture(&gpu)?, None), &["cube"]);
    let sunless = ProceduralSky { to_sun: Vec3::ZERO, ..ProceduralSky::default() };
    assert_error(sunless.to_cube(&gpu, 8), &["to_sun"]);
    assert_error(SkySettings { blend: 2.0, ..SkySettings::default() }.check(), &["blend"]);
    Ok(())
}
