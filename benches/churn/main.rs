//! Whether memory stays flat over many frames that create and drop resources, and what creating
//! and dropping costs.

mod frames;
mod resources;

use anyhow::Result;
use clap::Parser;
use vck::prelude::*;

#[derive(Parser)]
struct Options {
    /// How many frames to run.
    #[arg(long, default_value_t = 100_000)]
    frames: u32,
    /// How many small buffers and images to time.
    #[arg(long, default_value_t = 10_000)]
    small: usize,
    /// The size of the large ones, in MiB.
    #[arg(long, default_value_t = 1024)]
    large: usize,
    /// What `cargo bench` passes.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let flat = frames::run(options.frames)?;
    resources::run(&Gpu::headless()?, options.small, options.large)?;
    anyhow::ensure!(flat, "memory grew");
    Ok(())
}
