//! The worker that uploads, and what it and the frames measure meanwhile.

use std::{
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use vck::prelude::*;

use crate::galaxy::Star;

/// Stars in one buffer: 16 MiB, which any GPU can bind whole.
const BATCH: usize = 1 << 20;

struct Upload {
    /// From the first byte being staged to the last one being on the GPU.
    duration: Duration,
    /// The most mapped memory that the kit held.
    peak_staging: u64,
}

/// The uploading thread, and the pieces that it has finished.
type Worker = (JoinHandle<Result<Upload>>, Receiver<Buffer<Star>>);

/// The stars that have reached the GPU, and those that are on their way.
pub struct Stream {
    gpu: Gpu,
    /// Until the worker starts.
    waiting: Option<Vec<Star>>,
    worker: Option<Worker>,
    batches: Vec<Buffer<Star>>,
    frame_starts: Vec<Instant>,
}

impl Stream {
    pub fn new(gpu: &Gpu, stars: Vec<Star>) -> Self {
        let (batches, frame_starts) = Default::default();
        Self { gpu: gpu.clone(), waiting: Some(stars), worker: None, batches, frame_starts }
    }

    /// What can be drawn so far.
    pub fn batches(&self) -> &[Buffer<Star>] {
        &self.batches
    }

    /// Takes in what has been uploaded, without waiting. Call it once a frame: the first call starts
    /// the worker, and the one that takes the last batch gives the figures.
    pub fn advance(&mut self) -> Result<Option<Value>> {
        if let Some(stars) = self.waiting.take() {
            let (gpu, (sender, receiver)) = (self.gpu.clone(), mpsc::channel());
            self.worker = Some((thread::spawn(move || upload(&gpu, &stars, &sender)), receiver));
        }
        let Some((worker, receiver)) = &self.worker else { return Ok(None) };
        self.frame_starts.push(Instant::now());
        let finished = worker.is_finished();
        self.batches.extend(receiver.try_iter());
        let Some((worker, _)) = self.worker.take_if(|_| finished) else { return Ok(None) };
        let upload = worker.join().map_err(|_| anyhow!("the worker panicked"))??;
        Ok(Some(self.report(&upload)))
    }

    fn report(&self, upload: &Upload) -> Value {
        let points: usize = self.batches.iter().map(Buffer::len).sum();
        let frames = self.frame_starts.windows(2).map(|pair| pair[1] - pair[0]);
        let (bytes, seconds) = (points * size_of::<Star>(), upload.duration.as_secs_f64());
        json!({
            "scene": "point_stream",
            "gpu": self.gpu.name(),
            "points": points,
            "bytes": bytes,
            "upload_ms": seconds * 1e3,
            "gb_per_s": bytes as f64 / seconds / 1e9,
            "frames": frames.len(),
            "worst_frame_ms": frames.max().unwrap_or_default().as_secs_f64() * 1e3,
            "peak_staging_mib": upload.peak_staging as f64 / f64::from(1 << 20),
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // With no receiver the worker stops. It must not be inside the driver as the process ends.
        if let Some((worker, receiver)) = self.worker.take() {
            drop(receiver);
            let _ = worker.join();
        }
    }
}

fn upload(gpu: &Gpu, stars: &[Star], frames: &Sender<Buffer<Star>>) -> Result<Upload> {
    let (start, mut peak_staging) = (Instant::now(), 0);
    for batch in stars.chunks(BATCH) {
        // This thread waits here while the kit's staging budget is spent. The frames never do.
        let buffer = Buffer::new(gpu, vk::BufferUsageFlags::STORAGE_BUFFER, batch)?;
        peak_staging = peak_staging.max(gpu.memory().scratch);
        if frames.send(buffer).is_err() {
            break;
        }
    }
    // Empty commands finish once all before them have.
    gpu.run(|_| Ok(()))?;
    Ok(Upload { duration: start.elapsed(), peak_staging })
}
