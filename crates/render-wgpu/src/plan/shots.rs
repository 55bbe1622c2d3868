//! A *shot* is what one camera draws: the shared list, filtered by layer, culled, sorted and cut into batches.
//!
//! Views, mirrors, shadow maps and outlines all take shots. Each item gets one sort key:
//!
//! ```text
//!            needed for a right picture     only saves time                 keeps ties stable
//!           |   16 bits  |  2  |            |   18     |   16    |  24  |  |    26    |   26    |
//! opaque    | draw order |  0  |            | features | binding | mesh |  | node     | (place) |
//! others    | draw order | 1-2 | far to near (32) | age of the node (32)              | (place) |
//! ```
//!
//! Class 1 is opaque without a depth test, and class 2 is blended. No bit depends on what other views see.

use std::ops::Range;

use glam::{Mat3, Vec3};
use manyview_scene::{
    Layers, Lens, MeshId, NodeId,
    derived::{Counts, Frustum, Item, Query, Settled, Sphere, Window, Worlds},
};

use super::{
    area::Area,
    features::Features,
    list::{Look, RenderList, hash},
    uniforms::Instance,
};

/// The instances in one vertex buffer, which stays under the least `max_buffer_size` of any device.
pub(crate) const INSTANCES_PER_BUFFER: u32 = 1 << 21;
const PLACE_BITS: u32 = 26;

/// Vertices and indices on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GeometryKey {
    pub(crate) mesh: MeshId,
    pub(crate) level: u8,
    pub(crate) posed_by: Option<NodeId>,
}

/// All that the instances of a batch have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Draw {
    pub(crate) features: Features,
    pub(crate) binding: u32,
    pub(crate) geometry: GeometryKey,
    /// Of the geometry.
    pub(crate) revision: u64,
    pub(crate) portal: Option<NodeId>,
}

/// One instanced draw call.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub(crate) draw: Draw,
    pub(crate) instances: Range<u32>,
    /// The shot that its portal shows.
    pub(crate) portal_shot: Option<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Shot {
    pub(crate) lens: Lens,
    pub(crate) batches: Range<usize>,
    /// The features that any of its batches has.
    pub(crate) features: Features,
    pub(crate) drawn: u32,
    pub(crate) counts: Counts,
    /// For a view or a portal: the pixels of the view's own picture that it is needed for.
    pub(crate) area: Area,
    /// For casters: changes whenever their picture would.
    pub(crate) signature: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Picture,
    /// The shapes of the items that are also on these layers.
    Silhouette(Layers),
    Casters,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) lens: &'a Lens,
    pub(crate) window: Window,
    pub(crate) layers: Layers,
    pub(crate) worlds: Worlds,
    pub(crate) purpose: Purpose,
    /// A part of the picture that a later view replaces.
    pub(crate) hidden: Option<Window>,
    /// An item that misses one of these casts no shadow that is seen.
    pub(crate) within: &'a [Frustum],
    /// The portal that the shot looks out of.
    pub(crate) skipped: Option<NodeId>,
}

impl<'a> Request<'a> {
    pub(crate) fn new(lens: &'a Lens, layers: Layers, worlds: Worlds, purpose: Purpose) -> Self {
        Self { lens, window: Window::WHOLE, layers, worlds, purpose, hidden: None, within: &[], skipped: None }
    }
}

/// All shots of a call.
#[derive(Default)]
pub(crate) struct Shots {
    pub(crate) shots: Vec<Shot>,
    pub(crate) batches: Vec<Batch>,
    pub(crate) instances: Vec<Instance>,
    keys: Vec<u128>,
    found: Vec<(Draw, Instance)>,
}

impl Shots {
    pub(crate) fn clear(&mut self) {
        self.shots.clear();
        self.batches.clear();
        self.instances.clear();
    }

    /// Takes a shot, and returns its place in `shots`.
    pub(crate) fn take(&mut self, scene: Settled<'_>, list: &mut RenderList, request: Request<'_>) -> u32 {
        let Request { lens, window, layers, worlds, purpose, .. } = request;
        let hidden = request.hidden.map(|window| Frustum::new(lens, window));
        let back = lens.axes.z_axis.as_vec3();
        let mut signature = 0u64;
        self.keys.clear();
        self.found.clear();

        let counts = scene.cull(Query { sight: Some((lens, window)), layers, worlds }, |item| {
            let Some((mut draw, look)) = draw_of(scene, list, item, &request) else { return };
            let (origin, bounds) = (scene.origin(item), scene.bounds(item));
            let has_bounds = item.billboard.is_none() && !draw.features.contains(Features::WIDE);
            let in_world = || Sphere { center: origin.as_vec3() + bounds.center, ..bounds };
            let is_hidden = || hidden.as_ref().is_some_and(|hidden| hidden.surrounds(in_world()));
            if has_bounds && (is_hidden() || request.within.iter().any(|frustum| !frustum.touches(in_world()))) {
                return;
            }
            let (linear, offset) = (scene.linear(item, lens), (origin - lens.eye).as_vec3());
            let mirrored = if item.billboard.is_some() { linear.determinant() < 0.0 } else { item.is_mirrored };
            draw.features |= Features::MIRRORED.when(mirrored);
            if purpose == Purpose::Casters {
                signature = signature.wrapping_add(hash((scene.item_revision(item), look.revision)));
            }
            let is_coarse = draw.features.contains(Features::COARSE);
            let lift = if is_coarse { scene.bulge(item, draw.geometry.level.into()) } else { 0.0 };
            let key = sort_key(item, &draw, &look, || (offset + bounds.center).dot(back));
            self.keys.push(key << PLACE_BITS | self.found.len() as u128);
            self.found.push((draw, instance(item, &look, linear, offset, lift)));
        });

        let first = self.batches.len();
        let features = self.batch_found();
        let (batches, drawn) = (first..self.batches.len(), self.found.len() as u32);
        self.shots.push(Shot { lens: *lens, batches, features, drawn, counts, area: Area::default(), signature });
        self.shots.len() as u32 - 1
    }

    /// Takes back the last shot.
    pub(crate) fn discard_last(&mut self) {
        if let Some(shot) = self.shots.pop() {
            self.batches.truncate(shot.batches.start);
            self.instances.truncate(self.instances.len() - shot.drawn as usize);
        }
    }

    /// Sorts what was found into batches, and returns all their features.
    fn batch_found(&mut self) -> Features {
        self.keys.sort_unstable();
        let (first, mut features) = (self.batches.len(), Features::empty());
        for key in &self.keys {
            let (draw, instance) = &self.found[*key as usize & ((1 << PLACE_BITS) - 1)];
            let at = self.instances.len() as u32;
            self.instances.push(*instance);
            match self.batches[first..].last_mut() {
                Some(batch) if batch.draw == *draw && !at.is_multiple_of(INSTANCES_PER_BUFFER) => {
                    batch.instances.end += 1;
                }
                _ => {
                    features |= draw.features;
                    self.batches.push(Batch { draw: *draw, instances: at..at + 1, portal_shot: None });
                }
            }
        }
        features
    }
}

/// Whether an item with these features casts shadows.
pub(crate) fn casts(item: &Item, features: Features) -> bool {
    let is_solid = !features.intersects(Features::WIDE | Features::BLEND | Features::NO_DEPTH_TEST);
    item.casts_shadows.unwrap_or(is_solid && features.contains(Features::LIT) && item.billboard.is_none())
}

/// How a shot draws an item, if it does.
#[inline]
fn draw_of(scene: Settled<'_>, list: &mut RenderList, item: &Item, request: &Request<'_>) -> Option<(Draw, Look)> {
    let (mesh, material) = item.drawing.filter(|_| request.skipped != Some(item.node))?;
    let (mut look, mut shape) = (list.look(scene, material)?, list.shape(scene, mesh)?);
    let mut level = 0;
    if shape.has_levels && request.purpose != Purpose::Casters {
        let mesh = scene.mesh(mesh)?;
        level = scene.level(item, mesh, request.lens);
        shape.features = Features::of_mesh(Some(mesh.level(level)).filter(|mesh| !mesh.positions.is_empty())?);
        shape.features |= Features::COARSE
            .when(level > 0 && list.has_shadows && look.features.contains(Features::LIT) && casts(item, look.features));
    }
    let mut features = look.features | shape.features | Features::PORTAL.when(item.is_portal);
    if features.contains(Features::WIDE) {
        features = features.unlit() | Features::DOUBLE_SIDED;
    }
    match request.purpose {
        Purpose::Picture => {}
        Purpose::Silhouette(layers) if !item.layers.intersects(layers) => return None,
        Purpose::Casters if !casts(item, features) => return None,
        purpose => {
            features = features.colorless() - Features::BLEND - Features::NO_DEPTH_TEST;
            features |= Features::DOUBLE_SIDED.when(purpose == Purpose::Casters);
            if !features.intersects(Features::MASK | Features::WIDE) {
                (look.binding, look.binding_hash, look.revision) = (0, 0, 0);
            }
        }
    }
    let draw = Draw {
        features,
        binding: look.binding,
        geometry: GeometryKey { mesh, level: level as u8, posed_by: item.is_deformed.then_some(item.node) },
        revision: if item.is_deformed { scene.item_revision(item) } else { shape.revision },
        portal: features.contains(Features::PORTAL).then_some(item.node),
    };
    Some((draw, look))
}

/// The key of the module's diagram, without the place. `nearness` grows towards the camera.
#[inline]
fn sort_key(item: &Item, draw: &Draw, look: &Look, nearness: impl FnOnce() -> f32) -> u128 {
    let join = |high: u128, bits: u32, low: u64| high << bits | u128::from(low & ((1 << bits) - 1));
    let order = u128::from(item.draw_order.cast_unsigned() ^ 0x8000);
    if draw.features.intersects(Features::BLEND | Features::NO_DEPTH_TEST) {
        let class = join(order, 2, 1 + u64::from(draw.features.contains(Features::BLEND)));
        // Adding zero makes -0 into +0; flipping the bits makes floats sort as integers.
        let bits = (nearness() + 0.0).to_bits();
        let depth = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
        join(join(class, 32, depth.into()), 32, item.node.serial().into()) << 20
    } else {
        let state = join(join(order << 2, Features::SORTED_BITS, draw.features.bits()), 16, look.binding_hash.into());
        let mesh = (draw.geometry.mesh.index() as u64) << 3 | u64::from(draw.geometry.level);
        join(join(state, 24, mesh), 26, item.node.index() as u64)
    }
}

#[inline]
fn instance(item: &Item, look: &Look, linear: Mat3, offset: Vec3, lift: f32) -> Instance {
    let rows = [0, 1, 2].map(|row| [linear.x_axis[row], linear.y_axis[row], linear.z_axis[row], offset[row]]);
    let Look { color, finish, emissive_layer, .. } = *look;
    Instance { rows, color, finish, id: item.object_id, lift, emissive_layer }
}
