//! Day, night and fog: the sky, the lights and what is heard.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    fog::FogSettings,
    lights::Light,
    particles::{Emitter, Shape},
    post::ToneMap,
    scene::{CastsShadows, Entity, Scene, Sky, Transform},
    shadows::ShadowSettings,
    skybox::ProceduralSky,
    sound::SoundSource,
};

use crate::sounds::Sounds;

pub const SHADOW_DISTANCE: f32 = 280.0;
const TO_SUN: Vec3 = vec3(-0.964, 0.2, -0.175);
/// The moon is opposite, over the lake.
const TO_SUN_AT_NIGHT: Vec3 = vec3(0.17, -0.33, 0.93);

#[derive(Clone, Copy, PartialEq)]
pub enum Weather {
    Day,
    Night,
    Fog,
}

/// Changes a scene's weather.
pub struct Climate {
    evening: Image,
    sounds: Sounds,
    camera: Entity,
    /// What the present weather has added.
    added: Vec<Entity>,
}

impl Climate {
    /// Starts with the day.
    pub fn spawn(gpu: &Gpu, scene: &mut Scene, camera: Entity) -> Result<Self> {
        let environment = &mut scene.environment;
        environment.post.tone_map = ToneMap::Aces;
        environment.post.exposure = 1.6;
        environment.shadows = ShadowSettings {
            cascades: 3,
            size: 1024,
            first_split: 28.0,
            distance: SHADOW_DISTANCE,
            ..ShadowSettings::default()
        };
        let (evening, sounds) = (paint_evening(gpu)?, Sounds::spawn(scene)?);
        let mut climate = Self { evening, sounds, camera, added: Vec::new() };
        climate.set(scene, Weather::Day)?;
        Ok(climate)
    }

    pub fn set(&mut self, scene: &mut Scene, weather: Weather) -> Result<()> {
        let air = |color, density, height_density, thickness| FogSettings {
            color,
            density,
            height_density,
            thickness,
            horizon: 0.05,
            ..FogSettings::default()
        };
        let sky = |to_sun, clouds, illuminance| {
            Sky::new(ProceduralSky { to_sun, clouds, illuminance, ..ProceduralSky::default() })
        };
        let (sky, fog, to_light, light) = match weather {
            Weather::Day => (
                Sky { lighting: 1.25, ..Sky::new(self.evening.clone()) },
                air(vec3(0.37, 0.43, 0.56), 0.00005, 0.00045, 110.0),
                TO_SUN,
                vec3(1.0, 0.66, 0.36) * 7.5,
            ),
            Weather::Night => (
                sky(TO_SUN_AT_NIGHT, 0.2, 12.0),
                air(vec3(0.038, 0.06, 0.12), 0.0001, 0.0015, 40.0),
                -TO_SUN_AT_NIGHT,
                vec3(0.25, 0.36, 0.6),
            ),
            Weather::Fog => (
                sky(Vec3::Y, 1.0, 3.0),
                FogSettings { start: 7.0, ..air(vec3(0.42, 0.45, 0.46), 0.0, 0.024, 400.0) },
                vec3(-0.5, 0.8, -0.3),
                Vec3::splat(0.5),
            ),
        };
        (scene.environment.sky, scene.environment.fog) = (Some(sky), Some(fog));

        self.added.drain(..).for_each(|entity| _ = scene.despawn(entity));
        let night = weather == Weather::Night;
        let voices =
            SoundSource::music(if night { &self.sounds.crickets } else { &self.sounds.birds });
        let above = Transform::IDENTITY.looking_at(-to_light);
        self.added.push(scene.spawn(above, (Light::directional(light, 1.0), CastsShadows, voices)));
        if night {
            // Held low and to one side, so that its shadows can be seen.
            let hand = Transform::at(vec3(0.45, -0.4, 0.0)).looking_at(vec3(0.0, -2.0, -12.0));
            let beam = Light::spot(vec3(1.0, 0.9, 0.75), 1100.0, 70.0).cone(0.25, 0.6);
            let flashlight = scene.spawn(hand, (beam, CastsShadows));
            scene.set_parent(flashlight, self.camera)?;
            let swarm = scene.spawn(Transform::at(vec3(0.0, 1.6, -18.0)), (fireflies(),));
            self.added.extend([flashlight, swarm]);
        }
        Ok(())
    }
}

fn paint_evening(gpu: &Gpu) -> Result<Image> {
    let info = ImageInfo::new(UVec2::splat(1024), vk::Format::R16G16B16A16_SFLOAT);
    let cube = Image::new(gpu, info.cube().all_mips().storage())?;
    let pipeline = Pipeline::compute(shader!("../../shaders/forest/sky.comp")).build(gpu)?;
    let faces = cube.mip(0)?;
    gpu.run(|commands| {
        commands.compute("paint sky", |pass| {
            pass.bind(&pipeline)
                .set("faces", &faces)
                .push(&TO_SUN)
                .dispatch(faces.size().extend(6));
        })?;
        commands.generate_mips(&cube)
    })?;
    Ok(cube)
}

fn fireflies() -> Emitter {
    let (dark, lit) = (vec4(0.0, 0.0, 0.0, 1.0), vec4(4.0, 5.0, 0.6, 1.0));
    Emitter {
        rate: 60.0,
        shape: Shape::Box(vec3(24.0, 1.2, 14.0)),
        lifetime: [2.0, 5.0],
        speed: [0.0, 0.2],
        turbulence: 0.6,
        drag: 1.0,
        sizes: vec![0.07],
        colors: vec![dark, lit, dark, lit, dark],
        ..Emitter::default()
    }
}
