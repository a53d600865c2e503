//! A public test model, drawn flat on from the front so that places in it are pixels.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    animation::Playback,
    lights::Light,
    models,
    renderer::{Animated, Prefab},
    scene::{Camera, Entity, Projection, Transform},
};
use vck_harness::unless_unsupported;

use crate::studio::Studio;

const SIDE: u32 = 384;

pub struct Gallery {
    pub studio: Studio,
    pub prefab: Prefab,
    pub root: Entity,
    pub sun: Entity,
    pub picture: Picture,
    centre: Vec2,
    height: f32,
}

impl Gallery {
    /// The model under an even white light of 1, which shows base colours as they are. None after
    /// a skip.
    pub fn open(path: &str) -> Result<Option<Self>> {
        let Some(corpus) = vck_harness::corpus("") else { return Ok(None) };
        let (model, mut studio) =
            (models::load(corpus.join(path))?, Studio::with(Default::default(), 1)?);
        studio.target = Target::new(&studio.gpu, UVec2::splat(SIDE), studio.target.layout())?;
        let (bounds, prefab) =
            (model.bounds(model.default_scene), Prefab::new(&studio.gpu, &model)?);
        let (centre, size) = (bounds.min.midpoint(bounds.max), bounds.max - bounds.min);
        let height = 1.1 * size.truncate().max_element();
        let camera = Camera {
            projection: Projection::Orthographic(height),
            near: 0.0,
            far: 4.0 * size.length(),
        };
        studio.scene.insert(studio.camera, (camera,));
        studio
            .scene
            .set_transform(studio.camera, Transform::at(centre + Vec3::Z * 2.0 * size.length()));
        studio.scene.environment.ambient = Vec3::ONE;
        let sun = studio.scene.spawn(Transform::IDENTITY, ());
        let root = prefab.spawn(&mut studio.scene, Transform::IDENTITY);
        let Some(picture) = unless_unsupported(studio.picture())? else { return Ok(None) };
        Ok(Some(Self { studio, prefab, root, sun, picture, centre: centre.truncate(), height }))
    }

    /// Replaces the even light with a sun from this direction.
    pub fn light_from(&mut self, direction: Vec3) -> Result<()> {
        let scene = &mut self.studio.scene;
        scene.environment.ambient = Vec3::ZERO;
        scene.insert(self.sun, (Light::directional(Vec3::ONE, 2.0),));
        scene.set_transform(self.sun, Transform::at(direction).looking_at(Vec3::ZERO));
        self.redraw()
    }

    /// Holds a clip at a time.
    pub fn pose(&mut self, clip: usize, time: f32) -> Result<()> {
        let animated =
            self.studio.scene.get_mut::<Animated>(self.root).expect("the model is animated");
        animated.animator().play(Playback::new(clip).once().at(time), 0.0)?;
        self.studio.scene.update(0.0, &Input::default());
        self.redraw()
    }

    pub fn redraw(&mut self) -> Result<()> {
        self.picture = self.studio.picture()?;
        Ok(())
    }

    fn position(&self, x: f32, y: f32) -> UVec2 {
        (((vec2(x, y) - self.centre) / self.height * vec2(1.0, -1.0) + 0.5) * SIDE as f32)
            .as_uvec2()
    }

    /// The colour at a place in the model.
    pub fn at(&self, x: f32, y: f32) -> IVec3 {
        let at = self.position(x, y);
        IVec3::from_slice(&self.picture.pixel(at.x, at.y).map(i32::from))
    }

    /// The colours in a rectangle of the model.
    pub fn inside(
        &self,
        [left, bottom]: [f32; 2],
        [right, top]: [f32; 2],
    ) -> impl Iterator<Item = IVec3> {
        let (first, last) =
            (self.position(left, top), self.position(right, bottom).min(UVec2::splat(SIDE - 1)));
        let pixels = (first.y..=last.y)
            .flat_map(move |y| (first.x..=last.x).map(move |x| self.picture.pixel(x, y)));
        pixels.map(|pixel| IVec3::from_slice(&pixel.map(i32::from)))
    }

    /// How many pixels in a rectangle are strongly red, and how many strongly green.
    pub fn crosses_and_ticks(&self, low: [f32; 2], high: [f32; 2]) -> [usize; 2] {
        let strongly = |own: usize| {
            self.inside(low, high)
                .filter(|it| it[own] > 100 && it[own] > 2 * it[1 - own].max(it.z))
                .count()
        };
        [strongly(0), strongly(1)]
    }

    /// The lowest and highest corners of all that is drawn.
    pub fn extent(&self) -> [Vec2; 2] {
        let drawn = (0..SIDE * SIDE).filter(|&at| self.picture.pixels[at as usize][..3] != [0; 3]);
        let place = |at: u32| {
            ((uvec2(at % SIDE, at / SIDE).as_vec2() + 0.5) / SIDE as f32 - 0.5)
                * vec2(1.0, -1.0)
                * self.height
                + self.centre
        };
        drawn.map(place).fold([Vec2::MAX, Vec2::MIN], |[low, high], it| [low.min(it), high.max(it)])
    }
}
