//! Vulkan calls that fail: the program recovers or ends with a distinct error, and leaks nothing.

mod interposer;

use anyhow::Result;
use vck::{Error, GpuInfo, ash, prelude::*};

fn program(entry: ash::Entry) -> Result<Vec<u32>> {
    let info = GpuInfo { entry: Some(entry), ..GpuInfo::default() };
    let gpu = Gpu::new(&vck_harness::settings(), None, info)?;
    Buffer::new(&gpu, vk::BufferUsageFlags::STORAGE_BUFFER, &[1u32, 2])?.read()
}

#[test]
fn a_lost_device_is_a_distinct_error() -> Result<()> {
    let (result, log) = interposer::watch(|_| None, program);
    assert_eq!(result?, [1, 2]);
    let submit = *log.calls.iter().find(|call| call.name == "vkQueueSubmit2").unwrap();
    let rule = interposer::only(submit, vk::Result::ERROR_DEVICE_LOST);
    let (result, log) = interposer::watch(rule, program);
    assert_eq!(result.unwrap_err().downcast_ref(), Some(&Error::DeviceLost));
    assert!(log.injected.len() == 1 && log.leaked.is_empty(), "{log:?}");
    Ok(())
}
