//! A whole 2D game. Steer with the mouse or the arrows, serve with a click or Space, pause with P.

mod game;
mod sparks;

use anyhow::Result;
use game::{BRICK, Brick, FIELD, Game, PADDLE, Phase, RADIUS};
use sparks::Sparks;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    sprites::{Canvas, Rect, RenderTarget, Shape, Sprite, Texture, View},
    text::{Align, Font, Text},
};

const SCREEN: Vec2 = vec2(640.0, 360.0);
const ACCENT: u32 = 0x9fd0ff;

struct Breakout {
    game: Game,
    /// Where the ball was before the last update, to draw it between the two.
    previous_ball: Vec2,
    /// −1 or 1 while an arrow key is held.
    steering: f32,
    paused: bool,
    sparks: Sparks,
    canvas: Canvas,
    brick: Sprite,
    score: Text,
    banner: Text,
}

fn view(size: UVec2) -> View {
    View::of(Rect::sized(SCREEN)).letterboxed(size)
}

fn color(brick: Brick) -> Vec4 {
    srgb([0xef5b5b, 0xffc857, 0x5ac8a0, 0x4ea5f5][brick.row as usize])
}

/// A grey brick that is lit from above. Each row tints it.
fn brick_picture() -> Picture {
    Picture::from_fn(BRICK.as_uvec2(), |at| {
        let (before, after) = (at.min_element(), (BRICK.as_uvec2() - 1 - at).min_element());
        let shade = match (before, after) {
            (_, 0..2) if after < before => 160,
            (0..2, _) => 255,
            _ => 232 - 2 * at.y as u8,
        };
        [shade, shade, shade, 255]
    })
}

impl Program for Breakout {
    fn init(app: &mut App) -> Result<Self> {
        let (gpu, font, game) = (app.gpu(), Font::default(), Game::new());
        let mut banner = Text::new(&font, 26.0, "").at(vec2(0.0, 200.0));
        banner.set_wrap(Some(SCREEN.x)).set_align(Align::Center).set_line_spacing(1.2);
        Ok(Self {
            previous_ball: game.ball,
            game,
            steering: 0.0,
            paused: false,
            sparks: Sparks::new(&gpu)?,
            canvas: Canvas::new(&gpu)?,
            brick: Sprite::new(&Texture::new(&gpu, &brick_picture())?),
            score: Text::new(&font, 20.0, "").at(vec2(FIELD.position.x, 6.0)),
            banner,
        })
    }

    fn input(&mut self, window: &mut Window) -> Result<()> {
        let input = window.input();
        self.paused ^= input.pressed(Key::P);
        if self.paused {
            return Ok(());
        }
        self.steering = input.axis(Key::Left, Key::Right);
        // A mouse at rest leaves the paddle to the keys.
        let moved = input.events().iter().any(|event| matches!(event, vck::Event::Cursor(_)));
        if let Some(cursor) = input.cursor().filter(|_| moved) {
            self.game.steer(view(window.size()).pixel_to_world(cursor, window.size()).x);
        }
        if input.pressed(Key::Space) || input.pressed(MouseButton::Left) {
            self.game.press();
        }
        Ok(())
    }

    fn update(&mut self, dt: f32) -> Result<()> {
        let Self { game, sparks, .. } = self;
        self.previous_ball = game.ball;
        if self.paused {
            return Ok(());
        }
        game.steer(game.paddle.center().x + self.steering * 520.0 * dt);
        sparks.update(dt);
        if game.phase == Phase::Playing {
            sparks.add(game.ball, Vec2::ZERO, srgb(ACCENT).with_w(0.3));
            game.update(dt, |brick| sparks.burst(brick.rect.center(), color(brick)));
            match game.phase {
                Phase::Won => println!("won with {} points", game.score),
                Phase::Lost => println!("lost with {} points", game.score),
                Phase::Serving | Phase::Playing => {}
            }
        }
        Ok(())
    }

    fn render(&mut self, frame: &mut Frame<'_>, alpha: f32) -> Result<()> {
        let game = &self.game;
        self.score.set_string(format_args!("Score {}", game.score));
        self.banner.set_string(match game.phase {
            _ if self.paused => "Paused",
            Phase::Serving => "Click or press Space to serve",
            Phase::Playing => "",
            Phase::Won => "You win!\nClick to play again",
            Phase::Lost => "Game over\nClick to play again",
        });
        let ball = |center| Shape::circle(RADIUS, Vec4::ONE).centered().at(center);
        let draw = |target: &mut RenderTarget<'_>| {
            let field = Shape::rectangle(FIELD.size, srgb(0x181d29)).outlined(2.0, srgb(0x3c465c));
            target.set_view(view(target.size())).draw(&field.at(FIELD.position));
            for &brick in &game.bricks {
                (self.brick.position, self.brick.color) = (brick.rect.position, color(brick));
                target.draw(&self.brick);
            }
            target.clip(FIELD, |target| _ = target.draw(&self.sparks));
            target.draw(&Shape::rectangle(PADDLE, srgb(ACCENT)).at(game.paddle.position));
            match game.phase {
                Phase::Playing => _ = target.draw(&ball(self.previous_ball.lerp(game.ball, alpha))),
                Phase::Serving => _ = target.draw(&ball(game.ball)),
                Phase::Won | Phase::Lost => {}
            }
            for life in 0..game.lives {
                target.draw(&ball(vec2(FIELD.end().x - RADIUS - 16.0 * life as f32, 18.0)));
            }
            target.draw(&self.score).draw(&self.banner);
        };
        frame.render(srgb(0x0d0f15), |pass| self.canvas.draw(pass, draw))
    }
}

fn main() -> Result<()> {
    App::with(Settings { ups: 60, ..Settings::new("Breakout") })?.start::<Breakout>()
}
