//! Making and loading heightmaps.

use std::fs;

use anyhow::Result;
use vck::{Picture, prelude::*};
use vck_cookbook::terrain::Heightmap;
use vck_harness::assert_error;

#[test]
fn files_keep_their_shape_and_every_bit() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    let wide = [0u16, 1, 256, 257, 40_001, 65_535];
    let expected = wide.map(|it| f32::from(it) / 65_535.0);
    image::ImageBuffer::<image::Luma<u16>, _>::from_raw(3, 2, wide.to_vec())
        .unwrap()
        .save(path("16.png"))?;
    assert_eq!(Heightmap::load(path("16.png"))?, Heightmap::new(uvec2(3, 2), expected.into())?);
    assert_eq!(Heightmap::from_picture(&fs::read(path("16.png"))?)?.samples(), expected);

    fs::write(
        path("16.R16"),
        wide[2..].iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    assert_eq!(Heightmap::load(path("16.R16"))?.samples(), &expected[2..]);

    let narrow = [0u8, 51, 102, 255];
    fs::write(path("8.raw"), narrow)?;
    let grey = image::GrayImage::from_raw(2, 2, narrow.into()).unwrap();
    grey.save(path("8.png"))?;
    grey.save(path("8.tga"))?;
    Picture::from_fn(uvec2(2, 2), |at| [narrow[(at.y * 2 + at.x) as usize]; 4])
        .save(path("rgba.png"))?;
    for name in ["8.raw", "8.png", "8.tga", "rgba.png"] {
        assert_eq!(Heightmap::load(path(name))?.samples(), [0.0, 0.2, 0.4, 1.0], "{name}");
    }
    Ok(())
}

#[test]
fn a_bad_file_is_an_error_that_names_it_and_the_cause() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str| folder.path().join(name);
    for (name, size) in [("cut.png", uvec2(64, 64)), ("line.png", uvec2(9, 1))] {
        Picture::from_fn(size, |at| [(at.x * at.y) as u8; 4]).save(path(name))?;
    }
    fs::write(path("cut.png"), &fs::read(path("cut.png"))?[..200])?;
    image::GrayImage::new(16_385, 2).save(path("long.png"))?;
    fs::write(path("empty.png"), "")?;
    fs::write(path("notes.txt"), "hills")?;
    fs::write(path("odd.r16"), [0; 7])?;
    for (name, cause) in [
        ("missing.png", "os error 2"),
        ("cut.png", "end of file"),
        ("line.png", "9×1"),
        ("long.png", "16385×2"),
        ("empty.png", "it is empty"),
        ("notes.txt", "not a picture"),
        ("odd.r16", "7 bytes"),
    ] {
        assert_error(Heightmap::load(path(name)), &[name, cause]);
    }
    Ok(())
}

#[test]
fn a_function_is_sampled_from_corner_to_corner_and_checked() -> Result<()> {
    let map = Heightmap::from_fn(uvec2(3, 2), |uv| uv.x + 10.0 * uv.y)?;
    assert_eq!(map.samples(), [0.0, 0.5, 1.0, 10.0, 10.5, 11.0]);
    assert_error(Heightmap::from_fn(uvec2(3, 2), |uv| 1.0 / (uv.x - 0.5)), &["[1, 0]", "inf"]);
    assert_error(Heightmap::from_fn(UVec2::MAX, |_| 0.0), &["16384"]);
    assert_error(Heightmap::new(uvec2(2, 2), vec![0.0; 3]), &["4 samples, not 3"]);
    Ok(())
}
