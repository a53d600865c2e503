//! Lone images.

use std::{collections::HashSet, fs};

use anyhow::{Context, Result};
use vck::{Picture, Tolerance, prelude::*};
use vck_cookbook::models::Loader;
use vck_harness::assert_error;

use crate::make;

#[test]
fn png_suite() -> Result<()> {
    let Some(folder) = vck_harness::corpus("images/pngsuite") else { return Ok(()) };
    let load = |name: &str| Loader::new().picture(folder.join(name).with_extension("png"));
    let mut count = 0;
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let Some(name) = name.strip_suffix(".png") else { continue };
        let picture = load(name)?;
        // The kit's reader takes another route, and cuts 16 bits short where this one rounds.
        let other = Picture::load(folder.join(name).with_extension("png"))?;
        picture.compare(&other, Tolerance { channel: 1, share: 0.0 }).context(name.to_owned())?;
        let twin = match name.as_bytes() {
            [b'b', b'a', b's', b'i', ..] | [b's', _, _, b'i', ..] => {
                format!("{}n{}", &name[..3], &name[4..])
            }
            [b'o', b'i', ..] => format!("bas{}", &name[3..]),
            [b'z', ..] => "z00n2c08".into(),
            _ => name.into(),
        };
        assert_eq!(picture, load(&twin)?, "{name}");
        if name.starts_with('s') {
            assert_eq!(picture.size, UVec2::splat(name[1..3].parse()?));
        }
        if name.starts_with("tb") || name.starts_with("tp0") {
            assert_eq!(picture.pixels[0][3] == 0, name.starts_with("tb"), "{name}");
        }
        count += 1;
    }
    assert_eq!(count, 161);
    Ok(())
}

#[test]
fn grey_keeps_sixteen_bits() -> Result<()> {
    let Some(folder) = vck_harness::corpus("images/pngsuite") else { return Ok(()) };
    let deep = Loader::new().grey(folder.join("basn0g16.png"))?;
    assert!(deep.size == uvec2(32, 32) && deep.pixels.iter().collect::<HashSet<_>>().len() > 256);
    let shallow = Loader::new().grey(folder.join("basn0g01.png"))?;
    assert_eq!(shallow.pixels.into_iter().collect::<HashSet<_>>(), [0, 65_535].into());
    Ok(())
}

#[test]
fn hdr_skies() -> Result<()> {
    let Some(folder) = vck_harness::corpus("hdr") else { return Ok(()) };
    let park = Loader::new().hdr(folder.join("rooitou_park_1k.hdr"))?;
    assert_eq!(park.pixels.iter().map(|pixel| pixel.max_element()).fold(0.0, f32::max), 69_120.0);
    let room = fs::read(folder.join("lebombo_1k.hdr"))?;
    let loader = make::loader(&[("room.hdr", &room), ("cut.hdr", &room[..9000])]);
    assert_eq!(loader.hdr("room.hdr")?.size, uvec2(1024, 512));
    assert_error(loader.hdr("cut.hdr"), &["cut.hdr", "truncated"]);
    Ok(())
}

#[test]
fn floats_are_linear() -> Result<()> {
    let hdr = b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n\x80\x40\x20\x83\0\0\0\0";
    let png = make::png(UVec2::ONE, |_| [255, 128, 0, 255])?;
    let loader = make::loader(&[("a.hdr", hdr), ("a.jpg", &png)]);
    assert_eq!(loader.hdr("a.hdr")?.pixels, [vec3(4.0, 2.0, 1.0), Vec3::ZERO]);
    make::assert_near(loader.hdr("a.jpg")?.pixels[0], srgb(0xff8000).truncate());
    assert_error(loader.picture("a.hdr"), &["a.hdr", "8 bits"]);
    Ok(())
}

#[test]
fn a_tga_is_known_by_its_name() -> Result<()> {
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10];
    assert_eq!(make::loader(&[("a.TGA", &tga)]).picture("a.TGA")?.pixels, [[10, 20, 30, 255]]);
    Ok(())
}

#[test]
fn a_cut_jpeg_is_an_error() -> Result<()> {
    let Some(folder) = vck_harness::corpus("gltf/Fox") else { return Ok(()) };
    let whole = fs::read(folder.join("screenshot.jpg"))?;
    assert!(Loader::new().picture(folder.join("screenshot.jpg"))?.size.min_element() > 32);
    for length in (4..whole.len()).step_by(61) {
        let loader = make::loader(&[("cut.jpg", &whole[..length])]);
        assert_error(loader.picture("cut.jpg"), &["cut.jpg", "truncated"]);
    }
    Ok(())
}

#[test]
fn oversized_and_unknown_images_are_refused() -> Result<()> {
    let wide = make::png(uvec2(16_385, 1), |_| [0; 4])?;
    let huge = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 100000 +X 100000\n";
    let loader = make::loader(&[("wide.png", &wide), ("huge.hdr", huge), ("a.png", b"<html>")]);
    assert_error(loader.picture("wide.png"), &["wide.png", "16385", "limit of 16384"]);
    assert_error(loader.hdr("huge.hdr"), &["huge.hdr", "limit of 16384"]);
    assert_error(loader.grey("a.png"), &["a.png", "not a PNG"]);
    Ok(())
}
