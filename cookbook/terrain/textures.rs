//! The images that a terrain is drawn from. Each is made by work of its own, submitted at once, so
//! that a frame which is abandoned loses none.

use std::sync::Arc;

use anyhow::{Context, Result};
use vck::{Picture, prelude::*};

/// Texels along each side of a pattern.
const PATTERN_SIDE: u32 = 512;
/// Larger pictures are scaled down to this.
const MOST_PICTURE_SIDE: u32 = 2048;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Bake {
    scale: Vec3,
}

/// An image with every mip, whose first is written by `dispatch`.
fn computed(
    gpu: &Gpu,
    info: ImageInfo,
    dispatch: impl FnOnce(&mut ComputePass<'_>, &Image),
) -> Result<Image> {
    let image = Image::new(gpu, info.storage().all_mips())?;
    let (first, mut commands) = (image.mip(0)?, gpu.commands()?);
    commands.compute("bake terrain", |pass| dispatch(pass, &first))?;
    commands.generate_mips(&image)?;
    commands.submit()?;
    Ok(image)
}

/// A layer of noise, and one for each [`Pattern`](super::Pattern) but the plain one.
pub(super) fn patterns(gpu: &Gpu) -> Result<Image> {
    let pipeline = Pipeline::compute(shader!("patterns.comp")).build(gpu)?;
    let info = ImageInfo::new(UVec2::splat(PATTERN_SIDE), vk::Format::R8G8B8A8_UNORM).array(4);
    computed(gpu, info, |pass, image| {
        pass.bind(&pipeline).set("patterns", image).dispatch(info.size.extend(info.layers));
    })
}

/// Normals and occlusion for each height, where cells and samples have this `scale`.
pub(super) fn baked(pipeline: &Pipeline, heights: &Image, scale: Vec3) -> Result<Image> {
    let (gpu, size) = (heights.gpu(), heights.size());
    let nearest = Sampler::new(gpu, SamplerInfo::NEAREST)?;
    computed(gpu, ImageInfo::new(size, vk::Format::R8G8B8A8_UNORM), |pass, image| {
        pass.bind(pipeline).set("heights", (heights, &nearest)).set("baked", image);
        pass.push(&Bake { scale }).dispatch(size.extend(1));
    })
}

/// The pictures as the layers of one array, at the size of the largest.
pub(super) fn pictures(gpu: &Gpu, pictures: &[&Arc<Picture>]) -> Result<Image> {
    let size = pictures.iter().fold(UVec2::ONE, |size, picture| size.max(picture.size));
    let size = size.min(UVec2::splat(MOST_PICTURE_SIDE));
    let info = ImageInfo::new(size, vk::Format::R8G8B8A8_SRGB).array(pictures.len().max(1) as u32);
    let (array, mut commands) = (Image::new(gpu, info.all_mips())?, gpu.commands()?);
    for (layer, picture) in (0..).zip(pictures) {
        let texture = picture.to_texture(gpu).context("in the picture of a terrain layer")?;
        // A blit reads four texels, so it starts from a mip of less than twice the size.
        let mip = (picture.size / size).max_element().max(1).ilog2();
        commands.blit(&texture.mip(mip)?, &array.layer(layer)?, vk::Filter::LINEAR)?;
    }
    commands.generate_mips(&array)?;
    commands.submit()?;
    Ok(array)
}
