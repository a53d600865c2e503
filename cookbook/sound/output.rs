//! kira's mixer, on the system's default device or run by hand.

use std::convert::Infallible;

use anyhow::{Result, anyhow};
use kira::{
    AudioManager, AudioManagerSettings,
    backend::{
        Backend, Renderer,
        cpal::{
            CpalBackend,
            cpal::{
                self, ErrorKind,
                traits::{DeviceTrait, HostTrait},
            },
        },
    },
    track::MainTrackBuilder,
};
use vck::glam::Vec2;

use super::{
    Clip,
    voice::{Handle, Mix, Voice},
};

/// How many sounds can play at once.
const MOST: usize = 8192;
/// Silence only has to keep time, so it is mixed coarsely.
const SILENT_RATE: u32 = 1000;

pub(super) enum Output {
    Device(AudioManager<CpalBackend>),
    /// Nothing is heard, and sounds keep to the scene's time.
    Silent(AudioManager<ByHand>),
    /// The program mixes.
    Offline(AudioManager<ByHand>),
}

impl Output {
    /// The default device, or silence and a warning.
    pub fn open() -> Self {
        #[cfg(target_os = "linux")]
        let _quiet = super::alsa::Quiet::new();
        manager(Default::default()).map(Self::Device).unwrap_or_else(|error| {
            log::warn!("no audio device, so there is no sound: {error}");
            Self::silent()
        })
    }

    pub fn silent() -> Self {
        let Ok(manager) = manager(SILENT_RATE);
        Self::Silent(manager)
    }

    pub fn offline(rate: u32) -> Self {
        let Ok(manager) = manager(rate);
        Self::Offline(manager)
    }

    pub fn play(&mut self, clip: &Clip, mix: Mix) -> Result<Handle> {
        let (track, patient) = match self {
            Self::Device(manager) => (manager.main_track(), false),
            Self::Silent(manager) | Self::Offline(manager) => (manager.main_track(), true),
        };
        let (voice, handle) = Voice::new(clip, mix, patient)?;
        track.play(voice).map_err(|_| anyhow!("{MOST} sounds are already playing"))?;
        Ok(handle)
    }

    /// Whether the device has gone, and left none for kira to move to.
    pub fn is_lost(&mut self) -> bool {
        let Self::Device(manager) = self else { return false };
        let mut gone = false;
        while let Some(error) = manager.backend_mut().pop_error() {
            log::debug!("audio device: {error}");
            gone |= [ErrorKind::DeviceNotAvailable, ErrorKind::StreamInvalidated]
                .contains(&error.kind());
        }
        let other = || cpal::default_host().default_output_device()?.default_output_config().ok();
        gone && other().is_none()
    }

    /// If it is silent, moves its sounds on from one time to another, in seconds.
    pub fn keep_time(&mut self, from: f64, to: f64) {
        if let Self::Silent(manager) = self {
            let [from, to] = [from, to].map(|time| (time * f64::from(SILENT_RATE)) as usize);
            manager.backend_mut().mix(&mut vec![Vec2::ZERO; to.saturating_sub(from)]);
        }
    }

    pub fn mix(&mut self, out: &mut [Vec2]) {
        match self {
            Self::Offline(manager) => manager.backend_mut().mix(out),
            Self::Device(_) | Self::Silent(_) => out.fill(Vec2::ZERO),
        }
    }
}

fn manager<B: Backend<Settings: Default>>(
    backend_settings: B::Settings,
) -> Result<AudioManager<B>, B::Error> {
    let main_track_builder = MainTrackBuilder::new().sound_capacity(MOST);
    AudioManager::new(AudioManagerSettings {
        main_track_builder,
        backend_settings,
        ..Default::default()
    })
}

/// A backend that mixes when it is asked to. Its setting is its rate.
pub(super) struct ByHand(Option<Box<Renderer>>);

impl ByHand {
    fn mix(&mut self, out: &mut [Vec2]) {
        let Some(renderer) = &mut self.0 else { return };
        let mut pairs = vec![[0.0; 2]; out.len()];
        renderer.on_start_processing();
        renderer.process(pairs.as_flattened_mut(), 2);
        out.iter_mut().zip(pairs).for_each(|(out, pair)| *out = pair.into());
    }
}

impl Backend for ByHand {
    type Settings = u32;
    type Error = Infallible;

    fn setup(rate: u32, _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(Box::new(renderer));
        Ok(())
    }
}
