//! Polling the desktop, and drawing while it holds the thread.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    Window,
    native::{Desktop, Native},
};

/// A poll that has lasted this long is taken to be a border being dragged.
const HELD_UP: Duration = Duration::from_millis(20);

/// While minimised, how often to wake and look whether the program should end.
const WAKE_SECONDS: f64 = 0.25;

/// How long to rest before asking again for an image that the swapchain did not have.
const RETRY_SECONDS: f64 = 0.002;

impl Window {
    /// Takes in what has happened, and says whether the program should go on. While the window is
    /// minimised, it waits for events instead of spinning.
    ///
    /// On Windows and macOS this blocks while a border is dragged. [`run`](Self::run) keeps drawing.
    pub fn poll(&mut self) -> bool {
        if let Some(native) = self.native.clone().filter(|_| self.is_open()) {
            pump(&native.desktop, self.rest());
        }
        self.gather();
        self.is_open()
    }

    /// Polls and calls `frame` in turn until the window closes or `frame` fails. `frame` is also
    /// called from inside a poll that the desktop holds up.
    pub fn run(&mut self, mut frame: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while self.is_open() {
            if let Some(native) = self.native.clone() {
                let (start, rest) = (Instant::now(), self.rest());
                // Nothing may unwind through GLFW, so errors and panics wait here.
                let mut outcome = Ok(Ok(()));
                let mut refresh = || {
                    if rest.is_none() && start.elapsed() > HELD_UP && matches!(outcome, Ok(Ok(())))
                    {
                        outcome = panic::catch_unwind(AssertUnwindSafe(|| self.step(&mut frame)));
                    }
                };
                on_refresh(&native, &mut refresh, || pump(&native.desktop, rest));
                outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))?;
            }
            self.step(&mut frame)?;
        }
        Ok(())
    }

    fn step(&mut self, frame: &mut impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.gather();
        if self.is_open() { frame(self) } else { Ok(()) }
    }

    /// How many seconds the next poll may wait for an event, if there is nothing to draw.
    fn rest(&mut self) -> Option<f64> {
        let retry = std::mem::take(&mut self.starved).then_some(RETRY_SECONDS);
        if self.size.min_element() == 0 && !self.closing { Some(WAKE_SECONDS) } else { retry }
    }
}

/// Has GLFW take in events, waiting up to `rest` seconds for one.
pub(super) fn pump(desktop: &Desktop, rest: Option<f64>) {
    // GLFW cannot be polled from one of its callbacks.
    if REFRESH.try_with(|lent| lent.try_borrow().is_ok()) == Ok(true) {
        match rest {
            Some(seconds) => desktop.0.clone().wait_events_timeout(seconds),
            None => desktop.0.clone().poll_events(),
        }
    }
}

thread_local! {
    /// The closure that `on_refresh` is lending. It is borrowed while it runs.
    static REFRESH: RefCell<Option<*mut dyn FnMut()>> = const { RefCell::new(None) };
}

/// Calls `refresh` for each refresh event during `poll`.
fn on_refresh(native: &Native, refresh: &mut dyn FnMut(), poll: impl FnOnce()) {
    extern "C" fn callback(_: *mut glfw::ffi::GLFWwindow) {
        REFRESH.with(|lent| {
            if let Ok(Some(refresh)) = lent.try_borrow_mut().as_deref() {
                // SAFETY: the pointer is there only while `on_refresh` holds the closure.
                unsafe { (**refresh)() }
            }
        });
    }

    struct Clear;
    impl Drop for Clear {
        fn drop(&mut self) {
            REFRESH.take();
        }
    }

    // SAFETY: only the lifetime changes, and `Clear` removes the pointer before that ends.
    let refresh =
        unsafe { std::mem::transmute::<&mut dyn FnMut(), *mut (dyn FnMut() + 'static)>(refresh) };
    let window = glfw::Context::window_ptr(&**native.window.borrow());
    // SAFETY: the window is alive, and this is its thread.
    unsafe { glfw::ffi::glfwSetWindowRefreshCallback(window, Some(callback)) };
    REFRESH.set(Some(refresh));
    let _clear = Clear;
    poll();
}
