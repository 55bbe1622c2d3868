//! Reading a scene whose derived state is up to date.

use std::{
    ops::{Deref, Range},
    sync::{Arc, Weak},
};

use glam::{DAffine3, DMat3, DVec3, Mat3, Vec3};

use super::{Item, MeshEntry, Place, Scene, settle::tree};
use crate::{
    Billboard, Layers, Lens, MaterialId, Mesh, MeshId, NodeId, Portal, TextureId, bulge,
    frustum::{Frustum, Window},
    lens::orthonormal,
    mesh::Sphere,
};

/// A scene without pending edits; see [`Scene::settle`].
///
/// Its *revisions* are times on the scene's clock: a thing has changed if its revision is later than the one that a
/// renderer saw last. So each renderer keeps its own place, and the scene keeps no log.
#[derive(Clone, Copy)]
pub struct Settled<'a>(&'a Scene);

/// Tells one scene from another, and whether it still exists.
#[derive(Clone, Debug)]
pub struct SceneKey(Weak<()>);

impl SceneKey {
    /// Whether this is the key of `scene`.
    pub fn is(&self, scene: &Scene) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&scene.identity)
    }

    /// Whether the scene has not been dropped.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// Which [worlds](crate::Node::is_world) to look in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Worlds {
    /// All of the scene.
    All,
    /// What is in no world.
    Shared,
    /// The world of this root, and what is in no world.
    One(NodeId),
}

impl From<Option<NodeId>> for Worlds {
    /// The meaning of [`Viewport::world`](crate::Viewport::world).
    fn from(root: Option<NodeId>) -> Self {
        root.map_or(Self::All, Self::One)
    }
}

/// What [`Settled::cull`] looks for.
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// The camera and the part of its picture that matters; `None` finds items anywhere.
    pub sight: Option<(&'a Lens, Window)>,
    /// The layers to find.
    pub layers: Layers,
    /// The worlds to look in.
    pub worlds: Worlds,
}

/// What a query passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The items in the query's worlds.
    pub items: u32,
    /// Those that its layers dropped. One that is also out of sight may or may not be counted.
    pub layer_filtered: u32,
}

impl Deref for Settled<'_> {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        self.0
    }
}

impl<'a> Settled<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self(scene)
    }

    /// The scene, for as long as it is lent.
    pub fn scene(self) -> &'a Scene {
        self.0
    }

    /// Calls `found` with each item that the query may see, in no particular order.
    /// The cost follows the number found, not the size of the scene.
    pub fn cull(self, query: Query<'_>, mut found: impl FnMut(&'a Item)) -> Counts {
        let (scene, mut counts) = (self.0, Counts::default());
        let mut slots = [0; 128];
        for sized_in_pixels in [false, true] {
            let mut frustum = None;
            for world in self.world_numbers(query.worlds).into_iter().flatten() {
                let tree = tree(world, sized_in_pixels);
                if scene.index.len(tree) == 0 {
                    continue;
                }
                let frustum = frustum.get_or_insert_with(|| {
                    let seen = |(lens, window)| self.frustum(lens, window, sized_in_pixels);
                    query.sight.map_or_else(Frustum::everything, seen)
                });
                let mut waiting = 0;
                let mut collect = |slot: u32| {
                    (slots[waiting], waiting) = (slot, (waiting + 1) % slots.len());
                    if waiting == 0 {
                        self.hand_over(&slots, frustum, &mut found);
                    }
                };
                counts.items += scene.index.len(tree);
                counts.layer_filtered += scene.index.cull(tree, frustum, query.layers, &mut collect);
                self.hand_over(&slots[..waiting], frustum, &mut found);
            }
        }
        counts
    }

    /// Items that lie together in space lie far apart in memory. Reading a word of each first lets the processor wait
    /// for many of them at once, which halves the time of a large scene's frame.
    fn hand_over(self, slots: &[u32], frustum: &Frustum, found: &mut impl FnMut(&'a Item)) {
        let (items, places) = (&self.0.items, &self.0.places);
        let touch =
            |slot: usize| items[slot].node.index ^ u32::from(items[slot].visible) ^ places[slot].revision as u32;
        std::hint::black_box(slots.iter().fold(0, |all, &slot| all ^ touch(slot as usize)));
        // The index holds a moving item with slack, so its own bounds have the last word.
        let is_seen = |place: &Place| place.slack == 0.0 || place.world_bounds().is_some_and(|b| frustum.touches(b));
        slots.iter().filter(|&&slot| is_seen(&places[slot as usize])).for_each(|&slot| found(&items[slot as usize]));
    }

    /// The frustum that holds the bounds of whatever shows in `window`.
    pub(super) fn frustum(self, lens: &Lens, window: Window, sized_in_pixels: bool) -> Frustum {
        // Twice, as the lines of a billboard reach beyond what the billboard does.
        let margin = if sized_in_pixels { 2.0 * f64::from(self.pixel_reach) } else { 0.0 };
        Frustum::new(lens, window.grown(margin, lens.size_px))
    }

    pub(super) fn world_numbers(self, worlds: Worlds) -> [Range<u32>; 2] {
        let others = match worlds {
            Worlds::All => 1..self.worlds.end(),
            Worlds::Shared => 0..0,
            Worlds::One(root) => self.worlds.numbers.get(&root).map_or(0..0, |&number| number..number + 1),
        };
        [0..1, others]
    }

    /// The item of a node.
    #[inline]
    pub fn item(self, node: NodeId) -> Option<&'a Item> {
        self.slots.contains(node).then(|| &self.0.items[node.index()])
    }

    /// The translation of an item's world transform.
    #[inline]
    pub fn origin(self, item: &Item) -> DVec3 {
        self.places[item.node.index()].origin
    }

    /// The bounds of an item that [`cull`](Self::cull) found, relative to its [`origin`](Self::origin). What is sized
    /// in pixels reaches beyond them.
    #[inline]
    pub fn bounds(self, item: &Item) -> Sphere {
        self.places[item.node.index()].bounds
    }

    /// The [level of detail](Mesh::level) of `mesh`, the item's own, that `lens` draws.
    #[inline]
    pub fn level(self, item: &Item, mesh: &Mesh, lens: &Lens) -> usize {
        if mesh.lods.is_empty() {
            return 0;
        }
        let Sphere { center, radius } = self.bounds(item);
        let in_view = lens.axes.transpose() * (self.origin(item) + center.as_dvec3() - lens.eye);
        let w = lens.clip_from_view.row(3).dot(in_view.extend(1.0));
        let diameter_px = if item.billboard == Some(Billboard::Pixels) {
            let own = item.drawing.and_then(|(mesh, _)| self.meshes.get(mesh)?.bounds.sphere).unwrap_or_default();
            f64::from(2.0 * own.radius * item.scale().max_element())
        } else {
            f64::from(radius) * lens.clip_from_view.y_axis.y.abs() * f64::from(lens.size_px[1]) / w
        };
        mesh.lods.iter().take_while(|lod| w > 0.0 && diameter_px < f64::from(lod.below_px)).count()
    }

    /// About the most that a level of detail of an item's triangles lies beneath the finest one, in units of the world.
    pub fn bulge(self, item: &Item, level: usize) -> f32 {
        let bulge = || {
            let MeshEntry { mesh, bounds, .. } = self.meshes.get(item.drawing?.0)?;
            let (known, radius) = (bounds.bulges.get(level.checked_sub(1)?)?, bounds.sphere?.radius);
            let scale = if item.is_skinned { Vec3::splat(self.bounds(item).radius / radius) } else { item.scale() };
            Some((*known.get_or_init(|| bulge::measure(mesh, mesh.level(level), radius)) * scale).length())
        };
        bulge().filter(|bulge| bulge.is_finite()).unwrap_or(0.0)
    }

    /// The matrix that takes an item's posed vertices to the world, less its origin, as `lens` sees it.
    #[inline]
    pub fn linear(self, item: &Item, lens: &Lens) -> Mat3 {
        match item.billboard {
            _ if item.is_skinned => Mat3::IDENTITY,
            None => item.linear,
            Some(billboard) => self.billboard_axes(item, billboard, lens) * Mat3::from_diagonal(item.scale()),
        }
    }

    fn billboard_axes(self, item: &Item, billboard: Billboard, lens: &Lens) -> Mat3 {
        let axes = lens.axes.as_mat3();
        match billboard {
            Billboard::Facing => axes,
            Billboard::Upright => {
                let level = |axis: Vec3| axis.with_y(0.0).try_normalize();
                let back = level(axes.z_axis).or_else(|| level(-axes.y_axis)).unwrap_or(Vec3::Z);
                Mat3::from_cols(Vec3::Y.cross(back), Vec3::Y, back)
            }
            Billboard::Pixels => {
                let in_view = lens.axes.transpose() * (self.origin(item) - lens.eye);
                let (clip, [width, height]) = (&lens.clip_from_view, lens.size_px.map(f64::from));
                let span = 2.0 * clip.row(3).dot(in_view.extend(1.0));
                let (x, y) = (span / (clip.x_axis.x * width), span / (clip.y_axis.y * height));
                axes * Mat3::from_diagonal(DVec3::new(x, y, y.abs()).as_vec3())
            }
        }
    }

    /// The lens that sees what `lens` sees in the item's mirror or portal. `None` from behind, or without an exit.
    pub fn through_portal(self, item: &Item, lens: &Lens) -> Option<Lens> {
        let frame = |node: NodeId| {
            // The node's own Z is no normal of its XY plane once it is sheared or flattened, and only tells the front.
            let DAffine3 { matrix3: DMat3 { x_axis, y_axis, z_axis }, translation } = self.world_transform(node)?;
            let normal = x_axis.cross(y_axis);
            let front = if normal.dot(z_axis) < 0.0 { -normal } else { normal };
            Some(DAffine3::from_mat3_translation(orthonormal(DMat3::from_cols(x_axis, y_axis, front))?, translation))
        };
        let entry = frame(item.node)?;
        let (exit, turn) = match self.node(item.node)?.portal? {
            Portal::Mirror => (entry, DVec3::new(1.0, 1.0, -1.0)),
            Portal::To(exit) => (frame(exit)?, DVec3::new(-1.0, 1.0, -1.0)),
        };
        let motion = exit * DAffine3::from_mat3(DMat3::from_diagonal(turn)) * entry.inverse();
        lens.carried(motion, exit.translation, exit.matrix3.z_axis)
    }

    /// The number of nodes that are not drawn because their world transform is not finite.
    pub fn non_finite(self) -> u32 {
        self.0.non_finite
    }

    /// This scene's key.
    pub fn key(self) -> SceneKey {
        SceneKey(Arc::downgrade(&self.identity))
    }

    /// When an item last moved, or changed its settings, its mesh or its pose.
    #[inline]
    pub fn item_revision(self, item: &Item) -> u64 {
        self.places[item.node.index()].revision
    }

    /// When a mesh last changed; `None` once it is removed.
    #[inline]
    pub fn mesh_revision(self, id: MeshId) -> Option<u64> {
        self.meshes.get(id).map(|entry| entry.revision)
    }

    /// When a material last changed; `None` once it is removed.
    #[inline]
    pub fn material_revision(self, id: MaterialId) -> Option<u64> {
        self.materials.get(id).map(|entry| entry.revision)
    }

    /// When a texture last changed; `None` once it is removed.
    pub fn texture_revision(self, id: TextureId) -> Option<u64> {
        self.textures.get(id).map(|entry| entry.revision)
    }

    /// When anything that is drawn last changed.
    pub fn items_revision(self) -> u64 {
        self.revisions.items
    }

    /// When a mesh, a material or a texture was last changed or removed.
    pub fn assets_revision(self) -> u64 {
        self.revisions.assets
    }

    /// When a light last changed.
    pub fn lights_revision(self) -> u64 {
        self.revisions.lights
    }

    /// When something was last removed that a renderer may hold GPU memory for.
    pub fn removals_revision(self) -> u64 {
        self.revisions.removals
    }
}
