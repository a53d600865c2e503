//! What the kit needs to know about a `vk::Format`.

use anyhow::{Result, bail};
use ash::vk::{Format as F, ImageAspectFlags as Aspect};

use crate::layout::Number;

/// The bytes of one texel in a copy; for a depth-stencil format, of its depth.
pub(crate) fn texel_size(format: F) -> Result<usize> {
    // The uncompressed formats are numbered in runs of one size.
    let runs = [
        (F::R4G4_UNORM_PACK8, F::R4G4_UNORM_PACK8, 1),
        (F::R4G4B4A4_UNORM_PACK16, F::A1R5G5B5_UNORM_PACK16, 2),
        (F::R8_UNORM, F::R8_SRGB, 1),
        (F::R8G8_UNORM, F::R8G8_SRGB, 2),
        (F::R8G8B8_UNORM, F::B8G8R8_SRGB, 3),
        (F::R8G8B8A8_UNORM, F::A2B10G10R10_SINT_PACK32, 4),
        (F::R16_UNORM, F::R16_SFLOAT, 2),
        (F::R16G16_UNORM, F::R16G16_SFLOAT, 4),
        (F::R16G16B16_UNORM, F::R16G16B16_SFLOAT, 6),
        (F::R16G16B16A16_UNORM, F::R16G16B16A16_SFLOAT, 8),
        (F::R32_UINT, F::R32_SFLOAT, 4),
        (F::R32G32_UINT, F::R32G32_SFLOAT, 8),
        (F::R32G32B32_UINT, F::R32G32B32_SFLOAT, 12),
        (F::R32G32B32A32_UINT, F::R32G32B32A32_SFLOAT, 16),
        (F::B10G11R11_UFLOAT_PACK32, F::E5B9G9R9_UFLOAT_PACK32, 4),
        (F::D16_UNORM, F::D16_UNORM, 2),
        (F::X8_D24_UNORM_PACK32, F::D32_SFLOAT, 4),
        (F::D16_UNORM_S8_UINT, F::D16_UNORM_S8_UINT, 2),
        (F::D24_UNORM_S8_UINT, F::D32_SFLOAT_S8_UINT, 4),
    ];
    match runs.iter().find(|run| (run.0..=run.1).contains(&format)) {
        Some(run) => Ok(run.2),
        None => bail!("{format:?} is not an uncompressed colour or depth format"),
    }
}

/// Every aspect of the format, as barriers need.
pub(crate) fn aspects(format: F) -> Aspect {
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
            Aspect::DEPTH | Aspect::STENCIL
        }
        _ => Aspect::COLOR,
    }
}

pub(crate) fn is_depth(format: F) -> bool {
    aspects(format).contains(Aspect::DEPTH)
}

/// The kind of number that a shader sees in the format.
pub(crate) fn number(format: F) -> Number {
    #[rustfmt::skip]
    const UNSIGNED: [F; 17] = [
        F::R8_UINT, F::R8G8_UINT, F::R8G8B8_UINT, F::B8G8R8_UINT,
        F::R8G8B8A8_UINT, F::B8G8R8A8_UINT, F::A8B8G8R8_UINT_PACK32, F::A2R10G10B10_UINT_PACK32,
        F::A2B10G10R10_UINT_PACK32, F::R16_UINT, F::R16G16_UINT, F::R16G16B16_UINT,
        F::R16G16B16A16_UINT, F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT,
        F::R32G32B32A32_UINT,
    ];
    if UNSIGNED.contains(&format) {
        Number::Unsigned
    } else if UNSIGNED.contains(&F::from_raw(format.as_raw() - 1)) {
        // Each signed format follows its unsigned twin.
        Number::Signed
    } else {
        Number::Float
    }
}

/// The vertex format for `count` numbers of `size` bytes. A shader that reads small integers as
/// floats gets them normalized.
pub(crate) fn vertex(stored: Number, size: usize, count: usize, read: Number) -> Option<F> {
    use Number::{Float, Signed, Unsigned};
    let family = match size {
        1 => [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8_UNORM, F::R8G8B8A8_UNORM],
        2 => [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16_UNORM, F::R16G16B16A16_UNORM],
        4 => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32_UINT, F::R32G32B32A32_UINT],
        _ => return None,
    };
    // Families run UNORM, SNORM, USCALED, SSCALED, UINT, SINT; those of 32 bits UINT, SINT, SFLOAT.
    let step = match (size, stored, read) {
        (4, Unsigned, Unsigned) | (1 | 2, Unsigned, Float) => 0,
        (4, Signed, Signed) | (1 | 2, Signed, Float) => 1,
        (4, Float, Float) => 2,
        (1 | 2, Unsigned, Unsigned) => 4,
        (1 | 2, Signed, Signed) => 5,
        _ => return None,
    };
    Some(F::from_raw(family.get(count.checked_sub(1)?)?.as_raw() + step))
}
