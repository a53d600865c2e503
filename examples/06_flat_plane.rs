//! Endless ground, with an anti-aliased grid that fades into the distance.

// --8<-- [start:setup]
use vck::prelude::*;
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
    color: Vec4,
}

fn main() -> anyhow::Result<()> {
    let app = App::new("Flat plane")?;
    let gpu = app.gpu();
    let lit = Pipeline::graphics(
        shader!("../shaders/04_scene/lit.vert"),
        shader!("../shaders/04_scene/lit.frag"),
    )
    .vertex::<Vertex>()
    .cull(vk::CullModeFlags::BACK)
    .build(&gpu, app.target_layout())?;
    let ground = Pipeline::graphics(
        shader!("../shaders/06_flat_plane/ground.vert"),
        shader!("../shaders/06_flat_plane/ground.frag"),
    )
    .vertex::<Vertex>()
    .build(&gpu, app.target_layout())?;
    let plane = Mesh::new(&gpu, &shapes::plane(300.0))?;
    let cube = Mesh::new(&gpu, &shapes::cube(1.0))?;
    let cubes = [(0.5, 0.5, 0xf2b134), (-3.5, -0.5, 0xe5533d), (1.5, -5.5, 0x3d85d6)].map(
        |(x, z, color)| Object {
            model: Mat4::from_translation(vec3(x, 0.5, z)),
            color: srgb(color),
        },
    );
    let mut camera = UniformSet::new(&gpu)?;
    let mut fly = FlyCam::looking_at(vec3(3.0, 2.2, 4.5), vec3(0.0, 0.6, 0.0));
    // --8<-- [end:setup]

    // --8<-- [start:draw]
    app.run(|frame| {
        fly.control(frame);
        let projection = perspective(60f32.to_radians(), frame.aspect(), 0.1, 200.0);
        let view_projection = projection * fly.view();
        camera.write(frame, &Camera { view_projection, eye: fly.position });

        frame.render(srgb(0xb9d3ee), |pass| {
            pass.bind(&lit).set("camera", &camera);
            for object in &cubes {
                pass.push(object).draw(&cube);
            }
            pass.bind(&ground).set("camera", &camera).draw(&plane);
        })
    })
}
// --8<-- [end:draw]
