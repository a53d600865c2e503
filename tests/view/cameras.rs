use std::f32::consts::FRAC_PI_2;

use vck::{Event, prelude::*};
use vck_cookbook::cameras::{FlyCam, FollowCam, Look, OrbitCam};

use crate::assert_near;

const SIZE: UVec2 = uvec2(800, 600);

fn input(events: impl IntoIterator<Item = Event>) -> Input {
    let mut input = Input::default();
    input.advance(events);
    input
}

fn drag(button: MouseButton, x: f32, y: f32) -> Input {
    input([Event::Button(button, true), Event::Motion(vec2(x, y))])
}

/// Where a point lands in the picture, in pixels.
fn pixel(orbit: &OrbitCam, point: Vec3) -> Vec2 {
    let projection = perspective(orbit.fov_y, 4.0 / 3.0, 0.1, 1000.0);
    ((projection * orbit.view()).project_point3(point).truncate() + 1.0) / 2.0 * SIZE.as_vec2()
}

#[test]
fn the_fly_camera_starts_at_eye_height_looking_down_negative_z() {
    let fly = FlyCam::default();
    assert_eq!(fly.position, vec3(0.0, 1.0, 3.0));
    assert_near(fly.forward(), Vec3::NEG_Z);
    assert_near(fly.right(), Vec3::X);
    assert_near(fly.view().transform_point3(vec3(1.0, 3.0, 0.0)), vec3(1.0, 2.0, -3.0));
}

#[test]
fn the_mouse_turns_it_by_distance_whatever_the_frame_time() {
    for dt in [0.0, 0.001, 0.25] {
        let mut fly = FlyCam::default();
        fly.update(&input([Event::Motion(vec2(200.0, -100.0))]), dt);
        assert_near(vec3(fly.yaw, fly.pitch, 0.0), vec3(0.5, 0.25, 0.0));
        assert_near(fly.forward(), vec3(0.464_521, 0.247_404, -0.850_301));
        assert_near(fly.right(), vec3(0.877_583, 0.0, 0.479_426));
        assert_near(fly.view().transform_point3(fly.position + fly.forward()), Vec3::NEG_Z);
    }
}

#[test]
fn pitch_stops_short_of_the_poles() {
    for (motion, pitch) in [(-5000.0, 1.55), (5000.0, -1.55)] {
        let mut fly = FlyCam::default();
        fly.update(&input([Event::Motion(vec2(0.0, motion))]), 0.1);
        assert_eq!(fly.pitch, pitch);
        assert!(fly.view().is_finite());
    }
}

#[test]
fn keys_move_it_at_four_metres_a_second() {
    let cases: [(&[Key], Vec3); 8] = [
        (&[Key::W], Vec3::X),
        (&[Key::S], Vec3::NEG_X),
        (&[Key::D], Vec3::Z),
        (&[Key::A], Vec3::NEG_Z),
        (&[Key::Space], Vec3::Y),
        (&[Key::LeftControl], Vec3::NEG_Y),
        (&[Key::W, Key::D], vec3(1.0, 0.0, 1.0).normalize()),
        (&[Key::W, Key::S], Vec3::ZERO),
    ];
    for (keys, way) in cases {
        let mut fly = FlyCam { position: Vec3::ZERO, yaw: FRAC_PI_2, ..FlyCam::default() };
        fly.update(&input(keys.iter().map(|&key| Event::Key(key, true))), 0.25);
        assert_near(fly.position, way);
    }
}

#[test]
fn it_can_look_only_while_a_button_is_held() {
    let mut fly = FlyCam { look: Look::WhileHeld(MouseButton::Right), ..FlyCam::default() };
    fly.update(&drag(MouseButton::Left, 100.0, 0.0), 0.1);
    assert_eq!(fly.yaw, 0.0);
    fly.update(&drag(MouseButton::Right, 100.0, 0.0), 0.1);
    assert_eq!(fly.yaw, 0.25);
}

#[test]
fn looking_at_faces_the_target() {
    let eye = vec3(3.0, 2.0, -1.0);
    for target in [Vec3::ZERO, vec3(5.0, 9.0, 4.0), vec3(3.0, 2.0, 7.0)] {
        assert_near(FlyCam::looking_at(eye, target).forward(), (target - eye).normalize());
    }
    for target in [eye, eye + Vec3::Y] {
        assert!(FlyCam::looking_at(eye, target).view().is_finite());
    }
}

#[test]
fn dragging_circles_the_target() {
    let mut orbit = OrbitCam { target: Vec3::Y, pitch: 0.0, ..OrbitCam::default() };
    assert_near(orbit.position(), vec3(0.0, 1.0, 5.0));
    orbit.update(&input([Event::Motion(vec2(50.0, 50.0))]), SIZE);
    assert_near(orbit.position(), vec3(0.0, 1.0, 5.0));
    // The scene follows the hand, so the eye goes the other way.
    orbit.update(&drag(MouseButton::Left, FRAC_PI_2 / 0.005, 0.0), SIZE);
    assert_near(orbit.position(), vec3(-5.0, 1.0, 0.0));
    orbit.update(&drag(MouseButton::Left, 0.0, 9000.0), SIZE);
    assert_eq!(orbit.pitch, -1.55);
    assert_near(orbit.view().transform_point3(orbit.target), vec3(0.0, 0.0, -5.0));
}

#[test]
fn panning_keeps_the_target_under_the_cursor() {
    for button in [MouseButton::Right, MouseButton::Middle] {
        let mut orbit = OrbitCam { yaw: 1.0, ..OrbitCam::default() };
        orbit.update(&drag(button, 120.0, -45.0), SIZE);
        assert!(pixel(&orbit, Vec3::ZERO).abs_diff_eq(vec2(520.0, 255.0), 0.01));
    }
}

#[test]
fn the_wheel_zooms_within_limits() {
    let mut orbit = OrbitCam { min_distance: 1.0, max_distance: 50.0, ..OrbitCam::default() };
    for (steps, distance) in [(2.0, 4.05), (1e4, 1.0), (-1e4, 50.0)] {
        orbit.update(&input([Event::Scroll(vec2(0.0, steps))]), SIZE);
        assert!((orbit.distance - distance).abs() < 1e-5, "{}", orbit.distance);
    }
}

#[test]
fn framing_fits_a_box_and_ignores_an_empty_one() {
    let mut orbit = OrbitCam::default();
    orbit.frame(vec3(10.0, 0.0, 0.0), vec3(12.0, 4.0, 4.0));
    // The corners are 3 from the middle, and sin 30° is a half.
    assert_near(orbit.target, vec3(11.0, 2.0, 2.0));
    assert!((orbit.distance - 6.0).abs() < 1e-5);
    let framed = orbit;
    orbit.frame(Vec3::INFINITY, Vec3::NEG_INFINITY);
    orbit.frame(Vec3::ONE, Vec3::ZERO);
    orbit.frame(Vec3::NAN, Vec3::ONE);
    orbit.frame(framed.target, framed.target);
    assert_eq!(orbit, framed);
}

#[test]
fn the_follow_camera_closes_on_its_subject_whatever_the_frame_time() {
    for frames in [1, 50] {
        let mut follow = FollowCam { lag: 0.5, ..FollowCam::default() };
        (0..frames).for_each(|_| follow.update(&input([]), 0.5 / frames as f32, Vec3::X));
        assert_near(follow.target, Vec3::X * (1.0 - (-1f32).exp()));
    }
    let mut stiff = FollowCam { lag: 0.0, ..FollowCam::default() };
    stiff.update(&input([]), 0.0, Vec3::X);
    assert_eq!(stiff.target, Vec3::X);
}

#[test]
fn the_follow_camera_steers_by_where_it_looks() {
    let mut follow = FollowCam::default();
    follow.update(&drag(MouseButton::Right, FRAC_PI_2 / 0.005, 0.0), 0.1, Vec3::ZERO);
    let holding = |key| input([Event::Key(key, true)]);
    assert_near(follow.steering(&holding(Key::W)), Vec3::X);
    assert_near(follow.steering(&holding(Key::D)), Vec3::Z);
    assert_eq!(follow.steering(&input([])), Vec3::ZERO);
    follow.update(&holding(Key::Left), FRAC_PI_2 / 2.0, Vec3::ZERO);
    assert_near(follow.steering(&holding(Key::W)), Vec3::NEG_Z);
}

#[test]
fn the_follow_camera_looks_over_the_ground() {
    let follow = FollowCam { pitch: 0.0, ..FollowCam::default() };
    assert_near(follow.position(|_, _| None), vec3(0.0, 0.0, 6.0));
    assert_near(follow.position(|_, _| Some(-2.0)), vec3(0.0, 0.0, 6.0));
    // A ridge of height 1, half-way to the eye.
    let ridge = |_, z: f32| Some(1.0 - 2.0 * (z - 3.0).abs());
    assert_near(follow.position(ridge), vec3(0.0, 2.5, 6.0));
    assert_near(follow.view(ridge).transform_point3(follow.target), Vec3::NEG_Z * 6.5);
}
