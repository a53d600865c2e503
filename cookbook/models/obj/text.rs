//! The lines and words that OBJ and MTL share.

use std::{borrow::Cow, iter};

use anyhow::{Context, Result};

/// Each statement, with the number of its first line from 0. A backslash at the end of a line joins
/// the next one to it.
pub fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = text.split('\n').map(str::trim_ascii).enumerate();
    iter::from_fn(move || {
        let (number, line) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with('#'))?;
        let mut line = Cow::from(line);
        while line.ends_with('\\') {
            let joined = line.to_mut();
            joined.pop();
            joined.push(' ');
            joined.push_str(lines.next().map_or("", |(_, next)| next));
        }
        Some((number, line))
    })
}

/// Cuts a text between statements, into pieces of about `size` bytes.
pub fn pieces(mut text: &str, size: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let bytes = text.as_bytes();
        let joined = |at| bytes[..at].iter().rfind(|byte| !b" \t\r".contains(byte)) == Some(&b'\\');
        let end = (size..bytes.len()).find(|&at| bytes[at] == b'\n' && !joined(at));
        let (piece, rest) = text.split_at(end.map_or(bytes.len(), |at| at + 1));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// The first word, and the rest.
#[inline]
pub fn split(line: &str) -> (&str, &str) {
    let end = line.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(line.len());
    (&line[..end], line[end..].trim_ascii())
}

/// The words before any comment. Names are not read this way, since they may hold a `#`.
#[inline]
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

/// A finite number.
#[inline]
pub fn number(word: &str) -> Result<f32> {
    let number = word.parse().ok().filter(|number: &f32| number.is_finite());
    number.with_context(|| format!("`{}` is not a finite number", shorten(word)))
}

/// As much of a word as suits a message.
pub fn shorten(word: &str) -> &str {
    &word[..word.floor_char_boundary(40)]
}

/// A name without the quotes that some exporters put around it.
pub fn unquote(name: &str) -> &str {
    name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name)
}
