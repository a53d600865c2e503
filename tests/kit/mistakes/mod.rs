//! Each mistake is an error that names the thing at fault, with no help from the validation layer.

mod layouts;
mod passes;
mod pipelines;
mod resources;

use anyhow::Result;
use vck::{GpuInfo, prelude::*};

/// Runs a test without the layer. Then runs it with, to show that no invalid call was made on the
/// way to the error.
fn both_ways(test: impl Fn(&Gpu) -> Result<()>) -> Result<()> {
    test(&plain_gpu()?)?;
    let gpu = vck_harness::gpu()?;
    test(&gpu)?;
    gpu.wait_idle()
}

fn plain_gpu() -> Result<Gpu> {
    Gpu::new(&Settings { validation: false, ..vck_harness::settings() }, None, GpuInfo::default())
}
