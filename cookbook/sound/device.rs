//! Plays a mixer on the system's default output.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};
use cpal::{
    ErrorKind, FromSample, SampleFormat, SizedSample, Stream, StreamConfig,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use super::{
    decode::Stereo,
    mixer::{BLOCK, Mixer},
};

pub(super) struct Device {
    _stream: Stream,
    lost: Arc<OnceLock<()>>,
}

impl Device {
    pub fn open(mixer: &Arc<Mutex<Mixer>>) -> Result<Self> {
        #[cfg(target_os = "linux")]
        let _quiet = alsa::Quiet::new();
        let device = cpal::default_host().default_output_device().context("there is none")?;
        let config = device.default_output_config()?;
        let start = match config.sample_format() {
            SampleFormat::F32 => Self::start::<f32>,
            SampleFormat::I16 => Self::start::<i16>,
            SampleFormat::I24 => Self::start::<cpal::I24>,
            SampleFormat::I32 => Self::start::<i32>,
            SampleFormat::U16 => Self::start::<u16>,
            other => bail!("it takes samples as {other}"),
        };
        start(&device, config.config(), mixer.clone())
    }

    /// Whether it has been unplugged, or has changed too much to go on.
    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    fn start<T: SizedSample + FromSample<f32>>(
        device: &cpal::Device,
        config: StreamConfig,
        mixer: Arc<Mutex<Mixer>>,
    ) -> Result<Self> {
        mixer.lock().unwrap_or_else(PoisonError::into_inner).rate = config.sample_rate;
        let channels = usize::from(config.channels);
        let fill = move |out: &mut [T], _: &cpal::OutputCallbackInfo| {
            // Nothing else locks it while a device plays.
            let mut mixer = mixer.lock().unwrap_or_else(PoisonError::into_inner);
            for out in out.chunks_mut(BLOCK * channels) {
                let block = &mut [Stereo::ZERO; BLOCK][..out.len() / channels];
                mixer.mix(block, false);
                for (speakers, sample) in out.chunks_mut(channels).zip(block) {
                    speakers.fill(T::from_sample(0.0));
                    match speakers {
                        [left, right, ..] => {
                            [*left, *right] = sample.to_array().map(T::from_sample)
                        }
                        _ => speakers.fill(T::from_sample(sample.element_sum() / 2.0)),
                    }
                }
            }
        };
        let lost = Arc::new(OnceLock::new());
        let noted = lost.clone();
        let failed = move |error: cpal::Error| match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated => _ = noted.set(()),
            _ => log::debug!("audio device: {error}"),
        };
        let stream = device.build_output_stream(config, fill, failed, None)?;
        stream.play()?;
        Ok(Self { _stream: stream, lost })
    }
}

#[cfg(target_os = "linux")]
mod alsa {
    use std::ffi::{c_char, c_int, c_void};

    /// File, line, function, error number, format and its `va_list`.
    type Handler = Option<
        extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void),
    >;

    // SAFETY: it is declared so in `alsa/error.h`, and only swaps a thread-local pointer. cpal
    // links the library.
    unsafe extern "C" {
        safe fn snd_lib_error_set_local(handler: Handler) -> Handler;
    }

    /// While it lives, ALSA does not print this thread's failures to stderr.
    pub struct Quiet(Handler);

    impl Quiet {
        pub fn new() -> Self {
            extern "C" fn ignore(
                _: *const c_char,
                _: c_int,
                _: *const c_char,
                _: c_int,
                _: *const c_char,
                _: *mut c_void,
            ) {
            }
            Self(snd_lib_error_set_local(Some(ignore)))
        }
    }

    impl Drop for Quiet {
        fn drop(&mut self) {
            snd_lib_error_set_local(self.0);
        }
    }
}
