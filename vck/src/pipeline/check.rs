//! Whether the options of a graphics pipeline suit its shaders, its target and the GPU.

use anyhow::{Result, bail, ensure};
use ash::vk::{self, BlendFactor, FormatFeatureFlags as Can, PrimitiveTopology as Topology};

use super::graphics::Options;
use crate::{
    Gpu, TargetLayout, format,
    layout::check::Glsl,
    shader::reflect::{Module, Varying, scan},
};

pub(super) fn target(gpu: &Gpu, target: TargetLayout) -> Result<()> {
    let (limits, samples) = (gpu.limits(), target.samples);
    let offered = match target.colors() {
        [] => limits.framebuffer_depth_sample_counts,
        _ => limits.framebuffer_color_sample_counts,
    };
    ensure!(
        samples.is_power_of_two() && offered.as_raw() & samples != 0,
        "this GPU cannot draw with {samples} samples (MSAA); it offers {offered:?}"
    );
    let most = limits.max_color_attachments;
    ensure!(target.colors().len() as u32 <= most, "this GPU has at most {most} colour attachments");
    if let Some(format) = target.depth {
        let can = gpu.format_properties(format).optimal_tiling_features;
        ensure!(
            format::is_depth(format) && can.contains(Can::DEPTH_STENCIL_ATTACHMENT),
            "this GPU cannot draw depth into {format:?}; see `Gpu::depth_format`"
        );
    }
    Ok(())
}

pub(super) fn options(gpu: &Gpu, options: &Options, modules: &[Module]) -> Result<()> {
    let Options { topology, raster, blends, .. } = *options;
    let simple = topology <= Topology::TRIANGLE_FAN;
    ensure!(simple, "{topology:?} needs shader stages that the kit does not build");
    ensure!(
        topology != Topology::POINT_LIST || scan::writes_point_size(&modules[0].code),
        "to draw points, {} must write `gl_PointSize`",
        modules[0].name
    );
    let has_alpha = |it: &Varying| it.location == 0 && it.ty.size() >= 16;
    ensure!(
        !options.alpha_to_coverage
            || modules.get(1).is_some_and(|it| it.outputs.iter().any(has_alpha)),
        "alpha to coverage needs a fragment shader with a `vec4` output at location 0"
    );
    let colors =
        blends.iter().flat_map(|it| [it.src_color_blend_factor, it.dst_color_blend_factor]);
    let alphas =
        blends.iter().flat_map(|it| [it.src_alpha_blend_factor, it.dst_alpha_blend_factor]);
    gpu.require("this pipeline", |f| {
        f.core.fill_mode_non_solid = (raster.polygon_mode != vk::PolygonMode::FILL).into();
        f.core.depth_clamp = raster.depth_clamp_enable;
        f.core.dual_src_blend = colors.chain(alphas).any(|it| it >= BlendFactor::SRC1_COLOR).into();
    })?;
    if let [vertex, fragment] = modules { varyings(vertex, fragment) } else { Ok(()) }
}

fn varyings(vertex: &Module, fragment: &Module) -> Result<()> {
    let (writer, reader) = (&vertex.name, &fragment.name);
    for Varying { name, location, ty } in &fragment.inputs {
        // Locations may be shared by component, or covered by an array that starts earlier.
        let outputs = || vertex.outputs.iter().filter(|it| it.location == *location);
        let fits = |it: &Varying| it.ty.number() == ty.number() && it.ty.size() >= ty.size();
        let covers = |it: &Varying| it.location < *location && it.ty.size() > 16;
        match outputs().next() {
            Some(Varying { name: output, ty: written, .. }) if !outputs().any(fits) => bail!(
                "{reader} reads `{name}` as {ty} at location {location}, but {writer} writes \
                 `{output}` as {written}"
            ),
            None if !vertex.outputs.iter().any(covers) => {
                bail!(
                    "{reader} reads `{name}` at location {location}, which {writer} does not write"
                )
            }
            _ => {}
        }
    }
    Ok(())
}

/// The blend state of each colour attachment, checked against its format and the shader's output.
pub(super) fn blends(
    gpu: &Gpu,
    options: &Options,
    target: TargetLayout,
    fragment: Option<&Module>,
) -> Result<Vec<vk::PipelineColorBlendAttachmentState>> {
    let independent = gpu.features().core.independent_blend == vk::TRUE;
    let outputs = fragment.map_or(&[][..], |module| &module.outputs);
    let locations = |it: &Varying| match &it.ty {
        Glsl::Array { element, len: Some(len), .. } if matches!(**element, Glsl::Array { .. }) => {
            it.location..it.location + *len as u32
        }
        _ => it.location..it.location + 1,
    };
    let mut blends = Vec::new();
    for ((location, &format), mut state) in (0..).zip(target.colors()).zip(options.blends) {
        let can = gpu.format_properties(format).optimal_tiling_features;
        ensure!(can.contains(Can::COLOR_ATTACHMENT), "this GPU cannot draw colour into {format:?}");
        let blendable = can.contains(Can::COLOR_ATTACHMENT_BLEND);
        ensure!(blendable || state.blend_enable == vk::FALSE, "this GPU cannot blend {format:?}");
        match outputs.iter().find(|it| locations(it).contains(&location)) {
            Some(Varying { name, ty, .. }) => ensure!(
                ty.number() == Some(format::number(format)),
                "the output `{name}` is {ty}, but the attachment is {format:?}"
            ),
            // It would get undefined values.
            None if independent => state.color_write_mask = vk::ColorComponentFlags::empty(),
            None => {}
        }
        blends.push(state);
    }
    // ash's structs cannot be compared but as text.
    if blends.windows(2).any(|pair| format!("{:?}", pair[0]) != format!("{:?}", pair[1])) {
        gpu.require("a blend state for each attachment", |f| f.core.independent_blend = vk::TRUE)?;
    }
    Ok(blends)
}
