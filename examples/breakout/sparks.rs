//! Glowing specks, for the ball's trail and for broken bricks.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::sprites::{BlendMode, Drawable, RenderStates, RenderTarget, Sprite, Texture};

pub struct Sparks {
    glow: Texture,
    /// Each with its velocity.
    live: Vec<(Sprite, Vec2)>,
}

impl Sparks {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let glow = Picture::from_fn(uvec2(16, 16), |at| {
            let strength = (1.0 - (at.as_vec2() - 7.5).length() / 8.0).max(0.0);
            [255, 255, 255, (strength * strength * 255.0) as u8]
        });
        Ok(Self { glow: Texture::new(gpu, &glow)?, live: Vec::new() })
    }

    pub fn add(&mut self, position: Vec2, velocity: Vec2, color: Vec4) {
        let mut sprite = Sprite::new(&self.glow).centered().at(position);
        sprite.color = color;
        self.live.push((sprite, velocity));
    }

    pub fn burst(&mut self, position: Vec2, color: Vec4) {
        // Steps of the golden angle spread evenly, with no pattern to see.
        for index in (1..=28).map(|it| it as f32) {
            self.add(position, Vec2::from_angle(index * 2.4) * index.sqrt() * 28.0, color);
        }
    }

    pub fn update(&mut self, dt: f32) {
        self.live.retain_mut(|(sprite, velocity)| {
            sprite.position += *velocity * dt;
            sprite.scale -= dt * 1.6;
            sprite.scale.x > 0.0
        });
    }
}

impl Drawable for Sparks {
    fn draw(&self, target: &mut RenderTarget<'_>, states: RenderStates<'_>) {
        for (sprite, _) in &self.live {
            target.draw_with(sprite, states.with_blend(BlendMode::Add));
        }
    }
}
