//! A sky from a few numbers, for any hour of the day.

use std::f32::consts::{PI, TAU};

use anyhow::{Result, ensure};
use vck::prelude::*;

use super::cube::Canvas;

/// By the sine of the sun's elevation: the zenith, the horizon, the glow round the sun and the
/// sun's own light. They are sRGB, for a sun of π lux.
const PALETTE: [(f32, [u32; 4]); 6] = [
    (-0.28, [0x0a1226, 0x1c2842, 0x000000, 0x000000]),
    (-0.12, [0x14204a, 0x3c4068, 0x6a3030, 0x000000]),
    (-0.02, [0x284078, 0x8a7c94, 0xe8682c, 0x000000]),
    (0.06, [0x3860a0, 0xbca8a8, 0xff9440, 0xd88848]),
    (0.22, [0x4278c4, 0xc0ccdc, 0xd8a870, 0xffdcb0]),
    (0.55, [0x407cd8, 0xbcd4ee, 0x787060, 0xfffaf0]),
];

/// The light of the full moon, as a share of the sun's. Far more than in nature, so that a night
/// can be seen at the day's exposure.
const MOONLIGHT: Vec3 = vec3(0.03, 0.042, 0.07);

/// A sky with a sun and clouds by day, and a moon and stars by night.
#[derive(Clone, Debug, PartialEq)]
pub struct ProceduralSky {
    /// The way to the sun, of any length but zero. The moon is opposite.
    pub to_sun: Vec3,
    /// The light of a high sun, in lux. The whole sky scales with it.
    pub illuminance: f32,
    /// How much of the sky is cloud, from 0 to 1.
    pub clouds: f32,
    /// The linear albedo of the ground below the horizon.
    pub ground: Vec3,
}

impl Default for ProceduralSky {
    /// Mid-afternoon, for an exposure of 1.
    fn default() -> Self {
        Self::at_hour(15.0)
    }
}

/// The directional light that goes with a [`ProceduralSky`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sunlight {
    /// The way that it travels, with length 1.
    pub direction: Vec3,
    /// Its linear colour.
    pub color: Vec3,
    /// What multiplies the colour, in lux.
    pub lux: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Colors {
    to_sun: Vec3,
    clouds: f32,
    zenith: Vec3,
    night: f32,
    horizon: Vec3,
    scale: f32,
    glow: Vec4,
    light: Vec4,
    ground: Vec4,
}

impl ProceduralSky {
    /// The sky at an hour from 0 to 24. The sun rises in +X at 6, stands 60° high towards +Z at
    /// noon, and sets at 18.
    pub fn at_hour(hour: f32) -> Self {
        let (sin, cos) = ((hour - 6.0) / 24.0 * TAU).sin_cos();
        let to_sun = Quat::from_rotation_x(PI / 6.0) * vec3(cos, sin, 0.0);
        Self { to_sun, illuminance: PI, clouds: 0.35, ground: vec3(0.2, 0.19, 0.17) }
    }

    /// The sun by day, and the moon by night. It fades to nothing between them.
    pub fn sunlight(&self) -> Sunlight {
        let (to_sun, [.., sun]) = (self.to_sun.normalize(), self.palette());
        let moon = MOONLIGHT * self.night();
        let direction = if moon == Vec3::ZERO { -to_sun } else { to_sun };
        Sunlight { direction, color: sun + moon, lux: self.illuminance }
    }

    /// The radiance of the horizon away from the sun, which is the colour for fog.
    pub fn horizon(&self) -> Vec3 {
        self.palette()[1] * self.illuminance / PI
    }

    /// A cube image of this sky, `side` texels wide. Waits for the GPU. For a sky that changes,
    /// keep a [`SkyPainter`].
    pub fn to_cube(&self, gpu: &Gpu, side: u32) -> Result<Image> {
        let painter = SkyPainter::new(gpu, side)?;
        gpu.run(|commands| painter.paint(commands, self))?;
        Ok(painter.canvas.cube)
    }

    /// Fails, naming the field, if one is out of range.
    pub fn check(&self) -> Result<()> {
        let Self { to_sun, illuminance, clouds, ground } = *self;
        ensure!(to_sun.try_normalize().is_some(), "sky `to_sun` cannot be {to_sun}");
        ensure!(
            (0.0..=f32::MAX).contains(&illuminance),
            "sky `illuminance` cannot be {illuminance}"
        );
        ensure!((0.0..=1.0).contains(&clouds), "sky `clouds` must be 0 to 1, not {clouds}");
        ensure!(
            ground.is_finite() && ground.min_element() >= 0.0,
            "sky `ground` cannot be {ground}"
        );
        Ok(())
    }

    /// From 0 at sunset to 1 at the end of dusk.
    fn night(&self) -> f32 {
        ((-0.04 - self.to_sun.normalize().y) / 0.2).clamp(0.0, 1.0)
    }

    fn palette(&self) -> [Vec3; 4] {
        let height = self.to_sun.normalize().y;
        let next = PALETTE.partition_point(|&(at, _)| at < height).clamp(1, PALETTE.len() - 1);
        let ((low, below), (high, above)) = (PALETTE[next - 1], PALETTE[next]);
        let share = ((height - low) / (high - low)).clamp(0.0, 1.0);
        std::array::from_fn(|at| srgb(below[at]).lerp(srgb(above[at]), share).truncate())
    }
}

/// A cube image that a [`ProceduralSky`] can be painted into again and again.
pub struct SkyPainter {
    pipeline: Pipeline,
    canvas: Canvas,
}

impl SkyPainter {
    /// A black cube, `side` texels wide. 512 suits a window, and 64 is enough for lighting.
    pub fn new(gpu: &Gpu, side: u32) -> Result<Self> {
        let pipeline = Pipeline::compute(shader!("procedural.comp")).build(gpu)?;
        Ok(Self { pipeline, canvas: Canvas::new(gpu, side)? })
    }

    /// The cube image.
    pub fn image(&self) -> &Image {
        &self.canvas.cube
    }

    /// Records the painting of a sky.
    pub fn paint(&self, commands: &mut Commands, sky: &ProceduralSky) -> Result<()> {
        sky.check()?;
        let ([zenith, horizon, glow, _], light) = (sky.palette(), sky.sunlight());
        let overhead = light.color * (-light.direction.y).max(0.0) + zenith.midpoint(horizon);
        let colors = Colors {
            to_sun: sky.to_sun.normalize(),
            clouds: sky.clouds,
            zenith,
            night: sky.night(),
            horizon,
            scale: sky.illuminance / PI,
            glow: glow.extend(0.0),
            light: light.color.extend(0.0),
            ground: (sky.ground * overhead).extend(0.0),
        };
        self.canvas.fill(commands, |pass| _ = pass.bind(&self.pipeline).push(&colors))
    }
}
