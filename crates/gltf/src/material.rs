//! From glTF's materials, textures and samplers to the scene's.

use glam::{Affine2, Vec2};
use manyview_scene::{AlphaMode, Color, Filter, Material, Sampler, Scene, TextureId, TextureRef, Wrap};

use crate::{
    error::{Result, Within, follow, require},
    json,
};

/// A material whose textures have no handles yet.
#[derive(Clone, Debug)]
pub(crate) struct Look {
    factors: Material,
    /// Base colour, metallic-roughness, normal, occlusion and emissive.
    textures: [Option<ImageUse>; 5],
    /// The file's sets of texture coordinates that must become a mesh's two.
    pub(crate) uv_sets: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
struct ImageUse {
    image: usize,
    uv_set: u32,
    transform: Affine2,
    sampler: Sampler,
}

impl Look {
    /// `image` takes an index into the file's images, and gives its place among the model's textures.
    pub(crate) fn new(
        root: &json::Root,
        material: &json::Material,
        mut image: impl FnMut(usize) -> Result<usize>,
    ) -> Result<Self> {
        let pbr = &material.pbr_metallic_roughness;
        let infos = [
            ("baseColorTexture", &pbr.base_color_texture),
            ("metallicRoughnessTexture", &pbr.metallic_roughness_texture),
            ("normalTexture", &material.normal_texture),
            ("occlusionTexture", &material.occlusion_texture),
            ("emissiveTexture", &material.emissive_texture),
        ];
        let factors = factors(material)?;
        let mut textures = [None; 5];
        // An unlit material has no use for any but the first.
        for (slot, (name, info)) in textures.iter_mut().zip(infos).take(if factors.unlit { 1 } else { 5 }) {
            if let Some(info) = info {
                *slot = image_use(root, info).within(name)?;
            }
        }

        let mut sets = Vec::from_iter(textures.iter().flatten().map(|used| used.uv_set));
        sets.sort_unstable();
        sets.dedup();
        let uv_sets = match sets[..] {
            [] | [0 | 1] => [0, 1],
            [only] => [0, only],
            [first, second] => [first, second],
            _ => return Err(format!("uses the texture coordinates {sets:?}, but a mesh has two sets").into()),
        };
        for used in textures.iter_mut().flatten() {
            (used.image, used.uv_set) = (image(used.image)?, u32::from(used.uv_set == uv_sets[1]));
        }
        Ok(Self { factors, textures, uv_sets })
    }

    /// Which of a mesh's two sets of coordinates the normal texture uses.
    pub(crate) fn normal_uv_set(&self) -> Option<u32> {
        self.textures[2].map(|used| used.uv_set)
    }

    /// The material, given the handles of the model's textures.
    pub(crate) fn bind(self, textures: &[TextureId]) -> Material {
        let bind = |used: ImageUse| {
            let mut bound = TextureRef::from(textures[used.image]);
            (bound.uv_set, bound.transform, bound.sampler) = (used.uv_set, used.transform, used.sampler);
            bound
        };
        let mut material = self.factors;
        [
            material.base_color_texture,
            material.metallic_roughness_texture,
            material.normal_texture,
            material.occlusion_texture,
            material.emissive_texture,
        ] = self.textures.map(|used| used.map(bind));
        material
    }
}

fn factors(given: &json::Material) -> Result<Material> {
    // Exporters overshoot 1 by a rounding error, or by a slider that goes further.
    let fraction = |value: Option<f32>| value.unwrap_or(1.0).clamp(0.0, 1.0);
    let (pbr, extensions) = (&given.pbr_metallic_roughness, &given.extensions);
    let color = pbr.base_color_factor.map_or(Color::WHITE, Color::from);
    let mut material = Material::lit(color.with_alpha(fraction(Some(color.a))))
        .finish(fraction(pbr.metallic_factor), fraction(pbr.roughness_factor))
        .glowing(Color::from(given.emissive_factor).scaled(extensions.emission.emissive_strength.unwrap_or(1.0)))
        .alpha(match given.alpha_mode.as_deref() {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask(given.alpha_cutoff.unwrap_or(0.5)),
            Some("BLEND") => AlphaMode::Blend,
            Some(other) => return Err(format!("has the unknown alphaMode {other:?}").into()),
        });
    material.unlit = extensions.unlit.is_some();
    material.double_sided = given.double_sided;
    material.normal_scale = given.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0);
    material.occlusion_strength = fraction(given.occlusion_texture.as_ref().and_then(|info| info.strength));
    // The rules for a material are the scene's.
    Scene::new().add_material(material.clone())?;
    Ok(material)
}

/// `None` for a texture that has no image, or only one that an extension gives.
fn image_use(root: &json::Root, info: &json::TextureInfo) -> Result<Option<ImageUse>> {
    let json::TextureTransform { offset, rotation, scale, tex_coord } = info.extensions.transform;
    // The rotation is counter-clockwise as seen in the image, where V runs down.
    let transform =
        Affine2::from_scale_angle_translation(scale.map_or(Vec2::ONE, Vec2::from), -rotation, offset.into());
    require(transform.is_finite(), "has a transform that is not finite")?;
    follow(&root.textures, "textures", info.index, |texture| {
        let sampler = match texture.sampler {
            Some(index) => follow(&root.samplers, "samplers", index, sampler)?,
            None => sampler(&json::Sampler::default())?,
        };
        let uv_set = tex_coord.unwrap_or(info.tex_coord);
        Ok(texture.source.map(|image| ImageUse { image, uv_set, transform, sampler }))
    })
}

fn sampler(given: &json::Sampler) -> Result<Sampler> {
    use Filter::{Linear, Nearest};
    let filter = |code: Option<u32>| match code.unwrap_or(9987) {
        9728 => Ok((Nearest, None)),
        9729 => Ok((Linear, None)),
        9984 => Ok((Nearest, Some(Nearest))),
        9985 => Ok((Linear, Some(Nearest))),
        9986 => Ok((Nearest, Some(Linear))),
        9987 => Ok((Linear, Some(Linear))),
        other => Err(format!("has the unknown filter {other}")),
    };
    let wrap = |code: Option<u32>| match code.unwrap_or(10497) {
        10497 => Ok(Wrap::Repeat),
        33071 => Ok(Wrap::Clamp),
        33648 => Ok(Wrap::Mirror),
        other => Err(format!("has the unknown wrap mode {other}")),
    };
    let mut sampler = Sampler::default();
    (sampler.magnify, _) = filter(given.mag_filter)?;
    (sampler.minify, sampler.mipmaps) = filter(given.min_filter)?;
    sampler.wrap = Some([wrap(given.wrap_s)?, wrap(given.wrap_t)?]);
    Ok(sampler)
}
