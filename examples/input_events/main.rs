//! Prints each event that a window gets. F1 locks the cursor, and F11 covers the screen.

use std::io::{Write, stdout};

use vck::{Event, prelude::*};

fn main() -> anyhow::Result<()> {
    let mut glow = 0.0_f32;
    App::new("Input events")?.run(|frame| {
        let (number, input) = (frame.clock().frame(), frame.input());
        for event in input.events() {
            writeln!(stdout(), "{number:>6}  {event:?}")?;
        }

        let flash = |event: &Event| matches!(event, Event::Key(_, true) | Event::Button(_, true));
        let fade = (-6.0 * frame.dt()).exp();
        glow = if input.events().iter().any(flash) { 1.0 } else { glow * fade };

        let (lock, fullscreen) = (input.pressed(Key::F1), input.pressed(Key::F11));
        let window = frame.window();
        if lock {
            window.lock_cursor(!window.is_cursor_locked());
        }
        if fullscreen {
            window.set_fullscreen(!window.is_fullscreen());
        }
        frame.render(srgb(0x14171f).lerp(srgb(0x2f5d8a), glow), |_pass| {})
    })
}
