//! The texture table, the mesh pool and indirect drawing.

use anyhow::Result;
use vck::{Picture, glam::Affine3A, prelude::*};
use vck_cookbook::{
    bindless::TextureTable,
    indirect::{self, Culler, Instance, Object, Objects, Phase, View},
    mesh_pool::{MeshData, MeshId, MeshPool},
};

use crate::{
    Case, case,
    inputs::{ball, cube, points},
    timing::{Bench, Timed, fresh_calls},
};

const SOME: &[u32] = &[100, 10_000];
const MANY: &[u32] = &[10_000, 1_000_000];

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    case("bindless", "add and drop, each frame", SOME, "textures", textures),
    case("mesh_pool", "pack a mesh", MANY, "triangles", pack),
    case("mesh_pool", "replace a tenth, each frame", SOME, "meshes", |bench, count| pool(bench, count, false)),
    case("mesh_pool", "replace a tenth and repack", SOME, "meshes", |bench, count| pool(bench, count, true)),
    case("indirect", "move all and cull", MANY, "cubes", |bench, count| cloud(bench, count, false)),
    case("indirect", "cull and draw, from inside", MANY, "cubes", |bench, count| cloud(bench, count, true)),
];

fn textures(bench: &Bench, count: u32) -> Result<Timed> {
    let gpu = bench.gpu()?;
    let (table, image) =
        (TextureTable::new(gpu)?, Picture::from_fn(UVec2::ONE, |_| [255; 4]).to_texture(gpu)?);
    let mut added = Vec::new();
    bench.no_screen()?.frames(|_| {
        added.clear();
        (0..count).try_for_each(|_| table.add(&image, SamplerInfo::LINEAR).map(|it| added.push(it)))
    })
}

fn pack(_: &Bench, triangles: u32) -> Result<Timed> {
    let ball = ball(triangles);
    fresh_calls(|| MeshData::from_geometry(&ball))
}

/// The meshes have from 16 to 400 triangles.
fn pool(bench: &Bench, count: u32, repack: bool) -> Result<Timed> {
    let (gpu, mut random) = (bench.gpu()?, fastrand::Rng::with_seed(1));
    let meshes = (4..=20).map(|side| MeshData::from_geometry(&ball(side * side)));
    let (meshes, mut pool) = (meshes.collect::<Result<Vec<_>>>()?, MeshPool::new(gpu)?);
    let mut add = |pool: &mut MeshPool, commands: &mut Commands| {
        pool.add(commands, &meshes[random.usize(..meshes.len())])
    };
    let mut ids: Vec<MeshId> =
        gpu.run(|commands| (0..count).map(|_| add(&mut pool, commands)).collect())?;
    let mut order = fastrand::Rng::with_seed(2);
    bench.no_screen()?.frames(|frame| {
        for _ in 0..count.div_ceil(10) {
            let id = &mut ids[order.usize(..count as usize)];
            pool.remove(*id);
            *id = add(&mut pool, frame)?;
        }
        if repack { pool.repack(frame) } else { pool.tidy(frame) }
    })
}

/// Cubes around the camera, which either stand still and are drawn, or move and are only culled.
fn cloud(bench: &Bench, count: u32, draws: bool) -> Result<Timed> {
    let (gpu, mut screen) =
        (bench.gpu()?, if draws { bench.screen(1)? } else { bench.no_screen()? });
    let (mut pool, mut objects, mut culler) =
        (MeshPool::new(gpu)?, Objects::new(gpu)?, Culler::new(gpu)?);
    let (side, places): (f32, Vec<u32>) = (4.0 * (count as f32).cbrt(), (0..count).collect());
    let spots: Vec<Vec3> = points(count).map(|point| (point - 0.5) * side).collect();
    let spot = |at: u32, time: f32| Affine3A::from_translation(spots[at as usize] + time.fract());
    gpu.run(|commands| {
        let mesh = pool.add(commands, &cube()?)?;
        for &transform in &places {
            objects.add(Object { mesh, transform, group: 0, material: 0, layers: 1 });
        }
        objects.set_transforms(commands, &places, |at| spot(at, 0.0))?;
        objects.upload(commands, &pool)
    })?;
    let vertex = shader!("shaders/indirect.vert").include(indirect::GLSL);
    let pipeline = Pipeline::graphics(vertex, shader!("shaders/white.frag"))
        .vertex::<Vec3>()
        .instance::<Instance>()
        .build(gpu, screen.layout)?;
    let camera = perspective(1.0, 16.0 / 9.0, 0.1, side);
    screen.frames(|frame| {
        if !draws {
            let time = frame.time();
            objects.set_transforms(frame, &places, |at| spot(at, time))?;
        }
        culler.cull(frame, &objects, &View::new(camera), Phase::Frustum)?;
        frame.render(Vec4::W, |pass| {
            culler.draw(pass, &objects, &pool, |pass, _| {
                pass.bind(&pipeline).push(&camera);
                Ok(draws)
            })
        })
    })
}
