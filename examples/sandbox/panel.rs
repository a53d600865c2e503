//! The addons, their objects, and the buttons.

use vck_cookbook::ui::egui::{self, RichText};

use crate::editor::Editor;

const HELP: &str =
    "Click the ground to place.\nDrag an object to move it.\nDrag the ground to look.";

pub fn show(ui: &mut egui::Ui, editor: &mut Editor) {
    let window = egui::Window::new("Sandbox").default_pos([8.0, 8.0]).default_size([150.0, 0.0]);
    window.fade_in(false).show(ui, |ui| {
        for objects in editor.palette.chunk_by(|a, b| a.addon() == b.addon()) {
            let Some(addon) = editor.addons.addon_by_id(objects[0].addon()) else { continue };
            ui.label(RichText::new(format!("{}, ID {}", addon.header().name, addon.id())).strong());
            ui.horizontal_wrapped(|ui| {
                for item in objects.iter().flat_map(|&id| editor.addons.item(id)) {
                    let short = item.name.rsplit('/').next().unwrap_or_default();
                    ui.selectable_value(&mut editor.chosen, item.id, short)
                        .on_hover_text(format!("{}\n{:?}", item.name, item.id));
                }
            });
        }
        for problem in editor.addons.problems() {
            ui.colored_label(ui.visuals().warn_fg_color, problem.to_string());
        }
        ui.separator();
        ui.horizontal(|ui| {
            let mut button = |label, key, action: fn(&mut Editor)| {
                if ui.button(label).on_hover_text(key).clicked() {
                    action(editor);
                }
            };
            button("Delete", "Delete", Editor::delete);
            button("Save", "F5", Editor::save);
            button("Load", "F9", Editor::load);
        });
        ui.weak(HELP);
        ui.label(editor.status.trim_end());
    });
}
