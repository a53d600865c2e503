//! Rectangles, circles and convex polygons, with smooth edges and outlines.
//!
//! Each edge fades out over a band one pixel wide, which needs no MSAA and no special shader.

use std::f32::consts::{PI, TAU};

use vck::{glam::Affine2, prelude::*};

use super::{
    BlendMode, Drawable, Rect, RenderStates, RenderTarget, Texture, Transformable,
    pipelines::Kind,
    records::{Corner, tint},
    transformable,
    vertex_array::fan_indices,
};

/// How far the sides of a circle's polygon may fall short of its corners, in pixels.
const TOLERANCE: f32 = 0.2;
/// How far a sharp corner's band may reach, in pixels for each pixel of its width.
const FADE_MITER: f32 = 4.0;

/// The form of a [`Shape`].
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    /// A rectangle of this size, from (0, 0).
    Rectangle(Vec2),
    /// A circle of this radius. The square around it starts at (0, 0).
    Circle(f32),
    /// A convex polygon, whose points go round it either way.
    Convex(Vec<Vec2>),
}

impl Figure {
    fn bounds(&self) -> Rect {
        match self {
            Self::Rectangle(size) => Rect::around([Vec2::ZERO, *size]),
            Self::Circle(radius) => Rect::sized(Vec2::splat(2.0 * radius.max(0.0))),
            Self::Convex(points) => Rect::around(points.iter().copied()),
        }
    }

    /// Its points, with none twice in a row. A circle gets as many as it needs at this many pixels
    /// a unit, when it is `margin` larger.
    fn trace(&self, points: &mut Vec<Vec2>, scale: f32, margin: f32) {
        points.clear();
        match self {
            Self::Rectangle(size) => points.extend(Rect::sized(*size).corners()),
            Self::Circle(radius) if *radius > 0.0 => {
                let sides = PI * ((radius + margin) * scale / (2.0 * TOLERANCE)).sqrt();
                let sides = (sides as usize).clamp(8, 1024).next_multiple_of(4);
                let angle = TAU / sides as f32;
                // The corners lie just outside the circle, which gives the polygon the same area.
                let (first, step) =
                    (Vec2::X * (1.0 + angle * angle / 12.0), Vec2::from_angle(angle));
                let spokes = std::iter::successors(Some(first), |it| Some(step.rotate(*it)));
                points.extend(spokes.take(sides).map(|spoke| (spoke + 1.0) * radius));
            }
            Self::Circle(_) => {}
            Self::Convex(own) => points.extend(own),
        }
        points.dedup();
        if points.first() == points.last() {
            points.pop();
        }
    }
}

/// A filled figure with an outline. It derefs to its [`Transformable`].
#[derive(Clone)]
pub struct Shape {
    /// Its form.
    pub figure: Figure,
    /// The colour inside.
    pub color: Vec4,
    /// What that colour is multiplied by, stretched over the figure's bounds.
    pub texture: Option<Texture>,
    /// The colour of the outline.
    pub outline_color: Vec4,
    /// The width of the outline: outside the figure, or inside it if negative.
    pub outline_width: f32,
    transformable: Transformable,
}

transformable!(Shape);

impl Shape {
    /// A shape of one colour, with no outline.
    pub fn new(figure: Figure, color: Vec4) -> Self {
        let transformable = Transformable::default();
        Self {
            figure,
            color,
            texture: None,
            outline_color: Vec4::ONE,
            outline_width: 0.0,
            transformable,
        }
    }

    /// A [`Figure::Rectangle`].
    pub fn rectangle(size: Vec2, color: Vec4) -> Self {
        Self::new(Figure::Rectangle(size), color)
    }

    /// A [`Figure::Circle`].
    pub fn circle(radius: f32, color: Vec4) -> Self {
        Self::new(Figure::Circle(radius), color)
    }

    /// A [`Figure::Convex`].
    pub fn convex(points: impl IntoIterator<Item = Vec2>, color: Vec4) -> Self {
        Self::new(Figure::Convex(points.into_iter().collect()), color)
    }

    /// A rectangle that is placed and turned to make a line of this width.
    pub fn line(from: Vec2, to: Vec2, width: f32, color: Vec4) -> Self {
        let mut line = Self::rectangle(vec2(from.distance(to), width), color).at(from);
        (line.origin.y, line.rotation) = (width / 2.0, (to - from).to_angle());
        line
    }

    /// Sets the outline.
    #[must_use]
    pub fn outlined(self, outline_width: f32, outline_color: Vec4) -> Self {
        Self { outline_width, outline_color, ..self }
    }

    /// The rectangle around the figure and its outline, before they are placed, turned and scaled.
    pub fn local_bounds(&self) -> Rect {
        let (bounds, margin) = (self.figure.bounds(), self.outline_width.max(0.0));
        if let Figure::Convex(_) = self.figure
            && margin > 0.0
        {
            let (mut points, mut outward) = (Vec::new(), Vec::new());
            self.figure.trace(&mut points, 1.0, margin);
            miters(&points, Affine2::IDENTITY, f32::INFINITY, &mut outward);
            return Rect::around(
                points.iter().zip(outward).map(|(point, out)| point + out * margin),
            );
        }
        Rect::new(bounds.position - margin, bounds.size + 2.0 * margin)
    }
}

/// For each point of a polygon after a transform, the step that moves both its edges out by 1.
fn miters(points: &[Vec2], transform: Affine2, longest: f32, steps: &mut Vec<Vec2>) {
    let edges = || points.iter().zip(points.iter().cycle().skip(1));
    let area: f32 = edges().map(|(from, to)| (from - points[0]).perp_dot(to - from)).sum();
    let outward = -(area * transform.matrix2.determinant()).signum();
    let normal =
        |edge: Vec2| transform.transform_vector2(edge).normalize_or_zero().perp() * outward;
    steps.clear();
    steps.extend(edges().map(|(from, to)| normal(to - from)));
    let mut before = steps.last().copied().unwrap_or_default();
    for step in steps {
        let after = *step;
        *step = ((before + after) / (1.0 + before.dot(after)).max(1e-6)).clamp_length_max(longest);
        before = after;
    }
}

/// A figure being drawn. The canvas keeps it, so that no shape allocates.
#[derive(Default)]
pub(super) struct Contour {
    points: Vec<Vec2>,
    /// For each point, the step that moves its edges out by one unit.
    units: Vec<Vec2>,
    /// And the step that moves them out by half a pixel.
    fades: Vec<Vec2>,
}

/// A copy of the contour, moved out by `units` and by `fades` half pixels.
#[derive(Clone, Copy)]
struct Ring {
    units: f32,
    fades: f32,
    color: Vec4,
}

impl Drawable for Shape {
    fn draw(&self, target: &mut RenderTarget<'_>, states: RenderStates<'_>) {
        let states = states.transformed(self.transform());
        let (bounds, to_pixels) = (self.figure.bounds(), target.to_pixels() * states.transform);
        let scale = vec2(to_pixels.matrix2.x_axis.length(), to_pixels.matrix2.y_axis.length());
        let Contour { points, units, fades } = &mut *target.contour;
        self.figure.trace(points, scale.max_element(), self.outline_width.max(0.0));
        if points.len() < 3 || !(bounds.size * scale).recip().is_finite() {
            return;
        }

        // What is thinner than a pixel is drawn one pixel wide, and fainter to make up for it.
        let share = (bounds.size * scale).min(Vec2::ONE);
        if share != Vec2::ONE {
            points
                .iter_mut()
                .for_each(|it| *it = bounds.center() + (*it - bounds.center()) / share);
        }
        let pixel = scale.min_element().recip();
        let width = self.outline_width.max(-(bounds.size / share).min_element() / 2.0);
        let outline = faded(self.outline_color, (width.abs() / pixel).min(1.0));
        let (inner, outer) = (width.min(0.0), width.min(0.0) + width.abs().max(pixel));

        miters(points, to_pixels, FADE_MITER, fades);
        let from_pixels = to_pixels.matrix2.inverse() * 0.5;
        fades.iter_mut().for_each(|step| *step = from_pixels * *step);
        if width == 0.0 {
            units.clear();
            units.resize(points.len(), Vec2::ZERO);
        } else {
            miters(points, Affine2::IDENTITY, f32::INFINITY, units);
        }

        let ring = |units, fades, color| Ring { units, fades, color };
        let fill = faded(self.color, share.element_product());
        let texture = self.texture.as_ref().or(states.texture);
        // Fading an opaque outline in over a plain fill is the same as fading from one to the other.
        let is_plain = matches!(states.blend, BlendMode::Alpha) && states.shader.is_none();
        let joined = is_plain && texture.is_none() && width > 0.0 && outline.w >= 1.0;
        if !joined && (fill.w > 0.0 || outline.w <= 0.0) {
            // The fill runs on under the outline's band, so that no background shows between them.
            let rings = [ring(inner, -1.0, fill), ring(inner, 1.0, faded(fill, outline.w))];
            add_bands(target, &rings, true, bounds, RenderStates { texture, ..states });
        }
        if outline.w > 0.0 {
            let rings = [
                ring(inner, -1.0, if joined { fill } else { Vec4::ZERO }),
                ring(inner, 1.0, outline),
                ring(outer, -1.0, outline),
                ring(outer, 1.0, Vec4::ZERO),
            ];
            let fills = joined && fill.w > 0.0;
            add_bands(target, &rings, fills, bounds, RenderStates { texture: None, ..states });
        }
    }
}

fn faded(color: Vec4, share: f32) -> Vec4 {
    color.with_w(color.w * share)
}

/// Adds rings and the bands between them, and if it `fills`, the inside of the first ring.
fn add_bands(
    target: &mut RenderTarget<'_>,
    rings: &[Ring],
    fills: bool,
    bounds: Rect,
    states: RenderStates<'_>,
) {
    let first = target.begin(Kind::Triangles, &states);
    let (Contour { points, units, fades }, batch) = (&*target.contour, &mut *target.batch);
    let (count, slot, to_uv) = (points.len() as u32, batch.slot, bounds.size.recip());
    for ring in rings {
        let tint = tint(ring.color, &states);
        batch.corners.extend(points.iter().zip(units).zip(fades).map(|((point, unit), fade)| {
            let point = point + unit * ring.units + fade * ring.fades;
            let position = states.transform.transform_point2(point);
            Corner { position, uv: (point - bounds.position) * to_uv, tint, slot }
        }));
    }
    for start in (0..rings.len() as u32 - 1).map(|ring| first + ring * count) {
        batch.indices.extend((start..start + count).flat_map(|at| {
            let before = if at == start { at + count } else { at } - 1;
            [before, at, at + count, before, at + count, before + count]
        }));
    }
    if fills {
        batch.indices.extend(fan_indices(first..first + count));
    }
}
