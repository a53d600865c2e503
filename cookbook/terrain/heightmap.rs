//! A grid of heights, and the bounds of its parts.

use std::{fmt, fs, io::Cursor, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use vck::prelude::*;

/// Cells along each side of a chunk.
pub(super) const CHUNK: u32 = 16;

/// Heights on a grid, in rows from −Z to +Z. Clones are cheap and share the samples.
#[derive(Clone)]
pub struct Heightmap(Arc<Grid>);

struct Grid {
    size: UVec2,
    samples: Vec<f32>,
    /// For each level, finest first, the least and greatest height of each chunk.
    ranges: Vec<Vec<Vec2>>,
}

/// A square of [`CHUNK`] cells a side, each of which spans `1 << level` cells of the heightmap.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub first: UVec2,
    pub level: u32,
}

impl Heightmap {
    /// The most samples along a side.
    pub const MAX_SIDE: u32 = 16_384;

    /// A heightmap of `size.x × size.y` finite samples, at least two each way.
    pub fn new(size: UVec2, samples: Vec<f32>) -> Result<Self> {
        let (count, found) = (count(size)?, samples.len());
        ensure!(found == count, "a heightmap of {size} needs {count} samples, not {found}");
        if let Some(index) = samples.par_iter().position_first(|it| !it.is_finite()) {
            let at = uvec2(index as u32 % size.x, index as u32 / size.x);
            bail!("the height at {at} is {}", samples[index]);
        }
        let mut grid = Grid { size, samples, ranges: Vec::new() };
        while grid.ranges.last().is_none_or(|level| level.len() > 1) {
            let level = grid.measure(grid.ranges.len() as u32);
            grid.ranges.push(level);
        }
        Ok(Self(Arc::new(grid)))
    }

    /// Calls `height` for each sample, on all cores, with positions from (0, 0) to (1, 1).
    pub fn from_fn(size: UVec2, height: impl Fn(Vec2) -> f32 + Sync) -> Result<Self> {
        let mut samples = vec![0.0; count(size)?];
        let last = (size - 1).as_vec2();
        samples.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
            for (x, sample) in row.iter_mut().enumerate() {
                *sample = height(vec2(x as f32, y as f32) / last);
            }
        });
        Self::new(size, samples)
    }

    /// Reads an 8- or 16-bit picture, in which black is 0 and white is 1. A file that ends in
    /// `.raw`, `.r8` or `.r16` is a square of bare samples, little-endian.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let read = || match (extension.to_str(), fs::read(path)?) {
            (Some("raw" | "r8" | "r16"), bytes) => Self::from_raw(&bytes),
            (_, bytes) => Self::decode(&bytes, image::ImageFormat::from_path(path).ok()),
        };
        read().with_context(|| format!("cannot load the heightmap {}", path.display()))
    }

    /// Decodes a picture in memory, as [`load`](Self::load) does.
    pub fn from_picture(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes, None)
    }

    /// `format` serves where the bytes do not tell, as in TGA.
    fn decode(bytes: &[u8], format: Option<image::ImageFormat>) -> Result<Self> {
        ensure!(!bytes.is_empty(), "it is empty");
        let format = image::guess_format(bytes).ok().or(format).context("it is not a picture")?;
        let reader = || image::ImageReader::with_format(Cursor::new(bytes), format);
        let size = UVec2::from(reader().into_dimensions()?);
        count(size)?;
        let mut reader = reader();
        reader.no_limits();
        let grey = reader.decode()?.into_luma16().into_raw();
        Self::new(size, grey.par_iter().map(|&it| f32::from(it) / 65_535.0).collect())
    }

    fn from_raw(bytes: &[u8]) -> Result<Self> {
        // Twice a square is never a square, so the length tells the depth.
        let fits = |width: &usize| (bytes.len() / width).isqrt().pow(2) * width == bytes.len();
        let width = [1, 2].into_iter().find(fits).with_context(|| {
            format!("{} bytes are not a square of 8- or 16-bit samples", bytes.len())
        })?;
        let size = UVec2::splat((bytes.len() / width).isqrt() as u32);
        count(size)?;
        let sample = |it: &[u8]| f32::from(u16::from_le_bytes([it[0], it[width - 1]])) / 65_535.0;
        Self::new(size, bytes.par_chunks(width).map(sample).collect())
    }

    /// The number of samples along X and along Z.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    /// All samples, as [`new`](Self::new) takes them.
    pub fn samples(&self) -> &[f32] {
        &self.0.samples
    }

    /// One sample. Past the edge, it is the nearest.
    pub fn sample(&self, at: UVec2) -> f32 {
        let at = at.min(self.0.size - 1);
        self.0.samples[(at.y * self.0.size.x + at.x) as usize]
    }

    /// A number that no other heightmap has while this one lives.
    pub fn key(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether it has a clone.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// The chunk that covers everything.
    pub(super) fn root(&self) -> Chunk {
        Chunk { first: UVec2::ZERO, level: self.0.ranges.len() as u32 - 1 }
    }

    /// The quarters of a chunk above level 0, less those past the edge. They start at the corner
    /// whose x and z are the two bits of `start`, and end at the opposite one.
    pub(super) fn children(&self, chunk: Chunk, start: u32) -> impl Iterator<Item = Chunk> + use<> {
        self.0.children(chunk, start)
    }

    /// The corners of the box around a chunk: in cells along X and Z, and in heights along Y.
    pub(super) fn corners(&self, chunk: Chunk) -> [Vec3; 2] {
        let (first, last) = (chunk.first.as_vec2(), self.0.last(chunk).as_vec2());
        let range = self.0.range(chunk);
        [vec3(first.x, range.x, first.y), vec3(last.x, range.y, last.y)]
    }
}

fn count(size: UVec2) -> Result<usize> {
    let most = Heightmap::MAX_SIDE;
    ensure!(
        size.min_element() >= 2 && size.max_element() <= most,
        "a heightmap has from 2 to {most} samples a side, not {}×{}",
        size.x,
        size.y
    );
    Ok(size.element_product() as usize)
}

impl Grid {
    fn chunks(&self, level: u32) -> UVec2 {
        (self.size - 1).map(|cells| cells.div_ceil(CHUNK << level))
    }

    fn last(&self, chunk: Chunk) -> UVec2 {
        (chunk.first + (CHUNK << chunk.level)).min(self.size - 1)
    }

    fn range(&self, Chunk { first, level }: Chunk) -> Vec2 {
        let at = first / (CHUNK << level);
        self.ranges[level as usize][(at.y * self.chunks(level).x + at.x) as usize]
    }

    fn children(&self, chunk: Chunk, start: u32) -> impl Iterator<Item = Chunk> + use<> {
        let (level, cells) = (chunk.level - 1, self.size - 1);
        [0, 1, 2, 3]
            .map(|index| uvec2((index ^ start) & 1, (index ^ start) >> 1))
            .map(|corner| Chunk { first: chunk.first + corner * (CHUNK << level), level })
            .into_iter()
            .filter(move |child| child.first.cmplt(cells).all())
    }

    /// The ranges of a level, from the samples or the level below.
    fn measure(&self, level: u32) -> Vec<Vec2> {
        let chunks = self.chunks(level);
        let measure = |index: u32| {
            let first = uvec2(index % chunks.x, index / chunks.x) * (CHUNK << level);
            let (chunk, mut low, mut high) = (Chunk { first, level }, f32::MAX, f32::MIN);
            let mut include = |heights: &[f32]| {
                heights.iter().for_each(|&it| (low, high) = (low.min(it), high.max(it)));
            };
            if level == 0 {
                let last = self.last(chunk);
                for row in (first.y..=last.y).map(|y| y * self.size.x) {
                    include(&self.samples[(row + first.x) as usize..=(row + last.x) as usize]);
                }
            } else {
                self.children(chunk, 0).for_each(|child| include(&self.range(child).to_array()));
            }
            vec2(low, high)
        };
        (0..chunks.element_product()).into_par_iter().with_min_len(64).map(measure).collect()
    }
}

impl PartialEq for Heightmap {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
            || (self.size(), self.samples()) == (other.size(), other.samples())
    }
}

impl fmt::Debug for Heightmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Heightmap({})", self.size())
    }
}
