//! Thousands of spheres and boxes, culled to the view. C switches culling, and F freezes the frustum.

// --8<-- [start:field]
use vck::prelude::*;
use vck_cookbook::{
    cameras::FlyCam,
    frustum_culling::{Aabb, Frustum, Sphere},
};

const COLORS: [u32; 5] = [0xe5533d, 0xf2b134, 0x4fb286, 0x3d85d6, 0x9466cc];
const COUNT: usize = 8000;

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

/// Objects spread evenly through a slab of air, the same on every run.
fn field() -> impl Iterator<Item = Object> {
    (1..=COUNT).map(|index| {
        // Irrational steps, wrapped around, fill a cube without clumps.
        let spread = (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * index as f32).fract() - 0.5;
        let place = spread * vec3(140.0, 50.0, 140.0);
        let size = Vec3::splat(0.6 + 0.15 * (index % 7) as f32);
        let model =
            Mat4::from_scale_rotation_translation(size, Quat::from_scaled_axis(place), place);
        Object { model, color: srgb(COLORS[index % 5]) }
    })
}
// --8<-- [end:field]

// --8<-- [start:bounds]
fn main() -> anyhow::Result<()> {
    let ball = Sphere { center: Vec3::ZERO, radius: 0.5 };
    let block = Aabb { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };
    let spheres: Vec<_> = field().step_by(2).map(|it| (ball.transformed(it.model), it)).collect();
    let boxes: Vec<_> =
        field().skip(1).step_by(2).map(|it| (block.transformed(it.model), it)).collect();
    // --8<-- [end:bounds]

    // --8<-- [start:setup]
    let app = App::new("Frustum culling")?;
    let gpu = app.gpu();
    let lit = Pipeline::graphics(
        shader!("../shaders/08_frustum_culling/instanced.vert"),
        shader!("../shaders/04_scene/lit.frag"),
    )
    .vertex::<Vertex>()
    .instance::<Object>()
    .constant("VISIBILITY", 1e6)
    .cull(vk::CullModeFlags::BACK)
    .build(&gpu, app.target_layout())?;
    let outline = Pipeline::graphics(
        shader!("../shaders/08_frustum_culling/outline.vert"),
        shader!("../shaders/08_frustum_culling/outline.frag"),
    )
    .topology(vk::PrimitiveTopology::LINE_LIST)
    .build(&gpu, app.target_layout())?;
    let meshes = [Mesh::new(&gpu, &shapes::sphere(0.5, 20))?, Mesh::new(&gpu, &shapes::cube(1.0))?];
    let mut camera = UniformSet::new(&gpu)?;
    let mut fly = FlyCam { speed: 20.0, ..FlyCam::default() };
    let (mut culling, mut frozen, mut title) = (true, None, String::new());
    let mut visible = [Vec::new(), Vec::new()];
    // --8<-- [end:setup]

    // --8<-- [start:freeze]
    app.run(|frame| {
        fly.control(frame);
        let aspect = frame.aspect();
        let sight = |far| perspective(40f32.to_radians(), aspect, 0.5, far) * fly.view();
        culling ^= frame.input().pressed(Key::C);
        if frame.input().pressed(Key::F) {
            frozen = frozen.xor(Some(sight(60.0)));
        }
        // From outside, the whole of the frozen frustum should be in sight.
        let view_projection = sight(if frozen.is_some() { 500.0 } else { 60.0 });
        camera.write(frame, &Camera { view_projection, eye: fly.position });
        // --8<-- [end:freeze]

        // --8<-- [start:cull]
        let frustum = Frustum::new(frozen.unwrap_or(view_projection));
        visible.iter_mut().for_each(Vec::clear);
        let seen = spheres.iter().filter(|(bounds, _)| !culling || frustum.sees_sphere(*bounds));
        visible[0].extend(seen.map(|(_, object)| *object));
        let seen = boxes.iter().filter(|(bounds, _)| !culling || frustum.sees_box(*bounds));
        visible[1].extend(seen.map(|(_, object)| *object));

        let [balls, blocks] = visible.each_ref().map(Vec::len);
        let counts =
            format!("{} of {COUNT} drawn: {balls} spheres, {blocks} boxes", balls + blocks);
        if counts != title {
            println!("{counts}");
            frame.window().set_title(&counts);
            title = counts;
        }
        // --8<-- [end:cull]

        // --8<-- [start:draw]
        frame.render(srgb(0x14171f), |pass| {
            pass.bind(&lit).set("camera", &camera);
            for (mesh, objects) in meshes.iter().zip(&visible) {
                let instances = pass.scratch(objects)?;
                pass.instances(instances).draw_instanced(mesh, 0..objects.len() as u32);
            }
            if let Some(frozen) = frozen {
                let frozen_to_clip = view_projection * frozen.inverse();
                pass.bind(&outline).push(&frozen_to_clip).draw_vertices(0..24, 0..1);
            }
            Ok(())
        })
    })
}
// --8<-- [end:draw]
