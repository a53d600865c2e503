//! Matching a vertex shader's inputs to the fields of Rust structs.

use anyhow::{Context, Result, bail, ensure};
use ash::vk;

use crate::{
    Gpu, format,
    layout::{
        Shape,
        check::{self, Glsl},
    },
    shader::reflect::Varying,
};

/// The bindings for the vertex type and the instance type.
pub(super) fn bindings(
    gpu: &Gpu,
    streams: [Option<&Shape>; 2],
) -> Result<Vec<vk::VertexInputBindingDescription>> {
    let (mut bindings, most) = (Vec::new(), gpu.limits().max_vertex_input_binding_stride);
    for (binding, input_rate) in
        [(0, vk::VertexInputRate::VERTEX), (1, vk::VertexInputRate::INSTANCE)]
    {
        let Some(shape) = streams[binding as usize] else { continue };
        let stride = shape.size() as u32;
        ensure!(
            stride <= most,
            "`{shape}` is {stride} bytes, past this GPU's limit of {most} for a vertex"
        );
        bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
    }
    Ok(bindings)
}

/// The attributes for `inputs`, from the vertex type and the instance type.
pub(super) fn attributes(
    gpu: &Gpu,
    inputs: &[Varying],
    streams: [Option<&'static Shape>; 2],
) -> Result<Vec<vk::VertexInputAttributeDescription>> {
    // The binding, name, offset and type of each field. A bare type, such as `Vec3`, is one field.
    let mut fields: Vec<(u32, &str, usize, &Shape)> = Vec::new();
    for (binding, stream) in (0..).zip(streams) {
        match stream {
            Some(Shape::Struct { fields: own, .. }) => {
                fields.extend(own.iter().map(|it| (binding, it.name, it.offset, it.shape)))
            }
            Some(bare) => fields.push((binding, "", 0, bare)),
            None => {}
        }
    }
    let mut inputs: Vec<&Varying> = inputs.iter().collect();
    inputs.sort_by_key(|input| input.location);
    let mut unnamed = fields.iter().filter(|field| field.1.is_empty());
    let mut attributes = Vec::new();
    for input in inputs {
        let Varying { name, location, ty } = input;
        let mut spellings =
            ["", "in", "a"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
        let found = match name.as_str() {
            "" => fields.get(*location as usize),
            _ => (spellings
                .find_map(|name| fields.iter().find(|field| check::same_name(field.1, name))))
            .or_else(|| unnamed.next()),
        };
        let Some(&(binding, field, offset, shape)) = found else {
            ensure!(
                !fields.is_empty(),
                "the vertex shader reads `{name}`, so the pipeline needs `.vertex::<T>()`"
            );
            let names: Vec<&str> = fields.iter().map(|field| field.1).collect();
            bail!(
                "no field gives the vertex attribute `{name}` (location {location}); there are: {}",
                names.join(", ")
            );
        };
        let first = vk::VertexInputAttributeDescription {
            location: *location,
            binding,
            offset: offset as u32,
            ..Default::default()
        };
        add(gpu, &mut attributes, first, shape, ty).with_context(|| {
            format!(
                "the vertex attribute `{name}` is {ty} in GLSL, but the field `{field}` is {shape}"
            )
        })?;
    }
    Ok(attributes)
}

/// Adds one attribute, or one for each column of a matrix.
fn add(
    gpu: &Gpu,
    attributes: &mut Vec<vk::VertexInputAttributeDescription>,
    attribute: vk::VertexInputAttributeDescription,
    rust: &Shape,
    glsl: &Glsl,
) -> Result<()> {
    let (rust, count, stride) = match *rust {
        Shape::Array { element, len, stride } => (element, len, stride),
        _ => (rust, 1, 0),
    };
    let (glsl, wanted) = match glsl {
        Glsl::Array { element, len, .. } => (&**element, len.unwrap_or(0)),
        _ => (glsl, 1),
    };
    ensure!(count == wanted, "their lengths differ");
    match (rust, glsl) {
        (&Shape::Scalar(stored, size), &Glsl::Scalar(read, _)) => {
            let format = format::vertex(stored, size, count, read)
                .context("their kinds of number differ")?;
            let usable = gpu
                .format_properties(format)
                .buffer_features
                .contains(vk::FormatFeatureFlags::VERTEX_BUFFER);
            ensure!(usable, "this GPU cannot read {format:?} from a vertex buffer");
            let most = gpu.limits().max_vertex_input_attributes;
            ensure!(attribute.location < most, "its location is past this GPU's limit of {most}");
            attributes.push(attribute.format(format));
            Ok(())
        }
        (Shape::Array { .. }, Glsl::Array { .. }) => (0..count as u32).try_for_each(|column| {
            let attribute = attribute
                .location(attribute.location + column)
                .offset(attribute.offset + column * stride as u32);
            add(gpu, attributes, attribute, rust, glsl)
        }),
        _ => bail!("their structures differ"),
    }
}
