//! Buffers, images and what is made of them.

mod buffer;
mod image;
mod image_data;
mod image_info;
mod sampler;
mod slice;
mod target;
mod uniform;

pub use self::{
    buffer::Buffer,
    image::Image,
    image_data::Region,
    image_info::ImageInfo,
    sampler::{Sampler, SamplerInfo},
    slice::Slice,
    target::{Target, TargetLayout},
    uniform::UniformSet,
};
pub(crate) use self::{image_info::attachment_usage, slice::Bytes};
