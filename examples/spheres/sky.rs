//! The sky, as a cube image and a sun that casts the shadows.

use std::{
    f32::consts::{PI, TAU},
    path::Path,
};

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{lights::Light, models::Loader, skybox};

pub struct Daylight {
    pub cube: Image,
    pub sun: Light,
    pub to_sun: Vec3,
}

/// An evening over a mountain lake.
pub fn paint(gpu: &Gpu, side: u32) -> Result<Daylight> {
    let to_sun = vec3(-0.85, 0.46, 0.1).normalize();
    let info = ImageInfo::new(UVec2::splat(side), vk::Format::R16G16B16A16_SFLOAT);
    let cube = Image::new(gpu, info.cube().all_mips().storage())?;
    let faces = cube.mip(0)?;
    let pipeline = Pipeline::compute(shader!("../../shaders/spheres/sky.comp")).build(gpu)?;
    gpu.run(|commands| {
        commands.compute("paint sky", |pass| {
            pass.bind(&pipeline).set("faces", &faces).push(&to_sun).dispatch([side, side, 6]);
        })?;
        commands.generate_mips(&cube)
    })?;
    Ok(Daylight { cube, sun: Light::directional(vec3(1.0, 0.8, 0.56), 7.0), to_sun })
}

/// A panorama. Its very brightest light is taken out of the picture and given to the sun.
pub fn load(gpu: &Gpu, path: &Path) -> Result<Daylight> {
    const CEILING: Vec3 = Vec3::splat(50.0);
    let panorama = Loader::new().hdr(path)?;
    let (width, step) = (panorama.size.x, vec2(TAU, PI) / panorama.size.as_vec2());
    let (mut lux, mut to_sun) = (Vec3::ZERO, Vec3::ZERO);
    for (at, pixel) in (0..).zip(&panorama.pixels).filter(|(_, it)| it.cmpgt(CEILING).any()) {
        let angles = (uvec2(at % width, at / width).as_vec2() + 0.5) * step;
        let ((sin, cos), (ring, height)) = (angles.x.sin_cos(), angles.y.sin_cos());
        let excess = (pixel - CEILING).max(Vec3::ZERO) * ring * step.x * step.y;
        lux += excess;
        to_sun += vec3(-sin * ring, height, cos * ring) * excess.element_sum();
    }
    let pixels: Vec<[f32; 3]> = panorama.pixels.iter().map(|it| it.min(CEILING).into()).collect();
    Ok(Daylight {
        cube: skybox::from_equirectangular(gpu, panorama.size, &pixels)?,
        sun: Light::directional(lux, 1.0),
        to_sun: to_sun.normalize_or(Vec3::Y),
    })
}
