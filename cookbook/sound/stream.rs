//! A clip that a thread decodes while it plays.

use std::{
    sync::mpsc::{Receiver, SyncSender, sync_channel},
    vec,
};

use anyhow::{Context, Result, ensure};
use kira::{Frame, interpolate_frame};

use super::{Clip, decode::Decoder};

/// A stream is decoded this many chunks ahead, each of at least this many samples.
const AHEAD: usize = 8;
const CHUNK: usize = 4096;

enum Next {
    Samples(Vec<Frame>),
    /// After a good end, the clip starts over.
    End(Result<()>),
}

pub(super) struct Stream {
    chunks: Receiver<Next>,
    chunk: vec::IntoIter<Frame>,
    patient: bool,
    rate: u32,
    /// It is `fraction` of the way from the second of these to the third.
    window: [Frame; 4],
    fraction: f64,
    end: Option<Result<()>>,
    /// How many samples of silence have followed the end.
    past_end: usize,
}

impl Stream {
    /// With `patient`, it waits for the decoder instead of leaving a gap.
    pub fn new(clip: &Clip, patient: bool) -> Result<Self> {
        let ((sender, chunks), rate, clip) = (sync_channel(AHEAD), clip.rate(), clip.clone());
        std::thread::Builder::new().name("sound stream".into()).spawn(move || {
            let name = clip.origin().name();
            let outcome = decode(&clip, &sender).context(format!("streaming {name}"));
            let _ = sender.send(Next::End(outcome));
        })?;
        Ok(Self {
            chunks,
            chunk: vec::IntoIter::default(),
            patient,
            rate,
            window: [Frame::ZERO; 4],
            // Three samples in, the first is at the window's second place.
            fraction: 3.0,
            end: None,
            past_end: 0,
        })
    }

    /// Fills `out` with samples `dt` seconds of the clip apart. Says how it ended, if it has.
    pub fn play(&mut self, out: &mut [Frame], dt: f64, looping: bool) -> Option<Result<()>> {
        self.catch_up(looping);
        for frame in out {
            let [a, b, c, d] = self.window;
            *frame = interpolate_frame(a, b, c, d, self.fraction as f32);
            self.fraction += f64::from(self.rate) * dt;
            self.catch_up(looping);
        }
        self.end.take_if(|_| self.past_end >= self.window.len())
    }

    /// Slides the window until `fraction` is under 1.
    fn catch_up(&mut self, looping: bool) {
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            let [_, a, b, c] = self.window;
            self.window = [a, b, c, self.next(looping).unwrap_or_default()];
        }
    }

    /// None after the end, or while the decoder is behind.
    fn next(&mut self, looping: bool) -> Option<Frame> {
        while self.end.is_none() {
            if let Some(frame) = self.chunk.next() {
                return Some(frame);
            }
            match if self.patient { self.chunks.recv().ok() } else { self.chunks.try_recv().ok() }?
            {
                Next::Samples(chunk) => self.chunk = chunk.into_iter(),
                Next::End(Ok(())) if looping => {}
                Next::End(end) => self.end = Some(end),
            }
        }
        self.past_end += 1;
        None
    }
}

/// Decodes the clip over and over until the stream is gone, so that a loop has no gap.
fn decode(clip: &Clip, sender: &SyncSender<Next>) -> Result<()> {
    let send = |next| sender.send(next).ok().context("it has stopped");
    loop {
        let mut decoder = Decoder::open(clip.origin())?;
        ensure!(decoder.rate == clip.rate(), "its sample rate has changed");
        let mut chunk = decoder.next()?.context("it has no samples")?;
        while let Some(more) = decoder.next()? {
            if chunk.len() >= CHUNK {
                send(Next::Samples(std::mem::take(&mut chunk)))?;
            }
            chunk.extend(more);
        }
        send(Next::Samples(chunk))?;
        send(Next::End(Ok(())))?;
    }
}
