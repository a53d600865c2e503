//! Running one benchmark program, with what the system says that it used.

use std::{
    io,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub struct Program(pub PathBuf);

pub struct Measured {
    lines: Vec<Value>,
    pub cpu_ms: f64,
    pub peak_mb: f64,
}

impl Measured {
    /// A number of the first line that it printed.
    pub fn figure(&self, name: &str) -> Option<f64> {
        self.lines.first()?[name].as_f64()
    }

    pub fn find(&self, engine: &str, scene: &str) -> Option<&Value> {
        self.lines.iter().find(|line| line["engine"] == engine && line["scene"] == scene)
    }
}

impl Program {
    pub fn run(&self, arguments: &str) -> Result<Measured> {
        let name = self.0.display();
        let mut command = Command::new(&self.0);
        command.args(arguments.split_whitespace()).env("RUST_LOG", "off").stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("running {name}"))?;
        let output = io::read_to_string(child.stdout.take().context("no output")?)?;
        let (succeeded, cpu_ms, peak_mb) = wait(child)?;
        ensure!(succeeded, "{name} {arguments} failed");
        Ok(Measured {
            lines: output.lines().flat_map(serde_json::from_str).collect(),
            cpu_ms,
            peak_mb,
        })
    }
}

/// Whether the child succeeded, its CPU time in milliseconds and its peak memory in megabytes.
#[cfg(unix)]
fn wait(child: std::process::Child) -> Result<(bool, f64, f64)> {
    let mut status = 0;
    // SAFETY: the child is ours and not yet waited for, and a zeroed `rusage` is valid.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        ensure!(
            libc::wait4(child.id().cast_signed(), &mut status, 0, &mut usage) > 0,
            io::Error::last_os_error()
        );
        usage
    };
    let ms = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    Ok((status == 0, ms(usage.ru_utime) + ms(usage.ru_stime), usage.ru_maxrss as f64 * unit / 1e6))
}

#[cfg(not(unix))]
fn wait(_: std::process::Child) -> Result<(bool, f64, f64)> {
    anyhow::bail!("the comparison runs only on Unix")
}
