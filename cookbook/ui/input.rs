//! From the window's events to egui's, and from egui's wishes back to the window.

use egui::{CursorIcon, Event as Out, Modifiers, PointerButton};
use vck::{Event, glfw::StandardCursor, prelude::*};

const MODIFIERS: [[Key; 2]; 4] = [
    [Key::LeftAlt, Key::RightAlt],
    [Key::LeftControl, Key::RightControl],
    [Key::LeftShift, Key::RightShift],
    [Key::LeftSuper, Key::RightSuper],
];

/// What must be remembered from one event to the next.
#[derive(Default)]
pub(super) struct Translator {
    /// Which of [`MODIFIERS`] are down.
    held: [[bool; 2]; 4],
    /// In pixels.
    cursor: Option<Vec2>,
    /// Where the cursor was last seen, so that a button can come up after it has left.
    last_cursor: Vec2,
    unfocused: bool,
    icon: CursorIcon,
}

impl Translator {
    pub fn translate(&mut self, frame: &mut Frame<'_>, zoom: f32) -> egui::RawInput {
        let (size, native) = (frame.size().as_vec2(), frame.window().scale());
        let mut events = Vec::new();
        for event in frame.input().events().to_vec() {
            self.add(event, native * zoom, frame.window(), &mut events);
        }
        let size = <[f32; 2]>::from(size / (native * zoom));
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size.into())),
            max_texture_side: Some(frame.gpu().limits().max_image_dimension2_d as usize),
            time: Some(frame.clock().time()),
            focused: !self.unfocused,
            events,
            ..Default::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(native);
        input
    }

    fn add(&mut self, event: Event, scale: f32, window: &mut Window, out: &mut Vec<Out>) {
        let (modifiers, point) = (self.modifiers(), |at: Vec2| (at / scale).to_array().into());
        match event {
            Event::Key(key, pressed) => self.add_key(key, pressed, window, out),
            Event::KeyRepeat(key) => self.add_key(key, true, window, out),
            Event::Text(character) if !character.is_control() => {
                out.push(Out::Text(character.into()))
            }
            Event::Cursor(at) => {
                (self.cursor, self.last_cursor) = (Some(at), at);
                out.push(Out::PointerMoved(point(at)));
            }
            Event::CursorLeft => {
                self.cursor = None;
                out.push(Out::PointerGone);
            }
            Event::Button(button, pressed) if self.cursor.is_some() || !pressed => {
                let pos = point(self.last_cursor);
                let click = |button| Out::PointerButton { pos, button, pressed, modifiers };
                out.extend(pointer_button(button).map(click));
                out.extend(self.cursor.is_none().then_some(Out::PointerGone));
            }
            Event::Scroll(steps) => out.push(Out::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: steps.to_array().into(),
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers,
            }),
            Event::Focus(focused) => {
                self.unfocused = !focused;
                out.push(Out::WindowFocused(focused));
            }
            _ => {}
        }
    }

    fn add_key(&mut self, key: Key, pressed: bool, window: &mut Window, out: &mut Vec<Out>) {
        if let Some(index) = MODIFIERS.as_flattened().iter().position(|&it| it == key) {
            self.held.as_flattened_mut()[index] = pressed;
            return out.push(Out::ModifiersChanged(self.modifiers()));
        }
        // Shortcuts follow the letters of the user's keyboard layout, not the places of its keys.
        let is_printable = (Key::Apostrophe as i32..=Key::World2 as i32).contains(&(key as i32));
        let label = (is_printable && window.glfw().is_some()).then(|| key.get_name()).flatten();
        let physical_key = physical_key(key);
        let Some(key) = label.and_then(|it| egui::Key::from_name(&it)).or(physical_key) else {
            return;
        };
        let modifiers = self.modifiers();
        // AltGr, which types characters, arrives as Ctrl and Alt on Windows.
        let is_command = pressed && modifiers.command && !modifiers.alt;
        out.push(match key {
            egui::Key::C if is_command => Out::Copy,
            egui::Key::X if is_command => Out::Cut,
            egui::Key::V if is_command => Out::Paste(window.clipboard().replace("\r\n", "\n")),
            // egui works out by itself which presses are repeats.
            _ => Out::Key { key, physical_key, pressed, repeat: false, modifiers },
        });
    }

    fn modifiers(&self) -> Modifiers {
        let [alt, ctrl, shift, logo] = self.held.map(|[left, right]| left || right);
        let is_mac = cfg!(target_os = "macos");
        Modifiers {
            alt,
            ctrl,
            shift,
            mac_cmd: is_mac && logo,
            command: if is_mac { logo } else { ctrl },
        }
    }

    /// Copies text and changes the cursor, if egui asks.
    pub fn apply(&mut self, window: &mut Window, output: &egui::PlatformOutput) {
        for command in &output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                window.set_clipboard(text);
            }
        }
        // Only a change is passed on, which leaves a cursor of the program's own alone.
        if std::mem::replace(&mut self.icon, output.cursor_icon) != self.icon {
            window.set_cursor_shape(cursor_shape(self.icon));
        }
    }
}

fn physical_key(key: Key) -> Option<egui::Key> {
    let name = format!("{key:?}");
    egui::Key::from_name(match name.as_str() {
        "Apostrophe" => "Quote",
        "GraveAccent" => "Backtick",
        "LeftBracket" => "OpenBracket",
        "RightBracket" => "CloseBracket",
        "KpAdd" => "Plus",
        "KpSubtract" => "Minus",
        name => name.strip_prefix("Num").or(name.strip_prefix("Kp")).unwrap_or(name),
    })
}

fn pointer_button(button: MouseButton) -> Option<PointerButton> {
    use PointerButton::{Extra1, Extra2, Middle, Primary, Secondary};
    [Primary, Secondary, Middle, Extra1, Extra2].get(button as usize).copied()
}

fn cursor_shape(icon: CursorIcon) -> StandardCursor {
    use CursorIcon as Icon;
    match icon {
        Icon::Text | Icon::VerticalText => StandardCursor::IBeam,
        Icon::PointingHand | Icon::Grab | Icon::Grabbing => StandardCursor::Hand,
        Icon::Crosshair | Icon::Cell => StandardCursor::Crosshair,
        Icon::ResizeHorizontal | Icon::ResizeColumn | Icon::ResizeEast | Icon::ResizeWest => {
            StandardCursor::HResize
        }
        Icon::ResizeVertical | Icon::ResizeRow | Icon::ResizeNorth | Icon::ResizeSouth => {
            StandardCursor::VResize
        }
        _ => StandardCursor::Arrow,
    }
}
