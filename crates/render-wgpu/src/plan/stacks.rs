//! Small images of one size share an array texture, a *stack*, and an instance says which layer is its own. So
//! materials that differ only in such an image share a bind group and a batch.

use manyview_scene::{Texels, Texture, TextureId, derived::Settled};
use rustc_hash::FxHashMap;

use super::list::{Role, SampledTexture};

/// A scene has too few larger images for their binds to matter, and a stack's spare layers would cost much.
const MAX_SIDE: u32 = 512;
/// Every device has this many.
const MAX_LAYERS: usize = 256;

/// Which stack an image is in. That follows from the image alone, as it decides the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StackKey {
    pub(crate) size: [u32; 2],
    pub(crate) role: Role,
    pub(crate) mipmapped: bool,
    slots: usize,
}

impl StackKey {
    pub(crate) fn of(sampled: SampledTexture, texture: &Texture) -> Option<Self> {
        let fits = matches!(texture.texels, Texels::Rgba8(_)) && texture.size.iter().all(|&side| side <= MAX_SIDE);
        let (mipmapped, slots) = (sampled.sampler.mipmaps.is_some(), sampled.id.index() / MAX_LAYERS);
        fits.then_some(Self { size: texture.size, role: sampled.role, mipmapped, slots })
    }

    /// Whether the texture still is one of this stack's kind.
    pub(crate) fn holds(self, texture: &Texture) -> bool {
        texture.size == self.size && matches!(texture.texels, Texels::Rgba8(_))
    }
}

/// The images that have been seen, by their layers.
#[derive(Default)]
pub(crate) struct Stacks {
    pub(crate) members: FxHashMap<StackKey, Vec<Option<TextureId>>>,
    layers: FxHashMap<(StackKey, TextureId), u8>,
}

impl Stacks {
    pub(crate) fn layer(&mut self, key: StackKey, id: TextureId) -> u8 {
        *self.layers.entry((key, id)).or_insert_with(|| {
            let members = self.members.entry(key).or_default();
            let layer = members.iter().position(Option::is_none).unwrap_or(members.len());
            members.resize(members.len().max(layer + 1), None);
            members[layer] = Some(id);
            layer as u8
        })
    }

    /// Frees the layers of images that were removed or have changed their size.
    pub(crate) fn free_stale(&mut self, scene: Settled<'_>) {
        let is_stale = |&(key, id): &(StackKey, TextureId)| scene.texture(id).is_none_or(|texture| !key.holds(texture));
        for ((key, _), layer) in self.layers.extract_if(|member, _| is_stale(member)) {
            self.members.entry(key).and_modify(|members| members[usize::from(layer)] = None);
        }
        self.members.retain(|_, members| members.iter().any(Option::is_some));
    }
}
