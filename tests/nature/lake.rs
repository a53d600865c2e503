//! Everything together.

use anyhow::Result;
use vck::prelude::*;
use vck_cookbook::terrain::Heightmap;

use crate::{stage::Stage, valley};

#[test]
fn a_lake_among_mountains() -> Result<()> {
    let mut stage = Stage::new(uvec2(960, 540), 4)?;
    stage.scene = valley::scene(Heightmap::from_fn(UVec2::splat(513), valley::height)?, true);
    stage.scene.environment.shadows.size = 1024;
    vck_harness::golden_supersampled("lake", &stage.picture()?, 2)
}
