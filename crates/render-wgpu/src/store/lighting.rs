//! What is kept of a scene's lighting from frame to frame. The passes in `passes::lighting` bring it up to date.

use std::sync::{Arc, atomic::AtomicBool};

use manyview_scene::{
    LightKind, TextureId,
    derived::{PlacedLight, Settled, Worlds},
};
use rustc_hash::FxHashMap;
use wgpu::{TextureFormat, TextureView};

use super::{environment, mipmaps};
use crate::{
    RenderError,
    device::{Context, Replaceable, TextureShape},
    plan::{
        cascades::Cascading,
        features::Features,
        light_table::{LightTable, ROW},
        list::RenderList,
        shadow_maps::{Map, SharedMaps},
        uniforms::LightingUniform,
    },
};

/// The lights of some worlds.
#[derive(Default)]
pub(crate) struct LightSet {
    lights: Vec<PlacedLight>,
    pub(crate) maps: SharedMaps,
    pub(crate) cascading: Option<Cascading>,
    pub(crate) uniform: LightingUniform,
    pub(crate) features: Features,
    pub(crate) table: Replaceable,
    uploaded: Vec<[f32; 4]>,
    /// The revisions of the lights, and of the items if they cast shadows, that all this is right for.
    pub(crate) revisions: Option<[u64; 2]>,
}

#[derive(Default)]
pub(crate) struct Lighting {
    pub(crate) sets: FxHashMap<Worlds, LightSet>,
    table: LightTable,
    lights_seen: u64,
    pub(crate) has_shadows: bool,
    /// Whether views of different worlds can be lit differently.
    depends_on_world: bool,

    pub(crate) atlas: Option<TextureView>,
    /// What each tile of the atlas shows: its map, and the signature of its casters.
    pub(crate) drawn: Vec<(Map, u64)>,
    /// The set and the revisions that the atlas was last checked for.
    pub(crate) checked: Option<(Worlds, Option<[u64; 2]>)>,
    /// Raised if commands that drew something lasting were never submitted.
    pub(crate) lost: Arc<AtomicBool>,

    pub(crate) environment: Replaceable,
    environment_of: Option<(TextureId, u64)>,
    pub(crate) harmonics: [[f32; 4]; 9],
}

impl Lighting {
    pub(crate) fn begin_call(&mut self, gpu: &mut Context, scene: Settled<'_>) {
        if std::mem::replace(&mut self.lights_seen, scene.lights_revision()) != self.lights_seen {
            self.has_shadows = scene.lights(Worlds::All).any(|light| light.light.shadows.is_some());
            self.depends_on_world =
                self.has_shadows || scene.lights(Worlds::All).count() > scene.lights(Worlds::Shared).count();
            if !self.has_shadows {
                gpu.retired.extend(self.atlas.take());
                self.forget_maps();
            }
        }
        if scene.environment().is_none() {
            gpu.retired.extend(self.environment.view.take());
            self.environment_of = None;
        }
    }

    /// The key of the set of lights that shines in these worlds.
    pub(crate) fn set_for(&self, worlds: Worlds) -> Worlds {
        if self.depends_on_world { worlds } else { Worlds::Shared }
    }

    /// Gathers a set's lights and fits their maps, unless nothing has changed for them.
    pub(crate) fn refresh_set(
        &mut self,
        gpu: &mut Context,
        scene: Settled<'_>,
        list: &mut RenderList,
        worlds: Worlds,
    ) -> Result<(), RenderError> {
        let set = self.sets.entry(worlds).or_default();
        let revisions = Some([scene.lights_revision(), if self.has_shadows { scene.items_revision() } else { 0 }]);
        if set.revisions != revisions {
            set.lights.clear();
            set.lights.extend(scene.lights(worlds));
            let first_sun = set.lights.iter().position(|light| light.light.kind == LightKind::Sun);
            set.maps.fit((scene, list, worlds), &set.lights, first_sun, gpu.limits.max_texture_dimension_2d);
            set.describe(gpu, first_sun, &mut self.table)?;
            set.revisions = revisions;
        }
        Ok(())
    }

    pub(crate) fn forget_maps(&mut self) {
        self.drawn.clear();
        self.checked = None;
    }

    /// Filters and uploads the environment's picture if it has changed.
    pub(crate) fn refresh_environment(
        &mut self,
        gpu: &mut Context,
        scene: Settled<'_>,
        id: TextureId,
    ) -> Result<(), RenderError> {
        let Some((texture, revision)) = scene.texture(id).zip(scene.texture_revision(id)) else { return Ok(()) };
        if self.environment_of != Some((id, revision)) {
            let shape = TextureShape::image(environment::SIZE, TextureFormat::Rgba16Float, environment::LEVELS);
            let (view, filtered) =
                (self.environment.writable(gpu, "the environment", shape)?, environment::filter(texture));
            for (level, number) in filtered.levels.into_iter().zip(0..) {
                gpu.write_texture(&view, number, &mipmaps::encode(level.texels.into_iter(), shape.format));
            }
            (self.harmonics, self.environment_of) = (filtered.harmonics, Some((id, revision)));
        }
        Ok(())
    }

    pub(crate) fn free_removed(&mut self, gpu: &mut Context, scene: Settled<'_>) {
        let is_gone = |worlds: &Worlds| matches!(worlds, Worlds::One(root) if scene.node(*root).is_none_or(|node| !node.is_world));
        gpu.retired.extend(self.sets.extract_if(|worlds, _| is_gone(worlds)).filter_map(|(_, set)| set.table.view));
    }

    pub(crate) fn views(&self) -> impl Iterator<Item = &TextureView> {
        self.sets.values().flat_map(|set| &set.table.view).chain(&self.atlas).chain(&self.environment.view)
    }
}

impl LightSet {
    /// Derives the uniform, the features and the table from the lights and their maps.
    fn describe(
        &mut self,
        gpu: &mut Context,
        first_sun: Option<usize>,
        table: &mut LightTable,
    ) -> Result<(), RenderError> {
        let mut features = Features::empty();
        let mut other_maps = self.maps.maps.len();
        self.cascading = None;
        if let Some(index) = first_sun {
            let (sun, (map, count)) = (&self.lights[index], self.maps.of_light[index]);
            let light = sun.light.color.scaled(sun.light.intensity);
            (self.uniform.to_sun, self.uniform.sun_light) = ((-sun.direction).into(), [light.r, light.g, light.b]);
            let shared = (count > 0).then(|| &self.maps.maps[map as usize]);
            self.uniform.sun_map = shared.map(|map| map.for_shader(self.maps.atlas)).unwrap_or_default();
            self.cascading = Cascading::of(sun, shared.zip(self.maps.sun_extent));
            other_maps -= count as usize;
            features |= Features::SUN | Features::SUN_SHADOW.when(count > 0);
        }
        if self.lights.len() > usize::from(first_sun.is_some()) {
            features |= Features::LIGHT_TABLE | Features::LIGHT_SHADOWS.when(other_maps > 0);
            table.build(&self.lights, first_sun, &self.maps, &mut self.uniform);
            if table.entries != self.uploaded {
                // Rows are added in steps, so that moving lights do not need a new texture in every frame.
                let rows = (table.entries.len() / ROW).next_power_of_two();
                let rows = self.table.view.as_ref().map_or(rows, |view| rows.max(view.texture().height() as usize));
                let shape = TextureShape::image([ROW as u32, rows as u32], TextureFormat::Rgba32Float, 1);
                let view = self.table.writable(gpu, "the table of lights", shape)?;
                self.uploaded.clone_from(&table.entries);
                table.entries.resize(rows * ROW, [0.0; 4]);
                gpu.write_texture(&view, 0, bytemuck::cast_slice(&table.entries));
            }
        }
        self.features = features;
        Ok(())
    }
}
