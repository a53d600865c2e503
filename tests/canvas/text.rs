//! Text: layout, sharpness, the atlas and font files.

use anyhow::Result;
use vck::{Picture, Tolerance, prelude::*};
use vck_cookbook::{
    sprites::{Rect, View},
    text::{Align, Font, Text},
};
use vck_harness::assert_error;

use crate::*;

/// Every letter of Hack is 1233 of its 2048 units wide.
const ADVANCE: f32 = 1233.0 / 2048.0;

fn picture_of(easel: &mut Easel, text: &Text) -> Result<Picture> {
    easel.paint([128, 64], BLACK, |target| _ = target.draw(text))
}

#[test]
fn lines_wrap_and_align() {
    let font = Font::monospace();
    // The bounds in letters and lines: the left edge, the width and the height.
    let measure = |string: &str, wrap: Option<f32>, align: Align| {
        let mut text = Text::new(&font, 10.0, string);
        text.set_wrap(wrap.map(|letters| letters * ADVANCE * 10.0)).set_align(align);
        let Rect { position, size } = text.local_bounds();
        let found = vec3(position.x, size.x, size.y)
            / vec3(ADVANCE * 10.0, ADVANCE * 10.0, font.line_height(10.0));
        (found * 100.0).round().to_array().map(|it| it / 100.0)
    };
    assert_eq!(measure("", None, Align::Left), [0.0; 3]);
    assert_eq!(measure("one two three", None, Align::Right), [0.0, 13.0, 1.0]);
    assert_eq!(measure("one two three", Some(7.0), Align::Left), [0.0, 7.0, 2.0]);
    assert_eq!(measure("one two three", Some(6.0), Align::Right), [1.0, 5.0, 3.0]);
    assert_eq!(measure("one two   \n\nx", Some(11.0), Align::Center), [2.0, 7.0, 3.0]);
    assert_eq!(measure("unbreakable", Some(4.0), Align::Left), [0.0, 4.0, 3.0]);
    assert_eq!(measure("a\u{a0}b well-known", Some(6.0), Align::Left), [0.0, 5.0, 3.0]);
    assert_eq!(measure("e\u{301}e\u{301}", Some(0.0), Align::Left), [0.0, 1.0, 2.0]);
    assert_eq!(measure("\ta\0", None, Align::Left), [0.0, 5.0, 1.0]);
}

#[test]
fn wrapping_keeps_any_string_within_its_width() {
    let (font, mut random) = (Font::default(), fastrand::Rng::with_seed(3));
    let letters: Vec<char> =
        "aW fi-1.\n\r\t\u{301}\u{200d}\u{202e}\u{2028}é שלוםمرحبا漢🙂".chars().collect();
    for _ in 0..150 {
        let string: String =
            (0..random.usize(..60)).filter_map(|_| random.choice(&letters)).collect();
        let (mut text, width) = (Text::new(&font, 10.0, &string), 25.0 + random.f32() * 100.0);
        let loose = text.local_bounds();
        let wrapped = text.set_wrap(Some(width)).local_bounds();
        assert!(wrapped.size.x <= width + 0.1 && wrapped.size.y >= loose.size.y, "{string:?}");
        assert_eq!(text.set_wrap(Some(loose.size.x)).local_bounds(), loose, "{string:?}");
    }
}

#[test]
fn shaping_kerns_composes_and_reorders() -> Result<()> {
    let (mut easel, font) = (Easel::new()?, Font::default());
    let width = |string: &str| Text::new(&font, 100.0, string).local_bounds().size.x;
    assert!(width("AV") < width("A") + width("V") - 2.0);
    for (string, same) in [
        ("cafe\u{301}", "café"),
        ("\u{feff}one\r\ntwo", "one\ntwo"),
        // These marks force a right-to-left run, and end it.
        ("a \u{202e}(mn op\u{202c} z", "a po nm) z"),
    ] {
        let font = Font::monospace();
        let mut text = Text::new(&font, 20.0, "old");
        let picture = picture_of(&mut easel, text.set_string(string))?;
        assert!(total(&picture).x > 100.0 && text.string() == string);
        picture
            .compare(&picture_of(&mut easel, &Text::new(&font, 20.0, same))?, Tolerance::EXACT)?;
    }

    // Only Hack has a full block.
    let mut block = |font: &Font| {
        anyhow::Ok(
            total(&picture_of(&mut easel, &Text::new(font, 40.0, "█").at(Vec2::splat(8.0)))?).x,
        )
    };
    let expected = block(&Font::monospace())?;
    assert!(block(&font)? < expected / 2.0);
    assert!((block(&font.with_fallback(&Font::monospace()))? - expected).abs() < 1.0);
    Ok(())
}

#[test]
fn text_is_as_sharp_magnified_as_at_twice_the_size() -> Result<()> {
    let (mut easel, font) = (Easel::new()?, Font::default());
    let large = Text::new(&font, 40.0, "Sharp").colored(GREEN).at(vec2(6.0, 4.0));
    let small = Text::new(&font, 20.0, "Sharp").colored(GREEN).at(vec2(3.0, 2.0));
    let expected = picture_of(&mut easel, &large)?;
    assert!(expected.pixels.iter().filter(|&&pixel| pixel == [0, 255, 0, 255]).count() > 100);
    let bounds = large.global_bounds();
    let touched = Rect::around([bounds.position.floor(), bounds.end().ceil()]);
    assert_eq!(touched.intersection(lit(&expected)), Some(lit(&expected)));
    let picture = easel.paint([128, 64], BLACK, |target| {
        target.set_view(View::points(target.size(), 2.0)).draw(&small);
    })?;
    picture.compare(&expected, Tolerance::EXACT)?;

    let mut turned = large.centered().at(vec2(64.0, 32.0));
    turned.rotation = 0.2;
    let ink = total(&picture_of(&mut easel, &turned)?).y / total(&expected).y;
    assert!((ink - 1.0).abs() < 0.02, "turning leaves {ink} of the ink");
    Ok(())
}

#[test]
fn the_atlas_grows_and_starts_afresh_without_harming_earlier_draws() -> Result<()> {
    let (mut easel, font) = (Easel::new()?, Font::monospace());
    let label = |y: f32| Text::new(&font, 20.0, "kept").at(vec2(0.0, y));
    let expected =
        easel.paint([64, 64], BLACK, |target| _ = target.draw(&label(0.0)).draw(&label(30.0)))?;
    let images = |gpu: &Gpu| gpu.memory().used - gpu.memory().scratch;
    let (before, mut most) = (images(&easel.gpu), 0);
    // Large glyphs, until every page is full.
    let picture = easel.paint([64, 64], BLACK, |target| {
        target.draw(&label(0.0));
        for size in (0..32).map(|step| 512.0 - 8.0 * step as f32) {
            target.draw(&Text::new(&font, size, "┼╬╋╪╫╳").at(Vec2::splat(99.0)));
            most = most.max(images(target.gpu()));
        }
        target.draw(&label(30.0));
    })?;
    picture.compare(&expected, Tolerance::EXACT)?;
    easel.gpu.run(|_| Ok(()))?;
    assert!(most > before + (64 << 20) && images(&easel.gpu) < most - (64 << 20));

    let picture = Easel::new()?
        .paint([64, 64], BLACK, |target| _ = target.draw(&label(0.0)).draw(&label(30.0)))?;
    picture.compare(&expected, Tolerance::EXACT)
}

#[test]
fn font_files_load_or_say_why_not() -> Result<()> {
    let (folder, whole) = (tempfile::tempdir()?, epaint_default_fonts::HACK_REGULAR);
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path().join("mine.ttf"), bytes)?;
        Font::load(folder.path().join("mine.ttf"))
    };
    assert_eq!(load(whole)?.line_height(10.0), Font::monospace().line_height(10.0));
    assert_error(Font::load(folder.path().join("absent.otf")), &["absent.otf"]);
    assert_error(load(b""), &["mine.ttf", "not a TTF or OTF"]);
    assert_error(load(b"<!DOCTYPE html>"), &["mine.ttf", "not a TTF or OTF"]);
    assert_error(load(b"wOF2\0\x01\0\0"), &["mine.ttf", "WOFF"]);
    for kept in [400, whole.len() / 2, whole.len() - 100] {
        assert_error(load(&whole[..kept]), &["mine.ttf", "cut short"]);
    }
    Ok(())
}

#[test]
fn postscript_outlines_are_drawn() -> Result<()> {
    let font = Font::from_bytes("NotoSansJP.otf", font_test_data::NOTO_SANS_JP_CFF)?;
    let picture = picture_of(&mut Easel::new()?, &Text::new(&font, 40.0, "C"))?;
    // A capital is about three quarters of an em high, and this one is hollow.
    let ink = lit(&picture);
    assert!((29.0..=33.0).contains(&ink.size.y) && total(&picture).x > 150.0, "{ink:?}");
    assert_color(&picture, ink.center().as_uvec2().into(), BLACK);
    Ok(())
}
