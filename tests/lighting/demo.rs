use anyhow::Result;
use vck_harness::{Runner, golden};

#[test]
fn the_demo_by_day() -> Result<()> {
    golden("outdoors", &Runner::example("outdoors")?.frames(1).run()?.picture)
}

#[test]
fn the_demo_by_night() -> Result<()> {
    let mut runner = Runner::example("outdoors")?.args(["--hour", "22"]).frames(1);
    golden("outdoors_night", &runner.run()?.picture)
}
