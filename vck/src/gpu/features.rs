//! Sets of device features.

use std::mem::offset_of;

use ash::vk;

/// Device features from Vulkan 1.0 to 1.3, in ash's own structs.
///
/// ```
/// # use vck::{Features, vk};
/// let wanted = Features::with(|f| f.core.shader_int64 = vk::TRUE);
/// assert_eq!(wanted.missing_from(&Features::default()), ["shader_int64"]);
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Those of Vulkan 1.0.
    pub core: vk::PhysicalDeviceFeatures,
    /// Those of Vulkan 1.1.
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    /// Those of Vulkan 1.2.
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Those of Vulkan 1.3.
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
}

/// Where the flags of one struct begin and end inside `Features`.
macro_rules! flags {
    ($part:ident, $first:ident, $last:ident) => {
        (offset_of!(Features, $part.$first)..=offset_of!(Features, $part.$last)).step_by(4)
    };
}

impl Features {
    /// No features but those that `choose` turns on.
    pub fn with(choose: impl FnOnce(&mut Self)) -> Self {
        let mut features = Self::default();
        choose(&mut features);
        features
    }

    /// The names of the features that are on here and off in `other`.
    pub fn missing_from(&self, other: &Self) -> Vec<String> {
        let missing = self.combine(other, |wanted, present| wanted && !present);
        if !Self::offsets().any(|offset| missing.flag(offset)) {
            return Vec::new();
        }
        // ash has the names only in its `Debug` output, as `name: 1,` lines.
        let text = format!("{missing:#?}");
        let names = text.lines().filter_map(|line| line.trim().strip_suffix(": 1,"));
        names.map(str::to_owned).collect()
    }

    fn offsets() -> impl Iterator<Item = usize> {
        flags!(core, robust_buffer_access, inherited_queries)
            .chain(flags!(v11, storage_buffer16_bit_access, shader_draw_parameters))
            .chain(flags!(v12, sampler_mirror_clamp_to_edge, subgroup_broadcast_dynamic_id))
            .chain(flags!(v13, robust_image_access, maintenance4))
    }

    fn flag(&self, offset: usize) -> bool {
        // SAFETY: between its first and last flag, each `repr(C)` struct holds only `Bool32`s.
        unsafe { *std::ptr::from_ref(self).byte_add(offset).cast::<vk::Bool32>() != 0 }
    }

    /// Applies a rule to each pair of flags. The result has no `p_next` pointers.
    pub(crate) fn combine(&self, other: &Self, rule: fn(bool, bool) -> bool) -> Self {
        let mut result = Self::default();
        for offset in Self::offsets() {
            let on = rule(self.flag(offset), other.flag(offset));
            // SAFETY: as in `flag`.
            unsafe { *(&raw mut result).byte_add(offset).cast::<vk::Bool32>() = on.into() };
        }
        result
    }

    /// What the kit cannot do without. Every Vulkan 1.3 device has these.
    pub(crate) fn required() -> Self {
        Self::with(|f| {
            f.v12.timeline_semaphore = vk::TRUE;
            f.v13.dynamic_rendering = vk::TRUE;
            f.v13.synchronization2 = vk::TRUE;
            f.v13.maintenance4 = vk::TRUE;
            // What `discard` compiles to under SPIR-V 1.6.
            f.v13.shader_demote_to_helper_invocation = vk::TRUE;
            f.v13.shader_terminate_invocation = vk::TRUE;
        })
    }

    /// What the kit turns on where the device has it.
    pub(crate) fn optional() -> Self {
        Self::with(|f| {
            f.core.robust_buffer_access = vk::TRUE;
            f.core.depth_bias_clamp = vk::TRUE;
            f.core.depth_clamp = vk::TRUE;
            f.core.draw_indirect_first_instance = vk::TRUE;
            f.core.fill_mode_non_solid = vk::TRUE;
            f.core.fragment_stores_and_atomics = vk::TRUE;
            f.core.full_draw_index_uint32 = vk::TRUE;
            f.core.image_cube_array = vk::TRUE;
            f.core.independent_blend = vk::TRUE;
            f.core.large_points = vk::TRUE;
            f.core.multi_draw_indirect = vk::TRUE;
            f.core.sample_rate_shading = vk::TRUE;
            f.core.sampler_anisotropy = vk::TRUE;
            f.core.shader_clip_distance = vk::TRUE;
            f.core.shader_image_gather_extended = vk::TRUE;
            f.core.shader_sampled_image_array_dynamic_indexing = vk::TRUE;
            f.core.shader_storage_image_array_dynamic_indexing = vk::TRUE;
            f.core.shader_storage_image_extended_formats = vk::TRUE;
            // What a vertex shader needs for a buffer that it has not declared `readonly`.
            f.core.vertex_pipeline_stores_and_atomics = vk::TRUE;
            f.v11.shader_draw_parameters = vk::TRUE;
            f.v12.buffer_device_address = vk::TRUE;
            f.v12.descriptor_binding_partially_bound = vk::TRUE;
            f.v12.descriptor_binding_sampled_image_update_after_bind = vk::TRUE;
            f.v12.descriptor_binding_update_unused_while_pending = vk::TRUE;
            f.v12.descriptor_indexing = vk::TRUE;
            f.v12.draw_indirect_count = vk::TRUE;
            f.v12.runtime_descriptor_array = vk::TRUE;
            f.v12.scalar_block_layout = vk::TRUE;
            f.v12.shader_sampled_image_array_non_uniform_indexing = vk::TRUE;
            f.v13.robust_image_access = vk::TRUE;
        })
    }
}
