//! Dispatches, and the barriers between them.

use anyhow::Result;
use vck::{DescriptorSet, Error, SetLayout, prelude::*};

use crate::fixtures::*;

#[test]
fn a_dispatch_covers_its_invocations_with_whole_workgroups() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let code = format!(
        "layout(local_size_x_id = 0, local_size_y = 2) in; {NUMBERS}
        void main() {{ atomicAdd(numbers[0], 1); }}"
    );
    let pipeline = Pipeline::compute(glsl("count.comp", &code)).constant("0", 8).build(&gpu)?;
    let count = Buffer::<u32>::zeroed(&gpu, STORAGE, 1)?;
    compute(&gpu, |pass| _ = pass.bind(&pipeline).set("numbers", &count).dispatch([17, 3, 1]))?;
    assert_eq!(count.read()?, [24 * 4]);
    Ok(())
}

#[test]
fn one_dispatch_sizes_the_next_which_writes_an_image() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let sizer = kernel(&gpu, NUMBERS, "numbers[i] = i == 0 ? 3 : 1;")?;
    let image = "layout(binding = 0, rgba8) uniform writeonly image2D images[2];";
    let writer = kernel(&gpu, image, "imageStore(images[1], ivec2(i, 0), vec4(0, 1, 0, 1));")?;
    let usage = STORAGE | vk::BufferUsageFlags::INDIRECT_BUFFER;
    let groups = Buffer::<vk::DispatchIndirectCommand>::zeroed(&gpu, usage, 1)?;
    let info = ImageInfo::new(uvec2(4, 1), RGBA).storage();
    let (first, second) = (Image::new(&gpu, info)?, Image::new(&gpu, info)?);
    compute(&gpu, |pass| {
        pass.bind(&sizer).set("numbers", Slice::from(&groups).cast::<u32>()).dispatch([3, 1, 1]);
        pass.bind(&writer)
            .set("images[0]", &first)
            .set("images[1]", &second)
            .dispatch_indirect(&groups);
    })?;
    assert_eq!((first.read()?, second.read()?), (vec![NONE; 4], vec![GREEN, GREEN, GREEN, NONE]));
    Ok(())
}

#[test]
fn a_set_with_a_ready_made_layout_is_bound_whole() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (numbers, ty) = (Buffer::new(&gpu, STORAGE, &[1u32])?, vk::DescriptorType::STORAGE_BUFFER);
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(ty).descriptor_count(1);
    let binding = binding.stage_flags(vk::ShaderStageFlags::COMPUTE);
    let whole =
        [vk::DescriptorBufferInfo::default().buffer(numbers.handle()).range(vk::WHOLE_SIZE)];
    // SAFETY: the one binding is plain, and is written with a buffer that outlives its use.
    let set = unsafe {
        let set = DescriptorSet::new(&SetLayout::new(&gpu, &[(binding, Default::default())])?)?;
        let write = vk::WriteDescriptorSet::default().dst_set(set.handle()).descriptor_type(ty);
        gpu.device().update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
        set
    };
    let shader = glsl("set.comp", &format!("{NUMBERS} void main() {{ numbers[0] += 4; }}"));
    let pipeline = Pipeline::compute(shader).set_layout(0, set.layout()).build(&gpu)?;
    compute(&gpu, |pass| _ = pass.bind(&pipeline).set("numbers", &set).dispatch([1, 1, 1]))?;
    assert_eq!(numbers.read()?, [5]);
    Ok(())
}

/// This also shows that the layer checks the accesses of shaders, on which every other test rests.
#[test]
fn validation_catches_a_missing_barrier_between_dispatches() -> Result<()> {
    if !vck_harness::has_validation() {
        return Ok(());
    }
    let gpu = vck_harness::gpu()?;
    let (doubler, numbers) = (doubler(&gpu)?, Buffer::new(&gpu, STORAGE, &[1u32])?);
    // The layer lets two writes through descriptors pass, so the second dispatch only reads.
    let blocks =
        format!("{NUMBERS} layout(binding = 1) readonly buffer Source {{ uint source; }};");
    let (reader, copy) =
        (kernel(&gpu, &blocks, "numbers[0] = source;")?, Buffer::new(&gpu, STORAGE, &[0u32])?);
    let run = |barrier: bool| {
        compute(&gpu, |pass| {
            pass.bind(&doubler).set("numbers", &numbers).dispatch([1, 1, 1]);
            if !barrier {
                // SAFETY: the race is the point, and spoils only a number that is not read back.
                unsafe { pass.skip_barrier() };
            }
            pass.bind(&reader).set("source", &numbers).set("numbers", &copy).dispatch([1, 1, 1]);
        })
    };
    run(true)?;
    assert_eq!(copy.read()?, [3]);
    let error = run(false).unwrap_err();
    let caught = matches!(error.downcast_ref(), Some(Error::Validation(text)) if text.to_lowercase().contains("hazard"));
    assert!(caught, "{error:#}");
    Ok(())
}

#[test]
fn older_spirv_gives_its_workgroup_size_through_a_built_in() -> Result<()> {
    #[rustfmt::skip]
    let words: &[&[u32]] = &[
        &[0x0723_0203, 0x0001_0000, 0, 10, 0],
        &[0x2_0011, 1],                    // OpCapability Shader
        &[0x3_000e, 0, 1],                 // OpMemoryModel Logical GLSL450
        &[0x5_000f, 5, 1, 0x6e69_616d, 0], // OpEntryPoint GLCompute %1 "main"
        &[0x6_0010, 1, 17, 1, 1, 1],       // OpExecutionMode %1 LocalSize 1 1 1
        &[0x4_0047, 6, 1, 3],              // OpDecorate %6 SpecId 3
        &[0x4_0047, 8, 11, 25],            // OpDecorate %8 BuiltIn WorkgroupSize
        &[0x2_0013, 2],                    // %2 = OpTypeVoid
        &[0x3_0021, 3, 2],                 // %3 = OpTypeFunction %2
        &[0x4_0015, 4, 32, 0],             // %4 = OpTypeInt 32 0
        &[0x4_0017, 5, 4, 3],              // %5 = OpTypeVector %4 3
        &[0x4_0032, 4, 6, 1],              // %6 = OpSpecConstant %4 1
        &[0x4_002b, 4, 7, 2],              // %7 = OpConstant %4 2
        &[0x6_0033, 5, 8, 6, 7, 7],        // %8 = OpSpecConstantComposite %5 %6 %7 %7
        &[0x5_0036, 2, 1, 0, 3],           // %1 = OpFunction %2 None %3
        &[0x2_00f8, 9, 0x1_00fd, 0x1_0038], // OpLabel, OpReturn, OpFunctionEnd
    ];
    let bytes: Vec<u8> = words.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    let (gpu, builder) = (vck_harness::gpu()?, Pipeline::compute(Shader::new("old.spv", bytes)));
    builder.clone().constant("3", 8).build(&gpu)?;
    vck_harness::assert_error(builder.constant("3", 1 << 20).build(&gpu), &["[1048576, 2, 2]"]);
    gpu.check()
}
