//! The 2D camera.

use vck::{glam::Affine2, prelude::*};

use super::Rect;

/// Which part of the world shows, and where on the target. Change its fields to pan, zoom and turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The point of the world in the middle.
    pub center: Vec2,
    /// How much of the world shows. Less is closer, and a negative height makes +y point up.
    pub size: Vec2,
    /// In radians. The camera turns clockwise, so the world seems to turn the other way.
    pub rotation: f32,
    /// The part of the target that it fills, from (0, 0) to (1, 1). Nothing is drawn outside.
    pub viewport: Rect,
}

impl View {
    /// A view that fills the target with this rectangle of the world.
    pub fn of(world: Rect) -> Self {
        Self { center: world.center(), size: world.size, rotation: 0.0, viewport: Rect::UNIT }
    }

    /// The view that drawing starts with: one unit is one pixel, and (0, 0) the top left corner.
    pub fn pixels(target: UVec2) -> Self {
        Self::points(target, 1.0)
    }

    /// As [`pixels`](Self::pixels), but one unit is `scale` pixels. With [`Window::scale`], things
    /// keep their size on a HiDPI screen.
    pub fn points(target: UVec2, scale: f32) -> Self {
        Self::of(Rect::sized(target.as_vec2() / scale))
    }

    /// Shrinks the viewport to the largest middle part of a target that does not stretch the world.
    #[must_use]
    pub fn letterboxed(self, target: UVec2) -> Self {
        let stretch = target.as_vec2() / self.size.abs();
        let share = stretch.min_element() / stretch;
        Self { viewport: Rect::new((1.0 - share) / 2.0, share), ..self }
    }

    /// Makes things `factor` times as large, while the point `anchor` of the world keeps its pixel.
    pub fn zoom(&mut self, factor: f32, anchor: Vec2) {
        self.size /= factor;
        self.center = anchor + (self.center - anchor) / factor;
    }

    /// From the world to the pixels of a target of this size.
    pub fn transform(&self, target: UVec2) -> Affine2 {
        let area = self.area(target);
        Affine2::from_scale_angle_translation(area.size / self.size, 0.0, area.center())
            * Affine2::from_angle(-self.rotation)
            * Affine2::from_translation(-self.center)
    }

    /// Where a point of the world shows on a target of this size.
    pub fn world_to_pixel(&self, point: Vec2, target: UVec2) -> Vec2 {
        self.transform(target).transform_point2(point)
    }

    /// The point of the world under a position on a target of this size, such as the cursor.
    pub fn pixel_to_world(&self, pixel: Vec2, target: UVec2) -> Vec2 {
        let area = self.area(target);
        let offset = (pixel - area.center()) * self.size / area.size;
        self.center + Vec2::from_angle(self.rotation).rotate(offset)
    }

    /// The viewport in pixels.
    pub(super) fn area(&self, target: UVec2) -> Rect {
        Rect::new(self.viewport.position * target.as_vec2(), self.viewport.size * target.as_vec2())
    }
}
