//! What passes draw into.

use anyhow::Result;
use vck::prelude::*;

use crate::fixtures::*;

#[test]
fn samples_are_averaged_and_kept_between_passes() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let layout = TargetLayout::new([RGBA]).depth(gpu.depth_format()).samples(4);
    let (target, pipeline) = (Target::new(&gpu, uvec2(4, 1), layout)?, bars().build(&gpu, layout)?);
    let depth = Image::new(&gpu, ImageInfo::new(uvec2(4, 1), gpu.depth_format()).attachment())?;
    // Two of the four standard sample positions lie in each half of a pixel.
    let near = Bar { columns: vec2(0.0, 1.5), ..Bar::new(0..0, RED).at(0.25) };
    gpu.run(|commands| {
        let first = target.pass("near", Vec4::ZERO).unresolved();
        commands.pass(first, |pass| near.draw(pass.bind(&pipeline)))?;
        let second = target.pass("far", Load::Keep).resolve(&depth).transient();
        commands.pass(second, |pass| Bar::new(0..3, BLUE).draw(pass.bind(&pipeline)))
    })?;
    assert_near(&target.color().read()?, &[RED, [128, 0, 128, 255], BLUE, NONE], 1);
    if depth.format() == vk::Format::D32_SFLOAT {
        assert_eq!(depth.read::<f32>()?, [0.25, 0.25, 0.5, 1.0]);
    }
    Ok(())
}

#[test]
fn alpha_can_become_coverage() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let target = Target::new(&gpu, uvec2(4, 1), TargetLayout::new([RGBA]).samples(4))?;
    let pipeline = bars().alpha_to_coverage().build(&gpu, target.layout())?;
    let pixels = draw(&target, |pass| {
        Bar::new(0..2, RED).draw(pass.bind(&pipeline));
        Bar::new(1..4, [0, 255, 0, 0]).draw(pass);
    })?;
    assert_eq!(pixels, [RED, RED, NONE, NONE]);
    Ok(())
}

#[test]
fn each_colour_attachment_gets_its_output_and_srgb_is_encoded_once() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let layout = TargetLayout::new([RGBA, vk::Format::R8G8B8A8_SRGB, vk::Format::R32_UINT]);
    let target = Target::new(&gpu, uvec2(4, 1), layout)?;
    let outputs = "layout(location = 1) out vec4 encoded; layout(location = 2) out uint id;";
    let shader = fragment(outputs, "result = encoded = tint; id = 70000;");
    let pipeline = Pipeline::graphics(bar_shader(), shader).build(&gpu, layout)?;
    let bar = Bar { color: srgb(0x804020), ..Bar::new(0..1, NONE) };
    assert_near(
        &draw(&target, |pass| bar.draw(pass.bind(&pipeline)))?[..1],
        &[[55, 13, 4, 255]],
        1,
    );
    assert_near(&target.colors()[1].read()?[..2], &[[0x80, 0x40, 0x20, 255], NONE], 1);
    assert_eq!(target.colors()[2].read::<u32>()?, [70000, 0, 0, 0]);
    Ok(())
}

#[test]
fn read_only_depth_is_tested_and_sampled_in_one_pass() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (target, sampler) = (strip(&gpu)?, Sampler::new(&gpu, SamplerInfo::NEAREST)?);
    let depth = target.depth().unwrap();
    let early = PassInfo::new("depth").depth(depth, 0.8);
    let writer = Pipeline::depth_only(bar_shader()).build(&gpu, early.layout())?;
    let body = "result = texelFetch(scene, ivec2(gl_FragCoord), 0).rrrr;";
    let reader = Pipeline::graphics(
        bar_shader(),
        fragment("layout(binding = 0) uniform sampler2D scene;", body),
    );
    let reader = reader.depth(vk::CompareOp::LESS, false).build(&gpu, target.layout())?;
    gpu.run(|commands| {
        commands.pass(early, |pass| {
            Bar::new(0..1, NONE).at(0.2).draw(pass.bind(&writer));
            Bar::new(1..2, NONE).at(0.6).draw(pass);
        })?;
        let late = PassInfo::new("colour").color(target.color(), Vec4::ZERO).read_only_depth(depth);
        commands.pass(late, |pass| {
            Bar::new(0..3, NONE).draw(pass.bind(&reader).set("scene", (depth, &sampler)))
        })
    })?;
    assert_near(&target.color().read()?, &[NONE, [153; 4], [204; 4], NONE], 1);
    Ok(())
}

#[test]
fn one_mip_or_face_is_drawn_while_another_is_sampled() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let cube = Image::new(&gpu, ImageInfo::new(uvec2(4, 4), RGBA).cube().mips(2).attachment())?;
    let (from, to) = (cube.layer(1)?.mip(0)?, cube.mip(1)?.layer(4)?);
    from.write(
        from.region(),
        &[[RED, RED, GREEN, GREEN]; 2].concat().into_iter().chain([BLUE; 8]).collect::<Vec<_>>(),
    )?;
    let code =
        "layout(binding = 0) uniform texture2D source; layout(binding = 1) uniform sampler how;
        layout(location = 0) in vec2 uv; layout(location = 0) out vec4 result;
        void main() { result = texture(sampler2D(source, how), uv); }";
    let (target, sampler) =
        (Target::around(&to, None, 1)?, Sampler::new(&gpu, SamplerInfo::LINEAR)?);
    let pipeline = Pipeline::fullscreen(glsl("copy.frag", code)).build(&gpu, target.layout())?;
    draw(&target, |pass| {
        _ = pass.bind(&pipeline).set("source", &from).set("how", &sampler).draw_fullscreen()
    })?;
    let mut expected = [NONE; 24];
    expected[16..20].copy_from_slice(&[RED, GREEN, BLUE, BLUE]);
    assert_near(&cube.mip(1)?.read()?, &expected, 1);
    Ok(())
}
