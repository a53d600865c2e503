//! Running with present fences, and as on a driver that lacks them.

use std::{cell::RefCell, ffi::CStr, ffi::c_char};

use vck::{
    Gpu, GpuInfo,
    ash::{self, ext},
    vk,
};

thread_local!(static INNER: RefCell<Option<ash::Entry>> = const { RefCell::new(None) });

/// Asks for this loader, with present fences hidden unless they are `wanted`.
pub fn gpu_info(entry: ash::Entry, wanted: bool) -> GpuInfo {
    INNER.set(Some(entry.clone()));
    // SAFETY: the function passes each question on to a loader.
    let hiding = || unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) };
    GpuInfo { entry: Some(if wanted { entry } else { hiding() }), ..GpuInfo::default() }
}

/// Says whether the GPU has present fences as wanted, after a skip if its driver has none.
pub fn are_as_wanted(gpu: &Gpu, wanted: bool) -> bool {
    let has = gpu.has_extension(ext::swapchain_maintenance1::NAME);
    assert!(wanted || !has, "present fences were not hidden");
    if has != wanted {
        vck_harness::skip("present fences, which the driver lacks");
    }
    has == wanted
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the name is a C string, and the caller casts the function back to its own type.
    unsafe {
        if CStr::from_ptr(name) == c"vkEnumerateInstanceExtensionProperties" {
            let list: vk::PFN_vkEnumerateInstanceExtensionProperties = list_extensions;
            return std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(list as *const ());
        }
        INNER.with_borrow(|inner| inner.as_ref()?.get_instance_proc_addr(instance, name))
    }
}

/// Blanks the instance extension that present fences depend on.
unsafe extern "system" fn list_extensions(
    layer: *const c_char,
    count: *mut u32,
    list: *mut vk::ExtensionProperties,
) -> vk::Result {
    let inner = INNER.with_borrow(|inner| inner.clone().expect("`gpu_info` set the loader"));
    // SAFETY: the arguments are the caller's, and the loader fills `count` items of the list.
    unsafe {
        let result = (inner.fp_v1_0().enumerate_instance_extension_properties)(layer, count, list);
        if result == vk::Result::SUCCESS && !list.is_null() {
            for item in std::slice::from_raw_parts_mut(list, *count as usize) {
                if item.extension_name_as_c_str() == Ok(ext::surface_maintenance1::NAME) {
                    *item = vk::ExtensionProperties::default();
                }
            }
        }
        result
    }
}
