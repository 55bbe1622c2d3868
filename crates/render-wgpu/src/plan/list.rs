//! The render list that all views share: the scene's settled items, and how each material and mesh is drawn.
//!
//! Items stay in the scene's own columns and index, so the renderer keeps nothing for each node. A material's or a
//! mesh's record is checked against its revision when a call first meets it, and not at all if no view sees it.

use std::{
    hash::{BuildHasher, Hash},
    sync::Arc,
};

use half::f16;
use manyview_scene::{AlphaMode, Material, MaterialId, MeshId, Sampler, Texels, TextureId, derived::Settled};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    features::Features,
    stacks::{StackKey, Stacks},
    uniforms::{MaterialUniform, TextureUse},
};

pub(crate) const TEXTURE_SLOTS: usize = 9;

/// What a texture's texels mean, which decides how they are stored and filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Data,
    Color,
    /// Colour whose alpha matters; it is stored premultiplied.
    Cutout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SampledTexture {
    pub(crate) id: TextureId,
    pub(crate) role: Role,
    pub(crate) sampler: Sampler,
}

/// The part of a material that does not fit an instance. Materials that agree in it share one, and so share batches.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binding {
    pub(crate) uniform: MaterialUniform,
    pub(crate) textures: [Option<SampledTexture>; TEXTURE_SLOTS],
    /// In place of a base colour texture.
    pub(crate) stack: Option<(StackKey, Sampler)>,
    pub(crate) shader: Option<Arc<str>>,
}

impl Default for Binding {
    fn default() -> Self {
        let uniform = MaterialUniform { line_width: 1.0, ..Default::default() };
        Self { uniform, textures: Default::default(), stack: None, shader: None }
    }
}

/// How a material is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Look {
    pub(crate) color: [f32; 4],
    pub(crate) finish: [u16; 2],
    pub(crate) emissive_layer: [f16; 4],
    pub(crate) features: Features,
    /// Its place in [`RenderList::bindings`], where 0 is the default.
    pub(crate) binding: u32,
    /// Sorts equal bindings together. Unlike `binding`, it does not depend on what other views saw first.
    pub(crate) binding_hash: u16,
    /// Of the material and its textures.
    pub(crate) revision: u64,
}

/// How a mesh is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) features: Features,
    pub(crate) has_levels: bool,
    pub(crate) revision: u64,
}

/// A value for the handle `id`, known to be right in one round: a run of calls between which no asset changed.
#[derive(Clone, Copy)]
struct Record<I, T> {
    id: I,
    round: u64,
    value: T,
}

#[derive(Default)]
pub(crate) struct RenderList {
    assets_seen: u64,
    round: u64,
    looks: Vec<Option<Record<MaterialId, Look>>>,
    shapes: Vec<Option<Record<MeshId, Shape>>>,
    /// Those that this call has met so far.
    pub(crate) bindings: Vec<Binding>,
    binding_places: FxHashMap<u64, u32>,
    pub(crate) stacks: Stacks,
    /// Whether any light has shadows.
    pub(crate) has_shadows: bool,
}

impl RenderList {
    pub(crate) fn begin_call(&mut self, scene: Settled<'_>) {
        // Records point into `bindings`, which starts anew.
        let has_changed = std::mem::replace(&mut self.assets_seen, scene.assets_revision()) != self.assets_seen;
        self.round += u64::from(has_changed || self.bindings.len() > 1);
        if has_changed {
            self.stacks.free_stale(scene);
        }
        self.bindings.clear();
        self.bindings.push(Binding::default());
        self.binding_places.clear();
    }

    /// `None` if the material was removed.
    #[inline]
    pub(crate) fn look(&mut self, scene: Settled<'_>, id: MaterialId) -> Option<Look> {
        match self.looks.get(id.index()) {
            Some(Some(record)) if record.round == self.round && record.id == id => Some(record.value),
            _ => self.refresh_look(scene, id),
        }
    }

    /// `None` if the mesh was removed.
    #[inline]
    pub(crate) fn shape(&mut self, scene: Settled<'_>, id: MeshId) -> Option<Shape> {
        match self.shapes.get(id.index()) {
            Some(Some(record)) if record.round == self.round && record.id == id => Some(record.value),
            _ => self.refresh_shape(scene, id),
        }
    }

    fn refresh_shape(&mut self, scene: Settled<'_>, id: MeshId) -> Option<Shape> {
        let (revision, mesh) = scene.mesh_revision(id).zip(scene.mesh(id))?;
        let slot = slot(&mut self.shapes, id.index());
        let kept = slot.map(|record| record.value).filter(|shape| shape.revision == revision);
        let derive = || Shape { features: Features::of_mesh(mesh), has_levels: !mesh.lods.is_empty(), revision };
        Some(slot.insert(Record { id, round: self.round, value: kept.unwrap_or_else(derive) }).value)
    }

    fn refresh_look(&mut self, scene: Settled<'_>, id: MaterialId) -> Option<Look> {
        let (revision, material) = scene.material_revision(id).zip(scene.material(id))?;
        let kept = slot(&mut self.looks, id.index()).map(|record| record.value);
        let value = kept.filter(|look| look.revision == revision && look.binding == 0);
        let value = value.unwrap_or_else(|| self.derive_look(scene, material, revision));
        self.looks[id.index()] = Some(Record { id, round: self.round, value });
        Some(value)
    }

    /// Moves a material's base colour texture into a stack, if nothing else would keep it from sharing a batch.
    /// Masks stay out, as shadows meet them after their stack has been bound.
    fn stack_base_texture(&mut self, scene: Settled<'_>, binding: &mut Binding, look: &mut Look) {
        let is_alone = binding.textures[1..].iter().all(Option::is_none);
        let is_plain = is_alone && !look.features.intersects(Features::MASK | Features::CUSTOM);
        let base = binding.textures[0].filter(|_| is_plain);
        if let Some((base, key)) = base.and_then(|base| Some((base, StackKey::of(base, scene.texture(base.id)?)?))) {
            (binding.textures[0], binding.stack) = (None, Some((key, base.sampler)));
            look.emissive_layer[3] = self.stacks.layer(key, base.id).into();
            look.features |= Features::STACKED;
        }
    }

    fn derive_look(&mut self, scene: Settled<'_>, material: &Material, revision: u64) -> Look {
        let glow = [material.emissive.r, material.emissive.g, material.emissive.b, 0.0];
        let mut look = Look {
            color: material.base_color.to_array(),
            finish: [material.metallic, material.roughness].map(|value| (value * 65_535.0).round() as u16),
            emissive_layer: glow.map(|value| f16::from_f32(value).min(f16::MAX)),
            features: Features::LIT.when(!material.unlit)
                | Features::EMISSIVE.when(!material.unlit && glow != [0.0; 4])
                | Features::BLEND.when(material.is_blended())
                | Features::MASK.when(matches!(material.alpha_mode, AlphaMode::Mask(_)))
                | Features::DOUBLE_SIDED.when(material.double_sided)
                | Features::NO_DEPTH_TEST.when(!material.depth_test)
                | Features::CUSTOM.when(material.shader.is_some()),
            binding: 0,
            binding_hash: 0,
            revision,
        };
        let mut binding = binding_of(scene, material, &mut look);
        self.stack_base_texture(scene, &mut binding, &mut look);
        if binding != self.bindings[0] {
            let hash = hash((&binding.textures, binding.stack, bytemuck::bytes_of(&binding.uniform), &binding.shader));
            let known = self.binding_places.get(&hash).filter(|&&place| self.bindings[place as usize] == binding);
            look.binding_hash = hash as u16;
            look.binding = known.copied().unwrap_or(self.bindings.len() as u32);
            if known.is_none() {
                self.binding_places.insert(hash, look.binding);
                self.bindings.push(binding);
            }
        }
        look
    }
}

/// A material's binding. Adds its textures to the features and the revision of its look.
fn binding_of(scene: Settled<'_>, material: &Material, look: &mut Look) -> Binding {
    let mut binding = Binding::default();
    let has_alpha = look.features.intersects(Features::BLEND | Features::MASK);
    let base = if has_alpha { Role::Cutout } else { Role::Color };
    let standard = [base, Role::Data, Role::Data, Role::Data, Role::Color];
    for (slot, used) in material.textures().into_iter().enumerate() {
        let feature = Features::TEXTURE_SLOTS.get(slot).copied().unwrap_or_default();
        let Some(used) = used.filter(|_| !material.unlit || feature.unlit() == feature) else { continue };
        let Some((texture, revision)) = scene.texture(used.texture).zip(scene.texture_revision(used.texture)) else {
            continue;
        };
        let role = standard.get(slot).copied().unwrap_or(base);
        let (linear, shift) = (used.transform.matrix2, used.transform.translation);
        binding.textures[slot] = Some(SampledTexture { id: used.texture, role, sampler: used.sampler });
        binding.uniform.uses[slot] = TextureUse {
            row_u: linear.row(0).extend(shift.x).into(),
            uv_set: used.uv_set as f32,
            row_v: linear.row(1).extend(shift.y).into(),
            premultiplied: f32::from(role == Role::Cutout && !matches!(texture.texels, Texels::External)),
        };
        let is_averaged = texture.is_target() && used.sampler.mipmaps.is_some();
        binding.uniform.averaged[0] |= u32::from(is_averaged) << slot;
        look.features |= feature | Features::AVERAGED.when(is_averaged);
        look.revision = look.revision.wrapping_add(hash((slot, revision)));
        (binding.uniform.normal_scale, binding.uniform.occlusion_strength) =
            (material.normal_scale, material.occlusion_strength);
    }
    binding.uniform.line_width = material.line_width;
    if let AlphaMode::Mask(cutoff) = material.alpha_mode {
        binding.uniform.alpha_cutoff = cutoff;
    }
    if let Some(shader) = &material.shader {
        binding.uniform.params[..shader.params.len()].copy_from_slice(&shader.params);
        binding.shader = Some(shader.wgsl.clone());
    }
    binding
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn slot<T>(column: &mut Vec<Option<T>>, index: usize) -> &mut Option<T> {
    if column.len() <= index {
        column.resize_with(index + 1, || None);
    }
    &mut column[index]
}
