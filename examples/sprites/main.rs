//! Sprites, shapes, blend modes, a render texture and a custom shader. Drag to pan, scroll to zoom.

mod my_sprite;

use std::f32::consts::TAU;

use anyhow::Result;
use my_sprite::MySprite;
use vck::{Picture, glam::Affine2, prelude::*};
use vck_cookbook::sprites::*;

const WORLD: Vec2 = vec2(640.0, 360.0);
const RED: u32 = 0xef5b5b;
const GOLD: u32 = 0xffc857;
const GREEN: u32 = 0x5ac8a0;
const BLUE: u32 = 0x4ea5f5;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Wave {
    time: f32,
    height: f32,
}

// --8<-- [start:tree]
/// A branch, with two smaller trees at its tip.
struct Tree {
    depth: u32,
    sway: f32,
}

impl Drawable for Tree {
    fn draw(&self, target: &mut RenderTarget<'_>, states: RenderStates<'_>) {
        let (tip, color) =
            (vec2(0.0, -38.0), srgb(GREEN).lerp(srgb(GOLD), self.depth as f32 / 8.0));
        target.draw_with(&Shape::line(Vec2::ZERO, tip, 6.0, color), states);
        let Some(depth) = self.depth.checked_sub(1) else { return };
        for angle in [self.sway - 0.5, self.sway + 0.4] {
            let local = Affine2::from_scale_angle_translation(Vec2::splat(0.74), angle, tip);
            target.draw_with(&Tree { depth, ..*self }, states.transformed(local));
        }
    }
}
// --8<-- [end:tree]

/// Two 8×8 frames of pixel art, side by side.
fn sheet() -> Picture {
    const ROWS: [u16; 8] = [0x3c3c, 0x7e7e, 0xffff, 0xdbdb, 0xdbdb, 0xffff, 0xffff, 0xa55a];
    Picture::from_fn(uvec2(16, 8), |at| {
        [255, 255, 255, 255 * (ROWS[at.y as usize] >> at.x & 1) as u8]
    })
}

fn shapes(target: &mut RenderTarget<'_>, time: f32) {
    let corner = |at: u32| Vec2::from_angle(at as f32 * TAU / 5.0) * 34.0;
    let shapes = [
        Shape::rectangle(vec2(70.0, 46.0), srgb(RED)).centered().at(vec2(-32.0, -30.0)),
        Shape::circle(32.0, srgb(BLUE).with_w(0.7)).centered().at(vec2(30.0, -12.0)),
        Shape::convex((0..5).map(corner), srgb(GOLD).with_w(0.85)).at(vec2(-12.0, 34.0)),
    ];
    for shape in shapes {
        let mut shape = shape.outlined(3.0, Vec4::ONE);
        shape.rotation = time * 0.5 - 0.3;
        target.draw(&shape);
    }
}

fn lights(target: &mut RenderTarget<'_>, time: f32) {
    let adding = RenderStates::DEFAULT.with_blend(BlendMode::Add);
    for (index, color) in (0..).zip([0xe02020, 0x20c040, 0x3050ff]) {
        let place = Vec2::from_angle(time + (index as f32 - 0.75) * TAU / 3.0) * 25.0;
        target.draw_with(&Shape::circle(44.0, srgb(color)).centered().at(place), adding);
    }
}

fn color_wheel() -> VertexArray {
    let rim = (0..=60).map(|at| {
        let angle = at as f32 * TAU / 60.0;
        let hue = vec3(0.0, 1.0, 2.0)
            .map(|third| (0.5 + 0.5 * (angle - third * TAU / 3.0).cos()).powi(2));
        Vertex2d::colored(Vec2::from_angle(angle) * 66.0, hue.extend(1.0))
    });
    let hub = Vertex2d::colored(Vec2::ZERO, Vec4::ONE);
    VertexArray::new(Primitive::TriangleFan, std::iter::once(hub).chain(rim))
}

fn main() -> Result<()> {
    let app = App::new("Sprites")?;
    let gpu = app.gpu();
    let mut canvas = Canvas::new(&gpu)?;
    let sheet = Texture::new(&gpu, &sheet())?.pixelated();
    let (wheel, offscreen) = (color_wheel(), RenderTexture::new(&gpu, uvec2(340, 340))?);
    let mut wave = Effect::new(shader!("../../shaders/sprites/wave.frag"));
    let mut camera = View::of(Rect::sized(WORLD));

    app.run(|frame| {
        let (time, size, input) = (frame.time(), frame.size(), frame.input());
        camera = camera.letterboxed(size);
        if let Some(cursor) = input.cursor() {
            let under = |pixel| camera.pixel_to_world(pixel, size);
            let (here, before) = (under(cursor), under(cursor - input.motion()));
            camera.center += (before - here) * f32::from(input.held(MouseButton::Left));
            camera.zoom(1.2f32.powf(input.scroll().y), here);
        }

        // --8<-- [start:offscreen]
        offscreen.render(frame, &mut canvas, Vec4::ZERO, |target| {
            target.set_view(View::of(Rect::new(Vec2::splat(-85.0), Vec2::splat(170.0))));
            shapes(target, time);
        })?;
        let mut copy = Sprite::new(offscreen.texture()).centered();
        copy.scale = Vec2::splat(0.5);
        // --8<-- [end:offscreen]

        let ghosts = |target: &mut RenderTarget<'_>| {
            for (index, color) in (0..9).zip([RED, GOLD, GREEN, BLUE].into_iter().cycle()) {
                let step = (index + (time * 3.0) as u32) % 2;
                let rect = Rect::new(vec2(8.0 * step as f32, 0.0), Vec2::splat(8.0));
                let mut ghost = MySprite::new(&sheet, rect, srgb(color));
                ghost.transformable = Transformable {
                    position: (uvec2(index % 3, index / 3).as_vec2() - 1.0) * 48.0,
                    rotation: (time * 2.0 + index as f32 * 2.0).sin() * 0.25,
                    scale: Vec2::splat(4.0),
                    origin: Vec2::splat(4.0),
                };
                target.draw(&ghost);
            }
        };
        // --8<-- [start:effect]
        wave.set("wave", Wave { time, height: 0.04 });
        let waving = RenderStates::DEFAULT.with_shader(&wave);
        // --8<-- [end:effect]
        let ground = RenderStates::DEFAULT.transformed(Affine2::from_translation(vec2(4.0, 68.0)));
        let cells: [&dyn Fn(&mut RenderTarget<'_>); 6] = [
            &ghosts,
            &|target| shapes(target, time),
            &|target| lights(target, time),
            &|target| _ = target.draw_with(&Tree { depth: 8, sway: time.sin() * 0.08 }, ground),
            &|target| _ = target.draw_with(&copy, waving),
            &|target| _ = target.draw(&wheel),
        ];

        frame.render(srgb(0x12151c), |pass| {
            canvas.draw(pass, |target| {
                let card = Shape::rectangle(vec2(200.0, 165.0), srgb(0x202634)).centered();
                for (index, draw) in (0..).zip(cells) {
                    // Each cell draws around (0, 0), and the view puts that in its place.
                    let place = vec2(110.0, 92.5)
                        + uvec2(index % 3, index / 3).as_vec2() * vec2(210.0, 175.0);
                    target.set_view(View { center: camera.center - place, ..camera });
                    target.draw(&card).clip(card.global_bounds(), |target| draw(target));
                }
            })
        })
    })
}
