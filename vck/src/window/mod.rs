//! The window, real or headless, with its input and clock.

mod clock;
mod controls;
mod event;
mod event_loop;
mod input;
mod native;
mod record;
mod replay;
mod translate;

use std::{rc::Rc, time::Instant};

use anyhow::{Result, ensure};
use glam::{UVec2, uvec2};
use glfw::StandardCursor;

pub(crate) use self::native::Native;
pub use self::{
    clock::Clock,
    event::{Event, Key, MouseButton},
    input::Input,
};
use self::{
    clock::{HEADLESS_DT, MAX_DT},
    record::Recorder,
    replay::{Line, Replay},
};
use crate::Settings;

const DEFAULT_SIZE: UVec2 = uvec2(1280, 720);

/// A window, or with the `headless` setting a stand-in that works the same. It is the program's
/// source of input and time, live or replayed, and stays on the thread that opened it.
pub struct Window {
    native: Option<Rc<Native>>,
    size: UVec2,
    scale: f32,
    /// Events that no frame has seen yet.
    pending: Vec<Event>,
    /// The size that the last frame was told of.
    announced: UVec2,
    input: Input,
    clock: Clock,
    last_frame: Option<Instant>,
    replay: Option<Replay>,
    recorder: Option<Recorder>,
    frame_limit: Option<u64>,
    escape_closes: bool,
    fullscreen: bool,
    cursor_shape: StandardCursor,
    /// What the clipboard was last known to hold.
    clipboard: String,
    /// A request to close waits for one frame to see it, or for the next poll if none is drawn.
    closing: bool,
    closed: bool,
    /// The swapchain had no image for the last frame.
    pub(crate) starved: bool,
}

impl Window {
    /// Opens a window as the settings say. Call it on the main thread.
    pub fn new(settings: &Settings) -> Result<Self> {
        let replay = settings.replay.as_deref().map(Replay::open).transpose()?;
        let size = replay.as_ref().and_then(Replay::first_size).or(settings.size);
        if let Some(UVec2 { x, y }) = size {
            ensure!(x > 0 && y > 0, "`size` cannot be {x}x{y}");
        }
        ensure!(settings.ups > 0, "`ups` must be at least 1");
        let native = (!settings.headless).then(|| Native::open(&settings.title, size));
        let native = native.transpose()?;
        let recorder = (settings.record.as_deref())
            .map(|path| Recorder::create(path, settings.replay.as_deref()));
        let mut window = Self {
            size: native.as_ref().map_or(size.unwrap_or(DEFAULT_SIZE), |it| it.metrics().size),
            scale: native.as_ref().map_or(1.0, |native| native.scale()),
            native,
            pending: Vec::new(),
            announced: UVec2::ZERO,
            input: Input::default(),
            clock: Clock::new(settings.ups),
            last_frame: None,
            replay,
            recorder: recorder.transpose()?,
            frame_limit: settings.frames,
            escape_closes: true,
            fullscreen: false,
            cursor_shape: StandardCursor::Arrow,
            clipboard: String::new(),
            closing: false,
            closed: false,
            starved: false,
        };
        match &window.replay {
            Some(replay) => window.scale = replay.first_scale().unwrap_or(1.0),
            None => window.pending.push(Event::Scale(window.scale)),
        }
        window.follow_replay();
        window.set_fullscreen(settings.fullscreen);
        Ok(window)
    }

    /// Whether the program should go on: the window has not been closed, and neither the `frames`
    /// setting nor, without that, a replay has run out.
    pub fn is_open(&self) -> bool {
        let over = match self.frame_limit {
            Some(limit) => self.clock.frames_begun() >= limit,
            None => self.replay.as_ref().is_some_and(Replay::is_over),
        };
        !(over || self.closed || self.escape_closes && self.input.pressed(Key::Escape))
    }

    /// Ends the program after the current frame.
    pub fn close(&mut self) {
        self.closed = true;
    }

    /// Sets whether Escape ends the program. It does unless told otherwise, which can be as late as
    /// the frame that sees the key.
    pub fn set_escape_closes(&mut self, closes: bool) {
        self.escape_closes = closes;
    }

    /// This frame's input.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// Takes the mouse for the rest of this frame, as a UI does under the cursor: [`Input`] reports
    /// no buttons, cursor, motion or scroll, except in its [`events`](Input::events).
    pub fn claim_pointer(&mut self) {
        self.input.pointer_claimed = true;
    }

    /// Takes the keyboard for the rest of this frame, as a text field does: [`Input`] reports no
    /// keys or text, except in its [`events`](Input::events), and Escape does not close.
    pub fn claim_keyboard(&mut self) {
        self.input.keyboard_claimed = true;
    }

    /// This frame's time.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The size of the picture in pixels, or zero while minimised.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// How many times their usual size the desktop wants things drawn: 2 on many HiDPI screens.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    pub(crate) fn native(&self) -> Option<Rc<Native>> {
        self.native.clone()
    }

    /// Collects what has happened, to be shown to the next frame that is drawn.
    fn gather(&mut self) {
        self.closed |= self.closing;
        let replaying = self.replay.is_some();
        if let Some(native) = &self.native {
            native.drain(|event| match event {
                Event::Key(Key::Escape, true) if replaying => self.closed = true,
                _ if replaying => {}
                event => self.pending.push(event),
            });
            self.closing |= native.window.borrow().should_close();
            self.size = native.metrics().size;
        }
        self.follow_replay();
    }

    /// Acts on the replay's lines up to its next frame.
    fn follow_replay(&mut self) {
        while let Some(line) = self.replay.as_mut().and_then(Replay::next_before_frame) {
            match line {
                Line::Event(Event::Resize(size)) => self.resize(size),
                Line::Event(event) => self.pending.push(event),
                Line::Clipboard(text) => {
                    self.recorder.iter_mut().for_each(|recorder| recorder.next_clipboard(&text));
                    self.clipboard = text;
                }
                Line::Frames(..) => {}
            }
        }
    }

    /// Moves input and clock on to a frame of this size.
    pub(crate) fn begin_frame(&mut self, size: UVec2) -> Result<()> {
        let now = Instant::now();
        let dt = match (&mut self.replay, self.last_frame.replace(now)) {
            (Some(replay), _) => replay.frame(),
            (None, Some(last)) if self.native.is_some() => (now - last).as_secs_f64().min(MAX_DT),
            (None, _) => HEADLESS_DT,
        };
        // Only sizes that a frame really has are events, so that a recording replays exactly.
        if std::mem::replace(&mut self.announced, size) != size {
            self.pending.insert(0, Event::Resize(size));
        }
        self.closed |= self.closing;
        for event in &self.pending {
            match event {
                Event::Scale(scale) => self.scale = *scale,
                Event::Close => self.closed = true,
                _ => {}
            }
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.frame(&self.pending, dt)?;
        }
        self.input.advance(self.pending.drain(..));
        self.clock.advance(dt);
        Ok(())
    }
}
