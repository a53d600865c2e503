//! One playing clip, and the handle that steers it from another thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Error, Result};
use vck::prelude::*;

use super::{
    Clip,
    decode::Stereo,
    feed::{Feed, Next},
};

/// How a voice should sound.
#[derive(Clone, Copy)]
pub(super) struct Mix {
    pub gains: Stereo,
    /// Whether both ears get the mean of the clip's channels.
    pub mono: bool,
    pub speed: f32,
    pub looping: bool,
}

struct Shared {
    mix: Mix,
    finished: bool,
    error: Option<Error>,
}

/// Dropping it fades the voice out.
pub(super) struct Handle(Arc<Mutex<Shared>>);

impl Handle {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, mix: Mix) {
        self.shared().mix = mix;
    }

    /// How it ended, if it has.
    pub fn outcome(&self) -> Option<Result<()>> {
        let mut shared = self.shared();
        shared.finished.then(|| shared.error.take().map_or(Ok(()), Err))
    }
}

pub(super) struct Voice {
    shared: Arc<Mutex<Shared>>,
    mix: Mix,
    /// Where the last block's ramp ended.
    gains: Stereo,
    rate: u32,
    feed: Feed,
    chunk: Arc<[Stereo]>,
    read: usize,
    /// The voice is `fraction` of the way from the second of these to the third.
    window: [Stereo; 4],
    fraction: f64,
    /// How many samples of silence have followed the end.
    past_end: usize,
    error: Option<Error>,
}

impl Voice {
    pub fn new(clip: &Clip, mix: Mix) -> Result<(Self, Handle)> {
        let shared = Arc::new(Mutex::new(Shared { mix, finished: false, error: None }));
        let voice = Self {
            shared: shared.clone(),
            mix,
            gains: mix.gains,
            rate: clip.rate(),
            feed: Feed::new(clip)?,
            chunk: Arc::default(),
            read: 0,
            window: [Stereo::ZERO; 4],
            // Three samples in, the first is at the window's second place.
            fraction: 3.0,
            past_end: 0,
            error: None,
        };
        Ok((voice, Handle(shared)))
    }

    /// Adds a block at `rate` to `out`, or with None only moves on by `len` samples. Says whether
    /// it has more to play.
    pub fn play(
        &mut self,
        out: Option<&mut [Stereo]>,
        len: usize,
        rate: u32,
        patient: bool,
    ) -> bool {
        // The audio thread must never wait. A change that it misses arrives with the next block.
        if let Ok(shared) = self.shared.try_lock() {
            self.mix = shared.mix;
        }
        let dropped = Arc::strong_count(&self.shared) == 1;
        let target = if dropped || self.mix.speed == 0.0 { Stereo::ZERO } else { self.mix.gains };
        let from = std::mem::replace(&mut self.gains, target);
        let step = f64::from(self.mix.speed) * f64::from(self.rate) / f64::from(rate);
        match out.filter(|_| from != Stereo::ZERO || target != Stereo::ZERO) {
            Some(out) => self.add(out, from, step, patient),
            None => {
                self.fraction += step * len as f64;
                self.catch_up(patient);
            }
        }
        if self.past_end >= 3
            && let Ok(mut shared) = self.shared.try_lock()
        {
            (shared.finished, shared.error) = (true, self.error.take());
            return false;
        }
        !dropped
    }

    // --8<-- [start:add]
    fn add(&mut self, out: &mut [Stereo], mut gains: Stereo, step: f64, patient: bool) {
        // A jump in gain would click.
        let ramp = (self.gains - gains) / out.len() as f32;
        for sum in out {
            self.catch_up(patient);
            let sample = catmull_rom(self.window, self.fraction as f32);
            gains += ramp;
            *sum += gains
                * if self.mix.mono { Vec2::splat(sample.element_sum() / 2.0) } else { sample };
            self.fraction += step;
        }
    }
    // --8<-- [end:add]

    /// Slides the window until `fraction` is under 1.
    #[inline]
    fn catch_up(&mut self, patient: bool) {
        let mut behind = self.fraction as usize;
        self.fraction -= behind as f64;
        while behind > 0 {
            // Only the last four pass through the window.
            let skipped = behind.saturating_sub(4).min(self.chunk.len() - self.read);
            self.read += skipped;
            behind -= skipped + 1;
            if self.read == self.chunk.len() {
                self.refill(patient);
            }
            let next = self.chunk.get(self.read).copied();
            self.read += usize::from(next.is_some());
            self.window =
                [self.window[1], self.window[2], self.window[3], next.unwrap_or_default()];
        }
    }

    #[cold]
    fn refill(&mut self, patient: bool) {
        if self.past_end > 0 {
            self.past_end += 1;
            return;
        }
        let next = match self.feed.next(patient) {
            Next::End if self.mix.looping => self.feed.next(patient),
            next => next,
        };
        match next {
            Next::Samples(chunk) => (self.chunk, self.read) = (chunk, 0),
            Next::Late => {}
            Next::End => self.past_end = 1,
            Next::Failed(error) => (self.past_end, self.error) = (1, Some(error)),
        }
    }
}

#[inline]
fn catmull_rom([a, b, c, d]: [Stereo; 4], t: f32) -> Stereo {
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
