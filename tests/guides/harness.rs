//! What must fail a test does, and what must work anywhere does.

use std::{env, fs, io, thread};

use anyhow::Result;
use vck::{Picture, Tolerance, prelude::*};
use vck_harness::{Runner, assert_error, example_path, golden, has_validation, root};

use crate::play;

#[test]
fn a_wrong_picture_fails_the_golden_check() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("triangle.png");
    fs::copy(root().join("tests/golden/02_triangle.png"), &path)?;
    let right = play("02_triangle", "frame")?.picture;
    right.check_golden(&path, Tolerance::ANY_GPU)?;

    let changed = |pixel: &dyn Fn(UVec2) -> [u8; 4]| Picture::from_fn(right.size, pixel);
    let upside_down = changed(&|at| right.pixel(at.x, 269 - at.y));
    let shifted = changed(&|at| right.pixel(at.x.saturating_sub(3), at.y));
    let red_for_blue = changed(&|at| [2, 1, 0, 3].map(|channel| right.pixel(at.x, at.y)[channel]));
    for wrong in [upside_down, shifted, red_for_blue] {
        assert_error(wrong.check_golden(&path, Tolerance::ANY_GPU), &["pixels are off"]);
        assert_eq!(Picture::load(path.with_extension("new.png"))?, wrong);
    }
    Ok(())
}

/// The program for the test below, which runs it as a process of its own.
#[test]
#[ignore = "run by a_validation_error_fails_the_run"]
fn fills_a_buffer_twice_with_raw_calls() -> Result<()> {
    let Ok(barrier) = env::var("BARRIER") else { return Ok(()) };
    let app = App::new("Hazard")?;
    let buffer = Buffer::<u32>::zeroed(&app.gpu(), vk::BufferUsageFlags::STORAGE_BUFFER, 4)?;
    // SAFETY: the range is inside the buffer. Without a barrier, only the value is undefined.
    let fill = |device: &vck::ash::Device, commands| unsafe {
        device.cmd_fill_buffer(commands, buffer.handle(), 0, 16, 1);
    };
    app.run(|frame| {
        frame.raw(fill);
        match barrier.as_str() {
            "yes" => frame.raw(fill),
            _ => fill(frame.gpu().device(), frame.handle()),
        }
        frame.render(Vec4::ONE, |_| {})
    })
}

#[test]
fn a_validation_error_fails_the_run() -> Result<()> {
    let run = |barrier| {
        let program = Runner::program(&env::current_exe()?)?.env("BARRIER", barrier);
        program.args(["--ignored", "--nocapture", "fills_a_buffer_twice"]).run()
    };
    run("yes")?;
    if has_validation() {
        assert_error(run("no"), &["validation failed", "vkCmdFillBuffer"]);
    }
    Ok(())
}

#[test]
fn a_built_example_runs_when_copied_elsewhere() -> Result<()> {
    let (built, folder) = (example_path("06_flat_plane")?, tempfile::tempdir()?);
    let copy = folder.path().join(built.file_name().unwrap());
    fs::copy(&built, &copy)?;
    let mut runner = Runner::program(&copy)?.env("VCK_CACHE", "off").env("VCK_HOT_RELOAD", "0");
    // A process that another test was starting during the copy may hold it open for a moment.
    let busy = |error: &anyhow::Error| {
        error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::ExecutableFileBusy)
    };
    let run = loop {
        match runner.run() {
            Err(error) if busy(&error) => thread::yield_now(),
            run => break run?,
        }
    };
    golden("06_flat_plane", &run.picture)
}
