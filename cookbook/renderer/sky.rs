//! The scene's sky: drawn behind all else, and prefiltered to light it.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use rustc_hash::FxHashMap;
use vck::prelude::*;

use super::{
    GLSL, SceneView, Stage,
    lazy::{cached, made},
    lighting::Switches,
};
use crate::{
    materials::ibl::{self, Ibl, IblSettings, Prefilter},
    scene::{Sky, SkyImage},
    skybox::{SkyPainter, SkySettings, Skybox},
};

/// The side of a procedural sky's cube.
const SIDE: u32 = 512;

/// One image of a sky, as a cube and as light.
struct Prepared {
    source: SkyImage,
    painter: Option<SkyPainter>,
    cube: Image,
    light: ibl::Environment,
}

struct Parts {
    skybox: Skybox,
    ibl: Ibl,
    prefilter: Prefilter,
    prepared: Vec<Prepared>,
}

#[derive(Default)]
pub(super) struct SkyState {
    /// Made for the first sky.
    parts: Option<Parts>,
    pipelines: Mutex<FxHashMap<(TargetLayout, Switches), Pipeline>>,
}

impl SkyState {
    pub fn update(
        &mut self,
        commands: &mut Commands,
        sky: Option<&Sky>,
        view: &SceneView,
    ) -> Result<()> {
        let (gpu, Some(sky)) = (commands.gpu().clone(), sky) else { return Ok(()) };
        let parts = made(&mut self.parts, || {
            Ok(Parts {
                skybox: Skybox::new(&gpu)?,
                ibl: Ibl::new(&gpu)?,
                prefilter: Prefilter::new(&gpu)?,
                prepared: Vec::new(),
            })
        })?;
        let wanted = || std::iter::once(&sky.image).chain(&sky.next);
        let mut spare: Vec<Prepared> = parts
            .prepared
            .extract_if(.., |it| !wanted().any(|image| *image == it.source))
            .collect();
        for source in wanted() {
            if !parts.prepared.iter().any(|it| it.source == *source) {
                let painter = spare.pop().and_then(|it| it.painter);
                parts.prepared.push(prepare(commands, &parts.prefilter, source, painter)?);
            }
        }

        let mut found =
            wanted().flat_map(|source| parts.prepared.iter().find(|it| it.source == *source));
        let (first, second) = (found.next().expect("it was just prepared"), found.next());
        let SkySettings { rotation, intensity, blend } = sky.settings;
        parts.skybox.set_images(&first.cube, second.map(|it| &it.cube))?;
        parts.skybox.update(&sky.settings, view.view, view.projection)?;
        let settings = IblSettings { rotation, intensity: intensity * sky.lighting, blend };
        parts.ibl.update(&settings, &first.light, second.map(|it| &it.light))
    }

    /// Gives the bound pipeline the sky and its light, if it includes them.
    pub fn bind(&self, pass: &mut Pass<'_>) {
        if let Some(parts) = &self.parts {
            parts.ibl.bind(pass);
            parts.skybox.bind(pass);
        }
    }
}

fn prepare(
    commands: &mut Commands,
    prefilter: &Prefilter,
    source: &SkyImage,
    mut painter: Option<SkyPainter>,
) -> Result<Prepared> {
    let cube = match source {
        SkyImage::Cube(cube) => cube.clone(),
        SkyImage::Procedural(sky) => {
            let painter = made(&mut painter, || SkyPainter::new(commands.gpu(), SIDE))?;
            painter.paint(commands, sky)?;
            painter.image().clone()
        }
    };
    Ok(Prepared { source: source.clone(), painter, light: prefilter.run(commands, &cube)?, cube })
}

/// Draws the sky, if the scene shows one, wherever nothing solid is.
pub(super) fn draw(pass: &mut Pass<'_>, stage: &Stage<'_>) -> Result<()> {
    if !stage.scene.environment.sky.as_ref().is_some_and(|sky| sky.visible) {
        return Ok(());
    }
    let (switches, layout) = (stage.lighting.switches, pass.layout());
    let mut pipelines = stage.lighting.sky.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
    let pipeline = cached(&mut pipelines, (layout, switches), || {
        Skybox::pipeline(switches.define(shader!("sky.frag").include(GLSL)))
            .build(pass.gpu(), layout)
    })?;
    stage.bind(pass.bind(pipeline));
    pass.draw_fullscreen();
    Ok(())
}
