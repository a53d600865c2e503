//! Opening a GPU.

use std::ffi::CStr;

use anyhow::Result;
use ash::{ext, khr, vk};

use super::{
    Features,
    choice::Candidate,
    instance::{Instance, pointers},
};
use crate::error::During;

/// What a program asks of the GPU, beyond the kit's own needs.
#[derive(Default)]
pub struct GpuInfo {
    /// Features that the GPU must have.
    pub features: Features,
    /// Features to leave off that the kit would turn on, as when trying out a weaker GPU.
    pub without: Features,
    /// Device extensions that the GPU must have.
    pub extensions: Vec<&'static CStr>,
    /// Device extensions to turn on where present. See [`Gpu::has_extension`](crate::Gpu::has_extension).
    pub optional_extensions: Vec<&'static CStr>,
    /// Instance extensions that the driver must have.
    pub instance_extensions: Vec<&'static CStr>,
    /// The feature structs of those device extensions.
    pub extension_features: Vec<Box<dyn vk::ExtendsDeviceCreateInfo>>,
    /// A loader to use instead of the system's.
    pub entry: Option<ash::Entry>,
}

/// A device that the program made itself, for [`Gpu::from_raw`](crate::Gpu::from_raw).
pub struct RawDevice {
    /// The loader.
    pub entry: ash::Entry,
    /// An instance for Vulkan 1.3 or later.
    pub instance: ash::Instance,
    /// The GPU.
    pub physical: vk::PhysicalDevice,
    /// The device.
    pub device: ash::Device,
    /// A family that does graphics and compute. The kit uses its first queue.
    pub queue_family: u32,
    /// The features that are on.
    pub features: Features,
    /// The instance and device extensions that are on.
    pub extensions: Vec<&'static CStr>,
}

pub(crate) struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub family: u32,
    pub features: Features,
    pub extensions: Vec<&'static CStr>,
    owned: bool,
    pub instance: Instance,
}

impl Device {
    pub(super) fn open(instance: Instance, mut info: GpuInfo, chosen: Candidate) -> Result<Self> {
        let Candidate { physical, properties, family, features, extensions } = chosen;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let names = pointers(&extensions);
        let mut chain = features;
        let mut present_fences = vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT::default()
            .swapchain_maintenance1(true);
        let mut portability = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        let mut create = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .enabled_features(&features.core)
            .push_next(&mut chain.v11)
            .push_next(&mut chain.v12)
            .push_next(&mut chain.v13);
        if extensions.contains(&ext::swapchain_maintenance1::NAME) {
            create = create.push_next(&mut present_fences);
        }
        if extensions.contains(&khr::portability_subset::NAME) {
            // Comparison samplers, triangle fans and more are opt-in there. Take all that it has.
            let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut portability);
            // SAFETY: a query of a struct that the device knows.
            unsafe { instance.raw.get_physical_device_features2(physical, &mut query) };
            create = create.push_next(&mut portability);
        }
        for extension in &mut info.extension_features {
            create = create.push_next(extension.as_mut());
        }
        // SAFETY: `choose` found the features and extensions, and the driver refuses others.
        let raw = unsafe { instance.raw.create_device(physical, &create, None) }
            .during("opening the GPU")?;
        Ok(Self { raw, physical, properties, family, features, extensions, owned: true, instance })
    }

    /// # Safety
    ///
    /// As for [`Gpu::from_raw`](crate::Gpu::from_raw).
    pub unsafe fn borrowed(raw: RawDevice) -> Self {
        Self {
            // SAFETY: the caller vouches for the handles.
            properties: unsafe { raw.instance.get_physical_device_properties(raw.physical) },
            raw: raw.device,
            physical: raw.physical,
            family: raw.queue_family,
            features: raw.features.combine(&raw.features, |on, _| on),
            extensions: raw.extensions.clone(),
            owned: false,
            instance: Instance::borrowed(raw.entry, raw.instance, raw.extensions),
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: every child holds the `Gpu`, whose `drop` has waited and emptied its queues.
            unsafe { self.raw.destroy_device(None) };
        }
    }
}

pub(super) fn name_of(properties: &vk::PhysicalDeviceProperties) -> &str {
    let name = properties.device_name_as_c_str().ok();
    name.and_then(|name| name.to_str().ok()).unwrap_or("unnamed GPU")
}

/// Whether this is a lavapipe from before it gave its version, such as Debian 12's.
pub(crate) fn is_old_lavapipe(properties: &vk::PhysicalDeviceProperties) -> bool {
    properties.vendor_id == vk::VendorId::MESA.as_raw() as u32 && properties.driver_version == 1
}
