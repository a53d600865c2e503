//! Making cube images, which are looked up by direction in the world.

use anyhow::{Result, ensure};
use vck::{Picture, prelude::*};

/// The side of the largest cube that a panorama becomes.
const MAX_SIDE: u32 = 2048;

/// A cube of six square sRGB pictures: right (+X), left, up (+Y), down, front (−Z) and back, each
/// as seen from inside. The front picture joins the bottom of the up one and the top of the down.
pub fn from_faces(gpu: &Gpu, faces: &[Picture; 6]) -> Result<Image> {
    let side = faces[0].size.x as usize;
    for (face, name) in faces.iter().zip(["right", "left", "up", "down", "front", "back"]) {
        let (UVec2 { x, y }, count) = (face.size, face.pixels.len());
        ensure!(
            side > 0 && [x as usize, y as usize, count] == [side, side, side * side],
            "the faces of a sky must be squares of one size, but the {name} one is {x}×{y} with \
             {count} pixels, and the first is {side} wide"
        );
    }
    // Vulkan lays a cube out for a left-handed world, so Z is mirrored here.
    let mut pixels: Vec<[u8; 4]> = Vec::with_capacity(6 * side * side);
    for face in [0, 1, 2, 3, 5, 4] {
        let rows = faces[face].pixels.chunks(side);
        match face {
            2 | 3 => pixels.extend(rows.rev().flatten()),
            _ => pixels.extend(rows.flat_map(|row| row.iter().rev())),
        }
    }
    let info = ImageInfo::new(faces[0].size, vk::Format::R8G8B8A8_SRGB).cube().all_mips();
    Ok(Image::with_data(gpu, info, &pixels)?.named("sky"))
}

/// A cube from a panorama of linear colours, in rows from the top. The middle of the
/// panorama faces −Z. Colours are dimmed to 65,408 at most, to fit half floats. Waits for the GPU.
pub fn from_equirectangular(
    gpu: &Gpu,
    size: UVec2,
    pixels: &[impl Copy + Into<[f32; 3]>],
) -> Result<Image> {
    let (UVec2 { x: width, y: height }, most) = (size, gpu.limits().max_image_dimension2_d);
    ensure!(
        size.min_element() > 0 && size.max_element() <= most,
        "a panorama on this GPU must be 1 to {most} pixels each way, not {width}×{height}"
    );
    ensure!(
        pixels.len() == width as usize * height as usize,
        "a panorama of {width}×{height} cannot have {} pixels",
        pixels.len()
    );
    let packed: Vec<u32> = pixels.iter().map(|&it| shared_exponent(it.into())).collect();
    let info = ImageInfo::new(size, vk::Format::E5B9G9R9_UFLOAT_PACK32);
    let panorama = Image::with_data(gpu, info, &packed)?;
    let address = [vk::SamplerAddressMode::REPEAT, vk::SamplerAddressMode::CLAMP_TO_EDGE];
    let sampler = Sampler::new(gpu, SamplerInfo { address, ..SamplerInfo::LINEAR })?;
    let pipeline = Pipeline::compute(shader!("panorama.comp")).build(gpu)?;
    let canvas = Canvas::new(gpu, (width / 4).next_power_of_two().clamp(16, MAX_SIDE))?;
    gpu.run(|commands| {
        canvas
            .fill(commands, |pass| _ = pass.bind(&pipeline).set("panorama", (&panorama, &sampler)))
    })?;
    Ok(canvas.cube)
}

/// A colour as three 9-bit mantissas and one exponent. That is a bit more than a Radiance file
/// holds, in a quarter of the memory of floats, and every GPU can filter it.
fn shared_exponent(color: [f32; 3]) -> u32 {
    const LARGEST: f32 = 511.0 * 128.0;
    let [red, green, blue] = color.map(|it| if it > 0.0 { it.min(f32::MAX) } else { 0.0 });
    let peak = red.max(green).max(blue);
    let exponent = (peak.to_bits() >> 23).saturating_sub(127 - 16).min(31);
    let scale = f32::from_bits((127 + 24 - exponent) << 23) * (LARGEST / peak).min(1.0);
    let mantissa = |value: f32| ((value * scale + 0.5) as u32).min(511);
    exponent << 27 | mantissa(blue) << 18 | mantissa(green) << 9 | mantissa(red)
}

/// A half-float cube that a shader with `canvas.glsl` fills.
pub(super) struct Canvas {
    pub cube: Image,
    faces: Image,
}

impl Canvas {
    pub fn new(gpu: &Gpu, side: u32) -> Result<Self> {
        let info = ImageInfo::new(UVec2::splat(side), vk::Format::R16G16B16A16_SFLOAT);
        let cube = Image::new(gpu, info.cube().all_mips().storage())?.named("sky");
        Ok(Self { faces: cube.mip(0)?, cube })
    }

    /// Runs the pipeline that `bind` binds for each texel, then makes the mips.
    pub fn fill(
        &self,
        commands: &mut Commands,
        bind: impl FnOnce(&mut ComputePass<'_>),
    ) -> Result<()> {
        commands.compute("paint sky", |pass| {
            bind(pass);
            pass.set("faces", &self.faces).dispatch(self.faces.size().extend(6));
        })?;
        commands.generate_mips(&self.cube)
    }
}
