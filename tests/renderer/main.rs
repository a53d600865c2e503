//! `scene`, the batching recipes and `renderer`.

mod batching;
mod behaviours;
mod culling;
mod drawing;

mod extending;
mod picking;
mod scene;
mod studio;
