//! The project's own programs, in a real window.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use vck::glam::uvec2;
use vck_harness::{Runner, root, skip};

use crate::desktop::{Desktop, Process, output_of};

/// An example, about to run on this desktop.
fn in_window(desktop: &Desktop, name: &str) -> Result<Runner> {
    let mut runner = Runner::example(name)?.env("VCK_HEADLESS", "0");
    desktop.host(&mut runner.command);
    Ok(runner)
}

/// A desktop that some GPU can draw to, or None after a skip.
fn desktop() -> Result<Option<Desktop>> {
    let Some(desktop) = Desktop::x11()? else { return Ok(None) };
    match in_window(&desktop, "input_events")?.run() {
        Err(error) if error.to_string().contains("no suitable GPU") => {
            skip("real windows, since no GPU can draw to Xvfb");
            Ok(None)
        }
        outcome => outcome.map(|_| Some(desktop)),
    }
}

#[test]
fn guides_one_to_nine_run_in_a_window() -> Result<()> {
    let Some(desktop) = desktop()? else { return Ok(()) };
    let mut guides = 0;
    for entry in fs::read_dir(root().join("examples"))? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(name) = file.strip_suffix(".rs").filter(|name| name.starts_with('0')) {
            let run = in_window(&desktop, name)?.frames(5).run()?;
            assert_eq!((name, run.picture.size, run.stderr.as_str()), (name, uvec2(480, 270), ""));
            assert!(run.picture.pixels.iter().any(|pixel| pixel[..3] != [0; 3]), "{name} is black");
            guides += 1;
        }
    }
    assert!(guides > 0);
    Ok(())
}

#[test]
fn input_events_prints_what_happens() -> Result<()> {
    let Some(desktop) = desktop()? else { return Ok(()) };
    // The limit only ends a run that has gone wrong.
    let mut runner = in_window(&desktop, "input_events")?.frames(50_000);
    let mut tool = Process(runner.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?);
    let mut lines = BufReader::new(tool.0.stdout.take().context("no pipe")?).lines();
    for (action, answer) in [
        ("sleep 0", "Focus(true)"),
        ("key q", "Text('q')"),
        ("key F11", "Resize(UVec2(800, 600))"),
        ("key F11", "Resize(UVec2(480, 270))"),
        ("key Escape", "Key(Escape, true)"),
    ] {
        output_of(desktop.host(&mut Command::new("xdotool")).args(action.split(' ')))?;
        let printed = lines.by_ref().map_while(Result::ok).any(|line| line.ends_with(answer));
        ensure!(printed, "`{action}` did not print {answer}");
    }
    let mut log = String::new();
    tool.0.stderr.take().context("no pipe")?.read_to_string(&mut log)?;
    assert_eq!((tool.0.wait()?.code(), log.as_str()), (Some(0), ""));
    Ok(())
}
