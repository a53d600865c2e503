//! Graphics pipelines.

use std::any::TypeId;

use anyhow::{Result, bail, ensure};
use ash::vk::{
    self, FormatFeatureFlags as Can, PrimitiveTopology as Topology, ShaderStageFlags as Stage,
};

use super::{
    Pipeline, blend,
    build::{Description, shared_options},
    vertex,
};
use crate::{
    Gpu, Layout, Shader, TargetLayout,
    error::During,
    format,
    layout::{Shape, check::Glsl},
    pass::MAX_COLORS,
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
    topology: Topology,
    raster: vk::PipelineRasterizationStateCreateInfo<'static>,
    /// The test, and whether to write.
    depth: Option<(vk::CompareOp, bool)>,
    blends: [vk::PipelineColorBlendAttachmentState; MAX_COLORS],
    alpha_to_coverage: bool,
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
    let blends = blends(gpu, options, target, modules.get(1))?;
    check_target(gpu, target)?;
    check_options(gpu, options, modules)?;
    let shapes = options.streams.map(|stream| stream.map(|(_, shape)| shape));
    let attributes = vertex::attributes(gpu, &modules[0].inputs, shapes)?;
    let mut bindings = Vec::new();
    for (binding, (shape, input_rate)) in (0..)
        .zip(shapes.into_iter().zip([vk::VertexInputRate::VERTEX, vk::VertexInputRate::INSTANCE]))
    {
        if let Some(shape) = shape {
            let (stride, most) =
                (shape.size() as u32, gpu.limits().max_vertex_input_binding_stride);
            ensure!(
                stride <= most,
                "`{shape}` is {stride} bytes, past this GPU's limit of {most} for a vertex"
            );
            bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
        }
    }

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

/// The blend state of each colour attachment, checked against its format and the shader's output.
fn blends(
    gpu: &Gpu,
    options: &Options,
    target: TargetLayout,
    fragment: Option<&Module>,
) -> Result<Vec<vk::PipelineColorBlendAttachmentState>> {
    let independent = gpu.features().core.independent_blend == vk::TRUE;
    let outputs = fragment.map_or(&[][..], |module| &module.outputs);
    let mut blends = Vec::new();
    for ((location, &format), mut state) in (0..).zip(target.colors()).zip(options.blends) {
        let can = gpu.format_properties(format).optimal_tiling_features;
        ensure!(can.contains(Can::COLOR_ATTACHMENT), "this GPU cannot draw colour into {format:?}");
        ensure!(
            state.blend_enable == vk::FALSE || can.contains(Can::COLOR_ATTACHMENT_BLEND),
            "this GPU cannot blend {format:?}"
        );
        let covers = |ty: &Glsl| match ty {
            Glsl::Array { element, len, .. } if matches!(**element, Glsl::Array { .. }) => {
                len.unwrap_or(1) as u32
            }
            _ => 1,
        };
        match outputs
            .iter()
            .find(|it| (it.location..it.location + covers(&it.ty)).contains(&location))
        {
            Some(output) => ensure!(
                output.ty.number() == Some(format::number(format)),
                "the output `{}` is {}, but the attachment is {format:?}",
                output.name,
                output.ty
            ),
            // It would get undefined values.
            None if independent => state.color_write_mask = vk::ColorComponentFlags::empty(),
            None => {}
        }
        blends.push(state);
    }
    if blends.windows(2).any(|pair| format!("{:?}", pair[0]) != format!("{:?}", pair[1])) {
        gpu.require("a blend state for each attachment", |f| f.core.independent_blend = vk::TRUE)?;
    }
    Ok(blends)
}

fn check_target(gpu: &Gpu, target: TargetLayout) -> Result<()> {
    let (limits, samples) = (gpu.limits(), target.samples);
    let offered = limits.framebuffer_color_sample_counts | limits.framebuffer_depth_sample_counts;
    ensure!(
        samples.is_power_of_two() && offered.as_raw() & samples != 0,
        "this GPU cannot draw with {samples} samples (MSAA); it offers {offered:?}"
    );
    let most = limits.max_color_attachments;
    ensure!(target.colors().len() as u32 <= most, "this GPU has at most {most} colour attachments");
    if let Some(format) = target.depth {
        let can = gpu.format_properties(format).optimal_tiling_features;
        ensure!(
            can.contains(Can::DEPTH_STENCIL_ATTACHMENT),
            "this GPU cannot draw depth into {format:?}; see `Gpu::depth_format`"
        );
    }
    Ok(())
}

fn check_options(gpu: &Gpu, options: &Options, modules: &[Module]) -> Result<()> {
    ensure!(
        options.topology <= Topology::TRIANGLE_FAN,
        "{:?} needs shader stages that the kit does not build",
        options.topology
    );
    gpu.require("this pipeline", |f| {
        f.core.fill_mode_non_solid = (options.raster.polygon_mode != vk::PolygonMode::FILL).into();
        f.core.depth_clamp = options.raster.depth_clamp_enable;
    })?;
    let [vertex, fragment] = modules else { return Ok(()) };
    for input in &fragment.inputs {
        let (name, location, ty) = (&input.name, input.location, &input.ty);
        // Locations may be shared by component, or covered by an array that starts earlier.
        let outputs = || vertex.outputs.iter().filter(|it| it.location == location);
        match outputs().next() {
            Some(output)
                if !outputs()
                    .any(|it| it.ty.number() == ty.number() && it.ty.size() >= ty.size()) =>
            {
                bail!(
                    "{} reads `{name}` as {ty} at location {location}, but {} writes `{}` as {}",
                    fragment.name,
                    vertex.name,
                    output.name,
                    output.ty
                )
            }
            None if !vertex
                .outputs
                .iter()
                .any(|it| it.location < location && it.ty.size() > 16) =>
            {
                bail!(
                    "{} reads `{name}` at location {location}, which {} does not write",
                    fragment.name,
                    vertex.name
                )
            }
            _ => {}
        }
    }
    Ok(())
}
