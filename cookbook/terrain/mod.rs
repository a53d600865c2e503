//! Ground from a heightmap: levels of detail with no cracks or popping, layers by height and
//! slope, and height and ray queries.

mod detail;
mod heightmap;
mod layer;
mod mesh;
mod query;
mod textures;

use anyhow::{Result, ensure};
use vck::prelude::*;

pub use self::{
    heightmap::Heightmap,
    layer::{Layer, Pattern},
    mesh::TerrainMesh,
};

/// The vertex shader of every pipeline that a [`TerrainMesh`] draws with.
pub const VERTEX: Shader = shader!("terrain.vert");
/// `terrain.glsl`: `terrain_ground`, for a fragment shader with lighting of your own.
pub const GLSL: Shader = shader!("terrain.glsl");
/// A fragment shader that lights the ground with a fixed sun and sky.
pub const SUNLIT: Shader = shader!("sunlit.frag");

/// A piece of ground. In its own space it is centred on the Y axis, and a sample of 0 is at Y = 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    /// Its shape.
    pub heightmap: Heightmap,
    /// Its whole extent along X and Z. Y is the height of a sample of 1.
    pub size: Vec3,
    /// From one to [`MAX_LAYERS`](Self::MAX_LAYERS). The first covers everything, and each of the
    /// others lies over those before it.
    pub layers: Vec<Layer>,
    /// How far each level of detail reaches, from 0.6 to 16. Twice as much draws up to four times
    /// the triangles.
    pub detail: f32,
    /// Whether it casts shadows.
    pub casts_shadows: bool,
}

impl Terrain {
    /// The most layers of one terrain.
    pub const MAX_LAYERS: usize = 8;

    /// A terrain of grass, with rock where it is steep.
    pub fn new(heightmap: Heightmap, size: Vec3) -> Self {
        let mut layers = Layer::landscape(0.0, 0.0);
        layers.retain(|layer| layer.pattern != Pattern::Sand);
        Self { heightmap, size, layers, detail: 1.0, casts_shadows: true }
    }

    /// Fails if a setting is out of range, and names it.
    pub fn check(&self) -> Result<()> {
        let Self { size, detail, layers, .. } = self;
        ensure!(
            size.is_finite() && size.min_element() > 0.0,
            "a terrain's size must be positive, not {size}"
        );
        ensure!((0.6..=16.0).contains(detail), "a terrain's detail is 0.6 to 16, not {detail}");
        let (count, most) = (layers.len(), Self::MAX_LAYERS);
        ensure!((1..=most).contains(&count), "a terrain has 1 to {most} layers, not {count}");
        for (index, layer) in layers.iter().enumerate() {
            let Layer { color, tile, roughness, heights, slopes, .. } = layer;
            ensure!(*tile > 0.0, "the tile of terrain layer {index} must be positive, not {tile}");
            let ends = vec4(heights.start, heights.end, slopes.start, slopes.end);
            let rest = vec4(*tile, *roughness, layer.height_fade, layer.slope_fade);
            ensure!(
                color.is_finite() && rest.is_finite() && !ends.is_nan(),
                "terrain layer {index} has a number that is not finite: {layer:?}"
            );
        }
        Ok(())
    }

    /// The scale and then the offset that take cells and samples to the terrain's own space.
    fn grid(&self) -> (Vec3, Vec3) {
        let cells = (self.heightmap.size() - 1).as_vec2();
        (self.size / vec3(cells.x, 1.0, cells.y), self.size * vec3(-0.5, 0.0, -0.5))
    }
}
