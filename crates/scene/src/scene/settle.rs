//! Deriving world transforms, inherited settings and bounds, only where something changed.

use glam::{DAffine3, DVec3, Mat3, Vec3};

use super::{Scene, Settled};
use crate::{Billboard, Layers, MaterialId, MeshId, NodeId, Topology, handle::put, mesh::Sphere, octree::Forest};

/// A moving item's sphere in the index has room for at least this many steps, up to this many of its radii.
const SLACK_STEPS: u32 = 16;
const SLACK_RADII: f32 = 4.0;

/// The marked nodes, whose subtrees are out of date.
#[derive(Default)]
pub(super) struct Pending {
    queue: Vec<u32>,
    marked: Vec<bool>,
    /// For each slot, the last round in which it was known to have no marked ancestor.
    cleared: Vec<u32>,
    round: u32,
    /// Skinned nodes, whose bounds wait until their joints are settled.
    skinned: Vec<u32>,
}

impl Pending {
    pub(super) fn add_slot(&mut self, slot: u32) {
        if slot as usize == self.marked.len() {
            self.marked.push(false);
        }
        put(&mut self.cleared, slot as usize, self.round);
    }

    #[inline]
    pub(super) fn mark(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.marked[slot as usize], true) {
            self.queue.push(slot);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }
}

/// The part of a node's derived state that a move touches.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Place {
    /// In `f64`, so that a child keeps its exact offset from a parent that is far from the world's origin.
    pub(super) origin: DVec3,
    /// Relative to `origin`.
    pub(super) bounds: Sphere,
    pub(super) revision: u64,
    /// How much further it may travel within its sphere in the index.
    pub(super) slack: f32,
    pub(super) is_joint: bool,
    is_light: bool,
    has_skin: bool,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    /// It draws nothing.
    #[default]
    Idle,
    /// It would draw something, if its transform were finite.
    NonFinite,
    /// It is in this tree of the index.
    Indexed(u32),
}

impl Place {
    /// Whether the node is visible and finite, and has a mesh.
    #[inline]
    pub(super) fn is_indexed(&self) -> bool {
        matches!(self.state, State::Indexed(..))
    }

    /// The bounds in the world, if the index can hold them.
    #[inline]
    pub(super) fn world_bounds(&self) -> Option<Sphere> {
        let Sphere { center, radius } = self.bounds;
        let center = (self.origin + center.as_dvec3()).as_vec3();
        center.abs().extend(radius).cmple(glam::Vec4::splat(Forest::LIMIT)).all().then_some(Sphere { center, radius })
    }
}

/// A node as renderers see it, with everything inherited filled in.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
#[non_exhaustive]
pub struct Item {
    /// The node.
    pub node: NodeId,
    /// The rotation, scale and shear of its world transform.
    pub linear: Mat3,
    /// Its mesh and material.
    pub drawing: Option<(MeshId, MaterialId)>,
    /// Its layers.
    pub layers: Layers,
    /// Its value in the id output.
    pub object_id: u32,
    /// Its draw order.
    pub draw_order: i16,
    /// Whether it casts shadows; `None` leaves that to what it draws.
    pub casts_shadows: Option<bool>,
    /// How it turns towards cameras.
    pub billboard: Option<Billboard>,
    /// Whether its world transform reverses the winding of triangles.
    pub is_mirrored: bool,
    /// Whether a skin or morph targets deform its mesh; see [`Settled::pose`].
    pub is_deformed: bool,
    /// Whether its skin places its mesh, so that `linear` does not apply.
    pub is_skinned: bool,
    /// Whether it is a mirror or a portal.
    pub is_portal: bool,
    pub(super) visible: bool,
    pub(super) world: u32,
}

impl Item {
    /// What a root inherits.
    pub(super) fn new(node: NodeId) -> Self {
        Self {
            node,
            linear: Mat3::IDENTITY,
            drawing: None,
            layers: Layers::DEFAULT,
            object_id: 0,
            draw_order: 0,
            casts_shadows: None,
            billboard: None,
            is_mirrored: false,
            is_deformed: false,
            is_skinned: false,
            is_portal: false,
            visible: true,
            world: 0,
        }
    }

    /// The stretch along each of its axes.
    pub fn scale(&self) -> Vec3 {
        Vec3::new(self.linear.x_axis.length(), self.linear.y_axis.length(), self.linear.z_axis.length())
    }
}

/// The index has two trees for each world: what is sized in pixels needs a wider frustum than the rest.
pub(super) fn tree(world: u32, sized_in_pixels: bool) -> u32 {
    world * 2 + u32::from(sized_in_pixels)
}

impl Scene {
    /// Brings all that is derived from the scene up to date, and lends it out. Renderers call this themselves.
    pub fn settle(&mut self) -> Settled<'_> {
        self.pending.round = self.pending.round.wrapping_add(1);
        let mut queue = std::mem::take(&mut self.pending.queue);
        for slot in queue.drain(..) {
            if self.slots.at(slot).is_none() {
                self.pending.marked[slot as usize] = false;
            } else if self.pending.marked[slot as usize] {
                let root = self.highest_marked(slot);
                let mut next = Some(root);
                while let Some(node) = next {
                    self.derive(node);
                    next = self.hierarchy.after(node, root);
                }
            }
        }
        self.pending.queue = queue;

        let mut skinned = std::mem::take(&mut self.pending.skinned);
        skinned.sort_unstable();
        skinned.dedup();
        skinned.drain(..).for_each(|slot| self.bound(slot));
        self.pending.skinned = skinned;
        Settled::new(self)
    }

    /// The marked node nearest to the root on the way up from a marked one. No link is climbed twice in a round.
    #[inline]
    fn highest_marked(&mut self, slot: u32) -> u32 {
        let Pending { marked, cleared, round, .. } = &mut self.pending;
        let unseen = |&node: &u32| std::mem::replace(&mut cleared[node as usize], *round) != *round;
        let ancestors = self.hierarchy.lineage(slot).skip(1).take_while(unseen);
        ancestors.filter(|&node| marked[node as usize]).last().unwrap_or(slot)
    }

    /// Moves a settled item that nothing depends on at once, while its data is in the cache.
    #[inline(always)]
    pub(super) fn try_shift(&mut self, slot: u32, position: Vec3) -> bool {
        let place = &self.places[slot as usize];
        let alone = !(place.is_joint || place.is_light || place.has_skin) && self.hierarchy.first_child(slot).is_none();
        if !(alone && place.is_indexed()) {
            return false;
        }
        let origin = self.origin(slot, position);
        let place = &mut self.places[slot as usize];
        let step = (origin - std::mem::replace(&mut place.origin, origin)).as_vec3().length();
        let (slack, revision) = (place.slack - step, self.revisions.tick());
        (place.slack, place.revision, self.revisions.items) = (slack, revision, revision);
        slack > 0.0 || self.file_with_slack(slot, step)
    }

    /// Gives the index a sphere with room for more steps like the last, so that most moves need not touch it.
    #[inline(never)]
    fn file_with_slack(&mut self, slot: u32, step: f32) -> bool {
        let place = &mut self.places[slot as usize];
        let Some(Sphere { center, radius }) = place.world_bounds() else { return false };
        // The slot varies the room, so that a crowd does not come back all in one frame.
        place.slack = (step * (SLACK_STEPS + slot % SLACK_STEPS) as f32).min(SLACK_RADII * radius);
        self.index.update(slot, Sphere { center, radius: radius + 1.01 * place.slack });
        true
    }

    #[inline(always)]
    fn origin(&self, slot: u32, position: Vec3) -> DVec3 {
        match self.hierarchy.parent(slot) {
            Some(parent) => self.settled_transform(parent).transform_point3(position.as_dvec3()),
            None => position.as_dvec3(),
        }
    }

    #[inline]
    pub(super) fn settled_transform(&self, slot: u32) -> DAffine3 {
        DAffine3::from_mat3_translation(self.items[slot as usize].linear.as_dmat3(), self.places[slot as usize].origin)
    }

    /// Derives a node's state from its parent's, which is up to date.
    fn derive(&mut self, slot: u32) {
        let at = slot as usize;
        self.pending.marked[at] = false;
        let (node, old) = (&self.nodes[at], &self.items[at]);
        let parent = self.hierarchy.parent(slot).map(|parent| &self.items[parent as usize]);
        let linear = parent.map_or_else(|| node.transform.linear(), |parent| parent.linear * node.transform.linear());
        let inherited = parent.copied().unwrap_or_else(|| Item::new(old.node));
        let item = Item {
            node: old.node,
            linear,
            drawing: node.mesh.zip(node.material),
            layers: node.layers.unwrap_or(inherited.layers),
            object_id: node.object_id.unwrap_or(inherited.object_id),
            draw_order: node.draw_order.unwrap_or(inherited.draw_order),
            casts_shadows: node.casts_shadows.or(inherited.casts_shadows),
            billboard: node.billboard,
            is_mirrored: linear.determinant() < 0.0,
            is_portal: node.portal.is_some(),
            visible: node.visible && inherited.visible,
            world: if node.is_world { self.worlds.numbers[&old.node] } else { inherited.world },
            ..*old
        };
        let (shines, has_skin) = (node.light.is_some() && item.visible, node.skin.is_some());
        self.places[at].origin = self.origin(slot, node.transform.position);
        self.places[at].has_skin = has_skin;
        self.set_shining(slot, shines.then_some(item.world));
        self.items[at] = item;
        if self.places[at].is_joint {
            self.pending.skinned.extend(self.followers.get(&slot).into_iter().flatten());
        }
        if has_skin { self.pending.skinned.push(slot) } else { self.bound(slot) }
    }

    /// Lists a node among the lights of a world, or of none.
    #[inline]
    fn set_shining(&mut self, slot: u32, world: Option<u32>) {
        if std::mem::replace(&mut self.places[slot as usize].is_light, world.is_some()) || world.is_some() {
            let old = &self.items[slot as usize];
            let (before, after) = ((old.world, old.node.serial(), slot), world.map(|w| (w, old.node.serial(), slot)));
            if after != Some(before) {
                self.worlds.lights.remove(&before);
            }
            self.worlds.lights.extend(after);
            self.revisions.lights = self.revisions.tick();
        }
    }

    /// Works out a node's bounds, and files it in the index.
    fn bound(&mut self, slot: u32) {
        let at = slot as usize;
        let (node, item) = (&self.nodes[at], &self.items[at]);
        let entry = node.mesh.filter(|_| item.visible).and_then(|mesh| self.meshes.get(mesh));
        let Some((entry, rest)) = entry.and_then(|entry| Some((entry, entry.bounds.sphere?))) else {
            return self.file(slot, State::Idle);
        };
        let swell: f32 = entry.bounds.morphs.iter().zip(&node.morph_weights).map(|(m, w)| m * w.abs()).sum();
        let is_skinned = node.skin.is_some() && !entry.bounds.joints.is_empty();
        let is_deformed = is_skinned || !(entry.bounds.morphs.is_empty() || node.morph_weights.is_empty());
        let local = Sphere { radius: rest.radius + swell, ..rest };
        let mut bounds = if is_skinned {
            self.skinned_bounds(slot, &entry.bounds, local, swell)
        } else {
            local.transformed(&item.linear)
        };
        if let Some(billboard) = item.billboard {
            let radius = (local.center.length() + local.radius) * item.scale().max_element();
            // Multiplying by 0 keeps a NaN, which the index must see.
            bounds = Sphere { center: bounds.center * 0.0, radius };
            if billboard == Billboard::Pixels && radius.is_finite() {
                self.pixel_reach = self.pixel_reach.max(std::mem::take(&mut bounds.radius));
            }
        }
        let sized_in_pixels = item.billboard == Some(Billboard::Pixels) || entry.mesh.topology != Topology::Triangles;
        let state = State::Indexed(tree(item.world, sized_in_pixels));
        if item.is_deformed && !is_deformed {
            self.note_removal();
        }
        (self.items[at].is_deformed, self.items[at].is_skinned) = (is_deformed, is_skinned);
        self.places[at].bounds = bounds;
        self.file(slot, state);
    }

    /// Takes a node that is about to be removed out of all that is derived.
    pub(super) fn withdraw(&mut self, id: NodeId) {
        self.file(id.index, State::Idle);
        self.set_shining(id.index, None);
        if self.items[id.index()].is_deformed {
            self.note_removal();
        }
        self.followers.get(&id.index).into_iter().flatten().for_each(|&follower| self.pending.mark(follower));
    }

    fn file(&mut self, slot: u32, wanted: State) {
        let place = &mut self.places[slot as usize];
        place.slack = 0.0;
        let bounds = place.world_bounds();
        let new = if wanted != State::Idle && bounds.is_none() { State::NonFinite } else { wanted };
        let old = std::mem::replace(&mut place.state, new);
        if (old, new) == (State::Idle, State::Idle) {
            return;
        }
        place.revision = self.revisions.tick();
        self.revisions.items = place.revision;
        self.non_finite = self.non_finite + u32::from(new == State::NonFinite) - u32::from(old == State::NonFinite);
        let layers = self.items[slot as usize].layers;
        let stays = old == new && matches!(old, State::Indexed(..)) && self.index.layers(slot) == layers;
        if matches!(old, State::Indexed(..)) && !stays {
            self.index.remove(slot);
        }
        match (new, bounds) {
            (State::Indexed(..), Some(bounds)) if stays => self.index.update(slot, bounds),
            (State::Indexed(tree), Some(bounds)) => self.index.insert(tree, slot, bounds, layers),
            _ => {}
        }
    }
}
