//! Images and samplers.

use anyhow::Result;
use vck::prelude::*;

use crate::fixtures::*;

/// Evaluates GLSL expressions in which `image` is a sampler of this type.
fn sample(image: &Image, info: SamplerInfo, ty: &str, expressions: &[&str]) -> Result<Vec<Texel>> {
    let (gpu, count) = (image.gpu(), expressions.len());
    let declarations = format!("{NUMBERS} layout(binding = 1) uniform {ty} image;");
    let body = format!("numbers[i] = packUnorm4x8(vec4[]({})[i]);", expressions.join(", "));
    let (pipeline, sampler) = (kernel(gpu, &declarations, &body)?, Sampler::new(gpu, info)?);
    let results = Buffer::<Texel>::zeroed(gpu, STORAGE, count)?;
    compute(gpu, |pass| {
        pass.bind(&pipeline).set("numbers", &results).set("image", (image, &sampler));
        pass.dispatch([count as u32, 1, 1]);
    })?;
    results.read()
}

#[test]
fn regions_are_written_and_read_from_the_top_left() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let image = Image::new(&gpu, ImageInfo::new(uvec2(3, 2), vk::Format::R8_UNORM))?;
    image.write(Region::new(uvec2(1, 0), uvec2(2, 1)), &[1u8, 2])?;
    let column = gpu.run(|commands| {
        commands.write_image(&image, Region::new(uvec2(2, 1), UVec2::ONE), &[3u8])?;
        commands.write_image::<u8>(&image, Region::default(), &[])?;
        commands.read_image::<u8>(&image, Region::new(uvec2(2, 0), uvec2(1, 2)))
    })?;
    assert_eq!(column.wait()?, [2, 3]);
    assert_eq!(image.read::<u8>()?, [0, 1, 2, 0, 0, 3]);
    Ok(())
}

#[test]
fn a_large_array_is_uploaded_in_pieces() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let data = Vec::from_iter(0..1100 * 1000 * 2u32);
    let info = ImageInfo::new(uvec2(1100, 1000), vk::Format::R32_UINT).array(2);
    assert!(Image::with_data(&gpu, info, &data)?.read::<u32>()? == data);
    Ok(())
}

#[test]
fn samplers_filter_and_address_as_asked() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let image = Image::with_data(&gpu, ImageInfo::new(uvec2(2, 1), RGBA), &[RED, BLUE])?;
    let places =
        ["textureLod(image, vec2(0.375, 0.5), 0)", "textureLod(image, vec2(1.25, 0.5), 0)"];
    let read = |info| sample(&image, info, "sampler2D", &places);
    let mix = [191, 0, 64, 255];
    assert_eq!(read(SamplerInfo::NEAREST)?, [RED, RED]);
    assert_near(&read(SamplerInfo::LINEAR)?, &[mix, RED], 1);
    assert_near(&read(SamplerInfo::LINEAR.clamp())?, &[mix, BLUE], 1);
    // How anisotropy weighs texels is up to the GPU.
    assert_eq!(read(SamplerInfo::LINEAR.clamp().anisotropy(1e9))?[1], BLUE);
    let (address, border) =
        ([vk::SamplerAddressMode::CLAMP_TO_BORDER; 2], vk::BorderColor::FLOAT_OPAQUE_WHITE);
    assert_eq!(read(SamplerInfo { address, border, ..SamplerInfo::NEAREST })?, [RED, WHITE]);
    Ok(())
}

#[test]
fn samplers_that_work_alike_share_a_handle() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let handle = |info| Sampler::new(&gpu, info).map(|sampler| sampler.handle());
    assert_eq!(handle(SamplerInfo::LINEAR)?, handle(SamplerInfo::LINEAR.anisotropy(f32::NAN))?);
    assert_ne!(handle(SamplerInfo::LINEAR)?, handle(SamplerInfo::LINEAR.clamp())?);
    Ok(())
}

#[test]
fn mips_average_in_linear_colour() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let checks = [[0, 0, 0, 255], WHITE].repeat(4);
    for (format, stored) in [(RGBA, 128), (vk::Format::R8G8B8A8_SRGB, 188)] {
        let image =
            Image::with_data(&gpu, ImageInfo::new(uvec2(4, 2), format).all_mips(), &checks)?;
        assert_eq!((image.info().mips, image.mip(1)?.size()), (3, uvec2(2, 1)));
        assert_near(&image.mip(2)?.read()?, &[[stored, stored, stored, 255]], 1);
        let last = ["textureLod(image, vec2(0.1), 2)"];
        let read = |info| sample(&image, info, "sampler2D", &last);
        assert_near(&read(SamplerInfo::NEAREST)?, &[[128, 128, 128, 255]], 2);
        assert_eq!(read(SamplerInfo { mips: None, ..SamplerInfo::NEAREST })?, checks[..1]);
    }
    Ok(())
}

#[test]
fn layers_and_cube_faces_lie_in_order() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (info, texels) = (ImageInfo::new(UVec2::ONE, RGBA), [1, 2, 3, 4, 5, 6].map(|it| [it; 4]));
    let array = Image::with_data(&gpu, info.array(6), &texels)?;
    let tail = array.view(0..1, 2..6, vk::ImageViewType::TYPE_2D_ARRAY)?;
    let second = ["textureLod(image, vec3(0.5, 0.5, 1), 0)"];
    assert_eq!(sample(&tail, SamplerInfo::NEAREST, "sampler2DArray", &second)?, [texels[3]]);
    assert_eq!(tail.layer(3)?.read::<Texel>()?, [texels[5]]);

    let cube = Image::with_data(&gpu, info.cube(), &texels)?;
    let axes = ["1, 0, 0", "-1, 0, 0", "0, 1, 0", "0, -1, 0", "0, 0, 1", "0, 0, -1"];
    let axes = axes.map(|axis| format!("textureLod(image, vec3({axis}), 0)"));
    let axes = axes.each_ref().map(String::as_str);
    assert_eq!(sample(&cube, SamplerInfo::NEAREST, "samplerCube", &axes)?, texels);
    Ok(())
}

#[test]
fn a_shadow_sampler_compares_with_depth() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let depth = Image::new(&gpu, ImageInfo::new(UVec2::ONE, gpu.depth_format()))?;
    gpu.run(|commands| commands.clear_image(&depth, Vec4::splat(0.5)))?;
    let tests = ["vec4(textureLod(image, vec3(0.4), 0))", "vec4(textureLod(image, vec3(0.6), 0))"];
    let info = SamplerInfo::NEAREST.compare(vk::CompareOp::LESS);
    assert_eq!(sample(&depth, info, "sampler2DShadow", &tests)?, [WHITE, NONE]);
    Ok(())
}

#[test]
fn a_blit_scales_and_converts() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let from = Image::with_data(&gpu, ImageInfo::new(uvec2(2, 1), RGBA), &[RED, GREEN])?;
    let to = Image::new(&gpu, ImageInfo::new(uvec2(4, 1), vk::Format::B8G8R8A8_UNORM))?;
    gpu.run(|commands| commands.blit(&from, &to, vk::Filter::NEAREST))?;
    assert_eq!(to.read::<Texel>()?, [BLUE, BLUE, GREEN, GREEN]);
    Ok(())
}
