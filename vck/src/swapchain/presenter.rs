//! Acquiring and presenting through all that a desktop does to a window.

use std::{collections::VecDeque, rc::Rc};

use anyhow::{Context, Result};
use ash::vk;
use glam::UVec2;

use super::{
    chain::{Chain, Request, semaphore, size_of_extent},
    surface::Surface,
};
use crate::{
    Commands, Error, Gpu, Owned, Submission, Target, TargetLayout, error::During, window::Native,
};

/// A hidden Wayland window may never give an image, and events must still be read.
const ACQUIRE_TIMEOUT_NS: u64 = 100_000_000;

/// A window that is resized on every frame never gives an image back. Without present fences, a
/// swapchain that this many later ones have followed is taken to be done with.
const MAX_RETIRED: usize = 8;

/// A surface that is lost this many times with no frame shown is lost for good.
const MAX_LOSSES: u32 = 8;

pub(super) struct Presenter {
    /// The image that is ours until presented, and the semaphore that says when it is ready.
    /// An abandoned frame leaves it here for the next.
    acquired: Option<(u32, Owned<vk::Semaphore>)>,
    /// Acquire semaphores, each with the work that waits on it, oldest first.
    semaphores: VecDeque<(Submission, Owned<vk::Semaphore>)>,
    retired: VecDeque<Chain>,
    /// A frame that drew into an image of `current` for the second time. Once it is done, all
    /// earlier presents are.
    came_back: Option<Submission>,
    current: Option<Chain>,
    /// `current` should be replaced before the next acquire.
    stale: bool,
    losses: u32,
    format: vk::Format,
    wanted_mode: vk::PresentModeKHR,
    mode: Option<vk::PresentModeKHR>,
    /// None after it was lost.
    surface: Option<Rc<Surface>>,
    window: Rc<Native>,
    gpu: Gpu,
}

impl Presenter {
    pub fn new(gpu: &Gpu, window: Rc<Native>, mode: vk::PresentModeKHR) -> Result<Self> {
        let surface = Surface::new(gpu, &window)?;
        Ok(Self {
            acquired: None,
            semaphores: VecDeque::new(),
            retired: VecDeque::new(),
            came_back: None,
            current: None,
            stale: false,
            losses: 0,
            format: surface.format()?,
            wanted_mode: mode,
            mode: None,
            surface: Some(Rc::new(surface)),
            window,
            gpu: gpu.clone(),
        })
    }

    pub fn format(&self) -> vk::Format {
        self.format
    }

    pub fn handle(&self) -> vk::SwapchainKHR {
        self.current.as_ref().map(|chain| chain.handle).unwrap_or_default()
    }

    pub fn set_mode(&mut self, mode: vk::PresentModeKHR) {
        if std::mem::replace(&mut self.wanted_mode, mode) != mode {
            (self.mode, self.stale) = (None, true);
        }
    }

    pub fn acquire(
        &mut self,
        size: UVec2,
        layout: TargetLayout,
        commands: &mut Commands,
    ) -> Result<Option<Target>> {
        if size.min_element() == 0 {
            return Ok(None);
        }
        let result = self.acquire_image(size, layout);
        self.recover(result)?;
        let (Some(chain), Some((index, _))) = (&self.current, &self.acquired) else {
            return Ok(None);
        };
        let target = &chain.targets[*index as usize];
        let image = target.color();
        image.lend_to(commands.recording.ticket);
        commands.transition(&[image.barrier(
            image.range(),
            vk::ImageLayout::UNDEFINED,
            image.layout(),
        )]);
        Ok(Some(target.clone()))
    }

    pub fn present(&mut self, mut commands: Commands) -> Result<Submission> {
        let (chain, (index, ready)) =
            self.current.as_mut().zip(self.acquired.as_ref()).context("no image is acquired")?;
        let (index, fence) = (*index, chain.take_fence()?);
        let slot = &chain.images[index as usize];
        let image = chain.targets[index as usize].color();
        commands.transition(&[image.barrier(
            image.range(),
            image.layout(),
            vk::ImageLayout::PRESENT_SRC_KHR,
        )]);
        let submission = commands.submit_with(Some(ready.handle()), Some(slot.drawn.handle()))?;
        chain.last_use = submission;
        self.semaphores.extend(self.acquired.take().map(|(_, ready)| (submission, ready)));
        if slot.was_presented {
            self.came_back.get_or_insert(submission);
        }
        let result = chain.present(index, fence).during("presenting").map(|suboptimal| {
            self.stale |= suboptimal;
            self.losses = 0;
        });
        self.recover(result)?;
        Ok(submission)
    }

    fn acquire_image(&mut self, size: UVec2, layout: TargetLayout) -> Result<()> {
        let reached = self.gpu.collect()?;
        let later_came_back = self.came_back.is_some_and(|frame| frame <= reached);
        let mut followers = self.retired.len();
        self.retired.retain(|chain| {
            followers -= 1;
            let presumed = later_came_back || followers >= MAX_RETIRED;
            chain.last_use > reached || !chain.presents_are_done().unwrap_or(presumed)
        });
        // Wayland never reports a swapchain out of date, so the size is followed too.
        if self.stale || self.current.as_ref().is_none_or(|chain| chain.size != size) {
            self.recreate(size, layout)?;
        }
        if self.acquired.is_some() {
            return Ok(());
        }
        let Some(chain) = self.current.as_ref().filter(|_| !self.stale) else { return Ok(()) };

        let free = self.semaphores.pop_front_if(|(waiter, _)| *waiter <= reached);
        let ready = free.map_or_else(|| semaphore(&self.gpu), |(_, free)| Ok(free))?;
        // SAFETY: the swapchain is current, and nothing waits on or signals the semaphore.
        match unsafe {
            chain.calls.acquire_next_image(
                chain.handle,
                ACQUIRE_TIMEOUT_NS,
                ready.handle(),
                vk::Fence::null(),
            )
        } {
            // A suboptimal image is still drawn and presented.
            Ok((index, suboptimal)) => {
                (self.acquired, self.stale) = (Some((index, ready)), suboptimal)
            }
            Err(result) => {
                self.semaphores.push_front((Submission::default(), ready));
                if !matches!(result, vk::Result::TIMEOUT | vk::Result::NOT_READY) {
                    return Err(result).during("acquiring an image");
                }
            }
        }
        Ok(())
    }

    fn recreate(&mut self, window_size: UVec2, layout: TargetLayout) -> Result<()> {
        let was_stale = std::mem::replace(&mut self.stale, true);
        let surface = match &self.surface {
            Some(surface) => surface.clone(),
            None => self.surface.insert(Rc::new(Surface::new(&self.gpu, &self.window)?)).clone(),
        };
        let mode = *self
            .mode
            .insert(self.mode.map_or_else(|| surface.present_mode(self.wanted_mode), Ok)?);
        let request = Request { surface: &surface, window_size, layout, mode };
        let Some(info) = request.create_info()? else { return Ok(()) };
        // The surface may know of a size before the window's events do.
        let size = size_of_extent(info.image_extent);
        if !was_stale && self.current.as_ref().is_some_and(|chain| chain.size == size) {
            self.stale = false;
            return Ok(());
        }

        let _span = self.gpu.span("create swapchain");
        self.give_up_image()?;
        // The old one is retired even if creating the new one fails.
        let info = info.old_swapchain(self.handle());
        self.current.iter_mut().for_each(Chain::retire);
        self.retired.extend(self.current.take());
        self.came_back = None;
        let chain = self.current.insert(Chain::new(&self.gpu, &request, &info)?);
        chain.make_targets(layout, &info)?;
        self.stale = false;
        Ok(())
    }

    /// Uses up the acquire of an abandoned frame, whose image goes with its swapchain.
    fn give_up_image(&mut self) -> Result<()> {
        if let (Some(chain), Some((_, ready))) = (&mut self.current, &self.acquired) {
            chain.last_use = self.gpu.commands()?.submit_with(Some(ready.handle()), None)?;
            self.semaphores.extend(self.acquired.take().map(|(_, ready)| (chain.last_use, ready)));
        }
        Ok(())
    }

    /// Turns what a window may do at any time into a fresh start on the next acquire.
    fn recover(&mut self, result: Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        self.stale = true;
        match error.downcast_ref() {
            Some(Error::Vulkan(vk::Result::ERROR_OUT_OF_DATE_KHR)) => Ok(()),
            Some(Error::SurfaceLost) if self.losses < MAX_LOSSES => {
                log::warn!("the window's surface was lost; making a new one");
                self.losses += 1;
                self.release();
                Ok(())
            }
            _ => Err(error),
        }
    }

    /// Lets go of the surface and all on it. This is the one place that waits for the queue.
    fn release(&mut self) {
        // A semaphore may not be destroyed while an acquire is about to signal it. Once a
        // submission has failed the kit makes no more, and a raw one has to use it up.
        let ready = self.give_up_image().err().and(self.acquired.take()).map(|(_, ready)| ready);
        let gpu = &self.gpu;
        // SAFETY: the batch only waits, for a signal that is on its way. Failures mean a lost
        // device, or no memory even for this, and the teardown goes on.
        gpu.lock_queue(|queue| unsafe {
            if let Some(ready) = &ready {
                let waits = [vk::SemaphoreSubmitInfo::default()
                    .semaphore(ready.handle())
                    .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
                let _ = gpu.device().queue_submit2(
                    queue,
                    &[vk::SubmitInfo2::default().wait_semaphore_infos(&waits)],
                    vk::Fence::null(),
                );
            }
            let _ = gpu.device().queue_wait_idle(queue);
        });
        self.retired.clear();
        (self.current, self.surface, self.mode) = (None, None, None);
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        self.release();
    }
}
