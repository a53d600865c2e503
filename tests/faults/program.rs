//! A short program that uses every part of the kit, and checks its own results.

use anyhow::Result;
use vck::{FrameScheduler, prelude::*};

use crate::fixtures::*;

pub fn run(gpu: &Gpu) -> Result<()> {
    gpu.set_profiling(true);
    let layout = TargetLayout::new([RGBA]).depth(gpu.depth_format()).samples(4);
    let target = Target::new(gpu, uvec2(4, 1), layout)?;
    let declarations = "layout(binding = 0) uniform Paint { vec4 paint; }; layout(binding = 1) uniform sampler2D image;";
    let shader = fragment(declarations, "result = paint * textureLod(image, vec2(0), 1);");
    let (painter, doubler) =
        (Pipeline::graphics(bar_shader(), shader).build(gpu, layout)?, doubler(gpu)?);
    let image = Image::with_data(gpu, ImageInfo::new(uvec2(2, 1), RGBA).all_mips(), &[WHITE; 2])?;
    let (sampler, mut paint) = (Sampler::new(gpu, SamplerInfo::NEAREST)?, UniformSet::new(gpu)?);
    // Large enough for an upload of its own.
    let numbers = Buffer::new(gpu, STORAGE, &vec![1u32; 70_000])?;

    let mut scheduler = FrameScheduler::new(gpu, 1)?;
    let mut frame = scheduler.begin()?;
    frame.compute("double", |pass| {
        _ = pass.bind(&doubler).set("numbers", &numbers).dispatch([1, 1, 1])
    })?;
    let doubled = frame.read_buffer(numbers.slice(..2)?)?;
    drop((numbers, doubler));
    scheduler.submit(frame)?;

    let mut frame = scheduler.begin()?;
    assert_eq!(doubled.get(&frame), Some(&[3, 1][..]));
    paint.write(&mut frame, &color(RED));
    frame.parallel_pass(target.pass("paint", Vec4::ZERO), 1, |parts| -> Result<()> {
        let pass = parts[0].bind(&painter).set("paint", &paint).set("image", (&image, &sampler));
        Bar::new(0..1, NONE).draw(pass);
        paint.write(pass, &color(GREEN));
        let draw =
            pass.scratch(&[vk::DrawIndirectCommand::default().vertex_count(6).instance_count(1)])?;
        pass.push(&Bar::new(1..3, NONE)).draw_indirect(draw);
        Ok(())
    })?;
    scheduler.submit(frame)?;
    assert_eq!(target.color().read::<Texel>()?, [RED, GREEN, GREEN, NONE]);
    Ok(())
}
