//! What a pipeline's shaders need from the program: resources by name, and push constants.

use std::{
    fmt,
    ops::Range,
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Result, ensure};
use ash::vk::{self, DescriptorType as Type};
use glam::UVec3;

use super::{MAX_SETS, MAX_SLOTS, SetLayout};
use crate::{
    Gpu,
    gpu::is_old_lavapipe,
    layout::{
        Shape,
        check::{self, Glsl},
    },
    shader::reflect::{ImageType, Module, Resource},
};

/// The address of the last [`Shape`] that passed a check, so that it need not be checked again.
#[derive(Default)]
struct Passed(AtomicUsize);

impl Passed {
    #[inline]
    fn check(&self, shape: &'static Shape, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let address = std::ptr::from_ref(shape).addr();
        if self.0.load(Ordering::Relaxed) != address {
            check()?;
            self.0.store(address, Ordering::Relaxed);
        }
        Ok(())
    }
}

impl PartialEq for Passed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One thing to set: a binding, or one element of it.
#[derive(PartialEq)]
pub(crate) struct Slot {
    /// The first is the one to show.
    names: Vec<String>,
    pub set: u32,
    pub binding: u32,
    pub element: u32,
    pub ty: Type,
    /// How each stage declares the block.
    blocks: Vec<Glsl>,
    /// The least that a buffer for it can hold.
    pub size: u64,
    pub image: Option<ImageType>,
    passed: Passed,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names[0])
    }
}

impl Slot {
    #[inline]
    pub fn is_buffer(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn takes_image(&self, with_sampler: bool) -> bool {
        self.image.is_some() && with_sampler == (self.ty == Type::COMBINED_IMAGE_SAMPLER)
    }

    pub fn wants(&self) -> &'static str {
        match self.ty {
            Type::UNIFORM_BUFFER_DYNAMIC => "a uniform: a `UniformSet`, a value or a buffer",
            Type::STORAGE_BUFFER => "a storage buffer or a slice of one",
            Type::COMBINED_IMAGE_SAMPLER => "an image with a sampler, as `(&image, &sampler)`",
            Type::SAMPLER => "a sampler",
            _ => "an image, with no sampler",
        }
    }

    #[inline]
    pub fn check_shape(&self, shape: &'static Shape) -> Result<()> {
        let check = if self.ty == Type::STORAGE_BUFFER { check::storage } else { check::block };
        self.passed.check(shape, || self.blocks.iter().try_for_each(|block| check(shape, block)))
    }
}

#[derive(Default)]
pub(crate) struct Interface {
    /// In order of set, binding and element.
    pub slots: Vec<Slot>,
    /// A bit for each slot that the code uses.
    pub required: u64,
    /// A uniform block that takes two descriptors. Old lavapipe corrupts its own memory if a shader
    /// branches on a value in the fourth, so there the third block fills that place too.
    pub doubled: Option<usize>,
    push_blocks: Vec<Glsl>,
    push_passed: Passed,
    pub push_size: u32,
    pub push_is_used: bool,
    pub workgroup: UVec3,
}

impl Interface {
    pub fn new(
        gpu: &Gpu,
        modules: &[Module],
        ready_made: &[Option<SetLayout>; MAX_SETS],
    ) -> Result<Self> {
        let limits = gpu.limits();
        let mut interface = Self { workgroup: modules[0].workgroup, ..Self::default() };
        for (block, used) in modules.iter().filter_map(|module| module.push.as_ref()) {
            interface.push_size = interface.push_size.max(block.size().next_multiple_of(4) as u32);
            interface.push_is_used |= used;
            interface.push_blocks.push(block.clone());
        }
        let (size, most) = (interface.push_size, limits.max_push_constants_size);
        ensure!(size <= most, "{size} bytes of push constants are past this GPU's limit of {most}");

        let mut resources: Vec<&Resource> =
            modules.iter().flat_map(|module| &module.resources).collect();
        resources.sort_by_key(|it| (it.set, it.binding));
        for same in resources.chunk_by(|a, b| (a.set, a.binding) == (b.set, b.binding)) {
            let Resource { set, names, .. } = same[0];
            let most = limits.max_bound_descriptor_sets.min(MAX_SETS as u32);
            ensure!(*set < most, "`{}` is in set {set}, past the limit of {most} sets", names[0]);
            interface.add(same, ready_made[*set as usize].as_ref())?;
        }

        let counted =
            || interface.slots.iter().filter(|slot| ready_made[slot.set as usize].is_none());
        let combined = Type::COMBINED_IMAGE_SAMPLER;
        let uniforms = limits.max_descriptor_set_uniform_buffers_dynamic;
        let uniforms = uniforms.min(limits.max_per_stage_descriptor_uniform_buffers);
        #[rustfmt::skip]
        let kinds: [(&str, &[Type], u32); 5] = [
            ("uniform blocks", &[Type::UNIFORM_BUFFER_DYNAMIC], uniforms),
            ("storage buffers", &[Type::STORAGE_BUFFER], limits.max_per_stage_descriptor_storage_buffers),
            ("samplers", &[Type::SAMPLER, combined], limits.max_per_stage_descriptor_samplers),
            ("sampled images", &[Type::SAMPLED_IMAGE, combined], limits.max_per_stage_descriptor_sampled_images),
            ("storage images", &[Type::STORAGE_IMAGE], limits.max_per_stage_descriptor_storage_images),
        ];
        for (what, types, most) in kinds {
            let count = counted().filter(|slot| types.contains(&slot.ty)).count();
            ensure!(count as u32 <= most, "{count} {what} are past this GPU's limit of {most}");
        }
        if is_old_lavapipe(gpu.properties()) {
            let blocks = (0..).zip(&interface.slots).filter(|(at, slot)| {
                slot.ty == Type::UNIFORM_BUFFER_DYNAMIC
                    && interface.uses(*at)
                    && ready_made[slot.set as usize].is_none()
            });
            if let [_, _, (third, _), (_, fourth), ..] = blocks.collect::<Vec<_>>()[..] {
                interface.doubled = (fourth.element == 0).then_some(third);
            }
        }
        Ok(interface)
    }

    /// Adds the slots of one binding, from each stage's declaration of it.
    fn add(&mut self, declarations: &[&Resource], ready_made: Option<&SetLayout>) -> Result<()> {
        let &Resource { set, binding, count, ty, image, ref names, .. } = declarations[0];
        let name = &names[0];
        for other in declarations {
            ensure!(
                (other.ty, other.count) == (ty, count)
                    && (other.image == image || ready_made.is_some()),
                "`{name}` and `{}` share set {set}, binding {binding}, but differ in type",
                other.names[0]
            );
        }
        let elements = if let Some(layout) = ready_made {
            let ty = if ty == Type::UNIFORM_BUFFER_DYNAMIC { Type::UNIFORM_BUFFER } else { ty };
            ensure!(
                layout.holds(binding, ty, count),
                "the layout for set {set} has no {ty:?} at binding {binding} for `{name}`"
            );
            1
        } else {
            let plain = [Type::UNIFORM_BUFFER_DYNAMIC, Type::STORAGE_BUFFER, Type::SAMPLER];
            let images = [Type::COMBINED_IMAGE_SAMPLER, Type::SAMPLED_IMAGE, Type::STORAGE_IMAGE];
            ensure!(
                (plain.contains(&ty) || images.contains(&ty)) && count > 0,
                "`{name}` needs a ready-made layout for set {set}; see `set_layout`"
            );
            count
        };
        let blocks: Vec<Glsl> = declarations.iter().filter_map(|it| it.block.clone()).collect();
        for element in 0..elements {
            ensure!(
                self.slots.len() < MAX_SLOTS,
                "more than {MAX_SLOTS} resources need a ready-made layout; see `set_layout`"
            );
            let names = declarations.iter().flat_map(|it| &it.names);
            let names = names
                .map(|name| if elements > 1 { format!("{name}[{element}]") } else { name.clone() });
            self.required |= u64::from(declarations.iter().any(|it| it.used)) << self.slots.len();
            let size = blocks.iter().map(Glsl::size).max().unwrap_or(0) as u64;
            let (names, blocks, passed) = (names.collect(), blocks.clone(), Passed::default());
            self.slots.push(Slot { names, set, binding, element, ty, blocks, size, image, passed });
        }
        Ok(())
    }

    /// The slot of a name: that of a variable first, then that of a block or its only member.
    #[inline]
    pub fn find(&self, name: &str) -> Option<usize> {
        let search = |matches: &dyn Fn(&Slot) -> bool| self.slots.iter().position(matches);
        search(&|slot| slot.names[0] == name).or_else(|| {
            search(&|slot| slot.names.iter().any(|other| check::same_name(other, name)))
        })
    }

    pub fn check_push(&self, shape: &'static Shape) -> Result<()> {
        self.push_passed.check(shape, || {
            ensure!(self.push_size > 0, "its shaders have no push constants");
            self.push_blocks.iter().try_for_each(|block| check::block(shape, block))?;
            let (size, needed) = (shape.size(), self.push_size as usize);
            ensure!(size >= needed, "`{shape}` is {size} bytes, but the block is {needed}");
            Ok(())
        })
    }

    /// Fails unless a program that serves `old`, and has set the slots in `given`, serves this too.
    pub fn check_replaces(&self, old: &Self, given: u64) -> Result<()> {
        ensure!(self.slots == old.slots, "its resources or their blocks have changed");
        let same_push = self.push_size == old.push_size
            && self.push_blocks.iter().all(|block| old.push_blocks.contains(block));
        ensure!(same_push, "its push constants have changed");
        let pushed = old.push_passed.0.load(Ordering::Relaxed);
        ensure!(
            !self.push_is_used || old.push_is_used || pushed != 0,
            "it now uses push constants, which the program does not push"
        );
        self.push_passed.0.store(pushed, Ordering::Relaxed);
        let unset = self.required & !(old.required | given);
        if let Some(slot) = self.slots.get(unset.trailing_zeros() as usize) {
            anyhow::bail!("it now uses `{slot}`, which the program does not set");
        }
        Ok(())
    }

    /// Whether the code uses a slot.
    #[inline]
    pub fn uses(&self, slot: usize) -> bool {
        self.required & 1 << slot != 0
    }

    /// The elements of its binding that a slot fills.
    #[inline]
    pub fn descriptors(&self, slot: usize) -> Range<u32> {
        let first = self.slots[slot].element;
        first..first + 1 + u32::from(self.doubled == Some(slot))
    }

    /// The bindings of a set, for its layout. Those that the code does not use are left out: a
    /// program need not set them, and older lavapipe crashes on a descriptor that is not written.
    pub fn bindings(
        &self,
        set: u32,
        stages: vk::ShaderStageFlags,
    ) -> Vec<(vk::DescriptorSetLayoutBinding<'static>, vk::DescriptorBindingFlags)> {
        let used = self.slots.iter().enumerate().filter(|&(at, it)| it.set == set && self.uses(at));
        let used: Vec<&Slot> =
            used.flat_map(|(at, slot)| self.descriptors(at).map(move |_| slot)).collect();
        let binding = |elements: &[&Slot]| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(elements[0].binding)
                .descriptor_type(elements[0].ty)
                .descriptor_count(elements.len() as u32)
                .stage_flags(stages)
        };
        used.chunk_by(|a, b| a.binding == b.binding)
            .map(|it| (binding(it), Default::default()))
            .collect()
    }
}
