//! A world of entities: a field of pillars, a planet with moons, and whatever you click lights up.

// --8<-- [start:imports]
use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    cameras::OrbitCam,
    fog::FogSettings,
    lights::Light,
    materials::{Material, MaterialInfo},
    mesh_pool::MeshData,
    renderer::Renderer,
    scene::{Camera, CastsShadows, MeshInstance, Scene, Sky, Transform},
    skybox::ProceduralSky,
};
// --8<-- [end:imports]

// --8<-- [start:sky]
fn add_sky(scene: &mut Scene) {
    let sky = ProceduralSky::at_hour(16.3);
    let sun = sky.sunlight();
    let light = Light::directional(sun.color, 1.4 * sun.lux);
    scene.spawn(Transform::IDENTITY.looking_at(sun.direction), (light, CastsShadows));
    let fog =
        FogSettings { color: sky.horizon(), density: 0.06, start: 26.0, ..Default::default() };
    scene.environment.fog = Some(fog);
    scene.environment.shadows.distance = 60.0;
    scene.environment.sky = Some(Sky::new(sky));
}
// --8<-- [end:sky]

// --8<-- [start:field]
/// A component: how far a pillar is from the middle.
struct Ripple(f32);

fn add_field(scene: &mut Scene) -> Result<()> {
    let cube = MeshData::from_geometry(&shapes::cube(1.0))?;
    let rings = [0xe8e2d4, 0xe9b872, 0xd9704a, 0x2f7f86, 0x9cc5bd].map(srgb).map(Material::color);
    for spot in (-60..=60).flat_map(|x| (-60..=60).map(move |z| ivec2(x, z).as_vec2())) {
        let ring = &rings[(spot.length() / 2.5) as usize % rings.len()];
        let place = Transform::at(vec3(spot.x, 0.0, spot.y)).scaled(vec3(1.0, 4.0, 1.0));
        scene.spawn(place, (MeshInstance::new(&cube, ring), Ripple(spot.length())));
    }
    Ok(())
}
// --8<-- [end:field]

// --8<-- [start:planet]
fn add_planet(scene: &mut Scene) -> Result<()> {
    let ball = MeshData::from_geometry(&shapes::sphere(1.0, 64))?;
    let metal = |color, roughness| {
        let info = MaterialInfo { base_color: srgb(color), roughness, ..Default::default() };
        MeshInstance::new(&ball, &Material::new(MaterialInfo { metallic: 1.0, ..info }))
    };
    let place = Transform::at(Vec3::Y * 4.0).scaled(Vec3::splat(2.4));
    let planet = scene.spawn(place, (metal(0xffd08a, 0.2),));
    scene.on_update(planet, |this| this.transform.rotate(Quat::from_rotation_y(0.4 * this.dt)));
    for (place, size) in [(vec3(1.9, 0.3, 0.0), 0.3), (vec3(-1.6, 0.6, 1.2), 0.2)] {
        let place = Transform::at(place).scaled(Vec3::splat(size));
        let moon = scene.spawn(place, (metal(0xf0f0f0, 0.05),));
        scene.set_parent(moon, planet)?;
    }
    Ok(())
}
// --8<-- [end:planet]

// --8<-- [start:main]
fn main() -> Result<()> {
    let app = App::new("World")?;
    let (mut renderer, mut scene) = (Renderer::new(&app.gpu())?, Scene::new());
    add_sky(&mut scene);
    add_field(&mut scene)?;
    add_planet(&mut scene)?;
    let camera = scene.spawn(Transform::IDENTITY, (Camera::default(),));
    let mut orbit = OrbitCam {
        target: Vec3::Y * 3.0,
        distance: 14.0,
        yaw: 0.5,
        pitch: -0.25,
        ..Default::default()
    };
    let lamp = Material::new(MaterialInfo { emissive: vec3(4.0, 0.5, 0.1), ..Default::default() });

    app.run(|frame| {
        orbit.update(frame.input(), frame.size());
        scene.set_transform(camera, Transform::from_matrix(orbit.view().inverse()));
        let time = frame.time();
        scene.par_for_each::<&Ripple>(|mut transform, Ripple(distance)| {
            transform.translation.y = 0.7 * (0.55 * distance - time).sin() - 2.0;
        });
        scene.update(frame.dt(), frame.input());

        if let Some(cursor) = frame.input().cursor()
            && frame.input().pressed(MouseButton::Left)
        {
            renderer.pick(cursor);
        }
        if let Some(entity) = renderer.picked().and_then(|pick| pick.entity)
            && let Some(instance) = scene.get_mut::<MeshInstance>(entity)
        {
            instance.parts[0].material = lamp.clone();
        }
        renderer.draw(frame, &mut scene)
    })
}
// --8<-- [end:main]
