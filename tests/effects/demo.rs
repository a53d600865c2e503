//! The example of both recipes, as a program.

use anyhow::Result;
use vck_harness::{Runner, golden};

#[test]
fn campfire() -> Result<()> {
    let run = Runner::example("campfire")?.run()?;
    assert!(!run.stderr.contains("audio"), "{}", run.stderr);
    golden("campfire", &run.picture)
}
