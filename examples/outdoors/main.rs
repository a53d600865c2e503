//! Shadows, lights, sky, fog and post effects in a small renderer of its own, from day to night.
//!
//! Drag to orbit. Left and right change the hour, and up and down the mist. B switches bloom,
//! X switches FXAA, and T the tone curve.

mod garden;

use anyhow::Result;
use clap::Parser;
use vck::prelude::*;
use vck_cookbook::{
    cameras::OrbitCam,
    fog::{self, Fog, FogSettings},
    lights::{self, Light, Lights},
    materials::ibl::{self, Ibl, IblSettings, Prefilter},
    post::{self, Bloom, Post, PostSettings, ToneMap},
    shadows::{self, ShadowSettings, Shadows},
    skybox::{ProceduralSky, SkyPainter, SkySettings, Skybox},
};

use crate::garden::{Garden, Thing};

#[derive(Parser)]
struct Args {
    /// The time of day, from 0 to 24.
    #[arg(long, default_value_t = 15.6)]
    hour: f32,
    /// The density of the mist on the ground.
    #[arg(long, default_value_t = 0.0005)]
    mist: f32,
    /// The yaw at which the camera starts, in degrees.
    #[arg(long, default_value_t = -12.0, allow_negative_numbers = true)]
    yaw: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Camera {
    view_projection: Mat4,
    eye: Vec3,
    night: f32,
}

fn main() -> Result<()> {
    let Args { mut hour, mut mist, yaw } = Args::parse();
    let app = App::new("Outdoors")?;
    let gpu = app.gpu();
    let layout = TargetLayout::new([post::HDR_FORMAT]).depth(gpu.depth_format());

    // --8<-- [start:pipelines]
    let vertex = shader!("../../shaders/outdoors/thing.vert");
    let fragment = [shadows::GLSL, lights::GLSL, ibl::GLSL, fog::GLSL]
        .into_iter()
        .fold(shader!("../../shaders/outdoors/thing.frag"), Shader::include);
    let things = |pipeline: vck::GraphicsBuilder| {
        pipeline.vertex::<Vertex>().instance::<Thing>().cull(vk::CullModeFlags::BACK)
    };
    let surface = things(Pipeline::graphics(vertex.clone(), fragment)).build(&gpu, layout)?;
    let caster = Shadows::caster(things(Pipeline::depth_only(vertex)))
        .build(&gpu, Shadows::target_layout())?;
    let foggy_sky = Skybox::pipeline(shader!("../../shaders/outdoors/sky.frag").include(fog::GLSL))
        .build(&gpu, layout)?;
    // --8<-- [end:pipelines]

    let garden = Garden::new(&gpu)?;
    let (mut shadows, mut lights) = (Shadows::new(&gpu)?, Lights::new(&gpu)?);
    let (mut skybox, mut ibl, mut post) = (Skybox::new(&gpu)?, Ibl::new(&gpu)?, Post::new(&gpu)?);
    let (painter, prefilter) = (SkyPainter::new(&gpu, 512)?, Prefilter::new(&gpu)?);
    skybox.set_images(painter.image(), None)?;
    let (mut painted, mut hdr) = (None, Target::new(&gpu, UVec2::ONE, layout)?);
    let mut look = PostSettings {
        exposure: 1.15,
        bloom: Some(Bloom::default()),
        fxaa: true,
        ..Default::default()
    };
    let (target, yaw) = (vec3(0.0, 2.0, 0.0), yaw.to_radians());
    let mut orbit =
        OrbitCam { target, distance: 14.0, yaw, pitch: -0.12, fov_y: 0.75, ..OrbitCam::default() };

    app.run(|frame| {
        let input = frame.input();
        orbit.update(input, frame.size());
        hour += 2.0 * frame.dt() * input.axis(Key::Left, Key::Right);
        mist *= (2.0 * frame.dt() * input.axis(Key::Down, Key::Up)).exp();
        switch_effects(input, &mut look);
        if hdr.size() != frame.size() {
            hdr = Target::new(&gpu, frame.size(), layout)?;
        }

        // --8<-- [start:sky]
        let sky = ProceduralSky::at_hour(hour);
        if painted.replace(hour) != Some(hour) {
            painter.paint(frame, &sky)?;
            ibl.update(&IblSettings::default(), &prefilter.run(frame, painter.image())?, None)?;
        }
        // --8<-- [end:sky]

        let (view, projection) = (orbit.view(), perspective(orbit.fov_y, frame.aspect(), 0.1, 2e3));
        let night = (0.5 - 6.0 * sky.to_sun.y).clamp(0.0, 1.0);
        let camera = Camera { view_projection: projection * view, eye: orbit.position(), night };
        let (sun, (mut placed, spots)) = (sky.sunlight(), garden.lamps(night));
        placed.push(Light::directional(sun.color, sun.lux).towards(sun.direction));
        let haze = FogSettings {
            color: sky.horizon(),
            density: 0.002,
            height_density: mist,
            thickness: 2.5,
            ..Default::default()
        };

        // --8<-- [start:frame]
        shadows.update(
            &ShadowSettings::default(),
            view,
            projection,
            Some(sun.direction),
            &spots,
        )?;
        shadows.render(frame, |pass, map| {
            let light = Camera { view_projection: map.view_projection, ..camera };
            garden.draw(pass.bind(&caster).push(&light), false);
        })?;
        lights.update(frame, view, projection, &placed)?;
        skybox.update(&SkySettings::default(), view, projection)?;
        let fog = Fog::new(&haze, view, projection)?;

        frame.pass(hdr.pass("scene", Load::DontCare).transient(), |pass| {
            pass.bind(&surface).push(&camera);
            shadows.bind(pass);
            lights.bind(pass);
            ibl.bind(pass);
            fog.bind(pass);
            garden.draw(pass, night > 0.0);

            skybox.bind(pass.bind(&foggy_sky));
            fog.bind(pass);
            pass.draw_fullscreen();
        })?;
        let window = frame.target();
        post.apply(frame, &look, hdr.color(), &window)
        // --8<-- [end:frame]
    })
}

fn switch_effects(input: &Input, look: &mut PostSettings) {
    if input.pressed(Key::B) {
        look.bloom = look.bloom.xor(Some(Bloom::default()));
    }
    look.fxaa ^= input.pressed(Key::X);
    if input.pressed(Key::T) {
        look.tone_map = match look.tone_map {
            ToneMap::Neutral => ToneMap::Aces,
            ToneMap::Aces => ToneMap::None,
            ToneMap::None => ToneMap::Neutral,
        };
    }
}
