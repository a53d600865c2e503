//! Blended objects, which the CPU culls and draws from far to near.

use anyhow::Result;
use rayon::prelude::*;
use vck::prelude::*;

use super::{Stage, extract::Extracted};
use crate::{
    frustum_culling::{Aabb, Frustum},
    indirect::{Instance, Object},
};

struct Sorted<'a> {
    object: &'a Object,
    mirrored: bool,
    distance: f32,
}

/// Draws those whose boxes are `wanted`.
pub(super) fn draw(
    pass: &mut Pass<'_>,
    stage: &Stage<'_>,
    extracted: &Extracted,
    wanted: impl Fn(Aabb) -> bool + Sync,
) -> Result<()> {
    if extracted.blended.is_empty() {
        return Ok(());
    }
    let (view, scene, pool) = (stage.view(), stage.scene(), &extracted.pool);
    let frustum = Frustum::new(stage.view_projection());
    let objects: Vec<&Object> = extracted.blended.values().flatten().collect();
    let visible = objects.into_par_iter().with_min_len(2048).filter_map(|object| {
        let model = Mat4::from(scene.settled_transform(object.transform));
        let bounds = pool.place(object.mesh)?.bounds.transformed(model);
        let distance = -view.view.transform_point3(bounds.center()).z;
        (frustum.sees_box(bounds) && wanted(bounds)).then(|| Sorted {
            object,
            mirrored: model.determinant() < 0.0,
            distance,
        })
    });
    let mut sorted: Vec<Sorted<'_>> = visible.collect();
    // Stable, so that objects at one distance keep their order from frame to frame.
    sorted.par_sort_by(|a, b| b.distance.total_cmp(&a.distance));

    let instances = pass.scratch_with(sorted.len(), |instances| {
        for (instance, &Sorted { object, .. }) in instances.iter_mut().zip(&sorted) {
            *instance = Instance { transform: object.transform, material: object.material };
        }
    })?;
    pass.instances(instances);
    let mut first = 0;
    for group in sorted.chunk_by(|a, b| a.object.group == b.object.group) {
        extracted.bind(pass, stage, group[0].object.group)?;
        extracted.objects.bind(pass);
        pool.bind(pass);
        for run in group.chunk_by(|a, b| (a.object.mesh, a.mirrored) == (b.object.mesh, b.mirrored))
        {
            pass.front_face(if run[0].mirrored {
                vk::FrontFace::CLOCKWISE
            } else {
                vk::FrontFace::COUNTER_CLOCKWISE
            });
            pool.draw(pass, run[0].object.mesh, first..first + run.len() as u32);
            first += run.len() as u32;
        }
    }
    pass.front_face(vk::FrontFace::COUNTER_CLOCKWISE);
    Ok(())
}
