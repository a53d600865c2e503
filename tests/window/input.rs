//! Keys, buttons, the cursor and the clipboard.

use anyhow::{Context, Result};
use vck::{
    Event,
    glfw::{self, CursorMode, StandardCursor},
    prelude::*,
};

use crate::{
    desktop::{on_x11, xdotool},
    rig::{Rig, headless, windowed},
};

/// Held, pressed and released.
macro_rules! state {
    ($input:expr, $switch:expr) => {{
        let input = &$input;
        [input.held($switch), input.pressed($switch), input.released($switch)].map(u8::from)
    }};
}

#[test]
fn keys_are_held_pressed_and_released() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::focused(&windowed())?;
        assert_eq!(state!(rig.after("keydown w")?, Key::W), [1, 1, 0]);
        assert_eq!(state!(rig.step()?, Key::W), [1, 0, 0]);
        let both = rig.after("keydown Control_L")?;
        assert_eq!([state!(both, Key::W), state!(both, Key::LeftControl)], [[1, 0, 0], [1, 1, 0]]);
        assert_eq!(both.axis(Key::S, Key::W), 1.0);
        assert_eq!(state!(rig.after("keyup w keyup Control_L")?, Key::W), [0, 0, 1]);
        assert_eq!(state!(rig.step()?, Key::W), [0, 0, 0]);

        let tap = rig.after("key space")?;
        assert_eq!(state!(tap, Key::Space), [0, 1, 1]);
        let in_order =
            [Event::Key(Key::Space, true), Event::Text(' '), Event::Key(Key::Space, false)];
        assert_eq!(tap.events(), in_order);

        assert_eq!(rig.after("type Hi,vck!")?.text(), "Hi,vck!");
        assert_eq!(rig.step()?.text(), "");

        rig.after("keydown a")?;
        assert_eq!(state!(rig.until_event(&Event::KeyRepeat(Key::A))?, Key::A), [1, 0, 0]);

        // Another window takes the keyboard, and with it the key's release.
        let _other = Window::new(&windowed())?;
        assert_eq!(state!(rig.until_event(&Event::Focus(false))?, Key::A), [0, 0, 1]);
        Ok(())
    })
}

#[test]
fn the_mouse_moves_clicks_scrolls_and_drags() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::focused(&windowed())?;
        let place = |input: Input| (input.cursor(), input.motion());
        assert_eq!(place(rig.step()?), (None, Vec2::ZERO));
        let entered = rig.after("mousemove --window WINDOW 30 40")?;
        assert_eq!(place(entered), (Some(vec2(30.0, 40.0)), Vec2::ZERO));
        let moved = rig.after("mousemove_relative 5 1 mousemove_relative -- 2 -4")?;
        assert_eq!(place(moved), (Some(vec2(37.0, 37.0)), vec2(7.0, -3.0)));
        assert_eq!(place(rig.after("mousemove 0 0")?), (None, Vec2::ZERO));
        let elsewhere = rig.after("mousemove --window WINDOW 150 100")?;
        assert_eq!(place(elsewhere), (Some(vec2(150.0, 100.0)), Vec2::ZERO));

        assert_eq!(state!(rig.after("click 3")?, MouseButton::Right), [0, 1, 1]);
        assert_eq!(rig.after("click 4 click 4 click 4 click 5")?.scroll(), vec2(0.0, 2.0));
        assert_eq!(rig.step()?.scroll(), Vec2::ZERO);

        assert_eq!(state!(rig.after("mousedown 1")?, MouseButton::Left), [1, 1, 0]);
        let past_the_edge = rig.after("mousemove_relative 40 0")?;
        assert_eq!(state!(past_the_edge, MouseButton::Left), [1, 0, 0]);
        assert_eq!(place(past_the_edge), (Some(vec2(190.0, 100.0)), vec2(40.0, 0.0)));
        let dropped = rig.after("mouseup 1")?;
        assert_eq!((state!(dropped, MouseButton::Left), dropped.cursor()), ([0, 0, 1], None));
        Ok(())
    })
}

#[test]
fn a_locked_cursor_moves_without_bounds_or_jumps() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::focused(&windowed())?;
        rig.after("mousemove --window WINDOW 10 20")?;
        for _ in 0..2 {
            rig.window.lock_cursor(true);
            assert_eq!(rig.window.glfw().unwrap().get_cursor_mode(), CursorMode::Disabled);
            let captured = rig.after("sleep 0")?;
            assert_eq!((captured.cursor(), captured.motion()), (None, Vec2::ZERO));
            assert!(rig.after("mousemove_relative 1 0")?.motion().length() <= 1.0);
            for _ in 0..5 {
                let moved = rig.after("mousemove_relative -- 300 -7")?;
                assert_eq!((moved.cursor(), moved.motion()), (None, vec2(300.0, -7.0)));
            }
            rig.window.lock_cursor(false);
            let freed = rig.after("sleep 0")?;
            assert_eq!((freed.cursor(), freed.motion()), (Some(vec2(10.0, 20.0)), Vec2::ZERO));
        }
        Ok(())
    })
}

#[test]
fn the_clipboard_title_and_cursor_shape_reach_the_desktop() -> Result<()> {
    on_x11(|| {
        let mut rig = Rig::focused(&windowed())?;
        rig.window.set_title("nul\0 and é");
        rig.after("sleep 0")?;
        assert_eq!(xdotool("getactivewindow getwindowname")?, "nul and é");

        assert_eq!(rig.window.clipboard(), "");
        rig.window.set_clipboard("naïve\0\n世界");
        assert_eq!(Window::new(&windowed())?.clipboard(), "naïve\n世界");

        rig.window.set_cursor_shape(StandardCursor::IBeam);
        assert_eq!(rig.window.cursor_shape(), StandardCursor::IBeam);
        assert!(rig.window.glfw().unwrap().set_cursor(None).is_some());
        Ok(())
    })
}

#[cfg(unix)]
#[test]
fn a_dropped_file_may_have_any_name() -> Result<()> {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    on_x11(|| {
        let mut rig = Rig::new(&windowed())?;
        let window = glfw::Context::window_ptr(&*rig.window.glfw().context("headless")?);
        let latin_1 = c"/tmp/caf\xe9.glb";
        // SAFETY: calls the window's own callback as GLFW does.
        unsafe {
            let on_drop = glfw::ffi::glfwSetDropCallback(window, None).context("no callback")?;
            on_drop(window, 1, [latin_1.as_ptr()].as_mut_ptr());
        }
        let dropped = Event::FileDrop(OsStr::from_bytes(latin_1.to_bytes()).into());
        assert!(rig.step()?.events().contains(&dropped));
        Ok(())
    })
}

#[test]
fn a_claim_hides_one_device_for_one_frame() -> Result<()> {
    let busy = "cursor 3 4\nmotion 1 2\nscroll 0 1\nbutton left down\nkey w down\ntext \"w\"\n";
    let file = crate::replay::file(&format!("{busy}frame\n{busy}key escape down\nframes 3"))?;
    let mut rig = Rig::new(&Settings { replay: Some(file.path().into()), ..headless() })?;
    let pointer = |input: &Input| {
        (state!(input, MouseButton::Left), input.cursor(), input.motion(), input.scroll())
    };

    let events = rig.step()?.events().to_vec();
    rig.window.claim_pointer();
    let input = rig.window.input();
    assert_eq!(pointer(input), ([0; 3], None, Vec2::ZERO, Vec2::ZERO));
    assert_eq!((state!(input, Key::W), input.text(), input.events()), ([1, 1, 0], "w", &*events));

    rig.step()?;
    assert!(!rig.window.is_open());
    rig.window.claim_keyboard();
    assert!(rig.window.is_open(), "Escape is claimed");
    let input = rig.window.input();
    assert_eq!(pointer(input), ([1, 0, 0], Some(vec2(3.0, 4.0)), vec2(1.0, 2.0), Vec2::Y));
    assert_eq!(
        (state!(input, Key::W), input.axis(Key::S, Key::W), input.text()),
        ([0; 3], 0.0, "")
    );

    assert_eq!(state!(rig.step()?, Key::W), [1, 0, 0]);
    assert!(rig.window.is_open(), "a held Escape is not a press");
    Ok(())
}

#[test]
fn a_headless_window_remembers_what_it_is_told() -> Result<()> {
    let mut window = Window::new(&Settings { fullscreen: true, ..headless() })?;
    window.set_clipboard("text");
    window.lock_cursor(true);
    window.set_size(uvec2(7, 0));
    assert_eq!((window.clipboard().as_str(), window.size()), ("text", uvec2(7, 1)));
    assert!(window.is_fullscreen() && window.is_cursor_locked() && window.glfw().is_none());
    Ok(())
}
