//! Compute pipelines.

use anyhow::{Result, ensure};
use ash::vk;
use glam::UVec3;

use super::{
    Pipeline,
    build::{Description, shared_options},
};
use crate::{Gpu, Shader, error::During, shader::reflect::Module};

/// The options of a compute pipeline. See [`Pipeline::compute`].
#[derive(Clone)]
#[must_use = "call `build`"]
pub struct ComputeBuilder {
    description: Description,
}

impl ComputeBuilder {
    pub(super) fn new(shader: Shader) -> Self {
        let shaders = vec![(vk::ShaderStageFlags::COMPUTE, shader)];
        Self { description: Description { shaders, ..Description::default() } }
    }

    shared_options!();

    /// Compiles the shader and makes the pipeline.
    pub fn build(self, gpu: &Gpu) -> Result<Pipeline> {
        self.description.into_pipeline(gpu)
    }
}

pub(super) fn create(
    gpu: &Gpu,
    module: &Module,
    stage: vk::PipelineShaderStageCreateInfo<'_>,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    let (size, limits) = (module.workgroup, gpu.limits());
    let (sides, total) = (
        UVec3::from(limits.max_compute_work_group_size),
        limits.max_compute_work_group_invocations,
    );
    ensure!(
        size.cmple(sides).all() && (1..=total).contains(&size.element_product()),
        "a workgroup of {size} is past this GPU's limit of {sides}, and {total} in all"
    );
    let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
    // SAFETY: the layout was made from the shader.
    let created =
        unsafe { gpu.device().create_compute_pipelines(gpu.0.cache.pipelines, &[info], None) };
    Ok(created.map_err(|(_, result)| result).during("creating the pipeline")?[0])
}
