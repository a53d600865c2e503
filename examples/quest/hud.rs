//! The score, the clock and messages, over the picture.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    sprites::{Canvas, Rect, Shape, View},
    text::{Align, Font, Text},
};

use crate::game::Game;

/// The picture is this many units high, at any size.
const HEIGHT: f32 = 360.0;
const SHADE: Vec4 = vec4(0.005, 0.01, 0.02, 0.75);
const GEM: [Vec2; 5] =
    [vec2(-5.0, -7.0), vec2(5.0, -7.0), vec2(8.0, -2.0), vec2(0.0, 8.0), vec2(-8.0, -2.0)];
const HELP: &str = "Find the gems. W, A, S and D walk; drag or use the arrows to look round.";

pub struct Hud {
    canvas: Canvas,
    font: Font,
    /// A message, and the seconds for which it still shows.
    warning: (String, f32),
}

impl Hud {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self { canvas: Canvas::new(gpu)?, font: Font::default(), warning: Default::default() })
    }

    /// Tells the player, and the log.
    pub fn warn(&mut self, message: String) {
        log::warn!("{message}");
        self.warning = (message, 15.0);
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>, game: &Game) -> Result<()> {
        let (screen, (found, all)) = (vec2(frame.aspect(), 1.0) * HEIGHT, game.score());
        let time = format!("{}:{:02}", game.seconds as u32 / 60, game.seconds as u32 % 60);
        let won = format!("You found all {all} gems in {time}!\nPress Enter to play again");
        self.warning.1 -= frame.dt();
        let messages = [
            game.is_won().then_some((won.as_str(), 22.0, 80.0)),
            (self.warning.1 > 0.0).then_some((self.warning.0.as_str(), 13.0, 140.0)),
            (found == 0).then_some((HELP, 13.0, 338.0)),
        ];
        frame.render(Load::Keep, |pass| {
            self.canvas.draw(pass, |target| {
                target.set_view(View::of(Rect::sized(screen)));
                let slot = |index: usize| vec2(28.0 + 22.0 * index as f32, 25.0);
                let panel = Shape::rectangle(vec2(slot(all).x + 32.0, 30.0), SHADE);
                let clock = Text::new(&self.font, 16.0, &time).centered();
                target.draw(&panel.at(Vec2::splat(10.0)));
                target.draw(&clock.at(slot(all) + Vec2::X * 14.0));
                for index in 0..all {
                    let color = srgb(if index < found { 0xff5c9a } else { 0x2a3342 });
                    let gem = Shape::convex(GEM, color).outlined(1.0, Vec4::ONE);
                    target.draw(&gem.at(slot(index)));
                }

                for (message, size, y) in messages.into_iter().flatten() {
                    let mut text = Text::new(&self.font, size, message);
                    text.set_wrap(Some(screen.x - 40.0)).set_align(Align::Center);
                    let band = vec2(screen.x, text.local_bounds().size.y + size);
                    let middle = vec2(screen.x / 2.0, y);
                    target.draw(&Shape::rectangle(band, SHADE).centered().at(middle));
                    target.draw(&text.centered().at(middle));
                }
            })
        })
    }
}
