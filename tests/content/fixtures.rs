//! Files of version 1, which every later release must open. Never edit or regenerate them.

use std::{fs, path::PathBuf};

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    addons::{Addons, Id, Sources, Version},
    lights::Light,
    materials::{Alpha, Shading},
    sound::Falloff,
};

use crate::{
    shop::Shop,
    world::{assert_is_world, saver},
};

pub fn fixture(path: &str) -> PathBuf {
    vck_harness::root().join("tests/content/version_1").join(path)
}

#[test]
fn the_addon_formats_of_version_1_open() -> Result<()> {
    let (shop, gpu) = (Shop::new()?, vck_harness::gpu()?);
    let id_table = Some(shop.write("ids.toml", fs::read(fixture("ids.toml"))?)?);
    let addons = Addons::discover(&gpu, &Sources { id_table, ..Sources::folder(fixture("")) })?;
    let header = addons.addon("town").expect("its header is of version 1").header();
    assert_eq!([&header.author, &header.license], ["The vck contributors", "MIT OR Apache-2.0"]);
    assert_eq!((header.version, header.wanted_id), (Version([1, 2, 3]), Some(100)));
    assert_eq!(addons.item("town:object/lamp")?.id, Id(0xffff_06ad_906c_94a1));

    let Some(lamp) = vck_harness::unless_unsupported(addons.object("town:object/lamp"))? else {
        return Ok(());
    };
    assert_eq!(lamp.light(), Some(&Light::spot(Vec3::X, 5.0, f32::INFINITY).cone(0.25, 0.5)));
    assert!(lamp.light_casts_shadows());
    let sound = lamp.sound().expect("it has one");
    assert_eq!((sound.clip.rate(), sound.gain, sound.looping), (8000, 0.5, true));
    assert_eq!(sound.falloff, Falloff::Linear { near: 1.0, far: 9.0 });
    let mesh = lamp.mesh().expect("it has one");
    let info = mesh.parts[0].material.info();
    assert_eq!(
        (info.shading, info.alpha, mesh.casts_shadows),
        (Shading::BlinnPhong, Alpha::Mask, false)
    );
    assert_eq!((info.roughness, info.parameters[0].y, info.parameters[1].y), (0.5, 2.0, 0.0));
    assert_eq!(info.shader.as_ref().map(|it| it.hooks().reach), Some(0.5));
    let map = info.base_color_map.as_ref().expect("it has one");
    assert_eq!((map.sampler.mag, map.transform.matrix2.x_axis.x), (vk::Filter::NEAREST, 2.0));
    assert_eq!(
        info.textures[0].as_ref().map(|it| it.image.format()),
        Some(vk::Format::R8G8B8A8_UNORM)
    );
    assert_eq!(addons.heightmap("town:texture/tin")?.samples(), [0.0, 1.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn a_scene_of_version_1_opens_as_saved_anywhere_but_not_when_cut_short() -> Result<()> {
    let (shop, saver, addons) = (Shop::new()?, saver()?, Addons::core(&vck_harness::gpu()?));
    let clean = fs::read_to_string(fixture("world.scene"))?;
    for text in [clean.clone(), format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n"))] {
        let (mut scene, report) = saver.load(&addons, shop.write("a.scene", text)?)?;
        assert!(report.is_complete());
        assert_is_world(&mut scene);
    }
    let whole_lines = clean.trim_end().rfind('\n').expect("it has many lines");
    for (len, words) in [(whole_lines, "cut short"), (whole_lines - 9, "EOF")] {
        let path = shop.write("a.scene", &clean.as_bytes()[..len])?;
        vck_harness::assert_error(saver.load(&addons, path), &[words]);
    }
    Ok(())
}
