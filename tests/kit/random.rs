//! Resources are created, used, handed over and dropped in random order, on several threads, under
//! synchronization validation. A model on the CPU says what each must hold.

use std::sync::Mutex;

use anyhow::{Context, Result};
use fastrand::Rng;
use vck::{FrameScheduler, prelude::*};

use crate::fixtures::*;

enum Resource {
    Buffer(Buffer<u32>),
    /// One row of texels.
    Image(Image),
}

struct Item {
    resource: Resource,
    /// What it holds once all submitted work has run.
    words: Vec<u32>,
}

fn words(rng: &mut Rng, len: usize) -> Vec<u32> {
    std::iter::repeat_with(|| rng.u32(..)).take(len).collect()
}

fn span(first: usize, len: usize) -> Region {
    Region::new(uvec2(first as u32, 0), uvec2(len as u32, 1))
}

impl Item {
    fn new(gpu: &Gpu, rng: &mut Rng) -> Result<Self> {
        // The largest are uploaded by another route.
        let (len, zeroed) =
            (if rng.u8(..12) == 0 { 70_000 } else { rng.usize(1..200) }, rng.bool());
        let words = if zeroed { vec![0; len] } else { words(rng, len) };
        let info = ImageInfo::new(span(0, len).size, vk::Format::R32_UINT).attachment();
        let resource = match (len < 200 && rng.bool(), zeroed) {
            (true, true) => Resource::Image(Image::new(gpu, info)?),
            (true, false) => Resource::Image(Image::with_data(gpu, info, &words)?),
            (false, true) => Resource::Buffer(Buffer::zeroed(gpu, STORAGE, len)?),
            (false, false) => Resource::Buffer(Buffer::new(gpu, STORAGE, &words)?),
        };
        Ok(Self { resource, words })
    }

    /// Writes a random part, inside these commands or ahead of all that is not yet submitted.
    fn write(
        &self,
        rng: &mut Rng,
        model: &mut [u32],
        commands: Option<&mut Commands>,
    ) -> Result<()> {
        let first = rng.usize(..model.len());
        let len = rng.usize(..=model.len() - first);
        let data = words(rng, len);
        model[first..first + len].copy_from_slice(&data);
        match (&self.resource, commands) {
            (Resource::Buffer(buffer), Some(commands)) => {
                commands.write_buffer(buffer.slice(first..)?, &data)
            }
            (Resource::Buffer(buffer), None) => buffer.write(first, &data),
            (Resource::Image(image), Some(commands)) => {
                commands.write_image(image, span(first, len), &data)
            }
            (Resource::Image(image), None) => image.write(span(first, len), &data),
        }
    }

    /// Changes it in a pass, with a pipeline and a view that are dropped at once.
    fn run(
        &self,
        rng: &mut Rng,
        model: &mut [u32],
        commands: &mut Commands,
        shared: &Pipeline,
    ) -> Result<()> {
        match &self.resource {
            Resource::Buffer(buffer) => {
                let pipeline =
                    if rng.u8(..20) == 0 { doubler(commands.gpu())? } else { shared.clone() };
                let count = model.len().min(100);
                model[..count].iter_mut().for_each(|word| *word = word.wrapping_mul(2) + 1);
                commands.compute("double", |pass| {
                    _ = pass.bind(&pipeline).set("numbers", buffer).dispatch([count as u32, 1, 1])
                })
            }
            Resource::Image(image) => {
                let (view, value) =
                    (image.view(0..1, 0..1, vk::ImageViewType::TYPE_2D_ARRAY)?, rng.u16(..));
                model.fill(value.into());
                commands
                    .pass(PassInfo::new("clear").color(&view, Vec4::splat(value.into())), |_| {})
            }
        }
    }

    fn read(&self, commands: &mut Commands) -> Result<Readback<u32>> {
        match &self.resource {
            Resource::Buffer(buffer) => commands.read_buffer(buffer),
            Resource::Image(image) => commands.read_image(image, image.region()),
        }
    }
}

/// Returns how many readbacks it compared.
fn worker(gpu: &Gpu, seed: u64, pool: &Mutex<Vec<Item>>, doubler: &Pipeline) -> Result<usize> {
    let rng = &mut Rng::with_seed(seed);
    let mut scheduler = FrameScheduler::new(gpu, rng.u32(1..=3))?;
    let (mut awaited, mut compared) = (Vec::<(Readback<u32>, Vec<u32>)>::new(), 0);
    for _ in 0..40 {
        let mut frame = scheduler.begin()?;
        awaited.retain(|(readback, model)| {
            let arrived =
                readback.get(&frame).inspect(|words| assert!(words == model, "seed {seed}"));
            compared += usize::from(arrived.is_some());
            arrived.is_none() && !readback.is_abandoned()
        });
        let mut kept = Vec::new();
        for _ in 0..rng.usize(..5) {
            let taken = rng.bool().then(|| pool.lock().unwrap().pop()).flatten();
            let mut item = taken.map_or_else(|| Item::new(gpu, rng), Ok)?;
            let mut model = item.words.clone();
            if rng.bool() {
                item.write(rng, &mut model, None)?;
                item.words.clone_from(&model);
            }
            for _ in 0..rng.usize(..5) {
                match rng.u8(..7) {
                    0 | 1 => item.write(rng, &mut model, Some(&mut frame))?,
                    2 | 3 => item.run(rng, &mut model, &mut frame, doubler)?,
                    4 | 5 => awaited.push((item.read(&mut frame)?, model.clone())),
                    _ => drop(item.read(&mut frame)?),
                }
            }
            kept.extend((rng.u8(..3) > 0).then_some((item, model)));
        }
        if rng.u8(..8) > 0 {
            scheduler.submit(frame)?;
            kept.iter_mut().for_each(|(item, model)| std::mem::swap(&mut item.words, model));
        }
        let mut pool = pool.lock().unwrap();
        pool.extend(kept.into_iter().map(|(item, _)| item));
        rng.shuffle(&mut pool);
    }
    Ok(compared)
}

#[test]
fn random_work_on_threads_keeps_contents_and_frees_everything() -> Result<()> {
    for seed in [100, 200, 300] {
        let gpu = &vck_harness::gpu()?;
        let (pool, doubler) = (&Mutex::default(), &doubler(gpu)?);
        let compared = std::thread::scope(|threads| {
            let workers =
                [0, 1, 2].map(|at| threads.spawn(move || worker(gpu, seed + at, pool, doubler)));
            workers.into_iter().map(|worker| worker.join().unwrap()).sum::<Result<usize>>()
        });
        assert!(compared.with_context(|| format!("seed {seed}"))? > 50);
        for item in pool.lock().unwrap().drain(..) {
            assert!(gpu.run(|commands| item.read(commands))?.wait()? == item.words, "seed {seed}");
        }
        gpu.wait_idle()?;
        assert_eq!(gpu.memory().used, gpu.memory().scratch);
    }
    Ok(())
}
