//! The steps that graphics and compute pipelines share, from shaders to a layout.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ash::vk::{self, ShaderStageFlags as Stage};
use parking_lot::RwLock;

use super::{
    Built, Constant, MAX_SETS, Pipeline, Set, SetLayout, Shared, Watched, compute, graphics,
    interface::Interface, reload,
};
use crate::{
    Gpu, Owned, Shader, TargetLayout,
    shader::reflect::{Module, scan},
};

/// All that goes into a pipeline.
#[derive(Clone, Default)]
pub(super) struct Description {
    pub shaders: Vec<(Stage, Shader)>,
    pub constants: Vec<(String, Constant)>,
    pub ready_made: Vec<(u32, SetLayout)>,
    /// None for compute.
    pub graphics: Option<(graphics::Options, TargetLayout)>,
}

/// The methods that both builders have.
macro_rules! shared_options {
    () => {
        /// Sets a specialization constant, by its GLSL name or its id.
        pub fn constant(mut self, name: &str, value: impl Into<$crate::Constant>) -> Self {
            self.description.constants.push((name.to_owned(), value.into()));
            self
        }

        /// Gives a descriptor set this layout instead of one made from the shaders. It is then
        /// bound whole, as a [`DescriptorSet`](crate::DescriptorSet).
        pub fn set_layout(mut self, set: u32, layout: &$crate::SetLayout) -> Self {
            self.description.ready_made.push((set, layout.clone()));
            self
        }
    };
}
pub(super) use shared_options;

impl Description {
    pub fn name(&self) -> String {
        let names: Vec<_> = self.shaders.iter().map(|(_, shader)| shader.name()).collect();
        names.join(" + ")
    }

    pub fn into_pipeline(self, gpu: &Gpu) -> Result<Pipeline> {
        let watcher = gpu.0.watcher.as_ref();
        let watched = Watched::new(watcher.is_some(), false);
        let built = RwLock::new(Arc::new(self.build(gpu, &watched)?));
        let shared =
            Arc::new(Shared { built, source: watcher.map(|_| reload::Source::new(self, watched)) });
        if let Some(watcher) = watcher {
            watcher.add(&shared);
        }
        Ok(Pipeline(shared))
    }

    pub fn build(&self, gpu: &Gpu, watched: &Watched) -> Result<Built> {
        let _span = gpu.span("build pipeline");
        self.try_build(gpu, watched)
            .with_context(|| format!("building the pipeline `{}`", self.name()))
    }

    fn try_build(&self, gpu: &Gpu, watched: &Watched) -> Result<Built> {
        let mut modules = Vec::new();
        for (stage, shader) in &self.shaders {
            let (name, code) = (shader.name(), shader.compile(gpu, *stage, watched)?);
            gpu.require(&name, |features| scan::features(&code, features))?;
            let module = Module::reflect(&name, code, *stage, &self.constants);
            modules.push(module.with_context(|| format!("in {name}"))?);
        }
        let known: Vec<&str> =
            modules.iter().flat_map(|it| &it.constant_names).map(String::as_str).collect();
        for (name, _) in &self.constants {
            ensure!(
                known.contains(&name.as_str()),
                "no specialization constant is named `{name}`; there are: {}",
                known.join(", ")
            );
        }

        let mut ready_made = [const { None }; MAX_SETS];
        for (set, layout) in &self.ready_made {
            gpu.owns(layout.gpu().0.id, "the set layout")?;
            let place = ready_made
                .get_mut(*set as usize)
                .with_context(|| format!("there is no set {set}"))?;
            *place = Some(layout.clone());
        }
        let interface = Interface::new(gpu, &modules, &ready_made)?;
        let stages = modules.iter().fold(Stage::empty(), |all, module| all | module.stage);
        let sets = sets(gpu, &interface, ready_made, stages)?;
        // Drivers send push constants to each stage that is named, so name only those that have them.
        let pushed = modules.iter().filter(|module| module.push.is_some());
        let push_stages = pushed.fold(Stage::empty(), |all, module| all | module.stage);
        let layout = layout(gpu, &sets, push_stages, interface.push_size)?;

        let (pipeline, graphics) = with_stages(gpu, &modules, |stages| match &self.graphics {
            Some((options, target)) => {
                let (pipeline, state) =
                    graphics::create(gpu, options, *target, &modules, stages, layout.handle())?;
                Ok((pipeline, Some(state)))
            }
            None => Ok((compute::create(gpu, &modules[0], stages[0], layout.handle())?, None)),
        })?;
        // SAFETY: the pipeline is new.
        let (pipeline, name) = (unsafe { Owned::new(gpu, pipeline) }, self.name());
        pipeline.set_name(&name);
        Ok(Built {
            name,
            pipeline,
            layout,
            push_stages,
            interface,
            sets,
            graphics,
            given: 0.into(),
        })
    }
}

fn sets(
    gpu: &Gpu,
    interface: &Interface,
    ready_made: [Option<SetLayout>; MAX_SETS],
    stages: Stage,
) -> Result<Vec<Set>> {
    let slots = &interface.slots;
    let count = slots.last().map_or(0, |slot| slot.set + 1);
    let set = |(index, given): (u32, Option<SetLayout>)| {
        let range = slots.partition_point(|slot| slot.set < index)
            ..slots.partition_point(|slot| slot.set <= index);
        let ready_made = given.is_some();
        let uniforms = range.clone().filter(|&at| {
            !ready_made
                && interface.uses(at)
                && slots[at].ty == vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC
        });
        let dynamic = uniforms.fold(0, |mask, at| mask | 1 << at);
        // SAFETY: the interface was checked against the limits, and passes supply the dynamic offsets.
        let layout = given.map_or_else(
            || unsafe { SetLayout::new(gpu, &interface.bindings(index, stages)) },
            Ok,
        )?;
        Ok(Set { layout, ready_made, slots: range, dynamic })
    };
    (0..count).zip(ready_made).map(set).collect()
}

fn layout(gpu: &Gpu, sets: &[Set], stages: Stage, size: u32) -> Result<Owned<vk::PipelineLayout>> {
    let layouts: Vec<_> = sets.iter().map(|set| set.layout.handle()).collect();
    let push = (size > 0).then_some(vk::PushConstantRange { stage_flags: stages, offset: 0, size });
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(&layouts)
        .push_constant_ranges(push.as_slice());
    // SAFETY: the interface was checked against the limits.
    unsafe {
        let layout = gpu.device().create_pipeline_layout(&info, None);
        Owned::created(gpu, layout, "creating the pipeline layout")
    }
}

/// Lends `create` the stage descriptions, which borrow from several lists.
fn with_stages<R>(
    gpu: &Gpu,
    modules: &[Module],
    create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo<'_>]) -> Result<R>,
) -> Result<R> {
    let mut parts = Vec::new();
    for module in modules {
        let info = vk::ShaderModuleCreateInfo::default().code(&module.code);
        // SAFETY: shaders are trusted.
        let handle = unsafe {
            Owned::created(gpu, gpu.device().create_shader_module(&info, None), "loading a shader")?
        };
        let entry = |(at, &(constant_id, _)): (u32, &(u32, u32))| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * at,
            size: 4,
        };
        let entries: Vec<_> = (0..).zip(&module.constants).map(entry).collect();
        let data: Vec<u8> =
            module.constants.iter().flat_map(|(_, bits)| bits.to_ne_bytes()).collect();
        parts.push((module.stage, handle, entries, data));
    }
    let constants: Vec<_> = (parts.iter())
        .map(|(_, _, entries, data)| {
            vk::SpecializationInfo::default().map_entries(entries).data(data)
        })
        .collect();
    let stages: Vec<_> = (parts.iter().zip(&constants))
        .map(|((stage, module, ..), constants)| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(*stage)
                .module(module.handle())
                .name(c"main")
                .specialization_info(constants)
        })
        .collect();
    create(&stages)
}
