//! A desktop of a test's own, and running a test again in a process of its own.

use std::{
    env, fs,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use vck::{
    Error,
    glam::{UVec2, uvec2},
};
use vck_harness::skip;

pub const SCREEN: UVec2 = uvec2(800, 600);

/// The key that has the window manager ask every window to close, minimised or not.
pub const CLOSE_KEY: &str = "F12";

/// Only a fault takes this long, however busy the machine is.
pub const PATIENCE: Duration = Duration::from_secs(60);

const INSIDE: &str = "WINDOW_TEST_INSIDE";

/// A process that ends with the test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // SAFETY: signals a child that has not been reaped. It then removes its sockets.
            #[cfg(unix)]
            let _ = unsafe { libc::kill(self.0.id() as i32, libc::SIGTERM) };
            #[cfg(not(unix))]
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

/// Xvfb with openbox, and perhaps Weston in a window there.
pub struct Desktop {
    weston: Option<Process>,
    _manager: Process,
    _server: Process,
    display: String,
    folder: TempDir,
}

impl Desktop {
    /// None after a skip.
    pub fn x11() -> Result<Option<Self>> {
        if !installed(&["Xvfb", "openbox", "xdotool", "xprop"]) {
            return Ok(None);
        }
        let screen = format!("{}x{}x24", SCREEN.x, SCREEN.y);
        let (server, number) = start(Command::new("Xvfb").args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &screen,
        ]))?;
        let (display, folder) = (format!(":{number}"), TempDir::new()?);
        // With no mouse bindings, clicks reach a window directly instead of some time later.
        let config = format!(
            "<openbox_config xmlns='http://openbox.org/3.4/rc'>\
             <theme><animateIconify>no</animateIconify></theme><mouse/>\
             <keyboard><keybind key='{CLOSE_KEY}'><action name='ForEach'>\
             <then><action name='Close'/></then></action></keybind></keyboard></openbox_config>"
        );
        fs::write(folder.path().join("rc.xml"), config)?;
        let mut openbox = Command::new("openbox");
        openbox.args(["--sm-disable", "--config-file", "rc.xml", "--startup", "echo ready"]);
        openbox.current_dir(&folder).env("DISPLAY", &display).env("HOME", folder.path());
        let (manager, _) = start(&mut openbox)?;
        Ok(Some(Self { weston: None, _manager: manager, _server: server, display, folder }))
    }

    /// A Wayland desktop of 640×480 pixels, at this scale. None after a skip.
    pub fn wayland(scale: u32) -> Result<Option<Self>> {
        let Some(mut desktop) = installed(&["weston"]).then(Self::x11).transpose()?.flatten()
        else {
            return Ok(None);
        };
        let folder = desktop.folder.path();
        let mut weston = Command::new("weston");
        desktop.host(&mut weston).env("XDG_RUNTIME_DIR", folder).stderr(Stdio::null());
        // GLFW needs a seat, which the headless back end lacks.
        weston.args([
            "--backend=x11-backend.so",
            "--use-pixman",
            "--no-config",
            "--socket=wayland",
        ]);
        weston.arg(format!("--width={}", 640 / scale)).arg(format!("--height={}", 480 / scale));
        let mut weston = Process(weston.arg(format!("--scale={scale}")).spawn()?);
        wait_for("Weston's socket", || {
            ensure!(weston.0.try_wait()?.is_none(), "Weston did not start");
            Ok(folder.join("wayland").exists())
        })?;
        desktop.weston = Some(weston);
        Ok(Some(desktop))
    }

    /// Has a command open its windows here.
    pub fn host<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        without_display(command).env("DISPLAY", &self.display);
        if self.weston.is_some() {
            command.env("XDG_RUNTIME_DIR", self.folder.path()).env("WAYLAND_DISPLAY", "wayland");
            // The lavapipe that `scripts/test` may choose lacks Wayland, and the system's has it.
            command.env_remove("VK_DRIVER_FILES").env_remove("VK_ICD_FILENAMES");
        }
        command
    }
}

fn installed(tools: &[&str]) -> bool {
    let folders = env::var_os("PATH").unwrap_or_default();
    let has = |tool: &&str| env::split_paths(&folders).any(|folder| folder.join(tool).is_file());
    let missing = tools.iter().find(|tool| !cfg!(target_os = "linux") || !has(tool));
    missing.inspect(|tool| skip(&format!("a real window, which needs {tool} on Linux"))).is_none()
}

/// Starts a server, and waits for the line that says it is ready.
fn start(command: &mut Command) -> Result<(Process, String)> {
    let mut process = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
    let mut line = String::new();
    BufReader::new(process.0.stdout.as_mut().context("no pipe")?).read_line(&mut line)?;
    ensure!(!line.is_empty(), "{:?} did not start", command.get_program());
    Ok((process, line.trim().to_owned()))
}

pub fn without_display(command: &mut Command) -> &mut Command {
    let names =
        ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XDG_SESSION_TYPE", "XDG_RUNTIME_DIR"];
    names.iter().fold(command, |command, name| command.env_remove(name))
}

/// Asks until the answer is yes.
pub fn wait_for(what: &str, mut happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !happened()? {
        ensure!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(2));
    }
    Ok(())
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Runs xdotool, from inside a desktop.
pub fn xdotool(arguments: &str) -> Result<String> {
    output_of(Command::new("xdotool").args(arguments.split_whitespace()))
}

/// Runs the test in a process of its own, in an empty folder, with no display and no settings.
pub fn alone(test: impl FnOnce() -> Result<()>) -> Result<()> {
    if is_inside() { run_inside(test) } else { run_again(without_display) }
}

/// As [`alone`], on an X11 desktop.
pub fn on_x11(test: impl FnOnce() -> Result<()>) -> Result<()> {
    on(Desktop::x11, test)
}

/// As [`alone`], on the desktop that `open` gives.
pub fn on(
    open: impl FnOnce() -> Result<Option<Desktop>>,
    test: impl FnOnce() -> Result<()>,
) -> Result<()> {
    if is_inside() {
        return run_inside(test);
    }
    open()?.map_or(Ok(()), |desktop| run_again(|command| desktop.host(command)))
}

fn is_inside() -> bool {
    env::var_os(INSIDE).is_some()
}

fn run_inside(test: impl FnOnce() -> Result<()>) -> Result<()> {
    thread::spawn(|| {
        thread::sleep(10 * PATIENCE);
        eprintln!("the test hangs");
        std::process::abort();
    });
    // Puts what the kit logs on stderr.
    vck_harness::settings();
    match test() {
        // Most hardware drivers cannot present to Xvfb.
        Err(error) if matches!(error.downcast_ref(), Some(Error::NoSuitableGpu(_))) => {
            skip(&format!("{error:#}").replace('\n', ""));
            Ok(())
        }
        outcome => outcome,
    }
}

fn run_again(place: impl FnOnce(&mut Command) -> &mut Command) -> Result<()> {
    let name = thread::current().name().context("the test has no name")?.to_owned();
    let (mut command, folder) = (Command::new(env::current_exe()?), TempDir::new()?);
    command.args(["--exact", &name, "--nocapture"]).env(INSIDE, "1").current_dir(&folder);
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("VCK_") && name != "VCK_GPU") {
        command.env_remove(name);
    }
    let output = place(&mut command).output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let mut log: Vec<&str> = stderr.lines().collect();
    log.dedup();
    let passed = output.status.success() && stdout.contains(" 1 passed");
    ensure!(passed, "{}\n{}", output.status, log.join("\n"));
    for line in log.iter().filter(|line| line.starts_with("SKIPPED")) {
        writeln!(std::io::stderr(), "{line}")?;
    }
    Ok(())
}
