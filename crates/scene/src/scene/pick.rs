//! Finding what a ray meets first, and what a view shows at one place.

use super::{
    Item, Pose, Scene, Settled, Worlds,
    settle::tree,
    shape::{Shape, Sight},
};
use crate::{Hit, Layers, NodeId, Ray, Viewport, frustum::Window};

/// Distances that differ by less than this share are equal, as they would be in a depth buffer.
const TIE: f64 = 1e-6;

impl Scene {
    /// The nearest triangle that a ray meets on these layers; `world` is as in [`Viewport::world`].
    ///
    /// Back faces count only where they are drawn. Lines, points and billboards have no shape outside a view, so only
    /// [`Canvas::pick`](crate::Canvas::pick) finds them.
    pub fn cast(&mut self, mut ray: Ray, layers: Layers, world: Option<NodeId>) -> Option<Hit> {
        let (scene, mut pose, mut nearest) = (self.settle(), Pose::default(), None);
        scene.along(ray, layers, world.into(), |item, _| {
            let shape = item.billboard.is_none().then(|| Shape::new(scene, item, None, &mut pose)).flatten();
            if let Some(hit) = shape.and_then(|shape| shape.met(&ray)) {
                (ray.far, nearest) = (hit.distance, Some(hit));
            }
            ray.far
        });
        nearest
    }
}

/// What an item draws at the pointer.
struct Fragment {
    hit: Hit,
    draw_order: i16,
    tests_depth: bool,
    is_blended: bool,
    /// How near the centre of its bounds is along the camera's axis, which orders what writes no depth.
    nearness: f32,
}

impl Fragment {
    fn writes_depth(&self) -> bool {
        self.tests_depth && !self.is_blended
    }

    /// Among fragments that pass the depth test, the one with the highest rank is drawn last.
    fn rank(&self) -> impl PartialOrd {
        let nearness = if self.writes_depth() { 0.0 } else { self.nearness };
        (self.draw_order, !self.tests_depth, self.is_blended, nearness, self.hit.node.serial())
    }
}

impl<'a> Settled<'a> {
    /// What `view` shows along a line of sight when its depth buffer starts at `depth`, which it updates.
    pub(crate) fn pick(self, view: &Viewport, sight: &Sight, depth: &mut f64) -> Option<Hit> {
        let (layers, worlds) = (view.effective_layers(&self), view.world.into());
        let (low, high) = (f64::from(view.min_depth), f64::from(view.max_depth));
        let depth_at = |distance: f64| low + (high - low) * sight.depth(distance).clamp(0.0, 1.0);
        let (mut pose, mut fragments, mut hidden_beyond) = (Pose::default(), Vec::new(), f64::INFINITY);
        let mut draw = |item: &Item, entry: f64| {
            let tests_depth = item.drawing.and_then(|(_, id)| self.material(id)).is_some_and(|used| used.depth_test);
            if !(tests_depth && entry > hidden_beyond)
                && let Some(shape) = Shape::new(self, item, Some(&sight.lens), &mut pose)
                && let Some(hit) = shape.seen(sight)
                && (!tests_depth || depth_at(hit.distance) <= *depth + 1e-12)
            {
                let is_blended = shape.material.is_blended();
                let center = (self.origin(item) - sight.lens.eye).as_vec3() + self.bounds(item).center;
                let nearness = center.dot(sight.lens.axes.z_axis.as_vec3());
                let fragment = Fragment { hit, draw_order: item.draw_order, tests_depth, is_blended, nearness };
                if fragment.writes_depth() {
                    hidden_beyond = hidden_beyond.min(hit.distance + hit.distance.abs() * TIE);
                }
                fragments.push(fragment);
            }
            // What has no depth test shows from any distance.
            if self.materials_without_depth_test > 0 { f64::INFINITY } else { hidden_beyond }
        };
        self.along(sight.ray, layers, worlds, &mut draw);
        let frustum = self.frustum(&sight.lens, Window { min: sight.ndc.into(), max: sight.ndc.into() }, true);
        for world in self.world_numbers(worlds).into_iter().flatten() {
            let mut found = |slot: u32| _ = draw(&self.items[slot as usize], f64::NEG_INFINITY);
            self.index.cull(tree(world, true), &frustum, layers, &mut found);
        }

        fragments.retain(|fragment| !fragment.tests_depth || fragment.hit.distance <= hidden_beyond);
        let written = fragments.iter().filter(|fragment| fragment.writes_depth());
        *depth = written.map(|fragment| depth_at(fragment.hit.distance)).fold(*depth, f64::min);
        fragments.iter().reduce(|top, other| if other.rank() > top.rank() { other } else { top }).map(|top| top.hit)
    }

    /// Offers `found` the items that are sized in the world and that the ray may meet, each with a distance before
    /// which it does not. `found` returns how far to go on looking.
    fn along(self, mut ray: Ray, layers: Layers, worlds: Worlds, mut found: impl FnMut(&'a Item, f64) -> f64) {
        for world in self.world_numbers(worlds).into_iter().flatten() {
            self.index.along(tree(world, false), ray, layers, |slot, entry| {
                ray.far = ray.far.min(found(&self.scene().items[slot as usize], entry));
                ray.far
            });
        }
    }
}
