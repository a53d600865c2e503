//! A living room with lamps, and afternoon sun through its window. Fly with W, A, S and D, and look
//! round with the right button held.

mod furniture;
mod meshes;
mod plan;
mod shell;

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    cameras::{FlyCam, Look},
    lights::Light,
    post::{Bloom, ToneMap},
    renderer::Renderer,
    scene::{Camera, CastsShadows, Projection, Scene, Transform},
    shadows::{ShadowFilter, ShadowSettings},
};

use self::plan::{LAMPLIGHT, Plan, ROOM, SUNLIGHT, TO_SUN};

fn main() -> Result<()> {
    let app = App::new("Room")?;
    let (mut renderer, mut scene) = (Renderer::new(&app.gpu())?, Scene::new());
    let mut plan = Plan::default();
    shell::add(&mut plan);
    furniture::add(&mut plan);
    plan.spawn(&app.gpu(), &mut scene)?;

    let sun = Light::directional(SUNLIGHT, 1.0);
    scene.spawn(Transform::IDENTITY.looking_at(-TO_SUN), (sun, CastsShadows));
    // A lampshade is open at both ends.
    for &bulb in &plan.lamps {
        let spot = Light::spot(LAMPLIGHT, 2.0, 3.0);
        let towards = |way| Transform::at(bulb).looking_at(bulb + way);
        scene.spawn(towards(Vec3::NEG_Y), (spot.cone(0.65, 1.0), CastsShadows));
        scene.spawn(towards(Vec3::Y), (spot.cone(0.55, 0.8),));
    }

    let environment = &mut scene.environment;
    environment.shadows = ShadowSettings {
        cascades: 1,
        distance: 9.0,
        spot_size: 512,
        filter: ShadowFilter::Soft,
        ..Default::default()
    };
    environment.post.tone_map = ToneMap::Aces;
    environment.post.exposure = 1.95;
    environment.post.fxaa = true;
    environment.post.bloom = Some(Bloom::default());

    let lens = Projection::Perspective(43f32.to_radians());
    let camera =
        scene.spawn(Transform::IDENTITY, (Camera { projection: lens, ..Default::default() },));
    let mut fly = FlyCam {
        speed: 1.5,
        look: Look::WhileHeld(MouseButton::Right),
        ..FlyCam::looking_at(vec3(1.55, 1.2, 2.2), vec3(-0.55, 0.97, -1.7))
    };
    app.run(|frame| {
        fly.control(frame);
        fly.position = fly.position.clamp(ROOM[0] + 0.3, ROOM[1] - 0.3);
        scene.set_transform(camera, Transform::from_matrix(fly.view().inverse()));
        renderer.draw(frame, &mut scene)
    })
}
