//! The window, real or headless, with its input and clock.

mod clock;
mod event;
mod event_loop;
mod input;
mod native;
mod replay;

use std::{cell::RefMut, rc::Rc, time::Instant};

use anyhow::Result;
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
    replay::{Recorder, Replay},
};
use crate::Settings;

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
    cursor_locked: bool,
    cursor_shape: StandardCursor,
    /// The clipboard while headless or replaying.
    clipboard: String,
    closed: bool,
}

impl Window {
    /// Opens a window as the settings say. Call it on the main thread.
    pub fn new(settings: &Settings) -> Result<Self> {
        let replay = settings.replay.as_deref().map(Replay::open).transpose()?;
        let size = settings.size.unwrap_or(uvec2(1280, 720));
        anyhow::ensure!(size.min_element() > 0, "`size` cannot be {}x{}", size.x, size.y);
        let native = (!settings.headless).then(|| Native::open(settings, size)).transpose()?;
        let mut window = Self {
            size: native.as_ref().map_or(size, |native| native.size()),
            scale: native.as_ref().map_or(1.0, |native| native.scale()),
            native,
            pending: Vec::new(),
            announced: UVec2::ZERO,
            input: Input::default(),
            clock: Clock::new(settings.ups),
            last_frame: None,
            replay,
            recorder: settings.record.as_deref().map(Recorder::create).transpose()?,
            frame_limit: settings.frames,
            escape_closes: true,
            cursor_locked: false,
            cursor_shape: StandardCursor::Arrow,
            clipboard: String::new(),
            closed: false,
        };
        if window.replay.is_none() {
            window.pending.push(Event::Scale(window.scale));
        }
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

    /// Asks for another size, in pixels. A desktop may grant it later, or not at all.
    pub fn set_size(&mut self, size: UVec2) {
        match &self.native {
            Some(native) => native.resize(size),
            None => self.size = size.max(UVec2::ONE),
        }
    }

    /// How many times their usual size the desktop wants things drawn: 2 on many HiDPI screens.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Sets the title.
    pub fn set_title(&mut self, title: &str) {
        if let Some(mut window) = self.glfw() {
            window.set_title(&title.replace('\0', ""));
        }
    }

    /// Covers the primary monitor, or goes back to a window.
    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        self.native.iter().for_each(|native| native.set_fullscreen(fullscreen));
    }

    /// Whether the window covers a monitor.
    pub fn is_fullscreen(&self) -> bool {
        self.native.as_ref().is_some_and(|native| native.is_fullscreen())
    }

    /// Hides the cursor and holds it in the window, with raw motion where the platform has it.
    pub fn lock_cursor(&mut self, lock: bool) {
        if std::mem::replace(&mut self.cursor_locked, lock) != lock
            && let Some(native) = self.live()
        {
            native.lock_cursor(lock);
            self.pending.extend(lock.then_some(Event::CursorLeft));
        }
    }

    /// Whether the cursor is locked.
    pub fn is_cursor_locked(&self) -> bool {
        self.cursor_locked
    }

    /// Sets how the cursor looks over the window. Setting the same shape again costs nothing.
    pub fn set_cursor_shape(&mut self, shape: StandardCursor) {
        if std::mem::replace(&mut self.cursor_shape, shape) != shape
            && let Some(mut window) = self.glfw()
        {
            let is_default = shape == StandardCursor::Arrow;
            window.set_cursor((!is_default).then(|| glfw::Cursor::standard(shape)));
        }
    }

    /// How the cursor looks over the window.
    pub fn cursor_shape(&self) -> StandardCursor {
        self.cursor_shape
    }

    /// The text on the clipboard, or an empty string. While headless or replaying, the clipboard is
    /// the program's own.
    pub fn clipboard(&mut self) -> String {
        match self.live() {
            Some(native) => native.window.borrow().get_clipboard_string().unwrap_or_default(),
            None => self.clipboard.clone(),
        }
    }

    /// Puts text on the clipboard.
    pub fn set_clipboard(&mut self, text: &str) {
        self.clipboard = text.replace('\0', "");
        if let Some(native) = self.live() {
            native.window.borrow_mut().set_clipboard_string(&self.clipboard);
        }
    }

    /// The raw GLFW window, unless headless.
    pub fn glfw(&mut self) -> Option<RefMut<'_, glfw::Window>> {
        self.native
            .as_ref()
            .map(|native| RefMut::map(native.window.borrow_mut(), |window| &mut **window))
    }

    pub(crate) fn native(&self) -> Option<Rc<Native>> {
        self.native.clone()
    }

    /// The real window, if input comes from there.
    fn live(&self) -> Option<&Native> {
        self.native.as_deref().filter(|_| self.replay.is_none())
    }

    /// Collects what has happened, to be shown to the next frame that is drawn.
    fn gather(&mut self) {
        let replaying = self.replay.is_some();
        if let Some(native) = &self.native {
            native.drain(|event| match event {
                Event::Key(Key::Escape, true) if replaying => self.closed = true,
                _ if replaying => {}
                event => self.pending.push(event),
            });
            self.closed |= native.window.borrow().should_close();
            self.size = native.size();
        }
        let seen = self.pending.len();
        self.pending.extend(self.replay.iter_mut().flat_map(Replay::events));
        for at in seen..self.pending.len() {
            match self.pending[at] {
                Event::Resize(size) => self.set_size(size),
                Event::Close => self.closed = true,
                _ => {}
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
        self.pending.retain(|event| !matches!(event, Event::Resize(_)));
        if std::mem::replace(&mut self.announced, size) != size {
            self.pending.insert(0, Event::Resize(size));
        }
        for event in &self.pending {
            if let Event::Scale(scale) = event {
                self.scale = *scale;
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
