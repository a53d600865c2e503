//! Opening the device, under an ALSA configuration of the test's own.
#![cfg(target_os = "linux")]

use std::{env, fs, process::Command, time::Duration};

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::sound::{Audio, Clip, SoundSource};

use crate::room::Room;

struct Stderr;

impl log::Log for Stderr {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        eprintln!("{}", record.args());
    }

    fn flush(&self) {}
}

/// Plays a short sound to its end, in a process of its own. Returns that process's stderr.
fn play_in_child(test: &str, configuration: &str, has_device: bool) -> Result<Option<String>> {
    if env::var_os("SOUND_TEST_CHILD").is_some() {
        log::set_logger(&Stderr).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        let (mut room, source) =
            Room::with(Vec3::X, SoundSource::new(&Clip::from_fn(0.1, |_| 0.5)?))?;
        room.audio = Audio::new(&Settings::default());
        assert_eq!(room.audio.has_device(), has_device);
        for _ in 0..2000 {
            room.hear(0.01)?;
            if !room.source(source).playing {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("the sound never ended");
    }
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, configuration)?;
    let output = Command::new(env::current_exe()?)
        .args(["--exact", test, "--nocapture"])
        .env("SOUND_TEST_CHILD", "1")
        .env("ALSA_CONFIG_PATH", file.path())
        .output()?;
    let stderr = String::from_utf8(output.stderr)?;
    assert!(
        output.status.success() && String::from_utf8(output.stdout)?.contains("1 passed"),
        "{stderr}"
    );
    Ok(Some(stderr))
}

#[test]
fn with_none_there_is_one_warning() -> Result<()> {
    if let Some(stderr) = play_in_child("device::with_none_there_is_one_warning", "", false)? {
        assert!(stderr.starts_with("no audio device") && stderr.lines().count() == 1, "{stderr}");
    }
    Ok(())
}

#[test]
fn a_device_plays_a_sound_to_its_end() -> Result<()> {
    let null = "pcm.default { type null }";
    if let Some(stderr) = play_in_child("device::a_device_plays_a_sound_to_its_end", null, true)? {
        assert_eq!(stderr, "");
    }
    Ok(())
}
