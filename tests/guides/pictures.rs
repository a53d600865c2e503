//! Guides 01 to 07: each against its golden picture, and against pixels that follow from its code.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_harness::{Runner, assert_error, assert_pixel, golden};

use crate::{DARK, Eye, SKY, encode, play};

#[test]
fn the_window_follows_time_and_the_mouse() -> Result<()> {
    let picture = play("01_window", "frames 6 0.25")?.picture;
    let sky = srgb(0x1b2a52).lerp(srgb(0x7fb8e6), 0.5 - 0.5 * 1.5f32.cos());
    assert_pixel(&picture, [479, 269], encode(sky.truncate()), 1);
    let held = play("01_window", "key f11 tap\nbutton left down\nframes 2")?.picture;
    assert_pixel(&held, [0, 0], [0xf2, 0x9e, 0x4c], 1);
    golden("01_window", &picture)
}

#[test]
fn the_triangle_blends_its_corners_in_linear_light() -> Result<()> {
    let picture = play("02_triangle", "frame")?.picture;
    for [x, y] in [[240, 166], [240, 70], [160, 220], [320, 220]] {
        // The apex is at (240, 40.5), and the base runs 108 to either side, 189 lower.
        let (across, down) = ((x as f32 - 239.5) / 108.0, (y as f32 - 40.0) / 189.0);
        let color = vec3(1.0 - down, (down - across) / 2.0, (down + across) / 2.0);
        assert_pixel(&picture, [x, y], encode(color), 2);
    }
    assert_pixel(&picture, [160, 70], DARK, 1);
    golden("02_triangle", &picture)
}

#[test]
fn the_cube_is_coloured_lit_and_turning() -> Result<()> {
    let picture = play("03_shaders", "frame 0.25")?.picture;
    let eye = Eye::new(vec3(1.7, 1.4, 2.2), vec3(0.0, -0.07, 0.0), 36.0);
    let turn = Quat::from_rotation_y(0.125);
    for normal in Vec3::AXES {
        let light = 0.2 + 0.8 * (turn * normal).dot(vec3(0.2, 1.0, 0.7).normalize());
        // The middle of each face is in a trough: sin(60 × 0.5 − 4 × 0.25) is −0.66.
        let color = (0.5 + 0.5 * normal).powf(2.0) * 0.6 * light;
        assert_pixel(&picture, eye.pixel(turn * normal / 2.0), encode(color), 3);
    }
    golden("03_shaders", &picture)
}

fn scene_eye() -> Eye {
    Eye::new(vec3(2.0, 3.0, 8.0), vec3(0.0, 1.2, 0.0), 40.0)
}

#[test]
fn the_scene_has_light_depth_and_shadows() -> Result<()> {
    let (picture, eye) = (play("04_scene", "frame 0.2")?.picture, scene_eye());
    assert_pixel(&picture, [0, 0], SKY, 1);
    eye.assert_lit(&picture, vec3(0.0, 0.0, 2.5), Vec3::Y, srgb(0x7f8b8f));
    eye.assert_lit(&picture, vec3(3.2, 2.4, -1.95), Vec3::Z, srgb(0xe8e4dc));
    // The red ball is 2.364 up, and the sun's rays run 0.75 and −0.625 for each metre down.
    eye.assert_lit(&picture, vec3(-1.427, 0.0, -0.978), Vec3::Y, srgb(0x465066));
    // The yellow ball is drawn before the box behind it.
    eye.assert_lit(&picture, vec3(-1.6, 1.764, 1.0), Vec3::Z, srgb(0xf2b134));
    golden("04_scene", &picture)
}

#[test]
fn the_scene_is_drawn_between_fixed_updates() -> Result<()> {
    // The height at which the red ball's middle is drawn, after so many updates.
    for (replay, updates) in [
        ("frames 2 0.2", 11.0),
        ("frames 2 0.2\nframe", 11.5),
        ("frames 2 0.2\nkey space tap\nframe 0.25", 12.0),
    ] {
        let picture = play("04_scene", replay)?.picture;
        let red = |pixel: &[u8; 4]| pixel[0] / 3 > pixel[1] / 2 && pixel[0] > pixel[2];
        let rows = (0..).zip(&picture.pixels).filter(|(at, pixel)| at % 480 < 130 && red(pixel));
        let rows: Vec<f32> = rows.map(|(at, _)| (at / 480) as f32 + 0.5).collect();
        let found = rows.iter().sum::<f32>() / rows.len() as f32;
        let height = 2.5 - 4.9 * (updates / 30f32).powi(2);
        let expected = scene_eye().project(vec3(-3.2, height, 0.5)).y;
        // Half an update is 2.4 pixels.
        assert!((found - expected).abs() < 0.7, "{replay}: {found} is not {expected}");
    }
    Ok(())
}

#[test]
fn the_fly_camera_starts_before_the_avenue() -> Result<()> {
    let picture = play("05_fly_camera", "frame")?.picture;
    let eye = Eye::new(vec3(0.0, 1.0, 3.0), Vec3::Y, 60.0);
    eye.assert_lit(&picture, vec3(0.0, 3.2, -2.15), Vec3::Z, srgb(0xe5533d));
    golden("05_fly_camera", &picture)
}

#[test]
fn the_fly_camera_goes_where_keys_and_mouse_send_it() -> Result<()> {
    // Up 1; turn 0.5 right; back 2; left 1; look 0.25 down.
    let replay = "key space down\nframe 0.25\nkey space up\nmotion 200 0\nkey s down\nframes 2 0.25
        key s up\nkey a down\nframes 5 0.05\nkey a up\nmotion 0 100\nframe";
    let run = play("05_fly_camera", replay)?;
    let (sin, cos) = 0.5f32.sin_cos();
    let position = vec3(-2.0 * sin - cos, 2.0, 3.0 + 2.0 * cos - sin);
    let expected = format!("Stopped at {position:.3}, with yaw 0.500 and pitch -0.250\n");
    assert_eq!(run.stdout, expected);
    let eye = Eye::new(position, position + vec3(sin, -0.25f32.tan(), -cos), 60.0);
    for x in [-2.2, 2.2] {
        eye.assert_lit(&run.picture, vec3(x, 1.5, -2.275), Vec3::Z, srgb(0xe5533d));
    }
    Ok(())
}

#[test]
fn the_ground_has_a_smooth_grid_that_fades_out() -> Result<()> {
    let picture = play("06_flat_plane", "frame")?.picture;
    let eye = Eye::new(vec3(3.0, 2.2, 4.5), vec3(0.0, 0.6, 0.0), 60.0);
    eye.assert_lit(&picture, vec3(1.5, 0.0, 1.5), Vec3::Y, vec4(0.05, 0.06, 0.08, 1.0));
    // A thin line that was sampled, not filtered, would break into dots.
    for step in 0..100 {
        let [x, y] = eye.pixel(vec3(2.0, 0.0, 1.9 - 0.05 * step as f32));
        assert!(picture.pixel(x, y)[1] > 90, "the line has a gap at ({x}, {y})");
    }
    let [_, horizon] = eye.pixel(vec3(-3e5, 0.0, -4.5e5));
    for x in 0..100 {
        assert_pixel(&picture, [x, horizon + 2], SKY, 2);
    }
    golden("06_flat_plane", &picture)
}

fn textures_eye() -> Eye {
    Eye::new(vec3(1.0, 1.7, 3.4), vec3(-0.4, 0.9, 0.0), 60.0)
}

#[test]
fn textures_are_decoded_once_and_their_mips_average_light() -> Result<()> {
    let (picture, eye) = (play("07_textures", "key num2 tap")?.picture, textures_eye());
    let (light, dark) = (srgb(0xd6d0c2), srgb(0x466070));
    eye.assert_lit(&picture, vec3(-1.125, 0.0, 1.125), Vec3::Y, dark);
    eye.assert_lit(&picture, vec3(-1.875, 0.0, 1.125), Vec3::Y, light);
    // A pixel is two whole textures long there, so it gets the last mip.
    let far = vec3(9.0, 0.0, -32.0);
    let [x, y] = eye.pixel(far);
    let spread = |picture: &Picture| {
        let reds = || (x - 20..x + 20).map(|x| picture.pixel(x, y)[0]);
        reds().max().unwrap() - reds().min().unwrap()
    };
    let unfiltered = play("07_textures", "key num1 tap")?.picture;
    assert!(spread(&picture) < 8 && spread(&unfiltered) > 40);
    eye.assert_lit(&picture, far, Vec3::Y, (light + dark) / 2.0);
    // Vulkan lets GPUs differ in their choice of mip, but not of the nearest texel.
    golden("07_textures", &unfiltered)
}

#[test]
fn a_png_argument_covers_the_crates_upright() -> Result<()> {
    let mut runner = Runner::example("07_textures")?.frames(1).args(["mine.png"]);
    assert_error(runner.run(), &["reading mine.png"]);
    let corner =
        |at: UVec2| if at.max_element() < 32 { [200, 40, 90, 255] } else { [30, 90, 200, 255] };
    Picture::from_fn(uvec2(64, 64), corner).save(runner.folder.path().join("mine.png"))?;
    let (picture, turn) = (runner.run()?.picture, Quat::from_rotation_y(-0.3));
    for (x, y, color) in [(-0.25, 0.25, 0xc8285a), (0.25, 0.25, 0x1e5ac8), (-0.25, -0.25, 0x1e5ac8)]
    {
        let point = vec3(0.0, 1.5, 0.0) + turn * vec3(x, y, 0.5);
        textures_eye().assert_lit(&picture, point, turn * Vec3::Z, srgb(color));
    }
    Ok(())
}
