//! Cameras and colours against fixed numbers.

use anyhow::Result;
use vck::prelude::*;

use crate::fixtures::*;

#[track_caller]
fn assert_close(found: f32, expected: f32) {
    assert!((found - expected).abs() < 2e-6, "{found} is not {expected}");
}

fn depth(projection: Mat4, distance: f32) -> f32 {
    projection.project_point3(Vec3::NEG_Z * distance).z
}

#[test]
fn the_camera_looks_down_negative_z() {
    let view = look_at(Vec3::ZERO, Vec3::NEG_Z, Vec3::Y);
    assert_eq!(view.transform_point3(Vec3::NEG_Z), Vec3::NEG_Z);
    // From +X, the world's −Z is to the right.
    let view = look_at(Vec3::X * 3.0, Vec3::ZERO, Vec3::Y);
    assert!(view.transform_point3(vec3(0.0, 2.0, -1.0)).abs_diff_eq(vec3(1.0, 2.0, -3.0), 1e-6));
}

#[test]
fn perspective_has_vulkan_depth_and_a_flipped_y() {
    let projection = perspective(60f32.to_radians(), 16.0 / 9.0, 0.1, 100.0);
    assert_close(projection.x_axis.x, 0.974279);
    assert_close(projection.y_axis.y, -1.732051);
    assert_close(projection.z_axis.z, -1.001001);
    assert_close((projection * vec4(0.0, 0.0, -5.0, 1.0)).w, 5.0);
    assert_close(depth(projection, 5.0), 0.980981);
    assert_close(depth(projection, 0.1), 0.0);
    assert_close(depth(projection, 100.0), 1.0);
}

#[test]
fn depth_can_be_reversed_and_the_far_plane_infinite() {
    let reversed = perspective_reversed(1.0, 1.0, 0.1, 100.0);
    assert_close(depth(reversed, 0.1), 1.0);
    assert_close(depth(reversed, 5.0), 1.0 - 0.980981);
    assert_close(depth(reversed, 100.0), 0.0);
    let endless = perspective(1.0, 1.0, 0.1, f32::INFINITY);
    let both = perspective_reversed(1.0, 1.0, 0.1, f32::INFINITY);
    assert_close(depth(endless, 5.0), 0.98);
    assert_close(depth(both, 5.0), 0.02);
    for projection in [reversed, endless, both] {
        assert!(projection.inverse().is_finite());
        assert_close(projection.y_axis.y, -1.0 / 0.5f32.tan());
    }
}

#[test]
fn orthographic_maps_its_box_onto_clip_space() {
    let projection = orthographic(-1.0, 3.0, 2.0, 4.0, 1.0, 11.0);
    let near_top_left = projection.project_point3(vec3(-1.0, 4.0, -1.0));
    let far_bottom_right = projection.project_point3(vec3(3.0, 2.0, -11.0));
    assert!(near_top_left.abs_diff_eq(vec3(-1.0, -1.0, 0.0), 1e-6), "{near_top_left}");
    assert!(far_bottom_right.abs_diff_eq(Vec3::ONE, 1e-6), "{far_bottom_right}");
}

#[test]
fn srgb_decodes_both_parts_of_the_curve() {
    assert!(srgb(0xff800a).abs_diff_eq(vec4(1.0, 0.215861, 0.003035, 1.0), 1e-6));
}

#[test]
fn what_is_above_and_right_of_the_axis_is_drawn_there_and_faces_the_camera() -> Result<()> {
    let gpu = vck_harness::gpu()?;
    let target = Target::new(&gpu, uvec2(2, 2), TargetLayout::new([RGBA]))?;
    let code = "layout(push_constant) uniform Push { mat4 matrix; };
        layout(location = 0) in vec3 position; layout(location = 0) out vec4 tint;
        void main() { gl_Position = matrix * vec4(position, 1); tint = vec4(1); }";
    let pipeline = Pipeline::graphics(glsl("mesh.vert", code), flat()).vertex::<Vertex>();
    let pipeline = pipeline.cull(vk::CullModeFlags::BACK).build(&gpu, target.layout())?;
    let quad = Mesh::new(&gpu, &shapes::quad(0.5, 0.5))?;
    let matrix = perspective(90f32.to_radians(), 1.0, 0.1, 100.0)
        * look_at(Vec3::Z * 2.0, Vec3::ZERO, Vec3::Y)
        * Mat4::from_translation(vec3(1.0, 1.0, 0.0));
    let pixels = draw(&target, |pass| _ = pass.bind(&pipeline).push(&matrix).draw(&quad))?;
    assert_eq!(pixels, [NONE, WHITE, NONE, NONE]);
    Ok(())
}
