//! Fly through a galaxy of 20 million stars while a worker thread streams them to the GPU.
//!
//! Hold the right mouse button to look around; W, A, S, D, Space and left Ctrl move. It prints one
//! JSON line about the upload. Build it with `--release`.

mod galaxy;
mod stream;

use anyhow::Result;
use clap::Parser;
use vck::prelude::*;
use vck_cookbook::cameras::{FlyCam, Look};

use self::stream::Stream;

#[derive(Parser)]
#[command(about = "Streams a galaxy to the GPU while you fly through it")]
struct Arguments {
    /// How many stars, at 16 bytes each.
    #[arg(long, default_value_t = 20_000_000, value_parser = clap::value_parser!(u32).range(1..=500_000_000))]
    count: u32,
    /// End once every star has been drawn.
    #[arg(long)]
    exit: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct View {
    camera: Mat4,
    size: UVec2,
    /// The light that a star of full brightness gives its pixel from one unit away.
    gain: f32,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    // All are made first, so that the figures are about the upload alone.
    let stars = galaxy::stars(arguments.count as usize);

    let app = App::with(Settings { msaa: 1, ..Settings::new("Point stream") })?;
    let gpu = app.gpu();
    let splat = Pipeline::compute(shader!("../../shaders/point_stream/splat.comp")).build(&gpu)?;
    let develop = Pipeline::fullscreen(shader!("../../shaders/point_stream/develop.frag"))
        .build(&gpu, app.target_layout())?;
    let new_film = |words| Buffer::<u32>::zeroed(&gpu, vk::BufferUsageFlags::STORAGE_BUFFER, words);
    let mut film = new_film(0)?;
    let mut fly = FlyCam {
        look: Look::WhileHeld(MouseButton::Right),
        ..FlyCam::looking_at(vec3(0.0, 11.0, 15.5), vec3(0.0, -1.2, 0.0))
    };
    let mut stream = Stream::new(&gpu, stars);

    app.run(|frame| {
        // The first frames make the swapchain and fill the queue, which is no part of streaming.
        if frame.clock().frame() >= 2
            && let Some(report) = stream.advance()?
        {
            println!("{report}");
            if arguments.exit {
                frame.quit();
            }
        }
        fly.control(frame);
        let size = frame.size();
        let words = 3 * size.x as usize * size.y as usize;
        if film.len() != words {
            film = new_film(words)?;
        }
        let view = View {
            camera: perspective(0.8, frame.aspect(), 0.05, f32::INFINITY) * fly.view(),
            size,
            // The galaxy is as bright with few stars as with many, and at any size of picture.
            gain: 260.0 * (size.y as f32).powi(2) / arguments.count as f32,
        };

        // Points of one pixel are far cheaper in compute than as primitives, and sums of integers
        // do not depend on their order.
        frame.fill_buffer(&film, 0)?;
        frame.compute("splat", |pass| {
            pass.bind(&splat).set("film", &film).push(&view);
            for batch in stream.batches() {
                pass.set("stars", batch).dispatch([batch.len() as u32, 1, 1]);
            }
        })?;
        frame.render(Load::DontCare, |pass| {
            pass.bind(&develop).set("film", &film).push(&view).draw_fullscreen();
        })
    })
}
