//! Resizing, fullscreen and HiDPI on X11.

use std::{cell::RefCell, process::Command, rc::Rc, thread, time::Duration};

use anyhow::{Result, bail};
use vck::{Event, Tolerance, glfw::Action, prelude::*};
use vck_harness::assert_error;

use crate::{
    desktop::{SCREEN, on_x11, output_of, wait_for, xdotool},
    fences,
    interposer::{Call, watch},
    rig::{Rig, SIZE, clear, headless, photographed, windowed},
    scene::Scene,
};

/// Resizes a window 200 times while it draws, and checks what the kit asks of Vulkan meanwhile.
fn storm(present_fences: bool) -> Result<()> {
    let calls = Rc::new(RefCell::new(Vec::new()));
    let noted = calls.clone();
    let note = move |call: Call| {
        noted.borrow_mut().push(call.name);
        None
    };
    let (outcome, log) = watch(note, |entry| {
        let mut rig = Rig::with(&windowed(), fences::gpu_info(entry, present_fences))?;
        if !fences::are_as_wanted(&rig.gpu, present_fences) {
            return anyhow::Ok(());
        }
        rig.until_event(&Event::Focus(true))?;
        let window = xdotool("getactivewindow")?;
        let before = rig.gpu.memory().allocations;
        calls.take();

        // Half race the frames from outside, and half come one to a frame.
        let mut random = fastrand::Rng::with_seed(1);
        let mut side = move || random.u32(20..300);
        let resize = |_| format!("windowsize {window} {} {} sleep 0.005 ", side(), side());
        let resizes: String = (0..100).map(resize).collect();
        let outside = thread::spawn(move || xdotool(&resizes));
        wait_for("the resizes", || rig.step().map(|_| outside.is_finished()))?;
        outside.join().expect("xdotool runs")?;
        for step in 0..100 {
            let size = uvec2(301 + step, 120 - step);
            rig.window.set_size(size);
            rig.until_size(size)?;
            let allocations = rig.gpu.memory().allocations;
            assert!(allocations <= before + 12, "{allocations} allocations, from {before}");
        }

        let calls = calls.take();
        let count = |name| calls.iter().filter(|call| **call == name).count();
        assert!((100..=400).contains(&count("vkCreateSwapchainKHR")));
        assert_eq!([count("vkDeviceWaitIdle"), count("vkQueueWaitIdle")], [0, 0]);
        assert_eq!(count("vkCreateFence") > 0, present_fences);
        rig.swapchain.finish()
    });
    assert_eq!(log.leaked, [].into());
    outcome
}

#[test]
fn quick_resizes_never_wait_for_the_device_with_present_fences() -> Result<()> {
    on_x11(|| storm(true))
}

#[test]
fn quick_resizes_never_wait_for_the_device_without_present_fences() -> Result<()> {
    on_x11(|| storm(false))
}

#[test]
fn a_resized_window_shows_exactly_the_headless_picture() -> Result<()> {
    on_x11(|| {
        let size = uvec2(333, 211);
        let picture = |settings| {
            let mut rig = Rig::new(&photographed(settings))?;
            let scene = Scene::new(&rig)?;
            rig.step()?;
            rig.window.set_size(size);
            rig.until_event(&Event::Resize(size))?;
            rig.frame(|frame| {
                assert_eq!(frame.target().depth().map(Image::size), Some(size));
                scene.draw_still(frame)
            })?;
            rig.screenshot()
        };
        let shown = picture(windowed())?;
        // Linear 0.5 is 188 when it is encoded just once.
        assert!(shown.pixel(79, 0)[0].abs_diff(187) <= 1, "{:?}", shown.pixel(79, 0));
        shown.compare(&picture(headless())?, Tolerance::EXACT)
    })
}

#[test]
fn dropped_frames_follow_the_size() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::new(&windowed())?;
        for size in [uvec2(90, 70), uvec2(200, 50)] {
            rig.abandon_frame()?;
            rig.window.set_size(size);
            wait_for("the new size", || Ok(rig.abandon_frame()? == Some(size)))?;
        }
        rig.step()?;
        rig.swapchain.finish()
    })
}

#[test]
fn fullscreen_covers_the_screen_and_comes_back() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::new(&Settings { fullscreen: true, ..windowed() })?;
        for _ in 0..2 {
            assert!(rig.window.is_fullscreen());
            rig.until_size(SCREEN)?;
            rig.window.set_fullscreen(false);
            rig.until_size(SIZE)?;
            assert!(!rig.window.is_fullscreen());
            rig.window.set_fullscreen(true);
        }
        rig.swapchain.finish()
    })
}

#[test]
fn hidpi_scales_the_default_size_and_leaves_pixels_alone() -> Result<()> {
    on_x11(|| {
        let property = ["-f", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi: 144"];
        output_of(Command::new("xprop").arg("-root").args(property))?;
        let mut rig = Rig::focused(&windowed())?;
        assert_eq!((rig.window.scale(), rig.window.size()), (1.5, SIZE));
        assert_eq!(rig.after("mousemove --window WINDOW 30 40")?.cursor(), Some(vec2(30.0, 40.0)));

        // With no window manager to shrink it, a window has the size that it asks for.
        let mut glfw = rig.window.glfw().unwrap().glfw.clone();
        glfw.window_hint(vck::glfw::WindowHint::Visible(false));
        assert_eq!(Window::new(&Settings { size: None, ..windowed() })?.size(), uvec2(1920, 1080));
        Ok(())
    })
}

/// Holds a poll up between a key's press and its release, as a dragged border does, with a resize
/// in between. `inside` runs in each frame that is drawn meanwhile.
fn hold_up_a_poll(inside: impl Fn() -> Result<()>) -> Result<u32> {
    let Rig { mut scheduler, mut swapchain, mut window, .. } = Rig::focused(&windowed())?;
    let held_up = Rc::new(std::cell::Cell::new(false));
    let flag = held_up.clone();
    window.glfw().unwrap().set_key_callback(move |_, _, _, action, _| {
        flag.set(action != Action::Release);
        thread::sleep(Duration::from_millis(30));
    });
    xdotool("keydown a getactivewindow windowsize --sync 300 200 keyup a")?;
    window.glfw().unwrap().get_size();
    let mut frames_inside = 0;
    window.run(|window| {
        let Some(mut frame) = scheduler.frame(window, &mut swapchain)? else { return Ok(()) };
        clear(&mut frame)?;
        if held_up.get() {
            assert_eq!(frame.size(), uvec2(300, 200));
            frames_inside += 1;
            inside()?;
        } else {
            frame.quit();
        }
        frame.present().map(drop)
    })?;
    swapchain.finish().map(|()| frames_inside)
}

#[test]
fn frames_are_drawn_while_a_poll_is_held_up() -> Result<()> {
    on_x11(|| {
        assert!(hold_up_a_poll(|| Ok(()))? > 0);
        assert_error(hold_up_a_poll(|| bail!("failed inside")), &["failed inside"]);
        let panic = std::panic::catch_unwind(|| hold_up_a_poll(|| panic!("inside"))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"inside"));
        Ok(())
    })
}
