//! [`egui`] over any pass, with a ready panel of frame time, GPU time and memory.

mod input;
mod painter;
mod stats;

use anyhow::Result;
pub use egui;
use vck::prelude::*;

pub use self::stats::Stats;
use self::{input::Translator, painter::Painter};

/// An egui context with its input and drawing. Each frame, call [`update`](Self::update) before
/// anything else reads the input, and [`render`](Self::render) or [`draw`](Self::draw) last.
pub struct Gui {
    context: egui::Context,
    translator: Translator,
    painter: Painter,
    stats: Option<Stats>,
    /// While a mouse button is down: whether it went down on the UI.
    owns_drag: Option<bool>,
}

impl Gui {
    /// A UI that shows only what you put in it.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            context: egui::Context::default(),
            translator: Translator::default(),
            painter: Painter::new(gpu),
            stats: None,
            owns_drag: None,
        })
    }

    /// A UI that also shows [`Stats`], in a window at the top right.
    pub fn with_stats(gpu: &Gpu) -> Result<Self> {
        Ok(Self { stats: Some(Stats::new(gpu)), ..Self::new(gpu)? })
    }

    /// The egui context, for styles, fonts and textures.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// Lets egui show a 2D image of yours, such as a render target, until it is
    /// [removed](Self::remove_image). Its colours must be opaque or premultiplied.
    pub fn add_image(&mut self, image: &Image) -> Result<egui::TextureId> {
        self.painter.add_image(image)
    }

    /// Lets go of an image from [`add_image`](Self::add_image).
    pub fn remove_image(&mut self, id: egui::TextureId) {
        self.painter.remove_image(id);
    }

    /// Gives egui this frame's input and runs `build`, which may be called more than once.
    ///
    /// If the UI has the pointer or the keyboard, it claims them: for the rest of the frame
    /// [`Frame::input`] reports nothing from them, and Escape does not end the program.
    pub fn update(
        &mut self,
        frame: &mut Frame<'_>,
        mut build: impl FnMut(&mut egui::Ui),
    ) -> Result<()> {
        let _span = frame.gpu().span("ui");
        let context = &self.context;
        // Escape takes the focus from a text field or closes a menu, and must do nothing more.
        let had_popup = egui::Popup::is_any_open(context);
        let had_keyboard = context.egui_wants_keyboard_input();
        self.stats.iter_mut().for_each(|stats| stats.record(frame.dt()));

        let input = self.translator.translate(frame, context.zoom_factor());
        let output = context.run_ui(input, |ui| {
            build(ui);
            self.stats.iter().for_each(|stats| stats.window(ui));
        });

        // A drag stays with the side that it began on, wherever the cursor goes.
        let touched =
            had_popup || context.is_pointer_over_egui() || context.egui_is_using_pointer();
        let has_pointer = self.owns_drag.unwrap_or(touched);
        self.owns_drag = context.input(|input| input.pointer.any_down()).then_some(has_pointer);
        let window = frame.window();
        if has_pointer {
            window.claim_pointer();
        }
        if had_popup || had_keyboard || context.egui_wants_keyboard_input() {
            window.claim_keyboard();
        }
        self.translator.apply(window, &output.platform_output);

        let scale = output.pixels_per_point;
        self.painter.prepare(output.textures_delta, context.tessellate(output.shapes, scale), scale)
    }

    /// Draws the UI over the finished picture of the window, in a pass of its own. With MSAA that
    /// is cheaper than [`draw`](Self::draw), since it comes after the samples are resolved.
    pub fn render(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        let target = frame.target();
        frame.pass(PassInfo::new("ui").color(target.color(), Load::Keep), |pass| self.draw(pass))
    }

    /// Draws the UI in a pass of yours, of any format and sample count, ignoring depth. It leaves
    /// the pass's viewport and scissor at their full size.
    pub fn draw(&mut self, pass: &mut Pass<'_>) -> Result<()> {
        self.painter.draw(pass)
    }
}
