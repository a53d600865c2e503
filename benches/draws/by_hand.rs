//! The same frame in bare ash, with nothing checked. The kit only makes its objects beforehand.

use std::time::{Duration, Instant};

use anyhow::Result;
use vck::{Owned, prelude::*};

use crate::{Data, data};

pub struct Renderer {
    gpu: Gpu,
    pool: Owned<vk::CommandPool>,
    buffer: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    /// Samples, depth and the resolved colour. Unsampled, they rest in their attachment layouts.
    images: [Image; 3],
}

impl Renderer {
    pub fn new(gpu: &Gpu, layout: TargetLayout, size: UVec2) -> Result<Self> {
        let image = |format, samples| {
            let info = ImageInfo::new(size, format).usage(vk::ImageUsageFlags::empty());
            Image::new(gpu, info.attachment().samples(samples))
        };
        let (color, device) = (layout.colors()[0], gpu.device());
        let images = [
            image(color, layout.samples)?,
            image(gpu.depth_format(), layout.samples)?,
            image(color, 1)?,
        ];
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family());
        // SAFETY: plain creation calls. `frame` waits for all work that uses these.
        unsafe {
            let pool = Owned::new(gpu, device.create_command_pool(&info, None)?);
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(pool.handle())
                .command_buffer_count(1);
            let buffer = device.allocate_command_buffers(&info)?[0];
            let fence = Owned::new(gpu, device.create_fence(&Default::default(), None)?);
            Ok(Self { gpu: gpu.clone(), pool, buffer, fence, images })
        }
    }

    /// Draws a frame and waits for it. Returns the time spent before the wait.
    pub fn frame(&mut self, pipeline: &Pipeline, count: u32) -> Result<Duration> {
        let (device, buffer, fence) = (self.gpu.device(), self.buffer, self.fence.handle());
        let (handle, layout) = (pipeline.handle(), pipeline.layout());
        let began = Instant::now();

        let [samples, depth, resolved] = &self.images;
        let attachment = |image: &Image| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view_handle())
                .image_layout(image.layout())
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .store_op(vk::AttachmentStoreOp::DONT_CARE)
        };
        let colors = [attachment(samples)
            .resolve_mode(vk::ResolveModeFlags::AVERAGE)
            .resolve_image_view(resolved.view_handle())
            .resolve_image_layout(resolved.layout())];
        let far =
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let depth = attachment(depth).clear_value(far);
        let (area, size) = (vk::Rect2D::from(resolved.region()), resolved.size().as_vec2());
        let rendering = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&colors)
            .depth_attachment(&depth);
        let viewport = vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0);
        let stages = vk::ShaderStageFlags::VERTEX;
        let once = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);

        // SAFETY: the last frame was waited for, and the pipeline was built for these attachments.
        unsafe {
            device.reset_command_pool(self.pool.handle(), Default::default())?;
            device.begin_command_buffer(buffer, &once)?;
            device.cmd_begin_rendering(buffer, &rendering);
            device.cmd_bind_pipeline(buffer, vk::PipelineBindPoint::GRAPHICS, handle);
            device.cmd_set_viewport(buffer, 0, &[viewport]);
            device.cmd_set_scissor(buffer, 0, &[area]);
            device.cmd_set_front_face(buffer, vk::FrontFace::COUNTER_CLOCKWISE);
            for id in 0..count {
                let bytes = std::mem::transmute::<Data, [u8; 64]>(data(id));
                device.cmd_push_constants(buffer, layout, stages, 0, &bytes);
                device.cmd_draw(buffer, 3, 1, 0, 0);
            }
            device.cmd_end_rendering(buffer);
            device.end_command_buffer(buffer)?;
            let submit = [vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&buffer))];
            self.gpu.with_queue(|queue| device.queue_submit(queue, &submit, fence))??;
            let cpu = began.elapsed();
            device.wait_for_fences(&[fence], true, u64::MAX)?;
            device.reset_fences(&[fence])?;
            Ok(cpu)
        }
    }
}
