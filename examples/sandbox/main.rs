//! Place, pick, move and delete objects from addons, then save the world and load it again.
//!
//! The argument is a folder for the saved world, the ID table and more addons, in `addons/`.

mod editor;
mod panel;

use std::{fs, path::PathBuf};

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    addons::{Addons, Sources},
    debug_lines::DebugLines,
    renderer::{Renderer, SceneView},
    ui::Gui,
};

use self::editor::Editor;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sandbox/addons");

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).unwrap_or("sandbox-data".into()));
    fs::create_dir_all(folder.join("addons"))?;
    let app = App::new("Sandbox")?;
    let gpu = app.gpu();

    // Both sample addons want the ID 100.
    let sources = Sources {
        folders: vec![SAMPLES.into(), folder.join("addons")],
        id_table: Some(folder.join("ids.toml")),
        ..Sources::default()
    };
    let mut editor = Editor::new(Addons::discover(&gpu, &sources)?, folder.join("world.scene"))?;
    let (mut renderer, mut gui) = (Renderer::new(&gpu)?, Gui::new(&gpu)?);
    let mut lines = DebugLines::reversed();

    app.run(|frame| {
        gui.update(frame, |ui| panel::show(ui, &mut editor))?;
        editor.update(frame, renderer.picked())?;
        renderer.pick(frame.input().cursor().unwrap_or(Vec2::NEG_ONE));
        renderer.draw(frame, &mut editor.scene)?;

        if let Some(bounds) = editor.selected_bounds() {
            lines.on_top.aabb(bounds.min, bounds.max, srgb(0xffd040));
        }
        let view = SceneView::of(&editor.scene, frame.aspect())?;
        frame.render(Load::Keep, |pass| {
            lines.draw(pass, view.view_projection())?;
            gui.draw(pass)
        })
    })
}
