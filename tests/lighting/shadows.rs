use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::shadows::{self, ShadowFilter, ShadowSettings, Shadows, SpotShadow};
use vck_harness::{assert_error, gpu};

use crate::probe::{Probe, in_cube, in_view, is_orthographic, projections};

/// Boxes that cast shadows, drawn with a vertex that is only a position.
struct Stage {
    gpu: Gpu,
    shadows: Shadows,
    settings: ShadowSettings,
    caster: Pipeline,
    cube: Mesh<Corner>,
    probe: Probe,
    boxes: Vec<Mat4>,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Corner {
    corner: Vec3,
}

/// A box from its lowest and highest corners.
fn between(min: Vec3, max: Vec3) -> Mat4 {
    Mat4::from_translation(min.midpoint(max)) * Mat4::from_scale(max - min)
}

fn floor() -> Mat4 {
    between(vec3(-300.0, -1.0, -300.0), vec3(300.0, 0.0, 300.0))
}

fn standing() -> Mat4 {
    look_at(vec3(0.0, 2.0, 0.0), vec3(0.0, 0.0, -10.0), Vec3::Y)
}

impl Stage {
    fn new(boxes: &[Mat4]) -> Result<Self> {
        let gpu = gpu()?;
        let vertex = "#version 460
            layout(push_constant) uniform Push { mat4 to_clip; };
            layout(location = 0) in vec3 corner;
            void main() { gl_Position = to_clip * vec4(corner, 1.0); }";
        let caster = Pipeline::depth_only(Shader::new("caster.vert", vertex)).vertex::<Corner>();
        let caster = Shadows::caster(caster.cull(vk::CullModeFlags::BACK));
        let Geometry { vertices, indices } = shapes::cube(1.0);
        let vertices = vertices.iter().map(|it| Corner { corner: it.position }).collect();
        let body = "result.x = shadows_sun(a.xyz, b.xyz);
            for (int spot = 0; spot < 3; spot++) result[spot + 1] = shadows_spot(spot, a.xyz, b.xyz);";
        Ok(Self {
            shadows: Shadows::new(&gpu)?,
            settings: ShadowSettings { size: 512, spot_size: 512, ..ShadowSettings::default() },
            caster: caster.build(&gpu, Shadows::target_layout())?,
            cube: Mesh::new(&gpu, &Geometry { vertices, indices })?,
            probe: Probe::new(&gpu, shadows::GLSL, body)?,
            boxes: boxes.to_vec(),
            gpu,
        })
    }

    fn cast(
        &mut self,
        view: Mat4,
        projection: Mat4,
        sun: Option<Vec3>,
        spots: &[SpotShadow],
    ) -> Result<()> {
        self.shadows.update(&self.settings, view, projection, sun, spots)?;
        self.gpu.run(|commands| {
            self.shadows.render(commands, |pass, view| {
                pass.bind(&self.caster);
                for model in &self.boxes {
                    let radius = model.transform_vector3(Vec3::splat(0.5)).length();
                    if view.needs(model.w_axis.truncate(), radius) {
                        pass.push(&(view.view_projection * *model)).draw(&self.cube);
                    }
                }
            })
        })
    }

    /// The light of the sun and of three spots at points of the floor.
    fn on_floor(&self, points: impl IntoIterator<Item = Vec3>) -> Result<Vec<Vec4>> {
        let inputs: Vec<_> = points.into_iter().map(|at| [at.extend(1.0), Vec4::Y]).collect();
        self.probe.run(&inputs, |pass| self.shadows.bind(pass))
    }

    /// The X at which a light's shadow ends, along a line of the floor that starts in it.
    fn edge(&self, light: usize, start: Vec3, length: f32) -> Result<f32> {
        let step = length / 512.0;
        let lit = self.on_floor((0..512).map(|at| start + Vec3::X * (at as f32 + 0.5) * step))?;
        assert_eq!([lit[0][light], lit[511][light]], [0.0, 1.0], "from {start}");
        Ok(start.x + lit.iter().map(|it| (1.0 - it[light]) * step).sum::<f32>())
    }

    /// The width of a texel in one of the sun's maps.
    fn texel(&self, cascade: usize) -> f32 {
        let scale = self.shadows.views()[cascade].view_projection.row(0).truncate().length();
        2.0 / (scale * self.settings.size as f32)
    }
}

#[test]
fn an_edge_lies_where_geometry_puts_it_in_every_cascade_and_camera() -> Result<()> {
    // The wall is 2 high and ends at x = -1, so at this slope its shadow ends at x = 0.
    let mut stage =
        Stage::new(&[floor(), between(vec3(-9.0, 0.0, -200.0), vec3(-1.0, 2.0, 20.0))])?;
    for projection in projections() {
        stage.cast(standing(), projection, Some(vec3(1.0, -2.0, -0.3)), &[])?;
        let places = match is_orthographic(projection) {
            true => [(0, 5.0), (1, 45.0), (1, 50.0), (2, 55.0)],
            false => [(0, 5.0), (1, 15.0), (2, 40.0), (3, 100.0)],
        };
        for (cascade, away) in places {
            let texel = stage.texel(cascade);
            let edge = stage.edge(0, vec3(-4.0 * texel, 0.0, -away), 8.0 * texel)?;
            assert!(edge.abs() < 1.5 * texel, "{edge} at {away}, with texels of {texel}");
        }
    }
    Ok(())
}

#[test]
fn open_ground_has_no_acne_at_any_slope_or_filter() -> Result<()> {
    let (mut stage, mut random) = (Stage::new(&[floor()])?, fastrand::Rng::with_seed(1));
    let points: Vec<_> = (0..1024)
        .map(|_| {
            in_view(&mut random, standing(), projections()[0], 150.0).with_y(0.0) * random.f32()
        })
        .collect();
    for filter in [ShadowFilter::Sharp, ShadowFilter::Smooth, ShadowFilter::Soft] {
        stage.settings.filter = filter;
        for height in [100.0, 1.4, 0.5, 0.1] {
            let direction = vec3(1.0, -height, -1.0);
            let position = vec3(0.0, 0.0, -10.0) - direction.normalize() * 12.0;
            let spot = SpotShadow { position, direction, outer_angle: 0.8, range: f32::INFINITY };
            stage.cast(standing(), projections()[3], Some(direction), &[spot])?;
            let darkest = stage.on_floor(points.clone())?.into_iter().fold(Vec4::ONE, Vec4::min);
            assert!(darkest.min_element() > 0.98, "{darkest} with {filter:?} from {direction}");
        }
    }
    Ok(())
}

#[test]
fn a_shadow_touches_its_caster_at_default_settings() -> Result<()> {
    let mut stage = Stage::new(&[floor(), between(vec3(-0.1, 0.0, -6.0), vec3(0.0, 0.3, -4.0))])?;
    stage.settings = ShadowSettings::default();
    let direction = vec3(1.0, -0.7, 0.0);
    let position = vec3(0.0, 0.0, -5.0) - 4.0 * direction;
    let spot = SpotShadow { position, direction, outer_angle: 0.6, range: 20.0 };
    stage.cast(standing(), projections()[3], Some(direction), &[spot])?;
    let found = stage.on_floor([vec3(0.002, 0.0, -5.0), vec3(-0.11, 0.0, -5.0)])?;
    assert_eq!(
        [found[0].truncate().truncate(), found[1].truncate().truncate()],
        [Vec2::ZERO, Vec2::ONE]
    );
    Ok(())
}

#[test]
fn shadows_stay_still_as_the_camera_moves_and_turns() -> Result<()> {
    let turned = Mat4::from_rotation_translation(Quat::from_rotation_y(0.4), vec3(-0.5, 0.5, -4.5));
    let (mut stage, mut random) = (Stage::new(&[floor(), turned])?, fastrand::Rng::with_seed(2));
    let points: Vec<_> =
        (0..2048).map(|_| in_cube(&mut random).with_y(0.0) + vec3(0.0, 0.0, -5.0)).collect();
    let mut frames = Vec::new();
    for _ in 0..5 {
        let eye = vec3(0.0, 2.0, -0.5) + 0.3 * in_cube(&mut random);
        let view = look_at(eye, vec3(0.0, 0.0, -5.0) + 0.5 * in_cube(&mut random), Vec3::Y);
        stage.cast(view, projections()[3], Some(vec3(1.0, -1.5, -0.7)), &[])?;
        frames.push(stage.on_floor(points.clone())?);
    }
    assert!(frames[0].iter().filter(|it| (0.1..0.9).contains(&it.x)).count() > 50);
    for frame in &frames {
        let moved =
            frame.iter().zip(&frames[0]).map(|(a, b)| (a.x - b.x).abs()).fold(0.0, f32::max);
        assert!(moved < 0.02, "a point changed by {moved}");
    }
    Ok(())
}

#[test]
fn a_caster_far_behind_the_camera_and_the_map_still_casts() -> Result<()> {
    let (sun, spot) = (vec3(0.2, -1.0, -1.0), vec3(0.0, 0.0, -5.0));
    let mut stage = Stage::new(&[Mat4::from_translation(spot - sun * 2000.0)])?;
    stage.cast(standing(), projections()[0], Some(sun), &[])?;
    let found = stage.on_floor([spot, spot + Vec3::X])?;
    assert_eq!([found[0].x, found[1].x], [0.0, 1.0]);
    Ok(())
}

#[test]
fn cascades_blend_and_the_last_fades_out() -> Result<()> {
    let mut stage = Stage::new(&[floor(), between(vec3(-9.0, 3.0, -300.0), vec3(0.0, 3.1, 20.0))])?;
    let level = Mat4::from_translation(vec3(0.0, -1.0, 0.0));
    stage.cast(level, projections()[0], Some(Vec3::NEG_Y), &[])?;
    let far = stage.on_floor([130.0, 146.0, 149.9, 151.0].map(|away| vec3(-4.0, 0.0, -away)))?;
    assert!(
        far[0].x == 0.0 && (0.4..0.7).contains(&far[1].x) && far[2].x > 0.98 && far[3].x == 1.0
    );

    // Just beside the edge, the two cascades' filters give different answers.
    let across = [-1.2, 1.2]
        .map(|side| side * stage.texel(0))
        .map(|x| stage.on_floor((0..200).map(|at| vec3(x, 0.0, -7.0 - 0.01 * at as f32))));
    let mut change = 0.0;
    for lit in across {
        let lit = lit?;
        change += (lit[0].x - lit[199].x).abs();
        assert!(lit.windows(2).all(|pair| (pair[0].x - pair[1].x).abs() < 0.02));
    }
    assert!(change > 0.2, "the cascades differ by only {change}");
    Ok(())
}

#[test]
fn culling_keeps_every_caster_that_matters_and_few_others() -> Result<()> {
    let (mut shadows, mut random) = (Shadows::new(&gpu()?)?, fastrand::Rng::with_seed(3));
    let settings = ShadowSettings { cascades: 1, size: 256, distance: 40.0, ..Default::default() };
    let (mut in_map, mut kept) = (0, 0);
    for projection in projections().into_iter().cycle().take(120) {
        let view = look_at(in_cube(&mut random) * 99.0, Vec3::ZERO, Vec3::Y);
        let sun = if random.u8(..8) == 0 {
            view.row(random.usize(..3)).truncate()
        } else {
            in_cube(&mut random)
        };
        shadows.update(&settings, view, projection, Some(sun), &[])?;
        let map = &shadows.views()[0];
        for _ in 0..100 {
            let point = in_view(&mut random, view, projection, 40.0);
            let at = map.view_projection.project_point3(point);
            assert!(at.abs().max_element() < 1.0 && at.z > 0.0, "{at} is off the map");
            assert!(map.needs(point, 0.0) && map.needs(point - sun * 500.0 * random.f32(), 0.0));
            let anywhere = in_cube(&mut random).with_z(random.f32());
            kept +=
                u32::from(map.needs(map.view_projection.inverse().project_point3(anywhere), 0.0));
            in_map += 1;
        }
    }
    assert!(kept * 5 < in_map * 2, "{kept} of {in_map} points in the maps were kept");
    Ok(())
}

#[test]
fn each_spot_casts_from_its_own_place() -> Result<()> {
    let mut stage = Stage::new(&[floor(), between(vec3(-3.0, 1.99, -2.0), vec3(0.5, 2.0, 2.0))])?;
    let above = |x| SpotShadow {
        position: vec3(x, 4.0, 0.0),
        direction: Vec3::NEG_Y,
        outer_angle: 0.7,
        range: 10.0,
    };
    stage.cast(standing(), projections()[0], None, &[above(0.0), above(-0.5)])?;
    for (light, expected) in [(1, 1.0), (2, 1.5)] {
        let edge = stage.edge(light, Vec3::ZERO, 2.0)?;
        assert!((edge - expected).abs() < 0.025, "the edge is at {edge}, not {expected}");
    }
    assert_eq!(stage.on_floor([Vec3::ZERO])?, [vec4(1.0, 0.0, 0.0, 1.0)]);
    Ok(())
}

#[test]
fn all_is_lit_before_an_update_and_after_a_refusal() -> Result<()> {
    let mut stage = Stage::new(&[between(vec3(-9.0, 3.0, -9.0), vec3(9.0, 4.0, 9.0))])?;
    let (point, projection, down) = (vec3(0.0, 0.0, -5.0), projections()[0], Some(Vec3::NEG_Y));
    assert_eq!(stage.on_floor([point])?, [Vec4::ONE]);
    stage.cast(standing(), projection, down, &[])?;
    assert_eq!(stage.on_floor([point])?[0].x, 0.0);

    let spot = SpotShadow { position: Vec3::Y, direction: Vec3::X, outer_angle: 0.5, range: 5.0 };
    assert_error(stage.cast(standing(), projection, Some(Vec3::ZERO), &[]), &["cannot point"]);
    assert_error(stage.cast(Mat4::ZERO, projection, down, &[]), &["camera"]);
    assert_error(stage.cast(standing(), projection, down, &[spot; 33]), &["limit of 32"]);
    assert_eq!(stage.on_floor([point])?, [Vec4::ONE]);
    stage.settings.cascades = 5;
    assert_error(stage.cast(standing(), projection, down, &[]), &["cascades", "5"]);
    Ok(())
}
