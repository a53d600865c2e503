//! temp
use anyhow::Result;
use vck::prelude::*;

use crate::scene::Scene;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Switches {
    tone_map: u32,
}

impl Switches {
    pub fn define(self, shader: Shader) -> Shader {
        shader.define("TONE_MAP", format!("{}u", self.tone_map))
    }
}

#[derive(Default)]
pub(super) struct Lighting {
    pub switches: Switches,
    pub to_sun: Vec3,
    pub sun_illuminance: Vec3,
}

impl Lighting {
    pub fn update(&mut self, scene: &Scene) -> Result<()> {
        self.switches.tone_map = scene.environment.tone_map as u32;
        (self.to_sun, self.sun_illuminance) = scene.environment.sun;
        Ok(())
    }

    pub fn bind(&self, _pass: &mut Pass<'_>) {}
}
