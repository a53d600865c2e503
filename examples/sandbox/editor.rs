//! The world, and what the mouse and the keys do to it.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use vck::prelude::*;
use vck_cookbook::{
    addons::{Addons, Id, Kind, Object},
    cameras::OrbitCam,
    frustum_culling::Aabb,
    picking::Ray,
    renderer::{Pick, SceneView},
    saving::{self, Report, Saver},
    scene::{Entity, MeshInstance, Scene, Transform},
};

const MAP: &str = "village:map/hamlet";

/// A press that moves further than this many pixels is a drag, and not a click.
const CLICK: f32 = 4.0;

/// On the camera, so that a saved world is seen again from where it was left.
#[derive(Serialize, Deserialize)]
struct Viewpoint {
    target: [f32; 3],
    distance: f32,
    yaw: f32,
    pitch: f32,
}

/// What the left button is doing.
#[derive(Clone, Copy)]
enum Press {
    /// It went down on the ground, here. It places an object unless the mouse travels.
    Ground { position: Option<Vec3>, travel: f32 },
    /// It holds an object by this point.
    Holding(Entity, Vec3),
}

pub struct Editor {
    pub addons: Addons,
    pub scene: Scene,
    /// The objects that can be placed, and the one that a click will.
    pub palette: Vec<Id>,
    pub chosen: Id,
    /// What last happened.
    pub status: String,
    saver: Saver,
    file: PathBuf,
    orbit: OrbitCam,
    selected: Option<Entity>,
    press: Option<Press>,
}

fn bounds(mesh: &MeshInstance) -> Option<Aabb> {
    mesh.parts.iter().map(|part| part.mesh.bounds()).reduce(Aabb::union)
}

impl Editor {
    pub fn new(addons: Addons, file: PathBuf) -> Result<Self> {
        let objects = addons.items(Kind::Object).into_iter().filter(|it| it.id.addon() != 0);
        let palette: Vec<Id> = objects.map(|item| item.id).collect();
        let mut saver = Saver::new();
        saver.register::<Viewpoint>("viewpoint")?;
        let (scene, report) = saver.load_map(&addons, MAP)?;
        let mut editor = Self {
            chosen: *palette.first().context("no addon has an object")?,
            scene: Scene::new(),
            status: String::new(),
            orbit: OrbitCam::default(),
            selected: None,
            press: None,
            addons,
            palette,
            saver,
            file,
        };
        editor.status = editor.enter(scene, &report)?;
        Ok(editor)
    }

    pub fn update(&mut self, frame: &Frame<'_>, hovered: Option<Pick>) -> Result<()> {
        let input = frame.input();
        let digits = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6];
        if let Some((_, &id)) = digits.iter().zip(&self.palette).find(|it| input.pressed(*it.0)) {
            self.chosen = id;
        }
        if input.pressed(MouseButton::Left) {
            self.grab(hovered);
        }
        match &mut self.press {
            Some(Press::Holding(entity, held)) => {
                let view = SceneView::of(&self.scene, frame.aspect())?;
                let through = |at| Ray::from_cursor(at, frame.size(), view.view, view.projection);
                let ray = input.cursor().filter(|_| input.motion() != Vec2::ZERO).map(through);
                // It slides on the level of the point that it is held by.
                if let Some(ray) = ray.filter(|ray| (held.y - ray.origin.y) * ray.direction.y > 0.0)
                    && let Some(transform) = self.scene.transform_mut(*entity)
                {
                    let to = ray.at((held.y - ray.origin.y) / ray.direction.y).with_y(held.y);
                    transform.translation += to - std::mem::replace(held, to);
                }
            }
            Some(Press::Ground { travel, .. }) => {
                *travel += input.motion().length();
                self.orbit.update(input, frame.size());
            }
            None => self.orbit.update(input, frame.size()),
        }
        if !input.held(MouseButton::Left)
            && let Some(Press::Ground { position: Some(at), travel: ..CLICK }) = self.press.take()
        {
            self.attempt(|editor| editor.place(at));
        }
        if input.pressed(Key::Delete) {
            self.delete();
        }
        if input.pressed(Key::F5) {
            self.save();
        }
        if input.pressed(Key::F9) {
            self.load();
        }

        let camera = self.scene.camera().context("the world has no camera")?;
        let OrbitCam { target, distance, yaw, pitch, .. } = self.orbit;
        self.scene.insert(camera, (Viewpoint { target: target.into(), distance, yaw, pitch },));
        self.scene.set_transform(camera, Transform::from_matrix(self.orbit.view().inverse()));
        self.scene.update(frame.dt(), input);
        Ok(())
    }

    pub fn selected_bounds(&self) -> Option<Aabb> {
        let (entity, scene) = (self.selected?, &self.scene);
        Some(bounds(&*scene.get(entity)?)?.transformed(scene.world_transform(entity)?.into()))
    }

    pub fn delete(&mut self) {
        if let Some(entity) = self.selected.take() {
            self.scene.despawn(entity);
            self.status = "Deleted".to_owned();
        }
    }

    pub fn save(&mut self) {
        self.attempt(|editor| {
            let report = editor.saver.save(&editor.scene, &editor.addons, &editor.file)?;
            Ok(format!("Saved {} entities\n{report}", editor.scene.len()))
        });
    }

    pub fn load(&mut self) {
        self.attempt(|editor| {
            let (scene, report) = editor.saver.load(&editor.addons, &editor.file)?;
            saving::check(&scene)?;
            editor.enter(scene, &report)
        });
    }

    /// A failure is shown, and the world goes on as it was.
    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<String>) {
        self.status = action(self).unwrap_or_else(|error| format!("{error:#}"));
    }

    fn enter(&mut self, scene: Scene, report: &Report) -> Result<String> {
        let camera = scene.camera().context("that world has no camera")?;
        if let Some(&Viewpoint { target, distance, yaw, pitch }) = scene.get(camera).as_deref() {
            self.orbit = OrbitCam { target: target.into(), distance, yaw, pitch, ..self.orbit };
        }
        (self.scene, self.selected, self.press) = (scene, None, None);
        Ok(format!("Loaded {} entities\n{report}", self.scene.len()))
    }

    fn grab(&mut self, hovered: Option<Pick>) {
        let (entity, position) = hovered.map_or((None, None), |it| (it.entity, it.position));
        self.selected = entity.filter(|&entity| self.scene.get::<Object>(entity).is_some());
        self.press = Some(match self.selected.zip(position) {
            Some((entity, position)) => Press::Holding(entity, position),
            None => Press::Ground { position, travel: 0.0 },
        });
    }

    fn place(&mut self, at: Vec3) -> Result<String> {
        let object = self.addons.object(self.chosen)?;
        let lowest = object.mesh().and_then(bounds).map_or(0.0, |bounds| bounds.min.y);
        self.selected = Some(object.spawn(&mut self.scene, Transform::at(at - Vec3::Y * lowest)));
        Ok(format!("Placed {}", object.name()))
    }
}
