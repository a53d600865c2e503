//! The few facts about a SPIR-V module that the reflection crate does not give.

use ash::vk;
use glam::UVec3;

use crate::Features;

// Opcodes, decorations and built-ins, as numbered in the SPIR-V specification.
const CAPABILITY: u32 = 17;
const TYPE_POINTER: u32 = 32;
const CONSTANTS: &[u32] = &[43, 50];
const SPEC_COMPOSITE: u32 = 51;
const FUNCTION_CALL: u32 = 57;
const VARIABLE: u32 = 59;
/// Texel pointers, loads, access chains, array lengths and copies: each has its pointer third.
const TAKE_POINTER: &[u32] = &[60, 61, 65, 66, 67, 68, 83];
const COPY_MEMORY: u32 = 63;
const ACCESS_CHAINS: &[u32] = &[65, 66];
const DECORATE: u32 = 71;
const MEMBER_DECORATE: u32 = 72;
const SPEC_ID: u32 = 1;
const BUILT_IN: u32 = 11;
const POINT_SIZE: u32 = 1;
const WORKGROUP_SIZE: u32 = 25;
const BINDING: u32 = 33;
const DESCRIPTOR_SET: u32 = 34;

/// The operands of each instruction with one of these opcodes.
fn find<'a>(code: &'a [u32], opcodes: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
    let mut rest = code.get(5..).unwrap_or_default();
    let instructions = std::iter::from_fn(move || {
        let length = (*rest.first()? >> 16) as usize;
        rest.split_off(..length)?.split_first()
    });
    instructions.filter(|(head, _)| opcodes.contains(&(*head & 0xffff))).map(|(_, rest)| rest)
}

/// The value of an integer constant, or the default of a specialization constant.
fn constant(code: &[u32], id: u32) -> Option<u32> {
    find(code, CONSTANTS).find(|it| it.get(1) == Some(&id))?.get(2).copied()
}

/// Turns on the features that the module's capabilities need.
pub(crate) fn features(code: &[u32], f: &mut Features) {
    for capability in find(code, &[CAPABILITY]).flatten() {
        *match capability {
            2 => &mut f.core.geometry_shader,
            9 => &mut f.v12.shader_float16,
            10 => &mut f.core.shader_float64,
            11 => &mut f.core.shader_int64,
            22 => &mut f.core.shader_int16,
            35 => &mut f.core.sample_rate_shading,
            39 => &mut f.v12.shader_int8,
            69 => &mut f.v12.shader_output_layer,
            4427 => &mut f.v11.shader_draw_parameters,
            4433 => &mut f.v11.storage_buffer16_bit_access,
            4448 => &mut f.v12.storage_buffer8_bit_access,
            5302 => &mut f.v12.runtime_descriptor_array,
            5307 => &mut f.v12.shader_sampled_image_array_non_uniform_indexing,
            5347 => &mut f.v12.buffer_device_address,
            _ => continue,
        } = vk::TRUE;
    }
}

/// Whether the code reaches for a resource. The reflection crate follows only loads and stores,
/// and so misses image atomics, `length()` and arguments of functions.
pub(super) fn reaches(code: &[u32], set: u32, binding: u32) -> bool {
    let is_it = |id: u32| find(code, &[DECORATE]).any(|it| it == [id, DESCRIPTOR_SET, set]);
    let mut ids = find(code, &[DECORATE]).filter_map(|it| match *it {
        [id, BINDING, number] if number == binding && is_it(id) => Some(id),
        _ => None,
    });
    ids.any(|id| {
        find(code, TAKE_POINTER).any(|it| it.get(2) == Some(&id))
            || find(code, &[FUNCTION_CALL]).any(|it| it.contains(&id))
            || find(code, &[COPY_MEMORY]).any(|it| it.iter().take(2).any(|&it| it == id))
    })
}

/// Whether the code reaches for `gl_PointSize`, which GLSL declares whether it is written or not.
pub(crate) fn writes_point_size(code: &[u32]) -> bool {
    let in_block = || {
        let member =
            find(code, &[MEMBER_DECORATE]).find(|it| matches!(it, [_, _, BUILT_IN, POINT_SIZE]))?;
        let pointer = find(code, &[TYPE_POINTER]).find(|it| it.get(2) == member.first())?;
        let block = *find(code, &[VARIABLE]).find(|it| it.first() == pointer.first())?.get(1)?;
        find(code, ACCESS_CHAINS).find(|it| {
            matches!(**it, [_, _, base, index] if base == block && constant(code, index) == Some(member[1]))
        })
    };
    in_block().is_some()
        || find(code, &[DECORATE]).any(|it| matches!(it, [_, BUILT_IN, POINT_SIZE]))
}

/// A workgroup size of specialization constants, in the form of SPIR-V before 1.6. It overrides
/// the entry point's. `given` holds the id and value of each constant that was set.
pub(super) fn workgroup(code: &[u32], given: &[(u32, u32)]) -> Option<UVec3> {
    let size = find(code, &[DECORATE]).find(|it| matches!(it, [_, BUILT_IN, WORKGROUP_SIZE]))?;
    let composite = find(code, &[SPEC_COMPOSITE]).find(|it| it.get(1) == size.first())?;
    let side = |at: usize| {
        let id = *composite.get(at)?;
        let is_its = |spec| find(code, &[DECORATE]).any(|it| it == [id, SPEC_ID, spec]);
        given.iter().find(|it| is_its(it.0)).map(|it| it.1).or_else(|| constant(code, id))
    };
    Some(UVec3::new(side(2)?, side(3)?, side(4)?))
}
