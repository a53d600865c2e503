//! Where a voice gets its samples: from memory, or from a thread that decodes ahead.

use std::sync::{
    Arc,
    mpsc::{Receiver, SyncSender, TryRecvError, sync_channel},
};

use anyhow::{Context, Error, Result, ensure};

use super::{
    Clip,
    decode::{Decoder, Stereo},
};

/// A stream is decoded this many chunks ahead, each of at least this many samples.
const AHEAD: usize = 8;
const CHUNK: usize = 4096;

pub(super) enum Next {
    Samples(Arc<[Stereo]>),
    /// The clip has ended. Asking again starts it over.
    End,
    /// The decoder has fallen behind.
    Late,
    Failed(Error),
}

pub(super) enum Feed {
    Memory { samples: Arc<[Stereo]>, given: bool },
    Stream { chunks: Receiver<Next> },
}

impl Feed {
    pub fn new(clip: &Clip) -> Result<Self> {
        if let Some(samples) = clip.samples() {
            return Ok(Self::Memory { samples: samples.clone(), given: false });
        }
        let ((sender, chunks), clip) = (sync_channel(AHEAD), clip.clone());
        std::thread::Builder::new().name("sound stream".into()).spawn(move || {
            let name = clip.origin().name();
            if let Err(error) = decode(&clip, &sender).context(format!("streaming {name}")) {
                let _ = sender.send(Next::Failed(error));
            }
        })?;
        Ok(Self::Stream { chunks })
    }

    /// With `patient`, it waits for the decoder and is never late.
    pub fn next(&mut self, patient: bool) -> Next {
        match self {
            Self::Memory { samples, given } => {
                *given = !*given;
                if *given { Next::Samples(samples.clone()) } else { Next::End }
            }
            Self::Stream { chunks } if patient => chunks.recv().unwrap_or(Next::End),
            Self::Stream { chunks } => match chunks.try_recv() {
                Ok(next) => next,
                Err(TryRecvError::Empty) => Next::Late,
                Err(TryRecvError::Disconnected) => Next::End,
            },
        }
    }
}

/// Decodes the clip over and over until the voice is gone, so that a loop has no gap.
fn decode(clip: &Clip, sender: &SyncSender<Next>) -> Result<()> {
    loop {
        let mut decoder = Decoder::open(clip.origin())?;
        ensure!(decoder.rate == clip.rate(), "its sample rate has changed");
        let mut chunk = decoder.next()?.context("it has no samples")?;
        while let Some(more) = decoder.next()? {
            if chunk.len() >= CHUNK
                && sender.send(Next::Samples(chunk.drain(..).collect())).is_err()
            {
                return Ok(());
            }
            chunk.extend(more);
        }
        if sender.send(Next::Samples(chunk.into())).and_then(|()| sender.send(Next::End)).is_err() {
            return Ok(());
        }
    }
}
