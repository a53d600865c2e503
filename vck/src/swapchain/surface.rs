//! A window's surface, and what it can do.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};

use crate::{Gpu, error::During, window::Native};

pub(super) struct Surface {
    pub handle: vk::SurfaceKHR,
    calls: khr::surface::Instance,
    gpu: Gpu,
    _window: Rc<Native>,
}

impl Surface {
    pub fn new(gpu: &Gpu, window: &Rc<Native>) -> Result<Self> {
        ensure!(
            gpu.has_extension(khr::swapchain::NAME),
            "this `Gpu` was opened without a window, so it cannot draw to one"
        );
        let surface = Self {
            handle: window.create_surface(gpu.entry(), gpu.instance())?,
            calls: khr::surface::Instance::new(gpu.entry(), gpu.instance()),
            gpu: gpu.clone(),
            _window: window.clone(),
        };
        // SAFETY: a query on a live surface.
        let reaches = unsafe {
            surface.calls.get_physical_device_surface_support(
                gpu.physical(),
                gpu.queue_family(),
                surface.handle,
            )
        };
        ensure!(
            reaches.during("asking whether the GPU can draw to the window")?,
            "{} cannot draw to this window",
            gpu.name()
        );
        Ok(surface)
    }

    /// A format that encodes sRGB as it is written, so that it is encoded exactly once.
    pub fn format(&self) -> Result<vk::Format> {
        // SAFETY: a query on a live surface.
        let offered = unsafe {
            self.calls.get_physical_device_surface_formats(self.gpu.physical(), self.handle)
        }
        .during("listing the window's formats")?;
        [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB, vk::Format::A8B8G8R8_SRGB_PACK32]
            .into_iter()
            .find(|&format| {
                offered.contains(&vk::SurfaceFormatKHR {
                    format,
                    color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR,
                })
            })
            .with_context(|| format!("the window has no 8-bit sRGB format, only {offered:?}"))
    }

    pub fn present_mode(&self, wanted: vk::PresentModeKHR) -> Result<vk::PresentModeKHR> {
        // SAFETY: a query on a live surface.
        let offered = unsafe {
            self.calls.get_physical_device_surface_present_modes(self.gpu.physical(), self.handle)
        }
        .during("listing the window's present modes")?;
        if offered.contains(&wanted) {
            return Ok(wanted);
        }
        log::warn!("the window has no {wanted:?} present mode; using FIFO");
        Ok(vk::PresentModeKHR::FIFO)
    }

    pub fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: a query on a live surface.
        unsafe {
            self.calls.get_physical_device_surface_capabilities(self.gpu.physical(), self.handle)
        }
        .during("asking for the window's size")
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: each swapchain holds its surface, so they are gone.
        unsafe { self.calls.destroy_surface(self.handle, None) };
    }
}
