//! The GPU copies of one scene's data. They are a cache: made when a view first needs them, and made again when their
//! revision changes.

pub(crate) mod environment;
pub(crate) mod geometry;
pub(crate) mod lighting;
pub(crate) mod mipmaps;
pub(crate) mod textures;
pub(crate) mod vertices;

use manyview_scene::derived::{SceneKey, Settled};
use wgpu::TextureView;

use self::{geometry::Geometry, lighting::Lighting, textures::Textures};
use crate::{
    device::{Context, TextureShape},
    plan::list::RenderList,
};

pub(crate) struct Store {
    pub(crate) key: SceneKey,
    pub(crate) list: RenderList,
    pub(crate) geometry: Geometry,
    pub(crate) textures: Textures,
    pub(crate) lighting: Lighting,
    removals_seen: u64,
}

impl Store {
    pub(crate) fn new(key: SceneKey) -> Self {
        let (list, geometry, textures, lighting) = Default::default();
        Self { key, list, geometry, textures, lighting, removals_seen: 0 }
    }

    /// Frees what the scene has removed since the last call, and forgets what a dropped encoder never drew.
    pub(crate) fn begin_call(&mut self, gpu: &mut Context, scene: Settled<'_>) {
        self.list.begin_call(scene);
        self.textures.bound.clear();
        self.textures.free_empty_stacks(gpu, &self.list.stacks);
        if self.lighting.lost.swap(false, std::sync::atomic::Ordering::Relaxed) {
            self.lighting.forget_maps();
            self.textures.forget_copies();
        }
        if std::mem::replace(&mut self.removals_seen, scene.removals_revision()) != self.removals_seen {
            self.geometry.free_removed(scene);
            self.textures.free_removed(gpu, scene);
            self.lighting.free_removed(gpu, scene);
        }
        self.lighting.begin_call(gpu, scene);
        self.list.has_shadows = self.lighting.has_shadows;
    }

    /// All its textures, the host's included.
    pub(crate) fn views(&self) -> impl Iterator<Item = &TextureView> {
        self.textures.own().chain(self.lighting.views()).chain(self.textures.external.values())
    }

    pub(crate) fn bytes(&self) -> u64 {
        let textures = self.textures.own().chain(self.lighting.views());
        self.geometry.bytes() + textures.map(|view| TextureShape::of(view).bytes()).sum::<u64>()
    }
}
