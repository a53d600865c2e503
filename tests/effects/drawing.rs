//! Particles drawn with the kit alone, into a linear target that sees x and y from −4 to 4.

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::particles::{Blend, Emitter, ParticleTexture, Shape};
use vck_harness::assert_pixel;

use crate::motion::{Lab, still};

/// One particle, two wide, that is one colour all over.
pub fn square(gpu: &Gpu, color: Vec4, blend: Blend) -> Result<Emitter> {
    let texture =
        Some(ParticleTexture(Picture::from_fn(UVec2::ONE, |_| [255; 4]).to_texture(gpu)?));
    Ok(Emitter { sizes: vec![2.0], colors: vec![color], blend, texture, ..still(1) })
}

/// Draws over blue, with a wall at z = −5. Also returns the vertices of each draw.
fn draw(lab: &mut Lab, reversed: bool) -> Result<(Picture, Vec<u32>)> {
    let layout = TargetLayout::new([vk::Format::R8G8B8A8_UNORM]).depth(lab.gpu.depth_format());
    let target = Target::new(&lab.gpu, UVec2::splat(64), layout)?;
    let [near, far] = if reversed { [10.0, 0.0] } else { [0.0, 10.0] };
    let draws = lab.gpu.run(|commands| {
        lab.particles.cull(
            commands,
            Mat4::IDENTITY,
            orthographic(-4.0, 4.0, -4.0, 4.0, near, far),
        )?;
        let info = PassInfo::new("test").color(target.color(), vec4(0.0, 0.0, 1.0, 1.0));
        commands.pass(info.depth(target.depth().unwrap(), 0.5), |pass| lab.particles.draw(pass))?;
        lab.particles.read_draws(commands)
    })?;
    Ok((Picture::read(target.color())?, draws.wait()?.iter().map(|it| it.vertex_count).collect()))
}

#[test]
fn blending_order_and_depth_hold_for_both_depth_conventions() -> Result<()> {
    let mut lab = Lab::new()?;
    let added = square(&lab.gpu, vec4(1.0, 0.0, 0.0, 0.4), Blend::Additive)?;
    let red = Emitter { blend: Blend::Alpha, ..added.clone() };
    let green = square(&lab.gpu, vec4(0.0, 1.0, 0.0, 1.0), Blend::Alpha)?;
    let emitters = [
        added.at(0, vec3(-2.0, 2.0, -2.0)),
        red.at(1, vec3(2.0, 2.0, -2.0)),
        red.at(2, vec3(-2.0, -2.0, -2.0)),
        green.at(3, vec3(-2.0, -2.0, -3.0)),
        green.at(4, vec3(2.0, -2.0, -6.0)),
    ];
    lab.step(1, 0.1, &emitters)?;
    for reversed in [false, true] {
        let (picture, draws) = draw(&mut lab, reversed)?;
        assert_eq!(draws, [12, 18]);
        assert_pixel(&picture, [16, 16], [102, 0, 255], 1);
        assert_pixel(&picture, [48, 16], [102, 0, 153], 1);
        assert_pixel(&picture, [16, 48], [102, 153, 0], 1);
        assert_pixel(&picture, [48, 48], [0, 0, 255], 0);
    }
    Ok(())
}

#[test]
fn size_and_colour_follow_age_and_a_texture_is_upright() -> Result<()> {
    let mut lab = Lab::new()?;
    let corner = Picture::from_fn(UVec2::splat(8), |at| {
        [255, 255, 255, if at.max_element() < 4 { 255 } else { 0 }]
    });
    let emitter = Emitter {
        sizes: vec![2.0, 10.0],
        colors: vec![Vec4::W, vec4(1.0, 0.8, 0.0, 1.0), Vec4::ONE],
        texture: Some(ParticleTexture(corner.to_texture(&lab.gpu)?)),
        blend: Blend::Alpha,
        ..still(1)
    };
    lab.step(1, 2.5, &[emitter.at(0, Vec3::NEG_Z)])?;
    let (picture, _) = draw(&mut lab, false)?;
    assert_pixel(&picture, [16, 16], [128, 102, 0], 1);
    for outside in [[15, 16], [16, 15], [40, 20], [20, 40]] {
        assert_pixel(&picture, outside, [0, 0, 255], 0);
    }
    Ok(())
}

#[test]
fn stretch_follows_motion() -> Result<()> {
    let mut lab = Lab::new()?;
    let emitter = square(&lab.gpu, Vec4::ONE, Blend::Alpha)?;
    let emitter = Emitter { spread: 0.0, speed: [1.0; 2], stretch: 4.0, ..emitter };
    lab.step(1, 1.0, &[emitter.at(0, vec3(0.0, -1.0, -1.0))])?;
    let (picture, _) = draw(&mut lab, false)?;
    assert_pixel(&picture, [24, 8], [255; 3], 0);
    assert_pixel(&picture, [23, 8], [0, 0, 255], 0);
    assert_pixel(&picture, [24, 7], [0, 0, 255], 0);
    Ok(())
}

#[test]
fn only_the_living_in_view_get_vertices() -> Result<()> {
    let mut lab = Lab::new()?;
    let shape = Shape::Box(vec3(8.0, 1.0, 0.0));
    let emitter = Emitter { shape, lifetime: [0.0, 2.0], sizes: vec![1e-4], ..still(40_000) };
    lab.step(1, 1.0, &[emitter.at(0, Vec3::NEG_Z), emitter.at(1, Vec3::Z)])?;
    let kept = lab.gpu.run(|commands| lab.particles.read(commands, 0))?;
    let within = |reach: f32| -> Result<u32> {
        Ok(kept
            .wait()?
            .iter()
            .filter(|it| it.age < it.lifetime && it.position.x.abs() < reach)
            .count() as u32)
    };
    let drawn = draw(&mut lab, false)?.1[0] / 6;
    assert!((9000..11_000).contains(&drawn) && (within(4.0)?..=within(4.0001)?).contains(&drawn));
    Ok(())
}
