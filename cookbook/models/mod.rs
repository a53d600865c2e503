//! glTF, GLB and OBJ files, and their images, as plain data. Nothing here needs a GPU.

mod clip;
mod material;
mod measure;
mod mesh;
mod model;

pub use self::{
    clip::{Channel, Clip, Interpolation, Property},
    material::{Alpha, Material, Shading, TextureRef},
    mesh::{Bounds, Mesh, MorphTarget, Primitive, Topology},
    model::{Camera, Light, LightKind, Model, ModelImage, Node, Scene, Skin, Transform},
};
