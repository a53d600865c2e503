//! What place, aim and motion do to a sound.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    scene::Transform,
    sound::{Clip, Cone, Falloff, SoundSource},
};

use crate::room::{Room, assert_near, frequency, level, tone};

#[test]
fn left_and_right_follow_the_source_its_parent_and_the_camera() -> Result<()> {
    let (mut room, source) = Room::with(Vec3::X, level()?)?;
    assert!(room.gains()?.abs_diff_eq(Vec2::Y, 1e-3));
    room.scene.set_transform(source, Transform::at(Vec3::NEG_Z));
    assert!(room.gains()?.abs_diff_eq(Vec2::splat(FRAC_1_SQRT_2), 1e-3));
    let parent = room.scene.spawn(Transform::at(vec3(-1.0, 0.0, 1.0)), ());
    room.scene.set_parent(source, parent)?;
    assert!(room.gains()?.abs_diff_eq(Vec2::X, 1e-3));
    room.scene
        .set_transform(room.camera, Transform::at(Vec3::X).rotated(Quat::from_rotation_y(PI)));
    assert!(room.gains()?.abs_diff_eq(vec2(0.0, 0.5), 1e-3));
    Ok(())
}

#[test]
fn distance_fades_by_each_law() -> Result<()> {
    let (inverse, linear) =
        (Falloff::Inverse { near: 2.0, rolloff: 1.0 }, Falloff::Linear { near: 2.0, far: 10.0 });
    for (falloff, distance, expected) in [
        (inverse, 0.0, 1.0),
        (inverse, 2.0, 1.0),
        (inverse, 8.0, 0.25),
        (Falloff::Inverse { near: 1.0, rolloff: 0.5 }, 3.0, 0.5),
        (linear, 1.0, 1.0),
        (linear, 8.0, 0.25),
        (linear, 11.0, 0.0),
        (Falloff::None, 100.0, 1.0),
    ] {
        let (mut room, _) =
            Room::with(vec3(0.6, 0.0, -0.8) * distance, SoundSource { falloff, ..level()? })?;
        assert_near(room.gains()?.length(), expected, 1e-4);
    }
    Ok(())
}

#[test]
fn a_cone_is_loudest_along_its_axis() -> Result<()> {
    let cone = Some(Cone { inner_angle: 0.4, outer_angle: 1.2, outer_gain: 0.2 });
    let (mut room, source) = Room::with(Vec3::Z, SoundSource { cone, ..level()? })?;
    for (angle, expected) in [(0.0, 1.0), (0.3, 1.0), (0.8, 0.6), (1.5, 0.2), (PI, 0.2)] {
        room.scene
            .set_transform(source, Transform::at(Vec3::Z).rotated(Quat::from_rotation_y(angle)));
        assert_near(room.gains()?.length(), expected, 1e-3);
    }
    Ok(())
}

#[test]
fn motion_bends_pitch() -> Result<()> {
    // Velocities are along +Z, which leads from the source to the listener.
    for (source_speed, listener_speed, doppler, expected) in [
        (34.3, 0.0, 1.0, 1000.0 / 0.9),
        (-34.3, 0.0, 1.0, 1000.0 / 1.1),
        (0.0, -34.3, 1.0, 1100.0),
        (34.3, 34.3, 1.0, 1000.0),
        (34.3, 0.0, 0.0, 1000.0),
        (-5000.0, 0.0, 1.0, 1000.0),
    ] {
        let start = Vec3::NEG_Z * 50.0;
        let (mut room, source) =
            Room::with(start, SoundSource { doppler, falloff: Falloff::None, ..tone()? })?;
        room.hear(0.1)?;
        room.scene.set_transform(source, Transform::at(start + Vec3::Z * source_speed * 0.1));
        room.scene.set_transform(room.camera, Transform::at(Vec3::Z * listener_speed * 0.1));
        assert_near(frequency(&room.hear(0.1)?, 0), expected, 0.5);
    }
    Ok(())
}

#[test]
fn music_keeps_its_stereo_and_a_placed_sound_is_mono() -> Result<()> {
    let clip = Clip::from_samples(8000, 2, [0.8, 0.2])?;
    let (mut room, source) = Room::with(Vec3::X, SoundSource::music(&clip))?;
    assert!(room.gains()?.abs_diff_eq(vec2(0.8, 0.2), 1e-4));
    room.source(source).spatial = true;
    assert!(room.gains()?.abs_diff_eq(vec2(0.0, 0.5), 1e-3));
    Ok(())
}

#[test]
fn a_source_that_is_nowhere_spoils_no_other() -> Result<()> {
    let (mut room, _) = Room::with(Vec3::NAN, level()?)?;
    room.scene.spawn(Transform::at(Vec3::X), (level()?,));
    assert!(room.gains()?.abs_diff_eq(Vec2::Y, 1e-3));
    Ok(())
}
