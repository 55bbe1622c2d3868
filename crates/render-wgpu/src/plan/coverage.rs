//! Which pixels of a target its views have touched or cleared so far.
//!
//! The views' edges cut the target into a grid, with one bit for each cell. For a wall of views that is as small as
//! the wall, where testing each pair of views would be quadratic.

use std::ops::Range;

use super::area::Area;

#[derive(Default)]
pub(crate) struct Coverage {
    edges: [Vec<i64>; 2],
    touched: Vec<u64>,
    cleared: Vec<u64>,
}

/// What lay beneath a view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Beneath {
    /// An earlier view covers some of its pixels.
    pub(crate) is_touched: bool,
    /// All of its pixels have been replaced, by it or by earlier views.
    pub(crate) is_cleared: bool,
}

impl Coverage {
    /// Starts on a target, with the areas that will be asked about.
    pub(crate) fn reset(&mut self, areas: impl Iterator<Item = Area> + Clone) {
        for (axis, edges) in self.edges.iter_mut().enumerate() {
            edges.clear();
            edges.extend(areas.clone().flat_map(|area| [area.min[axis], area.max[axis]]));
            edges.sort_unstable();
            edges.dedup();
        }
        for bits in [&mut self.touched, &mut self.cleared] {
            bits.clear();
            bits.resize(self.edges[0].len().div_ceil(64) * self.edges[1].len(), 0);
        }
    }

    /// Draws a view over `area`.
    pub(crate) fn cover(&mut self, area: Area, replaces: bool) -> Beneath {
        let (columns, rows) = (self.cells(area, 0), self.cells(area, 1));
        let mut beneath = Beneath { is_touched: false, is_cleared: true };
        for word in columns.start / 64..columns.end.div_ceil(64) {
            let (first, end) = (columns.start.saturating_sub(word * 64), (columns.end - word * 64).min(64));
            let mask = u64::MAX >> (64 - (end - first)) << first;
            for at in rows.clone().map(|row| word * self.edges[1].len() + row) {
                beneath.is_touched |= self.touched[at] & mask != 0;
                self.touched[at] |= mask;
                self.cleared[at] |= if replaces { mask } else { 0 };
                beneath.is_cleared &= self.cleared[at] & mask == mask;
            }
        }
        beneath
    }

    fn cells(&self, area: Area, axis: usize) -> Range<usize> {
        let cell = |edge| self.edges[axis].partition_point(|&known| known < edge);
        cell(area.min[axis])..cell(area.max[axis])
    }
}

#[cfg(test)]
mod tests {
    use glam::I64Vec2;

    use super::*;

    #[test]
    fn it_agrees_with_painting_each_pixel() {
        let (mut rng, mut coverage) = (fastrand::Rng::with_seed(7), Coverage::default());
        for _ in 0..30 {
            let mut point = |x, y| I64Vec2::new(rng.i64(1..x), rng.i64(1..y));
            let areas: Vec<_> = (0..120).map(|_| Area::new(point(200, 12), point(90, 5))).collect();
            coverage.reset(areas.iter().copied());
            let mut pixels = [[(false, false); 300]; 20];
            for area in areas {
                let (replaces, mut expected) = (rng.bool(), Beneath { is_touched: false, is_cleared: true });
                for row in &mut pixels[area.min.y as usize..area.max.y as usize] {
                    for (touched, cleared) in &mut row[area.min.x as usize..area.max.x as usize] {
                        expected.is_touched |= std::mem::replace(touched, true);
                        *cleared |= replaces;
                        expected.is_cleared &= *cleared;
                    }
                }
                assert_eq!(coverage.cover(area, replaces), expected);
            }
        }
    }
}
