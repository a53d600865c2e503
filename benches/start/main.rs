//! How much longer a program takes to draw one frame than one that only creates the device.
//!
//! `cargo build --release --example 07_textures`, then `cargo bench --bench start`. Another program
//! built on the kit can be given as an argument. Both sides are timed as whole processes, from
//! their start to their exit.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;
use vck::{Gpu, ash, vk};

const GUIDE: &str = "07_textures";
const BASELINE: &str = "--device-only";
const ROUNDS: usize = 9;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let [flag, name] = &arguments[..]
        && flag == BASELINE
    {
        return create_device(name);
    }
    let this = env::current_exe()?;
    // `cargo bench` adds a flag of its own.
    let given = arguments.iter().find(|argument| !argument.starts_with("--"));
    let program = given.map_or_else(|| guide_beside(&this), |path| Ok(path.into()))?;
    let gpu = Gpu::headless()?.name().to_owned();

    let first_frame = |cache: &Path| {
        let variables = [("VCK_HEADLESS", "1"), ("VCK_FRAMES", "1")];
        milliseconds(Command::new(&program).envs(variables).env("VCK_CACHE", cache))
    };
    let filled = TempDir::new()?;
    first_frame(filled.path())?;
    let (mut device, mut warm, mut cold) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        device.push(milliseconds(Command::new(&this).args([BASELINE, &gpu]))?);
        warm.push(first_frame(filled.path())?);
        // Only the kit's cache is empty. The driver keeps its own.
        cold.push(first_frame(TempDir::new()?.path())?);
    }

    let device_ms = median(device);
    for (cache, start_ms) in [("warm", median(warm)), ("cold", median(cold))] {
        let line = json!({
            "scene": "start",
            "program": program.file_stem().map(|stem| stem.to_string_lossy()),
            "gpu": gpu,
            "cache": cache,
            "device_ms": device_ms,
            "start_ms": start_ms,
            "extra_ms": start_ms - device_ms,
        });
        println!("{line}");
    }
    Ok(())
}

/// In the benchmark's own folder, or where cargo puts the examples of its profile.
fn guide_beside(this: &Path) -> Result<PathBuf> {
    let file = format!("{GUIDE}{}", env::consts::EXE_SUFFIX);
    let mut places = ["", "../examples"].into_iter().map(|it| this.with_file_name(it).join(&file));
    places.find(|path| path.is_file()).with_context(|| {
        format!("run `cargo build --release --example {GUIDE}` first, or give a program's path")
    })
}

fn milliseconds(command: &mut Command) -> Result<f64> {
    let (name, start) = (command.get_program().to_owned(), Instant::now());
    let status = command.stdout(Stdio::null()).status();
    let elapsed = start.elapsed();
    let status = status.with_context(|| format!("starting {}", name.display()))?;
    ensure!(status.success(), "{} ended with {status}", name.display());
    Ok(elapsed.as_secs_f64() * 1e3)
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The least that any Vulkan program does, in plain ash, on the GPU of this name.
fn create_device(name: &str) -> Result<()> {
    // SAFETY: each call gets valid arguments that outlive it, and children are destroyed first.
    unsafe {
        let entry = ash::Entry::load()?;
        let version = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&version);
        let instance = entry.create_instance(&info, None)?;
        let physical = instance.enumerate_physical_devices()?.into_iter().find(|&physical| {
            let properties = instance.get_physical_device_properties(physical);
            properties.device_name_as_c_str().is_ok_and(|own| own.to_bytes() == name.as_bytes())
        });
        let physical = physical.with_context(|| format!("no GPU is named {name}"))?;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        instance.create_device(physical, &info, None)?.destroy_device(None);
        instance.destroy_instance(None);
    }
    Ok(())
}
