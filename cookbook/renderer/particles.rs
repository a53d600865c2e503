//! Not written yet.

use anyhow::Result;
use vck::prelude::*;

use super::{ObjectKind, Stage};

#[derive(Default)]
pub(super) struct Emitters {}

impl ObjectKind for Emitters {
    fn draw(&mut self, _pass: &mut Pass<'_>, _stage: &Stage<'_>) -> Result<()> {
        Ok(())
    }
}
