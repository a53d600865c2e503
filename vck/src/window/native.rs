//! The GLFW window.

use std::{
    cell::{Cell, RefCell},
    env,
    ffi::CStr,
    rc::Rc,
    thread::{self, ThreadId},
};

use anyhow::{Context, Result, ensure};
use ash::vk;
use glam::{IVec2, UVec2, Vec2};
use glfw::{CursorMode, GlfwReceiver, PWindow, WindowEvent, WindowHint, WindowMode};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{
    DEFAULT_SIZE, Event,
    event_loop::pump,
    translate::{self, Pointer},
};
use crate::{Error, error::During};

/// The longest side of a window that X11 can describe.
const MAX_SIDE: u32 = 32_767;

/// Shared with the swapchain, which must not outlive it. The `Rc` keeps both on their thread.
pub(crate) struct Native {
    pub(super) window: RefCell<PWindow>,
    pub(super) events: GlfwReceiver<(f64, WindowEvent)>,
    pub(super) pointer: RefCell<Pointer>,
    /// Kept until an event says otherwise, since asking X11 takes several round trips.
    pub(super) metrics: Cell<Option<Metrics>>,
    /// The size in pixels that the window was opened with, until its scale is known.
    exact_size: Cell<Option<UVec2>>,
    /// The position and size to go back to from fullscreen.
    windowed: Cell<Option<(IVec2, IVec2)>>,
    /// After `window`, so that it is dropped later.
    pub(super) desktop: Desktop,
}

#[derive(Clone, Copy)]
pub(super) struct Metrics {
    /// In pixels, or zero while minimised.
    pub size: UVec2,
    /// Pixels to one of the desktop's units, which cursors and window sizes are given in.
    pub ratio: Vec2,
}

/// The connection to the desktop. It is never closed, since drivers hook into it and crash if it
/// ends too soon before their device, or too long after.
pub(super) struct Desktop(pub glfw::Glfw);

impl Desktop {
    /// Connects, and has GLFW's errors noted in `last_error`.
    fn connect(last_error: Rc<RefCell<String>>) -> Result<Self> {
        static THREAD: std::sync::OnceLock<ThreadId> = std::sync::OnceLock::new();
        let here = thread::current();
        ensure!(
            *THREAD.get_or_init(|| here.id()) == here.id()
                && (!cfg!(target_os = "macos") || here.name() == Some("main")),
            "all windows must be opened on one thread, the main one"
        );
        // Otherwise GLFW tries Wayland first, whose library complains on stderr.
        let wayland = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .iter()
            .any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()));
        if !wayland && glfw::Platform::X11.is_supported() {
            glfw::init_hint(glfw::InitHint::Platform(glfw::Platform::X11));
        }
        // Many of GLFW's errors are harmless, such as asking for a position on Wayland.
        let note = last_error.clone();
        let glfw = glfw::init(move |_, message| {
            log::debug!("GLFW: {message}");
            note.replace(message);
        });
        let glfw = glfw.map_err(|_| Error::NoDisplay(last_error.take()))?;
        std::mem::forget(glfw.clone());
        Ok(Self(glfw))
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Wayland hears that a window is gone only at the next poll.
        pump(self, None);
    }
}

impl Native {
    /// Opens a window of this size in pixels, or of the default size scaled to suit the monitor.
    pub(super) fn open(title: &str, exact_size: Option<UVec2>) -> Result<Rc<Self>> {
        let UVec2 { x, y } = exact_size.unwrap_or(DEFAULT_SIZE);
        ensure!(x.max(y) <= MAX_SIDE, "`size` cannot be {x}x{y}; a side is {MAX_SIDE} at most");
        let last_error = Rc::new(RefCell::new(String::new()));
        let mut desktop = Desktop::connect(last_error.clone())?;
        let glfw = &mut desktop.0;
        glfw.window_hint(WindowHint::ClientApi(glfw::ClientApiHint::NoApi));
        glfw.window_hint(WindowHint::ScaleToMonitor(exact_size.is_none()));
        let (mut window, events) =
            (glfw.create_window(x, y, &title.replace('\0', ""), WindowMode::Windowed))
                .with_context(|| format!("opening a window: {}", last_error.take()))?;
        translate::listen(&mut window);

        let native = Rc::new(Self {
            window: window.into(),
            events,
            pointer: RefCell::default(),
            metrics: None.into(),
            exact_size: exact_size.into(),
            windowed: None.into(),
            desktop,
        });
        if let Some(size) = exact_size.filter(|size| *size != native.metrics().size) {
            native.resize(size);
        }
        Ok(native)
    }

    pub fn surface_extensions(&self) -> Result<Vec<&'static CStr>> {
        let names = ash_window::enumerate_required_extensions(
            self.window.borrow().display_handle()?.as_raw(),
        );
        // SAFETY: ash-window's names are static C strings.
        Ok(names
            .during("finding the surface extensions")?
            .iter()
            .map(|&name| unsafe { CStr::from_ptr(name) })
            .collect())
    }

    /// The caller destroys the surface before letting go of this window.
    pub fn create_surface(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
    ) -> Result<vk::SurfaceKHR> {
        let window = self.window.borrow();
        let (display, handle) =
            (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        // SAFETY: the handles are of this live window, and the instance has the extensions.
        unsafe { ash_window::create_surface(entry, instance, display, handle, None) }
            .during("creating the window's surface")
    }

    pub(super) fn metrics(&self) -> Metrics {
        let metrics = self.metrics.get().unwrap_or_else(|| {
            let window = self.window.borrow();
            let pixels = IVec2::from(window.get_framebuffer_size());
            let hidden = window.is_iconified() || pixels.min_element() <= 0;
            let units = IVec2::from(window.get_size()).max(IVec2::ONE);
            // On X11 a resize may come between the two questions, and a unit is always a pixel.
            let ratio = match hidden || window.glfw.get_platform() == glfw::Platform::X11 {
                true => Vec2::ONE,
                false => pixels.as_vec2() / units.as_vec2(),
            };
            Metrics { size: if hidden { UVec2::ZERO } else { pixels.as_uvec2() }, ratio }
        });
        self.metrics.set(Some(metrics));
        metrics
    }

    pub(super) fn scale(&self) -> f32 {
        self.window.borrow().get_content_scale().0
    }

    /// Wayland tells a window its scale only once it is on show, and its pixels grow by that much.
    pub(super) fn rescaled(&self) {
        self.metrics.set(None);
        let units = IVec2::from(self.window.borrow().get_size());
        if let Some(size) = self.exact_size.take().filter(|size| size.as_ivec2() == units) {
            self.resize(size);
        }
    }

    pub(super) fn resize(&self, pixels: UVec2) {
        // GLFW would switch the monitor's video mode.
        if self.windowed.get().is_none() {
            let units = (pixels.as_vec2() / self.metrics().ratio).round().as_uvec2();
            let units = units.clamp(UVec2::ONE, UVec2::splat(MAX_SIDE)).as_ivec2();
            self.window.borrow_mut().set_size(units.x, units.y);
            self.metrics.set(None);
        }
    }

    /// Gives the event that says where the cursor is now.
    pub(super) fn lock_cursor(&self, lock: bool) -> Option<Event> {
        let ratio = self.metrics().ratio;
        let mut window = self.window.borrow_mut();
        window.set_cursor_mode(if lock { CursorMode::Disabled } else { CursorMode::Normal });
        if window.glfw.supports_raw_motion() {
            window.set_raw_mouse_motion(lock);
        }
        self.pointer.borrow_mut().last = None;
        if lock {
            return Some(Event::CursorLeft);
        }
        // GLFW puts the cursor back where it was, and does not say so.
        let (x, y) = window.get_cursor_pos();
        window.is_hovered().then_some(Event::Cursor(translate::pair(x, y) * ratio))
    }

    pub(super) fn set_fullscreen(&self, fullscreen: bool) {
        let mut window = self.window.borrow_mut();
        if !fullscreen && let Some((at, size)) = self.windowed.take() {
            window.set_monitor(
                WindowMode::Windowed,
                at.x,
                at.y,
                size.x as u32,
                size.y as u32,
                None,
            );
        } else if fullscreen && self.windowed.get().is_none() {
            window.glfw.clone().with_primary_monitor(|_, monitor| {
                // At the desktop's own video mode, so that the screen does not switch.
                if let Some((mode, monitor)) =
                    monitor.and_then(|monitor| Some((monitor.get_video_mode()?, monitor)))
                {
                    self.windowed.set(Some((window.get_pos().into(), window.get_size().into())));
                    window.set_monitor(
                        WindowMode::FullScreen(monitor),
                        0,
                        0,
                        mode.width,
                        mode.height,
                        Some(mode.refresh_rate),
                    );
                }
            });
        }
        self.pointer.borrow_mut().last = None;
    }
}
