//! Input and frame times as text: one event a line, and a `frame` line after those of each frame.

use std::{collections::VecDeque, fs, path::Path, str::FromStr, sync::LazyLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{UVec2, Vec2, vec2};

use super::{Event, Key, MouseButton, clock::HEADLESS_DT, event::keys};
use crate::settings::parse_size;

pub(super) const VERSION: u32 = 1;
pub(super) const BUTTONS: [&str; 8] = ["left", "right", "middle", "4", "5", "6", "7", "8"];

pub(super) enum Line {
    Event(Event),
    Clipboard(String),
    /// A number of frames, and the time step of each.
    Frames(u64, f64),
}

pub(super) struct Replay {
    lines: VecDeque<Line>,
    /// Whether it says what size the frames have.
    pub has_sizes: bool,
}

impl Replay {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let mut lines = VecDeque::new();
            let text = fs::read_to_string(path)?.replace("\r\n", "\n");
            for (number, text) in (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r']))
            {
                parse(text.trim(), &mut lines)
                    .with_context(|| format!("line {number}: `{:.100}`", text.trim()))?;
            }
            // Events after the last `frame` get one of their own.
            if !matches!(lines.back().context("it has no frames")?, Line::Frames(..)) {
                lines.push_back(Line::Frames(1, HEADLESS_DT));
            }
            let has_sizes = lines.iter().any(|line| matches!(line, Line::Event(Event::Resize(_))));
            Ok(Self { lines, has_sizes })
        };
        read().with_context(|| format!("reading the replay {}", path.display()))
    }

    pub fn is_over(&self) -> bool {
        self.lines.is_empty()
    }

    /// The size of the first frame, if it is given.
    pub fn first_size(&self) -> Option<UVec2> {
        self.opening(
            |line| if let Line::Event(Event::Resize(it)) = line { Some(*it) } else { None },
        )
    }

    /// The scale of the first frame, if it is given.
    pub fn first_scale(&self) -> Option<f32> {
        self.opening(|line| if let Line::Event(Event::Scale(it)) = line { Some(*it) } else { None })
    }

    fn opening<T>(&self, pick: impl Fn(&Line) -> Option<T>) -> Option<T> {
        let opening = self.lines.iter().take_while(|line| !matches!(line, Line::Frames(..)));
        opening.filter_map(pick).last()
    }

    /// Takes the next line, unless it is a frame.
    pub fn next_before_frame(&mut self) -> Option<Line> {
        self.lines.pop_front_if(|line| !matches!(line, Line::Frames(..)))
    }

    /// Takes the next frame, and returns its time step.
    pub fn frame(&mut self) -> f64 {
        let Some(Line::Frames(count, dt)) = self.lines.front_mut() else { return HEADLESS_DT };
        let dt = *dt;
        *count -= 1;
        if *count == 0 {
            self.lines.pop_front();
        }
        dt
    }
}

fn parse(line: &str, lines: &mut VecDeque<Line>) -> Result<()> {
    let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let command = command.to_lowercase();
    let mut push = |event| lines.push_back(Line::Event(event));
    // Text and paths are JSON strings, which may hold a `#` or spaces.
    if matches!(command.as_str(), "text" | "drop" | "clipboard") {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = values
            .next()
            .and_then(Result::ok)
            .context("it takes text in straight double quotes, with \\\\ for \\")?;
        let after = rest[values.byte_offset()..].trim();
        ensure!(after.is_empty() || after.starts_with('#'), "`{after}` follows the closing quote");
        match command.as_str() {
            "text" => text.chars().map(Event::Text).for_each(push),
            "drop" => push(Event::FileDrop(text.into())),
            _ => lines.push_back(Line::Clipboard(text)),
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
             clipboard \"…\", focus on|off, size WxH, scale FACTOR, close, version {VERSION}"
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
    static NAMES: LazyLock<Vec<(String, Key)>> =
        LazyLock::new(|| keys().map(|key| (format!("{key:?}").to_lowercase(), key)).collect());
    let found = NAMES.iter().find(|(known, _)| known == name).map(|(_, key)| *key);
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
