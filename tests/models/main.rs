//! The `models` and `animation` recipes.

mod clips;
mod corpus;
mod deformer;
mod faults;
mod gltf;
mod images;
mod loading;
mod make;
mod mtl;
mod obj;
