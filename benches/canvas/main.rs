//! Times the canvas recipes at 1920×1080. `cpu_ms` is changing and recording a frame, and
//! `frame_ms` the whole frame, up to an idle GPU. An argument picks the cases whose names have it.

use std::time::{Duration, Instant};

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    debug_lines::DebugLines,
    sprites::{BlendMode, Canvas, RenderStates, RenderTarget, Shape, Sprite, Texture},
    text::{Font, Text},
    ui::{Gui, egui},
};

const SIZE: UVec2 = uvec2(1920, 1080);
const WARM_UP: u64 = 5;
/// How long each case is timed for.
const PERIOD: Duration = Duration::from_millis(600);

type Step = Box<dyn FnMut(&mut Frame<'_>) -> Result<()>>;
type Case = fn(&Gpu, u32) -> Result<Step>;

fn main() -> Result<()> {
    use BlendMode::{Add, Alpha, Multiply};
    let cases: [(&str, [u32; 2], Case); 12] = [
        ("sprites, 1 texture", [1000, 100_000], |gpu, count| sprites(gpu, count, 1, Alpha)),
        ("sprites, 64 interleaved textures", [1000, 100_000], |gpu, count| {
            sprites(gpu, count, 64, Alpha)
        }),
        ("sprites, 1024 interleaved textures", [1000, 100_000], |gpu, count| {
            sprites(gpu, count, 1024, Alpha)
        }),
        ("sprites, alpha or add every 10", [1000, 100_000], |gpu, count| {
            sprites(gpu, count, 1, Add)
        }),
        ("sprites, alpha or multiply every 10", [1000, 100_000], |gpu, count| {
            sprites(gpu, count, 1, Multiply)
        }),
        ("labels, still", [100, 10_000], |gpu, count| labels(gpu, count, |id, _| id % 1000)),
        ("labels, changing", [100, 10_000], |gpu, count| {
            labels(gpu, count, |id, frame| (id + frame) % 1000)
        }),
        ("labels, never the same", [100, 10_000], |gpu, count| {
            labels(gpu, count, |id, frame| frame * 10_000 + id)
        }),
        ("rectangles", [100, 10_000], |gpu, count| {
            shapes(gpu, count, Shape::rectangle(Vec2::splat(16.0), Vec4::ONE))
        }),
        ("outlined circles", [100, 10_000], |gpu, count| {
            shapes(gpu, count, Shape::circle(8.0, Vec4::ONE).outlined(2.0, Vec4::W))
        }),
        ("debug boxes", [1000, 100_000], boxes),
        ("ui sliders", [0, 500], sliders),
    ];
    let filter = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or_default();
    for (name, counts, case) in cases.into_iter().filter(|case| case.0.contains(&filter)) {
        counts.into_iter().try_for_each(|count| time(name, count, case))?;
    }
    Ok(())
}

fn time(name: &str, count: u32, case: Case) -> Result<()> {
    let app =
        App::with(Settings { headless: true, size: Some(SIZE), msaa: 1, ..Settings::default() })?;
    let gpu = app.gpu();
    let mut step = case(&gpu, count)?;
    let (mut start, mut cpu, mut frames) = (Instant::now(), Duration::ZERO, 0);
    app.run(|frame| {
        if frame.clock().frame() == WARM_UP {
            gpu.wait_idle()?;
            (start, cpu, frames) = (Instant::now(), Duration::ZERO, 0);
        }
        let before = Instant::now();
        step(frame)?;
        (cpu, frames) = (cpu + before.elapsed(), frames + 1);
        if frame.clock().frame() > WARM_UP && start.elapsed() > PERIOD {
            frame.quit();
        }
        Ok(())
    })?;
    gpu.wait_idle()?;
    let [cpu_ms, frame_ms] =
        [cpu, start.elapsed()].map(|it| it.as_secs_f64() * 1e3 / f64::from(frames));
    println!(
        r#"{{"engine":"vck","scene":"{name}","count":{count},"cpu_ms":{cpu_ms:.3},"frame_ms":{frame_ms:.3}}}"#
    );
    Ok(())
}

fn places(count: u32) -> impl Iterator<Item = Vec2> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| vec2(random.f32(), random.f32()) * SIZE.as_vec2())
}

/// A step that draws on a canvas. `draw` gets the number of the frame.
fn on_canvas(
    gpu: &Gpu,
    mut draw: impl FnMut(&mut RenderTarget<'_>, u32) + 'static,
) -> Result<Step> {
    let mut canvas = Canvas::new(gpu)?;
    Ok(Box::new(move |frame| {
        let number = frame.clock().frame() as u32;
        frame.render(Vec4::W, |pass| canvas.draw(pass, |target| draw(target, number)))
    }))
}

/// Turning sprites that take the textures in turn. Every other ten use `second` to blend.
fn sprites(gpu: &Gpu, count: u32, textures: u32, second: BlendMode) -> Result<Step> {
    let texture = |id: u32| {
        Texture::new(gpu, &Picture::from_fn(uvec2(16, 16), |_| [id as u8, 200, 255, 128]))
    };
    let textures: Vec<Texture> = (0..textures).map(texture).collect::<Result<_>>()?;
    let sprite = |(place, texture)| Sprite::new(texture).centered().at(place);
    let mut sprites: Vec<Sprite> = places(count).zip(textures.iter().cycle()).map(sprite).collect();
    on_canvas(gpu, move |target, frame| {
        for (ten, blend) in
            sprites.chunks_mut(10).zip([BlendMode::Alpha, second].into_iter().cycle())
        {
            for sprite in ten {
                sprite.rotation = frame as f32 / 60.0 + sprite.position.x / 300.0;
                target.draw_with(sprite, RenderStates::DEFAULT.with_blend(blend));
            }
        }
    })
}

/// Labels that each show a number, which follows from their own and the frame's.
fn labels(gpu: &Gpu, count: u32, number: fn(u32, u32) -> u32) -> Result<Step> {
    let font = Font::default();
    let mut labels: Vec<Text> =
        places(count).map(|place| Text::new(&font, 14.0, "").at(place)).collect();
    on_canvas(gpu, move |target, frame| {
        for (id, label) in (0..).zip(&mut labels) {
            target.draw(label.set_string(format_args!("Score {}", number(id, frame))));
        }
    })
}

fn shapes(gpu: &Gpu, count: u32, mut shape: Shape) -> Result<Step> {
    on_canvas(gpu, move |target, frame| {
        for place in places(count) {
            (shape.position, shape.rotation) = (place, frame as f32 / 60.0);
            target.draw(&shape);
        }
    })
}

fn boxes(_: &Gpu, count: u32) -> Result<Step> {
    let mut lines = DebugLines::new();
    let view_proj = orthographic(0.0, SIZE.x as f32, 0.0, SIZE.y as f32, -10.0, 10.0);
    Ok(Box::new(move |frame| {
        for corner in places(count).map(|place| place.extend(0.0)) {
            lines.tested.aabb(corner, corner + 8.0, Vec4::ONE);
        }
        frame.render(Vec4::W, |pass| lines.draw(pass, view_proj))
    }))
}

/// The performance panel, and this many sliders.
fn sliders(gpu: &Gpu, count: u32) -> Result<Step> {
    let (mut gui, mut values) = (Gui::with_stats(gpu)?, vec![0.5f32; count as usize]);
    Ok(Box::new(move |frame| {
        gui.update(frame, |ui| {
            for row in values.chunks_mut(10) {
                ui.horizontal(|ui| {
                    row.iter_mut().for_each(|it| _ = ui.add(egui::Slider::new(it, 0.0..=1.0)))
                });
            }
        })?;
        frame.render(Vec4::W, |_| {})?;
        gui.render(frame)
    }))
}
