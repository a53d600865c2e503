//! The state of keyboard and mouse during one frame.

use glam::Vec2;

use super::{Event, Key, MouseButton};

/// A key or a mouse button.
pub trait Switch: Copy {
    fn index(self) -> usize;
}

const KEYS: usize = Key::Menu as usize + 1;

impl Switch for Key {
    fn index(self) -> usize {
        // `Unknown` is -1, and no key is 0.
        (self as i32).max(0) as usize
    }
}

impl Switch for MouseButton {
    fn index(self) -> usize {
        KEYS + self as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct State {
    held: bool,
    pressed: bool,
    released: bool,
}

/// What the user did since the last frame. A tap inside one frame shows as both pressed and
/// released.
///
/// A device that is [claimed](crate::Window::claim_pointer) shows only in [`events`](Self::events).
#[derive(Clone, Debug)]
pub struct Input {
    switches: [State; KEYS + 8],
    cursor: Option<Vec2>,
    motion: Vec2,
    scroll: Vec2,
    text: String,
    events: Vec<Event>,
    pub(super) cursor_locked: bool,
    pub(super) pointer_claimed: bool,
    pub(super) keyboard_claimed: bool,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            switches: [State::default(); KEYS + 8],
            cursor: None,
            motion: Vec2::ZERO,
            scroll: Vec2::ZERO,
            text: String::new(),
            events: Vec::new(),
            cursor_locked: false,
            pointer_claimed: false,
            keyboard_claimed: false,
        }
    }
}

impl Input {
    /// Whether a [`Key`] or [`MouseButton`] is down now.
    pub fn held(&self, switch: impl Switch) -> bool {
        self.state(switch).held
    }

    /// Whether a [`Key`] or [`MouseButton`] went down since the last frame.
    pub fn pressed(&self, switch: impl Switch) -> bool {
        self.state(switch).pressed
    }

    /// Whether a [`Key`] or [`MouseButton`] came up since the last frame.
    pub fn released(&self, switch: impl Switch) -> bool {
        self.state(switch).released
    }

    /// −1 while `negative` is held, 1 while `positive` is, and 0 for both or neither.
    pub fn axis(&self, negative: Key, positive: Key) -> f32 {
        f32::from(self.held(positive)) - f32::from(self.held(negative))
    }

    /// The cursor, in pixels of the picture from its top left. None while it is outside the window
    /// or locked. During a drag it may lie past the edges.
    pub fn cursor(&self) -> Option<Vec2> {
        self.cursor.filter(|_| !self.pointer_claimed && !self.cursor_locked)
    }

    /// How far the mouse moved, with +y down: in pixels, or raw counts while the cursor is locked.
    /// Entering the window and locking the cursor add nothing.
    pub fn motion(&self) -> Vec2 {
        if self.pointer_claimed { Vec2::ZERO } else { self.motion }
    }

    /// How many steps the wheel turned. Up is +y.
    pub fn scroll(&self) -> Vec2 {
        if self.pointer_claimed { Vec2::ZERO } else { self.scroll }
    }

    /// What was typed.
    pub fn text(&self) -> &str {
        if self.keyboard_claimed { "" } else { &self.text }
    }

    /// All that happened, in order.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Starts a new frame with these events. A window does this; so can a test.
    pub fn advance(&mut self, events: impl IntoIterator<Item = Event>) {
        for state in &mut self.switches {
            *state = State { held: state.held, ..State::default() };
        }
        (self.motion, self.scroll) = (Vec2::ZERO, Vec2::ZERO);
        (self.pointer_claimed, self.keyboard_claimed) = (false, false);
        self.text.clear();
        self.events.clear();
        for event in events {
            match event {
                Event::Key(key, down) => self.switch(key, down),
                Event::Button(button, down) => self.switch(button, down),
                Event::Cursor(position) => self.cursor = Some(position),
                Event::CursorLeft => self.cursor = None,
                Event::Motion(motion) => self.motion += motion,
                Event::Scroll(scroll) => self.scroll += scroll,
                Event::Text(character) => self.text.push(character),
                _ => {}
            }
            self.events.push(event);
        }
    }

    fn state(&self, switch: impl Switch) -> State {
        let index = switch.index();
        let claimed = if index < KEYS { self.keyboard_claimed } else { self.pointer_claimed };
        if claimed { State::default() } else { self.switches[index] }
    }

    fn switch(&mut self, switch: impl Switch, down: bool) {
        let state = &mut self.switches[switch.index()];
        state.pressed |= down && !state.held;
        state.released |= !down && state.held;
        state.held = down;
    }
}
