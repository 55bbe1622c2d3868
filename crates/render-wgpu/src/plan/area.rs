//! Rectangles as wgpu counts them: from the top-left corner, with +Y down.

use glam::{DVec2, I64Vec2};
use manyview_scene::{PixelRect, derived::Window};

/// Whole pixels from a top-left corner. It is wide enough for any [`PixelRect`] at any resolution scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub(crate) min: I64Vec2,
    pub(crate) max: I64Vec2,
}

impl Area {
    pub(crate) fn new(min: I64Vec2, size: I64Vec2) -> Self {
        Self { min, max: min + size }
    }

    pub(crate) fn of_size(size: [u32; 2]) -> Self {
        Self::new(I64Vec2::ZERO, size.map(i64::from).into())
    }

    /// The one place where the origin moves from the bottom to the top.
    pub(crate) fn flipped(rect: PixelRect, target_height: u32) -> Self {
        let top = i64::from(target_height) - (i64::from(rect.y) + i64::from(rect.height));
        Self::of_size(rect.size()).moved(I64Vec2::new(rect.x.into(), top))
    }

    /// The pixels that a box of any size touches.
    pub(crate) fn around(min: DVec2, max: DVec2) -> Self {
        let limit = DVec2::splat(1e15);
        Self { min: min.max(-limit).floor().as_i64vec2(), max: max.min(limit).ceil().as_i64vec2() }
    }

    pub(crate) fn size(self) -> I64Vec2 {
        self.max - self.min
    }

    /// The size of an area that fits a texture.
    pub(crate) fn extent(self) -> [u32; 2] {
        self.size().as_uvec2().to_array()
    }

    /// The number of pixels in an area that fits a texture.
    pub(crate) fn pixels(self) -> i64 {
        self.size().element_product()
    }

    /// The corner and the size of an area that fits a texture.
    pub(crate) fn to_array(self) -> [i32; 4] {
        [self.min.x, self.min.y, self.size().x, self.size().y].map(|value| value as i32)
    }

    pub(crate) fn moved(self, offset: I64Vec2) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub(crate) fn grown(self, margin: I64Vec2) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let both = Self { min: self.min.max(other.min), max: self.max.min(other.max) };
        both.min.cmplt(both.max).all().then_some(both)
    }

    /// Where this area lands when `from` is stretched onto `to`.
    pub(crate) fn mapped(self, from: Self, to: Self) -> Self {
        if from.size() == to.size() {
            return self.moved(to.min - from.min);
        }
        let map = |point: I64Vec2| (point - from.min).as_dvec2() * to.size().as_dvec2() / from.size().as_dvec2();
        Self::around(map(self.min), map(self.max)).moved(to.min)
    }

    /// Where `part` lies in the view that fills this area.
    pub(crate) fn window(self, part: Self) -> Window {
        let ndc = |point: I64Vec2| (point - self.min).as_dvec2() * 2.0 / self.size().as_dvec2() - 1.0;
        let (first, last) = (ndc(part.min), ndc(part.max));
        Window { min: [first.x, -last.y], max: [last.x, -first.y] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scissors_of_the_worked_cases() {
        for (target, rect, scissor) in [
            ([1280, 721], PixelRect::new(0, 0, 1280, 360), Some([0, 361, 1280, 360])),
            ([1280, 721], PixelRect::new(0, 360, 1280, 361), Some([0, 0, 1280, 361])),
            ([1842, 100], PixelRect::new(715, 0, 1127, 100), Some([715, 0, 1127, 100])),
            ([200, 100], PixelRect::new(-51, 70, 100, 60), Some([0, 0, 49, 30])),
            ([200, 100], PixelRect::new(10, 10, 0, 20), None),
        ] {
            assert_eq!(Area::flipped(rect, target[1]).intersection(Area::of_size(target)).map(Area::to_array), scissor);
        }
    }
}
