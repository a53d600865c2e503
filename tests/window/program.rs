//! The order in which a `Program` is called.

use std::cell::{Cell, RefCell};

use anyhow::{Result, ensure};
use vck::prelude::*;
use vck_harness::assert_error;

use crate::rig::headless;

thread_local! {
    static CALLS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    static FAILING: Cell<&'static [&'static str]> = const { Cell::new(&[]) };
}

struct Spy;

fn called(step: &str, detail: String) -> Result<()> {
    CALLS.with_borrow_mut(|calls| calls.push(format!("{step}{detail}")));
    ensure!(!FAILING.get().contains(&step), "{step} failed");
    Ok(())
}

impl Program for Spy {
    fn init(_: &mut App) -> Result<Self> {
        called("init", String::new()).map(|()| Self)
    }

    fn input(&mut self, _: &mut Window) -> Result<()> {
        called("input", String::new())
    }

    fn update(&mut self, dt: f32) -> Result<()> {
        called("update", format!("({dt:.3})"))
    }

    fn render(&mut self, _: &mut Frame<'_>, alpha: f32) -> Result<()> {
        called("render", format!("({alpha:.1})"))
    }

    fn cleanup(self) -> Result<()> {
        called("cleanup", String::new())
    }
}

fn run(ups: u32, failing: &'static [&'static str]) -> (Result<()>, String) {
    FAILING.set(failing);
    let app = App::with(Settings { frames: Some(2), ups, ..headless() });
    (app.and_then(App::start::<Spy>), CALLS.take().join(" "))
}

#[test]
fn input_and_render_run_once_a_frame_and_update_as_is_due() -> Result<()> {
    let (outcome, calls) = run(30, &[]);
    assert_eq!(calls, "init input render(0.5) input update(0.033) render(0.0) cleanup");
    outcome?;
    let (outcome, calls) = run(100, &[]);
    let frames = "input update(0.010) render(0.7) input update(0.010) update(0.010) render(0.3)";
    assert_eq!(calls, format!("init {frames} cleanup"));
    outcome
}

#[test]
fn cleanup_follows_a_failure_and_the_first_error_is_kept() {
    let cases: [(&[&str], &str); 4] = [
        (&["init"], "init"),
        (&["input"], "init input cleanup"),
        (&["update", "cleanup"], "init input update(0.017) cleanup"),
        (&["render"], "init input update(0.017) render(0.0) cleanup"),
    ];
    for (failing, expected) in cases {
        let (outcome, calls) = run(60, failing);
        assert_eq!(calls, expected);
        assert_error(outcome, &[&format!("{} failed", failing[0])]);
    }
    assert_error(run(60, &["cleanup"]).0, &["cleanup failed"]);
}

#[test]
fn a_program_can_quit_and_its_last_frame_counts() -> Result<()> {
    let mut times = Vec::new();
    App::with(headless())?.run(|frame| {
        times.push(frame.time());
        if times.len() == 3 {
            frame.quit();
        }
        Ok(())
    })?;
    assert_eq!(times, [1.0 / 60.0, 2.0 / 60.0, 3.0 / 60.0]);
    Ok(())
}
