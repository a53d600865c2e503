//! Leaving in the middle of a frame.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use anyhow::{Result, bail};
use vck::{GpuInfo, prelude::*};
use vck_harness::assert_error;

use crate::{fixtures::*, interposer::watch, open};

/// Where a frame may end.
const PLACES: [&str; 5] = ["frame", "compute", "pass", "part", "scope"];

/// Calls `leave` at one place in the third frame, with earlier frames in flight.
fn leave_at(
    gpu: &mut Option<Gpu>,
    entry: vck::ash::Entry,
    place: &str,
    leave: fn() -> Result<()>,
) -> Result<()> {
    let settings = Settings { size: Some(uvec2(8, 8)), frames: Some(5), ..vck_harness::settings() };
    let app = App::with_gpu(settings, GpuInfo { entry: Some(entry), ..GpuInfo::default() })?;
    let gpu = &*gpu.insert(app.gpu());
    gpu.set_profiling(true);
    let (painter, doubler, mut number) =
        (bars().build(gpu, app.target_layout())?, doubler(gpu)?, 0);
    app.run(|frame| {
        number += 1;
        let reach = |here| if number == 3 && here == place { leave() } else { Ok(()) };
        let (numbers, target) = (Buffer::new(gpu, STORAGE, &[1u32])?, frame.target());
        let _readback = frame.read_buffer(&numbers)?;
        reach("frame")?;
        frame.compute("double", |pass| {
            pass.bind(&doubler).set("numbers", &numbers).dispatch([1, 1, 1]);
            reach("compute")
        })?;
        frame.render(Vec4::ZERO, |pass| {
            Bar::new(0..4, RED).draw(pass.bind(&painter));
            reach("pass")
        })?;
        frame.scope("outer", |commands| {
            commands.parallel_pass(target.pass("parts", Load::Keep), 2, |parts| {
                Bar::new(0..4, RED).draw(parts[0].bind(&painter));
                reach("part")
            })?;
            reach("scope")
        })
    })
}

/// Leaves at each place. The GPU must still work afterwards, and then close with nothing left over.
fn leave_everywhere(
    leave: fn() -> Result<()>,
    check: fn(std::thread::Result<Result<()>>),
) -> Result<()> {
    for place in PLACES {
        let (result, log) = watch(
            |_| None,
            |entry| {
                let mut gpu = None;
                check(catch_unwind(AssertUnwindSafe(|| leave_at(&mut gpu, entry, place, leave))));
                crate::program::run(&gpu.unwrap())
            },
        );
        result?;
        assert!(log.leaked.is_empty(), "leaving the {place} leaks {:?}", log.leaked);
    }
    Ok(())
}

/// Unwinds as a panic does, without the message.
fn panic() -> Result<()> {
    resume_unwind(Box::new("on purpose"))
}

#[test]
fn an_early_return_tears_down_cleanly() -> Result<()> {
    leave_everywhere(|| bail!("on purpose"), |ended| assert_error(ended.unwrap(), &["on purpose"]))
}

#[test]
fn a_panic_tears_down_cleanly() -> Result<()> {
    leave_everywhere(panic, |ended| {
        assert_eq!(ended.unwrap_err().downcast_ref(), Some(&"on purpose"))
    })
}

#[test]
fn commands_that_a_panic_went_through_are_refused() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (target, mut commands) = (strip(&gpu)?, gpu.commands()?);
    let pass =
        AssertUnwindSafe(|| commands.pass(target.pass("cut short", Vec4::ZERO), |_| panic()));
    assert!(catch_unwind(pass).is_err());
    commands.clear_image(target.color(), Vec4::ONE)?;
    assert_error(commands.submit(), &["a panic"]);
    gpu.wait_idle()
}

#[test]
fn a_lease_whose_end_cannot_be_submitted_frees_nothing_early() -> Result<()> {
    // The uploads, the program's own buffer, and then the lease.
    let rule = |call: crate::interposer::Call| {
        (call.name == "vkQueueSubmit2" && call.nth == 2)
            .then_some(vk::Result::ERROR_OUT_OF_HOST_MEMORY)
    };
    let (result, log) = watch(rule, |entry| {
        let gpu = open(&vck_harness::settings(), entry)?;
        let (device, numbers) = (gpu.device(), Buffer::new(&gpu, STORAGE, &[1u32])?);
        // SAFETY: one buffer is begun, lent, ended and submitted, and its pool outlives the work.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family());
            let pool = vck::Owned::new(&gpu, device.create_command_pool(&info, None)?);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle());
            let buffer = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            device.begin_command_buffer(buffer, &Default::default())?;
            let lease = gpu.record_into(buffer, |commands| {
                let doubler = doubler(&gpu)?;
                commands.compute("lent", |pass| {
                    _ = pass.bind(&doubler).set("numbers", &numbers).dispatch([1, 1, 1])
                })
            })?;
            device.end_command_buffer(buffer)?;
            let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(buffer)];
            let batch = vk::SubmitInfo2::default().command_buffer_infos(&buffers);
            gpu.with_queue(|queue| device.queue_submit2(queue, &[batch], vk::Fence::null()))??;
            drop((pool, lease));
        }
        numbers.read()
    });
    assert_eq!(result?, [3]);
    assert!(log.injected.len() == 1 && log.leaked.is_empty(), "{:?}", log.leaked);
    Ok(())
}
