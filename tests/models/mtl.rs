//! MTL materials.

use anyhow::{Context, Result};
use vck::prelude::*;
use vck_cookbook::models::{Alpha, Model, Shading};

use crate::make;

const OBJ: &str =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl Red #2\nf 1/1 2/2 3/3\n";

fn load(library: &str, files: &[(&str, &[u8])]) -> Result<Model> {
    let obj = format!("mtllib {library}\n{OBJ}");
    make::loader(&[&[("in/a.obj", obj.as_bytes())], files].concat()).load("in/a.obj")
}

fn with(statements: &str, images: &[(&str, &[u8])]) -> Result<Model> {
    let mtl = format!("\u{feff}newmtl Red #2\n{statements}\n").replace('\n', "\r\n");
    load("my lib.mtl", &[&[("in/my lib.mtl", mtl.as_bytes())], images].concat())
}

#[test]
fn colours_and_shading() -> Result<()> {
    let model = with("Kd 1 0 0\nKS 0.5\nNs 98\nKe 0 2 0\nTr 0.25", &[])?;
    let material = &model.materials[0];
    assert_eq!(
        material.shading,
        Shading::BlinnPhong { specular: Vec3::splat(0.5), shininess: 98.0 }
    );
    assert_eq!((material.base_color, material.alpha), (vec4(1.0, 0.0, 0.0, 0.75), Alpha::Blend));
    assert_eq!((material.emissive, model.warnings.len()), (Vec3::Y * 2.0, 0));
    assert_eq!(with("d 1\nTr 1", &[])?.materials[0].alpha, Alpha::Opaque);
    assert_eq!(with("illum 0", &[])?.materials[0].shading, Shading::Unlit);
    let metal = &with("Pr 0.25\nPm 1", &[])?.materials[0];
    assert_eq!(
        (metal.shading, metal.roughness, metal.metallic),
        (Shading::MetallicRoughness, 0.25, 1.0)
    );
    Ok(())
}

#[test]
fn names_that_another_encoding_makes_alike_are_a_warning() -> Result<()> {
    // "дуб" and "лак" in Windows-1251.
    let mtl = b"newmtl \xe4\xf3\xe1\nKd 1 0 0\nnewmtl \xeb\xe0\xea\nKd 0 1 0\nnewmtl Red #2\n";
    let warnings = load("old.mtl", &[("in/old.mtl", mtl)])?.warnings;
    assert!(matches!(&warnings[..], [it] if it.contains("old.mtl") && it.contains("not UTF-8")));
    Ok(())
}

#[test]
fn a_map_with_options_and_a_windows_path() -> Result<()> {
    let png = make::png(UVec2::ONE, |_| [9; 4])?;
    let statements = "Kd 0 0 0\nmap_Kd -s 2 3 -o 0.5 0.25 0 -clamp on .\\maps\\old wood.png";
    let model = with(statements, &[("in/maps/old wood.png", &png)])?;
    let map = model.materials[0].base_color_texture.context("a map")?;
    assert_eq!(model.images[map.image].picture.pixels, [[9; 4]]);
    assert_eq!(
        (model.materials[0].base_color, map.sampler),
        (Vec4::ONE, SamplerInfo::LINEAR.clamp())
    );
    // The file's (0, 1) is the model's (0, 0), and goes to the file's (0.5, 3.25).
    assert_eq!(map.transform.transform_point2(Vec2::ZERO), vec2(0.5, 1.0 - 3.25));
    Ok(())
}

#[test]
fn opacity_and_height_maps_are_converted() -> Result<()> {
    let color = make::png(uvec2(2, 1), |_| [9, 9, 200, 255])?;
    let ramp = make::png(uvec2(4, 4), |at| {
        let grey = (at.x + at.y) as u8 * 40;
        [grey, grey, grey, 255]
    })?;
    let images = [("in/color.png", &color[..]), ("in/ramp.png", &ramp)];
    let model = with("map_Kd color.png\nmap_d ramp.png\nmap_Bump -bm 0.5 ramp.png", &images)?;
    assert_eq!(model.images[0].picture.pixels, [[9, 9, 200, 0], [9, 9, 200, 80]]);
    // The surface rises to the right and downwards, so it faces left and up.
    let [x, y, z, _] = model.images[1].picture.pixel(1, 1);
    assert!(x < 100 && y > 156 && z > 200, "{x} {y} {z}");
    assert_eq!((model.materials[0].normal_scale, model.materials[0].alpha), (0.5, Alpha::Blend));
    assert_eq!(make::first(&model).tangents, [vec4(1.0, 0.0, 0.0, 1.0); 3]);
    assert_eq!(with("bump color.png", &images)?.images[0].picture.pixel(0, 0), [9, 9, 200, 255]);
    assert_eq!(with("map_d ramp.png", &images)?.images[0].picture.pixel(1, 0), [255, 255, 255, 40]);
    Ok(())
}

#[test]
fn several_libraries_on_one_line() -> Result<()> {
    let files = [("in/a.mtl", &b"newmtl other"[..]), ("in/b.mtl", b"newmtl Red #2\nKd 1 0 0")];
    assert_eq!(load("a.mtl b.mtl", &files)?.materials[0].base_color, vec4(1.0, 0.0, 0.0, 1.0));
    Ok(())
}

#[test]
fn what_is_missing_warns_and_the_model_still_loads() -> Result<()> {
    for (model, words) in [
        (load("gone.mtl", &[])?, "gone.mtl"),
        (load("a.mtl", &[("in/a.mtl", b"newmtl other")])?, "`Red #2` is missing"),
        (with("map_Kd gone.png", &[])?, "gone.png"),
        (with("Kd 1 red 0", &[])?, "line 2"),
    ] {
        assert!(
            model.warnings.len() == 1 && model.warnings[0].contains(words),
            "{:?}",
            model.warnings
        );
        assert!(model.triangles(0) == 1 && model.images.iter().all(|image| image.is_placeholder));
    }
    Ok(())
}
