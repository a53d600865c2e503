//! Image files.

use std::{borrow::Cow, io::Cursor, path::Path};

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, codecs::hdr::HdrDecoder};
use vck::{
    Picture,
    glam::{UVec2, Vec3},
    math::srgb_to_linear,
};

use super::{files::has_extension, limits};

/// Linear RGB with no upper bound, in rows from the top. Clamp it before storing it as `f16`.
#[derive(Clone, Debug, PartialEq)]
pub struct HdrPicture {
    /// The width and height.
    pub size: UVec2,
    /// Width times height of them.
    pub pixels: Vec<Vec3>,
}

/// 16-bit grey, in rows from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GreyPicture {
    /// The width and height.
    pub size: UVec2,
    /// Width times height of them. White is 65,535 at any depth of the file.
    pub pixels: Vec<u16>,
}

/// An image file whose header has been read, and is within the limits.
pub(super) struct Encoded<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub size: UVec2,
    format: ImageFormat,
}

impl<'a> Encoded<'a> {
    /// The format is told from the bytes, as names and MIME types are often wrong. Only TGA, which
    /// has no signature, goes by `name`.
    pub fn new(name: &Path, bytes: Cow<'a, [u8]>) -> Result<Self> {
        let format = (bytes.starts_with(b"#?").then_some(ImageFormat::Hdr))
            .or_else(|| image::guess_format(&bytes).ok())
            .or_else(|| has_extension(name, "tga").then_some(ImageFormat::Tga))
            .filter(ImageFormat::reading_enabled)
            .context("it is not a PNG, JPEG, Radiance HDR, TGA or BMP image")?;
        let size = UVec2::from(decoder(&bytes, format)?.dimensions());
        limits::check(size.max_element().into(), limits::IMAGE_SIDE, "pixels on a side")?;
        ensure!(size.min_element() > 0, "the image has no pixels");
        Ok(Self { bytes, size, format })
    }

    pub fn picture(&self) -> Result<Picture> {
        ensure!(self.format != ImageFormat::Hdr, "a Radiance HDR does not fit in 8 bits");
        let pixels = match self.decode()? {
            // The usual kind of texture, which is spared a copy.
            DynamicImage::ImageRgb8(rgb) => {
                rgb.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, u8::MAX]).collect()
            }
            other => other.into_rgba8().as_chunks().0.to_vec(),
        };
        Ok(Picture { size: self.size, pixels })
    }

    pub fn hdr(&self) -> Result<HdrPicture> {
        let rgb = self.decode()?.into_rgb32f();
        let pixels = rgb.as_chunks().0.iter().copied().map(Vec3::from_array);
        let pixels = match self.format {
            ImageFormat::Hdr => pixels.collect(),
            _ => pixels.map(srgb_to_linear).collect(),
        };
        Ok(HdrPicture { size: self.size, pixels })
    }

    pub fn grey(&self) -> Result<GreyPicture> {
        Ok(GreyPicture { size: self.size, pixels: self.decode()?.into_luma16().into_raw() })
    }

    fn decode(&self) -> Result<DynamicImage> {
        let cut = self.format == ImageFormat::Jpeg && !jpeg_ends(&self.bytes);
        ensure!(!cut, "the JPEG is truncated");
        DynamicImage::from_decoder(decoder(&self.bytes, self.format)?).context(DAMAGED)
    }
}

const DAMAGED: &str = "the image is truncated or damaged";

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<Box<dyn ImageDecoder + '_>> {
    let bytes = Cursor::new(bytes);
    Ok(match format {
        // Photoshop and others start with `#?RGBE`, which the strict reader refuses.
        ImageFormat::Hdr => Box::new(HdrDecoder::new_nonstrict(bytes).context(DAMAGED)?),
        _ => Box::new(ImageReader::with_format(bytes, format).into_decoder().context(DAMAGED)?),
    })
}

/// Whether an end marker follows the first scan. The decoder would fill in the rest with grey.
fn jpeg_ends(bytes: &[u8]) -> bool {
    // Segments are stepped over, since a thumbnail in one has an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, 0xC0..=0xD9 | 0xDB..=0xFE, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|pair| pair == [0xFF, 0xD9])
}
