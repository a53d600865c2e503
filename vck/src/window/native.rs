//! The GLFW window, and its events in the kit's terms.

use std::{
    cell::{Cell, RefCell},
    ffi::CStr,
    rc::Rc,
    thread::{self, ThreadId},
};

use anyhow::{Context, Result, ensure};
use ash::vk;
use glam::{IVec2, UVec2, Vec2, vec2};
use glfw::{Action, CursorMode, GlfwReceiver, PWindow, WindowEvent, WindowHint, WindowMode};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::Event;
use crate::{Error, Settings, error::During};

/// Shared with the swapchain, which must not outlive it. The `Rc` keeps both on their thread.
pub(crate) struct Native {
    pub window: RefCell<PWindow>,
    events: GlfwReceiver<(f64, WindowEvent)>,
    /// Where the cursor last was, unless the next position may be a jump.
    cursor: Cell<Option<[f64; 2]>>,
    /// The position and size to go back to from fullscreen.
    windowed: Cell<Option<(IVec2, IVec2)>>,
}

impl Native {
    pub fn open(settings: &Settings, size: UVec2) -> Result<Rc<Self>> {
        static THREAD: std::sync::OnceLock<ThreadId> = std::sync::OnceLock::new();
        let here = thread::current().id();
        ensure!(
            *THREAD.get_or_init(|| here) == here,
            "all windows must be opened on one thread, the main one"
        );
        ensure!(size.max_element() <= 32_767, "a window cannot be {}×{}", size.x, size.y);

        // Many of GLFW's errors are harmless, such as asking for a position on Wayland.
        let last_error = Rc::new(RefCell::new(String::new()));
        let note = last_error.clone();
        let glfw = glfw::init(move |_, message| {
            log::debug!("GLFW: {message}");
            note.replace(message);
        });
        let mut glfw = glfw.map_err(|_| Error::NoDisplay(last_error.take()))?;
        glfw.window_hint(WindowHint::ClientApi(glfw::ClientApiHint::NoApi));
        glfw.window_hint(WindowHint::ScaleToMonitor(settings.size.is_none()));
        let title = settings.title.replace('\0', "");
        let (mut window, events) =
            (glfw.create_window(size.x, size.y, &title, WindowMode::Windowed))
                .with_context(|| format!("opening a window: {}", last_error.take()))?;
        window.set_all_polling(true);

        let native = Rc::new(Self {
            window: window.into(),
            events,
            cursor: None.into(),
            windowed: None.into(),
        });
        if settings.size.is_some() && native.size() != size {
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

    /// The size in pixels, or zero while minimised.
    pub fn size(&self) -> UVec2 {
        let window = self.window.borrow();
        let size = IVec2::from(window.get_framebuffer_size());
        if window.is_iconified() || size.min_element() <= 0 { UVec2::ZERO } else { size.as_uvec2() }
    }

    pub fn scale(&self) -> f32 {
        self.window.borrow().get_content_scale().0
    }

    /// Pixels to one of the desktop's units, which cursors and window sizes are given in.
    fn pixel_ratio(&self) -> Vec2 {
        let window = self.window.borrow();
        let [pixels, units] = [window.get_framebuffer_size(), window.get_size()]
            .map(|size| IVec2::from(size).max(IVec2::ONE));
        pixels.as_vec2() / units.as_vec2()
    }

    pub fn resize(&self, pixels: UVec2) {
        let units = (pixels.as_vec2() / self.pixel_ratio())
            .round()
            .as_ivec2()
            .clamp(IVec2::ONE, IVec2::splat(32_767));
        self.window.borrow_mut().set_size(units.x, units.y);
    }

    pub fn lock_cursor(&self, lock: bool) {
        let mut window = self.window.borrow_mut();
        window.set_cursor_mode(if lock { CursorMode::Disabled } else { CursorMode::Normal });
        if window.glfw.supports_raw_motion() {
            window.set_raw_mouse_motion(lock);
        }
        self.cursor.set(None);
    }

    pub fn set_fullscreen(&self, fullscreen: bool) {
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
        self.cursor.set(None);
    }

    pub fn is_fullscreen(&self) -> bool {
        self.windowed.get().is_some()
    }

    /// Passes on the events that GLFW has queued.
    pub fn drain(&self, mut push: impl FnMut(Event)) {
        // Asking for it may be a round trip to the desktop, so only once, and only if needed.
        let ratio = std::cell::LazyCell::new(|| self.pixel_ratio());
        while let Some((_, event)) = self.events.receive() {
            match event {
                WindowEvent::Key(key, _, Action::Repeat, _) => push(Event::KeyRepeat(key)),
                WindowEvent::Key(key, _, action, _) => {
                    push(Event::Key(key, action == Action::Press))
                }
                WindowEvent::MouseButton(button, action, _) => {
                    push(Event::Button(button, action == Action::Press))
                }
                WindowEvent::CursorPos(x, y) => {
                    let locked = self.window.borrow().get_cursor_mode() == CursorMode::Disabled;
                    let scale = if locked { Vec2::ONE } else { *ratio };
                    if let Some([last_x, last_y]) = self.cursor.replace(Some([x, y])) {
                        push(Event::Motion(vec2((x - last_x) as f32, (y - last_y) as f32) * scale));
                    }
                    if !locked {
                        push(Event::Cursor(vec2(x as f32, y as f32) * scale));
                    }
                }
                WindowEvent::CursorEnter(entered) => {
                    self.cursor.set(None);
                    if !entered {
                        push(Event::CursorLeft);
                    }
                }
                WindowEvent::Focus(focused) => {
                    self.cursor.set(None);
                    push(Event::Focus(focused));
                }
                WindowEvent::Scroll(x, y) => push(Event::Scroll(vec2(x as f32, y as f32))),
                WindowEvent::Char(character) => push(Event::Text(character)),
                WindowEvent::FileDrop(paths) => {
                    paths.into_iter().map(Event::FileDrop).for_each(&mut push)
                }
                WindowEvent::ContentScale(scale, _) => push(Event::Scale(scale)),
                WindowEvent::Close => push(Event::Close),
                _ => {}
            }
        }
    }
}
