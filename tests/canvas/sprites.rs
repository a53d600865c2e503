//! Sprites, vertex arrays, transforms, views and clipping.

#[path = "../../examples/sprites/my_sprite.rs"]
mod my_sprite;

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use vck::{Picture, Tolerance, glam::Affine2, prelude::*};
use vck_cookbook::sprites::*;
use vck_harness::assert_error;

use crate::*;

fn rect(x: f32, y: f32, width: f32, height: f32) -> Rect {
    Rect::new(vec2(x, y), vec2(width, height))
}

#[test]
fn an_unscaled_sprite_matches_its_texture() -> Result<()> {
    let mut easel = Easel::new()?;
    let source = noise([37, 23]);
    let texture = Texture::new(&easel.gpu, &source)?;
    let sprites = [
        Sprite::new(&texture).at(vec2(5.0, 7.0)),
        Sprite::part(&texture, rect(3.0, 4.0, 10.0, 9.0)).at(vec2(50.0, 1.0)),
        Sprite::part(&texture, rect(13.0, 4.0, -10.0, 9.0)).at(vec2(50.0, 20.0)),
    ];
    let picture =
        easel.paint([67, 33], BLACK, |target| sprites.iter().for_each(|it| _ = target.draw(it)))?;
    let expected = Picture::from_fn(picture.size, |UVec2 { x, y }| match (x, y) {
        (5..42, 7..30) => source.pixel(x - 5, y - 7),
        (50..60, 1..10) => source.pixel(x - 47, y + 3),
        (50..60, 20..29) => source.pixel(62 - x, y - 16),
        _ => [0, 0, 0, 255],
    });
    picture.compare(&expected, Tolerance::EXACT)
}

#[test]
fn the_custom_sprite_draws_the_same_pixels() -> Result<()> {
    let mut easel = Easel::new()?;
    let texture = Texture::new(&easel.gpu, &noise([32, 32]))?;
    let turned = Transformable {
        position: vec2(32.0, 30.0),
        rotation: 0.6,
        scale: vec2(2.0, -1.5),
        origin: vec2(8.0, 4.0),
    };
    for transformable in [Transformable::default(), turned] {
        let (part, color) = (rect(4.0, 8.0, 20.0, 16.0), vec4(0.5, 1.0, 0.25, 0.5));
        let mut sprite = Sprite::part(&texture, part);
        (*sprite, sprite.color) = (transformable, color);
        let mut custom = my_sprite::MySprite::new(&texture, part, color);
        custom.transformable = transformable;
        let expected = easel.paint([64, 64], BLUE, |target| _ = target.draw(&sprite))?;
        assert!(total(&expected).y > 30.0);
        let picture = easel.paint([64, 64], BLUE, |target| _ = target.draw(&custom))?;
        picture.compare(&expected, Tolerance { channel: 1, share: 0.0 })?;
    }
    Ok(())
}

#[test]
fn transforms_combine_to_any_depth() -> Result<()> {
    struct Group(Transformable, Box<dyn Drawable>);
    impl Drawable for Group {
        fn draw(&self, target: &mut RenderTarget<'_>, states: RenderStates<'_>) {
            target.draw_with(&*self.1, states.transformed(self.0.transform()));
        }
    }
    let mut easel = Easel::new()?;
    let mut sprite = Sprite::part(&easel.dot([255, 0, 0, 255])?, rect(9.0, 9.0, 4.0, 2.0));
    (sprite.position, sprite.origin, sprite.scale.x) = (vec2(5.0, 3.0), vec2(1.0, 1.0), 2.0);
    assert_eq!(sprite.local_bounds(), rect(0.0, 0.0, 4.0, 2.0));
    assert_eq!(sprite.global_bounds(), rect(3.0, 2.0, 8.0, 2.0));

    // A quarter turn clockwise takes +x to +y, which is down.
    let turn =
        Transformable { rotation: FRAC_PI_2, position: vec2(10.0, 0.0), ..Default::default() };
    let step = Transformable { position: vec2(0.0, 1.0), ..Default::default() };
    let group =
        (0..12).fold(Group(turn, Box::new(sprite)), |inner, _| Group(step, Box::new(inner)));
    let adding = RenderStates::DEFAULT.with_blend(BlendMode::Add);
    let picture = easel.paint([32, 32], BLACK, |target| _ = target.draw(&group))?;
    assert_eq!(lit(&picture), rect(6.0, 15.0, 2.0, 8.0));
    let picture = easel.paint([32, 32], GREEN, |target| _ = target.draw_with(&group, adding))?;
    assert_color(&picture, [6, 15], vec4(1.0, 1.0, 0.0, 1.0));
    Ok(())
}

#[test]
fn every_primitive_covers_what_it_should() -> Result<()> {
    let mut easel = Easel::new()?;
    let [a, b, c, d] = rect(2.0, 2.0, 8.0, 6.0).corners();
    let centers = [a, b, c, d].map(|corner| corner + 0.5);
    // Each has a vertex left over where that is possible. The ends of a line may fall either way.
    for (primitive, points, area, slack) in [
        (Primitive::Points, &centers[..], 4.0, 0.0),
        (Primitive::Lines, &centers[..3], 8.0, 1.0),
        (Primitive::LineStrip, &centers[..], 22.0, 2.0),
        (Primitive::Triangles, &[a, b, c, a, c, d, b][..], 48.0, 0.0),
        (Primitive::TriangleStrip, &[a, b, d, c][..], 48.0, 0.0),
        (Primitive::TriangleFan, &[a, b, c, d][..], 48.0, 0.0),
        (Primitive::Quads, &[a, b, c, d, a, b, c][..], 48.0, 0.0),
        (Primitive::Quads, &[a, b, c][..], 0.0, 0.0),
    ] {
        let array =
            VertexArray::new(primitive, points.iter().map(|&at| Vertex2d::colored(at, RED)));
        assert_eq!(array.bounds().size, vec2(8.0, 6.0));
        let below = RenderStates::DEFAULT.transformed(Affine2::from_translation(vec2(0.0, 10.0)));
        let picture = easel
            .paint([12, 20], BLACK, |target| _ = target.draw(&array).draw_with(&array, below))?;
        let found = total(&picture).x / 2.0;
        assert!((found - area).abs() <= slack, "{primitive:?} covers {found}, not {area}");
    }
    Ok(())
}

#[test]
fn vertex_colors_mask_the_texture() -> Result<()> {
    let mut easel = Easel::new()?;
    let corner = Picture::from_fn(uvec2(2, 2), |at| {
        if at == UVec2::ZERO { [255, 0, 255, 255] } else { [255; 4] }
    });
    let texture = Texture::new(&easel.gpu, &corner)?.pixelated();
    let vertices = Rect::UNIT.corners().map(|uv| Vertex2d {
        position: uv * 4.0,
        color: vec4(uv.x, 1.0, 0.0, 1.0),
        uv,
    });
    let states = RenderStates::DEFAULT.with_texture(&texture);
    let picture = easel.paint([4, 4], BLUE, |target| {
        _ = target.draw_vertices(Primitive::Quads, &vertices, states)
    })?;
    assert_color(&picture, [0, 0], vec4(0.125, 0.0, 0.0, 1.0));
    assert_color(&picture, [0, 3], vec4(0.125, 1.0, 0.0, 1.0));
    assert_color(&picture, [2, 0], vec4(0.625, 1.0, 0.0, 1.0));
    Ok(())
}

#[test]
fn views_map_between_pixels_and_the_world() -> Result<()> {
    let (mut easel, size) = (Easel::new()?, uvec2(64, 48));
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..6 {
        let mut number = |low: f32, high: f32| low + random.f32() * (high - low);
        let mut view = View {
            center: vec2(number(-900.0, 900.0), number(-900.0, 900.0)),
            size: vec2(number(40.0, 60.0), number(-60.0, -40.0)),
            rotation: number(-3.0, 3.0),
            viewport: rect(0.25, 0.0, 0.75, 1.0),
        };
        let pixel = vec2(number(24.0, 56.0), number(8.0, 40.0));
        let point = view.pixel_to_world(pixel, size);
        view.zoom(1.5, point);
        assert!(view.world_to_pixel(point, size).abs_diff_eq(pixel, 0.01));
        let marker = Shape::circle(2.0, WHITE).centered().at(point);
        let picture =
            easel.paint(size.into(), BLACK, |target| _ = target.set_view(view).draw(&marker))?;
        assert!(lit(&picture).center().abs_diff_eq(pixel, 1.0));
    }
    let turned = View { rotation: FRAC_PI_2, ..View::pixels(size) };
    assert!(turned.world_to_pixel(vec2(32.0, 34.0), size).abs_diff_eq(vec2(42.0, 24.0), 1e-4));
    let empty = View::of(Rect::default());
    assert_error(
        easel.paint([4, 4], BLACK, |target| _ = target.set_view(empty)),
        &["a size that is not 0"],
    );
    Ok(())
}

#[test]
fn clips_nest_and_viewports_confine() -> Result<()> {
    let mut easel = Easel::new()?;
    let all = |color| Shape::rectangle(Vec2::splat(999.0), color).centered();
    let picture = easel.paint([40, 20], BLACK, |target| {
        target.set_view(View::of(rect(0.0, 0.0, 10.0, 10.0)).letterboxed(target.size()));
        target.clip(rect(-50.0, 1.0, 55.0, 4.0), |target| {
            target.clip(rect(3.0, -9.0, 50.0, 50.0), |target| _ = target.draw(&all(RED)));
            target.clip(rect(8.0, 8.0, 1.0, 1.0), |target| _ = target.draw(&all(WHITE)));
            target.draw_with(&all(GREEN), RenderStates::DEFAULT.with_blend(BlendMode::Add));
        });
        target.draw_with(&all(BLUE), RenderStates::DEFAULT.with_blend(BlendMode::Add));
    })?;
    assert_eq!(total(&picture).truncate(), vec3(4.0 * 8.0, 10.0 * 8.0, 20.0 * 20.0));
    assert_eq!(lit(&picture), rect(10.0, 0.0, 20.0, 20.0));
    assert_color(&picture, [16, 2], WHITE);
    Ok(())
}

#[test]
fn a_canvas_draws_over_a_pass_with_depth_and_msaa() -> Result<()> {
    let Easel { gpu, mut canvas } = Easel::new()?;
    let layout =
        TargetLayout::new([vk::Format::B8G8R8A8_SRGB]).depth(gpu.depth_format()).samples(4);
    let scene = Target::new(&gpu, uvec2(8, 8), layout)?;
    let source = noise([8, 8]);
    let sprite = Sprite::new(&Texture::new(&gpu, &source)?);
    let info = scene.pass("scene", RED).depth(scene.depth().expect("it has depth"), 0.0);
    gpu.run(|commands| {
        commands.pass(info, |pass| canvas.draw(pass, |target| _ = target.draw(&sprite)))
    })?;
    Picture::read(scene.color())?.compare(&source, Tolerance { channel: 1, share: 0.0 })
}

#[test]
fn a_bad_texture_file_is_named() -> Result<()> {
    let (gpu, folder) = (vck_harness::gpu()?, tempfile::tempdir()?);
    std::fs::write(folder.path().join("hero.png"), "not a picture")?;
    assert_error(Texture::load(&gpu, folder.path().join("hero.png")), &["hero.png"]);
    assert_error(Texture::new(&gpu, &Picture { size: uvec2(2, 2), pixels: vec![] }), &["2×2"]);
    Ok(())
}
