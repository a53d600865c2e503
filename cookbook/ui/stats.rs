//! The panel of frame time, GPU time and memory.

use std::collections::VecDeque;

use egui::{Align2, Color32, Grid, RichText, Sense, Stroke, pos2, vec2};
use vck::{Gpu, Timing};

/// How many frames the plot shows.
const HISTORY: usize = 120;
/// The figures are averaged over this many seconds, so that they can be read.
const PERIOD: f32 = 0.25;
const WIDTH: f32 = 220.0;
const ACCENT: Color32 = Color32::from_rgb(0x5a, 0xc8, 0xa0);

/// A plot of frame time, with the GPU time of each pass and the memory in use.
pub struct Stats {
    gpu: Gpu,
    /// Frame times in milliseconds, the newest last.
    history: VecDeque<f32>,
    /// The seconds and frames of this period so far.
    period: (f32, u32),
    frame_ms: f32,
    timings: Vec<Timing>,
}

impl Stats {
    /// Turns on the GPU's [profiling](Gpu::set_profiling).
    pub fn new(gpu: &Gpu) -> Self {
        gpu.set_profiling(true);
        Self {
            gpu: gpu.clone(),
            history: VecDeque::new(),
            period: (0.0, 0),
            frame_ms: 0.0,
            timings: Vec::new(),
        }
    }

    /// Counts a frame of `dt` seconds. Call it once a frame.
    pub fn record(&mut self, dt: f32) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(dt * 1e3);
        let (seconds, frames) = (self.period.0 + dt, self.period.1 + 1);
        self.period = (seconds, frames);
        if seconds >= PERIOD || self.timings.is_empty() {
            (self.frame_ms, self.timings) = (seconds * 1e3 / frames as f32, self.gpu.timings());
            self.period = (0.0, 0);
        }
    }

    /// Shows the panel in a window of its own, which starts at the top right.
    pub fn window(&self, context: &egui::Context) {
        egui::Window::new("Performance")
            .pivot(Align2::RIGHT_TOP)
            .default_pos(context.content_rect().right_top() + vec2(-8.0, 8.0))
            .default_size([WIDTH, 0.0])
            .resizable(false)
            .show(context, |ui| self.show(ui));
    }

    /// Shows the panel inside a window or panel of yours.
    pub fn show(&self, ui: &mut egui::Ui) {
        ui.set_width(WIDTH);
        ui.weak(self.gpu.name());
        let rate = if self.frame_ms > 0.0 { 1e3 / self.frame_ms } else { 0.0 };
        ui.strong(format!("{:.2} ms a frame, {rate:.0} a second", self.frame_ms));
        self.plot(ui);

        let (memory, outermost) =
            (self.gpu.memory(), self.timings.iter().filter(|it| it.depth == 0));
        let time = |ms: f32| format!("{ms:8.2} ms");
        let size = |bytes: u64| format!("{:8.1} MiB", bytes as f64 / f64::from(1 << 20));
        Grid::new("stats").min_col_width(WIDTH / 2.0 - 8.0).min_row_height(0.0).show(ui, |ui| {
            let mut row = |depth: u32, name: &str, value: String| {
                let name = RichText::new(format!("{}{name}", "    ".repeat(depth as usize)));
                ui.label(if depth == 0 { name.strong() } else { name });
                ui.monospace(value);
                ui.end_row();
            };
            row(0, "GPU time", time(outermost.fold(0.0, |sum, it| sum + it.ms)));
            self.timings.iter().for_each(|it| row(it.depth + 1, it.name, time(it.ms)));
            row(0, "GPU memory", size(memory.used));
            row(1, "scratch", size(memory.scratch));
            row(0, "Reserved", size(memory.reserved));
        });
    }

    fn plot(&self, ui: &mut egui::Ui) {
        let (response, painter) = ui.allocate_painter(vec2(WIDTH, 48.0), Sense::hover());
        let area = response.rect;
        // Doubling keeps the scale still while the frame time wavers.
        let top = self.history.iter().fold(1.0, |most, ms| ms.max(most)).log2().ceil().exp2();
        let point = |(age, ms): (usize, &f32)| {
            pos2(
                area.right() - WIDTH * age as f32 / (HISTORY - 1) as f32,
                area.bottom() - area.height() * ms / top,
            )
        };
        painter.rect_filled(area, 2.0, ui.visuals().extreme_bg_color);
        painter.line(
            self.history.iter().rev().enumerate().map(point).collect(),
            Stroke::new(1.5, ACCENT),
        );
        let (font, color) = (egui::FontId::proportional(10.0), ui.visuals().weak_text_color());
        painter.text(
            area.left_top() + vec2(3.0, 2.0),
            Align2::LEFT_TOP,
            format!("{top} ms"),
            font,
            color,
        );
    }
}
