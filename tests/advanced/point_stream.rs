//! The streaming example.

use anyhow::Result;
use vck_harness::{Runner, driver_log, golden};

fn streaming(count: &str) -> Result<Runner> {
    Ok(Runner::example("point_stream")?.args(["--count", count]))
}

#[test]
fn every_point_arrives_through_less_staging_than_they_fill() -> Result<()> {
    let run = streaming("5000000")?.args(["--exit"]).env("VCK_FRAMES", "").run()?;
    let report: serde_json::Value = serde_json::from_str(&run.stdout)?;
    assert_eq!((&report["points"], &report["bytes"]), (&5_000_000.into(), &80_000_000.into()));
    let number = |key: &str| report[key].as_f64().unwrap_or(f64::NAN);
    // The budget of 64 MiB, and the piece that is being filled.
    assert!((4.0..=68.0).contains(&number("peak_staging_mib")), "{report}");
    assert!((number("gb_per_s") * number("upload_ms") - 80.0).abs() < 1e-6, "{report}");
    assert!(number("worst_frame_ms") > 0.0, "{report}");
    golden("point_stream", &run.picture)
}

#[test]
fn closing_in_mid_stream_ends_cleanly() -> Result<()> {
    // The worker starts in the third frame.
    assert_eq!(streaming("1100000")?.frames(3).run()?.stderr, driver_log()?);
    Ok(())
}
