//! The scene: what users put in, and what is derived from it.
//!
//! Edits only mark nodes. [`Scene::settle`] then brings world transforms, bounds and the spatial index up to date for
//! the marked subtrees, and hands out the read-only [`Settled`] that renderers draw from. No step visits every node.

mod assets;
mod bounds;
mod hierarchy;
mod lights;
mod nodes;
mod pick;
mod pose;
mod settle;
mod settled;
mod shape;

use std::{
    collections::{BTreeSet, HashMap},
    fmt,
    sync::Arc,
};

pub(crate) use self::shape::Sight;
use self::{
    assets::{MeshEntry, Revised},
    hierarchy::Hierarchy,
    settle::{Pending, Place},
};
pub use self::{
    bounds::Bounds,
    lights::PlacedLight,
    pose::Pose,
    settle::Item,
    settled::{Counts, Query, SceneKey, Settled, Worlds},
};
use crate::{
    Color, Environment, Layers, Material, Mesh, Node, NodeId, SceneError, Texture,
    handle::{Pool, Slots},
    octree::Forest,
};

/// Nodes, and the meshes, materials and textures that they share.
///
/// A scene holds no GPU objects, so any number of renderers can draw it. Every edit shows in the next picture; there is
/// nothing to flush. A refused edit leaves the scene as it was.
///
/// ```
/// # use manyview_scene::*;
/// let mut scene = Scene::new();
/// let (cube, red) = (scene.add_mesh(Mesh::cube())?, scene.add_material(Material::lit([1.0, 0.0, 0.0]))?);
/// let truck = scene.add(Node::mesh(cube, red).at([4.0, 0.0, 0.0]))?;
/// let load = scene.add(Node::mesh(cube, red).child_of(truck).at([0.0, 1.0, 0.0]))?;
///
/// let vehicles = scene.layer("vehicles")?;
/// scene.edit(truck, |node| node.layers = Some(vehicles))?;
/// assert_eq!(scene.world_transform(load).unwrap().translation.to_array(), [4.0, 1.0, 0.0]);
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Default)]
pub struct Scene {
    identity: Arc<()>,
    /// The names of the layers after `"default"`.
    layer_names: Vec<String>,
    meshes: Pool<Mesh, MeshEntry>,
    materials: Pool<Material, Revised<Material>>,
    textures: Pool<Texture, Revised<Texture>>,
    ambient: [f32; 3],
    environment: Option<Environment>,

    // The columns of the nodes, indexed by slot.
    slots: Slots<Node>,
    nodes: Vec<Node>,
    hierarchy: Hierarchy,
    places: Vec<Place>,
    items: Vec<Item>,
    /// Each node's position among its mesh's users.
    user_positions: Vec<u32>,

    pending: Pending,
    index: Forest,
    worlds: WorldTable,
    /// For each joint's slot, the skinned nodes that follow it.
    followers: HashMap<u32, BTreeSet<u32>>,
    non_finite: u32,
    /// At least as far as any item reaches beyond its bounds, in pixels.
    pixel_reach: f32,
    /// While there are none, a pick stops at the first thing that hides the rest.
    materials_without_depth_test: u32,
    revisions: Revisions,
}

/// When things last changed. Each edit takes a later time from `clock`, so the latest of several times tells whether
/// any of them changed.
#[derive(Default)]
struct Revisions {
    clock: u64,
    /// Of anything that is drawn.
    items: u64,
    /// Of any mesh, material or texture.
    assets: u64,
    lights: u64,
    /// Of the removal of a mesh, a material, a texture, a deformed node or a world.
    removals: u64,
}

impl Revisions {
    #[inline]
    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// The time of a change to a mesh, a material or a texture.
    fn asset_changed(&mut self) -> u64 {
        self.assets = self.tick();
        self.items = self.assets;
        self.assets
    }
}

/// Numbers the worlds from 1; 0 is for what is in none.
#[derive(Default)]
struct WorldTable {
    numbers: HashMap<NodeId, u32>,
    free: Vec<u32>,
    /// The world, serial and slot of each light that is on.
    lights: BTreeSet<(u32, u32, u32)>,
}

impl WorldTable {
    /// One more than the highest number.
    fn end(&self) -> u32 {
        (self.numbers.len() + self.free.len()) as u32 + 1
    }
}

impl Scene {
    /// An empty scene, without any light.
    pub fn new() -> Self {
        Self::default()
    }

    /// The layer of this name, which is added if it is new. There can be 64.
    pub fn layer(&mut self, name: &str) -> Result<Layers, SceneError> {
        if let Some(layer) = self.find_layer(name) {
            return Ok(layer);
        }
        if self.layer_names.len() == 63 {
            return Err(SceneError::TooManyLayers(name.into()));
        }
        self.layer_names.push(name.into());
        Ok(Layers(1 << self.layer_names.len()))
    }

    /// The layer of this name, if there is one.
    pub fn find_layer(&self, name: &str) -> Option<Layers> {
        self.layers().find_map(|(known, layer)| (known == name).then_some(layer))
    }

    /// The named layers, starting with `"default"`.
    pub fn layers(&self) -> impl Iterator<Item = (&str, Layers)> {
        let names = std::iter::once("default").chain(self.layer_names.iter().map(String::as_str));
        names.enumerate().map(|(bit, name)| (name, Layers(1 << bit)))
    }

    /// The share of its base colour that a lit surface shows without any other light.
    pub fn ambient(&self) -> Color {
        self.ambient.into()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("nodes", &self.len()).finish_non_exhaustive()
    }
}
