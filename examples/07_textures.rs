//! Mipmapped sRGB textures. Keys 1 to 3 choose the sampler, and a PNG argument covers the crates.

// --8<-- [start:types]
use vck::{Picture, prelude::*};
use vck_cookbook::cameras::FlyCam;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Camera {
    view_projection: Mat4,
    eye: Vec3,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Object {
    model: Mat4,
    repeats: f32,
}
// --8<-- [end:types]

// --8<-- [start:pictures]
/// Two by two floor tiles.
fn tiles() -> Picture {
    Picture::from_fn(uvec2(256, 256), |at| match (at / 128).element_sum() % 2 {
        0 => [214, 208, 194, 255],
        _ => [70, 96, 112, 255],
    })
}

/// Planks inside a frame, with a brace across them.
fn planks() -> Picture {
    Picture::from_fn(uvec2(256, 256), |at| {
        let edge = at.min(255 - at);
        let frame = edge.min_element();
        // Each board's grain runs along it, and `gap` is how far its side is.
        let (across, along, gap, tone) = match at.x.abs_diff(at.y) {
            _ if frame < 30 && edge.y < 30 => (at.y, at.x, 29 - frame, 1.0),
            _ if frame < 30 => (at.x, at.y, 29 - frame, 0.95),
            off @ 0..24 => (at.x + 256 - at.y, at.x, 23 - off, 0.92),
            _ => (at.x, at.y, (at.x + 19) % 49, 0.75),
        };
        let wobble = (along as f32 * 0.03 + across as f32 * 0.2).sin();
        let grain = 0.95 + 0.05 * (across as f32 * 0.9 + 2.0 * wobble).sin();
        let color = vec3(222.0, 164.0, 98.0) * tone * if gap < 3 { 0.5 } else { grain };
        [color.x as u8, color.y as u8, color.z as u8, 255]
    })
}
// --8<-- [end:pictures]

// --8<-- [start:upload]
fn main() -> anyhow::Result<()> {
    let picture = std::env::args_os().nth(1).map_or_else(|| Ok(planks()), Picture::load)?;
    let app = App::new("Textures")?;
    let gpu = app.gpu();
    let (wood, floor) = (picture.to_texture(&gpu)?, tiles().to_texture(&gpu)?);
    let samplers = [
        Sampler::new(&gpu, SamplerInfo { mips: None, ..SamplerInfo::NEAREST })?,
        Sampler::new(&gpu, SamplerInfo::LINEAR)?,
        Sampler::new(&gpu, SamplerInfo::LINEAR.anisotropy(16.0))?,
    ];
    let mut sampler = &samplers[2];
    // --8<-- [end:upload]

    // --8<-- [start:setup]
    let pipeline = Pipeline::graphics(
        shader!("../shaders/07_textures/textured.vert"),
        shader!("../shaders/07_textures/textured.frag"),
    )
    .vertex::<Vertex>()
    .build(&gpu, app.target_layout())?;
    let plane = Mesh::new(&gpu, &shapes::plane(300.0))?;
    let cube = Mesh::new(&gpu, &shapes::cube(1.0))?;
    let places =
        [vec3(-0.6, 0.5, 0.0), vec3(0.6, 0.5, 0.1), vec3(0.0, 1.5, 0.0), vec3(-4.0, 0.5, -1.0)];
    let mut camera = UniformSet::new(&gpu)?;
    let mut fly = FlyCam::looking_at(vec3(1.0, 1.7, 3.4), vec3(-0.4, 0.9, 0.0));
    // --8<-- [end:setup]

    // --8<-- [start:draw]
    app.run(|frame| {
        for (key, choice) in [Key::Num1, Key::Num2, Key::Num3].into_iter().zip(&samplers) {
            if frame.input().pressed(key) {
                sampler = choice;
            }
        }
        fly.control(frame);
        let projection = perspective(60f32.to_radians(), frame.aspect(), 0.1, 200.0);
        let view_projection = projection * fly.view();
        camera.write(frame, &Camera { view_projection, eye: fly.position });

        frame.render(srgb(0xb9d3ee), |pass| {
            pass.bind(&pipeline).set("camera", &camera).set("albedo", (&wood, sampler));
            for place in places {
                let turn = Quat::from_rotation_y(0.3 * place.x - 0.2 * place.y);
                let model = Mat4::from_rotation_translation(turn, place);
                pass.push(&Object { model, repeats: 1.0 }).draw(&cube);
            }
            let ground = Object { model: Mat4::IDENTITY, repeats: 200.0 };
            pass.set("albedo", (&floor, sampler)).push(&ground).draw(&plane);
        })
    })
}
// --8<-- [end:draw]
