//! Runs vck beside its peers, in turns, and prints the medians as Markdown tables.
//!
//! `scripts/compare` builds the programs and runs this. It needs `wait4`, so a Unix.

mod process;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

use self::process::{Measured, Program};

#[derive(Parser)]
struct Args {
    /// The folder that holds `stress`, `draws`, `bevy-peer` and `wgpu-peer`.
    folder: Option<PathBuf>,
    /// Runs of each program.
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Only the rows whose name has this in it.
    #[arg(long, default_value = "")]
    only: String,
    /// Divides every count, to check on a slow GPU that the comparison works.
    #[arg(long, default_value_t = 1)]
    shrink: u32,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

/// A scene of `stress` and the Bevy peer.
struct Row {
    name: &'static str,
    scene: &'static str,
    count: u32,
    frames: u32,
    /// The peer's fastest flags for it.
    peer_flags: &'static str,
}

const OCCLUDING: &str = "--no-cpu-culling --occlusion";

#[rustfmt::skip]
const ROWS: [Row; 6] = [
    Row { name: "cubes 50,000", scene: "cubes", count: 50_000, frames: 200, peer_flags: "" },
    Row { name: "cubes 50,000, shadows", scene: "cubes --shadows", count: 50_000, frames: 100, peer_flags: "--no-cpu-culling" },
    Row { name: "cubes 1,000,000", scene: "cubes", count: 1_000_000, frames: 18, peer_flags: OCCLUDING },
    Row { name: "cubes 1,000,000, still", scene: "cubes --still", count: 1_000_000, frames: 60, peer_flags: OCCLUDING },
    Row { name: "sprites 100,000", scene: "sprites", count: 100_000, frames: 60, peer_flags: "" },
    Row { name: "sprites 1,000,000", scene: "sprites", count: 1_000_000, frames: 12, peer_flags: "" },
];

fn median(runs: &[Measured], value: impl Fn(&Measured) -> Option<f64>) -> Result<f64> {
    let mut values: Vec<f64> =
        runs.iter().map(value).collect::<Option<_>>().context("a figure is missing")?;
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().context("nothing was run")
}

fn print(name: &str, peer: &str, unit: &str, [ours, theirs]: [f64; 2]) {
    println!("| {name} | {ours:.2} {unit} | {peer}: {theirs:.2} {unit} | {:.2}× |", theirs / ours);
}

/// Runs each command `runs` times, in turns.
fn in_turns<const N: usize>(
    runs: usize,
    commands: [(&Program, String); N],
) -> Result<[Vec<Measured>; N]> {
    let mut results = [const { Vec::new() }; N];
    for _ in 0..runs {
        for ((program, arguments), results) in commands.iter().zip(&mut results) {
            results.push(program.run(arguments)?);
        }
    }
    Ok(results)
}

fn main() -> Result<()> {
    let Args { folder, runs, only, shrink, .. } = Args::parse();
    let Some(folder) = folder else {
        println!("The comparison needs the peers. Run scripts/compare.");
        return Ok(());
    };
    let [stress, draws, bevy, wgpu] =
        ["stress", "draws", "bevy-peer", "wgpu-peer"].map(|name| Program(folder.join(name)));
    println!("| Scene | vck | Peer | Peer over vck |\n|---|---|---|---|");

    if "draws 100,000".contains(&only) {
        let count = 100_000 / shrink;
        let [ours, theirs] = in_turns(
            runs,
            [(&draws, format!("--count {count} --frames 5")), (&wgpu, format!("draws {count} 30"))],
        )?;
        let cpu = |engine: &str, scene: &str| {
            median(&ours, |run| run.find(engine, scene)?["cpu_ms"].as_f64())
        };
        let plain = cpu("vck", "draws")?;
        print(
            "draws 100,000, CPU",
            "wgpu",
            "ms",
            [plain, median(&theirs, |run| run.figure("cpu_ms"))?],
        );
        print("draws 100,000, CPU", "ash", "ms", [plain, cpu("ash", "draws")?]);
        for scene in ["draws on 8 threads", "draws, a mesh each", "draws, a uniform each"] {
            print(scene, "vck's plain draws", "ms", [cpu("vck", scene)?, plain]);
        }
    }

    for (index, row) in ROWS.iter().enumerate().filter(|(_, row)| row.name.contains(&only)) {
        let both = |frames: u32| {
            let arguments =
                format!("{} --count {} --frames {frames}", row.scene, row.count / shrink);
            [(&stress, arguments.clone()), (&bevy, format!("{arguments} {}", row.peer_flags))]
        };
        if index == 0 {
            // Fills the caches, so that every start below is warm.
            in_turns(1, both(1))?;
        }
        let results = in_turns(runs, both(row.frames))?;
        let pair = |results: &[Vec<Measured>; 2], value: fn(&Measured) -> Option<f64>| {
            anyhow::Ok([median(&results[0], value)?, median(&results[1], value)?])
        };
        print(row.name, "Bevy", "ms", pair(&results, |run| run.figure("frame_ms"))?);
        if index == 0 {
            print(
                "cubes 50,000, start to third frame",
                "Bevy",
                "ms",
                pair(&results, |run| run.figure("start_ms"))?,
            );
            // Both runs have the same start and warm-up, which cancel.
            let short = pair(&in_turns(runs, both(60))?, |run| Some(run.cpu_ms))?;
            let long = pair(&results, |run| Some(run.cpu_ms))?;
            let each = [0, 1].map(|side| (long[side] - short[side]) / f64::from(row.frames - 60));
            print("cubes 50,000, process CPU time a frame", "Bevy", "ms", each);
        } else if index == 2 {
            print(
                "cubes 1,000,000, peak resident memory",
                "Bevy",
                "MB",
                pair(&results, |run| Some(run.peak_mb))?,
            );
        }
    }
    Ok(())
}
