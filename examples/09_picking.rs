//! What is under the cursor: a ray paints it white, and an ID buffer outlines it. Drag to orbit.

// --8<-- [start:objects]
use vck::prelude::*;
use vck_cookbook::{
    cameras::OrbitCam,
    picking::{IdBuffer, Ray},
};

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

/// Rings of objects, each with the number of its shape. Its place in the list is its ID.
fn objects() -> Vec<(usize, Object)> {
    let object = |index: usize| {
        let (turn, out) = (Quat::from_rotation_y(2.4 * index as f32), (index as f32).sqrt());
        let place = turn * vec3(0.78 * out, 1.7 - 0.25 * out, 0.0);
        let model = Mat4::from_rotation_translation(turn, place);
        (index % 2, Object { model, color: srgb(COLORS[index % 5]) })
    };
    (0..40).map(object).collect()
}
// --8<-- [end:objects]

// --8<-- [start:cast]
/// The ID of the nearest object that the ray hits.
fn cast(ray: Ray, objects: &[(usize, Object)], shapes: &[Geometry]) -> Option<u32> {
    let hits = (0..).zip(objects).filter_map(|(id, (shape, object))| {
        let ray = ray.transformed(object.model.inverse());
        // Both shapes fit this box, and most rays miss it.
        ray.hit_box(Vec3::splat(-0.5), Vec3::splat(0.5))?;
        Some((id, ray.hit_mesh(&shapes[*shape])?.distance))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
}
// --8<-- [end:cast]

// --8<-- [start:setup]
fn main() -> anyhow::Result<()> {
    let app = App::new("Picking")?;
    let gpu = app.gpu();
    let mut ids = IdBuffer::new(&gpu);
    let pipeline = |vertex, fragment| {
        Pipeline::graphics(vertex, fragment).vertex::<Vertex>().cull(vk::CullModeFlags::BACK)
    };
    const VERTEX: Shader = shader!("../shaders/04_scene/lit.vert");
    let lit = pipeline(VERTEX, shader!("../shaders/04_scene/lit.frag"))
        .constant("VISIBILITY", 1e6)
        .build(&gpu, app.target_layout())?;
    let outline = pipeline(VERTEX, shader!("../shaders/09_picking/flat.frag"))
        .cull(vk::CullModeFlags::FRONT)
        .build(&gpu, app.target_layout())?;
    let write_ids = pipeline(shader!("../shaders/09_picking/id.vert"), IdBuffer::FRAGMENT)
        .build(&gpu, ids.layout())?;

    let (objects, shapes) = (objects(), [shapes::sphere(0.5, 32), shapes::cube(0.8)]);
    let meshes = [Mesh::new(&gpu, &shapes[0])?, Mesh::new(&gpu, &shapes[1])?];
    let mut camera = UniformSet::new(&gpu)?;
    let mut orbit = OrbitCam { distance: 13.5, pitch: -0.55, fov_y: 0.6, ..OrbitCam::default() };
    // --8<-- [end:setup]

    // --8<-- [start:ray]
    app.run(|frame| {
        let size = frame.size();
        orbit.update(frame.input(), size);
        let (view, projection) =
            (orbit.view(), perspective(orbit.fov_y, frame.aspect(), 0.1, 200.0));
        camera.write(frame, &Camera { view_projection: projection * view, eye: orbit.position() });

        // The GPU tests the middle of each pixel, so the ray goes there too.
        let cursor = frame.input().cursor().map(|at| at.floor() + 0.5);
        let ray = cursor.map(|at| Ray::from_cursor(at, size, view, projection));
        let by_ray = ray.and_then(|ray| cast(ray, &objects, &shapes));
        // --8<-- [end:ray]

        // --8<-- [start:ids]
        ids.pick(frame, size, cursor, |pass| {
            pass.bind(&write_ids).set("camera", &camera);
            for (id, (shape, object)) in (0..).zip(&objects) {
                pass.push(&object.model).draw_instanced(&meshes[*shape], id..id + 1);
            }
        })?;
        let by_id = ids.id(frame);
        if frame.input().pressed(MouseButton::Left) {
            println!("ray: {by_ray:?}, ID buffer: {by_id:?}");
        }
        // --8<-- [end:ids]

        // --8<-- [start:draw]
        frame.render(srgb(0x14171f), |pass| {
            pass.bind(&lit).set("camera", &camera);
            for (id, (shape, object)) in (0..).zip(&objects) {
                let color = if by_ray == Some(id) { Vec4::ONE } else { object.color };
                pass.push(&Object { color, ..*object }).draw(&meshes[*shape]);
            }
            if let Some((shape, object)) = by_id.map(|id| objects[id as usize]) {
                let model = object.model * Mat4::from_scale(Vec3::splat(1.15));
                let shell = Object { model, color: srgb(0x40e0ff) };
                pass.bind(&outline).set("camera", &camera).push(&shell).draw(&meshes[shape]);
            }
        })
    })
}
// --8<-- [end:draw]
