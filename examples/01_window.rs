//! A window whose colour drifts from night to day, and a first look at input.

// --8<-- [start:open]
use vck::prelude::*;

fn main() -> anyhow::Result<()> {
    let app = App::new("Window")?;
    println!("Drawing with {}", app.gpu().name());
    // --8<-- [end:open]

    // --8<-- [start:loop]
    app.run(|frame| {
        if frame.input().pressed(Key::F11) {
            let window = frame.window();
            window.set_fullscreen(!window.is_fullscreen());
        }

        let daylight = 0.5 - 0.5 * frame.time().cos();
        let sky = srgb(0x1b2a52).lerp(srgb(0x7fb8e6), daylight);
        let color = if frame.input().held(MouseButton::Left) { srgb(0xf29e4c) } else { sky };
        frame.render(color, |_pass| {})
    })
}
// --8<-- [end:loop]
