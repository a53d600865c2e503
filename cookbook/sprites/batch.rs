//! Gathering draws that can share a draw call, and recording it.

use anyhow::Result;
use vck::{Picture, glam::Affine2, prelude::*};

use super::{
    BlendMode, Effect, RenderStates, Texture,
    pipelines::{Blend, Kind, Pipelines, Variant},
    table::Table,
};

/// A full batch stays in the CPU's cache, and fills one chunk of scratch memory.
const MAX_QUADS: usize = (512 << 10) / size_of::<Quad>();
const MAX_CORNERS: usize = 16_384;
/// So many quads in a row are worth a draw call of their own, with the cheapest shaders.
const LONG_RUN: usize = 128;

/// A parallelogram in the world, as `quads.vert` reads it.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
pub(super) struct Quad {
    /// The top edge, and the left edge.
    pub edges: Vec4,
    /// The texture coordinate of the first corner, and the way to that of the opposite one.
    pub uv: Vec4,
    pub position: Vec2,
    pub tint: UVec2,
}

/// A vertex in the world, as `corners.vert` reads it.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
pub(super) struct Corner {
    pub position: Vec2,
    pub uv: Vec2,
    pub tint: UVec2,
    pub slot: u32,
}

/// From the world to clip space.
#[repr(C)]
#[derive(Clone, Copy, Layout)]
struct Projection {
    axes: Vec4,
    shift: Vec2,
}

/// Whether a draw can use the plain pipeline. With premultiplied colour, adding is blending with
/// an alpha of zero, so those two modes share it.
#[inline]
fn is_plain(states: &RenderStates<'_>) -> bool {
    matches!(states.blend, BlendMode::Alpha | BlendMode::Add) && states.shader.is_none()
}

/// A colour as the shaders take it: premultiplied, in four half floats.
#[inline]
pub(super) fn tint(color: Vec4, states: &RenderStates<'_>) -> UVec2 {
    let alpha = color.w.clamp(0.0, 1.0);
    let adds = matches!(states.blend, BlendMode::Add) && is_plain(states);
    let color = color.with_w(f32::from(!adds)) * alpha;
    // Scaling by 2⁻¹¹² moves the exponent to where a half has it. The rest is rounding.
    let scaled = color.max(Vec4::ZERO).min(Vec4::splat(65_504.0)) * f32::from_bits(15 << 23);
    let [red, green, blue, alpha] = scaled.to_array().map(|it| (it.to_bits() + 0x1000) >> 13);
    uvec2(red | green << 16, blue | alpha << 16)
}

pub(super) struct Batch {
    pub corners: Vec<Corner>,
    pub indices: Vec<u32>,
    quads: Vec<Quad>,
    /// The slot of each quad, as far as the last change of texture.
    slots: Vec<u32>,
    /// The slot of the latest texture.
    pub slot: u32,
    /// That texture's id, if plain quads can be added with no more checks. Otherwise 0.
    open_for: u64,
    /// How many quads in a row have been added as triangles.
    run: usize,
    kind: Kind,
    mixed: bool,
    blend: Blend,
    effect: Option<Effect>,
    table: Table,
    pipelines: Pipelines,
    quad_indices: Buffer<u16>,
    white: Texture,
}

impl Batch {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let indices: Vec<u16> = (0..MAX_QUADS as u32)
            .flat_map(|quad| quad_indices(4 * quad))
            .map(|it| it as u16)
            .collect();
        Ok(Self {
            corners: Vec::new(),
            indices: Vec::new(),
            quads: Vec::new(),
            slots: Vec::new(),
            slot: 0,
            open_for: 0,
            run: 0,
            kind: Kind::Quads,
            mixed: false,
            blend: Blend::OVER,
            effect: None,
            table: Table::new(gpu)?,
            pipelines: Pipelines::default(),
            quad_indices: Buffer::new(gpu, vk::BufferUsageFlags::INDEX_BUFFER, &indices)?,
            white: Texture::new(gpu, &Picture::from_fn(UVec2::ONE, |_| [255; 4]))?,
        })
    }

    /// Adds a quad that is like the last one, which most are. Says whether it did.
    #[inline]
    pub fn extend(&mut self, quad: Quad, states: &RenderStates<'_>) -> bool {
        let fits = is_plain(states)
            && states.texture.unwrap_or(&self.white).id() == self.open_for
            && self.quads.len() < MAX_QUADS;
        if fits {
            self.quads.push(quad);
        }
        fits
    }

    /// How to add the next quad. A few among shapes become triangles, to share their draw call.
    pub fn kind_for_quad(&self) -> Kind {
        let joins = self.kind == Kind::Triangles && !self.is_empty() && self.run < LONG_RUN;
        if joins { Kind::Triangles } else { Kind::Quads }
    }

    /// Adds a quad to a batch that has [accepted](Self::accept) it.
    pub fn add_quad(&mut self, quad: Quad) {
        if self.kind == Kind::Quads {
            return self.quads.push(quad);
        }
        let Quad { edges, uv, position, tint } = quad;
        self.indices.extend(quad_indices(self.corners.len() as u32));
        self.corners.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|at| Corner {
            position: position + at.x * vec2(edges.x, edges.y) + at.y * vec2(edges.z, edges.w),
            uv: vec2(uv.x, uv.y) + at * vec2(uv.z, uv.w),
            tint,
            slot: self.slot,
        }));
        self.run += 1;
    }

    /// Notes that what comes next is not a quad.
    pub fn end_run(&mut self) {
        self.run = 0;
    }

    pub fn is_empty(&self) -> bool {
        self.quads.is_empty() && self.indices.is_empty()
    }

    /// Gets ready for a draw, or says that the batch must be recorded first. An empty batch
    /// accepts anything.
    #[inline]
    pub fn accept(&mut self, kind: Kind, states: &RenderStates<'_>) -> bool {
        let (texture, plain) = (states.texture.unwrap_or(&self.white), is_plain(states));
        let blend = if plain { Blend::OVER } else { Blend::of(states.blend) };
        let slot = self.table.slot(texture);
        if self.is_empty() {
            (self.kind, self.blend, self.effect) = (kind, blend, states.shader.cloned());
            let emptied = || {
                self.table.clear();
                self.table.slot(texture)
            };
            self.slot = slot.or_else(emptied).unwrap_or_default();
        } else {
            let alike = (kind, blend) == (self.kind, self.blend)
                && states.shader.map(Effect::identity)
                    == self.effect.as_ref().map(Effect::identity);
            let full = self.quads.len() >= MAX_QUADS || self.corners.len() >= MAX_CORNERS;
            let Some(slot) = slot.filter(|_| alike && !full) else { return false };
            if slot != self.slot {
                if !self.mixed && self.quads.len() >= LONG_RUN {
                    return false;
                }
                self.slots.resize(self.quads.len(), self.slot);
                (self.slot, self.mixed) = (slot, true);
            }
        }
        self.open_for = if plain && kind == Kind::Quads { texture.id() } else { 0 };
        true
    }

    /// Records the draw call. `projection` leads from the world to clip space.
    pub fn record(&mut self, pass: &mut Pass<'_>, projection: Affine2) -> Result<()> {
        let Self { kind, mixed, blend, .. } = *self;
        let variant = Variant { kind, mixed, blend, target: pass.layout() };
        if mixed && self.table.has_changed() {
            // The kit cannot see into the table, so it is shown each texture as a single one. It
            // then refuses those that do not suit, such as the one being drawn into.
            let single = Variant { mixed: false, blend: Blend::OVER, kind: Kind::Quads, ..variant };
            pass.bind(self.pipelines.get(single, None, &self.table)?);
            self.table.pairs().for_each(|texture| _ = pass.set("sprites_texture", texture));
        }
        pass.bind(self.pipelines.get(variant, self.effect.as_ref(), &self.table)?);
        let axes = Vec4::from_array(projection.matrix2.to_cols_array());
        pass.push(&Projection { axes, shift: projection.translation });
        if let Some(effect) = &self.effect {
            effect.apply(pass, &self.table.samplers);
        }
        // An effect need not read the texture.
        if pass.has("sprites_texture") {
            match mixed {
                true => pass.set("sprites_texture", self.table.set()?),
                false => pass.set("sprites_texture", self.table.get(self.slot)),
            };
        }
        if kind == Kind::Quads {
            if mixed {
                self.slots.resize(self.quads.len(), self.slot);
                let slots = pass.scratch(&self.slots)?;
                pass.set("slots", slots);
            }
            let quads = pass.scratch(&self.quads)?;
            pass.set("quads", quads).indices(&self.quad_indices);
            pass.draw_indexed(0..6 * self.quads.len() as u32, 0, 0..1);
        } else {
            let (corners, indices) = (pass.scratch(&self.corners)?, pass.scratch(&self.indices)?);
            pass.vertices(corners).indices(indices);
            pass.draw_indexed(0..self.indices.len() as u32, 0, 0..1);
        }
        Ok(())
    }

    /// Empties the batch, and keeps its textures at hand for the next.
    pub fn clear(&mut self) {
        self.corners.clear();
        self.indices.clear();
        self.quads.clear();
        self.slots.clear();
        (self.open_for, self.run, self.mixed, self.effect) = (0, 0, false, None);
    }

    /// Empties the batch and lets go of its textures.
    pub fn reset(&mut self) {
        self.clear();
        self.table.clear();
    }
}

/// The two triangles of four corners that go round a quad.
pub(super) fn quad_indices(first: u32) -> [u32; 6] {
    [0, 1, 2, 0, 2, 3].map(|corner| first + corner)
}
