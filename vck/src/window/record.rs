//! Writing a replay as the program runs.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::{
    Event,
    replay::{BUTTONS, VERSION},
};

pub(super) struct Recorder {
    file: File,
    path: PathBuf,
    /// Lines that go out with the next frame.
    lines: Vec<u8>,
    /// The `frame` line that the file ends with.
    frame_line: Vec<u8>,
    /// A failure that the next frame reports.
    written: io::Result<()>,
}

impl Recorder {
    pub fn create(path: &Path, replay: Option<&Path>) -> Result<Self> {
        let [this, replay] = [Some(path), replay].map(|path| fs::canonicalize(path?).ok());
        ensure!(
            this.is_none() || this != replay,
            "`record` and `replay` both name {}, and recording would overwrite it",
            path.display()
        );
        let file = File::create(path)
            .and_then(|mut file| writeln!(file, "version {VERSION}").map(|()| file))
            .with_context(|| format!("creating the recording {}", path.display()))?;
        let path = path.to_owned();
        Ok(Self { file, path, lines: Vec::new(), frame_line: Vec::new(), written: Ok(()) })
    }

    /// Writes a frame through to the file, so that a crash loses none.
    pub fn frame(&mut self, events: &[Event], dt: f64) -> Result<()> {
        self.frame_line.clear();
        writeln!(self.frame_line, "frame {dt}")?;
        events.iter().try_for_each(|event| write(&mut self.lines, event))?;
        let earlier = std::mem::replace(&mut self.written, Ok(()));
        (earlier.and_then(|()| self.flush()))
            .with_context(|| format!("writing the recording {}", self.path.display()))
    }

    /// Notes what the next frame will find on the clipboard.
    pub fn next_clipboard(&mut self, text: &str) {
        self.lines.extend(format!("clipboard {}\n", serde_json::Value::from(text)).bytes());
    }

    /// Notes what the current frame found on the clipboard, before that frame's own line.
    pub fn clipboard(&mut self, text: &str) {
        self.next_clipboard(text);
        let back = self.file.seek_relative(-(self.frame_line.len() as i64));
        self.written = back.and_then(|()| self.flush());
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lines.extend(&self.frame_line);
        let written = self.file.write_all(&self.lines);
        self.lines.clear();
        written
    }
}

fn write(file: &mut impl Write, event: &Event) -> io::Result<()> {
    let state = |down: bool| if down { "down" } else { "up" };
    match event {
        Event::Key(key, down) => writeln!(file, "key {key:?} {}", state(*down)),
        Event::KeyRepeat(key) => writeln!(file, "key {key:?} repeat"),
        Event::Button(button, down) => {
            writeln!(file, "button {} {}", BUTTONS[*button as usize], state(*down))
        }
        Event::Cursor(at) => writeln!(file, "cursor {} {}", at.x, at.y),
        Event::CursorLeft => writeln!(file, "leave"),
        Event::Motion(by) => writeln!(file, "motion {} {}", by.x, by.y),
        Event::Scroll(by) => writeln!(file, "scroll {} {}", by.x, by.y),
        Event::Text(character) => writeln!(file, "text {}", serde_json::to_string(character)?),
        Event::FileDrop(path) => {
            writeln!(file, "drop {}", serde_json::to_string(&path.to_string_lossy())?)
        }
        Event::Focus(on) => writeln!(file, "focus {}", if *on { "on" } else { "off" }),
        Event::Resize(size) => writeln!(file, "size {}x{}", size.x, size.y),
        Event::Scale(scale) => writeln!(file, "scale {scale}"),
        Event::Close => writeln!(file, "close"),
    }
}
