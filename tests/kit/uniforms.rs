//! `UniformSet` is never stale or torn, and Rust structs reach GLSL intact.

use anyhow::Result;
use vck::{FrameScheduler, prelude::*};

use crate::fixtures::*;

fn painter(gpu: &Gpu, target: &Target) -> Result<Pipeline> {
    let shader = fragment("layout(binding = 0) uniform Paint { vec4 paint; };", "result = paint;");
    Pipeline::graphics(bar_shader(), shader).build(gpu, target.layout())
}

#[test]
fn each_draw_sees_the_latest_write_with_any_number_of_frames_in_flight() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let target = strip(&gpu)?;
    let pipeline = painter(&gpu, &target)?;
    for in_flight in 1..=4 {
        let (mut scheduler, mut paint) =
            (FrameScheduler::new(&gpu, in_flight)?, UniformSet::<Vec4>::new(&gpu)?);
        let (mut latest, mut frames) = (NONE, Vec::new());
        // The bits of the frame's number say which writes it makes. Six frames at the end make none.
        for number in 0..22u8 {
            let mut frame = scheduler.begin()?;
            let writes = |column: u8| number < 16 && number >> column & 1 == 1;
            if writes(0) {
                latest = [number, 0, in_flight as u8, 255];
                paint.write(&mut frame, &color(latest));
            }
            let mut expected = Vec::new();
            frame.pass(target.pass("paint", Vec4::ONE), |pass| {
                pass.bind(&pipeline).set("paint", &paint);
                for column in 0..4 {
                    if column > 0 && writes(column) {
                        latest = [number, column, in_flight as u8, 255];
                        paint.write(pass, &color(latest));
                    }
                    Bar::new(column..column + 1, NONE).draw(pass);
                    expected.push(latest);
                }
            })?;
            frames.push((
                frame.read_image::<Texel>(target.color(), target.color().region())?,
                expected,
            ));
            scheduler.submit(frame)?;
        }
        for (pixels, expected) in frames {
            assert_eq!(pixels.wait()?, expected, "with {in_flight} in flight");
        }
    }
    Ok(())
}

#[test]
fn hundreds_of_writes_and_descriptors_in_one_pass_stay_apart() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let declarations =
        format!("{NUMBERS} layout(binding = 1) uniform Block {{ uvec4 words[64]; }};");
    let pipeline = kernel(&gpu, &declarations, "numbers[words[0].x] = words[63].w;")?;
    let outputs = [(); 2].map(|()| Buffer::<u32>::zeroed(&gpu, STORAGE, 300).unwrap());
    let mut block = UniformSet::<[UVec4; 64]>::new(&gpu)?;
    compute(&gpu, |pass| {
        pass.bind(&pipeline).set("words", &block);
        for at in 0..600 {
            block.write(pass, &[UVec4::new(at / 2, 0, 0, at); 64]);
            pass.set("numbers", &outputs[at as usize % 2]).dispatch([1, 1, 1]);
        }
    })?;
    assert!(outputs[0].read()?.into_iter().eq((0..600).step_by(2)));
    assert!(outputs[1].read()?.into_iter().eq((1..600).step_by(2)));
    Ok(())
}

#[test]
fn a_value_or_a_buffer_serves_as_a_uniform_and_ends_the_following() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let target = strip(&gpu)?;
    let (pipeline, mut paint) = (painter(&gpu, &target)?, UniformSet::<Vec4>::new(&gpu)?);
    let buffer = Buffer::new(&gpu, vk::BufferUsageFlags::UNIFORM_BUFFER, &[color(GREEN); 17])?;
    buffer.write(16, &[color(BLUE)])?;
    let pixels = draw(&target, |pass| -> Result<()> {
        pass.bind(&pipeline).set("paint", &paint).set("Paint", &color(RED));
        paint.write(pass, &color(WHITE));
        Bar::new(0..1, NONE).draw(pass);
        Bar::new(1..2, NONE).draw(pass.set("paint", &buffer));
        Bar::new(2..3, NONE).draw(pass.set("paint", buffer.slice(16..)?));
        Bar::new(3..4, NONE).draw(pass.set("0.0", &paint));
        Ok(())
    })?;
    assert_eq!(pixels, [RED, GREEN, BLUE, WHITE]);
    Ok(())
}

#[test]
fn a_struct_in_std140_arrives_field_by_field() -> Result<()> {
    #[repr(C)]
    #[derive(Clone, Copy, Layout)]
    struct Light {
        position: Vec3,
        radius: f32,
    }
    #[repr(C)]
    #[derive(Clone, Copy, Layout)]
    struct Scene {
        normal_matrix: Mat3A,
        lights: [Light; 2],
        lit: u32,
        padding: f32,
        offset: IVec2,
    }
    let gpu = vck_harness::gpu()?;
    let declarations = format!("{NUMBERS} struct Light {{ vec3 position; float radius; }};
        layout(set = 2, binding = 3) uniform Scene {{ mat3 normalMatrix; Light lights[2]; bool lit; ivec2 offset; }} scene;");
    let body =
        "numbers[i] = uint[](uint(scene.normalMatrix[2][1]), uint(scene.lights[1].position.z),
        uint(scene.lights[1].radius), uint(scene.lit), scene.offset.y)[i];";
    let (pipeline, numbers) =
        (kernel(&gpu, &declarations, body)?, Buffer::<u32>::zeroed(&gpu, STORAGE, 5)?);
    let scene = Scene {
        normal_matrix: Mat3A::from_cols_array(&std::array::from_fn(|at| at as f32)),
        lights: [10.0, 20.0].map(|it| Light { position: Vec3::Z * it, radius: it + 1.0 }),
        lit: 1,
        padding: 0.0,
        offset: ivec2(30, 40),
    };
    compute(&gpu, |pass| {
        _ = pass.bind(&pipeline).set("scene", &scene).set("numbers", &numbers).dispatch([5, 1, 1])
    })?;
    assert_eq!(numbers.read()?, [7, 20, 21, 1, 40]);
    Ok(())
}
