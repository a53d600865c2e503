//! Picking returns the entity.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    materials::Alpha,
    renderer::Pick,
    scene::{Camera, Projection},
};

use crate::studio::{GREEN, RED, SIDE, Studio, at, unlit};

fn pick(studio: &mut Studio, pixel: Vec2) -> Result<Pick> {
    studio.renderer.pick(pixel);
    studio.settle()?;
    let pick = studio.renderer.picked().expect("two frames have passed");
    assert_eq!(pick.pixel, pixel);
    Ok(pick)
}

#[test]
fn each_pixel_picks_what_it_shows() -> Result<()> {
    let mut studio = Studio::with(Default::default(), 1)?;
    studio.scene.get_mut::<Camera>(studio.camera).unwrap().projection =
        Projection::Perspective(0.5);
    let glass = unlit(GREEN);
    glass.edit(|info| info.alpha = Alpha::Blend);
    let (far, near) =
        (studio.square(Vec3::ZERO, &unlit(RED)), studio.square(vec3(1.0, 0.5, 2.0), &glass));
    let picture = studio.picture()?;
    // Both sides of every edge along one row.
    let edges = (1..SIDE).filter(|&x| picture.pixel(x, 60) != picture.pixel(x - 1, 60));
    let columns: Vec<u32> = edges.flat_map(|x| [x - 1, x]).collect();
    assert_eq!(columns.len(), 6);
    for x in columns {
        let expected = match picture.pixel(x, 60) {
            [255, ..] => Some((far, 0.0)),
            [_, 255, ..] => Some((near, 2.0)),
            _ => None,
        };
        let pick = pick(&mut studio, vec2(x as f32 + 0.9, 60.1))?;
        assert_eq!(pick.entity.zip(pick.position.map(|it| it.z.round())), expected, "at {x}");
        assert_eq!(pick.position.is_some(), expected.is_some());
    }
    assert_eq!(pick(&mut studio, vec2(-1.0, 60.0))?.entity, None);
    Ok(())
}

#[test]
fn an_entity_that_went_meanwhile_is_not_mistaken_for_its_successor() -> Result<()> {
    let mut studio = Studio::new()?;
    let old = studio.square(Vec3::ZERO, &unlit(RED));
    studio.renderer.pick(UVec2::from(at(0.0, 0.0)).as_vec2());
    studio.step()?;
    studio.scene.despawn(old);
    assert_eq!(studio.square(Vec3::X * 3.0, &unlit(RED)).id(), old.id());
    studio.settle()?;
    assert_eq!(studio.renderer.picked().map(|pick| pick.entity), Some(None));
    Ok(())
}
