//! Graphics pipelines.

use std::any::TypeId;

use anyhow::Result;
use ash::vk::{self, PrimitiveTopology as Topology, ShaderStageFlags as Stage};

use super::{
    Pipeline, blend,
    build::{Description, shared_options},
    check, vertex,
};
use crate::{
    Gpu, Layout, Shader, TargetLayout, error::During, layout::Shape, pass::MAX_COLORS,
    shader::reflect::Module,
};

type Streams = [Option<(TypeId, &'static Shape)>; 2];

/// The options of a graphics pipeline. See [`Pipeline::graphics`].
#[derive(Clone)]
#[must_use = "call `build`"]
pub struct GraphicsBuilder {
    description: Description,
    options: Options,
}

#[derive(Clone)]
pub(super) struct Options {
    streams: Streams,
    pub topology: Topology,
    pub raster: vk::PipelineRasterizationStateCreateInfo<'static>,
    /// The test, and whether to write.
    depth: Option<(vk::CompareOp, bool)>,
    pub blends: [vk::PipelineColorBlendAttachmentState; MAX_COLORS],
    pub alpha_to_coverage: bool,
}

/// What a pass must know of a graphics pipeline.
pub(crate) struct GraphicsState {
    pub target: TargetLayout,
    /// The vertex type and the instance type.
    pub streams: Streams,
    pub writes_depth: bool,
}

impl GraphicsBuilder {
    pub(super) fn new(vertex: Shader, fragment: Option<Shader>) -> Self {
        let mut shaders = vec![(Stage::VERTEX, vertex)];
        shaders.extend(fragment.map(|shader| (Stage::FRAGMENT, shader)));
        let options = Options {
            streams: [None; 2],
            topology: Topology::TRIANGLE_LIST,
            raster: vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0),
            depth: Some((vk::CompareOp::LESS_OR_EQUAL, true)),
            blends: [blend::NONE; MAX_COLORS],
            alpha_to_coverage: false,
        };
        Self { description: Description { shaders, ..Description::default() }, options }
    }

    shared_options!();

    /// Reads a `V` for each vertex.
    ///
    /// The shader's inputs are matched to fields by name, with or without an `in_` or `a_` before
    /// it, whatever their locations. Small integers that it reads as floats are normalized.
    pub fn vertex<V: Layout>(mut self) -> Self {
        self.options.streams[0] = Some((TypeId::of::<V>(), V::SHAPE));
        self
    }

    /// Reads an `I` for each instance, matched as for [`vertex`](Self::vertex).
    pub fn instance<I: Layout>(mut self) -> Self {
        self.options.streams[1] = Some((TypeId::of::<I>(), I::SHAPE));
        self
    }

    /// Sets what the vertices form. For points the shader must write `gl_PointSize`. In strips and
    /// fans, the largest index starts a new one.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.options.topology = topology;
        self
    }

    /// Skips triangles that face this way.
    pub fn cull(mut self, faces: vk::CullModeFlags) -> Self {
        self.options.raster.cull_mode = faces;
        self
    }

    /// Draws only the edges of triangles.
    pub fn wireframe(mut self) -> Self {
        self.options.raster.polygon_mode = vk::PolygonMode::LINE;
        self
    }

    /// Sets the depth test, and whether fragments that pass write their depth.
    pub fn depth(mut self, test: vk::CompareOp, write: bool) -> Self {
        self.options.depth = Some((test, write));
        self
    }

    /// Neither tests nor writes depth.
    pub fn no_depth(mut self) -> Self {
        self.options.depth = None;
        self
    }

    /// Offsets depth by `constant` steps of the format, plus `slope` times the surface's own.
    pub fn depth_bias(mut self, constant: f32, slope: f32) -> Self {
        let raster = self.options.raster.depth_bias_enable(true);
        self.options.raster =
            raster.depth_bias_constant_factor(constant).depth_bias_slope_factor(slope);
        self
    }

    /// Flattens what lies past the near and far planes onto them, instead of clipping it.
    pub fn depth_clamp(mut self) -> Self {
        self.options.raster.depth_clamp_enable = vk::TRUE;
        self
    }

    /// Sets the blending of all colour attachments. [`blend`] has the usual ones.
    pub fn blend(mut self, state: vk::PipelineColorBlendAttachmentState) -> Self {
        self.options.blends.fill(state);
        self
    }

    /// Sets the blending of each colour attachment in turn.
    pub fn blend_each(mut self, states: &[vk::PipelineColorBlendAttachmentState]) -> Self {
        self.options.blends.iter_mut().zip(states).for_each(|(slot, state)| *slot = *state);
        self
    }

    /// Turns the first output's alpha into the share of samples that are covered.
    pub fn alpha_to_coverage(mut self) -> Self {
        self.options.alpha_to_coverage = true;
        self
    }

    /// Compiles the shaders and makes a pipeline for passes of this layout.
    pub fn build(self, gpu: &Gpu, target: TargetLayout) -> Result<Pipeline> {
        Description { graphics: Some((self.options, target)), ..self.description }
            .into_pipeline(gpu)
    }
}

pub(super) fn create(
    gpu: &Gpu,
    options: &Options,
    target: TargetLayout,
    modules: &[Module],
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    layout: vk::PipelineLayout,
) -> Result<(vk::Pipeline, GraphicsState)> {
    check::target(gpu, target)?;
    check::options(gpu, options, modules)?;
    let blends = check::blends(gpu, options, target, modules.get(1))?;
    let shapes = options.streams.map(|stream| stream.map(|(_, shape)| shape));
    let attributes = vertex::attributes(gpu, &modules[0].inputs, shapes)?;
    let bindings = vertex::bindings(gpu, shapes)?;

    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let restart = matches!(
        options.topology,
        Topology::LINE_STRIP | Topology::TRIANGLE_STRIP | Topology::TRIANGLE_FAN
    );
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(options.topology)
        .primitive_restart_enable(restart);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(target.samples))
        .alpha_to_coverage_enable(options.alpha_to_coverage);
    let test = options.depth.filter(|_| target.depth.is_some());
    let (compare, writes_depth) = test.unwrap_or_default();
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(test.is_some())
        .depth_write_enable(writes_depth)
        .depth_compare_op(compare);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    let dynamic =
        [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::FRONT_FACE];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(target.colors())
        .depth_attachment_format(target.depth.unwrap_or_default());
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&options.raster)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut formats);
    // SAFETY: the layout was made from the shaders, and the options checked against the GPU.
    let created =
        unsafe { gpu.device().create_graphics_pipelines(gpu.0.cache.pipelines, &[info], None) };
    let pipeline = created.map_err(|(_, result)| result).during("creating the pipeline")?[0];
    Ok((pipeline, GraphicsState { target, streams: options.streams, writes_depth }))
}
