//! Resting meshes on the GPU, all in one buffer.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use offset_allocator::{Allocation, Allocator};
use vck::prelude::*;

use crate::models::Primitive;

/// Ranges of meshes that have been dropped.
type Released = Arc<Mutex<Vec<Allocation>>>;

/// A primitive that a [`Deformer`](super::Deformer) holds, for any number of instances. Dropping it
/// frees its room.
///
/// It is stored as planes of one 16-byte cell a vertex: positions and normals, each with two joints
/// in `w`, then tangents and joint weights, then `target_planes` planes for each morph target.
pub struct RestMesh {
    pub(super) vertices: u32,
    /// How many joints it needs, or 0 if it has no skin.
    pub(super) joints: usize,
    pub(super) targets: usize,
    /// 1 for positions, 2 with normals, and 3 with tangents too.
    pub(super) target_planes: u32,
    allocation: Allocation,
    released: Released,
}

impl RestMesh {
    /// How many vertices a job writes.
    pub fn vertices(&self) -> u32 {
        self.vertices
    }

    pub(super) fn first_cell(&self) -> u32 {
        self.allocation.offset
    }

    pub(super) fn target_cell(&self, target: usize) -> u32 {
        self.first_cell() + (4 + target as u32 * self.target_planes) * self.vertices
    }
}

impl Drop for RestMesh {
    fn drop(&mut self) {
        self.released.lock().unwrap_or_else(PoisonError::into_inner).push(self.allocation);
    }
}

pub(super) struct Store {
    gpu: Gpu,
    pub cells: Buffer<UVec4>,
    /// Covers the most that the buffer may grow to.
    allocator: Allocator,
    most: usize,
    released: Released,
}

const USAGE: vk::BufferUsageFlags = vk::BufferUsageFlags::STORAGE_BUFFER;

impl Store {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let most = gpu.limits().max_storage_buffer_range / size_of::<UVec4>() as u32;
        Ok(Self {
            gpu: gpu.clone(),
            cells: Buffer::zeroed(gpu, USAGE, 0)?,
            allocator: Allocator::new(most),
            most: most as usize,
            released: Released::default(),
        })
    }

    pub fn holds(&self, mesh: &RestMesh) -> bool {
        Arc::ptr_eq(&self.released, &mesh.released)
    }

    /// Lets new meshes take the room of dropped ones. An upload runs before the frame that is being
    /// recorded, so this must wait until no job of that frame can name them.
    pub fn reclaim(&mut self) {
        let mut released = self.released.lock().unwrap_or_else(PoisonError::into_inner);
        released.drain(..).for_each(|allocation| self.allocator.free(allocation));
    }

    pub fn add(&mut self, primitive: &Primitive) -> Result<RestMesh> {
        check(primitive)?;
        let (vertices, targets) = (primitive.positions.len(), &primitive.targets);
        let turns =
            !primitive.tangents.is_empty() && targets.iter().any(|it| !it.tangents.is_empty());
        let bends = targets.iter().any(|target| !target.normals.is_empty());
        let target_planes = if turns { 3 } else { 1 + usize::from(bends) };
        let count = vertices * (4 + targets.len() * target_planes);
        let allocation = (count <= self.most).then(|| self.allocator.allocate(count as u32));
        let allocation = allocation.flatten().with_context(|| {
            let (wanted, most) = (count >> 16, self.most >> 16);
            format!("no room for a resting mesh of {wanted} MiB; this GPU binds {most} MiB in all")
        })?;
        let last_joint = primitive.joints.as_flattened().iter().max();
        let mesh = RestMesh {
            vertices: vertices as u32,
            joints: last_joint.map_or(0, |&last| usize::from(last) + 1),
            targets: targets.len(),
            target_planes: target_planes as u32,
            allocation,
            released: self.released.clone(),
        };
        let first = allocation.offset as usize;
        self.reserve(first + count)?;
        self.cells.write(first, &cells(primitive, target_planes))?;
        Ok(mesh)
    }

    fn reserve(&mut self, count: usize) -> Result<()> {
        if count > self.cells.len() {
            let grown = count.max(2 * self.cells.len()).min(self.most);
            let grown = Buffer::zeroed(&self.gpu, USAGE, grown)?.named("resting meshes");
            let mut commands = self.gpu.commands()?;
            commands.copy_buffer(&self.cells, &grown)?;
            commands.submit()?;
            self.cells = grown;
        }
        Ok(())
    }
}

fn check(primitive: &Primitive) -> Result<()> {
    let Primitive { positions, normals, tangents, joints, weights, targets, .. } = primitive;
    ensure!(!positions.is_empty(), "the primitive has no vertices");
    ensure!(joints.len() == weights.len(), "the primitive's joints and weights differ in length");
    let moves =
        targets.iter().flat_map(|it| [&it.positions, &it.normals, &it.tangents]).map(Vec::len);
    let mut lengths = moves.chain([normals.len(), tangents.len(), joints.len()]);
    ensure!(
        lengths.all(|length| length == 0 || length == positions.len()),
        "each of the primitive's attributes must be empty, or as long as its positions"
    );
    Ok(())
}

fn cells(primitive: &Primitive, target_planes: usize) -> Vec<UVec4> {
    fn get<T: Copy + Default>(values: &[T], vertex: usize) -> T {
        values.get(vertex).copied().unwrap_or_default()
    }
    let bits = |value: Vec4| UVec4::from(value.to_array().map(f32::to_bits));
    let with_joints = |value: Vec3, vertex: usize, first: usize| {
        let joints = get(&primitive.joints, vertex).map(u32::from);
        bits(value.extend(0.0)).with_w(joints[first] | joints[first + 1] << 16)
    };
    let normal = |vertex: usize| get(&primitive.normals, vertex).normalize_or(Vec3::Y);
    let tangent = |vertex: usize| match primitive.tangents.get(vertex) {
        Some(&tangent) => tangent,
        None => normal(vertex).any_orthonormal_vector().extend(1.0),
    };
    let (vertices, mut cells) = (0..primitive.positions.len(), Vec::new());
    cells.extend(vertices.clone().map(|at| with_joints(primitive.positions[at], at, 0)));
    cells.extend(vertices.clone().map(|at| with_joints(normal(at), at, 2)));
    cells.extend(vertices.clone().map(|at| bits(tangent(at))));
    cells.extend(vertices.clone().map(|at| bits(get(&primitive.weights, at))));
    for target in &primitive.targets {
        for moves in &[&target.positions, &target.normals, &target.tangents][..target_planes] {
            cells.extend(vertices.clone().map(|at| bits(get(moves, at).extend(0.0))));
        }
    }
    cells
}
