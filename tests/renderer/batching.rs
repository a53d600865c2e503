//! `mesh_pool`, `bindless` and `indirect` on their own.

use anyhow::Result;
use vck::{Features, FrameScheduler, GpuInfo, Picture, Tolerance, glam::Affine3A, prelude::*};
use vck_cookbook::{
    bindless::{self, TextureTable},
    frustum_culling::Aabb,
    indirect::{self, Culler, Instance, Object, Objects, Phase, View},
    mesh_pool::{self, Attributes, MeshData, MeshPool},
};
use vck_harness::{assert_error, assert_pixel, unless_unsupported};

use crate::studio::{SIDE, at, mesh};

fn target(gpu: &Gpu) -> Result<Target> {
    Target::new(
        gpu,
        UVec2::splat(SIDE),
        TargetLayout::new([vk::Format::R8G8B8A8_UNORM]).depth(gpu.depth_format()),
    )
}

/// x and y from −4 to 4 around `centre`, with standard depth.
fn looking_at(centre: Vec3) -> Mat4 {
    orthographic(-4.0, 4.0, -4.0, 4.0, -10.0, 10.0) * Mat4::from_translation(-centre)
}

/// What a Mac has not.
pub fn without_what_moltenvk_lacks() -> GpuInfo {
    let without = Features::with(|f| {
        f.v12.draw_indirect_count = vk::TRUE;
        f.v12.sampler_filter_minmax = vk::TRUE;
        f.v12.buffer_device_address = vk::TRUE;
        f.v11.shader_draw_parameters = vk::TRUE;
        f.core.geometry_shader = vk::TRUE;
        f.core.wide_lines = vk::TRUE;
    });
    GpuInfo { without, ..GpuInfo::default() }
}

const FLAT: &str = "#version 460
    layout(location = 0) in vec3 color;
    layout(location = 0) out vec4 result;
    void main() { result = vec4(color, 1.0); }";

#[test]
fn a_bad_mesh_is_refused() {
    let good = Attributes {
        positions: &[Vec3::X, Vec3::Y, Vec3::Z],
        indices: &[0, 1, 2],
        ..Attributes::default()
    };
    assert!(MeshData::new(good).is_ok() && MeshData::new(Attributes::default()).is_ok());
    assert_error(MeshData::new(Attributes { indices: &[0, 1, 3], ..good }), &["index 2 is 3"]);
    assert_error(MeshData::new(Attributes { indices: &[0, 1], ..good }), &["2 indices"]);
    assert_error(MeshData::new(Attributes { normals: &[Vec3::Z], ..good }), &["1 normals"]);
    assert_error(
        MeshData::new(Attributes { positions: &[Vec3::X, Vec3::NAN, Vec3::Z], ..good }),
        &["position 1"],
    );
}

#[test]
fn repacking_keeps_every_mesh_between_gaps_and_in_reused_slots() -> Result<()> {
    let (gpu, mut random) = (vck_harness::gpu()?, fastrand::Rng::with_seed(1));
    let (mut pool, mut kept) = (MeshPool::new(&gpu)?, Vec::new());
    for _ in 0..4 {
        gpu.run(|commands| {
            for _ in 0..20 {
                let ball = mesh(shapes::sphere(1.0 + random.f32(), random.u32(4..12)));
                kept.push((pool.add(commands, &ball)?, ball));
            }
            (0..8).for_each(|_| pool.remove(kept.swap_remove(random.usize(..kept.len())).0));
            pool.repack(commands)
        })?;
    }
    let (positions, indices) = (pool.buffers().positions.read()?, pool.buffers().indices.read()?);
    let wide = |range: &std::ops::Range<u32>| range.start as usize..range.end as usize;
    for (id, ball) in &kept {
        let place = pool.place(*id).expect("it was kept");
        assert_eq!(&positions[wide(&place.vertices)], ball.positions());
        assert_eq!(&indices[wide(&place.indices)], ball.indices());
        assert!(place.vertices.end <= pool.used().x && place.indices.end <= pool.used().y);
    }
    Ok(())
}

#[test]
fn growing_and_repacking_in_flight_change_no_pixel() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (target, mut pool, mut frames) =
        (target(&gpu)?, MeshPool::new(&gpu)?, FrameScheduler::new(&gpu, 3)?);
    let vertex = "#version 460
        #include <mesh_pool.glsl>
        layout(push_constant) uniform Push { mat4 transform; };
        layout(location = 0) in vec3 position;
        layout(location = 0) out vec3 color;
        void main() {
            color = vec3(normalize(pool_normal(gl_VertexIndex)).xz, pool_uv(gl_VertexIndex, 0u).y) * pool_color(gl_VertexIndex).rgb;
            gl_Position = transform * vec4(position, 1.0);
        }";
    let pipeline = Pipeline::graphics(
        Shader::new("a.vert", vertex).include(mesh_pool::GLSL),
        Shader::new("a.frag", FLAT),
    );
    let pipeline = pipeline.vertex::<Vec3>().build(&gpu, target.layout())?;

    // The filler has more vertices than 16 bits can index, and lies before the meshes that are drawn.
    let filler = mesh(shapes::sphere(1.0, 400));
    let (first, kept) = gpu.run(|commands| {
        let first = pool.add(commands, &filler)?;
        Ok((
            first,
            [
                pool.add(commands, &mesh(shapes::sphere(1.5, 24)))?,
                pool.add(commands, &mesh(shapes::cube(2.0)))?,
            ],
        ))
    })?;
    let (mut fillers, mut pictures, mut capacities) = (vec![first], Vec::new(), Vec::new());
    for frame in 0..8 {
        let mut commands = frames.begin()?;
        match frame {
            1..=3 => fillers.push(pool.add(&mut commands, &filler)?),
            4 => fillers.iter().for_each(|&id| pool.remove(id)),
            5 => pool.tidy(&mut commands)?,
            6 => pool.repack(&mut commands)?,
            _ => {}
        }
        commands.pass(target.pass("meshes", Vec4::W), |pass| {
            pool.bind(pass.bind(&pipeline));
            for (id, x) in kept.into_iter().zip([-2.0, 2.0]) {
                pool.draw(pass.push(&looking_at(Vec3::X * -x)), id, 0..1);
            }
        })?;
        pictures.push(commands.read_image::<[u8; 4]>(target.color(), target.color().region())?);
        capacities.push(pool.capacity().x);
        frames.submit(commands)?;
    }
    let picture = |frame: usize| {
        anyhow::Ok(Picture { size: target.size(), pixels: pictures[frame].wait()?.to_vec() })
    };
    assert_pixel(&picture(0)?, at(2.0, 0.0), [0, 255, 128], 4);
    (1..8).try_for_each(|frame| picture(frame)?.compare(&picture(0)?, Tolerance::EXACT))?;
    assert!(capacities[3] > capacities[0] && capacities[5] < capacities[0], "{capacities:?}");
    assert_eq!((pool.place(kept[0]).unwrap().vertices.start, pool.place(first)), (0, None));
    Ok(())
}

#[test]
fn a_texture_slot_is_reused_only_when_the_gpu_is_done_with_it() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let Some(table) = unless_unsupported(TextureTable::new(&gpu))? else { return Ok(()) };
    let fragment = "#version 460
        #include <bindless.glsl>
        layout(push_constant) uniform Push { uvec2 halves; };
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 result;
        void main() { result = textureLod(bindless(halves[int(uv.x > 0.5)]), uv, 0.0); }";
    let target = target(&gpu)?;
    let pipeline = Pipeline::fullscreen(Shader::new("a.frag", fragment).include(bindless::GLSL));
    let pipeline = pipeline.set_layout(1, table.layout()).build(&gpu, target.layout())?;
    // Only the table keeps each image alive.
    let add = |color: [u8; 4], sampler| {
        table.add(&Picture::from_fn(UVec2::ONE, |_| color).to_texture(&gpu)?, sampler)
    };

    let (red, green) =
        (add([255, 0, 0, 255], SamplerInfo::LINEAR)?, add([0, 255, 0, 255], SamplerInfo::NEAREST)?);
    let (mut commands, first) = (gpu.commands()?, red.index());
    commands.pass(target.pass("table", Vec4::W), |pass| {
        table.bind(pass.bind(&pipeline));
        pass.push(&uvec2(red.index(), green.index())).draw_fullscreen();
    })?;
    drop(red);
    let blue = add([0, 0, 255, 255], SamplerInfo::LINEAR)?;
    assert_ne!(blue.index(), first);
    gpu.wait(commands.submit()?)?;
    let picture = Picture::read(target.color())?;
    assert_pixel(&picture, at(-2.0, 0.0), [255, 0, 0], 0);
    assert_pixel(&picture, at(2.0, 0.0), [0, 255, 0], 0);
    assert_eq!(add([0; 4], SamplerInfo::LINEAR)?.index(), first);
    Ok(())
}

#[test]
fn two_views_and_two_pipelines_with_bounds_that_change() -> Result<()> {
    let gpu = Gpu::new(&vck_harness::settings(), None, without_what_moltenvk_lacks())?;
    let (mut pool, mut objects, mut culler) =
        (MeshPool::new(&gpu)?, Objects::new(&gpu)?, Culler::new(&gpu)?);
    let targets = [target(&gpu)?, target(&gpu)?];
    let vertex = "#version 460
        #include <indirect.glsl>
        layout(push_constant) uniform Push { mat4 view_projection; };
        layout(location = 0) in vec3 position;
        layout(location = 1) in uint transform;
        layout(location = 2) in uint material;
        layout(location = 0) out vec3 color;
        void main() {
            color = TINT * material / 255.0;
            gl_Position = view_projection * vec4(indirect_model(transform) * vec4(position + SHIFT, 1.0), 1.0);
        }";
    let pipeline = |tint: &str, shift: &str| {
        let vertex = Shader::new("a.vert", vertex)
            .include(indirect::GLSL)
            .define("TINT", tint)
            .define("SHIFT", shift);
        let builder =
            Pipeline::graphics(vertex, Shader::new("a.frag", FLAT)).cull(vk::CullModeFlags::BACK);
        builder.vertex::<Vec3>().instance::<Instance>().build(&gpu, targets[0].layout())
    };
    // The second draws its mesh ten to the right of where the pool thinks that it is.
    let pipelines =
        [pipeline("vec3(1, 0, 0)", "vec3(0)")?, pipeline("vec3(0, 1, 0)", "vec3(10, 0, 0)")?];

    let square = mesh(shapes::quad(2.0, 2.0));
    let places =
        [vec3(-2.0, 0.0, 0.0), vec3(20.0, 0.0, 0.0), vec3(-8.0, 0.0, 0.0), vec3(-2.0, 0.0, -1.0)];
    let moved = gpu.run(|commands| {
        let meshes = [pool.add(commands, &square)?, pool.add(commands, &square)?];
        for (transform, (group, material)) in (0..).zip([(0, 100), (0, 200), (1, 150), (0, 50)]) {
            objects.add(Object {
                mesh: meshes[group as usize],
                transform,
                group,
                material,
                layers: 1,
            });
        }
        // The second is mirrored, and the fourth is smaller and behind the first.
        let scales = [Vec3::ONE, vec3(-1.0, 1.0, 1.0), Vec3::ONE, Vec3::splat(0.5)];
        let transform = |at: u32| {
            Affine3A::from_scale_rotation_translation(
                scales[at as usize],
                Quat::IDENTITY,
                places[at as usize],
            )
        };
        objects.set_transforms(commands, &[0, 1, 2, 3], transform)?;
        Ok(meshes[1])
    })?;
    pool.set_bounds(moved, Aabb { min: vec3(9.0, -1.0, 0.0), max: vec3(11.0, 1.0, 0.0) });

    let mut frame = |occlusion: bool| -> Result<Vec<u32>> {
        let counts = gpu.run(|commands| {
            objects.upload(commands, &pool)?;
            let mut counts = Vec::new();
            for (index, (target, centre)) in
                targets.iter().zip([Vec3::ZERO, Vec3::X * 20.0]).enumerate()
            {
                let phases = match occlusion && index == 0 {
                    true => vec![
                        (Phase::Early, Load::Clear(Vec4::W)),
                        (Phase::Late(target.depth().unwrap()), Load::Keep),
                    ],
                    false => vec![(Phase::Frustum, Load::Clear(Vec4::W))],
                };
                for (phase, load) in phases {
                    culler.cull(commands, &objects, &View::new(looking_at(centre)), phase)?;
                    counts.push(culler.read_count(commands)?);
                    commands.pass(target.pass("view", load), |pass| {
                        culler.draw(pass, &objects, &pool, |pass, group| {
                            pass.bind(&pipelines[group as usize]).push(&looking_at(centre));
                            Ok(true)
                        })
                    })?;
                }
            }
            Ok(counts)
        })?;
        let [first, second] =
            [Picture::read(targets[0].color())?, Picture::read(targets[1].color())?];
        assert_pixel(&first, at(-2.0, 0.0), [100, 0, 0], 0);
        assert_pixel(&first, at(2.0, 0.0), [0, 150, 0], 0);
        assert_pixel(&second, at(0.0, 0.0), [200, 0, 0], 0);
        counts.iter().map(|count| Ok(count.wait()?[0])).collect()
    };
    assert_eq!(frame(false)?, [3, 1]);
    assert_eq!([frame(true)?, frame(true)?, frame(true)?], [[0, 3, 1], [3, 0, 1], [2, 0, 1]]);
    Ok(())
}
