//! Image-based lighting: the light of a whole sky, prefiltered so that a surface needs three taps.

mod prefilter;

use anyhow::{Result, ensure};
use vck::prelude::*;

pub use self::prefilter::{Environment, Prefilter};

/// `ibl.glsl`: `ibl_light(normal, view, diffuse_color, f0, roughness)`, and `ibl_irradiance` and
/// `ibl_radiance` behind it. It takes bindings 10 to 15 of the set `IBL_SET`, which is 2 unless
/// defined.
pub const GLSL: Shader = shader!("ibl.glsl");

/// How environments light the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct IblSettings {
    /// Turns them in the world.
    pub rotation: Quat,
    /// Multiplies their light.
    pub intensity: f32,
    /// From 0 for the first environment to 1 for the second.
    pub blend: f32,
}

impl Default for IblSettings {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, intensity: 1.0, blend: 0.0 }
    }
}

impl IblSettings {
    /// Fails, naming the field, if one is out of range.
    pub fn check(&self) -> Result<()> {
        let (turn, gain, share) = (self.rotation, self.intensity, self.blend);
        ensure!((0.0..=f32::MAX).contains(&gain), "environment `intensity` cannot be {gain}");
        ensure!((0.0..=1.0).contains(&share), "environment `blend` must be 0 to 1, not {share}");
        ensure!(turn.normalize().is_finite(), "environment `rotation` cannot be {turn}");
        Ok(())
    }
}

#[repr(C)]
#[derive(Clone, Copy, Default, Layout)]
struct Uniform {
    to_cube: Mat3A,
    weights: Vec2,
}

/// The light of one environment, or of a blend of two. It is the same for every camera.
pub struct Ibl {
    environments: [Environment; 2],
    sampler: Sampler,
    uniform: Uniform,
}

impl Ibl {
    /// No light.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let black = Environment::black(gpu)?;
        Ok(Self {
            environments: [black.clone(), black],
            sampler: Sampler::new(gpu, SamplerInfo::LINEAR.clamp())?,
            uniform: Uniform::default(),
        })
    }

    /// Sets the light for the draws that follow: an environment, and the one to blend towards.
    pub fn update(
        &mut self,
        settings: &IblSettings,
        first: &Environment,
        second: Option<&Environment>,
    ) -> Result<()> {
        settings.check()?;
        let blend = second.map_or(0.0, |_| settings.blend);
        self.environments = [first.clone(), second.unwrap_or(first).clone()];
        self.uniform = Uniform {
            to_cube: Mat3A::from_quat(settings.rotation.normalize().inverse()),
            weights: vec2(1.0 - blend, blend) * settings.intensity,
        };
        Ok(())
    }

    /// Gives no light until the next update.
    pub fn clear(&mut self) {
        self.uniform = Uniform::default();
    }

    /// Gives the bound pipeline the resources of [`GLSL`], if it includes that.
    pub fn bind(&self, pass: &mut Pass<'_>) {
        let ([first, second], sampler) = (&self.environments, &self.sampler);
        if pass.has("ibl") {
            pass.set("ibl", &self.uniform)
                .set("ibl_response", (&first.response, sampler))
                .set("ibl_first_diffuse", (&first.diffuse, sampler))
                .set("ibl_first_specular", (&first.specular, sampler))
                .set("ibl_second_diffuse", (&second.diffuse, sampler))
                .set("ibl_second_specular", (&second.specular, sampler));
        }
    }
}
