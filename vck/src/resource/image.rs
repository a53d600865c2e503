//! Images, and views of their mips and layers.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use anyhow::{Context, Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};
use glam::{UVec2, Vec4};
use gpu_allocator::{MemoryLocation, vulkan::Allocation};

use super::ImageInfo;
use crate::{Gpu, Layout, Owned, commands, error::During, format, gpu::Garbage, layout::Number};

/// An image, or a view of some of its mips and layers. Clones and views share the memory and keep
/// it alive.
#[derive(Clone)]
pub struct Image(Arc<View>);

struct View {
    view: Owned<vk::ImageView>,
    /// Describes just what the view sees.
    info: ImageInfo,
    first_mip: u32,
    first_layer: u32,
    number: Number,
    whole: Arc<Whole>,
}

struct Whole {
    gpu: Gpu,
    handle: vk::Image,
    /// None for an image that someone else destroys.
    allocation: Option<Allocation>,
    is_cube: bool,
    features: vk::FormatFeatureFlags,
    /// The id of the GPU, or for a swapchain image the ticket of the frame that has acquired it.
    owner: AtomicU64,
}

impl Drop for Whole {
    fn drop(&mut self) {
        if let Some(allocation) = self.allocation.take() {
            self.gpu.discard(Garbage::handle(self.handle));
            self.gpu.discard(Garbage::Memory(allocation));
        }
    }
}

impl Image {
    /// An image that is all zero.
    pub fn new(gpu: &Gpu, info: ImageInfo) -> Result<Self> {
        let image = Self::allocate(gpu, info)?;
        gpu.prepare(0, info.bytes()? as usize, |commands| {
            commands.clear_from(&image, vk::ImageLayout::UNDEFINED, Vec4::ZERO);
            Ok(())
        })?;
        Ok(image)
    }

    /// An image that holds `data`: rows from the top with no gaps, one layer after another. Further
    /// mips are made from the first. It can be used at once.
    pub fn with_data<T: Layout>(gpu: &Gpu, info: ImageInfo, data: &[T]) -> Result<Self> {
        let image = Self::allocate(gpu, info)?;
        let start = image.barrier(image.range(), vk::ImageLayout::UNDEFINED, image.layout());
        gpu.prepare(0, 0, |commands| {
            commands.transition(&[start]);
            Ok(())
        })?;
        image.write(image.region(), data)?;
        gpu.prepare(0, 0, |commands| commands.generate_mips(&image))?;
        Ok(image)
    }

    /// Lets the kit use an image of your own, which it will not destroy.
    ///
    /// # Safety
    ///
    /// The image must be of this GPU, optimally tiled, bound to memory and as `info` says. It must
    /// outlive all work that uses the result. See the [rules for raw calls](crate#safety).
    pub unsafe fn from_raw(gpu: &Gpu, handle: vk::Image, info: ImageInfo) -> Result<Self> {
        Self::wrap(gpu, handle, None, info)
    }

    fn allocate(gpu: &Gpu, info: ImageInfo) -> Result<Self> {
        let info = info.usage(info.usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let device = gpu.device();
        let create = || {
            let create_info = info.create_info(gpu)?;
            // SAFETY: `create_info` has checked it all, and the memory is made to fit.
            unsafe {
                let handle =
                    device.create_image(&create_info, None).during("creating the image")?;
                let requirements = device.get_image_memory_requirements(handle);
                let allocation = gpu
                    .allocate(requirements, MemoryLocation::GpuOnly, false, |memory, offset| {
                        device.bind_image_memory(handle, memory, offset)
                    })
                    .inspect_err(|_| device.destroy_image(handle, None))?;
                Self::wrap(gpu, handle, Some(allocation), info)
            }
        };
        create().with_context(|| {
            format!("creating a {}×{} {:?} image", info.size.x, info.size.y, info.format)
        })
    }

    fn wrap(
        gpu: &Gpu,
        handle: vk::Image,
        allocation: Option<Allocation>,
        info: ImageInfo,
    ) -> Result<Self> {
        let whole = Whole {
            gpu: gpu.clone(),
            handle,
            allocation,
            is_cube: info.is_cube(),
            features: gpu.format_properties(info.format).optimal_tiling_features,
            owner: AtomicU64::new(gpu.0.id),
        };
        Self::view_of(Arc::new(whole), info, 0, 0)
    }

    fn view_of(
        whole: Arc<Whole>,
        info: ImageInfo,
        first_mip: u32,
        first_layer: u32,
    ) -> Result<Self> {
        let range = vk::ImageSubresourceRange {
            aspect_mask: format::aspects(info.format) & !vk::ImageAspectFlags::STENCIL,
            base_mip_level: first_mip,
            level_count: info.mips,
            base_array_layer: first_layer,
            layer_count: info.layers,
        };
        let create = vk::ImageViewCreateInfo::default()
            .image(whole.handle)
            .view_type(info.kind)
            .format(info.format)
            .subresource_range(range);
        // SAFETY: callers have checked the range and kind against the image.
        let view = unsafe {
            let view = whole.gpu.device().create_image_view(&create, None);
            Owned::created(&whole.gpu, view, "creating an image view")?
        };
        let number = format::number(info.format);
        Ok(Self(Arc::new(View { view, info, first_mip, first_layer, number, whole })))
    }

    /// A view of some mips and layers, counted from this view's first, as a `kind` of image.
    /// Making one is not free: keep it from frame to frame.
    pub fn view(
        &self,
        mips: Range<u32>,
        layers: Range<u32>,
        kind: vk::ImageViewType,
    ) -> Result<Self> {
        let View { info, first_mip, first_layer, whole, .. } = &*self.0;
        for (range, count, name) in [(&mips, info.mips, "mips"), (&layers, info.layers, "layers")] {
            ensure!(
                !range.is_empty() && range.end <= count,
                "{name} {range:?} are outside an image of {count} {name}"
            );
        }
        let size = (info.size >> mips.start).max(UVec2::ONE);
        let info =
            ImageInfo { size, kind, mips: mips.len() as u32, layers: layers.len() as u32, ..*info };
        if info == *self.info() {
            return Ok(self.clone());
        }
        ensure!(!self.is_lent(), "a window's image has no other views");
        info.check_kind(self.gpu())?;
        ensure!(
            whole.is_cube || !info.is_cube(),
            "only an image made as a cube can be viewed as one"
        );
        Self::view_of(whole.clone(), info, first_mip + mips.start, first_layer + layers.start)
    }

    /// A 2D view of one array layer or cube face.
    pub fn layer(&self, layer: u32) -> Result<Self> {
        self.view(0..self.info().mips, layer..layer.saturating_add(1), vk::ImageViewType::TYPE_2D)
    }

    /// A view of one mip.
    pub fn mip(&self, mip: u32) -> Result<Self> {
        self.view(mip..mip.saturating_add(1), 0..self.info().layers, self.info().kind)
    }

    /// Names the image for RenderDoc and validation messages.
    pub fn named(self, name: &str) -> Self {
        if !self.is_lent() {
            // SAFETY: `self` keeps the image alive.
            unsafe { self.gpu().set_name(self.handle(), name) };
        }
        self
    }

    /// The GPU that it belongs to.
    pub fn gpu(&self) -> &Gpu {
        &self.0.whole.gpu
    }

    /// Whether any clone or other view keeps the image alive, as a cache may want to know.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1 || Arc::strong_count(&self.0.whole) > 1
    }

    /// The raw image.
    pub fn handle(&self) -> vk::Image {
        self.0.whole.handle
    }

    /// The raw view.
    pub fn view_handle(&self) -> vk::ImageView {
        self.0.view.handle()
    }

    /// What this view sees.
    pub fn info(&self) -> &ImageInfo {
        &self.0.info
    }

    /// The size of this view's first mip.
    pub fn size(&self) -> UVec2 {
        self.info().size
    }

    /// The format.
    pub fn format(&self) -> vk::Format {
        self.info().format
    }

    /// The layout that the image is in between passes and copies: `GENERAL` for storage, else
    /// read-only if it can be sampled, else that of an attachment.
    pub fn layout(&self) -> vk::ImageLayout {
        self.info().layout()
    }

    /// The mips and layers of the raw image that this view sees.
    pub fn range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: format::aspects(self.format()),
            base_mip_level: self.0.first_mip,
            level_count: self.info().mips,
            base_array_layer: self.0.first_layer,
            layer_count: self.info().layers,
        }
    }

    /// A barrier that moves `range` between layouts, after all earlier work and before all later.
    pub fn barrier(
        &self,
        range: vk::ImageSubresourceRange,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) -> vk::ImageMemoryBarrier2<'static> {
        let all = commands::global();
        vk::ImageMemoryBarrier2::default()
            .src_stage_mask(all.src_stage_mask)
            .src_access_mask(all.src_access_mask)
            .dst_stage_mask(all.dst_stage_mask)
            .dst_access_mask(all.dst_access_mask)
            .old_layout(from)
            .new_layout(to)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(self.handle())
            .subresource_range(range)
    }

    pub(crate) fn layers_of_mip(&self, mip: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers {
            aspect_mask: format::aspects(self.format()) & !vk::ImageAspectFlags::STENCIL,
            mip_level: self.0.first_mip + mip,
            base_array_layer: self.0.first_layer,
            layer_count: self.info().layers,
        }
    }

    pub(crate) fn number(&self) -> Number {
        self.0.number
    }

    pub(crate) fn can(&self, feature: vk::FormatFeatureFlags) -> bool {
        self.0.whole.features.contains(feature)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: u32, a_len: u32, b: u32, b_len: u32| a < b + b_len && b < a + a_len;
        let (a, b) = (&*self.0, &*other.0);
        a.whole.handle == b.whole.handle
            && meet(a.first_mip, a.info.mips, b.first_mip, b.info.mips)
            && meet(a.first_layer, a.info.layers, b.first_layer, b.info.layers)
    }

    /// Confines a swapchain image to the recording with this ticket.
    pub(crate) fn lend_to(&self, ticket: u64) {
        self.0.whole.owner.store(ticket, Ordering::Relaxed);
    }

    /// Whether it is a swapchain image, whose handle may be gone by now.
    fn is_lent(&self) -> bool {
        self.0.whole.owner.load(Ordering::Relaxed) != self.gpu().0.id
    }

    /// Fails unless the recording with this ticket may use the image in this way.
    pub(crate) fn check(&self, gpu: &Gpu, ticket: u64, usage: Usage) -> Result<()> {
        gpu.owns(self.gpu().0.id, "the image")?;
        let ours = [gpu.0.id, ticket].contains(&self.0.whole.owner.load(Ordering::Relaxed));
        ensure!(ours, "a window's image can be used only in the frame that acquired it");
        let ImageInfo { format, usage: has, .. } = *self.info();
        ensure!(
            has.contains(usage),
            "the {format:?} image lacks the {usage:?} usage flag; it has {has:?}"
        );
        Ok(())
    }
}

impl PartialEq for Image {
    /// Whether both are the same view.
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
