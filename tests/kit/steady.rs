//! A steady frame allocates nothing.

use std::{
    alloc::{self, GlobalAlloc, System},
    cell::Cell,
    collections::VecDeque,
};

use anyhow::Result;
use vck::prelude::*;

use crate::fixtures::*;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

// SAFETY: the system's allocator does the work. Growing and zeroing go through `alloc` by default.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: alloc::Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: alloc::Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn a_steady_frame_allocates_no_heap_or_device_memory() -> Result<()> {
    const QUIET: u32 = 100;
    let settings =
        Settings { validation: false, size: Some(uvec2(8, 8)), ..vck_harness::settings() };
    let app = App::with(Settings { frames: Some(1000), ..settings })?;
    let gpu = app.gpu();
    gpu.set_profiling(true);
    let declarations = "layout(binding = 0) uniform Paint { vec4 paint; }; layout(set = 1, binding = 0) uniform sampler2D image;";
    let shader = fragment(declarations, "result = paint * texture(image, vec2(0));");
    let painter = Pipeline::graphics(bar_shader(), shader).build(&gpu, app.target_layout())?;
    let dotter = dots().vertex::<Dot>().build(&gpu, app.target_layout())?;
    let (doubler, numbers) = (doubler(&gpu)?, Buffer::<u32>::zeroed(&gpu, STORAGE, 4)?);
    let image = Image::new(&gpu, ImageInfo::new(uvec2(2, 2), RGBA).all_mips())?;
    let (sampler, mut paint) = (Sampler::new(&gpu, SamplerInfo::LINEAR)?, UniformSet::new(&gpu)?);
    let mut readbacks = VecDeque::<Readback<u32>>::with_capacity(8);

    // Pools grow until they cover the most work that has been in flight, which depends on timing.
    let (mut before, mut quiet) = (Default::default(), 0);
    app.run(|frame| {
        let now = (ALLOCATIONS.get(), gpu.memory());
        quiet = if std::mem::replace(&mut before, now) == now { quiet + 1 } else { 0 };
        if quiet == QUIET {
            frame.quit();
        }
        numbers.write(0, &[1])?;
        frame.write_buffer(numbers.slice(1..)?, &[2])?;
        frame.write_image(&image, image.region(), &[RED; 4])?;
        frame.generate_mips(&image)?;
        frame.compute("double", |pass| {
            _ = pass.bind(&doubler).set("numbers", &numbers).dispatch([2, 1, 1])
        })?;
        readbacks.push_back(frame.read_buffer(&numbers)?);
        if let Some(arrived) = readbacks[0].get(frame) {
            assert_eq!(arrived, [3, 5, 0, 0]);
            readbacks.pop_front();
        }
        paint.write(frame, &Vec4::ONE);
        frame.render(Vec4::ZERO, |pass| {
            Bar::new(0..2, RED)
                .draw(pass.bind(&painter).set("paint", &paint).set("image", (&image, &sampler)));
            paint.write(pass, &Vec4::X);
            Bar::new(2..4, RED).draw(pass);
        })?;
        let (target, large) = (
            frame.target(),
            frame.scratch_with(20_000, |all| all[..4].copy_from_slice(&four_dots()))?,
        );
        frame.parallel_pass(target.pass("dots", Load::Keep), 2, |parts| {
            parts
                .iter_mut()
                .for_each(|pass| _ = pass.bind(&dotter).vertices(large).draw_vertices(0..4, 0..1));
        })
    })?;
    assert_eq!(quiet, QUIET, "frames kept allocating");
    assert!(before.0 > 0, "the allocator is not counting");
    Ok(())
}
