//! egui controls and the performance panel, over a picture that they change.

use std::f32::consts::TAU;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    sprites::{BlendMode, Canvas, RenderStates, Shape, View},
    ui::{Gui, egui},
};

fn main() -> Result<()> {
    let app = App::new("UI")?;
    let mut gui = Gui::with_stats(&app.gpu())?;
    let mut canvas = Canvas::new(&app.gpu())?;
    let (mut title, mut count, mut color, mut glow) =
        ("UI".to_owned(), 24, [0.02, 0.1, 0.22], true);
    let mut center = Vec2::ZERO;

    app.run(|frame| {
        let mut renamed = false;
        gui.update(frame, |ui| {
            egui::Window::new("Rings").default_pos([8.0, 8.0]).default_size([170.0, 0.0]).show(
                ui,
                |ui| {
                    ui.label("Drag the picture around.");
                    ui.add(egui::Slider::new(&mut count, 1..=60));
                    ui.horizontal(|ui| {
                        ui.color_edit_button_rgb(&mut color);
                        ui.checkbox(&mut glow, "Glow");
                    });
                    ui.label("The window's title:");
                    renamed |= ui.text_edit_singleline(&mut title).changed();
                },
            );
        })?;
        if renamed {
            frame.window().set_title(&title);
        }
        // A drag that the UI has claimed does not show here.
        let scale = frame.window().scale();
        if frame.input().held(MouseButton::Left) {
            center -= frame.input().motion() / scale;
        }

        let (view, time) = (View { center, ..View::points(frame.size(), scale) }, frame.time());
        let states =
            RenderStates::DEFAULT.with_blend(if glow { BlendMode::Add } else { BlendMode::Alpha });
        let color = Vec3::from(color).extend(1.0);
        let ring = Shape::circle(80.0, color.with_w(0.04))
            .outlined(2.0, (color * 2.0).with_w(1.0))
            .centered();
        frame.render(srgb(0x12151c), |pass| {
            canvas.draw(pass, |target| {
                target.set_view(view);
                for index in 0..count {
                    let place =
                        Vec2::from_angle(time * 0.2 + index as f32 * TAU / count as f32) * 84.0;
                    target.draw_with(&ring.clone().at(place), states);
                }
            })
        })?;
        gui.render(frame)
    })
}
