//! One fault at a time, at every call that may return it.

use std::collections::BTreeSet;

use anyhow::Result;
use vck::{Error, prelude::*};

use crate::{
    interposer::{only, watch},
    open, program,
};

/// Runs the program once for each call that may return `fault`, and says how many runs recovered.
fn sweep(fault: vk::Result, expected: Error, validation: bool) -> Result<usize> {
    let cache = tempfile::tempdir()?;
    let mut settings = Settings { cache: Some(cache.path().into()), ..vck_harness::settings() };
    settings.validation &= validation;
    let attempt = |entry| {
        let gpu = open(&settings, entry)?;
        program::run(&gpu).or_else(|error| {
            assert_eq!(error.downcast_ref(), Some(&expected), "{error:#}");
            // A second try must either work or fail the same way.
            program::run(&gpu)
        })
    };
    let (clean, log) = watch(|_| None, attempt);
    clean?;
    assert!(log.leaked.is_empty(), "{:?}", log.leaked);

    // How many calls a run makes depends on how quick the GPU is, so a late one may not come again.
    let (mut untried, mut recovered) = (BTreeSet::new(), 0);
    let calls: Vec<_> =
        log.calls.into_iter().filter(|call| call.may_return.contains(&fault)).collect();
    untried.extend(calls.iter().map(|call| call.name));
    for &call in &calls {
        let (result, log) = watch(only(call, fault), attempt);
        assert!(log.leaked.is_empty(), "{call:?} leaks {:?}", log.leaked);
        match result {
            Ok(()) => recovered += 1,
            Err(error) => assert_eq!(error.downcast_ref(), Some(&expected), "{call:?}: {error:#}"),
        }
        if !log.injected.is_empty() {
            untried.remove(call.name);
        }
    }
    assert!(untried.is_empty() && calls.len() > 10, "{untried:?} of {} never failed", calls.len());
    println!("{fault:?}: {recovered} of {} runs recovered", calls.len());
    Ok(recovered)
}

#[test]
fn the_device_runs_out_of_memory() -> Result<()> {
    assert!(sweep(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, Error::OutOfMemory, true)? > 50);
    Ok(())
}

/// The kit takes the same paths as for device memory, so this saves the layer's time.
#[test]
fn the_host_runs_out_of_memory() -> Result<()> {
    assert!(sweep(vk::Result::ERROR_OUT_OF_HOST_MEMORY, Error::OutOfMemory, false)? > 50);
    Ok(())
}

#[test]
fn the_device_is_lost() -> Result<()> {
    sweep(vk::Result::ERROR_DEVICE_LOST, Error::DeviceLost, true).map(drop)
}

/// The allocator tries twice, which hides a single fault.
#[test]
fn memory_that_stays_short_is_an_error_that_gives_the_size() -> Result<()> {
    for name in ["vkAllocateMemory", "vkMapMemory"] {
        for fault in [vk::Result::ERROR_OUT_OF_HOST_MEMORY, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY]
        {
            let (result, log) = watch(
                move |call| (call.name == name).then_some(fault),
                |entry| program::run(&open(&vck_harness::settings(), entry)?),
            );
            let error = result.unwrap_err();
            assert_eq!(error.downcast_ref(), Some(&Error::OutOfMemory), "{error:#}");
            vck_harness::assert_error::<()>(Err(error), &["allocating", "bytes"]);
            assert!(log.leaked.is_empty(), "{:?}", log.leaked);
        }
    }
    Ok(())
}
