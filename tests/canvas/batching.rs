//! Call order holds across everything that starts a new batch.

use anyhow::Result;
use vck::{Picture, Tolerance, prelude::*};
use vck_cookbook::sprites::*;

use crate::*;

#[test]
fn draws_appear_in_call_order() -> Result<()> {
    let mut easel = Easel::new()?;
    let colors = noise([2500, 1]).pixels;
    let textures: Vec<Texture> = colors.iter().map(|&it| easel.dot(it)).collect::<Result<_>>()?;
    // One texture past a full batch, some that fit a table, many in short batches, and more than fit.
    for (seed, texture_count, draws, variety) in [
        (1, 1, 23_000, 0),
        (2, 64, 3000, 0),
        (3, 300, 2000, 20),
        (4, 3, 6000, 400),
        (5, 2500, 9000, 0),
    ] {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut expected = Picture::from_fn(uvec2(96, 96), |_| [0, 0, 0, 255]);
        let picture = easel.paint([96, 96], BLACK, |target| {
            for _ in 0..draws {
                let (index, corner) =
                    (random.usize(..texture_count), uvec2(random.u32(..95), random.u32(..95)));
                let (texture, place, mut pixel) =
                    (&textures[index], corner.as_vec2(), colors[index]);
                let mut sprite = Sprite::part(texture, Rect::sized(Vec2::splat(2.0))).at(place);
                if random.bool() {
                    (sprite.color.y, pixel[1]) = (0.0, 0);
                }
                let square = Rect::new(place, Vec2::splat(2.0))
                    .corners()
                    .map(|at| Vertex2d::colored(at, sprite.color));
                match (variety > 0).then(|| random.u32(..variety)) {
                    Some(0) => {
                        target.draw_with(&sprite, RenderStates::DEFAULT.with_blend(BlendMode::None))
                    }
                    Some(1 | 2) => target.draw_vertices(
                        Primitive::Quads,
                        &square,
                        RenderStates::DEFAULT.with_texture(texture),
                    ),
                    _ => target.draw(&sprite),
                };
                for offset in [0, 1, 96, 97] {
                    expected.pixels[(corner.y * 96 + corner.x + offset) as usize] = pixel;
                }
            }
        })?;
        picture.compare(&expected, Tolerance { channel: 1, share: 0.0 })?;
    }
    Ok(())
}

#[test]
fn each_texture_of_a_batch_keeps_its_sampler() -> Result<()> {
    let mut easel = Easel::new()?;
    let ramp = Picture::from_fn(uvec2(2, 1), |at| [255 * at.x as u8, 0, 0, 255]);
    let smooth = Texture::new(&easel.gpu, &ramp)?;
    let textures = [smooth.pixelated(), smooth.repeated(), smooth.pixelated().repeated(), smooth];
    let picture = easel.paint([8, 4], BLACK, |target| {
        for (row, texture) in (0..).zip(&textures) {
            let mut sprite =
                Sprite::part(texture, Rect::sized(vec2(4.0, 1.0))).at(uvec2(0, row).as_vec2());
            sprite.scale.x = 2.0;
            target.draw(&sprite);
        }
    })?;
    for (row, [inside, beyond]) in (0..).zip([[0.0, 1.0], [0.25, 0.25], [0.0, 0.0], [0.25, 1.0]]) {
        assert_color(&picture, [1, row], BLACK.with_x(inside));
        assert_color(&picture, [5, row], BLACK.with_x(beyond));
    }
    Ok(())
}

#[test]
fn a_texture_may_be_dropped_as_soon_as_it_is_drawn() -> Result<()> {
    let mut easel = Easel::new()?;
    let mut used = Vec::new();
    for _ in 0..3 {
        let expected = noise([20, 1]);
        let picture = easel.paint([20, 1], BLACK, |target| -> Result<()> {
            for (x, &pixel) in (0..).zip(&expected.pixels) {
                let texture = Texture::new(target.gpu(), &Picture::from_fn(UVec2::ONE, |_| pixel))?;
                target.draw(&Sprite::new(&texture).at(uvec2(x, 0).as_vec2()));
            }
            Ok(())
        })?;
        picture.compare(&expected, Tolerance::EXACT)?;
        easel.gpu.run(|_| Ok(()))?;
        let memory = easel.gpu.memory();
        used.push(memory.used - memory.scratch);
    }
    assert!(used[2] <= used[0], "the canvas holds on to textures: {used:?}");
    Ok(())
}
