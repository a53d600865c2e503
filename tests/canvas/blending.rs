//! Blend modes against their equations, effects, and textures that are drawn into.

use anyhow::Result;
use vck::{Picture, prelude::*, vk::BlendFactor as Factor};
use vck_cookbook::sprites::*;
use vck_harness::assert_error;

use crate::*;

fn effect(body: &str) -> Effect {
    Effect::new(Shader::new("test.frag", format!("#version 460\n#include <sprites.glsl>\n{body}")))
}

#[test]
fn each_blend_mode_follows_its_equation() -> Result<()> {
    let mut easel = Easel::new()?;
    let (texel, color, background) =
        ([250, 160, 200, 200], vec4(0.9, 0.6, 0.4, 0.7), vec4(0.2, 0.5, 0.9, 0.8));
    let source = linear(texel) * color;
    let (s, a, d, da) =
        (source.truncate(), source.w, background.truncate() * background.w, background.w);
    let subtract = blend::sum([Factor::ONE; 2], [Factor::ONE, Factor::ZERO])
        .color_blend_op(vk::BlendOp::REVERSE_SUBTRACT);
    let cases = [
        (BlendMode::Alpha, (s * a + d * (1.0 - a)).extend(a + da * (1.0 - a))),
        (BlendMode::Add, (s * a + d).extend(da)),
        (BlendMode::Multiply, (s * a * d + d * (1.0 - a)).extend(da)),
        (BlendMode::None, (s * a).extend(a)),
        (BlendMode::Custom(subtract), (d - s * a).max(Vec3::ZERO).extend(a)),
    ];
    let texture = easel.dot(texel)?;
    let same = effect("void main() { color = texture_color(uv) * vertex_color(); }");
    let square = Rect::UNIT.corners().map(|at| Vertex2d::colored(at, color));
    // A row each for a sprite, vertices, and a sprite with an effect.
    let picture = easel.paint([5, 3], background, |target| {
        for row in 0..3 {
            for (column, (blend, _)) in (0..).zip(cases) {
                let place = vck::glam::Affine2::from_translation(uvec2(column, row).as_vec2());
                let states = RenderStates::DEFAULT.with_blend(blend).transformed(place);
                let mut sprite = Sprite::new(&texture);
                sprite.color = color;
                match row {
                    0 => target.draw_with(&sprite, states),
                    1 => target.draw_vertices(
                        Primitive::Quads,
                        &square,
                        states.with_texture(&texture),
                    ),
                    _ => target.draw_with(&sprite, states.with_shader(&same)),
                };
            }
        }
    })?;
    for (column, (_, expected)) in (0..).zip(cases) {
        (0..3).for_each(|row| assert_color(&picture, [column, row], expected));
    }
    Ok(())
}

#[test]
fn each_draw_keeps_the_parameters_of_its_effect() -> Result<()> {
    let mut easel = Easel::new()?;
    let (yellow, cyan) = (easel.dot([255, 255, 0, 255])?, easel.dot([0, 255, 255, 255])?);
    let mut tinted = effect(
        "layout(binding = 0) uniform Tint { vec4 tint; };\nlayout(binding = 1) uniform sampler2D mask;\n\
         void main() { color = tint * texture(mask, uv) * texture_color(uv); }",
    );
    let mut flat =
        effect("layout(binding = 0) uniform Tint { vec4 tint; };\nvoid main() { color = tint; }");
    let picture = easel.paint([5, 1], BLACK, |target| {
        let mut draw = |x: f32, texture: &Texture, effect: &Effect| {
            target.draw_with(
                &Sprite::new(texture).at(vec2(x, 0.0)),
                RenderStates::DEFAULT.with_shader(effect),
            );
        };
        draw(0.0, &yellow, tinted.set("Tint", WHITE).set_texture("mask", &yellow));
        draw(1.0, &cyan, &tinted);
        draw(2.0, &yellow, tinted.set("Tint", RED));
        draw(3.0, &yellow, flat.set("Tint", BLUE));
        draw(4.0, &cyan, &flat);
    })?;
    for (x, expected) in (0..).zip([vec4(1.0, 1.0, 0.0, 1.0), GREEN, RED, BLUE, BLUE]) {
        assert_color(&picture, [x, 0], expected);
    }

    let mut fails = |effect: &Effect| {
        let states = RenderStates::DEFAULT.with_shader(effect);
        easel.paint([1, 1], BLACK, |target| _ = target.draw_with(&Sprite::new(&cyan), states))
    };
    assert_error(fails(&effect("void main() { color = nothing; }")), &["test.frag", "nothing"]);
    assert_error(fails(flat.set("typo", RED)), &["no resource named `typo`"]);
    Ok(())
}

#[test]
fn drawing_through_a_texture_leaves_no_dark_fringe() -> Result<()> {
    let mut easel = Easel::new()?;
    let layer = RenderTexture::new(&easel.gpu, uvec2(32, 32))?;
    let scene = |target: &mut RenderTarget<'_>| {
        target.draw(&Shape::circle(11.3, WHITE).at(vec2(2.2, 3.1)));
        target.draw(&Shape::circle(8.0, WHITE.with_w(0.4)).at(vec2(14.5, 14.0)));
    };
    easel.gpu.run(|commands| layer.render(commands, &mut easel.canvas, Vec4::ZERO, scene))?;
    let direct = easel.paint([32, 32], BLUE, scene)?;
    let copied =
        easel.paint([32, 32], BLUE, |target| _ = target.draw(&Sprite::new(layer.texture())))?;
    copied.compare(&direct, vck::Tolerance { channel: 3, share: 0.0 })?;

    // Clear pixels are black in many files. Filtering must not bring that in.
    let cutout = Picture::from_fn(uvec2(4, 4), |at| [255 * u8::from(at.x == at.y); 4]);
    for texture in [&Texture::new(&easel.gpu, &cutout)?, layer.texture()] {
        let mut sprite = Sprite::new(texture).at(vec2(3.3, 0.4));
        (sprite.scale, sprite.rotation) = (Vec2::splat(2.7), 0.3);
        let picture = easel.paint([32, 32], WHITE, |target| _ = target.draw(&sprite))?;
        assert!(picture.pixels.as_flattened().iter().all(|&channel| channel >= 253));
    }
    Ok(())
}

#[test]
fn what_is_copied_into_a_texture_with_no_blending_draws_as_the_source_does() -> Result<()> {
    let mut easel = Easel::new()?;
    let (layer, dot) = (RenderTexture::new(&easel.gpu, UVec2::ONE)?, easel.dot([250, 9, 9, 99])?);
    let (sprite, copy) = (Sprite::new(&dot), RenderStates::DEFAULT.with_blend(BlendMode::None));
    easel.gpu.run(|commands| {
        layer.render(commands, &mut easel.canvas, GREEN, |it| _ = it.draw_with(&sprite, copy))
    })?;
    let direct = easel.paint([1, 1], BLUE, |target| _ = target.draw(&sprite))?;
    let copied =
        easel.paint([1, 1], BLUE, |target| _ = target.draw(&Sprite::new(layer.texture())))?;
    copied.compare(&direct, vck::Tolerance { channel: 1, share: 0.0 })
}

#[test]
fn a_texture_cannot_be_drawn_into_itself() -> Result<()> {
    let mut easel = Easel::new()?;
    let (layer, other) = (RenderTexture::new(&easel.gpu, uvec2(4, 4))?, easel.dot([255; 4])?);
    for textures in [&[layer.texture()][..], &[&other, layer.texture()]] {
        let drawn = easel.gpu.run(|commands| {
            layer.render(commands, &mut easel.canvas, Load::Keep, |target| {
                textures.iter().for_each(|texture| _ = target.draw(&Sprite::new(texture)));
            })
        });
        assert_error(drawn, &["the pass is drawing into this image"]);
    }
    let picture = easel.paint([1, 1], BLACK, |target| _ = target.draw(&Sprite::new(&other)))?;
    assert_color(&picture, [0, 0], WHITE);
    Ok(())
}
