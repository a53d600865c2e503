//! Primitives: their indices, attributes and morph targets.

use anyhow::{Context, Result, bail, ensure};
use vck::glam::{Vec2, Vec3, Vec4};

use super::{
    super::{
        Material, Mesh, MorphTarget, Primitive, Topology,
        job::GEOMETRY,
        limits,
        surface::{self, unit},
    },
    Document,
    accessor::Accessor,
    each, json,
};

pub fn read(
    document: &Document<'_>,
    materials: &[Material],
    uv_sets: &[[usize; 2]],
) -> Result<Vec<Mesh>> {
    let root = document.root;
    let corners = |json: &json::Primitive| {
        let accessor = json.indices.or(json.attributes.get("POSITION").copied());
        accessor.and_then(|index| root.accessors.get(index.0)).map_or(0, |it| it.count.0 as u64)
    };
    let total: u64 = root.meshes.iter().flat_map(|mesh| &mesh.primitives).map(corners).sum();
    limits::check(total, limits::ELEMENTS, "indices")?;

    each(&root.meshes, "mesh", |_, mesh| {
        let primitives = each(&mesh.primitives, "primitive", |_, json| {
            let material = match json.material {
                Some(index) => index.within(&root.materials, "material")?,
                None => root.materials.len(),
            };
            let mut primitive =
                Primitive { material, ..primitive(document, json, uv_sets[material])? };
            surface::complete(document.job, &mut primitive, &materials[material])?;
            document.job.advance(GEOMETRY * corners(json) as f64 / total.max(1) as f64)?;
            Ok(primitive)
        })?;
        let primitives = primitives.into_iter().filter(|it| !it.indices.is_empty()).collect();
        Ok(Mesh { name: mesh.name.clone(), primitives })
    })
}

fn primitive(
    document: &Document<'_>,
    json: &json::Primitive,
    uv_sets: [usize; 2],
) -> Result<Primitive> {
    let Some(&position) = json.attributes.get("POSITION") else {
        document.job.warn("a primitive with no positions is left out");
        return Ok(Primitive::default());
    };
    let count = document.accessor(position)?.count;
    let indices = match json.indices {
        Some(index) => document.accessor(index)?.integers(|[index]| index)?,
        None => (0..count as u32).collect(),
    };
    if let Some(index) = indices.iter().max().filter(|&&index| index as usize >= count) {
        bail!("index {index} is out of range: there are {count} vertices");
    }
    let (topology, mut indices) = list(json.mode.map_or(4, |mode| mode.0), indices)?;
    let used = compact(&mut indices, count);

    let vertices = Vertices { document, count, used: used.as_deref() };
    let attributes = &json.attributes;
    let positions = vertices.get(attributes, "POSITION", |it| it.finite())?;
    let [first, second] = uv_sets.map(|set| {
        vertices.get(attributes, &format!("TEXCOORD_{set}"), |it| it.map(Vec2::from_array))
    });
    let tangent = |[x, y, z, w]: [f32; 4]| unit(Vec3::new(x, y, z)).extend(w.signum());
    let (joints, weights) = vertices.influences(attributes)?;
    let targets = each(&json.targets, "morph target", |_, target| {
        let [positions, normals, tangents] = ["POSITION", "NORMAL", "TANGENT"]
            .map(|name| vertices.get(target, name, |it| it.map(Vec3::from_array)));
        Ok(MorphTarget { positions: positions?, normals: normals?, tangents: tangents? })
    })?;
    Ok(Primitive {
        topology,
        indices,
        positions: positions.into_iter().map(Vec3::from_array).collect(),
        normals: vertices
            .get(attributes, "NORMAL", |it| it.map(|it| unit(Vec3::from_array(it))))?,
        tangents: vertices.get(attributes, "TANGENT", |it| it.map(tangent))?,
        uvs: [first?, second?],
        colors: vertices.get(attributes, "COLOR_0", colors)?,
        joints,
        weights,
        targets,
        ..Primitive::default()
    })
}

fn colors(mut accessor: Accessor<'_>) -> Result<Vec<Vec4>> {
    // Integer colours can only be fractions, though files forget to say so.
    accessor.normalized = true;
    match accessor.width {
        3 => accessor.map(|rgb| Vec3::from_array(rgb).extend(1.0)),
        _ => accessor.map(Vec4::from_array),
    }
}

/// Turns the indices of any mode into a list, dropping those that complete nothing.
fn list(mode: usize, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
    let count = indices.len();
    Ok(match mode {
        0 => (Topology::Points, indices),
        1 => {
            indices.truncate(count - count % 2);
            (Topology::Lines, indices)
        }
        2 | 3 => {
            if mode == 2 && count > 1 {
                indices.push(indices[0]);
            }
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        4 => {
            indices.truncate(count - count % 3);
            (Topology::Triangles, indices)
        }
        5 | 6 => {
            let corners = |at: usize| match mode {
                5 => [at, at + 1 + at % 2, at + 2 - at % 2],
                _ => [at + 1, at + 2, 0],
            };
            let corners = (0..count.saturating_sub(2)).flat_map(corners);
            (Topology::Triangles, corners.map(|corner| indices[corner]).collect())
        }
        _ => bail!("{mode} is not a primitive mode"),
    })
}

/// Renumbers the indices to leave out unused vertices, and gives the used ones unless that is all.
///
/// Many primitives may each use a little of one large accessor, so the time must follow the number
/// of indices and not `count`.
fn compact(indices: &mut [u32], count: usize) -> Option<Vec<u32>> {
    if count > 4 * indices.len() {
        let mut used = indices.to_vec();
        used.sort_unstable();
        used.dedup();
        indices.iter_mut().for_each(|index| *index = used.partition_point(|it| it < index) as u32);
        return Some(used);
    }
    let mut seen = vec![false; count];
    indices.iter().for_each(|&index| seen[index as usize] = true);
    if !seen.contains(&false) {
        return None;
    }
    let used: Vec<u32> = (0..count as u32).filter(|&vertex| seen[vertex as usize]).collect();
    let mut ranks = vec![0; count];
    (0..).zip(&used).for_each(|(rank, &vertex)| ranks[vertex as usize] = rank);
    indices.iter_mut().for_each(|index| *index = ranks[*index as usize]);
    Some(used)
}

/// The vertices of one primitive.
struct Vertices<'a> {
    document: &'a Document<'a>,
    count: usize,
    used: Option<&'a [u32]>,
}

impl<'a> Vertices<'a> {
    /// An attribute, or nothing if there is none of this name.
    fn get<T>(
        &self,
        attributes: &json::Attributes,
        name: &str,
        read: impl FnOnce(Accessor<'a>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        let values = self.document.accessor(index).and_then(|accessor| {
            let (found, count) = (accessor.count, self.count);
            ensure!(found == count, "it has {found} elements for {count} vertices");
            read(accessor.only(self.used))
        });
        values.with_context(|| name.to_owned())
    }

    /// The four strongest joints of each vertex, and their weights.
    fn influences(&self, attributes: &json::Attributes) -> Result<(Vec<[u16; 4]>, Vec<Vec4>)> {
        let set = |set: usize| -> Result<_> {
            let narrow =
                |joints: [u32; 4]| joints.map(|joint| joint.try_into().unwrap_or(u16::MAX));
            let joints =
                self.get(attributes, &format!("JOINTS_{set}"), |it| it.integers(narrow))?;
            let weights = self.get(attributes, &format!("WEIGHTS_{set}"), |it| {
                it.map(|weights| Vec4::from_array(weights).max(Vec4::ZERO))
            })?;
            ensure!(joints.len() == weights.len(), "JOINTS_{set} and WEIGHTS_{set} go together");
            Ok((joints, weights))
        };
        let (mut joints, mut weights) = set(0)?;
        for more in (1..).map(set) {
            let (more_joints, more_weights) = more?;
            if more_joints.is_empty() {
                break;
            }
            self.document.job.warn("only the four strongest joints of each vertex are kept");
            let more = more_joints.iter().zip(&more_weights);
            for ((joints, weights), more) in joints.iter_mut().zip(&mut weights).zip(more) {
                for (&joint, weight) in more.0.iter().zip(more.1.to_array()) {
                    let weakest = weights.min_position();
                    if weight > weights[weakest] {
                        (joints[weakest], weights[weakest]) = (joint, weight);
                    }
                }
            }
        }
        for (joints, weights) in joints.iter_mut().zip(&mut weights) {
            let sum = weights.element_sum();
            *weights = if sum.is_normal() { *weights / sum } else { Vec4::X };
            // A joint with no weight is often junk, such as 255.
            (0..4).filter(|&at| weights[at] == 0.0).for_each(|at| joints[at] = 0);
        }
        Ok((joints, weights))
    }
}
