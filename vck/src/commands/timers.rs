//! The labels and timestamps around passes.

use std::{ffi::CStr, time::Instant};

use anyhow::Result;
use ash::vk;

use super::Commands;
use crate::{Outcome, error::During, gpu::Profiler};

/// Spans past this many in one recording are labelled but not timed.
const MAX_SPANS: usize = 256;

#[derive(Default)]
pub(crate) struct Timers {
    pub pool: vk::QueryPool,
    /// The name and depth of each timed span. Span `i` has queries `2 * i` and `2 * i + 1`.
    spans: Vec<(&'static str, u32)>,
    /// How many scopes are open.
    pub depth: u32,
    pub submitted: Option<Instant>,
    pub is_frame: bool,
}

impl Timers {
    /// Reads the timestamps of finished work, and starts afresh.
    pub fn report(&mut self, profiler: &Profiler, device: &ash::Device) {
        if let Some(submitted) = self.submitted.filter(|_| !self.spans.is_empty()) {
            let mut ticks = [[0u64; 2]; MAX_SPANS];
            let results = ticks[..self.spans.len()].as_flattened_mut();
            // SAFETY: the work that wrote these queries has finished.
            let read = unsafe {
                device.get_query_pool_results(self.pool, 0, results, vk::QueryResultFlags::TYPE_64)
            };
            if read.is_ok() {
                let spans = self.spans.iter().zip(ticks);
                let spans = spans.map(|(&(name, depth), ticks)| (name, depth, ticks));
                profiler.report(spans, submitted, self.is_frame);
            }
        }
        self.spans.clear();
        (self.depth, self.is_frame) = (0, false);
    }
}

impl Commands {
    /// Groups what `record` records under a name: in RenderDoc, in [timings](crate::Gpu::timings)
    /// and in the trace. Every pass is such a scope.
    pub fn scope<R: Outcome>(
        &mut self,
        name: &'static str,
        record: impl FnOnce(&mut Self) -> R,
    ) -> Result<()> {
        let _span = self.gpu.span(name);
        let query = self.open_scope(name)?;
        let result = record(self).into_result();
        self.close_scope(query);
        result
    }

    fn open_scope(&mut self, name: &'static str) -> Result<Option<u32>> {
        let (device, handle) = (self.gpu.device(), self.recording.handle);
        let timers = &mut self.recording.timers;
        let mut query = None;
        // SAFETY: scopes are outside passes, and queries are reset before they are written.
        unsafe {
            if self.gpu.0.profiler.is_on() && timers.spans.len() < MAX_SPANS {
                let count = 2 * MAX_SPANS as u32;
                if timers.pool == vk::QueryPool::null() {
                    let info = vk::QueryPoolCreateInfo::default()
                        .query_type(vk::QueryType::TIMESTAMP)
                        .query_count(count);
                    timers.pool =
                        device.create_query_pool(&info, None).during("creating timers")?;
                }
                if timers.spans.is_empty() {
                    device.cmd_reset_query_pool(handle, timers.pool, 0, count);
                }
                let first = *query.insert(2 * timers.spans.len() as u32);
                device.cmd_write_timestamp2(
                    handle,
                    vk::PipelineStageFlags2::ALL_COMMANDS,
                    timers.pool,
                    first,
                );
                timers.spans.push((name, timers.depth));
            }
            if let Some(debug) = &self.gpu.0.debug {
                let mut text = [0; 128];
                let name = &name[..name.floor_char_boundary(text.len() - 1)];
                text[..name.len()].copy_from_slice(name.as_bytes());
                let name = CStr::from_bytes_until_nul(&text).unwrap_or_default();
                debug.cmd_begin_debug_utils_label(
                    handle,
                    &vk::DebugUtilsLabelEXT::default().label_name(name),
                );
            }
        }
        timers.depth += 1;
        Ok(query)
    }

    fn close_scope(&mut self, query: Option<u32>) {
        let (device, handle) = (self.gpu.device(), self.recording.handle);
        let timers = &mut self.recording.timers;
        // SAFETY: ends what `open_scope` began.
        unsafe {
            if let Some(debug) = &self.gpu.0.debug {
                debug.cmd_end_debug_utils_label(handle);
            }
            if let Some(first) = query {
                device.cmd_write_timestamp2(
                    handle,
                    vk::PipelineStageFlags2::ALL_COMMANDS,
                    timers.pool,
                    first + 1,
                );
            }
        }
        timers.depth -= 1;
    }
}
