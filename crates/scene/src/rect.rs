//! Rectangles, and the one place where floats become whole pixels.

use glam::Vec2;

/// A rectangle in pixels or in fractions of a target, from its bottom-left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The left edge.
    pub x: f32,
    /// The bottom edge; +Y is up.
    pub y: f32,
    /// The extent to the right.
    pub width: f32,
    /// The extent upwards.
    pub height: f32,
}

impl Rect {
    /// The whole of a target, in fractions.
    pub const UNIT: Self = Self::new(0.0, 0.0, 1.0, 1.0);

    /// A rectangle from its bottom-left corner and its size.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    /// The bottom-left corner.
    pub const fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// The width and the height.
    pub const fn size(self) -> Vec2 {
        Vec2::new(self.width, self.height)
    }
}

impl From<[f32; 4]> for Rect {
    fn from([x, y, width, height]: [f32; 4]) -> Self {
        Self { x, y, width, height }
    }
}

impl From<PixelRect> for Rect {
    fn from(rect: PixelRect) -> Self {
        Self::new(rect.x as f32, rect.y as f32, rect.width as f32, rect.height as f32)
    }
}

/// A rectangle of whole pixels from a target's bottom-left corner. It may hang over the target's edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PixelRect {
    /// The leftmost column.
    pub x: i32,
    /// The lowest row; +Y is up.
    pub y: i32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl PixelRect {
    /// A rectangle from its bottom-left pixel and its size.
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// The whole of a target of this size.
    pub const fn of_size([width, height]: [u32; 2]) -> Self {
        Self::new(0, 0, width, height)
    }

    /// The width and the height.
    pub const fn size(self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// The first column past the rectangle.
    pub const fn right(self) -> i32 {
        self.x.saturating_add_unsigned(self.width)
    }

    /// The first row above the rectangle.
    pub const fn top(self) -> i32 {
        self.y.saturating_add_unsigned(self.height)
    }

    /// The number of pixels.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// The pixels that both rectangles hold, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, top) = (self.right().min(other.right()), self.top().min(other.top()));
        (x < right && y < top).then(|| Self::new(x, y, right.abs_diff(x), top.abs_diff(y)))
    }
}

/// The whole pixels of `rect`, which is in fractions of `target_size` if `normalized` and else in pixels.
///
/// Each edge is converted by itself, as `floor(position + 1/128)`, so rectangles that share an edge neither overlap nor
/// leave a gap. The 1/128 absorbs the float error in fractions such as 0.6 + 0.1. Edges saturate at the range of `i32`.
pub fn pixel_rect(rect: Rect, normalized: bool, target_size: [u32; 2]) -> PixelRect {
    let span = |start: f32, length: f32, target: u32| {
        let scale = if normalized { f64::from(target) } else { 1.0 };
        let edge = |position: f64| (position * scale + 1.0 / 128.0).floor() as i32;
        let (low, high) = (edge(start.into()), edge(f64::from(start) + f64::from(length)));
        (low, high.max(low).abs_diff(low))
    };
    let (x, width) = span(rect.x, rect.width, target_size[0]);
    let (y, height) = span(rect.y, rect.height, target_size[1]);
    PixelRect { x, y, width, height }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn worked_cases() {
        let third = 1.0 / 3.0;
        for (target, normalized, rect, (x, y, width, height)) in [
            ([1280, 721], true, [0.0, 0.0, 1.0, 0.5], (0, 0, 1280, 360)),
            ([1280, 721], true, [0.0, 0.5, 1.0, 0.5], (0, 360, 1280, 361)),
            ([101, 50], true, [0.0, 0.0, third, 1.0], (0, 0, 33, 50)),
            ([101, 50], true, [third, 0.0, third, 1.0], (33, 0, 34, 50)),
            ([101, 50], true, [2.0 * third, 0.0, third, 1.0], (67, 0, 34, 50)),
            ([1000, 10], true, [0.6, 0.0, 0.1, 1.0], (600, 0, 100, 10)),
            ([1000, 10], true, [0.7, 0.0, 0.3, 1.0], (700, 0, 300, 10)),
            ([1842, 100], false, [715.4376, 0.0, 1126.5625, 100.0], (715, 0, 1127, 100)),
            ([200, 100], false, [-50.5, 70.0, 100.0, 60.0], (-51, 70, 100, 60)),
            ([200, 100], false, [10.2, 10.0, 0.5, 20.0], (10, 10, 0, 20)),
        ] {
            assert_eq!(pixel_rect(rect.into(), normalized, target), PixelRect::new(x, y, width, height), "{rect:?}");
        }
    }

    #[test]
    fn equal_panes_tile_every_size() {
        let mut rng = fastrand::Rng::with_seed(1);
        for panes in 1..=64 {
            for size in (1..=130).chain([16_384]).chain((0..300).map(|_| rng.u32(1..16_384))) {
                let mut edge = 0;
                for pane in 0..panes {
                    let rect = Rect::new(pane as f32 / panes as f32, 0.0, 1.0 / panes as f32, 1.0);
                    let pixels = pixel_rect(rect, true, [size, 1]);
                    assert_eq!(pixels.x, edge, "pane {pane} of {panes} in {size}");
                    edge = pixels.right();
                }
                assert_eq!(edge, size as i32);
            }
        }
    }

    #[test]
    fn huge_rectangles_saturate() {
        let rect = pixel_rect(Rect::new(-1e30, 0.0, 3e30, 1.0), false, [10, 10]);
        assert_eq!(rect.intersection(PixelRect::of_size([10, 10])), Some(PixelRect::new(0, 0, 10, 1)));
    }
}
