//! Shapes cover their true area, with smooth edges.

use std::f32::consts::PI;

use anyhow::Result;
use vck::{Picture, Tolerance, prelude::*};
use vck_cookbook::sprites::*;

use crate::*;

#[test]
fn shapes_and_outlines_cover_their_area() -> Result<()> {
    let mut easel = Easel::new()?;
    let triangle =
        [vec2(0.0, 0.0), vec2(30.0, 0.0), vec2(30.0, 0.0), vec2(0.0, 40.0), vec2(0.0, 0.0)];
    let cases = [
        (Shape::rectangle(vec2(30.0, 20.0), RED).outlined(3.0, GREEN), 600.0, 336.0),
        (Shape::rectangle(vec2(30.0, 20.0), RED).outlined(-3.0, GREEN), 336.0, 264.0),
        (Shape::rectangle(vec2(40.0, 0.3), RED), 12.0, 0.0),
        (Shape::circle(20.0, RED).outlined(4.0, GREEN), PI * 400.0, PI * 176.0),
        (Shape::circle(20.0, Vec4::ZERO).outlined(0.25, GREEN), 0.0, PI * 10.06),
        // Its inscribed circle has a radius of 10, which the outline makes 12.
        (Shape::convex(triangle, RED).outlined(2.0, GREEN), 600.0, 264.0),
        (Shape::convex(triangle.into_iter().rev(), RED), 600.0, 0.0),
        (Shape::convex([Vec2::ZERO, Vec2::ONE], RED), 0.0, 0.0),
        (Shape::circle(-3.0, RED), 0.0, 0.0),
        (Shape::circle(f32::NAN, RED), 0.0, 0.0),
    ];
    for (shape, fill, outline) in cases {
        for (rotation, scale) in [(0.0, Vec2::ONE), (0.7, vec2(-1.5, 1.2))] {
            let mut shape = shape.clone().centered().at(vec2(56.3, 56.6));
            (shape.rotation, shape.scale) = (rotation, scale);
            let found = total(&easel.paint([112, 112], BLACK, |target| _ = target.draw(&shape))?);
            let (found, expected) =
                (vec2(found.x, found.y), vec2(fill, outline) * scale.element_product().abs());
            let close = (found - expected).abs().cmple(expected * 0.03 + 0.2).all();
            assert!(close, "{:?} at {scale} covers {found}, not {expected}", shape.figure);
        }
    }
    Ok(())
}

#[test]
fn a_shape_with_a_bad_point_spoils_no_other() -> Result<()> {
    let mut easel = Easel::new()?;
    let points = [Vec2::ZERO, Vec2::NAN, vec2(8.0, 0.0), vec2(8.0, 8.0), vec2(0.0, 8.0)];
    let bad = Shape::convex(points, GREEN).outlined(1.0, GREEN);
    let good = Shape::rectangle(vec2(8.0, 8.0), RED);
    let picture = easel.paint([8, 8], BLACK, |target| _ = target.draw(&bad).draw(&good))?;
    assert_color(&picture, [4, 4], RED);
    Ok(())
}

#[test]
fn edges_are_smooth_and_whole_pixels_stay_sharp() -> Result<()> {
    let mut easel = Easel::new()?;
    let framed = Shape::rectangle(vec2(6.0, 4.0), RED).outlined(1.0, GREEN).at(vec2(3.0, 3.0));
    let picture = easel.paint([12, 10], BLACK, |target| _ = target.draw(&framed))?;
    let expected = Picture::from_fn(picture.size, |at| match (at.x, at.y) {
        (3..9, 3..7) => [255, 0, 0, 255],
        (2..10, 2..8) => [0, 255, 0, 255],
        _ => [0, 0, 0, 255],
    });
    picture.compare(&expected, Tolerance { channel: 1, share: 0.0 })?;

    // No background may show between fill and outline.
    let picture =
        easel.paint([12, 10], BLUE, |target| _ = target.draw(&framed.at(vec2(3.25, 3.0))))?;
    assert_color(&picture, [2, 4], vec4(0.0, 0.75, 0.25, 1.0));
    assert_color(&picture, [3, 4], vec4(0.75, 0.25, 0.0, 1.0));
    Ok(())
}

#[test]
fn a_texture_fills_the_figure_and_not_the_outline() -> Result<()> {
    let mut easel = Easel::new()?;
    let source = noise([8, 6]);
    let mut shape = Shape::rectangle(vec2(8.0, 6.0), WHITE).outlined(2.0, WHITE).at(vec2(2.0, 2.0));
    shape.texture = Some(Texture::new(&easel.gpu, &source)?);
    let picture = easel.paint([12, 10], BLACK, |target| _ = target.draw(&shape))?;
    let expected = Picture::from_fn(picture.size, |at| match (at.x, at.y) {
        (2..10, 2..8) => source.pixel(at.x - 2, at.y - 2),
        _ => [255; 4],
    });
    picture.compare(&expected, Tolerance { channel: 1, share: 0.0 })
}

#[test]
fn bounds_include_the_outline() {
    let circle = Shape::circle(5.0, RED).outlined(1.0, RED).at(vec2(10.0, 20.0));
    assert_eq!(circle.global_bounds(), Rect::new(vec2(9.0, 19.0), Vec2::splat(12.0)));
    let triangle =
        Shape::convex([Vec2::ZERO, vec2(30.0, 0.0), vec2(0.0, 40.0)], RED).outlined(2.0, RED);
    assert!(triangle.local_bounds().size.abs_diff_eq(vec2(36.0, 48.0), 1e-3));
    assert_eq!(triangle.outlined(-2.0, RED).local_bounds(), Rect::sized(vec2(30.0, 40.0)));
}
