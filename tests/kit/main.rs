//! The kit without a window. Every expected pixel and number here is derived, and none is recorded.

mod buffers;
mod compute;
mod devices;
mod drawing;
mod fixtures;
mod images;
mod math;
mod mistakes;
mod random;
mod shapes;
mod steady;
mod targets;
mod uniforms;
