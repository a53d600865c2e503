//! The kit on a device, an image and a command buffer that are not its own. Another `Gpu` plays the
//! host, so that the validation layer's reports fail the test.

use anyhow::Result;
use vck::{Error, Features, Owned, RawDevice, prelude::*};
use vck_harness::assert_error;

use crate::gpu_with;

fn guest_of(host: &Gpu, features: Features) -> Result<Gpu> {
    let raw = RawDevice {
        entry: host.entry().clone(),
        instance: host.instance().clone(),
        physical: host.physical(),
        device: host.device().clone(),
        queue_family: host.queue_family(),
        features,
        extensions: Vec::new(),
    };
    // SAFETY: callers drop the guest first, and use both from one thread.
    unsafe { Gpu::from_raw(&Settings { cache: None, ..Settings::default() }, raw) }
}

#[test]
fn a_guest_records_between_the_hosts_commands_and_destroys_nothing_of_the_hosts() -> Result<()> {
    let host = gpu_with(|_| {})?;
    let device = host.device();
    let info = ImageInfo::new(uvec2(2, 1), vk::Format::R32_UINT).storage();
    let own_image = Image::new(&host, info)?;
    let own_buffer = Buffer::<u32>::zeroed(&host, vk::BufferUsageFlags::empty(), 2)?;
    host.wait_idle()?;
    let guest = guest_of(&host, *host.features())?;
    let source = "#version 460\nlayout(binding = 0, r32ui) uniform uimage2D image;\n\
                  void main() { ivec2 at = ivec2(gl_GlobalInvocationID.xy);\n\
                  imageStore(image, at, imageLoad(image, at) * 2 + at.x); }";

    // SAFETY: the image rests in `GENERAL`, and the buffer is submitted once, inside the lease.
    let pool = unsafe {
        let family = vk::CommandPoolCreateInfo::default().queue_family_index(host.queue_family());
        let pool = Owned::new(&host, device.create_command_pool(&family, None)?);
        let one = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle());
        let buffers = device.allocate_command_buffers(&one.command_buffer_count(1))?;
        let (buffer, raw_image, layout) = (buffers[0], own_image.handle(), own_image.layout());
        device.begin_command_buffer(buffer, &Default::default())?;
        let twenty = vk::ClearColorValue { uint32: [20; 4] };
        device.cmd_clear_color_image(buffer, raw_image, layout, &twenty, &[own_image.range()]);

        // What it uses is dropped before the buffer is submitted, and the lease keeps it.
        let lease = guest.record_into(buffer, |commands| {
            let image = Image::from_raw(&guest, raw_image, info)?;
            let double = Pipeline::compute(Shader::new("double.comp", source)).build(&guest)?;
            commands.compute("double", |pass| {
                pass.bind(&double).set("image", &image).dispatch([2, 1, 1]);
            })
        })?;
        guest.wait_idle()?;

        let layers = vk::ImageSubresourceLayers::default().layer_count(1);
        let copy = vk::BufferImageCopy::default()
            .image_subresource(layers.aspect_mask(vk::ImageAspectFlags::COLOR))
            .image_extent(vk::Extent3D { width: 2, height: 1, depth: 1 });
        device.cmd_copy_image_to_buffer(buffer, raw_image, layout, own_buffer.handle(), &[copy]);
        device.end_command_buffer(buffer)?;
        let submit = vk::SubmitInfo::default().command_buffers(&buffers);
        guest.with_queue(|queue| device.queue_submit(queue, &[submit], vk::Fence::null()))??;
        drop(lease);
        pool
    };
    drop((guest, pool));
    assert_eq!(own_buffer.read()?, [40, 41]);
    assert_eq!(own_image.read::<u32>()?, [40, 41]);
    host.wait_idle()
}

#[test]
fn a_device_without_a_feature_that_the_kit_needs_is_refused() -> Result<()> {
    let host = gpu_with(|_| {})?;
    let mut features = *host.features();
    features.v13.synchronization2 = vk::FALSE;
    let result = guest_of(&host, features);
    let cause = result.as_ref().err().and_then(|error| error.downcast_ref());
    assert_eq!(cause, Some(&Error::MissingFeatures(vec!["synchronization2".into()])));
    assert_error(result, &["synchronization2"]);
    Ok(())
}
