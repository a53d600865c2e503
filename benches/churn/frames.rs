//! Frames that each replace some resources, with a report on memory at intervals.

use std::{collections::VecDeque, time::Instant};

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;
use vck::prelude::*;

const REPORTS: u32 = 10;
/// How many textures and buffers are alive at once.
const LIVE: usize = 64;
/// What the last third of the run may hold over the middle third, in MiB: resident on the host,
/// used on the GPU, and reserved there. Over 100,000 frames, that shows a leak of 128 bytes a frame.
const SLACK: [f64; 3] = [4.0, 2.0, 0.0];

const FRAGMENT: &str = "#version 460
    layout(binding = 0) uniform sampler2D image;
    layout(binding = 1) readonly buffer Colors { vec4 colors[]; };
    layout(binding = 2) uniform Tint { vec4 tint; };
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 result;
    void main() { result = texture(image, uv) * colors[0] * tint; }";

const COMPUTE: &str = "#version 460
    layout(binding = 0) buffer Colors { vec4 colors[]; };
    void main() { colors[0] = 1 - colors[0]; }";

struct Item {
    image: Image,
    colors: Buffer<Vec4>,
}

impl Item {
    fn new(gpu: &Gpu, rng: &mut Rng) -> Result<Self> {
        // Lavapipe keeps code for each kind of image and sampler that meet, so there are few kinds.
        let size = UVec2::splat(1 << rng.u32(..7));
        let texels = vec![rng.u32(..); size.element_product() as usize];
        let info = ImageInfo::new(size, vk::Format::R8G8B8A8_SRGB).all_mips();
        let colors = vec![Vec4::ONE; rng.usize(1..2048)];
        Ok(Self {
            image: Image::with_data(gpu, info, &texels)?,
            colors: Buffer::new(gpu, vk::BufferUsageFlags::STORAGE_BUFFER, &colors)?,
        })
    }
}

/// The resident memory of the process, or 0 where there is no `/proc`.
fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0) << 10
}

/// Says whether memory stayed flat.
pub fn run(frames: u32) -> Result<bool> {
    let (headless, size) = (true, Some(uvec2(64, 64)));
    let app = App::with(Settings {
        headless,
        size,
        msaa: 1,
        hot_reload: false,
        frames: Some(frames.into()),
        ..Settings::default()
    })?;
    let (gpu, layout, rng) = (&app.gpu(), app.target_layout(), &mut Rng::with_seed(1));
    gpu.set_profiling(true);
    let build = || Pipeline::fullscreen(Shader::new("churn.frag", FRAGMENT)).build(gpu, layout);
    let (mut painter, flipper) =
        (build()?, Pipeline::compute(Shader::new("churn.comp", COMPUTE)).build(gpu)?);
    let mut items = (0..LIVE).map(|_| Item::new(gpu, rng)).collect::<Result<Vec<_>>>()?;
    let (mut tint, mut readbacks) = (UniformSet::new(gpu)?, VecDeque::<Readback<Vec4>>::new());
    let (mut number, mut reports, start) = (0, Vec::new(), Instant::now());

    app.run(|frame| {
        number += 1;
        items[rng.usize(..LIVE)] = Item::new(gpu, rng)?;
        if number % 500 == 0 {
            painter = build()?;
            frame.window().set_size(uvec2(rng.u32(32..=96), rng.u32(32..=96)));
        }
        let Item { image, colors } = &items[rng.usize(..LIVE)];
        frame.compute("flip", |pass| _ = pass.bind(&flipper).set("colors", colors).dispatch([1, 1, 1]))?;
        readbacks.push_back(frame.read_buffer(colors)?);
        readbacks.pop_front_if(|oldest| oldest.get(frame).is_some());
        tint.write(frame, &Vec4::splat(rng.f32()));
        let sampler = Sampler::new(gpu, [SamplerInfo::LINEAR, SamplerInfo::NEAREST][rng.usize(..2)])?;
        frame.render(Vec4::ZERO, |pass| {
            pass.bind(&painter).set("image", (image, &sampler)).set("colors", colors);
            pass.set("tint", &tint).draw_fullscreen();
        })?;
        if number % (frames / REPORTS).max(1) == 0 {
            let memory = gpu.memory();
            let report @ [host, used, reserved] = [resident_bytes(), memory.used, memory.reserved].map(|bytes| bytes as f64 / f64::from(1 << 20));
            reports.push(report);
            println!("{}", json!({ "scene": "churn", "frame": number, "host_mb": host, "used_mb": used, "reserved_mb": reserved, "allocations": memory.allocations }));
        }
        Ok(())
    })?;

    let frame_ms = start.elapsed().as_secs_f64() * 1e3 / f64::from(number);
    let (middle, last) = reports[reports.len() / 3..].split_at(reports.len() / 3);
    let peak =
        |reports: &[[f64; 3]], kind: usize| reports.iter().map(|it| it[kind]).fold(0.0, f64::max);
    let growth @ [host, used, reserved] =
        [0, 1, 2].map(|kind| peak(last, kind) - peak(middle, kind));
    let flat = growth.iter().zip(SLACK).all(|(growth, slack)| *growth <= slack);
    println!(
        "{}",
        json!({ "scene": "churn", "frames": number, "frame_ms": frame_ms, "flat": flat, "host_growth_mb": host, "used_growth_mb": used, "reserved_growth_mb": reserved })
    );
    Ok(flat)
}
