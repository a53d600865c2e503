//! Text: sizes, wrapping, alignment, bounds and turning. Name a TTF or OTF file to see that font.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::{
    sprites::{Canvas, Rect, Shape, View},
    text::{Align, Font, Text},
};

const PARAGRAPH: &str =
    "Lines break between words to fit a width, and keep to the side that you choose.";

fn main() -> Result<()> {
    let font = std::env::args_os().nth(1).map_or_else(|| Ok(Font::default()), Font::load)?;
    let app = App::new("Text")?;
    let mut canvas = Canvas::new(&app.gpu())?;
    let (ink, gold, green) = (srgb(0xdde3ee), srgb(0xffc857), srgb(0x5ac8a0));

    let mut texts = vec![
        Text::new(&font, 52.0, "AVA’s first waffle").colored(gold).at(vec2(20.0, 12.0)),
        Text::new(&font, 20.0, "Größe, déjà vu, Ελληνικά, Кириллица")
            .colored(ink)
            .at(vec2(20.0, 80.0)),
    ];
    let mut top = 240.0;
    for size in [10.0, 13.0, 17.0, 24.0] {
        texts.push(
            Text::new(&font, size, "Sharp at every size and scale")
                .colored(ink)
                .at(vec2(20.0, top)),
        );
        top += font.line_height(size) + 6.0;
    }
    let mut cards = Vec::new();
    for (column, align) in (0..).zip([Align::Left, Align::Center, Align::Right]) {
        let corner = vec2(20.0 + 205.0 * column as f32, 122.0);
        let mut text = Text::new(&font, 16.0, PARAGRAPH).colored(ink).at(corner + 12.0);
        text.set_wrap(Some(166.0)).set_align(align);
        let size = vec2(190.0, text.local_bounds().size.y + 24.0);
        cards.push(Shape::rectangle(size, srgb(0x202634)).at(corner));
        texts.push(text);
    }
    let mut turning =
        Text::new(&font, 32.0, "Bounds").colored(green).centered().at(vec2(510.0, 288.0));
    let mut counter = Text::new(&Font::monospace(), 14.0, "").colored(green).at(vec2(520.0, 20.0));

    app.run(|frame| {
        counter.set_string(format_args!("frame {:6}", frame.clock().frame()));
        turning.rotation = frame.time() * 0.5 - 0.35;
        let bounds = turning.global_bounds();
        let outline = Shape::rectangle(bounds.size, Vec4::ZERO).outlined(1.0, srgb(0x3c465c));
        // The view magnifies to fit the window, and the glyphs follow.
        let view = View::of(Rect::sized(vec2(640.0, 360.0))).letterboxed(frame.size());
        frame.render(srgb(0x12151c), |pass| {
            canvas.draw(pass, |target| {
                target.set_view(view).draw(&outline.at(bounds.position));
                cards.iter().for_each(|card| _ = target.draw(card));
                texts.iter().chain([&turning, &counter]).for_each(|text| _ = target.draw(text));
            })
        })
    })
}
