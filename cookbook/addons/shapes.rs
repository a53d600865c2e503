//! The built-in addon, which holds the primitive shapes.

use vck::prelude::*;

type Shape = (&'static str, fn() -> Geometry);

/// Its name.
pub(super) const ADDON: &str = "core";

/// Each is both a mesh and an object, 1 across.
pub(super) const SHAPES: [Shape; 4] = [
    ("cube", || shapes::cube(1.0)),
    ("plane", || shapes::plane(1.0)),
    ("quad", || shapes::quad(1.0, 1.0)),
    ("sphere", || shapes::sphere(0.5, 48)),
];
