//! Sets of components that know the names of their types, which the ECS does not keep.

use std::any::{TypeId, type_name};

use hecs::{BuiltEntity, BuiltEntityClone, Component, DynamicBundle};

/// A tuple of up to 15 components, or what an [`EntityBuilder`](hecs::EntityBuilder) has built.
#[diagnostic::on_unimplemented(
    note = "components go in a tuple, even a single one: `(component,)`"
)]
pub trait Components: DynamicBundle {
    /// Each type that is known when compiling, with its name.
    fn names() -> impl IntoIterator<Item = (TypeId, &'static str)> {
        []
    }
}

impl Components for () {}
impl Components for BuiltEntity<'_> {}
impl Components for &BuiltEntityClone {}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Component, $($rest: Component),*> Components for ($first, $($rest,)*) {
            fn names() -> impl IntoIterator<Item = (TypeId, &'static str)> {
                [named::<$first>(), $(named::<$rest>()),*]
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O);

fn named<T: Component>() -> (TypeId, &'static str) {
    (TypeId::of::<T>(), type_name::<T>())
}
