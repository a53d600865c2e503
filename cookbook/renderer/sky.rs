//! Not written yet.
use anyhow::Result;
use vck::prelude::*;

#[derive(Default)]
pub(super) struct SkyState {}

impl SkyState {
    pub fn update(&mut self, _commands: &mut Commands, _sky: Option<&()>) -> Result<()> {
        Ok(())
    }

    pub fn bind(&self, _pass: &mut Pass<'_>) {}
}
