//! Image-based lighting.
