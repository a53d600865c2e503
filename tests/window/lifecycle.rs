//! Opening, minimising, closing and dropping a window.

use std::{
    any::Any,
    time::{Duration, Instant},
};

use anyhow::Result;
use vck::{Error, Event, GpuInfo, Swapchain, prelude::*};
use vck_harness::assert_error;

use crate::{
    desktop::{CLOSE_KEY, alone, on_x11, wait_for, xdotool},
    interposer::{Call, watch},
    rig::{Rig, SIZE, clear, headless, windowed},
};

#[cfg(target_os = "linux")]
#[test]
fn no_display_is_a_distinct_error() -> Result<()> {
    alone(|| {
        let error = App::with(windowed()).err().expect("there is no display");
        assert!(matches!(error.downcast_ref(), Some(Error::NoDisplay(_))), "{error:#}");
        assert_error(Err::<(), _>(error), &["VCK_HEADLESS=1", "DISPLAY"]);
        Ok(())
    })
}

#[test]
fn mistakes_in_opening_are_errors() -> Result<()> {
    on_x11(|| {
        let sized = |x, y| Window::new(&Settings { size: Some(uvec2(x, y)), ..windowed() });
        assert_error(sized(0, 5), &["`size`", "0x5"]);
        assert_error(sized(40_000, 5), &["`size`", "32767"]);
        let window = Window::new(&windowed())?;
        let elsewhere = std::thread::spawn(|| Window::new(&windowed()).map(drop));
        assert_error(elsewhere.join().unwrap(), &["thread"]);
        let swapchain = Swapchain::new(&vck_harness::gpu()?, &window, &windowed());
        assert_error(swapchain, &["without a window"]);
        assert_error(Rig::new(&Settings { msaa: 3, ..headless() }), &["`msaa` cannot be 3", "1, "]);
        Ok(())
    })
}

/// Minimises the window, and gives its id.
fn minimise(rig: &mut Rig) -> Result<String> {
    let id = xdotool("getactivewindow")?;
    xdotool(&format!("windowminimize {id}"))?;
    wait_for("no size", || rig.try_frame(clear).map(|_| rig.window.size() == UVec2::ZERO))?;
    Ok(id)
}

#[test]
fn a_minimised_window_rests_comes_back_and_closes() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::focused(&windowed())?;
        rig.abandon_frame()?;
        let id = minimise(&mut rig)?;
        let (start, mut polls) = (Instant::now(), 0);
        while start.elapsed() < Duration::from_millis(600) {
            assert!(rig.try_frame(clear)?.is_none(), "a frame was drawn while minimised");
            polls += 1;
        }
        assert!(polls < 20, "{polls} polls is a busy loop");

        xdotool(&format!("windowactivate --sync {id}"))?;
        rig.frame(|frame| {
            assert_eq!((frame.size(), frame.dt()), (SIZE, 0.25));
            clear(frame)
        })?;

        minimise(&mut rig)?;
        xdotool(&format!("key {CLOSE_KEY}"))?;
        let Rig { scheduler, swapchain, window, .. } = &mut rig;
        window.run(|window| scheduler.frame(window, swapchain).map(drop))?;
        swapchain.finish()
    })
}

#[test]
fn the_last_frame_sees_the_request_to_close() -> Result<()> {
    on_x11(|| {
        let mut last = Vec::new();
        App::with(windowed())?.run(|frame| {
            last = frame.input().events().to_vec();
            if last.contains(&Event::Focus(true)) && frame.window().is_open() {
                xdotool(&format!("key {CLOSE_KEY}"))?;
            }
            clear(frame)
        })?;
        assert!(last.contains(&Event::Close), "{last:?}");
        Ok(())
    })
}

#[test]
fn escape_closes_unless_told_not_to() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::focused(&windowed())?;
        rig.window.set_escape_closes(false);
        assert!(rig.after("key Escape")?.pressed(Key::Escape) && rig.window.is_open());
        rig.step()?;
        rig.window.set_escape_closes(true);
        assert!(rig.window.poll());
        rig.after("key Escape")?;
        assert!(!rig.window.poll());
        Ok(())
    })
}

#[test]
fn the_parts_can_be_dropped_in_any_order() -> Result<()> {
    on_x11(|| {
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let program = |entry| {
                let mut rig =
                    Rig::with(&windowed(), GpuInfo { entry: Some(entry), ..GpuInfo::default() })?;
                rig.step()?;
                // It outlives them all, with a frame still in flight.
                let target = rig.frame(|frame| clear(frame).map(|()| frame.target()))?;
                let Rig { scheduler, swapchain, gpu, window } = rig;
                let mut parts: [Option<Box<dyn Any>>; 3] = [
                    Some(Box::new(window)),
                    Some(Box::new(swapchain)),
                    Some(Box::new((gpu, scheduler))),
                ];
                order.into_iter().for_each(|index| parts[index] = None);
                target.color().gpu().check()
            };
            let (outcome, log) = watch(|_| None, program);
            outcome?;
            assert_eq!(log.leaked, [].into(), "in the order {order:?}");
        }
        Ok(())
    })
}

#[test]
fn a_window_that_never_gets_an_image_holds_its_memory_and_closes() -> Result<()> {
    on_x11(|| {
        for fault in [vk::Result::TIMEOUT, vk::Result::ERROR_OUT_OF_DATE_KHR] {
            let program = |entry| {
                let info = GpuInfo { entry: Some(entry), ..GpuInfo::default() };
                let mut rig = Rig::with(&windowed(), info)?;
                for _ in 0..40 {
                    assert!(rig.try_frame(clear)?.is_none());
                    // Not `wait_idle`, which would submit what the loop has left pending.
                    // SAFETY: no other thread uses the device.
                    unsafe { rig.gpu.device().device_wait_idle() }?;
                }
                assert!(rig.gpu.memory().allocations <= 6, "{:?}", rig.gpu.memory());
                xdotool(&format!("key {CLOSE_KEY}"))?;
                wait_for("the end", || rig.try_frame(clear).map(|_| !rig.window.is_open()))
            };
            let never = move |call: Call| (call.name == "vkAcquireNextImageKHR").then_some(fault);
            let (outcome, log) = watch(never, program);
            outcome?;
            assert_eq!(log.leaked, [].into());
        }
        Ok(())
    })
}
