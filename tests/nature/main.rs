//! `terrain` and `water`, alone and in `renderer`.

mod heightmaps;
mod lake;
mod queries;
mod stage;
mod terrain;
mod valley;
mod water;
