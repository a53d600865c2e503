//! Freeing unused content with no call from the program.

use std::{
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Context, Result, ensure};

/// A thread that sleeps between sweeps. Dropping this ends it, and waits for that.
pub(super) struct Sweeper(Option<(Sender<()>, JoinHandle<()>)>);

impl Sweeper {
    pub fn start(period: Duration, sweep: impl Fn() + Send + 'static) -> Result<Self> {
        ensure!(!period.is_zero(), "`tidy_every` must be more than zero");
        let (alive, ended) = mpsc::channel();
        let run = move || {
            while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                sweep();
            }
        };
        let thread = thread::Builder::new().name("addons".to_owned()).spawn(run);
        Ok(Self(Some((alive, thread.context("starting the thread that frees content")?))))
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.0.take() {
            drop(alive);
            let _ = thread.join();
        }
    }
}
