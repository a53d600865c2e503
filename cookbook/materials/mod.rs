//! Not written yet.

pub mod ibl;
