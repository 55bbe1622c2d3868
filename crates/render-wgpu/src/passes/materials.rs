//! Binding the textures and uniforms of materials that are not plain.

use manyview_scene::{Texture, Wrap};
use wgpu::TextureView;

use super::{Call, Result};
use crate::{
    RenderError,
    device::{
        bind_groups::{Textures, all_around},
        tape::Slot,
    },
    plan::{
        area::Area,
        features::Features,
        list::{Role, SampledTexture, TEXTURE_SLOTS},
        shots::Batch,
        uniforms::MaterialUniform,
    },
    store::textures::Bound,
};

const GROUP: u32 = 2;

impl Call<'_> {
    /// `rect` is where the whole picture of the batch's shot lies.
    pub(super) fn bind_material(&mut self, batch: &Batch, features: Features, rect: Area) -> Result {
        let place = batch.draw.binding as usize;
        let portal = batch.portal_shot.filter(|_| features.contains(Features::PORTAL)).and_then(|shot| {
            Some((self.notes.portal_pictures.get(&shot)?.clone(), self.shots.shots[shot as usize].area.moved(rect.min)))
        });
        self.store.textures.bound.resize(self.store.list.bindings.len(), None);
        let is_right =
            |bound: &&Bound| portal.is_none() && bound.canvas.is_none_or(|canvas| canvas == self.notes.canvas);
        let bound = match self.store.textures.bound[place].as_ref().filter(is_right) {
            Some(bound) => bound.clone(),
            None if portal.is_some() => self.prepare_binding(place, portal)?,
            None => {
                let bound = self.prepare_binding(place, None)?;
                self.store.textures.bound[place].insert(bound).clone()
            }
        };
        self.tape.uniform(Slot::Material, bound.uniform);
        self.tape.textures(GROUP, &bound.group);
        Ok(())
    }

    fn prepare_binding(&mut self, place: usize, portal: Option<(TextureView, Area)>) -> Result<Bound> {
        let binding = &self.store.list.bindings[place];
        let (textures, mut uniform, has_params) = (binding.textures, binding.uniform, binding.shader.is_some());
        let stack = match binding.stack {
            Some((key, sampler)) => {
                self.store.textures.stack(self.gpu, self.scene, key, &self.store.list.stacks)?.zip(Some(sampler))
            }
            None => None,
        };
        let mut slots: [_; TEXTURE_SLOTS] = Default::default();
        for (slot, texture) in slots.iter_mut().zip(textures) {
            *slot = texture.map(|texture| self.sampled(texture)).transpose()?.flatten();
        }
        let samples_canvas = textures.iter().flatten().any(|texture| self.plan.canvas_of(texture.id).is_some());
        let (picture, area) = portal.unzip();
        uniform.portal_area = area.unwrap_or_default().to_array();

        // Most textured materials have the same uniform as the last, and no use for the parameters at its end.
        let offset = match self.notes.last_material.filter(|(last, _)| !has_params && *last == uniform) {
            Some((_, offset)) => offset,
            None if has_params => self.tape.store(self.gpu, &[uniform]),
            None => {
                let offset = self
                    .tape
                    .store(self.gpu, &bytemuck::bytes_of(&uniform)[..std::mem::offset_of!(MaterialUniform, params)]);
                self.notes.last_material.insert((uniform, offset)).1
            }
        };
        let textures = match stack {
            Some((stack, sampler)) => Textures::Stack(stack, self.groups.sampler(self.gpu, sampler), picture),
            None => Textures::Material(slots, picture),
        };
        let group = self.groups.textures(self.gpu, textures)?;
        Ok(Bound { group, uniform: offset, canvas: samples_canvas.then_some(self.notes.canvas) })
    }

    fn sampled(
        &mut self,
        SampledTexture { id, role, mut sampler }: SampledTexture,
    ) -> Result<Option<(TextureView, wgpu::Sampler)>> {
        let in_cycle =
            self.plan.canvas_of(id).is_some_and(|canvas| self.plan.order.in_cycle(canvas, self.notes.canvas));
        let view = match self.store.textures.previous(id).filter(|_| in_cycle) {
            None => self.store.textures.sampled(self.gpu, self.scene, id, role, sampler.mipmaps.is_some())?,
            previous => previous,
        };
        if view.as_ref().is_some_and(|view| self.notes.attachments.iter().flatten().any(|own| own == view.texture())) {
            return Err(RenderError::Target("a material samples the texture that the call draws to".into()));
        }
        if self.scene.texture(id).is_some_and(Texture::is_target) {
            sampler.wrap = sampler.wrap.or(Some([Wrap::Clamp; 2]));
        }
        Ok(view.map(|view| (view, self.groups.sampler(self.gpu, sampler))))
    }

    /// Binds the environment's picture as if it were a base colour texture.
    pub(super) fn bind_sky(&mut self) -> Result {
        let mut slots: [_; TEXTURE_SLOTS] = Default::default();
        if let Some(environment) = self.scene.environment() {
            let view = self.store.textures.sampled(self.gpu, self.scene, environment.texture, Role::Color, false)?;
            slots[0] = view.map(|view| (view, self.groups.sampler(self.gpu, all_around())));
        }
        let group = self.groups.textures(self.gpu, Textures::Material(slots, None))?;
        self.tape.textures(GROUP, &group);
        Ok(())
    }
}
