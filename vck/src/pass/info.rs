//! What a render pass draws into.

use anyhow::{Context, Result, bail, ensure};
use arrayvec::ArrayVec;
use ash::vk::{self, ImageLayout as In, ResolveModeFlags as Mode};
use glam::{UVec2, Vec4};

use crate::{
    Gpu, Image, ImageInfo, TargetLayout, format, layout::Number, resource::attachment_usage,
};

pub(crate) const MAX_COLORS: usize = 8;

/// What a pass finds in an attachment: a linear colour, or with `Load<f32>` a depth. A bare value
/// converts to `Clear`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load<T = Vec4> {
    /// This value. An integer format gets it converted.
    Clear(T),
    /// What the image held.
    Keep,
    /// Anything, for a pass that covers every pixel.
    DontCare,
}

impl From<Vec4> for Load {
    fn from(color: Vec4) -> Self {
        Self::Clear(color)
    }
}

impl From<f32> for Load<f32> {
    fn from(depth: f32) -> Self {
        Self::Clear(depth)
    }
}

pub(crate) fn clear_value(format: vk::Format, value: Vec4) -> vk::ClearValue {
    if format::is_depth(format) {
        let depth = if value.x > 0.0 { value.x.min(1.0) } else { 0.0 };
        return vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } };
    }
    let color = match format::number(format) {
        Number::Float => vk::ClearColorValue { float32: value.into() },
        Number::Signed => vk::ClearColorValue { int32: value.as_ivec4().into() },
        Number::Unsigned => vk::ClearColorValue { uint32: value.as_uvec4().into() },
    };
    vk::ClearValue { color }
}

#[derive(Clone, Copy)]
pub(super) struct Attachment<'a> {
    pub image: &'a Image,
    load: Load,
    store: vk::AttachmentStoreOp,
    layout: In,
    resolve: Option<&'a Image>,
}

impl<'a> Attachment<'a> {
    fn new(image: &'a Image, load: Load, layout: In) -> Self {
        Self { image, load, store: vk::AttachmentStoreOp::STORE, layout, resolve: None }
    }

    pub fn is_read_only(&self) -> bool {
        self.store == vk::AttachmentStoreOp::NONE
    }

    fn resolve_layout(&self) -> In {
        if self.is_read_only() { In::DEPTH_STENCIL_ATTACHMENT_OPTIMAL } else { self.layout }
    }

    pub fn describe(&self) -> vk::RenderingAttachmentInfo<'static> {
        let (load, value) = match self.load {
            Load::Clear(value) => (vk::AttachmentLoadOp::CLEAR, value),
            Load::Keep => (vk::AttachmentLoadOp::LOAD, Vec4::ZERO),
            Load::DontCare => (vk::AttachmentLoadOp::DONT_CARE, Vec4::ZERO),
        };
        let format = self.image.format();
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.image.view_handle())
            .image_layout(self.layout)
            .load_op(load)
            .store_op(self.store)
            .clear_value(clear_value(format, value));
        let Some(resolve) = self.resolve else { return info };
        let averages = self.image.number() == Number::Float && !format::is_depth(format);
        let mode = if averages { Mode::AVERAGE } else { Mode::SAMPLE_ZERO };
        info.resolve_mode(mode)
            .resolve_image_view(resolve.view_handle())
            .resolve_image_layout(self.resolve_layout())
    }
}

/// The attachments of a render pass, for [`Commands::pass`](crate::Commands::pass).
/// [`Target::pass`](crate::Target::pass) gives one ready-made.
///
/// Each image must be a view of one mip, and all the same size.
#[derive(Clone)]
pub struct PassInfo<'a> {
    pub(super) name: &'static str,
    pub(super) colors: ArrayVec<Attachment<'a>, MAX_COLORS>,
    pub(super) depth: Option<Attachment<'a>>,
    depth_is_last: bool,
    mistake: Option<&'static str>,
}

impl<'a> PassInfo<'a> {
    /// A pass with no attachments yet. The name shows in errors, timings and RenderDoc.
    pub fn new(name: &'static str) -> Self {
        Self { name, colors: ArrayVec::new(), depth: None, depth_is_last: false, mistake: None }
    }

    /// Adds a colour attachment, at the next output location.
    pub fn color(mut self, image: &'a Image, load: impl Into<Load>) -> Self {
        let attachment = Attachment::new(image, load.into(), In::COLOR_ATTACHMENT_OPTIMAL);
        if self.colors.try_push(attachment).is_err() {
            self.mistake = Some("a pass has at most eight colour attachments");
        }
        Self { depth_is_last: false, ..self }
    }

    /// Sets the depth attachment.
    pub fn depth(self, image: &'a Image, load: impl Into<Load<f32>>) -> Self {
        let load = match load.into() {
            Load::Clear(depth) => Load::Clear(Vec4::splat(depth)),
            Load::Keep => Load::Keep,
            Load::DontCare => Load::DontCare,
        };
        let depth = Some(Attachment::new(image, load, In::DEPTH_STENCIL_ATTACHMENT_OPTIMAL));
        Self { depth, depth_is_last: true, ..self }
    }

    /// Sets depth that is tested but not written, so that the same pass can sample it.
    pub fn read_only_depth(self, image: &'a Image) -> Self {
        // Where it rests, which is where a shader expects it.
        let depth = Attachment {
            store: vk::AttachmentStoreOp::NONE,
            ..Attachment::new(image, Load::Keep, image.layout())
        };
        Self { depth: Some(depth), depth_is_last: true, ..self }
    }

    /// Resolves the multisampled attachment that was added last into `image`. Colours are
    /// averaged; depth and integers take the first sample.
    pub fn resolve(mut self, image: &'a Image) -> Self {
        let last = if self.depth_is_last { self.depth.as_mut() } else { self.colors.last_mut() };
        match last {
            Some(attachment) => attachment.resolve = Some(image),
            None => self.mistake = Some("`resolve` must follow the attachment that it resolves"),
        }
        self
    }

    /// Leaves resolving to a later pass into the same attachments.
    pub fn unresolved(mut self) -> Self {
        self.colors.iter_mut().chain(&mut self.depth).for_each(|it| it.resolve = None);
        self
    }

    /// Throws away depth, and the samples of resolved colours, when the pass ends. That saves
    /// memory traffic when no later pass needs them.
    pub fn transient(mut self) -> Self {
        let resolved = self.colors.iter_mut().filter(|it| it.resolve.is_some());
        for attachment in resolved.chain(&mut self.depth).filter(|it| !it.is_read_only()) {
            attachment.store = vk::AttachmentStoreOp::DONT_CARE;
        }
        self
    }

    /// What to build pipelines for.
    pub fn layout(&self) -> TargetLayout {
        let mut layout = TargetLayout::of(self.colors.iter().map(|it| it.image.format()));
        layout.depth = self.depth.map(|it| it.image.format());
        layout.samples(self.attachments().next().map_or(1, |it| it.image.info().samples))
    }

    fn attachments(&self) -> impl Iterator<Item = &Attachment<'a>> + Clone {
        self.colors.iter().chain(&self.depth)
    }

    /// Every image of the pass, the layout that it needs, and whether the pass writes it.
    pub(super) fn images(&self) -> impl Iterator<Item = (&'a Image, In, bool)> + Clone {
        self.attachments().flat_map(|it| {
            let resolve = it.resolve.map(|image| (image, it.resolve_layout(), true));
            std::iter::once((it.image, it.layout, !it.is_read_only())).chain(resolve)
        })
    }

    /// The size and layer count of the pass, or what is wrong with it.
    pub(super) fn check(&self, gpu: &Gpu, ticket: u64) -> Result<(UVec2, u32)> {
        if let Some(mistake) = self.mistake {
            bail!(mistake);
        }
        let first = self.attachments().next().context("it has no attachments")?.image;
        let ImageInfo { size, layers, samples, .. } = *first.info();
        let most = gpu.limits().max_color_attachments;
        ensure!(self.colors.len() as u32 <= most, "this GPU has at most {most} colour attachments");
        let most = gpu.limits().max_framebuffer_layers;
        ensure!(layers <= most, "{layers} layers are past this GPU's limit of {most} for a pass");
        for (index, (image, ..)) in self.images().enumerate() {
            let ImageInfo { size: own, layers: count, mips, format, .. } = *image.info();
            image.check(gpu, ticket, attachment_usage(format))?;
            ensure!(mips == 1, "an attachment has {mips} mips; pick one with `mip`");
            ensure!(
                (own, count) == (size, layers),
                "its attachments differ in size: {size} in {layers} layer(s), and {own} in {count}"
            );
            let twice = self.images().take(index).any(|(other, ..)| other.overlaps(image));
            ensure!(!twice, "an image is attached twice");
        }
        for (index, attachment) in self.attachments().enumerate() {
            let ImageInfo { format, samples: own, .. } = *attachment.image.info();
            let as_depth = index == self.colors.len();
            let role = if as_depth { "depth" } else { "colour" };
            let fits = format::is_depth(format) == as_depth;
            ensure!(fits, "{format:?} cannot be a {role} attachment");
            ensure!(own == samples, "its attachments have {samples} and {own} samples");
            if let Some(image) = attachment.resolve {
                let ImageInfo { format: into, samples: count, .. } = *image.info();
                ensure!(
                    own > 1 && count == 1 && into == format,
                    "{format:?} with {own} sample(s) cannot be resolved into {into:?} with {count}"
                );
            }
        }
        Ok((size, layers))
    }
}
