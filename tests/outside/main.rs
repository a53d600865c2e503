//! vck as its users get it: in crates of their own, outside this checkout.
//!
//! `RECIPES=text,ui cargo test --test outside copy` copies only those recipes.

mod copy;
mod needs;
mod page;
mod project;
mod shipping;
