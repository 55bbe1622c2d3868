//! Walking a tree of the index along a ray, from front to back.

use glam::{DVec3, Vec4};

use super::{CAPACITY, Cell, Forest, Leaf, NONE};
use crate::{Layers, Ray};

/// The error of an `f32` sphere, relative to the size of its numbers, with room to spare.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

struct Walk<F> {
    /// Its `far` shrinks as things are found.
    ray: Ray,
    inverse_direction: DVec3,
    mask: u64,
    found: F,
}

impl Forest {
    /// Calls `found` with each key of a tree that is on a layer of `mask` and whose sphere the ray may touch, and with
    /// a distance before which it does not. Nearer keys tend to come first; `found` returns how far to go on looking.
    pub(crate) fn along(&self, tree: u32, ray: Ray, mask: Layers, found: impl FnMut(u32, f64) -> f64) {
        // A huge factor in place of an infinite one keeps 0 times it from being NaN.
        let inverse_direction = ray.direction.recip().clamp(DVec3::splat(-1e100), DVec3::splat(1e100));
        if let Some(root) = self.root(tree).filter(|_| ray.origin.is_finite() && ray.direction.is_normalized()) {
            Walk { ray, inverse_direction, mask: mask.0, found }.visit(self, root);
        }
    }
}

impl<F: FnMut(u32, f64) -> f64> Walk<F> {
    fn visit(&mut self, forest: &Forest, cell: u32) {
        let cell = &forest.cells[cell as usize];
        if let Some(leaf) = forest.leaves.get(cell.leaf as usize) {
            return self.visit_leaf(cell, leaf);
        }
        let mut met = Met::<8>::new();
        for &child in cell.children.iter().filter(|&&child| child != NONE) {
            self.entry(&forest.cells[child as usize]).inspect(|&entry| met.push(entry, child));
        }
        for &(entry, child) in met.sorted() {
            if entry <= self.ray.far {
                self.visit(forest, child);
            }
        }
    }

    /// Where the ray enters the box that holds all of a cell's spheres.
    fn entry(&self, cell: &Cell) -> Option<f64> {
        let (center, half) =
            (cell.center.as_dvec3() - self.ray.origin, f64::from(cell.half + cell.reach + slack(cell)));
        let (low, high) = ((center - half) * self.inverse_direction, (center + half) * self.inverse_direction);
        let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
        (cell.layers & self.mask != 0 && entry.max(self.ray.near) <= exit.min(self.ray.far)).then_some(entry)
    }

    fn visit_leaf(&mut self, cell: &Cell, leaf: &Leaf) {
        // Starting beside the cell keeps `f32` exact enough, however far the ray has come.
        let travelled = (cell.center.as_dvec3() - self.ray.origin).dot(self.ray.direction);
        let (start, direction) = (self.ray.at(travelled).as_vec3(), self.ray.direction.as_vec3());
        let (slack, mut met) = (slack(cell), Met::<CAPACITY>::new());
        for (group, columns) in leaf.spheres[..cell.count.div_ceil(4) as usize].iter().enumerate() {
            let [x, y, z, radius] = columns.map(Vec4::from_array);
            let (x, y, z, radius) = (x - start.x, y - start.y, z - start.z, radius + slack);
            let ahead = x * direction.x + y * direction.y + z * direction.z;
            let aside = |offset: Vec4, along: f32| (offset - ahead * along) * (offset - ahead * along);
            let aside = aside(x, direction.x) + aside(y, direction.y) + aside(z, direction.z);
            let mut lanes = aside.cmple(radius * radius).bitmask();
            while lanes != 0 {
                let at = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let (lane, middle, radius) = (4 * group + at, travelled + f64::from(ahead[at]), f64::from(radius[at]));
                if lane < cell.count as usize && leaf.layers[lane] & self.mask != 0 && middle + radius >= self.ray.near
                {
                    met.push(middle - radius, leaf.keys[lane]);
                }
            }
        }
        for &(entry, key) in met.sorted() {
            if entry <= self.ray.far {
                self.ray.far = self.ray.far.min((self.found)(key, entry));
            }
        }
    }
}

fn slack(cell: &Cell) -> f32 {
    (cell.center.abs().max_element() + cell.half + cell.reach) * ROUNDING
}

/// Up to `N` cells or keys, each with the distance at which the ray meets it.
struct Met<const N: usize>([(f64, u32); N], usize);

impl<const N: usize> Met<N> {
    fn new() -> Self {
        Self([(0.0, 0); N], 0)
    }

    fn push(&mut self, distance: f64, what: u32) {
        self.0[self.1] = (distance, what);
        self.1 += 1;
    }

    fn sorted(&mut self) -> &[(f64, u32)] {
        let met = &mut self.0[..self.1];
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        met
    }
}
