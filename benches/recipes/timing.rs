//! The one timing loop, for calls and for frames.

use std::{
    cell::{Cell, OnceCell},
    collections::BTreeMap,
    env, fmt,
    hint::black_box,
    path::{Path, PathBuf},
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use vck::{FrameScheduler, Swapchain, prelude::*};
use vck_cookbook::{renderer::Renderer, scene::Scene};

use crate::table::rounded;

pub const FULL_HD: u32 = 1920 * 1080;
/// 1920×1080 and 3840×2160.
pub const PICTURES: &[u32] = &[FULL_HD, 4 * FULL_HD];

/// A round is at least this long.
const ROUND: Duration = Duration::from_millis(60);
const ROUNDS: usize = 3;
/// After this long, one round will do.
const PATIENCE: Duration = Duration::from_millis(1500);

/// The time of one call or frame.
#[derive(Default)]
pub struct Timed {
    pub ms: f64,
    /// For a frame, the part that is changing, recording and submitting it.
    pub cpu_ms: Option<f64>,
    /// The very first, which fills caches and builds pipelines.
    pub first_ms: f64,
    pub notes: Vec<String>,
}

impl Timed {
    pub fn noting(mut self, note: String) -> Self {
        self.notes.push(note);
        self
    }
}

/// The median round after a warm-up. `round` takes so many steps, and gives their whole time and
/// their CPU time.
fn measure(mut round: impl FnMut(u32) -> Result<(Duration, Option<Duration>)>) -> Result<Timed> {
    let ms = |time: Duration, steps: u32| time.as_secs_f64() * 1e3 / f64::from(steps);
    let start = Instant::now();
    let (first_ms, mut steps, mut rounds) = (ms(round(1)?.0, 1), 1, Vec::new());
    while rounds.is_empty() || rounds.len() < ROUNDS && start.elapsed() < PATIENCE {
        match round(steps)? {
            (whole, _) if whole < ROUND => {
                steps = (f64::from(steps) * (1.4 * ROUND.div_duration_f64(whole)).min(30.0)).ceil()
                    as u32;
                rounds.clear();
            }
            times => rounds.push(times),
        }
    }
    rounds.sort();
    let (whole, cpu) = rounds[(rounds.len() - 1) / 2];
    let cpu_ms = cpu.map(|cpu| ms(cpu, steps));
    Ok(Timed { ms: ms(whole, steps), cpu_ms, first_ms, notes: Vec::new() })
}

/// Times a call, without dropping its result.
pub fn calls<T>(mut call: impl FnMut() -> Result<T>) -> Result<Timed> {
    parts(|| once(&mut call))
}

/// Times a call that a program makes once, so into memory that is new to the process. Otherwise
/// glibc would give a small input the pages of the last call again, and a large one new pages.
pub fn fresh_calls<T>(mut call: impl FnMut() -> Result<T>) -> Result<Timed> {
    let mut step = || {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: it only gives free pages back to the system.
        unsafe {
            libc::malloc_trim(0);
        }
        once(&mut call)
    };
    // A long call has no use for a warm-up.
    match step()? {
        time if time > PATIENCE / 2 => {
            Ok(Timed { ms: time.as_secs_f64() * 1e3, ..Timed::default() })
        }
        _ => parts(step),
    }
}

fn once<T>(call: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    let _result = black_box(call()?);
    Ok(start.elapsed())
}

/// Times a step that says how much of it counts.
pub fn parts(mut step: impl FnMut() -> Result<Duration>) -> Result<Timed> {
    measure(|steps| Ok(((0..steps).map(|_| step()).sum::<Result<_>>()?, None)))
}

/// What a case fails with when it has no public test files to read.
#[derive(Debug)]
pub struct NoCorpus;

impl fmt::Display for NoCorpus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("it needs `VCK_CORPUS`")
    }
}

/// The path of a public test file.
pub fn corpus(file: &str) -> Result<PathBuf> {
    Ok(Path::new(&env::var_os("VCK_CORPUS").context(NoCorpus)?).join(file))
}

/// What the cases share.
pub struct Bench {
    /// Opened by the first case that needs it.
    gpu: OnceCell<Gpu>,
    /// When frames were last timed.
    busy: Rc<Cell<Option<Instant>>>,
    shrink: u32,
    passes: bool,
}

impl Bench {
    pub fn new(shrink: u32, passes: bool) -> Self {
        Self { gpu: OnceCell::new(), busy: Rc::default(), shrink, passes }
    }

    pub fn gpu(&self) -> Result<&Gpu> {
        let gpu = self.gpu.get().cloned().map_or_else(Gpu::headless, Ok)?;
        Ok(self.gpu.get_or_init(|| gpu))
    }

    pub fn hardware(&self) -> String {
        let gpu = self.gpu.get().map_or("No GPU used", Gpu::name);
        format!("{gpu}, {} cores.", rayon::current_num_threads())
    }

    /// A headless window of 1920×1080.
    pub fn screen(&self, msaa: u32) -> Result<Screen> {
        self.screen_of(FULL_HD.div_ceil(self.shrink), msaa)
    }

    /// For frames that draw nothing. Their window is tiny, so clearing it takes no time.
    pub fn no_screen(&self) -> Result<Screen> {
        self.screen_of(0, 1)
    }

    /// A headless 16:9 window of about so many pixels.
    pub fn screen_of(&self, pixels: u32, msaa: u32) -> Result<Screen> {
        let (gpu, size) = (self.gpu()?.clone(), uvec2(16, 9) * (pixels / 144).isqrt().max(1));
        let settings = Settings { headless: true, size: Some(size), msaa, ..Settings::default() };
        let window = Window::new(&settings)?;
        let swapchain = Swapchain::new(&gpu, &window, &settings)?;
        let scheduler = FrameScheduler::new(&gpu, settings.frames_in_flight)?;
        let (layout, passes) = (swapchain.target_layout(), self.passes);
        Ok(Screen {
            gpu,
            size,
            layout,
            window,
            swapchain,
            scheduler,
            busy: self.busy.clone(),
            passes,
        })
    }
}

pub struct Screen {
    pub gpu: Gpu,
    pub size: UVec2,
    pub layout: TargetLayout,
    window: Window,
    swapchain: Swapchain,
    scheduler: FrameScheduler,
    busy: Rc<Cell<Option<Instant>>>,
    passes: bool,
}

impl Screen {
    /// Draws so many frames, up to an idle GPU.
    pub fn draw(
        &mut self,
        frames: u32,
        draw: &mut dyn FnMut(&mut Frame<'_>) -> Result<()>,
    ) -> Result<(Duration, Option<Duration>)> {
        let (start, mut cpu) = (Instant::now(), Duration::ZERO);
        for _ in 0..frames {
            let frame = self.scheduler.frame(&mut self.window, &mut self.swapchain)?;
            let (mut frame, begun) = (frame.context("there is no frame")?, Instant::now());
            draw(&mut frame)?;
            frame.present()?;
            cpu += begun.elapsed();
        }
        self.gpu.wait_idle()?;
        Ok((start.elapsed(), Some(cpu)))
    }

    /// Times a frame.
    pub fn frames(&mut self, mut draw: impl FnMut(&mut Frame<'_>) -> Result<()>) -> Result<Timed> {
        // An idle GPU takes a while to raise its clocks.
        if self.busy.get().is_none_or(|last| last.elapsed() > 2 * PATIENCE) {
            measure(|frames| self.draw(frames, &mut draw))?;
        }
        let timed = measure(|frames| self.draw(frames, &mut draw))?;
        self.busy.set(Some(Instant::now()));
        // A case may have turned it on, as the UI's panel does.
        self.gpu.set_profiling(self.passes);
        if !self.passes {
            return Ok(timed);
        }
        self.draw(4, &mut draw)?;
        self.gpu.set_profiling(false);
        let mut passes = BTreeMap::<&str, f64>::new();
        for timing in self.gpu.timings().iter().filter(|it| it.depth == 0) {
            *passes.entry(timing.name).or_default() += f64::from(timing.ms);
        }
        Ok(passes
            .iter()
            .fold(timed, |timed, (name, &ms)| timed.noting(format!("{name} {}", rounded(ms)))))
    }

    /// Times a frame that changes a scene, updates it and draws it with the renderer.
    pub fn scene(
        &mut self,
        mut scene: Scene,
        mut change: impl FnMut(&mut Scene, &mut Renderer),
    ) -> Result<Timed> {
        let mut renderer = Renderer::new(&self.gpu)?;
        self.frames(|frame| {
            change(&mut scene, &mut renderer);
            scene.update(frame.dt(), frame.input());
            renderer.draw(frame, &mut scene)
        })
    }
}
