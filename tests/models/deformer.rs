//! Deformation on the GPU, against the same sums on the CPU.

use anyhow::Result;
use fastrand::Rng;
use vck::{glam::Vec2Swizzles, prelude::*};
use vck_cookbook::{
    animation::{Deformer, Job, PosedBounds},
    models::{MorphTarget, Primitive},
};
use vck_harness::{Runner, assert_error};

use crate::make::assert_near;

fn vector(random: &mut Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

/// A mesh with 5 joints if `skinned`, and 3 targets that each move `planes` kinds of attribute.
fn mesh(random: &mut Rng, count: usize, skinned: bool, planes: usize) -> Primitive {
    let mut mesh = Primitive::default();
    for _ in 0..count {
        let normal = vector(random).normalize();
        mesh.positions.push(vector(random));
        mesh.normals.push(normal);
        mesh.tangents.push(normal.any_orthonormal_vector().extend(if random.bool() {
            1.0
        } else {
            -1.0
        }));
        if skinned {
            let weights = vector(random).abs().extend(random.f32());
            mesh.joints.push([(); 4].map(|()| random.u16(..5)));
            mesh.weights.push(weights / weights.element_sum());
        }
    }
    for _ in 0..3 {
        let [positions, normals, tangents] = [0, 1, 2].map(|plane| {
            (0..count * usize::from(plane < planes)).map(|_| vector(random) * 0.2).collect()
        });
        mesh.targets.push(MorphTarget { positions, normals, tangents });
    }
    mesh
}

fn joints(random: &mut Rng, mirror: f32) -> [Mat4; 5] {
    let turn = Quat::from_scaled_axis(vector(random) * 2.0);
    [(); 5].map(|()| {
        let scale = (vector(random) * 0.5 + 1.0) * vec3(mirror, 1.0, 1.0);
        Mat4::from_scale_rotation_translation(
            scale,
            turn * Quat::from_scaled_axis(vector(random) * 0.4),
            vector(random),
        )
    })
}

fn unpack(word: u32) -> Vec3 {
    let point = vec2(f32::from(word as i16), f32::from((word >> 16) as i16)) / 32_767.0;
    let z = 1.0 - point.abs().element_sum();
    (if z < 0.0 { (1.0 - point.yx().abs()) * point.signum() } else { point }).extend(z).normalize()
}

struct Pool {
    positions: Buffer<Vec3>,
    frames: Buffer<[u32; 2]>,
}

impl Pool {
    fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER;
        Ok(Self {
            positions: Buffer::zeroed(gpu, usage, len)?,
            frames: Buffer::zeroed(gpu, usage, len)?,
        })
    }

    fn run(&self, gpu: &Gpu, deformer: &mut Deformer, jobs: &[Job<'_>]) -> Result<()> {
        gpu.run(|commands| {
            deformer.run(commands, jobs.iter().copied(), &self.positions, &self.frames)
        })
    }
}

fn assert_posed(mesh: &Primitive, job: &Job<'_>, positions: &[Vec3], frames: &[[u32; 2]]) {
    let bounds = PosedBounds::new(mesh);
    for vertex in 0..mesh.positions.len() {
        let moved = |moves: fn(&MorphTarget) -> &[Vec3]| -> Vec3 {
            mesh.targets
                .iter()
                .zip(job.weights)
                .filter_map(|(it, by)| Some(moves(it).get(vertex)? * by))
                .sum()
        };
        let skin = match mesh.joints.get(vertex).filter(|_| !job.joints.is_empty()) {
            Some(held) => {
                (0..4).map(|at| job.joints[usize::from(held[at])] * mesh.weights[vertex][at]).sum()
            }
            None => Mat4::IDENTITY,
        };
        let normal = Mat3::from_mat4(skin).inverse().transpose()
            * (mesh.normals[vertex] + moved(|it| &it.normals));
        let tangent =
            skin.transform_vector3(mesh.tangents[vertex].truncate() + moved(|it| &it.tangents));
        let at = job.first_vertex as usize + vertex;
        assert_near(positions[at], mesh.posed_position(vertex, job.joints, job.weights));
        let outer = bounds.posed(job.joints, job.weights);
        assert_near(positions[at].clamp(outer.min, outer.max), positions[at]);
        assert!(unpack(frames[at][0]).abs_diff_eq(normal.normalize(), 3e-4));
        assert!(unpack(frames[at][1]).abs_diff_eq(tangent.normalize(), 3e-4));
        assert_eq!(frames[at][1] & 1 == 1, mesh.tangents[vertex].w * skin.determinant() < 0.0);
    }
}

#[test]
fn many_jobs_match_the_cpu_and_touch_nothing_between_them() -> Result<()> {
    let (gpu, mut random) = (vck_harness::gpu()?, Rng::with_seed(6));
    let mut deformer = Deformer::new(&gpu)?;
    let kinds = [(1, true, 0), (64, true, 3), (65, false, 2), (200, true, 1)];
    let meshes = kinds.map(|(count, skinned, planes)| mesh(&mut random, count, skinned, planes));
    let rests: Vec<_> = meshes.iter().map(|mesh| deformer.add(mesh)).collect::<Result<_>>()?;
    let pool = Pool::new(&gpu, 30 * 201)?;
    for count in [3, 30] {
        let poses = [1.0, -1.0, 1.0].map(|mirror| joints(&mut random, mirror));
        let job = |at: usize| Job {
            mesh: &rests[at % 4],
            joints: if at % 7 == 5 { &[] } else { &poses[at / 2 % 3] },
            weights: [&[0.5, 0.0, -1.0][..], &[], &[1.0], &[0.1, 0.2, 0.3, 9.0]][at / 3 % 4],
            first_vertex: (29 - at as u32) * 201,
        };
        let jobs: Vec<Job<'_>> = (0..count).map(job).collect();
        pool.run(&gpu, &mut deformer, &jobs)?;
        let (positions, frames) = (pool.positions.read()?, pool.frames.read()?);
        for (at, job) in jobs.iter().enumerate() {
            assert_posed(&meshes[at % 4], job, &positions, &frames);
            let past = (job.first_vertex + job.mesh.vertices()) as usize;
            assert_eq!((positions[past], frames[past]), (Vec3::ZERO, [0, 0]));
        }
    }
    Ok(())
}

#[test]
fn frames_are_packed_bit_for_bit_past_one_row_of_workgroups() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (mut deformer, count) = (Deformer::new(&gpu)?, 33_001);
    let (positions, normals, tangents) =
        (vec![Vec3::ONE], vec![Vec3::NEG_Z], vec![vec4(0.0, 1.0, 0.0, -1.0)]);
    let mesh =
        &deformer.add(&Primitive { positions, normals, tangents, ..Primitive::default() })?;
    let jobs: Vec<_> = (0..count)
        .map(|first_vertex| Job { mesh, joints: &[], weights: &[], first_vertex })
        .collect();
    let pool = Pool::new(&gpu, count as usize)?;
    pool.run(&gpu, &mut deformer, &jobs)?;
    assert!(pool.frames.read()?.iter().all(|&frame| frame == [0x7fff_7fff, 0x7fff_0001]));
    Ok(())
}

#[test]
fn dropped_meshes_give_their_room_back_but_not_within_a_frame() -> Result<()> {
    let (gpu, mut random) = (vck_harness::gpu()?, Rng::with_seed(7));
    let (mut deformer, pool) = (Deformer::new(&gpu)?, Pool::new(&gpu, 100)?);
    for _ in 0..20 {
        let [old, new] = [(); 2].map(|()| mesh(&mut random, 100, false, 0));
        let (rest, mut commands) = (deformer.add(&old)?, gpu.commands()?);
        let job = Job { mesh: &rest, joints: &[], weights: &[], first_vertex: 0 };
        deformer.run(&mut commands, [job], &pool.positions, &pool.frames)?;
        drop(rest);
        deformer.add(&new)?;
        commands.submit()?;
        assert_eq!(pool.positions.read()?, old.positions);
    }
    assert!(deformer.rest_bytes() <= 8 * 100 * 7 * 16, "{}", deformer.rest_bytes());
    Ok(())
}

#[test]
fn misuse_is_an_error() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let (mut deformer, pool) = (Deformer::new(&gpu)?, Pool::new(&gpu, 50)?);
    let mut primitive = mesh(&mut Rng::with_seed(8), 50, true, 1);
    let job = Job { mesh: &deformer.add(&primitive)?, joints: &[], weights: &[], first_vertex: 0 };
    pool.run(&gpu, &mut deformer, &[])?;
    assert_error(
        pool.run(&gpu, &mut deformer, &[job, Job { first_vertex: 1, ..job }]),
        &["job 1", "51", "50"],
    );
    assert_error(
        pool.run(&gpu, &mut deformer, &[Job { joints: &[Mat4::IDENTITY], ..job }]),
        &["needs 5 joints"],
    );
    assert_error(pool.run(&gpu, &mut Deformer::new(&gpu)?, &[job]), &["another deformer"]);
    primitive.normals.pop();
    assert_error(deformer.add(&primitive), &["as long as its positions"]);
    Ok(())
}

#[test]
fn the_example_draws_a_moving_crowd() -> Result<()> {
    vck_harness::golden(
        "animation",
        &Runner::example("animation")?.frames(30).args(["--count", "6"]).run()?.picture,
    )
}
