//! The UI, driven by replayed input.

use anyhow::Result;
use vck::{Picture, glfw::StandardCursor, prelude::*};
use vck_cookbook::ui::{
    Gui,
    egui::{self, Color32, pos2},
};
use vck_harness::assert_pixel;

use crate::*;

/// Plays a replay in a 320×240 window, and returns the last frame.
fn play(
    replay: &str,
    msaa: u32,
    mut step: impl FnMut(&mut Gui, &mut Frame<'_>) -> Result<()>,
) -> Result<Picture> {
    let folder = tempfile::tempdir()?;
    let (input, last) = (folder.path().join("input.replay"), folder.path().join("last.png"));
    std::fs::write(&input, replay)?;
    let (size, replay, screenshot) = (Some(uvec2(320, 240)), Some(input), Some(last.clone()));
    let app = App::with(Settings { size, msaa, replay, screenshot, ..vck_harness::settings() })?;
    let mut gui = Gui::new(&app.gpu())?;
    app.run(|frame| {
        frame.render(BLACK, |_| {})?;
        step(&mut gui, frame)
    })?;
    Picture::load(last)
}

fn square(x: f32, y: f32) -> egui::Rect {
    egui::Rect::from_min_size(pos2(x, y), egui::vec2(16.0, 16.0))
}

#[test]
fn colors_are_those_that_egui_means() -> Result<()> {
    let mid = Color32::from_rgb(200, 100, 30);
    let pixels = egui::ColorImage::filled([2, 2], mid);
    for (msaa, scale) in [(1, 1), (4, 2)] {
        let (mut own, mut managed) = (None, None);
        let picture = play(&format!("scale {scale}\nframes 2"), msaa, |gui, frame| {
            if own.is_none() {
                own = Some(gui.add_image(
                    &Picture::from_fn(UVec2::ONE, |_| mid.to_array()).to_texture(frame.gpu())?,
                )?);
                managed =
                    Some(gui.context().load_texture("test", pixels.clone(), Default::default()));
            }
            gui.update(frame, |ui| {
                let (painter, uv) =
                    (ui.painter(), egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)));
                painter.rect_filled(square(0.0, 0.0), 0.0, mid);
                painter.rect_filled(square(20.0, 0.0), 0.0, Color32::from_white_alpha(100));
                painter.rect_filled(square(40.0, 0.0), 0.0, Color32::WHITE);
                painter.rect_filled(square(40.0, 0.0), 0.0, Color32::from_black_alpha(100));
                for (x, id) in [60.0, 80.0]
                    .into_iter()
                    .zip(own.into_iter().chain(managed.iter().map(|it| it.id())))
                {
                    painter.image(id, square(x, 0.0), uv, Color32::WHITE);
                }
                painter.with_clip_rect(square(100.0, 12.0)).rect_filled(
                    square(100.0, 0.0),
                    0.0,
                    mid,
                );
            })?;
            if msaa == 1 {
                gui.render(frame)
            } else {
                frame.render(Load::Keep, |pass| gui.draw(pass))
            }
        })?;
        let mid = [200, 100, 30];
        for (index, expected) in (0..).zip([mid, [100; 3], [155; 3], mid, mid, [0; 3]]) {
            assert_pixel(&picture, [(20 * index + 8) * scale, 8 * scale], expected, 1);
        }
        assert_pixel(&picture, [108 * scale, 14 * scale], mid, 1);
    }
    Ok(())
}

#[test]
fn a_text_field_takes_keys_the_clipboard_and_escape() -> Result<()> {
    let command = if cfg!(target_os = "macos") { "LeftSuper" } else { "LeftControl" };
    let replay = format!(
        "scale 2\nframes 3\ncursor 120 60\nframe\nbutton left tap\nframes 2\n\
         key W tap\ntext \"wé!?\"\nframe\nkey Backspace down\nkey Backspace repeat\nkey Backspace up\nframe\n\
         key {command} down\nkey A tap\nframe\nkey X tap\nframe\nkey V tap\nkey V tap\nkey {command} up\nframe\n\
         key Escape tap\nframes 2\nkey W tap\nframe\nkey Escape tap\nframes 50"
    );
    let (mut text, mut presses, mut last) = (String::new(), 0, None);
    play(&replay, 1, |gui, frame| {
        gui.update(frame, |ui| {
            egui::Area::new(egui::Id::unique("field"))
                .fixed_pos(pos2(20.0, 20.0))
                .show(ui, |ui| ui.text_edit_singleline(&mut text));
        })?;
        presses += u32::from(frame.input().pressed(Key::W));
        last = Some((
            frame.clock().frame(),
            frame.window().clipboard(),
            frame.window().cursor_shape(),
        ));
        gui.render(frame)
    })?;
    assert_eq!((text.as_str(), presses), ("wéwé", 1));
    // The first Escape only left the field. The second ended the program.
    assert_eq!(last, Some((14, "wé".to_owned(), StandardCursor::IBeam)));
    Ok(())
}

#[test]
fn a_drag_stays_with_the_side_that_it_began_on() -> Result<()> {
    let (on_ui, beside) = ("cursor 30 28\nframes 2\n", "cursor 300 200\nframes 2\n");
    let replay = format!(
        "frames 3\n{on_ui}scroll 0 1\nbutton left down\nframe\n{beside}button left up\nframes 2\n\
         scroll 0 2\nbutton left down\nframe\n{on_ui}button left up\nframes 2"
    );
    let (mut value, mut held, mut released, mut scrolled) = (0.5, 0, 0, 0.0);
    play(&replay, 1, |gui, frame| {
        gui.update(frame, |ui| {
            egui::Area::new(egui::Id::unique("slider"))
                .fixed_pos(pos2(20.0, 20.0))
                .show(ui, |ui| ui.add(egui::Slider::new(&mut value, 0.0..=1.0)));
        })?;
        held += u32::from(frame.input().held(MouseButton::Left));
        released += u32::from(frame.input().released(MouseButton::Left));
        scrolled += frame.input().scroll().y;
        Ok(())
    })?;
    assert_eq!((value, held, released, scrolled), (1.0, 3, 1, 2.0));
    Ok(())
}

#[test]
fn the_panel_names_each_pass() -> Result<()> {
    let (mut stats, mut shown) = (None, Vec::new());
    play("frames 8 0.125", 1, |gui, frame| {
        let stats = stats.get_or_insert_with(|| vck_cookbook::ui::Stats::new(frame.gpu()));
        stats.record(frame.dt());
        gui.update(frame, |ui| {
            stats.show(ui);
            ui.ctx().graphics(|layers| {
                let shapes =
                    layers.get(ui.layer_id()).into_iter().flat_map(|list| list.all_entries());
                let texts = shapes.filter_map(|it| match &it.shape {
                    egui::Shape::Text(text) => Some(text.galley.text().trim().to_owned()),
                    _ => None,
                });
                shown = texts.collect();
            });
        })?;
        gui.render(frame)
    })?;
    for expected in ["125.00 ms a frame, 8 a second", "render", "ui", "GPU memory"] {
        assert!(shown.iter().any(|it| it == expected), "`{expected}` is not in {shown:?}");
    }
    Ok(())
}
