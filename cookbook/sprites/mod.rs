//! 2D drawing: sprites, shapes and vertex arrays, in call order and batched behind the scenes.
//!
//! A [`Canvas`] lends a [`RenderTarget`] for any pass, and that draws anything [`Drawable`].
//! Coordinates are pixels from the top left until a [`View`] says otherwise. Colours are linear,
//! with straight alpha.

mod batch;
mod effect;
mod pipelines;
mod records;
mod rect;
mod shape;
mod sprite;
mod states;
mod table;
mod target;
mod texture;
mod transformable;
mod vertex_array;
mod view;

pub(crate) use self::transformable::transformable;
pub use self::{
    effect::Effect,
    rect::Rect,
    shape::{Figure, Shape},
    sprite::Sprite,
    states::{BlendMode, Drawable, RenderStates},
    target::{Canvas, RenderTarget},
    texture::{RenderTexture, Texture},
    transformable::Transformable,
    vertex_array::{Primitive, Vertex2d, VertexArray},
    view::View,
};
