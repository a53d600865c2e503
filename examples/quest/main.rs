//! A whole 3D game: walk round an island and find its gems. It saves as you go and when you quit.

mod game;
mod hero;
mod hud;
mod island;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use vck::prelude::*;
use vck_cookbook::{
    addons::Addons,
    materials::MaterialShader,
    renderer::{Prefab, Renderer},
    saving::{self, Saver},
    sound::Audio,
};

use self::{game::Game, hero::Hero, hud::Hud};

#[derive(Parser)]
struct Args {
    /// A glTF file to play as. It needs a clip with "walk" in its name.
    #[arg(long, value_name = "FILE")]
    character: Option<PathBuf>,
    /// Where the game is saved.
    #[arg(long, value_name = "FILE", default_value = "quest.scene")]
    save: PathBuf,
}

struct Quest {
    game: Game,
    hero: Hero,
    scenery: Prefab,
    renderer: Renderer,
    audio: Audio,
    hud: Hud,
    saver: Saver,
    addons: Addons,
    file: PathBuf,
}

impl Program for Quest {
    fn init(app: &mut App) -> Result<Self> {
        let (Args { character, save: file }, gpu) = (Args::parse(), app.gpu());
        let hero = Hero::new(match character {
            Some(path) => Prefab::load(&gpu, path)?,
            None => Prefab::from_bytes(&gpu, "hero.glb", include_bytes!("models/hero.glb"))?,
        })?;
        let scenery =
            Prefab::from_bytes(&gpu, "scenery.glb", include_bytes!("models/scenery.glb"))?;
        let see_through = MaterialShader::surface(shader!("../../shaders/quest/see_through.glsl"));
        scenery.materials()[0].edit(|matt| matt.shader = Some(see_through.clone()));
        let (addons, mut hud) = (Addons::core(&gpu), Hud::new(&gpu)?);

        // --8<-- [start:resume]
        let mut saver = Saver::new();
        saver.register::<game::Gem>("gem")?;
        saver.register::<game::Solid>("solid")?;
        saver.register::<game::Progress>("progress")?;
        saver.register_prefab("hero", &hero.prefab)?;
        saver.register_prefab("scenery", &scenery)?;
        saver.register_shader("see through", &see_through)?;

        let resume = || {
            let (scene, report) = saver.load(&addons, &file)?;
            report.require_all()?;
            Game::of(scene, &hero)
        };
        let saved = match file.try_exists()?.then(resume).transpose() {
            Ok(saved) => saved,
            Err(error) => {
                let kept = saving::set_aside(&file)?;
                hud.warn(format!(
                    "{error:#}\nIt is kept as {}. This is a new game.",
                    kept.display()
                ));
                None
            }
        };
        // --8<-- [end:resume]
        let game = saved.map_or_else(|| Game::of(island::new(&scenery)?, &hero), Ok)?;
        let (renderer, audio) = (Renderer::new(&gpu)?, Audio::new(app.settings()));
        Ok(Self { game, hero, scenery, renderer, audio, hud, saver, addons, file })
    }

    fn render(&mut self, frame: &mut Frame<'_>, _alpha: f32) -> Result<()> {
        if self.game.is_won() && frame.input().pressed(Key::Enter) {
            self.game = Game::of(island::new(&self.scenery)?, &self.hero)?;
        }
        if self.game.update(&self.hero, frame.input(), frame.dt())? {
            self.audio.play(&self.game.chime()?, 1.0)?;
            // A full disk need not end the game.
            self.save().unwrap_or_else(|error| self.hud.warn(format!("{error:#}")));
        }
        self.audio.update(&mut self.game.scene)?;
        self.renderer.draw(frame, &mut self.game.scene)?;
        self.hud.draw(frame, &self.game)
    }

    fn cleanup(self) -> Result<()> {
        self.save()
    }
}

impl Quest {
    fn save(&self) -> Result<()> {
        self.saver.save(&self.game.scene, &self.addons, &self.file).map(drop)
    }
}

fn main() -> Result<()> {
    // So that `--help` and a mistake open no window.
    Args::parse();
    App::new("Quest")?.start::<Quest>()
}
