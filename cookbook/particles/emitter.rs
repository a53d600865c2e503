//! What an emitter is: plain data, which may change at any time.

use std::{f32::consts::PI, fmt};

use anyhow::{Result, ensure};
use vck::prelude::*;

/// Where particles are born, in the emitter's own space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    /// At the origin.
    #[default]
    Point,
    /// Inside a ball of this radius.
    Sphere(f32),
    /// Inside a box that reaches this far each way from the origin.
    Box(Vec3),
    /// On a level disc of this radius.
    Disc(f32),
    /// On a level circle of this radius.
    Ring(f32),
}

/// How particles meet what is behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Blend {
    /// They add light, as fire and sparks do.
    #[default]
    Additive,
    /// They cover it, as smoke and snow do.
    Alpha,
}

/// Many particles at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    /// Seconds after the emitter starts emitting.
    pub time: f32,
    /// How many.
    pub count: u32,
    /// Seconds until it repeats, if it does.
    pub every: Option<f32>,
}

impl Burst {
    /// One burst, as soon as the emitter starts.
    pub fn once(count: u32) -> Self {
        Self { time: 0.0, count, every: None }
    }
}

/// A 2D image that multiplies each particle's colour and alpha.
#[derive(Clone, PartialEq)]
pub struct ParticleTexture(pub Image);

impl fmt::Debug for ParticleTexture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ParticleTexture({} {:?})", self.0.size(), self.0.format())
    }
}

/// A source of particles. Once born they live in the world, and do not follow it.
///
/// Each particle draws its own value from a `[least, most]` pair.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitter {
    /// Whether particles are born. Off, the living fade out; on again, the bursts start over.
    pub emitting: bool,
    /// Particles a second.
    pub rate: f32,
    /// Particles besides those.
    pub bursts: Vec<Burst>,
    /// Where they are born.
    pub shape: Shape,
    /// Seconds that they live.
    pub lifetime: [f32; 2],
    /// The way that they set off, in the emitter's own space.
    pub direction: Vec3,
    /// The widest angle to `direction`, in radians. With π they go all ways.
    pub spread: f32,
    /// Their speed at birth.
    pub speed: [f32; 2],
    /// A steady acceleration, in the world.
    pub gravity: Vec3,
    /// Slows them: alone, it leaves `exp(-drag)` of their speed after a second.
    pub drag: f32,
    /// The acceleration of a swirling wind.
    pub turbulence: f32,
    /// About how wide its swirls are.
    pub turbulence_size: f32,
    /// Their width in the world, at even steps from birth to death.
    pub sizes: Vec<f32>,
    /// The share of that width that a particle may lack, from 0 to 1.
    pub size_variation: f32,
    /// Their linear radiance and alpha, at even steps from birth to death.
    pub colors: Vec<Vec4>,
    /// The fastest that they turn, in radians a second. Unless it is 0, they start at any angle.
    pub spin: f32,
    /// Draws them out along their motion by this many seconds of it, instead of turning them.
    pub stretch: f32,
    /// How they meet what is behind them.
    pub blend: Blend,
    /// Their picture. With none they are soft dots.
    pub texture: Option<ParticleTexture>,
    /// Picks another set of random numbers.
    pub seed: u32,
}

impl Default for Emitter {
    /// A small fountain of white dots that fade.
    fn default() -> Self {
        Self {
            emitting: true,
            rate: 100.0,
            bursts: Vec::new(),
            shape: Shape::Point,
            lifetime: [1.0, 2.0],
            direction: Vec3::Y,
            spread: PI / 8.0,
            speed: [1.0, 2.0],
            gravity: Vec3::ZERO,
            drag: 0.0,
            turbulence: 0.0,
            turbulence_size: 1.0,
            sizes: vec![0.1],
            size_variation: 0.0,
            colors: vec![Vec4::ONE, vec4(1.0, 1.0, 1.0, 0.0)],
            spin: 0.0,
            stretch: 0.0,
            blend: Blend::Additive,
            texture: None,
            seed: 0,
        }
    }
}

impl Emitter {
    /// Fails, naming the field, unless it can be simulated.
    pub fn check(&self) -> Result<()> {
        let (extent, [shortest, longest]) = (self.shape.extent(), self.lifetime);
        let bursts = self.bursts.iter().map(|burst| ("bursts", burst.time));
        let amounts = [
            ("rate", self.rate),
            ("lifetime", shortest),
            ("lifetime", longest),
            ("spread", self.spread),
            ("drag", self.drag),
            ("size_variation", self.size_variation),
            ("stretch", self.stretch),
        ];
        let sizes = self.sizes.iter().map(|&size| ("sizes", size));
        for (field, value) in amounts.into_iter().chain(bursts).chain(sizes) {
            ensure!(value.is_finite() && value >= 0.0, "`{field}` must be 0 or more, not {value}");
        }
        let periods = self.bursts.iter().filter_map(|burst| Some(("every", burst.every?)));
        for (field, value) in periods.chain([("turbulence_size", self.turbulence_size)]) {
            ensure!(value.is_finite() && value > 0.0, "`{field}` must be above 0, not {value}");
        }
        for (field, finite) in [
            ("shape", extent.is_finite()),
            ("direction", self.direction.is_finite()),
            ("speed", Vec2::from(self.speed).is_finite()),
            ("gravity", self.gravity.is_finite()),
            ("turbulence", self.turbulence.is_finite()),
            ("spin", self.spin.is_finite()),
            ("colors", self.colors.iter().all(|color| color.is_finite())),
        ] {
            ensure!(finite, "`{field}` must be finite");
        }
        ensure!(!self.sizes.is_empty(), "`sizes` is empty");
        ensure!(!self.colors.is_empty(), "`colors` is empty");
        Ok(())
    }
}

impl Shape {
    /// How far it reaches along each axis.
    pub(super) fn extent(self) -> Vec3 {
        match self {
            Self::Point => Vec3::ZERO,
            Self::Sphere(radius) => Vec3::splat(radius),
            Self::Box(extent) => extent,
            Self::Disc(radius) | Self::Ring(radius) => vec3(radius, 0.0, radius),
        }
    }
}
