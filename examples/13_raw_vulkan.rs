//! A sunset with raw Vulkan mixed in: in a loop of our own, and as a guest of another renderer.

// --8<-- [start:sunset]
use anyhow::{Context, Result};
use vck::{
    Features, FrameScheduler, GpuInfo, Owned, Picture, RawDevice, Swapchain,
    ash::{self, ext},
    prelude::*,
};

/// The sun's radius, where the picture is 2 high.
const RADIUS: f32 = 0.22;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Scene {
    sun: Vec2,
    radius: f32,
    aspect: f32,
    time: f32,
    /// How many samples the sun covers when nothing hides it.
    whole: f32,
}

struct Sunset {
    sky: Pipeline,
    hills: Pipeline,
    sun: Pipeline,
    glare: Pipeline,
    query: Owned<vk::QueryPool>,
    /// How many samples of the sun were drawn.
    seen: Buffer<u32>,
}

impl Sunset {
    fn new(gpu: &Gpu, layout: TargetLayout) -> Result<Self> {
        let info =
            vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(1);
        // SAFETY: the pool is new, and will be used only in the kit's commands.
        let query = unsafe { Owned::new(gpu, gpu.device().create_query_pool(&info, None)?) };
        let paint = shader!("../shaders/13_raw_vulkan/paint.frag");
        let shape = |vertex| Pipeline::graphics(vertex, paint.clone());
        Ok(Self {
            sky: Pipeline::fullscreen(shader!("../shaders/13_raw_vulkan/sky.frag"))
                .build(gpu, layout)?,
            hills: shape(shader!("../shaders/13_raw_vulkan/hills.vert"))
                .topology(vk::PrimitiveTopology::TRIANGLE_STRIP)
                .build(gpu, layout)?,
            sun: shape(shader!("../shaders/13_raw_vulkan/sun.vert")).build(gpu, layout)?,
            glare: Pipeline::fullscreen(shader!("../shaders/13_raw_vulkan/glare.frag"))
                .blend(blend::ADD)
                .build(gpu, layout)?,
            query,
            seen: Buffer::zeroed(gpu, vk::BufferUsageFlags::STORAGE_BUFFER, 1)?,
        })
    }
}
// --8<-- [end:sunset]

// --8<-- [start:draw]
impl Sunset {
    fn draw(&self, commands: &mut Commands, target: &Target, time: f32) -> Result<()> {
        let radius = RADIUS * target.size().y as f32 / 2.0;
        let scene = Scene {
            sun: vec2(0.45, 0.2 - 0.25 * (0.5 * time).sin()),
            radius: RADIUS,
            aspect: target.aspect(),
            time,
            whole: std::f32::consts::PI * radius * radius * target.layout().samples as f32,
        };
        let (query, seen) = (self.query.handle(), self.seen.handle());

        // SAFETY: the pool has this query, and no pass is open.
        commands.raw(|device, buffer| unsafe { device.cmd_reset_query_pool(buffer, query, 0, 1) });
        commands.pass(target.pass("land", Load::DontCare).unresolved(), |pass| {
            pass.bind(&self.sky).push(&scene).draw_fullscreen();
            pass.bind(&self.hills).push(&scene).draw_vertices(0..1026, 0..5);
            // SAFETY: the query was reset, and the device has precise queries on.
            pass.raw(|device, buffer| unsafe {
                device.cmd_begin_query(buffer, query, 0, vk::QueryControlFlags::PRECISE);
            });
            pass.bind(&self.sun).push(&scene).draw_vertices(0..3 * 96, 0..1);
            // SAFETY: the query began in this pass.
            pass.raw(|device, buffer| unsafe { device.cmd_end_query(buffer, query, 0) });
        })?;
        // SAFETY: the query has ended, and `seen` holds its one word.
        commands.raw(|device, buffer| unsafe {
            let wait = vk::QueryResultFlags::WAIT;
            device.cmd_copy_query_pool_results(buffer, query, 0, 1, seen, 0, 4, wait);
        });
        commands.pass(target.pass("glare", Load::Keep), |pass| {
            pass.bind(&self.glare).set("seen", &self.seen).push(&scene).draw_fullscreen();
        })
    }
}
// --8<-- [end:draw]

// --8<-- [start:ask]
fn main() -> Result<()> {
    let settings = Settings::new("Raw Vulkan").load()?;
    if std::env::args().any(|argument| argument == "guest") {
        return guest(&settings);
    }
    let wishes = GpuInfo {
        features: Features::with(|f| f.core.occlusion_query_precise = vk::TRUE),
        optional_extensions: vec![ext::memory_budget::NAME],
        ..GpuInfo::default()
    };
    let mut window = Window::new(&settings)?;
    let gpu = Gpu::new(&settings, Some(&window), wishes)?;
    if gpu.has_extension(ext::memory_budget::NAME) {
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut query = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        // SAFETY: the extension is on.
        unsafe {
            gpu.instance().get_physical_device_memory_properties2(gpu.physical(), &mut query)
        };
        println!("budget of the first heap: {} MiB", budget.heap_budget[0] >> 20);
    }
    // --8<-- [end:ask]

    // --8<-- [start:loop]
    let mut swapchain = Swapchain::new(&gpu, &window, &settings)?;
    let mut scheduler = FrameScheduler::new(&gpu, settings.frames_in_flight)?;
    let sunset = Sunset::new(&gpu, swapchain.target_layout())?;

    while window.poll() {
        let Some(mut frame) = scheduler.frame(&mut window, &mut swapchain)? else { continue };
        let (target, time) = (frame.target(), frame.time());
        sunset.draw(&mut frame, &target, time)?;
        frame.present()?;
    }
    swapchain.finish()?;
    println!("samples of the sun in the last frame: {}", sunset.seen.read()?[0]);
    Ok(())
}
// --8<-- [end:loop]

// --8<-- [start:guest]
/// Draws the first frame with a device, an image and a command buffer that the kit did not make.
fn guest(settings: &Settings) -> Result<()> {
    let info = ImageInfo::new(settings.size.unwrap_or(uvec2(1280, 720)), vk::Format::R8G8B8A8_SRGB)
        .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
    let host = Host::new(info)?;
    let raw = RawDevice {
        entry: host.entry.clone(),
        instance: host.instance.clone(),
        physical: host.physical,
        device: host.device.clone(),
        queue_family: host.family,
        features: Host::features(),
        extensions: Vec::new(),
    };
    // SAFETY: the handles are as described, and `host` is dropped after all that follows.
    let gpu = unsafe { Gpu::from_raw(settings, raw)? };
    // SAFETY: as above, and the barrier below puts the image in its resting layout.
    let image = unsafe { Image::from_raw(&gpu, host.image, info)? };
    let target = Target::around(&image, Some(gpu.depth_format()), settings.msaa)?;
    let sunset = Sunset::new(&gpu, target.layout())?;

    let (device, buffers) = (&host.device, [host.commands]);
    // SAFETY: the buffer is recorded once, and submitted to the kit's queue before the lease ends.
    unsafe {
        device.begin_command_buffer(host.commands, &Default::default())?;
        let rest = [image.barrier(image.range(), vk::ImageLayout::UNDEFINED, image.layout())];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&rest);
        device.cmd_pipeline_barrier2(host.commands, &dependency);

        let lease = gpu.record_into(host.commands, |kit| sunset.draw(kit, &target, 1.0 / 60.0))?;

        device.end_command_buffer(host.commands)?;
        let submit = vk::SubmitInfo::default().command_buffers(&buffers);
        gpu.with_queue(|queue| device.queue_submit(queue, &[submit], vk::Fence::null()))??;
        drop(lease);
    }
    Picture::read(&image)?.opaque().save("sunset.png")?;
    println!("saved sunset.png");
    Ok(())
}
// --8<-- [end:guest]

// --8<-- [start:host]
/// Stands for a renderer that you already have. There is nothing but ash in it.
struct Host {
    entry: ash::Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    family: u32,
    device: ash::Device,
    image: vk::Image,
    memory: vk::DeviceMemory,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
}

impl Host {
    fn features() -> Features {
        Features::with(|f| {
            f.core.occlusion_query_precise = vk::TRUE;
            // The kit needs the rest. Every Vulkan 1.3 device has them.
            f.v12.timeline_semaphore = vk::TRUE;
            f.v13.dynamic_rendering = vk::TRUE;
            f.v13.synchronization2 = vk::TRUE;
            f.v13.maintenance4 = vk::TRUE;
            f.v13.shader_demote_to_helper_invocation = vk::TRUE;
            f.v13.shader_terminate_invocation = vk::TRUE;
        })
    }

    fn new(picture: ImageInfo) -> Result<Self> {
        // SAFETY: each object is made from valid ones before it, with arguments that outlive the call.
        unsafe {
            let entry = ash::Entry::load()?;
            let version = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&version);
            let instance = entry.create_instance(&info, None)?;

            let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let suitable = |physical| {
                let version = instance.get_physical_device_properties(physical).api_version;
                let families = instance.get_physical_device_queue_family_properties(physical);
                let family = families.iter().position(|it| it.queue_flags.contains(both))?;
                (version >= vk::API_VERSION_1_3).then_some((physical, family as u32))
            };
            let found = instance.enumerate_physical_devices()?.into_iter().find_map(suitable);
            let (physical, family) = found.context("no GPU has Vulkan 1.3")?;

            let Features { core, mut v12, mut v13, .. } = Self::features();
            let queue = vk::DeviceQueueCreateInfo::default().queue_family_index(family);
            let queues = [queue.queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_features(&core)
                .push_next(&mut v12)
                .push_next(&mut v13);
            let device = instance.create_device(physical, &info, None)?;

            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(picture.format)
                .extent(vk::Extent3D { width: picture.size.x, height: picture.size.y, depth: 1 })
                .mip_levels(1)
                .array_layers(1)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(picture.usage);
            let image = device.create_image(&info, None)?;
            let needs = device.get_image_memory_requirements(image);
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(needs.memory_type_bits.trailing_zeros());
            let memory = device.allocate_memory(&info, None)?;
            device.bind_image_memory(image, memory, 0)?;

            let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
            let pool = device.create_command_pool(&info, None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool);
            let commands = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            Ok(Self { entry, instance, physical, family, device, image, memory, pool, commands })
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: the kit's `Gpu` is gone, and waited for the queue as it went.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_image(self.image, None);
            self.device.free_memory(self.memory, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
// --8<-- [end:host]
