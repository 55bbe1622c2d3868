//! Bringing lights and shadow maps up to date for a pass.

use manyview_scene::{
    Texels,
    derived::{Frustum, Worlds},
};
use wgpu::{BindGroup, LoadOp, StoreOp, TextureView};

use super::{Call, Result, shot::Placement};
use crate::{
    device::{
        TextureShape,
        bind_groups::Textures,
        format::{DEPTH, PassFormat},
        tape::{Pass, Slot},
    },
    plan::{
        cascades::Cascades,
        features::Features,
        list::Role,
        shadow_maps::Map,
        shots::{Purpose, Request},
        uniforms::LightingUniform,
        views::View,
    },
    store::{environment, lighting::LightSet},
};

/// Shots with the same key are lit alike, and so can share a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LightKey {
    worlds: Worlds,
    /// The shot whose camera the cascades are fitted to.
    cascades_for: Option<u32>,
}

/// Lighting, ready for the tape. The default serves shots that draw nothing lit.
#[derive(Clone, Default)]
pub(super) struct Light {
    pub(super) features: Features,
    uniform: u32,
    group: Option<BindGroup>,
}

impl Call<'_> {
    /// Brings the lights up to date that some shot needs.
    pub(super) fn refresh_lights(&mut self) -> Result {
        for view in &self.plan.views {
            if let Some(worlds) = view.shots.clone().find_map(|shot| self.lights_of(view, shot)) {
                self.store.lighting.refresh_set(self.gpu, self.scene, &mut self.store.list, worlds)?;
            }
        }
        Ok(())
    }

    /// The key of a shot's set of lights; `None` if it draws nothing that is lit.
    fn lights_of(&self, view: &View, shot: u32) -> Option<Worlds> {
        let is_lit = view.has_color && self.shots.shots[shot as usize].features.contains(Features::LIT);
        is_lit.then(|| self.store.lighting.set_for(view.worlds))
    }

    pub(super) fn light_key(&self, view: &View, shot: u32) -> Option<LightKey> {
        let (worlds, camera) = (self.lights_of(view, shot)?, &self.shots.shots[shot as usize].lens);
        let cascading = self.store.lighting.sets.get(&worlds)?.cascading.as_ref();
        Some(LightKey { worlds, cascades_for: cascading.is_some_and(|sun| sun.concerns(camera)).then_some(shot) })
    }

    pub(super) fn bind_light(&mut self, light: Option<&Light>) -> Result {
        match light.and_then(|light| Some((light.uniform, light.group.as_ref()?))) {
            Some((uniform, group)) => {
                self.tape.uniform(Slot::Lighting, uniform);
                self.tape.textures(1, group);
            }
            None => self.tape.textures(1, &self.groups.textures(self.gpu, Textures::Lighting(Default::default()))?),
        }
        Ok(())
    }

    /// Puts the passes on the tape that the next pass needs for this lighting, if any.
    pub(super) fn prepare_light(&mut self, key: Option<LightKey>) -> Result<Light> {
        let Some(key) = key else { return Ok(Light::default()) };
        if let Some((_, light)) = self.notes.light.as_ref().filter(|(prepared, _)| *prepared == key) {
            return Ok(light.clone());
        }
        let mut set = std::mem::take(self.store.lighting.sets.entry(key.worlds).or_default());
        let light = self.light_from(&mut set, key);
        self.store.lighting.sets.insert(key.worlds, set);
        Ok(self.notes.light.insert((key, light?)).1.clone())
    }

    fn light_from(&mut self, set: &mut LightSet, key: LightKey) -> Result<Light> {
        let (scene, wanted) = (self.scene, Some((key.worlds, set.revisions)));
        if !set.maps.maps.is_empty() && self.store.lighting.checked != wanted {
            let will_last = self.draw_shared_maps(set, key.worlds)?;
            self.store.lighting.checked = wanted.filter(|_| will_last);
        }

        let ambient = scene.ambient();
        let mut uniform = LightingUniform { ambient: [ambient.r, ambient.g, ambient.b], ..set.uniform };
        let mut features = set.features;
        if let Some((sun, shot)) = set.cascading.zip(key.cascades_for) {
            let camera = &self.shots.shots[shot as usize].lens;
            let cascades = sun.fit(scene, key.worlds, camera, self.gpu.limits.max_texture_dimension_2d);
            features |= self.draw_cascades(&cascades, key.worlds, &mut uniform)?;
        }
        let lighting = &mut self.store.lighting;
        if let Some(settings) = scene.environment() {
            lighting.refresh_environment(self.gpu, scene, settings.texture)?;
            (uniform.harmonics, uniform.roughest_level) = (lighting.harmonics, (environment::LEVELS - 1) as f32);
            uniform.environment_intensity = settings.intensity;
            uniform.environment_turn = [settings.rotation.cos(), settings.rotation.sin(), 0.0, 0.0];
            features |= Features::ENVIRONMENT;
        }
        let views = [
            lighting.atlas.clone(),
            self.notes.cascades.clone(),
            lighting.environment.read(self.gpu),
            set.table.read(self.gpu),
        ];
        let group = Some(self.groups.textures(self.gpu, Textures::Lighting(views))?);
        Ok(Light { features, uniform: self.tape.store(self.gpu, &[uniform]), group })
    }

    /// Draws the maps whose light or casters differ from those that the atlas shows. Tells whether they stay right
    /// until the scene is edited.
    fn draw_shared_maps(&mut self, set: &LightSet, worlds: Worlds) -> Result<bool> {
        let shape = TextureShape::canvas(set.maps.atlas, DEPTH);
        let atlas = match self.store.lighting.atlas.clone() {
            Some(atlas) if TextureShape::of(&atlas) == shape => atlas,
            _ => {
                let atlas = self.gpu.texture("the shadow atlas", shape)?;
                self.gpu.retired.extend(self.store.lighting.atlas.replace(atlas.clone()));
                self.store.lighting.forget_maps();
                atlas
            }
        };
        self.store.lighting.drawn.truncate(set.maps.maps.len());
        let (mut is_open, mut will_last, is_alone) = (false, true, set.maps.maps.len() == 1);
        for (index, map) in set.maps.maps.iter().enumerate() {
            let shot = self.shoot_casters(map, worlds, &[]);
            let is_live = self.has_live_cutouts(shot);
            will_last &= !is_live;
            let (wanted, drawn) = ((*map, self.shots.shots[shot as usize].signature), &mut self.store.lighting.drawn);
            match drawn.get_mut(index) {
                Some(drawn) if *drawn == wanted && !is_live => {
                    self.shots.discard_last();
                    continue;
                }
                Some(drawn) => *drawn = wanted,
                None => drawn.push(wanted),
            }
            if !std::mem::replace(&mut is_open, true) {
                self.tape.report_loss(&self.store.lighting.lost);
                self.begin_shadow_pass(&atlas, if is_alone { LoadOp::Clear(0.0) } else { LoadOp::Load });
            }
            self.draw_map(shot, map, !is_alone)?;
        }
        Ok(will_last)
    }

    /// Whether a caster's holes come from a target or a host's texture, whose picture changes without any edit.
    fn has_live_cutouts(&self, shot: u32) -> bool {
        let batches = &self.shots.batches[self.shots.shots[shot as usize].batches.clone()];
        let used = batches.iter().flat_map(|batch| &self.store.list.bindings[batch.draw.binding as usize].textures);
        let mut textures =
            used.flatten().filter(|used| used.role == Role::Cutout).filter_map(|used| self.scene.texture(used.id));
        textures.any(|texture| matches!(texture.texels, Texels::Target(_) | Texels::External))
    }

    fn draw_cascades(
        &mut self,
        cascades: &Cascades,
        worlds: Worlds,
        uniform: &mut LightingUniform,
    ) -> Result<Features> {
        let Some(size) = cascades.atlas() else { return Ok(Features::empty()) };
        cascades.describe(size, uniform);
        self.notes.cascades.take().inspect(|last| self.scratch.give_back(last));
        let atlas = self.scratch.take(self.gpu, TextureShape::canvas(size, DEPTH))?;
        self.begin_shadow_pass(&atlas, LoadOp::Clear(0.0));
        self.notes.cascades = Some(atlas);
        for cascade in cascades.iter() {
            let shot = self.shoot_casters(&cascade.map, worlds, &cascade.seen_casters);
            self.draw_map(shot, &cascade.map, false)?;
        }
        Ok(Features::CASCADES)
    }

    fn shoot_casters(&mut self, map: &Map, worlds: Worlds, within: &[Frustum]) -> u32 {
        let request = Request { within, ..Request::new(&map.lens, map.casters, worlds, Purpose::Casters) };
        self.shots.take(self.scene, &mut self.store.list, request)
    }

    fn begin_shadow_pass(&mut self, atlas: &TextureView, load: LoadOp<f32>) {
        let depth = Some((atlas.clone(), wgpu::Operations { load, store: StoreOp::Store }));
        self.tape.begin(Pass { depth, ..Pass::new("shadows", TextureShape::of(atlas).size) });
    }

    fn draw_map(&mut self, shot: u32, map: &Map, clears: bool) -> Result {
        self.gpu.stats.shadow_maps += 1;
        let placement = Placement::new(shot, PassFormat::DEPTH_ONLY, map.tile, map.tile);
        self.draw_shot(Placement { clear_depth: clears.then_some(1.0), ..placement })
    }
}
