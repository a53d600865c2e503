//! Debug lines, with both depth conventions.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::debug_lines::DebugLines;

use crate::*;

/// Draws the lines over black at 65×65, where the depth buffer holds `depth`.
fn draw(gpu: &Gpu, lines: &mut DebugLines, view_proj: Mat4, depth: f32) -> Result<Picture> {
    let layout = TargetLayout::new([vk::Format::R8G8B8A8_SRGB]).depth(gpu.depth_format());
    let target = Target::new(gpu, uvec2(65, 65), layout)?;
    let info = target.pass("lines", BLACK).depth(target.depth().expect("it has depth"), depth);
    gpu.run(|commands| commands.pass(info, |pass| lines.draw(pass, view_proj)))?;
    Picture::read(target.color())
}

#[test]
fn a_wall_hides_only_the_tested_lines_behind_it() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    for (mut lines, proj) in [
        (DebugLines::new(), perspective(1.0, 1.0, 0.1, 100.0)),
        (DebugLines::new(), orthographic(-1.0, 1.0, -1.0, 1.0, 0.0, 100.0)),
        (DebugLines::reversed(), perspective_reversed(1.0, 1.0, 0.1, f32::INFINITY)),
    ] {
        let wall = proj.project_point3(vec3(0.0, 0.0, -5.0)).z;
        for (z, tested, visible) in
            [(-4.0, true, true), (-5.0, true, true), (-5.1, true, false), (-9.0, false, true)]
        {
            let list = if tested { &mut lines.tested } else { &mut lines.on_top };
            list.line(vec3(-1.0, 0.0, z), vec3(1.0, 0.0, z), vec4(0.02, 0.4, 1.0, 0.5));
            let picture = draw(&gpu, &mut lines, proj, wall)?;
            assert_color(
                &picture,
                [32, 32],
                if visible { vec4(0.01, 0.2, 0.5, 1.0) } else { BLACK },
            );
            assert!(lines.tested.is_empty() && lines.on_top.is_empty());
        }
    }
    Ok(())
}

#[test]
fn figures_lie_where_they_should() -> Result<()> {
    let (gpu, mut lines) = (vck_harness::gpu()?, DebugLines::new());
    // One unit is one pixel, and the origin is the middle of pixel (32, 32).
    let flat = orthographic(-32.5, 32.5, -32.5, 32.5, -5000.0, 5000.0);
    (lines.on_top)
        .aabb(vec3(-30.0, -28.0, -1.0), vec3(30.0, 28.0, 1.0), WHITE)
        .cuboid(Mat4::from_scale(Vec3::splat(48.0)), BLUE)
        .sphere(vec3(-10.0, -10.0, 0.0), 8.0, WHITE)
        .axes(Mat4::IDENTITY, 20.0);
    assert_eq!(lines.on_top.len(), 12 + 12 + 96 + 3);
    let picture = draw(&gpu, &mut lines, flat, 1.0)?;
    for (at, color) in [
        ([2, 32], WHITE),
        ([32, 4], WHITE),
        ([56, 32], BLUE),
        ([14, 41], WHITE),
        ([45, 32], RED),
        ([32, 20], GREEN),
        ([45, 20], BLACK),
    ] {
        assert_color(&picture, at, color);
    }

    // Seen from above, a camera with a right angle of view is as wide as it is deep.
    let above = flat * look_at(Vec3::ZERO, Vec3::NEG_Y, Vec3::NEG_Z);
    for projection in [perspective, perspective_reversed] {
        for (near, far) in [(4.0, 20.0), (0.02, f32::INFINITY)] {
            lines.on_top.frustum(projection(std::f32::consts::FRAC_PI_2, 1.0, near, far), GREEN);
            let picture = draw(&gpu, &mut lines, above, 1.0)?;
            for (at, color) in
                [([32, 12], GREEN), ([42, 22], GREEN), ([22, 22], GREEN), ([32, 20], BLACK)]
            {
                assert_color(&picture, at, color);
            }
        }
    }
    Ok(())
}

#[test]
fn lines_past_one_piece_of_scratch_memory_are_drawn() -> Result<()> {
    let (gpu, mut lines) = (vck_harness::gpu()?, DebugLines::new());
    (0..40_000).for_each(|_| _ = lines.tested.line(Vec3::splat(5.0), Vec3::splat(6.0), GREEN));
    lines.tested.line(vec3(-1.0, 0.0, 0.5), vec3(1.0, 0.0, 0.5), RED);
    assert_color(&draw(&gpu, &mut lines, Mat4::IDENTITY, 1.0)?, [32, 32], RED);
    Ok(())
}

#[test]
fn the_last_box_of_a_piece_and_those_past_it_are_drawn() -> Result<()> {
    let (gpu, mut lines) = (vck_harness::gpu()?, DebugLines::new());
    (0..8191).for_each(|_| _ = lines.tested.aabb(Vec3::splat(5.0), Vec3::splat(6.0), GREEN));
    lines.tested.aabb(vec3(-2.0, 0.0, 0.4), vec3(2.0, 2.0, 0.6), RED);
    lines.tested.aabb(vec3(0.0, -2.0, 0.4), vec3(2.0, 2.0, 0.6), BLUE);
    let picture = draw(&gpu, &mut lines, Mat4::IDENTITY, 1.0)?;
    assert_color(&picture, [10, 32], RED);
    assert_color(&picture, [32, 10], BLUE);
    Ok(())
}
