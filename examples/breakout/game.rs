//! The rules. They know nothing of drawing, and give the same game for the same input.

use vck::prelude::*;
use vck_cookbook::sprites::Rect;

pub const FIELD: Rect = Rect::new(vec2(12.0, 36.0), vec2(616.0, 324.0));
pub const PADDLE: Vec2 = vec2(88.0, 10.0);
pub const BRICK: Vec2 = vec2(54.0, 18.0);
pub const RADIUS: f32 = 5.0;
const PADDLE_TOP: f32 = 334.0;
const ROWS: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The ball rests on the paddle.
    Serving,
    Playing,
    Won,
    Lost,
}

#[derive(Clone, Copy)]
pub struct Brick {
    pub rect: Rect,
    /// From 0 at the top, where bricks are worth most.
    pub row: u32,
}

#[derive(Clone)]
pub struct Game {
    pub phase: Phase,
    pub score: u32,
    pub lives: u32,
    pub paddle: Rect,
    pub ball: Vec2,
    pub bricks: Vec<Brick>,
    direction: Vec2,
}

impl Game {
    pub fn new() -> Self {
        let brick = |at: u32| {
            let corner = vec2(32.0, 68.0) + uvec2(at % 10, at / 10).as_vec2() * (BRICK + 4.0);
            Brick { rect: Rect::new(corner, BRICK), row: at / 10 }
        };
        let mut game = Self {
            phase: Phase::Serving,
            score: 0,
            lives: 3,
            paddle: Rect::new(vec2(0.0, PADDLE_TOP), PADDLE),
            ball: Vec2::ZERO,
            bricks: (0..10 * ROWS).map(brick).collect(),
            direction: Vec2::ZERO,
        };
        game.steer(FIELD.center().x);
        game
    }

    /// Moves the middle of the paddle towards `x`, as far as the walls allow.
    pub fn steer(&mut self, x: f32) {
        self.paddle.position.x =
            (x - PADDLE.x / 2.0).clamp(FIELD.position.x, FIELD.end().x - PADDLE.x);
        if self.phase == Phase::Serving {
            self.ball = vec2(self.paddle.center().x, PADDLE_TOP - RADIUS);
        }
    }

    /// Serves the ball, or after the end starts a new game.
    pub fn press(&mut self) {
        match self.phase {
            Phase::Serving => (self.phase, self.direction) = (Phase::Playing, vec2(0.6, -0.8)),
            Phase::Playing => {}
            Phase::Won | Phase::Lost => *self = Self::new(),
        }
    }

    /// Plays `dt` seconds, and tells `broke` of each brick that goes.
    pub fn update(&mut self, dt: f32, mut broke: impl FnMut(Brick)) {
        let distance = dt * (260.0 + self.score as f32 * 0.2);
        // In steps shorter than its radius, the ball cannot jump through anything.
        let steps = (distance / RADIUS).ceil();
        for _ in 0..steps as u32 {
            if self.phase == Phase::Playing {
                self.step(distance / steps).into_iter().for_each(&mut broke);
            }
        }
    }

    fn step(&mut self, distance: f32) -> Option<Brick> {
        self.ball += self.direction * distance;
        let (min, max) = (FIELD.position + RADIUS, vec2(FIELD.end().x - RADIUS, f32::INFINITY));
        self.bounce(self.ball.clamp(min, max) - self.ball);
        if self.direction.y > 0.0 && self.contact(self.paddle).is_some() {
            // The further from the middle that it lands, the flatter it leaves.
            let offset = (self.ball.x - self.paddle.center().x) / PADDLE.x;
            self.direction = vec2(offset * 3.0, -1.0).normalize();
        }
        if self.ball.y > FIELD.end().y + RADIUS {
            self.lives -= 1;
            self.phase = if self.lives == 0 { Phase::Lost } else { Phase::Serving };
            self.steer(self.paddle.center().x);
        }

        let touches = |(index, brick): (usize, &Brick)| Some((index, self.contact(brick.rect)?));
        let (index, away) = self.bricks.iter().enumerate().find_map(touches)?;
        self.bounce(if away.x.abs() > away.y.abs() { away.with_y(0.0) } else { away.with_x(0.0) });
        let brick = self.bricks.remove(index);
        self.score += 10 * (ROWS - brick.row);
        if self.bricks.is_empty() {
            self.phase = Phase::Won;
        }
        Some(brick)
    }

    /// The way from a rectangle to the ball, if they touch.
    fn contact(&self, rect: Rect) -> Option<Vec2> {
        let away = self.ball - self.ball.clamp(rect.position, rect.end());
        (away.length() < RADIUS).then_some(away)
    }

    /// Turns the ball round on each axis where it moves against `away`.
    fn bounce(&mut self, away: Vec2) {
        let against = (self.direction * away).cmplt(Vec2::ZERO);
        self.direction = Vec2::select(against, -self.direction, self.direction);
    }
}
