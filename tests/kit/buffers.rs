//! Buffers: uploads, copies, readback and memory.

use anyhow::Result;
use vck::{FrameScheduler, prelude::*};
use vck_harness::assert_error;

use crate::fixtures::*;

#[test]
fn ranges_are_written_copied_and_filled() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let from = Buffer::new(&gpu, STORAGE, &[1u32, 2, 3, 4])?.named("from");
    let to = Buffer::<u32>::zeroed(&gpu, STORAGE, 8)?;
    from.write(2, &[30])?;
    gpu.run(|commands| {
        commands.copy_ranges(&from, &to, [(2..4, 0), (1..1, 2), (0..1, 3)])?;
        commands.copy_buffer(to.slice(..1)?, to.slice(7..)?)?;
        commands.fill_buffer(to.slice(4..=5)?, 9)
    })?;
    assert_eq!(to.read()?, [30, 4, 0, 1, 9, 9, 0, 30]);
    let halves = gpu.run(|commands| commands.read_buffer(to.slice(1..2)?.cast::<u16>()))?;
    assert_eq!(halves.wait()?, [4, 0]);
    assert_eq!(Buffer::<u8>::zeroed(&gpu, STORAGE, 5)?.read()?, [0; 5]);
    Ok(())
}

#[test]
fn a_thousand_ranges_are_one_step() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let from = Buffer::new(&gpu, STORAGE, &Vec::from_iter(0..1000u32))?;
    let to = Buffer::<u32>::zeroed(&gpu, STORAGE, 1000)?;
    gpu.run(|commands| {
        commands.copy_ranges(&from, &to, (0..1000).map(|at| (at..at + 1, 999 - at)))
    })?;
    assert!(to.read()?.into_iter().eq((0..1000).rev()));
    Ok(())
}

#[test]
fn a_buffer_in_use_is_written_in_order() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (buffer, doubler) = (Buffer::new(&gpu, STORAGE, &[1u32, 1, 1])?, doubler(&gpu)?);
    let double = |pass: &mut ComputePass| {
        _ = pass.bind(&doubler).set("numbers", &buffer).dispatch([3, 1, 1])
    };
    let mut commands = gpu.commands()?;
    commands.compute("before", double)?;
    commands.write_buffer(buffer.slice(1..)?, &[10])?;
    commands.compute("after", double)?;
    let first = commands.read_buffer(&buffer)?;
    commands.submit()?;
    buffer.write(2, &[100])?;
    compute(&gpu, double)?;
    assert_eq!(first.wait()?, [7, 21, 7]);
    assert_eq!(buffer.read()?, [15, 43, 201]);
    Ok(())
}

#[test]
fn a_readback_arrives_after_exactly_the_frames_in_flight() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let buffer = Buffer::<u32>::zeroed(&gpu, STORAGE, 1)?;
    for (in_flight, gpu_is_quick) in (1..=4).flat_map(|count| [(count, false), (count, true)]) {
        let (mut scheduler, mut asked) = (FrameScheduler::new(&gpu, in_flight)?, Vec::new());
        for frame in 0..8u32 {
            let mut commands = scheduler.begin()?;
            commands.fill_buffer(&buffer, frame)?;
            asked.push(commands.read_buffer(&buffer)?);
            let arrived = asked.iter().filter_map(|it| Some(it.get(&commands)?[0]));
            assert!(arrived.eq(0..(frame + 1).saturating_sub(in_flight)));
            scheduler.submit(commands)?;
            if gpu_is_quick {
                gpu.wait_idle()?;
            }
        }
    }
    Ok(())
}

#[test]
fn abandoned_commands_do_nothing_and_their_readbacks_say_so() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let buffer = Buffer::new(&gpu, STORAGE, &[1u32])?;
    let mut commands = gpu.commands()?;
    commands.fill_buffer(&buffer, 2)?;
    let readback = commands.read_buffer(&buffer)?;
    assert_error(readback.wait(), &["before its commands are submitted"]);
    assert!(!readback.is_abandoned());
    drop(commands);
    assert_error(readback.wait(), &["abandoned"]);
    assert!(readback.is_abandoned());
    assert_eq!(buffer.read()?, [1]);
    Ok(())
}

#[test]
fn empty_buffers_go_wherever_others_do() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (empty, lengths) =
        (Buffer::<u32>::new(&gpu, STORAGE, &[])?, Buffer::new(&gpu, STORAGE, &[9u32; 4])?);
    let other = Buffer::new(&gpu, STORAGE, &[1u32; 3])?;
    let declarations = format!(
        "{NUMBERS} layout(binding = 1) buffer Lengths {{ uint lengths[]; }};
        layout(push_constant) uniform Push {{ uint at; }};"
    );
    let measure = kernel(&gpu, &declarations, "lengths[at] = numbers.length();")?;
    compute(&gpu, |pass| -> Result<()> {
        pass.bind(&measure).set("lengths", &lengths);
        let slices = [empty.slice(..)?, other.slice(3..)?, pass.scratch(&[])?, other.slice(..)?];
        for (at, slice) in (0u32..).zip(slices) {
            pass.set("numbers", slice).push(&at).dispatch([1, 1, 1]).dispatch([0, 1, 1]);
        }
        Ok(())
    })?;
    assert_eq!(lengths.read()?, [0, 0, 0, 3]);
    gpu.run(|commands| {
        commands.write_buffer(&empty, &[])?;
        commands.fill_buffer(&empty, 1)
    })?;
    assert!(empty.read()?.is_empty());

    let (target, mesh) = (strip(&gpu)?, Geometry::<Dot> { vertices: vec![], indices: vec![] });
    let (pipeline, mesh) =
        (dots().vertex::<Dot>().build(&gpu, target.layout())?, Mesh::new(&gpu, &mesh)?);
    assert_eq!(draw(&target, |pass| _ = pass.bind(&pipeline).draw(&mesh))?, [NONE; 4]);
    Ok(())
}

#[test]
fn a_large_upload_is_staged_within_a_bound() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let words = (100 << 20) / 4;
    let mut data = vec![0u32; words];
    let marks = || (0..words).step_by(999_983).chain([words - 1]);
    marks().for_each(|at| data[at] = at as u32 + 1);
    let buffer = Buffer::new(&gpu, STORAGE, &data)?;
    assert!(gpu.memory().scratch <= 68 << 20, "{:?}", gpu.memory());
    for at in marks() {
        let word = gpu.run(|commands| commands.read_buffer(buffer.slice(at..=at)?))?;
        assert_eq!(word.wait()?, [at as u32 + 1]);
    }
    Ok(())
}

#[test]
fn what_is_dropped_lasts_as_long_as_work_may_use_it_and_no_longer() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let held = || gpu.memory().used - gpu.memory().scratch;
    let buffer = Buffer::new(&gpu, STORAGE, &[5u32; 1000])?;
    let mut open = gpu.commands()?;
    let readback = open.read_buffer(&buffer)?;
    drop(buffer);
    let moment = gpu.now();
    // Later work that finishes first must not free it.
    gpu.run(|_| Ok(()))?;
    assert!(held() >= 4000 && !gpu.is_past(moment));
    gpu.wait(open.submit()?)?;
    assert!(held() == 0 && gpu.is_past(moment));
    assert_eq!(readback.wait()?, [5; 1000]);

    let idle = strip(&gpu)?;
    gpu.wait_idle()?;
    drop(idle);
    assert_eq!(held(), 0);
    Ok(())
}
