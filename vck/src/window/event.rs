//! What can happen to a window.

use std::path::PathBuf;

use glam::{UVec2, Vec2};
pub use glfw::{Key, MouseButton};

/// One thing that the user or the desktop did. Positions are in pixels of the picture, from its
/// top left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A key went down (`true`) or up. Keys are named for their place on a US keyboard.
    Key(Key, bool),
    /// A held key repeated.
    KeyRepeat(Key),
    /// A mouse button went down (`true`) or up.
    Button(MouseButton, bool),
    /// The cursor moved to here.
    Cursor(Vec2),
    /// The cursor left the window, or was locked.
    CursorLeft,
    /// The mouse moved by this much, also while the cursor is locked.
    Motion(Vec2),
    /// The wheel turned by this many steps. Up is +y.
    Scroll(Vec2),
    /// A character was typed.
    Text(char),
    /// A file was dropped on the window.
    FileDrop(PathBuf),
    /// The window gained (`true`) or lost the keyboard.
    Focus(bool),
    /// The picture has this size now.
    Resize(UVec2),
    /// The desktop wants things drawn this many times their usual size.
    Scale(f32),
    /// The user asked to close the window, so this is the last frame.
    Close,
}

/// Every key that GLFW names.
pub(super) fn keys() -> impl Iterator<Item = Key> {
    use Key::*;
    let runs = [
        (Unknown, Unknown),
        (Space, Space),
        (Apostrophe, Apostrophe),
        (Comma, Num9),
        (Semicolon, Semicolon),
        (Equal, Equal),
        (A, RightBracket),
        (GraveAccent, GraveAccent),
        (World1, World2),
        (Escape, End),
        (CapsLock, Pause),
        (F1, F25),
        (Kp0, KpEqual),
        (LeftShift, Menu),
    ];
    let codes = runs.into_iter().flat_map(|(first, last)| first as i32..=last as i32);
    // SAFETY: `Key` is `repr(i32)`, and GLFW numbers the keys of each run with no gap.
    codes.map(|code| unsafe { std::mem::transmute::<i32, Key>(code) })
}
