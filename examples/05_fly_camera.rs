//! Fly down an avenue of arches with W, A, S, D, Space, left Ctrl and the mouse.

// --8<-- [start:world]
use vck::prelude::*;
use vck_cookbook::cameras::FlyCam;

const COLORS: [u32; 5] = [0xe5533d, 0xf2b134, 0x4fb286, 0x3d85d6, 0x9466cc];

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
    color: Vec4,
}

/// The floor and the arches, all made of one cube.
fn avenue() -> Vec<Object> {
    let block = |center, size, color| Object {
        model: Mat4::from_scale_rotation_translation(size, Quat::IDENTITY, center),
        color: srgb(color),
    };
    let mut blocks = vec![block(vec3(0.0, -0.5, 0.0), vec3(400.0, 1.0, 400.0), 0x6f8566)];
    for (row, color) in (0..25).zip(COLORS.into_iter().cycle()) {
        let z = -2.5 - 3.0 * row as f32;
        blocks.push(block(vec3(0.0, 3.2, z), vec3(5.6, 0.4, 0.7), color));
        blocks.push(block(vec3(0.0, 0.03, z + 1.5), vec3(2.0, 0.06, 2.6), 0xe8e4dc));
        for x in [-2.2, 2.2] {
            blocks.push(block(vec3(x, 1.5, z), vec3(0.45, 3.0, 0.45), color));
            blocks.push(block(vec3(x, 0.15, z), vec3(0.8, 0.3, 0.8), 0xe8e4dc));
        }
    }
    blocks
}
// --8<-- [end:world]

// --8<-- [start:main]
fn main() -> anyhow::Result<()> {
    let app = App::new("Fly camera")?;
    let gpu = app.gpu();
    let lit = Pipeline::graphics(
        shader!("../shaders/04_scene/lit.vert"),
        shader!("../shaders/04_scene/lit.frag"),
    )
    .vertex::<Vertex>()
    .cull(vk::CullModeFlags::BACK)
    .build(&gpu, app.target_layout())?;
    let (cube, blocks) = (Mesh::new(&gpu, &shapes::cube(1.0))?, avenue());
    let mut camera = UniformSet::new(&gpu)?;
    let mut fly = FlyCam::default();

    app.run(|frame| {
        fly.control(frame);
        let projection = perspective(60f32.to_radians(), frame.aspect(), 0.1, 200.0);
        let view_projection = projection * fly.view();
        camera.write(frame, &Camera { view_projection, eye: fly.position });

        frame.render(srgb(0xb9d3ee), |pass| {
            pass.bind(&lit).set("camera", &camera);
            for block in &blocks {
                pass.push(block).draw(&cube);
            }
        })
    })?;
    println!("Stopped at {:.3}, with yaw {:.3} and pitch {:.3}", fly.position, fly.yaw, fly.pitch);
    Ok(())
}
// --8<-- [end:main]
