//! The spatial index: a forest of loose octrees over bounding spheres.
//!
//! A sphere's centre alone decides its leaf, and each cell knows the largest radius below it. So a move within the
//! leaf's cube is a single store, and the tree's quality does not depend on the order of edits. A refitted bounding
//! volume hierarchy culls a little tighter, but decays as things move and has to be rebuilt.

mod ray;

use glam::Vec3;

use crate::{Layers, frustum::Frustum, mesh::Sphere};

const NONE: u32 = u32::MAX;
/// Marks a parent link that names a tree rather than a cell.
const TREE: u32 = 1 << 31;
/// The spheres in a leaf: one `u64` has a bit for each.
const CAPACITY: usize = 64;
/// A subtree with this few spheres becomes one leaf again.
const SPARSE: u32 = 16;

/// What a move reads lies together at the start.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Cell {
    center: Vec3,
    half: f32,
    /// At least the largest radius below.
    reach: f32,
    /// `NONE` in an inner cell.
    leaf: u32,
    count: u32,
    parent: u32,
    /// At least the layers of everything below.
    layers: u64,
    children: [u32; 8],
}

impl Cell {
    #[inline]
    fn holds(&self, point: Vec3) -> bool {
        (point - self.center).abs().cmple(Vec3::splat(self.half)).all()
    }

    /// Whether halving would be lost in rounding. The children of such a cell all have its own cube.
    fn is_atom(&self) -> bool {
        self.half <= (self.center.abs().max_element() / 262_144.0).max(1.0 / 4096.0)
    }

    fn octant(&self, point: Vec3) -> usize {
        point.cmpge(self.center).bitmask() as usize
    }
}

#[repr(align(64))]
struct Leaf {
    /// Four spheres to a cache line, as columns of x, y, z and radius.
    spheres: [[[f32; 4]; 4]; CAPACITY / 4],
    layers: [u64; CAPACITY],
    keys: [u32; CAPACITY],
}

#[derive(Clone, Copy)]
struct Entry {
    key: u32,
    sphere: Sphere,
    layers: u64,
}

impl Leaf {
    fn get(&self, lane: usize) -> Entry {
        let [x, y, z, radius] = self.spheres[lane / 4].map(|column| column[lane % 4]);
        Entry { key: self.keys[lane], sphere: Sphere { center: Vec3::new(x, y, z), radius }, layers: self.layers[lane] }
    }

    #[inline]
    fn set_sphere(&mut self, lane: usize, sphere: Sphere) {
        let ([x, y, z, radius], lane) = (&mut self.spheres[lane / 4], lane % 4);
        (x[lane], y[lane], z[lane], radius[lane]) = (sphere.center.x, sphere.center.y, sphere.center.z, sphere.radius);
    }
}

/// Spheres under small integer keys, each in one of many trees.
#[derive(Default)]
pub(crate) struct Forest {
    roots: Vec<u32>,
    cells: Vec<Cell>,
    leaves: Vec<Leaf>,
    free_cells: Vec<u32>,
    free_leaves: Vec<u32>,
    /// For each key, `cell * CAPACITY + lane`.
    homes: Vec<u32>,
}

impl Forest {
    /// The largest coordinate or radius that the index takes.
    pub(crate) const LIMIT: f32 = 1e18;

    /// The number of spheres in a tree.
    pub(crate) fn len(&self, tree: u32) -> u32 {
        self.root(tree).map_or(0, |root| self.cells[root as usize].count)
    }

    /// Adds a key that is in no tree.
    pub(crate) fn insert(&mut self, tree: u32, key: u32, sphere: Sphere, layers: Layers) {
        if self.homes.len() <= key as usize {
            self.homes.resize(key as usize + 1, NONE);
        }
        let root = self.root_around(tree, sphere.center);
        self.insert_below(root, Entry { key, sphere, layers: layers.0 });
    }

    /// The layers of a key that is in a tree.
    #[inline]
    pub(crate) fn layers(&self, key: u32) -> Layers {
        let (cell, lane) = self.home(key);
        Layers(self.leaves[self.cells[cell as usize].leaf as usize].layers[lane])
    }

    /// Changes the sphere of a key that is in a tree.
    #[inline(always)]
    pub(crate) fn update(&mut self, key: u32, sphere: Sphere) {
        let (cell, lane) = self.home(key);
        let cell = &self.cells[cell as usize];
        if cell.holds(sphere.center) && sphere.radius <= cell.reach {
            self.leaves[cell.leaf as usize].set_sphere(lane, sphere);
        } else {
            self.relocate(key, sphere);
        }
    }

    #[cold]
    fn relocate(&mut self, key: u32, sphere: Sphere) {
        let (tree, layers) = self.remove(key);
        self.insert(tree, key, sphere, layers);
    }

    /// Takes out a key that is in a tree, and returns that tree and the key's layers.
    pub(crate) fn remove(&mut self, key: u32) -> (u32, Layers) {
        let (home, lane) = self.home(key);
        let Cell { leaf, count, .. } = self.cells[home as usize];
        let (removed, last) = (self.leaves[leaf as usize].layers[lane], count as usize - 1);
        self.store(home, lane, self.leaves[leaf as usize].get(last));

        let (mut link, mut sparse) = (home, home);
        while link & TREE == 0 {
            let cell = &mut self.cells[link as usize];
            cell.count -= 1;
            if cell.count <= SPARSE {
                sparse = link;
            }
            link = cell.parent;
        }
        if sparse != home || last == 0 {
            self.merge(sparse);
        }
        (link & !TREE, Layers(removed))
    }

    /// Calls `found` with each key of a tree that is on a layer of `mask` and may be in the frustum.
    /// Returns the number of keys that the mask dropped.
    pub(crate) fn cull(&self, tree: u32, frustum: &Frustum, mask: Layers, found: &mut impl FnMut(u32)) -> u32 {
        self.root(tree).map_or(0, |root| self.cull_cell(root, frustum, mask.0, found))
    }

    fn cull_cell(&self, cell: u32, frustum: &Frustum, mask: u64, found: &mut impl FnMut(u32)) -> u32 {
        let cell = &self.cells[cell as usize];
        if cell.layers & mask == 0 {
            return cell.count;
        }
        if !frustum.touches_cube(cell.center, cell.half, cell.reach) {
            return 0;
        }
        let Some(leaf) = self.leaves.get(cell.leaf as usize) else {
            let children = cell.children.iter().filter(|&&child| child != NONE);
            return children.map(|&child| self.cull_cell(child, frustum, mask, found)).sum();
        };
        let groups = leaf.spheres[..cell.count.div_ceil(4) as usize].iter().enumerate();
        let mut lanes = groups.fold(0, |lanes, (at, group)| lanes | u64::from(frustum.touches_four(group)) << (4 * at));
        lanes &= u64::MAX >> (64 - cell.count);
        let mut filtered = 0;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            if leaf.layers[lane] & mask == 0 {
                filtered += 1;
            } else {
                found(leaf.keys[lane]);
            }
        }
        filtered
    }

    fn root(&self, tree: u32) -> Option<u32> {
        self.roots.get(tree as usize).copied().filter(|&root| root != NONE)
    }

    #[inline]
    fn home(&self, key: u32) -> (u32, usize) {
        let home = self.homes[key as usize];
        (home / CAPACITY as u32, home as usize % CAPACITY)
    }

    /// The tree's root, made or doubled until it holds `point`.
    fn root_around(&mut self, tree: u32, point: Vec3) -> u32 {
        if self.roots.len() <= tree as usize {
            self.roots.resize(tree as usize + 1, NONE);
        }
        let mut root = self.root(tree).unwrap_or_else(|| {
            // A power of two that the centre is a multiple of keeps the centres of all other cells exact.
            let half = (point.abs().max_element() / 4096.0).max(8.0).log2().ceil().exp2();
            self.new_leaf(((point / (2.0 * half)).floor() * 2.0 + 1.0) * half, half, TREE | tree)
        });
        while !self.cells[root as usize].holds(point) {
            let old = self.cells[root as usize];
            let center = old.center + (point - old.center).signum() * old.half;
            let mut grown = Cell { center, half: old.half * 2.0, leaf: NONE, children: [NONE; 8], ..old };
            grown.children[grown.octant(old.center)] = root;
            let grown = self.new_cell(grown);
            self.cells[root as usize].parent = grown;
            root = grown;
        }
        self.roots[tree as usize] = root;
        root
    }

    fn insert_below(&mut self, mut at: u32, entry: Entry) {
        loop {
            let cell = &mut self.cells[at as usize];
            if cell.leaf != NONE && cell.count as usize == CAPACITY {
                self.split(at);
                continue;
            }
            cell.count += 1;
            cell.reach = cell.reach.max(entry.sphere.radius);
            cell.layers |= entry.layers;
            if cell.leaf != NONE {
                let lane = cell.count as usize - 1;
                return self.store(at, lane, entry);
            }
            at = self.child_for(at, entry.sphere.center);
        }
    }

    /// The child of an inner cell that `point` belongs in, made if it is missing.
    fn child_for(&mut self, parent: u32, point: Vec3) -> u32 {
        let cell = &self.cells[parent as usize];
        let count = |octant: &usize| self.cells.get(cell.children[*octant] as usize).map_or(0, |child| child.count);
        let (octant, center, half) = if cell.is_atom() {
            ((0..8).min_by_key(count).unwrap_or(0), cell.center, cell.half)
        } else {
            let step = Vec3::splat(cell.half / 2.0);
            (cell.octant(point), cell.center + Vec3::select(point.cmpge(cell.center), step, -step), step.x)
        };
        if cell.children[octant] == NONE {
            self.cells[parent as usize].children[octant] = self.new_leaf(center, half, parent);
        }
        self.cells[parent as usize].children[octant]
    }

    fn split(&mut self, at: u32) {
        let leaf = std::mem::replace(&mut self.cells[at as usize].leaf, NONE);
        for lane in 0..CAPACITY {
            let entry = self.leaves[leaf as usize].get(lane);
            let child = self.child_for(at, entry.sphere.center);
            self.insert_below(child, entry);
        }
        self.free_leaves.push(leaf);
    }

    /// Replaces a sparse subtree by one leaf with exact reach and layers, or by nothing if it is empty.
    fn merge(&mut self, at: u32) {
        let Cell { center, half, parent, count, .. } = self.cells[at as usize];
        let merged = if count == 0 { NONE } else { self.new_leaf(center, half, parent) };
        self.drain_into(at, merged);
        let links = match parent & TREE {
            0 => &mut self.cells[parent as usize].children[..],
            _ => std::slice::from_mut(&mut self.roots[(parent & !TREE) as usize]),
        };
        links.iter_mut().filter(|link| **link == at).for_each(|link| *link = merged);
    }

    fn drain_into(&mut self, from: u32, to: u32) {
        let cell = self.cells[from as usize];
        if cell.leaf == NONE {
            cell.children.into_iter().filter(|&child| child != NONE).for_each(|child| self.drain_into(child, to));
        } else {
            (0..cell.count as usize).for_each(|lane| self.insert_below(to, self.leaves[cell.leaf as usize].get(lane)));
            self.free_leaves.push(cell.leaf);
        }
        self.free_cells.push(from);
    }

    fn store(&mut self, cell: u32, lane: usize, entry: Entry) {
        let leaf = &mut self.leaves[self.cells[cell as usize].leaf as usize];
        leaf.set_sphere(lane, entry.sphere);
        (leaf.layers[lane], leaf.keys[lane]) = (entry.layers, entry.key);
        self.homes[entry.key as usize] = cell * CAPACITY as u32 + lane as u32;
    }

    fn new_leaf(&mut self, center: Vec3, half: f32, parent: u32) -> u32 {
        let leaf = self.free_leaves.pop().unwrap_or_else(|| {
            self.leaves.push(Leaf { spheres: Default::default(), layers: [0; CAPACITY], keys: [0; CAPACITY] });
            self.leaves.len() as u32 - 1
        });
        self.new_cell(Cell { center, half, reach: 0.0, count: 0, layers: 0, parent, leaf, children: [NONE; 8] })
    }

    fn new_cell(&mut self, cell: Cell) -> u32 {
        let index = self.free_cells.pop().unwrap_or(self.cells.len() as u32);
        crate::handle::put(&mut self.cells, index as usize, cell);
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, Lens, Transform, frustum::Window};

    #[test]
    fn culling_equals_testing_every_sphere_after_any_edits() {
        for (seed, spread) in [0.0, 1e-4, 3.0, 200.0, 1e7, 1e17].into_iter().enumerate() {
            let mut rng = fastrand::Rng::with_seed(seed as u64);
            let point = |rng: &mut fastrand::Rng| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * spread;
            let (mut forest, mut plain) = (Forest::default(), vec![None; 1500]);
            for step in 0..12_000 {
                let key = rng.usize(..plain.len());
                let sphere = Sphere { center: point(&mut rng), radius: rng.f32().powi(8) * spread / 8.0 };
                let filling = step % 6000 < 2000;
                plain[key] = match plain[key] {
                    None if filling => {
                        let (tree, layers) = (rng.u32(..2), Layers(1 << rng.u32(..3)));
                        forest.insert(tree, key as u32, sphere, layers);
                        Some((tree, layers, sphere))
                    }
                    Some((tree, layers, old)) if filling || rng.u8(..4) == 0 => {
                        let sphere = Sphere { center: old.center.lerp(sphere.center, rng.f32().powi(4)), ..sphere };
                        forest.update(key as u32, sphere);
                        Some((tree, layers, sphere))
                    }
                    Some((tree, layers, _)) => {
                        assert_eq!(forest.remove(key as u32), (tree, layers));
                        None
                    }
                    None => None,
                };
                if step % 200 == 0 {
                    let pose = Transform::at(point(&mut rng) + Vec3::Z).looking_at(point(&mut rng), Vec3::Y);
                    let camera = Camera::default().clipping(0.1, 2.0 + spread / 2.0);
                    let projection = camera.projection.clip_from_view([4, 3], 1.0).unwrap();
                    let frustum =
                        Frustum::new(&Lens::new(pose.to_affine(), projection, [4, 3]).unwrap(), Window::WHOLE);
                    let mut found = vec![];
                    forest.cull(0, &frustum, Layers(3), &mut |key| found.push(key as usize));
                    found.sort_unstable();
                    let seen = |(tree, layers, sphere): (u32, Layers, Sphere)| {
                        tree == 0 && layers.intersects(Layers(3)) && frustum.touches(sphere)
                    };
                    let expected: Vec<_> = (0..plain.len()).filter(|&key| plain[key].is_some_and(seen)).collect();
                    assert_eq!(found, expected, "spread {spread}, step {step}");
                    assert_eq!((forest.len(0) + forest.len(1)) as usize, plain.iter().flatten().count());
                }
            }
        }
    }
}
