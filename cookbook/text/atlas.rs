//! Rasterized glyphs, in textures that are added as they fill.

use anyhow::{Context, Result, anyhow, ensure};
use etagere::{AtlasAllocator, size2};
use harfrust::font::glyph::outline::{DrawMemory, DrawOptions, PathSink};
use rustc_hash::FxHashMap;
use vck::prelude::*;
use zeno::{Command, Mask, PathBuilder};

use super::{
    Font,
    font::{Face, GlyphId},
};
use crate::sprites::{Rect, Texture};

/// Each page is twice as wide as the last, from the first of these sides to the second.
const SIDES: [u32; 2] = [256, 2048];
/// With this many pages full, the atlas starts afresh.
const MAX_PAGES: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub id: GlyphId,
    /// The bits of the em's size in pixels.
    pub size: u32,
    /// How many quarters of a pixel the glyph is shifted to the right.
    pub quarter: u8,
}

/// Where a glyph is. A clear border of one texel surrounds it.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    page: usize,
    pub texels: Rect,
    /// From the pen to its top left corner.
    pub offset: Vec2,
}

#[derive(Default)]
pub(super) struct Atlas {
    /// None for a glyph with no ink.
    cells: FxHashMap<Key, Option<Cell>>,
    pages: Vec<(Texture, AtlasAllocator)>,
}

impl Atlas {
    /// Starts afresh if the pages are of another GPU.
    pub fn use_with(&mut self, gpu: &Gpu) {
        if self.pages.first().is_some_and(|(page, _)| page.image().gpu() != gpu) {
            *self = Self::default();
        }
    }

    /// A glyph and its page, or None if it has no ink.
    #[inline]
    pub fn get(&mut self, gpu: &Gpu, font: &Font, key: Key) -> Result<Option<(&Texture, Cell)>> {
        let cell = match self.cells.get(&key) {
            Some(cell) => *cell,
            None => self.add(gpu, font, key)?,
        };
        Ok(cell.map(|cell| (&self.pages[cell.page].0, cell)))
    }

    #[cold]
    fn add(&mut self, gpu: &Gpu, font: &Font, key: Key) -> Result<Option<Cell>> {
        let face = &font.faces()[usize::from(key.id.face)];
        let (coverage, placement) = rasterize(face, key)
            .with_context(|| format!("drawing glyph {} of the font {}", key.id.glyph, face.name))?;
        let mut cell = None;
        if !coverage.is_empty() {
            let size = uvec2(placement.width, placement.height);
            let (page, corner) = self.allocate(gpu, size + 2)?;
            // As premultiplied white, a glyph is a sprite like any other, and shares their batch.
            let texels: Vec<[u8; 4]> = coverage.into_iter().map(|share| [share; 4]).collect();
            self.pages[page].0.image().write(Region::new(corner + 1, size), &texels)?;
            let texels = Rect::new((corner + 1).as_vec2(), size.as_vec2());
            cell =
                Some(Cell { page, texels, offset: ivec2(placement.left, placement.top).as_vec2() });
        }
        self.cells.insert(key, cell);
        Ok(cell)
    }

    /// A page with room, and the corner of that room. Room is never used twice, so draws that are
    /// already recorded stay right.
    fn allocate(&mut self, gpu: &Gpu, size: UVec2) -> Result<(usize, UVec2)> {
        loop {
            for (page, (_, room)) in self.pages.iter_mut().enumerate() {
                if let Some(found) = room.allocate(size2(size.x as i32, size.y as i32)) {
                    return Ok((page, IVec2::from(found.rectangle.min.to_array()).as_uvec2()));
                }
            }
            if self.pages.len() == MAX_PAGES {
                *self = Self::default();
            }
            let side = (SIDES[0] << self.pages.len()).min(SIDES[1]);
            let image =
                Image::new(gpu, ImageInfo::new(UVec2::splat(side), vk::Format::R8G8B8A8_UNORM))?;
            let room = AtlasAllocator::new(size2(side as i32, side as i32));
            self.pages.push((Texture::from_image(&image.named("glyphs")), room));
        }
    }
}

/// How much of each pixel the glyph covers, and where those pixels lie from the pen.
fn rasterize(face: &Face, key: Key) -> Result<(Vec<u8>, zeno::Placement)> {
    let outlines = face.data.outline_glyphs();
    let outline = outlines.get(key.id.glyph.into()).context("it is missing or damaged")?;
    let mut path = Path(Vec::new());
    let drawn = outline.draw(&DrawOptions::new(), DrawMemory::Scratch, &mut path);
    drawn.map_err(|error| anyhow!("it is damaged: {error}"))?;

    let scale = f32::from_bits(key.size) * face.unit;
    let transform =
        zeno::Transform::new(scale, 0.0, 0.0, -scale, f32::from(key.quarter) / 4.0, 0.0);
    let bounds = zeno::bounds(&path.0, zeno::Fill::NonZero, Some(transform));
    // This leaves room for the border, and for the packer's rounding.
    let most = (SIDES[1] - 128) as f32;
    ensure!(bounds.width() <= most && bounds.height() <= most, "it is over {most} pixels across");
    Ok(Mask::new(&path.0).transform(Some(transform)).render())
}

/// Takes an outline from the font, for the rasterizer.
struct Path(Vec<Command>);

impl PathSink for Path {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to([x, y]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to([x, y]);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quad_to([cx, cy], [x, y]);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.curve_to([cx0, cy0], [cx1, cy1], [x, y]);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
