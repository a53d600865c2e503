//! Common blend states, for [`GraphicsBuilder::blend`](crate::GraphicsBuilder::blend). Blending is
//! in linear colour.

use ash::vk::{self, BlendFactor as Factor, PipelineColorBlendAttachmentState as State};

/// The source replaces the destination.
pub const NONE: State = State {
    blend_enable: vk::FALSE,
    ..sum([Factor::ONE, Factor::ZERO], [Factor::ONE, Factor::ZERO])
};

/// `source × alpha + destination × (1 − alpha)`.
pub const ALPHA: State = sum([Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA], OVER);

/// `source + destination × (1 − alpha)`, for a colour that is already multiplied by its alpha.
pub const PREMULTIPLIED: State = sum(OVER, OVER);

/// `source × alpha + destination`. The destination keeps its alpha.
pub const ADD: State = sum([Factor::SRC_ALPHA, Factor::ONE], KEEP);

/// `source × destination`. The destination keeps its alpha.
pub const MULTIPLY: State = sum([Factor::DST_COLOR, Factor::ZERO], KEEP);

const OVER: [Factor; 2] = [Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA];
const KEEP: [Factor; 2] = [Factor::ZERO, Factor::ONE];

/// Adds source and destination, each times its factor: one pair for colour and one for alpha.
pub const fn sum(color: [Factor; 2], alpha: [Factor; 2]) -> State {
    State {
        blend_enable: vk::TRUE,
        src_color_blend_factor: color[0],
        dst_color_blend_factor: color[1],
        color_blend_op: vk::BlendOp::ADD,
        src_alpha_blend_factor: alpha[0],
        dst_alpha_blend_factor: alpha[1],
        alpha_blend_op: vk::BlendOp::ADD,
        color_write_mask: vk::ColorComponentFlags::RGBA,
    }
}
