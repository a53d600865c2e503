//! Sound, by mixing into buffers, and particles, by reading them back.

mod demo;
mod device;
mod drawing;
mod files;
mod listening;
mod motion;
mod playing;
mod rendering;
mod room;
