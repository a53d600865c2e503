//! One `VkSwapchainKHR`, of one size, with its images and present semaphores.

use std::{collections::VecDeque, rc::Rc};

use anyhow::Result;
use ash::{ext, khr, prelude::VkResult, vk};
use glam::{UVec2, uvec2};

use super::surface::Surface;
use crate::{Gpu, Image, ImageInfo, Owned, Submission, Target, TargetLayout, error::During};

/// How long to wait, on the way out, for a present that a hidden window may never finish.
const PRESENT_TIMEOUT_NS: u64 = 1_000_000_000;

pub(super) struct Chain {
    pub handle: vk::SwapchainKHR,
    pub size: UVec2,
    /// One for each image, until the chain is retired.
    pub targets: Vec<Target>,
    pub images: Vec<ChainImage>,
    /// The last work that drew into it.
    pub last_use: Submission,
    /// Fences of presents, oldest first, where the device has them.
    fences: Option<VecDeque<Owned<vk::Fence>>>,
    pub calls: khr::swapchain::Device,
    gpu: Gpu,
    _surface: Rc<Surface>,
}

pub(super) struct ChainImage {
    /// One for each image, since only acquiring the image again shows that it is free.
    pub drawn: Owned<vk::Semaphore>,
    pub was_presented: bool,
}

pub(super) fn semaphore(gpu: &Gpu) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the semaphore is new.
    Ok(unsafe {
        Owned::new(
            gpu,
            gpu.device()
                .create_semaphore(&Default::default(), None)
                .during("creating a semaphore")?,
        )
    })
}

pub(super) fn size_of_extent(extent: vk::Extent2D) -> UVec2 {
    uvec2(extent.width, extent.height)
}

/// What a swapchain is made from.
pub(super) struct Request<'a> {
    pub surface: &'a Rc<Surface>,
    pub window_size: UVec2,
    pub layout: TargetLayout,
    pub mode: vk::PresentModeKHR,
}

impl Request<'_> {
    /// The swapchain to create, or None if the window has no area. Ask just before creating it,
    /// since X11 resizes at any time.
    pub fn create_info(&self) -> Result<Option<vk::SwapchainCreateInfoKHR<'static>>> {
        let can = self.surface.capabilities()?;
        let size = size_of_extent;
        // Wayland leaves the size to the swapchain.
        let size = match can.current_extent.width {
            u32::MAX => {
                self.window_size.max(size(can.min_image_extent)).min(size(can.max_image_extent))
            }
            _ => size(can.current_extent),
        };
        let most_images = if can.max_image_count == 0 { u32::MAX } else { can.max_image_count };
        let copies = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let alpha = can.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.handle)
            .min_image_count(can.min_image_count.max(3).min(most_images))
            .image_format(self.layout.colors()[0])
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | copies & can.supported_usage_flags)
            .pre_transform(can.current_transform)
            // The lowest bit, which is OPAQUE where there is that.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha & alpha.wrapping_neg()))
            .present_mode(self.mode)
            .clipped(false);
        Ok((size.min_element() > 0).then_some(info))
    }
}

impl Chain {
    pub fn new(
        gpu: &Gpu,
        request: &Request<'_>,
        info: &vk::SwapchainCreateInfoKHR<'_>,
    ) -> Result<Self> {
        let calls = khr::swapchain::Device::new(gpu.instance(), gpu.device());
        Ok(Self {
            // SAFETY: `info` was made from what the surface can do.
            handle: unsafe { calls.create_swapchain(info, None) }
                .during("creating the swapchain")?,
            size: size_of_extent(info.image_extent),
            targets: Vec::new(),
            images: Vec::new(),
            last_use: Submission::default(),
            fences: gpu.has_extension(ext::swapchain_maintenance1::NAME).then(VecDeque::new),
            calls,
            gpu: gpu.clone(),
            _surface: request.surface.clone(),
        })
    }

    /// Makes a target for each image. They share depth and samples, sized from the swapchain.
    pub fn make_targets(
        &mut self,
        layout: TargetLayout,
        info: &vk::SwapchainCreateInfoKHR<'_>,
    ) -> Result<()> {
        let info = ImageInfo::new(self.size, info.image_format).usage(info.image_usage);
        // SAFETY: a query on a live swapchain.
        for handle in unsafe { self.calls.get_swapchain_images(self.handle) }
            .during("listing swapchain images")?
        {
            // SAFETY: `lend_to` confines each use to a frame, and `drop` waits for those.
            let image = unsafe { Image::from_raw(&self.gpu, handle, info) }?.named("swapchain");
            image.lend_to(0);
            self.targets.push(match self.targets.first() {
                Some(first) => first.with_color(image),
                None => Target::around(&image, layout.depth, layout.samples)?,
            });
            self.images.push(ChainImage { drawn: semaphore(&self.gpu)?, was_presented: false });
        }
        Ok(())
    }

    /// Lets go of depth and samples, which need not wait for the presents to finish.
    pub fn retire(&mut self) {
        self.targets.drain(..).for_each(|target| target.color().lend_to(0));
    }

    /// An unsignalled fence for the next present, where the device has them.
    pub fn take_fence(&mut self) -> Result<Option<Owned<vk::Fence>>> {
        let (gpu, device) = (&self.gpu, self.gpu.device());
        let Some(fences) = &mut self.fences else { return Ok(None) };
        // SAFETY: a fence is reset only once it has signalled.
        let fence = unsafe {
            match fences.pop_front_if(|fence| device.get_fence_status(fence.handle()) == Ok(true)) {
                Some(fence) => device.reset_fences(&[fence.handle()]).map(|()| fence),
                None => device
                    .create_fence(&Default::default(), None)
                    .map(|fence| Owned::new(gpu, fence)),
            }
        };
        fence.during("preparing a present fence").map(Some)
    }

    /// Presents an image whose `drawn` semaphore has been submitted. Says whether it is suboptimal.
    pub fn present(&mut self, index: u32, fence: Option<Owned<vk::Fence>>) -> VkResult<bool> {
        let image = &mut self.images[index as usize];
        image.was_presented = true;
        let (waits, chains, indices) = ([image.drawn.handle()], [self.handle], [index]);
        let handle = fence.as_ref().map(Owned::handle);
        let mut fence_info = vk::SwapchainPresentFenceInfoEXT::default().fences(handle.as_slice());
        let mut info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&chains)
            .image_indices(&indices);
        if handle.is_some() {
            info = info.push_next(&mut fence_info);
        }
        // SAFETY: the image is acquired, and in the layout for presenting.
        let result = self.gpu.lock_queue(|queue| unsafe { self.calls.queue_present(queue, &info) });
        // A present that the window refuses still counts as queued, and signals its fence.
        if matches!(
            result,
            Ok(_) | Err(vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_SURFACE_LOST_KHR)
        ) {
            self.fences.iter_mut().zip(fence).for_each(|(fences, fence)| fences.push_back(fence));
        }
        result
    }

    /// Whether every present has finished, if there is a way to tell.
    pub fn presents_are_done(&self) -> Option<bool> {
        if !self.images.iter().any(|image| image.was_presented) {
            return Some(true);
        }
        let done = |fence: &Owned<vk::Fence>| {
            // SAFETY: a query on a live fence.
            let status = unsafe { self.gpu.device().get_fence_status(fence.handle()) };
            status == Ok(true)
        };
        self.fences.as_ref().map(|fences| fences.iter().all(done))
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        self.retire();
        // In the frame loop a chain is dropped only when these return at once. On a lost device they
        // fail, and destroying is allowed.
        let _ = self.gpu.wait_for(self.last_use);
        let fences: Vec<vk::Fence> = self.fences.iter().flatten().map(Owned::handle).collect();
        // SAFETY: the GPU and the presentation engine are done with the images.
        unsafe {
            if !fences.is_empty() {
                let _ = self.gpu.device().wait_for_fences(&fences, true, PRESENT_TIMEOUT_NS);
            }
            self.calls.destroy_swapchain(self.handle, None);
        }
    }
}
