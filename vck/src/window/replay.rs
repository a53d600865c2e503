//! Input and frame times as text: one event a line, and a `frame` line after those of each frame.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{Vec2, vec2};

use super::{Event, Key, MouseButton, clock::HEADLESS_DT, event::keys};
use crate::settings::parse_size;

const VERSION: u32 = 1;
const BUTTONS: [&str; 8] = ["left", "right", "middle", "4", "5", "6", "7", "8"];

enum Line {
    Event(Event),
    /// A number of frames, and the time step of each.
    Frames(u64, f64),
}

pub(super) struct Replay(VecDeque<Line>);

impl Replay {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let mut lines = VecDeque::new();
            for (number, text) in
                (1..).zip(fs::read_to_string(path)?.trim_start_matches('\u{feff}').lines())
            {
                parse(text.trim(), &mut lines)
                    .with_context(|| format!("line {number}: `{}`", text.trim()))?;
            }
            // Events after the last `frame` get one of their own.
            if matches!(lines.back(), Some(Line::Event(_))) {
                lines.push_back(Line::Frames(1, HEADLESS_DT));
            }
            ensure!(!lines.is_empty(), "it has no frames");
            Ok(Self(lines))
        };
        read().with_context(|| format!("reading the replay {}", path.display()))
    }

    pub fn is_over(&self) -> bool {
        self.0.is_empty()
    }

    /// The events before the next frame.
    pub fn events(&mut self) -> impl Iterator<Item = Event> {
        std::iter::from_fn(|| match self.0.pop_front_if(|line| matches!(line, Line::Event(_)))? {
            Line::Event(event) => Some(event),
            Line::Frames(..) => None,
        })
    }

    /// Takes the next frame, and returns its time step.
    pub fn frame(&mut self) -> f64 {
        let Some(Line::Frames(count, dt)) = self.0.front_mut() else { return HEADLESS_DT };
        let dt = *dt;
        *count -= 1;
        if *count == 0 {
            self.0.pop_front();
        }
        dt
    }
}

fn parse(line: &str, lines: &mut VecDeque<Line>) -> Result<()> {
    let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let command = command.to_lowercase();
    let mut push = |event| lines.push_back(Line::Event(event));
    // Text and paths are JSON strings, which may hold a `#` or spaces.
    if matches!(command.as_str(), "text" | "drop") {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = values
            .next()
            .and_then(Result::ok)
            .context("it takes text in straight double quotes, with \\\\ for \\")?;
        let after = rest[values.byte_offset()..].trim();
        ensure!(after.is_empty() || after.starts_with('#'), "`{after}` follows the closing quote");
        match command.as_str() {
            "text" => text.chars().map(Event::Text).for_each(push),
            _ => push(Event::FileDrop(text.into())),
        }
        return Ok(());
    }
    let line = line.split('#').next().unwrap_or_default().to_lowercase();
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => {}
        ["version", version] => {
            ensure!(
                number::<u32>(version)? == VERSION,
                "this program reads only version {VERSION}"
            );
        }
        ["frame"] => lines.push_back(Line::Frames(1, HEADLESS_DT)),
        ["frame", dt] => lines.push_back(frames("1", Some(dt))?),
        ["frames", count] => lines.push_back(frames(count, None)?),
        ["frames", count, dt] => lines.push_back(frames(count, Some(dt))?),
        ["key", name, "repeat"] => push(Event::KeyRepeat(key(name)?)),
        ["key", name, action] => {
            let key = key(name)?;
            states(action)?.iter().for_each(|&down| push(Event::Key(key, down)));
        }
        ["button", name, action] => {
            let index = BUTTONS.iter().position(|known| *known == name);
            let button = index.and_then(|index| MouseButton::from_i32(index as i32));
            let button =
                button.with_context(|| format!("the buttons are {}", BUTTONS.join(", ")))?;
            states(action)?.iter().for_each(|&down| push(Event::Button(button, down)));
        }
        ["cursor", x, y] => push(Event::Cursor(pair(x, y)?)),
        ["leave"] => push(Event::CursorLeft),
        ["motion", x, y] => push(Event::Motion(pair(x, y)?)),
        ["scroll", x, y] => push(Event::Scroll(pair(x, y)?)),
        ["focus", state @ ("on" | "off")] => push(Event::Focus(state == "on")),
        ["size", size] => {
            push(Event::Resize(parse_size(size).context("a size is written 640x360")?))
        }
        ["scale", scale] => {
            let scale = pair(scale, scale)?.x;
            ensure!(scale > 0.0, "a scale is more than 0");
            push(Event::Scale(scale));
        }
        ["close"] => push(Event::Close),
        _ => bail!(
            "a line is one of: frame [SECONDS], frames COUNT [SECONDS], key NAME down|up|tap|repeat, \
             button NAME down|up|tap, cursor X Y, leave, motion X Y, scroll X Y, text \"…\", drop \"…\", \
             focus on|off, size WxH, scale FACTOR, close, version {VERSION}"
        ),
    }
    Ok(())
}

fn number<T: FromStr>(word: &str) -> Result<T> {
    word.parse()
        .map_err(|_| anyhow!("`{word}` is not a number of the right kind; decimals take a point"))
}

fn pair(x: &str, y: &str) -> Result<Vec2> {
    let pair = vec2(number(x)?, number(y)?);
    ensure!(pair.is_finite(), "the numbers must be finite");
    Ok(pair)
}

fn frames(count: &str, dt: Option<&str>) -> Result<Line> {
    let (count, dt): (u64, f64) = (number(count)?, dt.map_or(Ok(HEADLESS_DT), number)?);
    ensure!(count > 0, "the count is at least 1");
    let most = super::clock::MAX_DT;
    ensure!(
        (0.0..=most).contains(&dt),
        "a frame lasts 0 to {most} seconds; for several, write `frames COUNT`"
    );
    Ok(Line::Frames(count, dt))
}

fn key(name: &str) -> Result<Key> {
    let found = keys().find(|key| format!("{key:?}").eq_ignore_ascii_case(name));
    found.with_context(|| {
        format!(
            "no key is named `{name}`; they are named as in `vck::Key`: W, Num1, Space, LeftControl"
        )
    })
}

fn states(action: &str) -> Result<&'static [bool]> {
    Ok(match action {
        "down" => &[true],
        "up" => &[false],
        "tap" => &[true, false],
        _ => bail!("`{action}` is not down, up or tap"),
    })
}

pub(super) struct Recorder {
    file: BufWriter<File>,
    path: PathBuf,
}

impl Recorder {
    pub fn create(path: &Path) -> Result<Self> {
        let mut file = BufWriter::new(
            File::create(path)
                .with_context(|| format!("creating the recording {}", path.display()))?,
        );
        writeln!(file, "version {VERSION}")?;
        Ok(Self { file, path: path.to_owned() })
    }

    /// Writes a frame through to the file, so that a crash loses none.
    pub fn frame(&mut self, events: &[Event], dt: f64) -> Result<()> {
        let file = &mut self.file;
        let written = (events.iter().try_for_each(|event| write(file, event)))
            .and_then(|()| writeln!(file, "frame {dt}"))
            .and_then(|()| file.flush());
        written.with_context(|| format!("writing the recording {}", self.path.display()))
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
