//! Giving resources to a shader by name, and checking that they suit it.

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};

use super::{Bound, Pass, bound};
use crate::{
    Buffer, DescriptorSet, Gpu, Image, ImageInfo, Layout, Sampler, Slice, UniformSet, format,
    layout::Shape, pipeline::Slot, resource::Bytes,
};

/// What [`Pass::set`] takes.
///
/// | GLSL | Rust |
/// |---|---|
/// | `uniform Block { … }` | `&UniformSet<T>`, a plain `&T`, `&Buffer<T>` or `Slice<T>` |
/// | `buffer Block { T items[]; }` | `&Buffer<T>` or `Slice<T>` |
/// | `sampler2D` and its kin | `(&Image, &Sampler)` |
/// | `texture2D`, `image2D` | `&Image` |
/// | `sampler` | `&Sampler` |
/// | anything in a set with a ready-made layout | `&DescriptorSet` |
pub trait Bind {
    #[doc(hidden)]
    fn resource(&self) -> Resource<'_>;
}

pub enum Resource<'a> {
    Buffer(Bytes, &'static Shape),
    Value(Value<'a>),
    Image(&'a Image, Option<&'a Sampler>),
    Sampler(&'a Sampler),
    Set(&'a DescriptorSet),
}

/// A value on the CPU, and the uniform set and latest write that it is from, if any.
pub struct Value<'a> {
    pointer: *const u8,
    size: usize,
    shape: &'static Shape,
    set: Option<(u64, &'a Bytes)>,
}

impl<'a> Value<'a> {
    fn of<T: Layout>(value: &'a T, set: Option<(u64, &'a Bytes)>) -> Resource<'a> {
        let pointer = std::ptr::from_ref(value).cast();
        Resource::Value(Self { pointer, size: size_of::<T>(), shape: T::SHAPE, set })
    }
}

impl<T: Layout> Bind for &T {
    fn resource(&self) -> Resource<'_> {
        Value::of(*self, None)
    }
}

impl<T: Layout> Bind for &UniformSet<T> {
    fn resource(&self) -> Resource<'_> {
        Value::of(&self.value, Some((self.id, &self.written)))
    }
}

impl<T: Layout> Bind for Slice<'_, T> {
    fn resource(&self) -> Resource<'_> {
        Resource::Buffer(self.bytes, T::SHAPE)
    }
}

impl<T: Layout> Bind for &Buffer<T> {
    fn resource(&self) -> Resource<'_> {
        Resource::Buffer(Slice::from(*self).bytes, T::SHAPE)
    }
}

impl Bind for &Image {
    fn resource(&self) -> Resource<'_> {
        Resource::Image(self, None)
    }
}

impl Bind for (&Image, &Sampler) {
    fn resource(&self) -> Resource<'_> {
        Resource::Image(self.0, Some(self.1))
    }
}

impl Bind for &Sampler {
    fn resource(&self) -> Resource<'_> {
        Resource::Sampler(self)
    }
}

impl Bind for &DescriptorSet {
    fn resource(&self) -> Resource<'_> {
        Resource::Set(self)
    }
}

impl<Kind> Pass<'_, Kind> {
    /// Gives the bound pipeline a resource for the draws or dispatches that follow.
    ///
    /// `name` is that of the GLSL variable or block. An element of an array is `"name[2]"`. In
    /// SPIR-V with no names, use the set and binding, as `"0.1"`.
    pub fn set(&mut self, name: &str, resource: impl Bind) -> &mut Self {
        self.set_resource(name, resource.resource())
    }

    /// Whether the bound pipeline declares a resource of this name.
    pub fn has(&self, name: &str) -> bool {
        self.pipeline.as_ref().is_some_and(|built| built.interface.find(name).is_some())
    }

    fn set_resource(&mut self, name: &str, resource: Resource<'_>) -> &mut Self {
        self.attempt(|pass| {
            let built = bound(&pass.pipeline)?;
            let Some(index) = built.interface.find(name) else {
                let names: Vec<_> = built.interface.slots.iter().map(Slot::to_string).collect();
                let names = names.join(", ");
                bail!("`{}` has no resource named `{name}`; it has: {names}", built.name);
            };
            let (gpu, slot) = (pass.gpu, &built.interface.slots[index]);
            let (set, ticket) = (&built.sets[slot.set as usize], pass.recording.ticket);
            built.note_given(index);
            let context = || format!("setting `{name}` of `{}`", built.name);

            let value = match (resource, set.ready_made) {
                (Resource::Set(given), true) if *given.layout() == set.layout => {
                    pass.sets.give_whole(slot.set, set.slots.clone(), given.handle());
                    pass.ready = false;
                    return Ok(());
                }
                (_, true) => Err(anyhow::anyhow!(
                    "it takes a `DescriptorSet` of the layout that the pipeline was built with"
                )),
                (Resource::Value(value), _) if slot.ty == Type::UNIFORM_BUFFER_DYNAMIC => {
                    let bytes = match value.set {
                        Some((_, written)) if written.owner == ticket => *written,
                        // SAFETY: the pointer and size are those of a borrowed value.
                        _ => unsafe { pass.recording.stage(gpu, value.pointer, value.size, true)? },
                    };
                    let uniform = value.set.map_or(0, |(id, _)| id);
                    buffer(gpu, ticket, slot, bytes, value.shape)
                        .map(|bound| Bound { uniform, ..bound })
                }
                (Resource::Buffer(bytes, shape), _) if slot.is_buffer() => {
                    buffer(gpu, ticket, slot, bytes, shape)
                }
                (Resource::Image(view, sampler), _) if slot.takes_image(sampler.is_some()) => {
                    let written = pass.drawing.as_ref().is_some_and(|drawing| drawing.writes(view));
                    image(gpu, ticket, slot, view, sampler, written)
                }
                (Resource::Sampler(sampler), _) if slot.ty == Type::SAMPLER => {
                    gpu.owns(sampler.gpu().0.id, "the sampler").map(|()| Bound {
                        image: vk::DescriptorImageInfo::default().sampler(sampler.handle()),
                        ..Bound::default()
                    })
                }
                _ => Err(anyhow::anyhow!("it takes {}", slot.wants())),
            };
            let (set, value) = (slot.set, value.with_context(context)?);
            if built.interface.uses(index) {
                pass.give(set, index, value);
            }
            Ok(())
        })
    }
}

fn buffer(gpu: &Gpu, ticket: u64, slot: &Slot, bytes: Bytes, ty: &'static Shape) -> Result<Bound> {
    let (limits, uniform) = (gpu.limits(), slot.ty == Type::UNIFORM_BUFFER_DYNAMIC);
    let (alignment, most) = match uniform {
        true => (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range),
        false => (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range),
    };
    bytes.check(
        gpu,
        ticket,
        if uniform { Usage::UNIFORM_BUFFER } else { Usage::STORAGE_BUFFER },
    )?;
    slot.check_shape(ty)?;
    let (size, needed, offset) = (bytes.size, slot.size, bytes.bind_offset());
    ensure!(size >= needed, "the block needs {needed} bytes, but the range has {size}");
    ensure!(
        offset & (alignment - 1) == 0,
        "the range starts at byte {offset}, but this GPU needs a multiple of {alignment}"
    );
    // One byte holds no element, and Vulkan allows no less.
    let range = if uniform { needed } else { size.max(1) };
    ensure!(
        range <= most.into(),
        "{range} bytes are past this GPU's limit of {most} for one binding"
    );
    // A uniform moves by its dynamic offset, with no new descriptor.
    let dynamic_offset = if uniform { offset % (1 << 30) } else { 0 };
    let buffer =
        vk::DescriptorBufferInfo { buffer: bytes.buffer, offset: offset - dynamic_offset, range };
    Ok(Bound { buffer, dynamic_offset: dynamic_offset as u32, ..Bound::default() })
}

fn image(
    gpu: &Gpu,
    ticket: u64,
    slot: &Slot,
    image: &Image,
    sampler: Option<&Sampler>,
    written: bool,
) -> Result<Bound> {
    let storage = slot.ty == Type::STORAGE_IMAGE;
    let usage = if storage { vk::ImageUsageFlags::STORAGE } else { vk::ImageUsageFlags::SAMPLED };
    image.check(gpu, ticket, usage)?;
    ensure!(
        !written,
        "the pass is drawing into this image; only read-only depth can be read meanwhile"
    );
    let ImageInfo { kind, samples, format, .. } = *image.info();
    if let Some(wanted) = &slot.image {
        ensure!(
            kind == wanted.kind,
            "the shader reads a {:?} image, but this is {kind:?}",
            wanted.kind
        );
        let not = if wanted.multisampled { "" } else { "not " };
        ensure!(
            (samples > 1) == wanted.multisampled,
            "the image has {samples} sample(s), but the shader's type is {not}multisampled"
        );
        if let Some(declared) = wanted.format.filter(|&declared| declared != format) {
            bail!("the shader declares {declared:?}, but the image is {format:?}");
        }
        if let Some(number) = wanted.number.filter(|&number| number != image.number()) {
            bail!("the shader reads {number:?} numbers, but the image is {format:?}");
        }
        if let Some(sampler) = sampler {
            gpu.owns(sampler.gpu().0.id, "the sampler")?;
            if sampler.info().compare.is_some() != wanted.shadow {
                bail!("a `…Shadow` sampler in GLSL, and no other, takes a sampler with `compare`");
            } else if wanted.shadow {
                ensure!(
                    format::is_depth(format),
                    "a shadow sampler needs a depth image, not {format:?}"
                );
            } else if sampler.info().blends() {
                let filters = image.can(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR);
                ensure!(filters, "this GPU cannot filter {format:?}; use `SamplerInfo::NEAREST`");
            }
        }
    }
    let image = vk::DescriptorImageInfo {
        sampler: sampler.map(Sampler::handle).unwrap_or_default(),
        image_view: image.view_handle(),
        image_layout: image.layout(),
    };
    Ok(Bound { image, ..Bound::default() })
}
