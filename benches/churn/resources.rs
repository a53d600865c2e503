//! The time to create and drop many small resources, and a few large ones.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use vck::prelude::*;

pub fn run(gpu: &Gpu, small: usize, large_mib: usize) -> Result<()> {
    let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
    // A tenth as many shows whether the cost of each grows with their number.
    for (count, texels) in [(small / 10, 256), (small, 256), (3, large_mib << 18)] {
        let side = texels.isqrt();
        let data = vec![0x8040_20ff_u32; side * side];
        let info = ImageInfo::new(UVec2::splat(side as u32), vk::Format::R8G8B8A8_UNORM);
        let bytes = size_of_val(&data[..]);
        time(gpu, "buffers", count, bytes, || Buffer::new(gpu, usage, &data))?;
        time(gpu, "zeroed buffers", count, bytes, || {
            Buffer::<u32>::zeroed(gpu, usage, data.len())
        })?;
        time(gpu, "images", count, bytes, || Image::with_data(gpu, info, &data))?;
        time(gpu, "zeroed images", count, bytes, || Image::new(gpu, info))?;
    }
    Ok(())
}

/// Each time runs up to an idle GPU.
fn time<T>(
    gpu: &Gpu,
    what: &str,
    count: usize,
    bytes: usize,
    create: impl Fn() -> Result<T>,
) -> Result<()> {
    let start = Instant::now();
    let mut all = (0..count).map(|_| create()).collect::<Result<Vec<_>>>()?;
    gpu.wait_idle()?;
    let create_ms = start.elapsed().as_secs_f64() * 1e3;

    // Out of order, so that the allocator has holes to join.
    fastrand::Rng::with_seed(1).shuffle(&mut all);
    let start = Instant::now();
    drop(all);
    gpu.wait_idle()?;
    let drop_ms = start.elapsed().as_secs_f64() * 1e3;
    println!(
        "{}",
        json!({ "scene": what, "count": count, "bytes": bytes, "create_ms": create_ms, "drop_ms": drop_ms })
    );
    Ok(())
}
