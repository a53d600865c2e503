//! The errors that a program may act on.

use std::fmt;

use anyhow::{Context, Result};
use ash::{prelude::VkResult, vk};

/// A failure that a program can tell from others, with `error.downcast_ref::<vck::Error>()`.
///
/// Mistakes in the use of the kit are plain `anyhow` messages.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The Vulkan loader library did not load, for this reason.
    NoLoader(String),
    /// The loader found no driver, or no driver found a GPU.
    NoDriver,
    /// There is no desktop to open a window on, for this reason.
    NoDisplay(String),
    /// No GPU will do. Holds a line for each, saying what it lacks.
    NoSuitableGpu(Vec<String>),
    /// The chosen GPU lacks these features.
    MissingFeatures(Vec<String>),
    /// The host or the GPU is out of memory.
    OutOfMemory,
    /// The GPU was reset or removed. Drop the [`Gpu`](crate::Gpu) and all its resources.
    DeviceLost,
    /// The window's surface is gone and could not be made again.
    SurfaceLost,
    /// The validation layer reported an error. Holds the first; all are logged.
    Validation(String),
    /// Any other Vulkan failure.
    Vulkan(vk::Result),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoLoader(why) => write!(
                f,
                "no Vulkan loader; install libvulkan1, your GPU's driver or the Vulkan SDK ({why})"
            ),
            Self::NoDriver => write!(
                f,
                "no Vulkan driver found a GPU; install your GPU's driver, or lavapipe \
                 (mesa-vulkan-drivers) to render on the CPU"
            ),
            Self::NoDisplay(why) => {
                write!(f, "no display to open a window on; VCK_HEADLESS=1 runs without one ({why})")
            }
            Self::NoSuitableGpu(gpus) => write!(f, "no suitable GPU:\n  {}", gpus.join("\n  ")),
            Self::MissingFeatures(names) => write!(f, "the GPU lacks {}", names.join(", ")),
            Self::OutOfMemory => write!(f, "out of memory"),
            Self::DeviceLost => write!(f, "the GPU was lost: it hung, was reset or was removed"),
            Self::SurfaceLost => write!(f, "the window's surface was lost"),
            Self::Validation(message) => write!(f, "Vulkan validation failed: {message}"),
            Self::Vulkan(result) => write!(f, "Vulkan returned {result:?}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Self::OutOfMemory
            }
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_SURFACE_LOST_KHR => Self::SurfaceLost,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            other => Self::Vulkan(other),
        }
    }
}

/// Turns a Vulkan result into an [`Error`] that says what was being done.
pub(crate) trait During<T> {
    fn during(self, action: &'static str) -> Result<T>;
}

impl<T> During<T> for VkResult<T> {
    fn during(self, action: &'static str) -> Result<T> {
        self.map_err(Error::from).context(action)
    }
}
