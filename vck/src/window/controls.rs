//! What a program can ask of its window.

use std::cell::RefMut;

use glam::UVec2;
use glfw::StandardCursor;

use super::{Native, Window};

impl Window {
    /// Asks for another size, in pixels. A desktop may grant it later, or not at all, and a replay
    /// that holds sizes overrules it.
    pub fn set_size(&mut self, size: UVec2) {
        if !self.replay.as_ref().is_some_and(|replay| replay.has_sizes) {
            self.resize(size);
        }
    }

    pub(super) fn resize(&mut self, size: UVec2) {
        match &self.native {
            Some(native) => native.resize(size),
            None => self.size = size.max(UVec2::ONE),
        }
    }

    /// Sets the title.
    pub fn set_title(&mut self, title: &str) {
        if let Some(mut window) = self.glfw() {
            window.set_title(&title.replace('\0', ""));
        }
    }

    /// Covers the primary monitor, or goes back to a window.
    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        self.fullscreen = fullscreen;
        self.native.iter().for_each(|native| native.set_fullscreen(fullscreen));
    }

    /// Whether the window was last told to cover a monitor.
    pub fn is_fullscreen(&self) -> bool {
        self.fullscreen
    }

    /// Hides the cursor and holds it in the window, with raw motion where the platform has it.
    pub fn lock_cursor(&mut self, lock: bool) {
        if std::mem::replace(&mut self.input.cursor_locked, lock) != lock {
            self.pending.extend(self.live().and_then(|native| native.lock_cursor(lock)));
        }
    }

    /// Whether the cursor is locked.
    pub fn is_cursor_locked(&self) -> bool {
        self.input.cursor_locked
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
    /// the program's own. A recording keeps what was read.
    pub fn clipboard(&mut self) -> String {
        if let Some(native) = self.live() {
            let text = native.window.borrow().get_clipboard_string().unwrap_or_default();
            if let Some(recorder) = self.recorder.as_mut().filter(|_| text != self.clipboard) {
                recorder.clipboard(&text);
            }
            self.clipboard = text;
        }
        self.clipboard.clone()
    }

    /// Puts text on the clipboard.
    pub fn set_clipboard(&mut self, text: &str) {
        self.clipboard = text.replace('\0', "");
        if let Some(native) = self.live() {
            native.window.borrow_mut().set_clipboard_string(&self.clipboard);
        }
    }

    /// The raw GLFW window, unless headless. Leave its polling on, which is how input arrives.
    pub fn glfw(&mut self) -> Option<RefMut<'_, glfw::Window>> {
        let native = self.native.as_ref()?;
        Some(RefMut::map(native.window.borrow_mut(), |window| &mut **window))
    }

    /// The real window, if input comes from there.
    fn live(&self) -> Option<&Native> {
        self.native.as_deref().filter(|_| self.replay.is_none())
    }
}
