//! Sums the voices.

use std::sync::mpsc::Receiver;

use super::{decode::Stereo, voice::Voice};

/// Gains ramp over this many samples: 5 ms at 48 kHz.
pub(super) const BLOCK: usize = 256;

pub(super) struct Mixer {
    pub rate: u32,
    arrivals: Receiver<Voice>,
    voices: Vec<Voice>,
}

impl Mixer {
    pub fn new(rate: u32, arrivals: Receiver<Voice>) -> Self {
        Self { rate, arrivals, voices: Vec::with_capacity(256) }
    }

    /// Fills `out`. With `patient`, it waits for streams instead of leaving gaps in them.
    pub fn mix(&mut self, out: &mut [Stereo], patient: bool) {
        self.voices.extend(self.arrivals.try_iter());
        for block in out.chunks_mut(BLOCK) {
            block.fill(Stereo::ZERO);
            let len = block.len();
            self.voices.retain_mut(|voice| voice.play(Some(block), len, self.rate, patient));
            block.iter_mut().for_each(|sum| *sum = sum.clamp(Stereo::NEG_ONE, Stereo::ONE));
        }
    }

    /// Moves every voice on, unheard.
    pub fn skip(&mut self, seconds: f64) {
        self.voices.extend(self.arrivals.try_iter());
        let len = (seconds * f64::from(self.rate)).round() as usize;
        self.voices.retain_mut(|voice| voice.play(None, len, self.rate, true));
    }
}
