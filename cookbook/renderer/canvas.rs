//! The images that a view is drawn into.

use anyhow::{Result, ensure};
use vck::prelude::*;

use crate::{post::HDR_FORMAT, water::Recent};

/// Colour and reversed depth. The colour is the target itself, unless a post effect is on: then it
/// is an HDR image that holds exposed radiance.
#[derive(Clone)]
pub struct Canvas {
    color: Target,
    depth: Image,
}

impl Canvas {
    /// The colour so far, with one sample.
    pub fn color(&self) -> &Image {
        self.color.color()
    }

    /// The depth so far, with the target's sample count: 1 at the near plane and 0 at the far.
    pub fn depth(&self) -> &Image {
        &self.depth
    }

    /// A pass that draws over what is there. To read depth in it, follow with
    /// `.read_only_depth(canvas.depth())`.
    pub fn pass(&self, name: &'static str) -> PassInfo<'_> {
        self.color.pass(name, Load::Keep).depth(&self.depth, Load::Keep)
    }

    pub(super) fn first_pass(&self, name: &'static str, background: Vec4) -> PassInfo<'_> {
        self.color.pass(name, background).depth(&self.depth, 0.0)
    }
}

/// The images that the renderer makes for itself.
#[derive(Default)]
pub(super) struct Canvases(Recent<(UVec2, TargetLayout), Target>);

impl Canvases {
    pub fn get(&mut self, gpu: &Gpu, target: &Target, hdr: bool) -> Result<Canvas> {
        ensure!(
            !target.colors().is_empty(),
            "a scene cannot be drawn into a target with no colour"
        );
        let (size, samples) = (target.size(), target.layout().samples);
        let color = if hdr {
            self.own(gpu, size, TargetLayout::new([HDR_FORMAT]).samples(samples))?
        } else {
            target.clone()
        };
        let with_depth = match target.depth() {
            Some(_) => target.clone(),
            None => self.own(
                gpu,
                size,
                TargetLayout::new([]).depth(gpu.depth_format()).samples(samples),
            )?,
        };
        Ok(Canvas { color, depth: with_depth.depth().expect("it was made with depth").clone() })
    }

    fn own(&mut self, gpu: &Gpu, size: UVec2, layout: TargetLayout) -> Result<Target> {
        self.0.get((size, layout), || Target::new(gpu, size, layout))
    }
}
