//! GLFW's events in the kit's terms.

use std::{
    cell::RefCell,
    ffi::{CStr, c_char, c_int},
    path::PathBuf,
};

use glam::{Vec2, vec2};
use glfw::{Action, Context, CursorMode, WindowEvent, ffi::GLFWwindow};

use super::{Event, Native};

/// What it takes to turn cursor positions into motion.
#[derive(Default)]
pub(super) struct Pointer {
    /// Where the cursor last was, unless the next position may be a jump.
    pub last: Option<[f64; 2]>,
    /// A bit for each button that is down.
    buttons: u8,
    /// The cursor left during a drag, which goes on until the buttons are up.
    dragged_out: bool,
}

thread_local! {
    /// Files that were dropped, each with its window.
    static DROPPED: RefCell<Vec<(*mut GLFWwindow, PathBuf)>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn pair(x: f64, y: f64) -> Vec2 {
    vec2(x as f32, y as f32)
}

/// Has GLFW report what happens to the window.
pub(super) fn listen(window: &mut glfw::Window) {
    // The glfw crate's own callback aborts the process on a name that is not UTF-8.
    unsafe extern "C" fn on_drop(window: *mut GLFWwindow, count: c_int, paths: *mut *const c_char) {
        for index in 0..count as usize {
            // SAFETY: GLFW passes `count` C strings.
            let bytes = unsafe { CStr::from_ptr(*paths.add(index)) }.to_bytes();
            #[cfg(unix)]
            let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
            #[cfg(not(unix))]
            let path = String::from_utf8_lossy(bytes).into_owned().into();
            DROPPED.with_borrow_mut(|dropped| dropped.push((window, path)));
        }
    }

    window.set_all_polling(true);
    // SAFETY: the window is alive, and this is its thread.
    unsafe { glfw::ffi::glfwSetDropCallback(window.window_ptr(), Some(on_drop)) };
}

impl Native {
    /// Passes on the events that GLFW has queued.
    pub(super) fn drain(&self, mut push: impl FnMut(Event)) {
        while let Some((_, event)) = self.events.receive() {
            match event {
                WindowEvent::Key(key, _, Action::Repeat, _) => push(Event::KeyRepeat(key)),
                WindowEvent::Key(key, _, action, _) => {
                    push(Event::Key(key, action == Action::Press));
                }
                WindowEvent::Char(character) => push(Event::Text(character)),
                WindowEvent::Scroll(x, y) => push(Event::Scroll(pair(x, y))),
                WindowEvent::Focus(focused) => {
                    self.pointer.borrow_mut().last = None;
                    push(Event::Focus(focused));
                }
                WindowEvent::Pos(..) => self.pointer.borrow_mut().last = None,
                WindowEvent::Size(..)
                | WindowEvent::FramebufferSize(..)
                | WindowEvent::Iconify(_) => self.metrics.set(None),
                WindowEvent::ContentScale(scale, _) => {
                    self.rescaled();
                    push(Event::Scale(scale));
                }
                WindowEvent::Close => push(Event::Close),
                other => self.point(other, &mut push),
            }
        }
        let window = self.window.borrow().window_ptr();
        DROPPED.with_borrow_mut(|dropped| {
            let ours = dropped.extract_if(.., |(on, _)| *on == window);
            ours.for_each(|(_, path)| push(Event::FileDrop(path)));
        });
    }

    fn point(&self, event: WindowEvent, push: &mut impl FnMut(Event)) {
        let pointer = &mut *self.pointer.borrow_mut();
        let locked = self.window.borrow().get_cursor_mode() == CursorMode::Disabled;
        match event {
            WindowEvent::MouseButton(button, action, _) => {
                let (down, bit) = (action == Action::Press, 1 << button as u8);
                pointer.buttons = if down { pointer.buttons | bit } else { pointer.buttons & !bit };
                push(Event::Button(button, down));
                if pointer.buttons == 0 && std::mem::take(&mut pointer.dragged_out) {
                    pointer.last = None;
                    push(Event::CursorLeft);
                }
            }
            WindowEvent::CursorPos(x, y) => {
                let scale = if locked { Vec2::ONE } else { self.metrics().ratio };
                if let Some([last_x, last_y]) = pointer.last.replace([x, y]) {
                    push(Event::Motion(pair(x - last_x, y - last_y) * scale));
                }
                if !locked {
                    push(Event::Cursor(pair(x, y) * scale));
                }
            }
            WindowEvent::CursorEnter(entered) if pointer.buttons != 0 && !locked => {
                pointer.dragged_out = !entered;
            }
            WindowEvent::CursorEnter(entered) => {
                (pointer.last, pointer.dragged_out) = (None, false);
                if !entered {
                    push(Event::CursorLeft);
                }
            }
            _ => {}
        }
    }
}
