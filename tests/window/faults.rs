//! Every fault that a surface, a swapchain, an acquire or a present may report.

use std::{cell::RefCell, collections::BTreeSet, rc::Rc};

use anyhow::{Context, Result, ensure};
use vck::{Error, FrameScheduler, Swapchain, prelude::*};

use crate::{
    desktop::on_x11,
    fences,
    interposer::{Call, watch},
    rig::{clear, windowed},
};

const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
const SURFACE: vk::Result = vk::Result::ERROR_SURFACE_LOST_KHR;
const FOREVER: usize = usize::MAX;

/// How many frames a run sets out to draw, and how often it asks for one.
const FRAMES: usize = 6;
const ATTEMPTS: usize = 18;

/// Fails the calls of one name, from the `first` of a run on, a number of `times`.
#[derive(Clone, Copy, Debug)]
struct Case {
    name: &'static str,
    first: usize,
    times: usize,
    fault: vk::Result,
}

/// What the interposer is to do in the current run, and has seen of it.
#[derive(Default)]
struct Plan {
    case: Option<Case>,
    calls: Vec<Call>,
    injected: usize,
}

type Shared = Rc<RefCell<Plan>>;

/// How a run went.
#[derive(Debug, Default)]
struct Report {
    frames: usize,
    started: bool,
    error: Option<Error>,
}

impl Plan {
    fn answer(&mut self, call: Call) -> Option<vk::Result> {
        let nth = self.calls.iter().filter(|earlier| earlier.name == call.name).count();
        self.calls.push(Call { nth, ..call });
        let case = self.case?;
        let fails = call.name == case.name && nth >= case.first && self.injected < case.times;
        self.injected += usize::from(fails);
        fails.then_some(case.fault)
    }
}

fn settings() -> Settings {
    Settings { size: Some(uvec2(32, 24)), msaa: 1, ..windowed() }
}

/// Gives `work` a GPU whose calls follow a plan, and checks that nothing is left behind.
fn with_gpu<R>(
    window: &mut Window,
    present_fences: bool,
    opening: Option<Case>,
    work: impl FnOnce(Result<Gpu>, &mut Window, &Shared) -> Result<R>,
) -> Result<R> {
    let plan = Rc::new(RefCell::new(Plan { case: opening, ..Plan::default() }));
    let shared = plan.clone();
    let (outcome, log) = watch(
        move |call| shared.borrow_mut().answer(call),
        |entry| {
            let gpu = Gpu::new(&settings(), Some(window), fences::gpu_info(entry, present_fences));
            work(gpu, window, &plan)
        },
    );
    ensure!(log.leaked.is_empty(), "leaked {:?} after {:?}", log.leaked, log.injected.last());
    outcome
}

/// Draws, drops frames and replaces the swapchain. It carries on after running out of memory.
fn run(
    gpu: &Gpu,
    window: &mut Window,
    plan: &Shared,
    case: Option<Case>,
) -> Result<(Report, Plan)> {
    plan.replace(Plan { case, ..Plan::default() });
    let mut report = Report::default();
    let mut errors = Vec::new();
    let mut program = || {
        let mut swapchain = Swapchain::new(gpu, window, &settings())?;
        let mut scheduler = FrameScheduler::new(gpu, 1)?;
        report.started = true;
        for _ in 0..ATTEMPTS {
            let mut attempt = || {
                window.poll();
                let Some(mut frame) = scheduler.frame(window, &mut swapchain)? else {
                    return Ok(());
                };
                clear(&mut frame)?;
                report.frames += 1;
                if report.frames == 3 {
                    frame.set_present_mode(vk::PresentModeKHR::IMMEDIATE);
                } else if report.frames != FRAMES {
                    frame.present()?;
                }
                anyhow::Ok(())
            };
            match attempt() {
                Err(error) if error.downcast_ref() == Some(&Error::OutOfMemory) => {
                    errors.push(error)
                }
                outcome => outcome?,
            }
            let goes_on =
                case.is_some_and(|case| (1..case.times).contains(&plan.borrow().injected));
            if report.frames >= FRAMES && !goes_on {
                break;
            }
        }
        swapchain.finish()
    };
    let ending = program().err();
    let plan = plan.take();
    for error in errors.into_iter().chain(ending) {
        let error = error.downcast().with_context(|| format!("not a `vck::Error` in {case:?}"))?;
        ensure!(report.error.get_or_insert(Error::clone(&error)) == &error, "{error} in {case:?}");
    }
    gpu.check().with_context(|| format!("after {case:?}"))?;
    Ok((report, plan))
}

/// Fails unless the run recovered, or ended with the fault's own error, as suits the case.
fn judge(case: Case, report: &Report) -> Result<()> {
    let error = Error::from(case.fault);
    let recovered = report.error.is_none() && report.frames >= FRAMES;
    let failed = report.error == Some(error.clone());
    // The kit asks these only to tidy up, and can do without an answer.
    let tidies = ["vkGetFenceStatus", "vkWaitForFences", "vkQueueWaitIdle"].contains(&case.name);
    let right = match error {
        _ if !report.started => failed,
        _ if tidies => recovered || failed && case.fault == LOST,
        Error::SurfaceLost if case.times == FOREVER => failed,
        Error::OutOfMemory => failed && (case.times == FOREVER || report.frames >= FRAMES),
        Error::DeviceLost => failed,
        _ => recovered || case.times == FOREVER && report.error.is_none(),
    };
    ensure!(right, "{case:?} gave {report:?}");
    Ok(())
}

/// Each fault at each of these calls. Host memory stands for nothing that device memory does not.
fn cases(calls: &[Call], parts: &[&str]) -> Vec<Case> {
    let calls = calls.iter().filter(|call| parts.iter().any(|part| call.name.contains(part)));
    let faults = |&Call { name, nth, may_return }: &Call| {
        let host = vk::Result::ERROR_OUT_OF_HOST_MEMORY;
        let faults = may_return.iter().filter(move |fault| nth == 0 || **fault != host);
        faults.map(move |&fault| Case { name, first: nth, times: 1, fault })
    };
    calls.flat_map(faults).collect()
}

const PRESENTING: [&str; 7] =
    ["Surface", "Swapchain", "Acquire", "Present", "Fence", "CreateSemaphore", "QueueWaitIdle"];

fn survive(present_fences: bool) -> Result<()> {
    let window = &mut Window::new(&settings())?;
    with_gpu(window, present_fences, None, |gpu, window, plan| {
        let gpu = gpu?;
        if !fences::are_as_wanted(&gpu, present_fences) {
            return Ok(());
        }
        let (_, clean) = run(&gpu, window, plan, None)?;
        let mut reached = BTreeSet::new();
        for case in cases(&clean.calls, &PRESENTING).into_iter().filter(|case| case.fault != LOST) {
            let in_a_row: &[usize] = if case.first < 2 { &[1, 5, FOREVER] } else { &[1] };
            for case in in_a_row.iter().map(|&times| Case { times, ..case }) {
                let (report, plan) = run(&gpu, window, plan, Some(case))?;
                // How often fences are asked for depends on timing.
                if plan.injected > 0 {
                    judge(case, &report)?;
                    reached.insert((case.name, case.fault));
                }
            }
        }
        for name in ["vkCreateSwapchainKHR", "vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
            assert!(reached.contains(&(name, SURFACE)), "{reached:?}");
        }
        Ok(())
    })
}

#[test]
fn faults_are_survived_or_named_with_present_fences() -> Result<()> {
    on_x11(|| survive(true))
}

#[test]
fn faults_are_survived_or_named_without_present_fences() -> Result<()> {
    on_x11(|| survive(false))
}

#[test]
fn faults_that_end_the_gpu_are_named_and_leak_nothing() -> Result<()> {
    on_x11(|| {
        let window = &mut Window::new(&settings())?;
        let (opening, running) = with_gpu(window, true, None, |gpu, window, plan| {
            let opening = plan.take().calls;
            Ok((opening, run(&gpu?, window, plan, None)?.1.calls))
        })?;
        for case in cases(&opening, &["Surface"]) {
            let error = with_gpu(window, true, Some(case), |gpu, _, _| Ok(gpu.err()))?;
            let error = error.with_context(|| format!("{case:?} went unnoticed"))?;
            assert_eq!(error.downcast_ref(), Some(&Error::from(case.fault)), "{case:?}");
        }

        let losses = cases(&running, &PRESENTING).into_iter().filter(|case| case.fault == LOST);
        // A submission that fails takes its work with it, so nothing can follow.
        let submits =
            cases(&running, &["QueueSubmit"]).into_iter().filter(|case| case.fault != LOST);
        let last_submit = running.iter().filter(|call| call.name == "vkQueueSubmit2").count() - 1;
        for case in losses.chain(submits) {
            let (report, plan) = with_gpu(window, true, None, |gpu, window, plan| {
                run(&gpu?, window, plan, Some(case))
            })?;
            if case.fault != LOST {
                let expected = (case.first != last_submit).then_some(Error::OutOfMemory);
                assert_eq!(report.error, expected, "{case:?}");
            } else if plan.injected > 0 {
                judge(case, &report)?;
            }
        }
        Ok(())
    })
}
