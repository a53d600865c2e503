//! Textures, painted by code.

use anyhow::Result;
use fastrand::Rng;
use vck::prelude::*;
use vck_cookbook::materials::Texture;

use crate::noise::{Dice, fractal, octaves, ramp};

/// The outline of a spray of leaves: how far along it, and its half width there. Cards are cut to
/// it, since a transparent fragment costs nearly as much as a leaf.
pub const OUTLINE: [(f32, f32); 4] = [(0.0, 0.0), (0.3, 0.48), (0.72, 0.42), (1.0, 0.0)];

/// Linear colours and alpha, in rows from V = 0.
#[derive(Clone)]
pub struct Painting {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

impl Painting {
    pub fn from_fn(size: UVec2, texel: impl Fn(UVec2) -> Vec4) -> Self {
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y)));
        Self { size, texels: places.map(texel).collect() }
    }

    pub fn index(&self, at: UVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }

    /// The nearest texel.
    pub fn sample(&self, uv: Vec2) -> Vec4 {
        self.texels[self.index((uv * self.size.as_vec2()).as_uvec2().min(self.size - 1))]
    }

    /// The texels of the box around some points, which are in texels too.
    pub fn around(&self, points: &[Vec2]) -> impl Iterator<Item = UVec2> + use<> {
        let low = points.iter().fold(Vec2::MAX, |low, &it| low.min(it)).as_uvec2();
        let high = points.iter().fold(Vec2::MIN, |high, &it| high.max(it)).as_uvec2();
        let high = high.min(self.size - 1);
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| uvec2(x, y)))
    }

    /// Paints a pointed leaf, or if it is thin enough a needle or twig.
    fn stroke(&mut self, from: Vec2, to: Vec2, width: f32, color: Vec3) {
        let side = self.size.x as f32;
        let (from, along, radius) = (from * side, (to - from) * side, width * side / 2.0);
        let across = along.perp().normalize();
        let corners =
            [from, from + along].map(|end| [end + across * radius, end - across * radius]);
        for at in self.around(corners.as_flattened()) {
            let offset = at.as_vec2() + 0.5 - from;
            let (share, aside) = (offset.dot(along) / along.length_squared(), offset.dot(across));
            let edge = radius * 2.6 * share.max(0.0).sqrt() * (1.0 - share);
            if (0.0..1.0).contains(&share) && aside.abs() < edge + 0.5 {
                let (index, cover) = (self.index(at), (edge + 0.5 - aside.abs()).min(1.0));
                let shade = if aside > 0.0 { 1.0 } else { 0.78 } * (0.8 + 0.2 * share);
                let under = self.texels[index];
                self.texels[index] = (color * shade).extend(under.w.max(cover));
            }
        }
    }

    fn halved(&self) -> Self {
        Self::from_fn(self.size / 2, |at| {
            let four = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE]
                .map(|corner| self.texels[self.index(at * 2 + corner)]);
            let alpha: f32 = four.iter().map(|it| it.w).sum();
            let sum: Vec4 = four.iter().map(|&it| it * (it.w + 1e-3)).sum();
            (sum / (alpha + 4e-3)).with_w(alpha / 4.0)
        })
    }

    /// Uploads it with mips that each keep the first one's share of texels above half alpha.
    /// Plain averages would thin a crown as it recedes.
    pub fn texture(&self, gpu: &Gpu) -> Result<Texture> {
        let mips = self.size.min_element().ilog2() - 1;
        let image =
            Image::new(gpu, ImageInfo::new(self.size, vk::Format::R8G8B8A8_SRGB).mips(mips))?;
        let holes = self.texels.iter().filter(|it| it.w < 0.5).count();
        let levels = std::iter::successors(Some(self.clone()), |it| Some(it.halved()));
        for (mip, level) in (0..mips).zip(levels) {
            let mut alphas: Vec<u8> = level.texels.iter().map(|it| (it.w * 255.0) as u8).collect();
            let edge = *alphas.select_nth_unstable(holes >> (2 * mip)).1;
            let gain = if mip == 0 { 1.0 } else { (140.0 / f32::from(edge)).clamp(1.0, 3.0) };
            let encode = |texel: &Vec4| {
                let [r, g, b, a] = texel.to_array();
                let byte = |linear: f32| (linear.powf(1.0 / 2.2) * 255.0 + 0.5) as u8;
                [byte(r), byte(g), byte(b), (a * gain * 255.0) as u8]
            };
            let (view, bytes) = (image.mip(mip)?, level.texels.iter().map(encode));
            view.write(view.region(), &bytes.collect::<Vec<_>>())?;
        }
        let address = [vk::SamplerAddressMode::MIRRORED_REPEAT; 2];
        Ok(Texture { sampler: SamplerInfo { address, ..SamplerInfo::LINEAR }, ..image.into() })
    }
}

fn within_outline(at: Vec2) -> bool {
    OUTLINE.windows(2).all(|pair| {
        let [from, to] = [pair[0], pair[1]].map(|(along, half)| vec2(half, along));
        (to - from).perp_dot(vec2((at.x - 0.5).abs(), at.y) - from) > 0.004
    })
}

/// A twig with side twigs, which bear needles or broad leaves. It is pale, for vertices to colour.
pub fn spray(needles: bool) -> Painting {
    let mut painting = Painting::from_fn(UVec2::splat(256), |_| vec4(0.6, 0.6, 0.6, 0.0));
    let (mut dice, wood) = (Rng::with_seed(4), vec3(0.2, 0.14, 0.12));
    let (twigs, step, length, width) =
        if needles { (19, 0.0055, 0.027, 0.006) } else { (10, 0.062, 0.088, 0.058) };
    for twig in 0..=twigs {
        // The last is the stem.
        let (share, side) = (twig as f32 / twigs as f32, [-1.0, 1.0][twig % 2]);
        let start = vec2(0.5, if twig == twigs { 0.02 } else { 0.03 + 0.8 * share });
        let angle =
            if twig == twigs { 0.0 } else { side * (dice.between(0.85, 1.05) - 0.4 * share) };
        let way = vec2(angle.sin(), angle.cos());
        let points = (1..).map(|count| start + way * step * count as f32);
        let mut points: Vec<Vec2> =
            points.take_while(|&at| within_outline(at + way * 0.03)).collect();
        points.truncate((points.len() as f32 * dice.between(0.8, 1.1)) as usize);
        painting.stroke(start, points.last().map_or(start + way * step, |&it| it), 0.011, wood);
        for (index, &at) in points.iter().enumerate() {
            let turn = [-1.0, 1.0][index % 2] * dice.between(0.5, 1.3);
            let tip = at + Vec2::from_angle(turn).rotate(way) * length * dice.between(0.75, 1.15);
            let fresh = 0.7 + 0.3 * index as f32 / points.len() as f32;
            let color = vec3(dice.between(0.8, 1.0), dice.between(0.85, 1.0), 0.9);
            if within_outline(tip) {
                painting.stroke(at, tip, width, color * fresh * dice.between(0.65, 1.0));
            }
        }
    }
    painting
}

/// Bark: white with dark scars, or brown and furrowed.
pub fn bark(birch: bool) -> Painting {
    Painting::from_fn(UVec2::splat(128), |at| {
        let streaks = |x: f32, y: f32| fractal(at.as_vec2() / vec2(x, y), 3);
        if birch {
            let scar = ramp(0.15, 0.4, streaks(70.0, 3.5)).max(ramp(0.3, 0.6, streaks(14.0, 1.3)));
            srgb(0xd9d2c3).lerp(srgb(0x2c2622), scar)
        } else {
            srgb(0x2b221b).lerp(srgb(0x75624f), ramp(-0.4, 0.5, streaks(5.0, 22.0)))
        }
    })
}

/// Three unrelated noises, around a half.
pub fn grain() -> Painting {
    Painting::from_fn(UVec2::splat(128), |at| {
        let layer = |shift: f32| 0.5 + 0.17 * octaves(at.as_vec2() / 20.0 + shift, 5).sum::<f32>();
        vec4(layer(0.0), layer(31.0), layer(67.0), 1.0)
    })
}
