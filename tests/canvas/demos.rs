//! The examples of these recipes, as programs.

use anyhow::Result;
use vck_harness::{Runner, assert_pixel, golden};

#[test]
fn sprites() -> Result<()> {
    golden("sprites", &Runner::example("sprites")?.run()?.picture)
}

#[test]
fn debug_lines() -> Result<()> {
    // GPUs differ on the pixels of a line, so this counts colours instead of comparing places.
    let picture = Runner::example("debug_lines")?.env("VCK_MSAA", "1").run()?.picture;
    for color in [0xffc857, 0x5ac8a0, 0xf58ad0, 0xff0000, 0x00ff00, 0x0000ff_u32] {
        let near = |pixel: &&[u8; 4]| {
            pixel.iter().zip(&color.to_be_bytes()[1..]).all(|(a, b)| a.abs_diff(*b) <= 2)
        };
        assert!(picture.pixels.iter().filter(near).count() > 25, "too little of {color:06x}");
    }
    Ok(())
}

#[test]
fn ui() -> Result<()> {
    // The panel's figures differ from run to run, so there is no golden.
    let picture = Runner::example("ui")?.frames(20).run()?.picture;
    assert_pixel(&picture, [160, 106], [27, 27, 27], 1);
    assert_pixel(&picture, [2, 268], [0x12, 0x15, 0x1c], 1);
    Ok(())
}

#[test]
fn text() -> Result<()> {
    golden("text", &Runner::example("text")?.run()?.picture)
}

#[test]
fn breakout_is_won_by_its_replay() -> Result<()> {
    let replay = include_str!("../../examples/breakout/win.replay");
    let run = Runner::example("breakout")?.replay(replay)?.run()?;
    assert_eq!(run.stdout.trim(), "won with 1000 points");
    golden("breakout", &run.picture)
}

#[test]
fn breakout_can_be_paused_lost_and_begun_again() -> Result<()> {
    // Each serve is from the right wall, and the paddle then goes to the left one.
    let miss = "key Right down\nframes 5 0.25\nkey Right up\nkey Space tap\nkey Left down\nframes 9 0.25\nkey Left up\n";
    let play = |replay: &str| Runner::example("breakout")?.replay(replay)?.run();
    let lost = play(&format!("{}frames 3 0.25\nkey Space tap\nframe", miss.repeat(3)))?;
    assert!(lost.stdout.starts_with("lost with"), "{}", lost.stdout);
    let paused = play(
        "key P tap\nframe\nkey Space tap\nkey Left down\nframe 0.25\nkey Left up\nkey P tap\nframe",
    )?;
    // Both end on a game that has not begun.
    lost.picture.compare(&paused.picture, vck::Tolerance::EXACT)
}
