//! A spinning, lit cube: vertex buffers, a uniform block and push constants.

// --8<-- [start:types]
use vck::prelude::*;

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Corner {
    position: Vec3,
    color: Vec3,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Camera {
    view: Mat4,
    projection: Mat4,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Object {
    model: Mat4,
    time: f32,
}
// --8<-- [end:types]

// --8<-- [start:geometry]
/// The three bits of a corner's number are its x, y and z, and also its red, green and blue.
fn color_cube() -> Geometry<Corner> {
    let corner = |number: u32| {
        let bits = uvec3(number & 1, number >> 1 & 1, number >> 2).as_vec3();
        Corner { position: bits - 0.5, color: bits }
    };
    let faces =
        [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]];
    Geometry {
        vertices: (0..8).map(corner).collect(),
        indices: faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect(),
    }
}
// --8<-- [end:geometry]

// --8<-- [start:setup]
fn main() -> anyhow::Result<()> {
    let app = App::new("Shaders")?;
    let gpu = app.gpu();
    let pipeline = Pipeline::graphics(
        shader!("../shaders/03_shaders/cube.vert"),
        shader!("../shaders/03_shaders/cube.frag"),
    )
    .vertex::<Corner>()
    .cull(vk::CullModeFlags::BACK)
    .build(&gpu, app.target_layout())?;
    let cube = Mesh::new(&gpu, &color_cube())?;
    let mut camera = UniformSet::new(&gpu)?;
    // --8<-- [end:setup]

    // --8<-- [start:draw]
    app.run(|frame| {
        let view = look_at(vec3(1.7, 1.4, 2.2), vec3(0.0, -0.07, 0.0), Vec3::Y);
        let projection = perspective(36f32.to_radians(), frame.aspect(), 0.1, 100.0);
        camera.write(frame, &Camera { view, projection });

        let time = frame.time();
        let object = Object { model: Mat4::from_rotation_y(0.5 * time), time };
        frame.render(srgb(0x14171f), |pass| {
            pass.bind(&pipeline).set("camera", &camera).push(&object).draw(&cube);
        })
    })
}
// --8<-- [end:draw]
