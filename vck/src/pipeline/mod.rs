//! Pipelines, whose layouts come from their shaders.

pub mod blend;
mod build;
mod check;
mod compute;
mod graphics;
mod interface;
mod reload;
mod set;
mod vertex;

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use ash::vk;
use parking_lot::RwLock;

pub use self::{
    compute::ComputeBuilder,
    graphics::GraphicsBuilder,
    set::{DescriptorSet, SetLayout},
};
pub(crate) use self::{
    graphics::GraphicsState,
    interface::Slot,
    reload::{Watched, Watcher},
};
use crate::{Owned, Shader};

pub(crate) const MAX_SETS: usize = 8;
pub(crate) const MAX_SLOTS: usize = 64;

/// A graphics or compute pipeline. Clones are cheap and share it.
///
/// With hot reload on, it is rebuilt when one of its shader files changes.
#[derive(Clone)]
pub struct Pipeline(Arc<Shared>);

struct Shared {
    built: RwLock<Arc<Built>>,
    /// How to build it again, kept only for hot reload.
    source: Option<reload::Source>,
}

/// One version of a pipeline.
pub(crate) struct Built {
    pub name: String,
    pub pipeline: Owned<vk::Pipeline>,
    pub layout: Owned<vk::PipelineLayout>,
    pub push_stages: vk::ShaderStageFlags,
    pub interface: interface::Interface,
    pub sets: Vec<Set>,
    /// None for compute.
    pub graphics: Option<GraphicsState>,
    /// A bit for each slot that the program has ever set, so that a reloaded shader may use it.
    given: AtomicU64,
}

pub(crate) struct Set {
    pub layout: SetLayout,
    pub ready_made: bool,
    pub slots: Range<usize>,
    /// A bit for each of those slots that takes a dynamic offset.
    pub dynamic: u64,
}

impl Built {
    #[inline]
    pub fn bind_point(&self) -> vk::PipelineBindPoint {
        match self.graphics {
            Some(_) => vk::PipelineBindPoint::GRAPHICS,
            None => vk::PipelineBindPoint::COMPUTE,
        }
    }

    #[inline]
    pub fn note_given(&self, slot: usize) {
        // Read first, so that threads do not fight over the cache line.
        if self.given.load(Ordering::Relaxed) & 1 << slot == 0 {
            self.given.fetch_or(1 << slot, Ordering::Relaxed);
        }
    }
}

/// The value of a specialization constant. It converts from `bool`, `u32`, `i32` and `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// For a `bool`.
    Bool(bool),
    /// For an `int` or a `uint` that can hold it.
    Integer(i64),
    /// For a `float`.
    Float(f32),
}

macro_rules! constant {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Constant {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

constant!(bool => Bool, u32 => Integer, i32 => Integer, f32 => Float);

impl Pipeline {
    /// Starts a graphics pipeline. Unless told otherwise it draws both sides of triangles, opaque,
    /// and tests and writes depth if the target has any.
    pub fn graphics(vertex: Shader, fragment: Shader) -> GraphicsBuilder {
        GraphicsBuilder::new(vertex, Some(fragment))
    }

    /// Starts a graphics pipeline that writes depth alone.
    pub fn depth_only(vertex: Shader) -> GraphicsBuilder {
        GraphicsBuilder::new(vertex, None)
    }

    /// Starts a pipeline that covers the target and ignores depth, for
    /// [`draw_fullscreen`](crate::Pass::draw_fullscreen). The fragment shader gets
    /// `layout(location = 0) in vec2 uv`, from (0, 0) at the top left to (1, 1).
    pub fn fullscreen(fragment: Shader) -> GraphicsBuilder {
        Self::graphics(crate::shader!("fullscreen.vert"), fragment).no_depth()
    }

    /// Starts a compute pipeline.
    pub fn compute(shader: Shader) -> ComputeBuilder {
        ComputeBuilder::new(shader)
    }

    /// The raw pipeline. Hot reload replaces it between frames, so ask each frame.
    pub fn handle(&self) -> vk::Pipeline {
        self.current().pipeline.handle()
    }

    /// The raw pipeline layout, which hot reload replaces too. Its one push constant range starts
    /// at 0, for the stages that declare the block.
    pub fn layout(&self) -> vk::PipelineLayout {
        self.current().layout.handle()
    }

    pub(crate) fn current(&self) -> Arc<Built> {
        self.0.built.read().clone()
    }
}
