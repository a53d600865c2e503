//! Drawing terrain.

use std::{f32::consts::PI, sync::Arc};

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::{
    lights::Light,
    picking::Ray,
    scene::{CastsShadows, Transform},
    terrain::{self, Heightmap, Layer, Pattern, Terrain, TerrainMesh},
};
use vck_harness::assert_error;

use crate::{
    queries::rough,
    stage::{Stage, assert_color, color, unlit},
};

const SIZE: UVec2 = uvec2(160, 120);

/// Draws the depth of a terrain with the kit alone, without its back faces.
struct Survey {
    gpu: Gpu,
    mesh: TerrainMesh,
    pipeline: Pipeline,
    target: Target,
}

impl Survey {
    fn new(terrain: &Terrain) -> Result<Self> {
        let gpu = vck_harness::gpu()?;
        let target = Target::new(
            &gpu,
            SIZE,
            TargetLayout::new([vk::Format::R32_SFLOAT]).depth(gpu.depth_format()),
        )?;
        let depth = "#version 460\nlayout(location = 0) in vec3 at; layout(location = 0) out float z; void main() { z = gl_FragCoord.z; }";
        let pipeline =
            TerrainMesh::inputs(Pipeline::graphics(terrain::VERTEX, Shader::new("z.frag", depth)))
                .depth(vk::CompareOp::GREATER, true)
                .cull(vk::CullModeFlags::BACK)
                .build(&gpu, target.layout())?;
        Ok(Self { mesh: TerrainMesh::new(&gpu, terrain)?, gpu, pipeline, target })
    }

    /// The point drawn at each pixel, and the number of triangles.
    fn points(&self, view_projection: Mat4) -> Result<(Vec<Option<Vec3>>, usize)> {
        let mut triangles = 0;
        let info = self.target.pass("survey", Vec4::ZERO).depth(self.target.depth().unwrap(), 0.0);
        self.gpu.run(|commands| {
            commands.pass(info, |pass| {
                self.mesh
                    .draw(pass.bind(&self.pipeline), view_projection)
                    .map(|count| triangles = count)
            })
        })?;
        let inverse = view_projection.inverse();
        let point = |(index, depth): (u32, f32)| {
            let clip = pixel(index) / SIZE.as_vec2() * 2.0 - 1.0;
            (depth > 0.0).then(|| inverse.project_point3(clip.extend(depth)))
        };
        Ok(((0..).zip(self.target.color().read::<f32>()?).map(point).collect(), triangles))
    }

    /// The heights over all but the rim of a terrain of 40 by 30, as a camera at `eye` has them.
    fn map(&mut self, eye: Vec3) -> Result<Vec<f32>> {
        self.mesh.place(Mat4::IDENTITY, eye)?;
        let above = look_at(Vec3::Y * 5.0, Vec3::ZERO, Vec3::NEG_Z);
        let (points, _) =
            self.points(orthographic(-19.99, 19.99, -14.99, 14.99, 10.0, 0.0) * above)?;
        Ok(points.iter().map(|point| point.expect("no hole").y).collect())
    }
}

fn pixel(index: u32) -> Vec2 {
    uvec2(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5
}

#[test]
fn queries_agree_with_the_drawn_depth() -> Result<()> {
    let terrain = rough(uvec2(45, 30), 1.0)?;
    let mut survey = Survey::new(&terrain)?;
    let model = Mat4::from_scale_rotation_translation(
        vec3(-1.5, 2.0, 1.0),
        Quat::from_rotation_y(0.4),
        Vec3::X,
    );
    let eye = vec3(2.0, 25.0, 12.0);
    let (view, projection) =
        (look_at(eye, Vec3::ZERO, Vec3::Y), perspective_reversed(0.6, 1.3, 1.0, 100.0));
    survey.mesh.place(model, eye)?;
    let (points, _) = survey.points(projection * view)?;
    let mut off_the_ray = 0;
    for (index, point) in (0..).zip(points).step_by(7) {
        let point = model.inverse().transform_point3(point.expect("the ground fills the view"));
        assert!((terrain.height_at(point.x, point.z).unwrap() - point.y).abs() < 0.02, "{point}");
        let ray =
            Ray::from_cursor(pixel(index), SIZE, view, projection).transformed(model.inverse());
        off_the_ray += u32::from(
            ray.at(terrain.hit(ray.origin, ray.direction).unwrap()).distance(point) > 0.02,
        );
    }
    // A ray that grazes a ridge may pass on either side.
    assert!(off_the_ray < 10, "{off_the_ray}");
    Ok(())
}

#[test]
fn levels_meet_without_cracks() -> Result<()> {
    let terrain = Terrain { detail: 0.6, ..rough(uvec2(700, 411), 0.05)? };
    let mut survey = Survey::new(&terrain)?;
    // Seen aslant from another place, where a step between levels would show the background.
    for (eye, from) in [
        (vec3(-9.0, 0.1, 3.0), Vec3::X),
        (vec3(3.0, 2.0, -8.0), Vec3::Z),
        (Vec3::ZERO, Vec3::NEG_X),
    ] {
        survey.mesh.place(Mat4::IDENTITY, eye)?;
        let view = look_at(from * 20.0 + Vec3::Y * 12.0, Vec3::ZERO, Vec3::Y);
        let (points, _) = survey.points(orthographic(-14.0, 14.0, -7.0, 7.0, 60.0, 0.0) * view)?;
        assert_eq!(points.iter().filter(|point| point.is_none()).count(), 0);
    }
    Ok(())
}

#[test]
fn the_surface_changes_smoothly_as_the_eye_moves() -> Result<()> {
    let terrain = Terrain { detail: 0.6, ..rough(uvec2(300, 200), 1.0)? };
    let mut survey = Survey::new(&terrain)?;
    let triangles =
        |survey: &Survey| survey.points(Mat4::from_scale(Vec3::splat(0.01))).map(|it| it.1);
    let mut count = |x: f32| {
        survey.mesh.place(Mat4::IDENTITY, vec3(x, 0.5, 1.0)).and_then(|()| triangles(&survey))
    };
    // Closes in on a place where chunks split.
    let (mut before, mut after) = (-15.0, 0.0);
    let first = count(before)?;
    assert_ne!(first, count(after)?);
    while after - before > 1e-4 {
        let middle = f32::midpoint(before, after);
        *(if count(middle)? == first { &mut before } else { &mut after }) = middle;
    }
    let [start, before, after] =
        [-15.0, before, after].map(|x| survey.map(vec3(x, 0.5, 1.0)).unwrap());
    let jump =
        |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(jump(&before, &after) < 0.02, "{}", jump(&before, &after));
    assert!(jump(&start, &survey.map(Vec3::X * 15.0)?) > 0.5);
    Ok(())
}

#[test]
fn triangles_grow_far_more_slowly_than_samples_and_are_culled() -> Result<()> {
    let mut survey = Survey::new(&rough(uvec2(2, 2), 0.1)?)?;
    let mut count = |side: u32, towards: Vec3| {
        let eye = vec3(0.0, 0.3, 10.0);
        survey.mesh.update(&rough(UVec2::splat(side), 0.1)?)?;
        survey.mesh.place(Mat4::IDENTITY, eye)?;
        let view = look_at(eye, eye + towards, vec3(0.01, 1.0, 0.0));
        survey.points(perspective_reversed(1.0, 1.8, 0.1, 100.0) * view).map(|it| it.1)
    };
    let (small, large) = (count(257, Vec3::NEG_Z)?, count(1025, Vec3::NEG_Z)?);
    assert!(small < large && large < 3 * small && large < 200_000, "{small}, {large}");
    assert_eq!(count(257, Vec3::Y)?, 0);
    Ok(())
}

#[test]
fn layers_follow_height_and_slope_and_edits_show() -> Result<()> {
    let mut stage = Stage::new(SIZE, 1)?;
    stage.scene.environment.ambient = Vec3::ONE;
    // Low, then a slope of 45°, then high.
    let map = Heightmap::from_fn(uvec2(65, 65), |uv| (uv.x * 4.0 - 1.5).clamp(0.0, 1.0))?;
    let plain = |color: Vec3| Layer::new(color, Pattern::Plain);
    let picture = Some(Arc::new(Picture::from_fn(uvec2(5, 3), |_| [0, 0, 255, 255])));
    let layers = vec![
        plain(Vec3::X),
        Layer { heights: 8.0..f32::INFINITY, picture, ..plain(Vec3::ONE) },
        Layer { slopes: 0.5..1.0, ..plain(Vec3::Y) },
    ];
    let terrain = Terrain { layers, ..Terrain::new(map, vec3(40.0, 10.0, 40.0)) };
    let entity = stage.scene.spawn(Transform::IDENTITY, (terrain,));
    stage.look(vec3(0.0, 45.0, 1.0), Vec3::ZERO);
    let [low, slope, high] =
        [vec3(-17.0, 0.0, 0.0), Vec3::Y * 5.0, vec3(17.0, 10.0, 0.0)].map(|it| stage.at(it));
    let picture = stage.picture()?;
    for (at, expected) in [(low, Vec3::X), (slope, Vec3::Y), (high, Vec3::Z)] {
        // A matt surface still reflects 4% of every colour.
        assert_color(&picture, at, expected.max(Vec3::splat(0.04)), 0.03);
    }

    stage.scene.get_mut::<Terrain>(entity).unwrap().layers.truncate(1);
    assert_color(&stage.picture()?, high, vec3(1.0, 0.04, 0.04), 0.03);
    stage.scene.get_mut::<Terrain>(entity).unwrap().layers.clear();
    assert_error(stage.step(), &["terrain", "1 to 8 layers"]);
    stage.scene.despawn(entity);
    assert_color(&stage.picture()?, high, Vec3::ZERO, 0.0);
    Ok(())
}

#[test]
fn it_casts_and_receives_shadows_and_is_picked() -> Result<()> {
    let mut stage = Stage::new(SIZE, 4)?;
    (stage.scene.environment.shadows.size, stage.scene.environment.shadows.distance) = (512, 60.0);
    let map = Heightmap::from_fn(uvec2(41, 41), |uv| f32::from((uv.x - 0.25).abs() < 0.03))?;
    let layers = vec![Layer::new(Vec3::ONE, Pattern::Plain)];
    let terrain = Terrain { layers, ..Terrain::new(map, vec3(40.0, 8.0, 40.0)) };
    let entity = stage.scene.spawn(Transform::at(Vec3::Y), (terrain,));
    stage.spawn(Transform::at(vec3(6.0, 7.0, 0.0)), &shapes::cube(3.0), &unlit(Vec3::X))?;
    let sun = Transform::IDENTITY.looking_at(vec3(1.0, -1.0, 0.0));
    stage.scene.spawn(sun, (Light::directional(Vec3::ONE, PI), CastsShadows));
    stage.look(vec3(0.0, 36.0, 1.0), Vec3::ZERO);

    let [by_wall, open, by_cube] = [-4.0, 2.0, 12.0].map(|x| stage.at(vec3(x, 1.0, 0.0)));
    let picture = stage.picture()?;
    assert_color(&picture, open, Vec3::splat(0.5f32.sqrt()), 0.04);
    assert_color(&picture, by_wall, Vec3::ZERO, 0.0);
    assert_color(&picture, by_cube, Vec3::ZERO, 0.0);
    stage.scene.get_mut::<Terrain>(entity).unwrap().casts_shadows = false;
    assert!(color(&stage.picture()?, by_wall).x > 0.6);

    let pick = stage.pick(vec3(2.0, 1.0, 0.0))?;
    assert_eq!(pick.entity, Some(entity));
    assert!(pick.position.unwrap().distance(vec3(2.0, 1.0, 0.0)) < 0.4, "{pick:?}");
    Ok(())
}
