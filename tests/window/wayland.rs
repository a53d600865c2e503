//! Windows on Wayland, which gives no size and never says that a swapchain is out of date.

use anyhow::Result;
use vck::{Event, Tolerance, glfw::Platform, prelude::*};

use crate::{
    desktop::{Desktop, on, wait_for, xdotool},
    rig::{Rig, SIZE, headless, photographed, windowed},
    scene::Scene,
};

const OUTPUT: UVec2 = uvec2(640, 480);

#[test]
fn a_window_runs_and_resizes() -> Result<()> {
    on(
        || Desktop::wayland(1),
        || {
            let mut rig = Rig::new(&photographed(windowed()))?;
            assert_eq!(rig.window.glfw().unwrap().glfw.get_platform(), Platform::Wayland);
            rig.until_size(SIZE)?;
            for step in 0..30 {
                let size = uvec2(101 + 7 * step, 230 - 5 * step);
                rig.window.set_size(size);
                rig.until_size(size)?;
            }
            rig.window.set_fullscreen(true);
            rig.until_size(OUTPUT)?;
            rig.window.set_fullscreen(false);
            let size = uvec2(304, 85);
            rig.until_size(size)?;

            let picture = |mut rig: Rig| {
                let scene = Scene::new(&rig)?;
                rig.frame(|frame| scene.draw_still(frame))?;
                rig.screenshot()
            };
            let shown = picture(rig)?;
            let stand_in = Rig::new(&photographed(Settings { size: Some(size), ..headless() }))?;
            shown.compare(&picture(stand_in)?, Tolerance::EXACT)
        },
    )
}

#[test]
fn sizes_and_the_cursor_are_in_pixels_at_twice_the_scale() -> Result<()> {
    on(
        || Desktop::wayland(2),
        || {
            let mut rig = Rig::new(&windowed())?;
            rig.until_event(&Event::Scale(2.0))?;
            rig.until_size(SIZE)?;
            assert_eq!(rig.window.scale(), 2.0);
            assert_eq!(rig.window.glfw().unwrap().get_size(), (80, 60));

            // The window now lies exactly over Weston's own, which xdotool can reach.
            rig.window.set_fullscreen(true);
            rig.until_size(OUTPUT)?;
            wait_for("the cursor", || {
                // Weston learns where the pointer is only as it comes in from outside.
                xdotool("mousemove 0 0")?;
                xdotool("getactivewindow mousemove --window %1 290 190 mousemove_relative 10 10")?;
                // On a busy machine Weston passes it on some frames later.
                let cursors: Result<Vec<_>> = (0..20).map(|_| Ok(rig.step()?.cursor())).collect();
                Ok(cursors?.last() == Some(&Some(vec2(300.0, 200.0))))
            })?;
            xdotool("click 1")?;
            rig.until_event(&Event::Button(MouseButton::Left, false))?;
            // The click may bring the focus, and the first position after that is not motion.
            xdotool("mousemove_relative 2 0")?;
            rig.until("a nudge", |frame| frame.input().cursor() == Some(vec2(302.0, 200.0)))?;
            xdotool("mousemove_relative 40 20")?;
            let moved = rig.until("motion", |frame| frame.input().motion() != Vec2::ZERO)?;
            assert_eq!(
                (moved.cursor(), moved.motion()),
                (Some(vec2(342.0, 220.0)), vec2(40.0, 20.0))
            );
            rig.swapchain.finish()
        },
    )
}
