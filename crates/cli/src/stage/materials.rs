//! The keys of a `[[node]]` that say how it looks.

use std::{
    collections::hash_map::Entry,
    hash::{Hash, Hasher},
};

use manyview::{
    AlphaMode, Filter, Material, MaterialId, SurfaceShader, TextureRef,
    glam::{Affine2, Vec2},
};

use super::{
    error::Result,
    files::Image,
    reader::Reader,
    table::{Table, Value},
};

/// A material that equal ones can be found by.
#[derive(PartialEq)]
pub(super) struct MaterialKey(Material);

/// The reader refuses NaN.
impl Eq for MaterialKey {}

impl Hash for MaterialKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Material { base_color, emissive, metallic, roughness, alpha_mode, shader, .. } = &self.0;
        let cutoff = if let AlphaMode::Mask(cutoff) = *alpha_mode { cutoff } else { 0.0 };
        let factors = [base_color.to_array(), emissive.to_array(), [*metallic, *roughness, cutoff, 0.0]];
        let params = shader.iter().flat_map(|shader| &shader.params);
        // Adding 0 turns -0 into the 0 that it equals.
        let mut hash = |value: &f32| (value + 0.0).to_bits().hash(&mut *state);
        factors.iter().chain(params).flatten().for_each(&mut hash);
        self.0.base_color_texture.iter().for_each(|used| used.transform.to_cols_array().iter().for_each(&mut hash));
        self.0.textures().map(|used| Some(used?.texture)).hash(state);
    }
}

impl<'a> Reader<'a> {
    /// `material` with the table's keys laid over it.
    pub(super) fn restyled(&mut self, table: &Table<'a>, mut material: Material) -> Result<Material> {
        let mut is_translucent = false;
        if let Some(color) = table.get("color")? {
            material.base_color = color;
            is_translucent = color.a < 1.0;
        }
        table.set("unlit", &mut material.unlit)?;
        table.set("double_sided", &mut material.double_sided)?;
        table.set("depth_test", &mut material.depth_test)?;
        table.set("metallic", &mut material.metallic)?;
        table.set("roughness", &mut material.roughness)?;
        table.set("emissive", &mut material.emissive)?;
        if let Some(name) = table.value("texture") {
            let image = self.texture(name)?;
            is_translucent |= image.is_translucent;
            let mut used = TextureRef::from(image.texture);
            used.transform = Affine2::from_scale(Vec2::from(table.or("texture_repeat", [1.0; 2])?));
            let filters = [("linear", Filter::Linear), ("nearest", Filter::Nearest)];
            used.sampler.magnify = table.choice("texture_filter", &filters)?.unwrap_or(used.sampler.magnify);
            material.base_color_texture = Some(used);
        }
        let modes = [("opaque", AlphaMode::Opaque), ("mask", AlphaMode::Mask(0.5)), ("blend", AlphaMode::Blend)];
        let implied = if is_translucent { AlphaMode::Blend } else { material.alpha_mode };
        material.alpha_mode = table.choice("alpha_mode", &modes)?.unwrap_or(implied);
        if let AlphaMode::Mask(cutoff) = &mut material.alpha_mode {
            table.set("alpha_cutoff", cutoff)?;
        }
        if let Some(file) = table.value("shader") {
            let mut shader = SurfaceShader::new(self.files.wgsl(file)?);
            shader.params = table.params(SurfaceShader::MAX_PARAMS)?;
            material.shader = Some(shader);
        }
        Ok(material)
    }

    /// The handle of `material`, which is added unless an equal one was.
    pub(super) fn shared(&mut self, table: &Table<'a>, material: Material) -> Result<MaterialId> {
        match self.materials.entry(MaterialKey(material)) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => {
                let id = self.scene.add_material(new.key().0.clone()).map_err(|error| table.refusal(error))?;
                Ok(*new.insert(id))
            }
        }
    }

    /// The target of this name, or else the image file.
    fn texture(&mut self, name: Value<'a>) -> Result<Image> {
        let text = name.to()?;
        if self.targets.contains(text) {
            return Ok(Image { texture: self.targets.find(name, None)?, is_translucent: false });
        }
        self.files.image(&mut self.scene, name).map_err(|fault| fault.suggest(text, self.targets.names()))
    }
}
