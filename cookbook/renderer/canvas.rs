//! The images that a view is drawn into.

use anyhow::{Result, ensure};
use vck::prelude::*;

use crate::post::HDR_FORMAT;

/// How many sizes and layouts keep their images, for programs that draw several targets a frame.
const KEPT: usize = 4;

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

/// The images that the renderer makes for itself, most recently used last.
#[derive(Default)]
pub(super) struct Canvases(Vec<Target>);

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
        let target = match self.0.iter().position(|it| (it.size(), it.layout()) == (size, layout)) {
            Some(found) => self.0.remove(found),
            None => Target::new(gpu, size, layout)?,
        };
        if self.0.len() == KEPT {
            self.0.remove(0);
        }
        Ok(self.0.push_mut(target).clone())
    }
}
