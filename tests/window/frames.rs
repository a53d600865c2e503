//! Presenting: modes, frames in flight, and frames that draw nothing or end early.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, bail};
use vck::{GpuInfo, prelude::*};
use vck_harness::assert_error;

use crate::{
    desktop::on_x11,
    interposer::watch,
    rig::{Rig, clear, headless, photographed, windowed},
};

#[test]
fn every_present_mode_runs_or_falls_back() -> Result<()> {
    use vk::PresentModeKHR as Mode;
    on_x11(|| {
        let mut rig = Rig::new(&Settings { present_mode: Mode::MAILBOX, ..windowed() })?;
        rig.step()?;
        let never_offered = Mode::SHARED_DEMAND_REFRESH;
        for mode in [Mode::IMMEDIATE, Mode::FIFO, Mode::FIFO_RELAXED, never_offered, Mode::MAILBOX]
        {
            let old = rig.swapchain.handle();
            rig.step()?;
            rig.swapchain.set_present_mode(mode);
            rig.step()?;
            let new = rig.swapchain.handle();
            assert_ne!(new, old);
            for _ in 0..6 {
                rig.swapchain.set_present_mode(mode);
                rig.step()?;
            }
            assert_eq!(rig.swapchain.handle(), new, "the same mode again changes nothing");
        }
        rig.swapchain.finish()
    })
}

#[test]
fn readbacks_arrive_after_one_to_four_frames_in_flight() -> Result<()> {
    on_x11(|| {
        for frames_in_flight in 1..=4 {
            let mut rig = Rig::new(&Settings { frames_in_flight, ..windowed() })?;
            let mut readbacks: Vec<Readback<u32>> = Vec::new();
            for number in 0..10_u32 {
                rig.frame(|frame| {
                    let arrived = readbacks.iter().filter_map(|it| Some(it.get(frame)?[0]));
                    let due = 0..(number + 1).saturating_sub(frames_in_flight);
                    assert_eq!(arrived.collect::<Vec<_>>(), due.collect::<Vec<_>>());
                    let staged = frame.scratch(&[number])?;
                    readbacks.push(frame.read_buffer(staged)?);
                    clear(frame)
                })?;
            }
            rig.swapchain.finish()?;
        }
        Ok(())
    })
}

#[test]
fn a_frame_that_draws_nothing_is_black() -> Result<()> {
    on_x11(|| {
        for settings in [windowed(), headless()] {
            for keeps in [false, true] {
                let mut rig = Rig::new(&photographed(settings.clone()))?;
                (0..5).try_for_each(|_| rig.step().map(drop))?;
                rig.frame(|frame| if keeps { frame.render(Load::Keep, |_| {}) } else { Ok(()) })?;
                assert!(rig.screenshot()?.pixels.iter().all(|pixel| *pixel == [0, 0, 0, 255]));
            }
        }
        Ok(())
    })
}

#[test]
fn a_target_serves_only_its_own_frame() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::new(&windowed())?;
        let stale = rig.frame(|frame| clear(frame).map(|()| frame.target()))?;
        rig.window.set_size(uvec2(50, 50));
        rig.until_size(uvec2(50, 50))?;
        let late = rig.frame(|frame| Ok(frame.pass(stale.pass("late", Vec4::W), |_| {})))?;
        assert_error(late, &["only in the frame that acquired it"]);
        rig.swapchain.finish()
    })
}

#[test]
fn an_error_or_a_panic_in_a_frame_tears_down_cleanly() -> Result<()> {
    on_x11(|| {
        for (panics, last_frame) in [(false, 0), (false, 3), (true, 0), (true, 3)] {
            let program = |entry| {
                let info = GpuInfo { entry: Some(entry), ..GpuInfo::default() };
                App::with_gpu(windowed(), info)?.run(|frame| {
                    let ends = frame.clock().frame() == last_frame;
                    frame.render(Vec4::ONE, |_| assert!(!(ends && panics)))?;
                    if ends { bail!("stopped early") } else { Ok(()) }
                })
            };
            let (outcome, log) =
                watch(|_| None, |entry| catch_unwind(AssertUnwindSafe(|| program(entry))));
            assert_eq!(log.leaked, [].into());
            assert_eq!(outcome.is_err(), panics);
            outcome.into_iter().for_each(|outcome| assert_error(outcome, &["stopped early"]));
        }
        Ok(())
    })
}

#[test]
fn frames_can_be_dropped_any_number_of_times() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::new(&photographed(windowed()))?;
        for dropped in [1, 0, 10, 2] {
            rig.step()?;
            (0..dropped).try_for_each(|_| rig.abandon_frame().map(drop))?;
        }
        assert_eq!(rig.screenshot()?.pixel(5, 5), [0x20, 0x40, 0xa0, 255]);
        Ok(())
    })
}
