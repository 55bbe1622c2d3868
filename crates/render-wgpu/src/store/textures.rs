//! A scene's images, offscreen targets and host textures on the GPU.

use manyview_scene::{TargetFormat, Texels, Texture, TextureId, derived::Settled};
use rustc_hash::FxHashMap;
use wgpu::{BindGroup, TextureView};

use super::mipmaps;
use crate::{
    RenderError,
    device::{Context, Replaceable, TextureShape, format::ColorFormat, tape::Tape},
    plan::{
        list::Role,
        stacks::{StackKey, Stacks},
    },
};

#[derive(Default)]
struct Image {
    texture: Replaceable,
    revision: u64,
}

#[derive(Default)]
struct Stack {
    texture: Replaceable,
    /// Of the image in each layer.
    revisions: Vec<u64>,
}

struct OffscreenTarget {
    view: TextureView,
    /// A copy for those that sample it while it is drawn, and the frame in which that was taken.
    previous: Option<(TextureView, u64)>,
}

/// A binding of the render list, ready for the tape.
#[derive(Clone)]
pub(crate) struct Bound {
    pub(crate) group: BindGroup,
    pub(crate) uniform: u32,
    /// The canvas that it is right for, if it samples one.
    pub(crate) canvas: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Textures {
    /// An image is stored once for each role, and with mipmaps only if a sampler wants them.
    images: FxHashMap<(TextureId, Role, bool), Image>,
    stacks: FxHashMap<StackKey, Stack>,
    targets: FxHashMap<TextureId, OffscreenTarget>,
    pub(crate) external: FxHashMap<TextureId, TextureView>,
    /// For each of this call's bindings that has been drawn with.
    pub(crate) bound: Vec<Option<Bound>>,
}

pub(crate) fn target_format(format: TargetFormat) -> ColorFormat {
    if format == TargetFormat::Float16 { ColorFormat::HDR } else { ColorFormat::SRGB }
}

impl Textures {
    /// What a material samples. `None` stands for white.
    pub(crate) fn sampled(
        &mut self,
        gpu: &mut Context,
        scene: Settled<'_>,
        id: TextureId,
        role: Role,
        mipmapped: bool,
    ) -> Result<Option<TextureView>, RenderError> {
        let Some((texture, revision)) = scene.texture(id).zip(scene.texture_revision(id)) else { return Ok(None) };
        match texture.texels {
            Texels::External => return Ok(self.external.get(&id).cloned()),
            Texels::Target(_) => return self.target(gpu, id, texture),
            _ => {}
        }
        let image = self.images.entry((id, role, mipmapped)).or_default();
        if image.revision != revision {
            let levels = mipmaps::levels(texture.size, mipmapped);
            let shape = TextureShape::image(texture.size, mipmaps::format_of(&texture.texels, role), levels);
            let view = image.texture.writable(gpu, "a texture", shape)?;
            mipmaps::each_level(texture, role, levels, |level, bytes| gpu.write_texture(&view, level, bytes));
            image.revision = revision;
        }
        Ok(image.texture.read(gpu))
    }

    /// A stack, with those of its images uploaded that are new or have changed.
    pub(crate) fn stack(
        &mut self,
        gpu: &mut Context,
        scene: Settled<'_>,
        key: StackKey,
        stacks: &Stacks,
    ) -> Result<Option<TextureView>, RenderError> {
        let (stack, members) =
            (self.stacks.entry(key).or_default(), stacks.members.get(&key).map_or(&[][..], Vec::as_slice));
        let images = members
            .iter()
            .enumerate()
            .filter_map(|(layer, id)| Some((layer, scene.texture((*id)?)?, scene.texture_revision((*id)?)?)));
        if images.clone().any(|(layer, _, revision)| stack.revisions.get(layer) != Some(&revision)) {
            // OpenGL takes a texture of one layer for no array.
            let layers = members.len().next_power_of_two().max(2);
            let image = TextureShape::image(
                key.size,
                wgpu::TextureFormat::Rgba8UnormSrgb,
                mipmaps::levels(key.size, key.mipmapped),
            );
            let old = stack.texture.view.clone();
            let view =
                stack.texture.writable(gpu, "a stack of textures", TextureShape { layers: layers as u32, ..image })?;
            if old.as_ref() != Some(&view) {
                stack.revisions = vec![0; layers];
            }
            for (layer, texture, revision) in images {
                if std::mem::replace(&mut stack.revisions[layer], revision) != revision {
                    mipmaps::each_level(texture, key.role, image.levels, |level, bytes| {
                        gpu.write_layer(&view, layer as u32, level, bytes);
                    });
                }
            }
        }
        Ok(stack.texture.read(gpu))
    }

    pub(crate) fn free_empty_stacks(&mut self, gpu: &mut Context, stacks: &Stacks) {
        let empty = self.stacks.extract_if(|key, _| !stacks.members.contains_key(key));
        gpu.retired.extend(empty.filter_map(|(_, stack)| stack.texture.view));
    }

    /// An offscreen target, which is made anew if its size or format has changed. One of 0 x 0 has a single texel.
    pub(crate) fn target(
        &mut self,
        gpu: &mut Context,
        id: TextureId,
        texture: &Texture,
    ) -> Result<Option<TextureView>, RenderError> {
        let Texels::Target(format) = texture.texels else { return Ok(None) };
        let shape = TextureShape::canvas(texture.size.map(|side| side.max(1)), target_format(format).format).readable();
        if self.targets.get(&id).is_none_or(|target| TextureShape::of(&target.view) != shape) {
            let new = OffscreenTarget { view: gpu.texture("an offscreen target", shape)?, previous: None };
            gpu.retired.extend(self.targets.insert(id, new).iter().flat_map(OffscreenTarget::views).cloned());
        }
        Ok(self.targets.get(&id).map(|target| target.view.clone()))
    }

    /// Copies a target's picture, unless that was done earlier in this frame.
    pub(crate) fn keep_previous(
        &mut self,
        gpu: &mut Context,
        tape: &mut Tape,
        id: TextureId,
    ) -> Result<(), RenderError> {
        let Some(OffscreenTarget { view, previous }) = self.targets.get_mut(&id) else { return Ok(()) };
        let TextureShape { size, format, .. } = TextureShape::of(view);
        let copy = match previous {
            Some((_, taken_in)) if *taken_in == gpu.frame => return Ok(()),
            Some((copy, _)) => copy.clone(),
            None => gpu.texture("a target's previous picture", TextureShape::image(size, format, 1))?,
        };
        tape.copy(view.clone(), copy.clone());
        *previous = Some((copy, gpu.frame));
        Ok(())
    }

    /// Forgets that copies were taken in this frame, as they were never submitted.
    pub(crate) fn forget_copies(&mut self) {
        self.targets
            .values_mut()
            .flat_map(|target| &mut target.previous)
            .for_each(|(_, taken_in)| *taken_in = u64::MAX);
    }

    pub(crate) fn previous(&self, id: TextureId) -> Option<TextureView> {
        Some(self.targets.get(&id)?.previous.as_ref()?.0.clone())
    }

    /// Frees the textures that were removed, or replaced by another kind.
    pub(crate) fn free_removed(&mut self, gpu: &mut Context, scene: Settled<'_>) {
        let texels = |id: &TextureId| scene.texture(*id).map(|texture| &texture.texels);
        let images =
            self.images.extract_if(|key, _| !matches!(texels(&key.0), Some(Texels::Rgba8(_) | Texels::Float(_))));
        gpu.retired.extend(images.filter_map(|(_, image)| image.texture.view));
        gpu.retired
            .extend(self.external.extract_if(|id, _| texels(id) != Some(&Texels::External)).map(|(_, view)| view));
        for (_, target) in self.targets.extract_if(|id, _| !matches!(texels(id), Some(Texels::Target(_)))) {
            gpu.retired.extend(target.views().cloned());
        }
    }

    /// The textures that are not the host's.
    pub(crate) fn own(&self) -> impl Iterator<Item = &TextureView> {
        self.images
            .values()
            .flat_map(|image| &image.texture.view)
            .chain(self.stacks.values().flat_map(|stack| &stack.texture.view))
            .chain(self.targets.values().flat_map(OffscreenTarget::views))
    }
}

impl OffscreenTarget {
    fn views(&self) -> impl Iterator<Item = &TextureView> {
        self.previous.iter().map(|(view, _)| view).chain([&self.view])
    }
}
