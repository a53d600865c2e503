//! A mirror ball among coloured lights, drawn through shadow maps, a cube map and a glow pass.

// --8<-- [start:types]
use std::f32::consts::{FRAC_PI_2, TAU};

use anyhow::Result;
use vck::prelude::*;

const HDR: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
const SKY: Vec4 = vec4(0.010, 0.014, 0.030, 0.0);
const BALL: Vec3 = vec3(0.0, 1.3, 0.0);
const EYE: Vec3 = vec3(0.0, 4.0, 8.0);

/// Where each cube face looks, and which way is up in it.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct View {
    camera: Mat4,
    /// What the red, green and blue lights see.
    lights: [Mat4; 3],
    eye: Vec3,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Object {
    model: Mat4,
    color: Vec3,
    glow: f32,
}
// --8<-- [end:types]

// --8<-- [start:scene]
/// A floor, and a ring of pillars with a lamp on each.
fn blocks(time: f32) -> Vec<Object> {
    let block = |size, turn, place, color: u32, glow| Object {
        model: Mat4::from_scale_rotation_translation(size, turn, place),
        color: srgb(color).truncate(),
        glow,
    };
    let mut blocks =
        vec![block(vec3(30.0, 1.0, 30.0), Quat::IDENTITY, -0.5 * Vec3::Y, 0xd0d0d0, 0.0)];
    let colors = [0xff3020, 0xffb010, 0x30ff50, 0x10d0ff, 0x4050ff, 0xff30d0];
    for (index, color) in colors.into_iter().enumerate() {
        let turn = Quat::from_rotation_y(TAU * index as f32 / 6.0 + 0.2 * time);
        let tumble = turn * Quat::from_rotation_x(0.6 + time) * Quat::from_rotation_z(0.6);
        blocks.push(block(vec3(0.5, 0.8, 0.5), turn, turn * vec3(3.0, 0.4, 0.0), 0xf0f0f0, 0.0));
        blocks.push(block(Vec3::splat(0.4), tumble, turn * vec3(3.0, 1.3, 0.0), color, 2.5));
    }
    blocks
}

fn light(index: usize) -> Mat4 {
    let place = Quat::from_rotation_y(TAU * index as f32 / 3.0 + 1.0) * vec3(0.0, 7.0, 7.0);
    orthographic(-4.5, 4.5, -4.5, 4.5, 1.0, 20.0) * look_at(place, Vec3::ZERO, Vec3::Y)
}
// --8<-- [end:scene]

// --8<-- [start:targets]
fn main() -> Result<()> {
    let app = App::new("Render targets")?;
    let gpu = app.gpu();
    let depth = gpu.depth_format();

    let shadows = Image::new(&gpu, ImageInfo::new(uvec2(1024, 1024), depth).array(3).attachment())?;
    let shadow_layers: Vec<Image> = (0..3).map(|at| shadows.layer(at)).collect::<Result<_>>()?;

    let around = Image::new(&gpu, ImageInfo::new(uvec2(512, 512), HDR).cube().attachment())?;
    let face = |at| Target::around(&around.layer(at)?, Some(depth), 1);
    let faces: Vec<Target> = (0..6).map(face).collect::<Result<_>>()?;

    let scene_layout = TargetLayout::new([HDR, HDR]).depth(depth).samples(4);
    let mut scene = Target::new(&gpu, UVec2::ONE, scene_layout)?;
    // --8<-- [end:targets]

    // --8<-- [start:pipelines]
    let vertex = shader!("../shaders/11_render_targets/object.vert");
    let lit = shader!("../shaders/11_render_targets/lit.frag");
    let solid = |fragment| {
        Pipeline::graphics(vertex.clone(), fragment)
            .vertex::<Vertex>()
            .cull(vk::CullModeFlags::BACK)
    };
    let lit_face = solid(lit.clone()).build(&gpu, faces[0].layout())?;
    let lit_scene = solid(lit.define("GLOW_OUTPUT", 1)).build(&gpu, scene_layout)?;
    let mirror =
        solid(shader!("../shaders/11_render_targets/mirror.frag")).build(&gpu, scene_layout)?;
    let caster = Pipeline::depth_only(vertex.clone())
        .vertex::<Vertex>()
        .depth_bias(2.0, 3.0)
        .build(&gpu, TargetLayout::new([]).depth(depth))?;
    let finish = Pipeline::fullscreen(shader!("../shaders/11_render_targets/finish.frag"))
        .build(&gpu, app.target_layout())?;

    let cube = Mesh::new(&gpu, &shapes::cube(1.0))?;
    let sphere = Mesh::new(&gpu, &shapes::sphere(1.2, 48))?;
    let ball = Object { model: Mat4::from_translation(BALL), color: Vec3::splat(0.85), glow: 0.0 };
    let smooth = Sampler::new(&gpu, SamplerInfo::LINEAR.clamp())?;
    let compare =
        Sampler::new(&gpu, SamplerInfo::LINEAR.clamp().compare(vk::CompareOp::LESS_OR_EQUAL))?;
    let lights = std::array::from_fn(light);
    // --8<-- [end:pipelines]

    // --8<-- [start:shadows]
    app.run(|frame| {
        let blocks = blocks(frame.time());
        let view = |camera| View { camera, lights, eye: EYE };
        let draw_blocks = |pass: &mut Pass| {
            for block in &blocks {
                pass.push(block).draw(&cube);
            }
        };

        for (layer, light) in shadow_layers.iter().zip(lights) {
            frame.pass(PassInfo::new("shadow").depth(layer, 1.0), |pass| {
                pass.bind(&caster).set("view", &view(light)).push(&ball).draw(&sphere);
                draw_blocks(pass);
            })?;
        }
        // --8<-- [end:shadows]

        // --8<-- [start:faces]
        for (face, (forward, up)) in faces.iter().zip(FACES) {
            let camera = Mat4::from_scale(vec3(-1.0, 1.0, 1.0))
                * perspective(FRAC_PI_2, 1.0, 0.1, 50.0)
                * look_at(BALL, BALL + forward, up);
            frame.pass(face.pass("cube face", SKY).transient(), |pass| {
                pass.front_face(vk::FrontFace::CLOCKWISE);
                pass.bind(&lit_face)
                    .set("view", &view(camera))
                    .set("shadows", (&shadows, &compare));
                draw_blocks(pass);
            })?;
        }
        // --8<-- [end:faces]

        // --8<-- [start:main_pass]
        if scene.size() != frame.size() {
            scene = Target::new(&gpu, frame.size(), scene_layout)?;
        }
        let camera =
            perspective(0.65, frame.aspect(), 0.1, 50.0) * look_at(EYE, 0.6 * BALL, Vec3::Y);
        frame.pass(scene.pass("scene", SKY).transient(), |pass| {
            pass.bind(&lit_scene).set("view", &view(camera)).set("shadows", (&shadows, &compare));
            draw_blocks(pass);
            pass.bind(&mirror).set("view", &view(camera)).set("around", (&around, &smooth));
            pass.push(&ball).draw(&sphere);
        })?;
        // --8<-- [end:main_pass]

        // --8<-- [start:finish]
        frame.render(Load::DontCare, |pass| {
            pass.bind(&finish)
                .set("colors", (&scene.colors()[0], &smooth))
                .set("glow", (&scene.colors()[1], &smooth))
                .draw_fullscreen();
        })
    })
}
// --8<-- [end:finish]
