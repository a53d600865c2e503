//! A scene with one of everything that a file can hold.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use vck::{Picture, prelude::*};
use vck_cookbook::{
    addons::Addons,
    fog::FogSettings,
    lights::Light,
    materials::{Material, MaterialInfo, Texture},
    mesh_pool::MeshData,
    particles::{Burst, Emitter, ParticleTexture, Shape},
    post::Bloom,
    saving::Saver,
    scene::{Camera, CastsShadows, Entity, MeshInstance, Parameters, Scene, Sky, Transform},
    skybox::{self, ProceduralSky},
    sound::{Clip, SoundSource},
    terrain::{Heightmap, Terrain},
    water::Water,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    pub watches: Vec<Entity>,
    pub patience: Option<f32>,
}

pub fn saver() -> Result<Saver> {
    let mut saver = Saver::new();
    saver.register::<Guard>("guard")?;
    Ok(saver)
}

pub fn world(gpu: &Gpu, addons: &Addons) -> Result<Scene> {
    let checks =
        Picture::from_fn(UVec2::splat(2), |at| [40 + 200 * at.x as u8, 90, 200 * at.y as u8, 255]);
    let (image, mut scene) = (checks.to_texture(gpu)?, Scene::new());
    scene.set_time(1.0 / 3.0);
    let mut sky = Sky::new(ProceduralSky::at_hour(10.0));
    sky.next = Some(skybox::from_faces(gpu, &std::array::from_fn(|_| checks.clone()))?.into());
    sky.settings.blend = 0.3;
    let environment = &mut scene.environment;
    (environment.sky, environment.fog) = (Some(sky), Some(FogSettings::default()));
    (environment.shadows.size, environment.post.bloom) = (128, Some(Bloom::default()));

    let mut add = |name: &str, transform: Transform| {
        let entity = scene.spawn(transform, ());
        scene.set_name(entity, name).map(|()| entity)
    };
    let gone = add("gone", Transform::IDENTITY)?;
    let spare = add("spare camera", Transform::IDENTITY)?;
    let camera = add("camera", Transform::at(vec3(0.0, 3.0, 6.0)).looking_at(Vec3::Y))?;
    let sun = add("sun", Transform::at(Vec3::ONE).looking_at(Vec3::ZERO))?;
    let child = add("child \"é\"\n", Transform::at(Vec3::X * 1.5).scaled(vec3(-0.5, 0.5, 0.5)))?;
    let parent = add("parent", Transform::at(Vec3::Y * 2.0).rotated(Quat::from_rotation_y(0.5)))?;
    let land = add("land", Transform::IDENTITY)?;
    let lake = add("lake", Transform::at(Vec3::Y * 0.5))?;

    scene.insert(spare, (Camera::default(),));
    scene.insert(camera, (Camera::default(),));
    scene.set_camera(camera)?;
    scene.insert(sun, (Light::directional(Vec3::ONE, 3.0), CastsShadows));
    let map = Texture { sampler: SamplerInfo::NEAREST.clamp(), ..image.clone().into() };
    let material = Material::new(MaterialInfo { base_color_map: Some(map), ..Default::default() });
    let mesh = MeshInstance::new(&MeshData::from_geometry(&shapes::cube(1.0))?, &material);
    scene.materials.insert("checks".to_owned(), material);
    let hum = SoundSource::music(&Clip::from_samples(8000, 1, [0.1, -0.7, 1.0 / 3.0])?);
    let guard = Guard { watches: vec![child, gone], patience: Some(f32::INFINITY) };
    scene.insert(parent, (mesh.clone(), hum, guard));
    let emitter = Emitter {
        bursts: vec![Burst::once(9)],
        shape: Shape::Box(Vec3::ONE),
        texture: Some(ParticleTexture(image)),
        ..Emitter::default()
    };
    let spot = Light::spot(Vec3::X, 9.0, f32::INFINITY);
    scene.insert(child, (mesh, emitter, spot, Parameters { values: [Vec4::splat(0.1); 4] }));
    let heights = Heightmap::from_fn(UVec2::splat(5), |at| at.x * at.y / 3.0)?;
    let mut terrain = Terrain::new(heights, vec3(12.0, 6.0, 12.0));
    terrain.layers[0].picture = Some(Arc::new(checks));
    scene.insert(land, (terrain,));
    let lapping = Clip::load(crate::fixtures::fixture("town/sounds/hum.wav"))?;
    scene.insert(lake, (Water::new(Vec2::splat(12.0)), SoundSource::new(&lapping)));

    let ball = addons.spawn(&mut scene, "core:object/sphere", Transform::at(Vec3::NEG_X * 1.5))?;
    scene.set_parent(ball, parent)?;
    scene.set_parent(child, parent)?;
    scene.despawn(gone);
    Ok(scene)
}

/// Asserts what [`world`] holds, of a scene that was loaded.
pub fn assert_is_world(scene: &mut Scene) {
    let named = ["camera", "parent", "child \"é\"\n", "land", "lake"];
    let [camera, parent, child, land, lake] = named.map(|it| scene.find(it).expect(it));
    assert_eq!((scene.len(), scene.camera(), scene.time()), (8, Some(camera), 1.0 / 3.0));
    assert_eq!(scene.get::<Camera>(camera).map(|it| it.far), Some(f32::INFINITY));
    assert_eq!(scene.children(parent)[1..], [child]);
    assert_eq!(scene.transform(child).map(|it| it.scale), Some(vec3(-0.5, 0.5, 0.5)));
    assert_eq!(scene.get(child).as_deref(), Some(&Light::spot(Vec3::X, 9.0, f32::INFINITY)));
    assert_eq!(scene.get::<Emitter>(child).map(|it| it.shape), Some(Shape::Box(Vec3::ONE)));
    assert_eq!(scene.get::<Parameters>(child).map(|it| it.values[3].w), Some(0.1));
    assert_eq!(scene.get::<Water>(lake).map(|it| it.size), Some(Vec2::splat(12.0)));
    assert_eq!(scene.get::<Terrain>(land).map(|it| it.heightmap.samples()[24]), Some(1.0 / 3.0));
    assert_eq!(scene.get::<SoundSource>(parent).map(|it| it.clip.rate()), Some(8000));
    assert_eq!(scene.get::<SoundSource>(lake).and_then(|it| it.clip.duration()), Some(0.001));
    assert_eq!(scene.environment.sky.as_ref().map(|it| it.settings.blend), Some(0.3));

    let [a, b] =
        [parent, child].map(|it| scene.get::<MeshInstance>(it).expect("a mesh").parts.clone());
    assert_eq!((&a, &a[0].material), (&b, &scene.materials["checks"]), "what was shared still is");

    let Guard { watches, patience } = (*scene.get::<Guard>(parent).expect("a guard")).clone();
    assert_eq!((watches[0], patience), (child, Some(f32::INFINITY)));
    let new = scene.spawn(Transform::IDENTITY, ());
    assert!(new.id() == watches[1].id() && !scene.contains(watches[1]), "a stale handle stays so");
}
