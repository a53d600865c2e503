//! Rectangles along the axes.

use vck::{glam::Affine2, prelude::*};

/// A rectangle along the axes, with +y down.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// Its top left corner.
    pub position: Vec2,
    /// Its width and height.
    pub size: Vec2,
}

impl Rect {
    /// From (0, 0) to (1, 1).
    pub const UNIT: Self = Self::sized(Vec2::ONE);

    /// A rectangle with this top left corner and size.
    #[inline]
    pub const fn new(position: Vec2, size: Vec2) -> Self {
        Self { position, size }
    }

    /// A rectangle of this size, with its top left corner at (0, 0).
    #[inline]
    pub const fn sized(size: Vec2) -> Self {
        Self::new(Vec2::ZERO, size)
    }

    /// The smallest rectangle that holds the points, or an empty one at (0, 0) for none.
    pub fn around(points: impl IntoIterator<Item = Vec2>) -> Self {
        let extremes = points.into_iter().map(|point| (point, point));
        let (min, max) = extremes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Self::new(min, max - min)
    }

    /// Its bottom right corner.
    #[inline]
    pub fn end(self) -> Vec2 {
        self.position + self.size
    }

    /// Its middle.
    pub fn center(self) -> Vec2 {
        self.position + self.size / 2.0
    }

    /// Its corners, clockwise from the top left.
    pub fn corners(self) -> [Vec2; 4] {
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| self.position + corner * self.size)
    }

    /// Whether a point is inside. The top and left edges are; the other two are not.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.position).all() && point.cmplt(self.end()).all()
    }

    /// The area that both cover, if there is any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (min, max) = (self.position.max(other.position), self.end().min(other.end()));
        min.cmplt(max).all().then(|| Self::new(min, max - min))
    }

    /// The smallest rectangle that holds this one after a transform.
    pub fn transformed(self, transform: Affine2) -> Self {
        Self::around(self.corners().map(|corner| transform.transform_point2(corner)))
    }
}
