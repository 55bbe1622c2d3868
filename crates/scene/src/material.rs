//! Materials: how a surface answers light.

use std::sync::Arc;

use glam::Affine2;

use crate::{
    Color, SceneError, TextureId,
    color::LIGHT_RULE,
    error::{is_amount, is_fraction, require},
};

/// A surface in glTF's metallic-roughness model. Each texture multiplies the factor beside it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// The surface's colour and opacity. Default: white.
    pub base_color: Color,
    /// Whether the surface shows its base colour as it is, whatever the lights.
    pub unlit: bool,
    /// From 0, the default, for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// From 0 for polished to 1 for matte. Default: 0.5.
    pub roughness: f32,
    /// The light that a lit surface gives off, of any brightness. Default: black.
    pub emissive: Color,
    /// What alpha does.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Whether nearer things hide it. Default: true. Without the test it writes no depth either.
    pub depth_test: bool,
    /// The width of lines and points in pixels, up to 1024. Default: 1.
    pub line_width: f32,
    /// Colour and alpha.
    pub base_color_texture: Option<TextureRef>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<TextureRef>,
    /// Normals in tangent space, with +Y up in the image.
    pub normal_texture: Option<TextureRef>,
    /// The strength of the normal texture. Default: 1.
    pub normal_scale: f32,
    /// In red, how much ambient and environment light arrives.
    pub occlusion_texture: Option<TextureRef>,
    /// The strength of the occlusion texture, from 0 to 1. Default: 1.
    pub occlusion_strength: f32,
    /// The colour of the emitted light.
    pub emissive_texture: Option<TextureRef>,
    /// Your own WGSL, which has the last word on the surface before it is lit.
    pub shader: Option<SurfaceShader>,
}

/// What a material's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// [`Blend`](Self::Blend) if the base colour's alpha is under 1, else [`Opaque`](Self::Opaque).
    #[default]
    Auto,
    /// Nothing.
    Opaque,
    /// The surface is opaque where alpha reaches this cutoff, and absent elsewhere.
    Mask(f32),
    /// The surface is blended over what lies behind. It tests depth, and writes none.
    Blend,
}

/// A material's use of a texture. A [`TextureId`] converts into one with the defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureRef {
    /// The texture. Once it is removed, the material draws as if it had none.
    pub texture: TextureId,
    /// Which of the mesh's two sets of coordinates to use: 0, the default, or 1.
    pub uv_set: u32,
    /// Applied to the coordinates.
    pub transform: Affine2,
    /// How to filter and wrap.
    pub sampler: Sampler,
}

impl From<TextureId> for TextureRef {
    fn from(texture: TextureId) -> Self {
        Self { texture, uv_set: 0, transform: Affine2::IDENTITY, sampler: Sampler::default() }
    }
}

/// How a texture is filtered and wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// Where texels are larger than pixels. Default: linear.
    pub magnify: Filter,
    /// Where texels are smaller than pixels. Default: linear.
    pub minify: Filter,
    /// Between mipmaps; `None` uses only the full image. Default: linear.
    pub mipmaps: Option<Filter>,
    /// Outside [0, 1], across and down. `None`, the default, repeats an image and clamps a target.
    pub wrap: Option<[Wrap; 2]>,
    /// The most samples on slanted surfaces, from 1 to 16, if all filters are linear. `None`, the default, is 8 on a
    /// GPU and 1 on a software adapter, where it costs many times more.
    pub anisotropy: Option<u16>,
}

impl Default for Sampler {
    fn default() -> Self {
        let linear = Filter::Linear;
        Self { magnify: linear, minify: linear, mipmaps: Some(linear), wrap: None, anisotropy: None }
    }
}

/// How neighbouring texels or mipmaps are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest is taken.
    Nearest,
    /// They are interpolated.
    Linear,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture again, mirrored each time.
    Mirror,
    /// The edge's colour.
    Clamp,
}

/// A surface function in WGSL, with its own uniforms and textures.
///
/// The source defines `fn surface(at: SurfacePoint, given: Surface) -> Surface`, and may call `param(i)` and
/// `sample_texture(i, uv)`.
///
/// ```wgsl
/// struct SurfacePoint { position: vec3f, to_eye: vec3f, uv: vec2f, uv1: vec2f, color: vec4f }
/// struct Surface { color: vec4f, normal: vec3f, metallic: f32, roughness: f32, occlusion: f32, emissive: vec3f }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SurfaceShader {
    /// The source.
    pub wgsl: Arc<str>,
    /// What `param(i)` returns; at most [`MAX_PARAMS`](Self::MAX_PARAMS).
    pub params: Vec<[f32; 4]>,
    /// The colour textures that `sample_texture(i, uv)` reads; at most [`MAX_TEXTURES`](Self::MAX_TEXTURES).
    pub textures: Vec<TextureRef>,
}

impl SurfaceShader {
    /// The most parameters.
    pub const MAX_PARAMS: usize = 16;
    /// The most textures.
    pub const MAX_TEXTURES: usize = 4;

    /// A shader with no parameters or textures yet.
    pub fn new(wgsl: impl Into<Arc<str>>) -> Self {
        Self { wgsl: wgsl.into(), params: Vec::new(), textures: Vec::new() }
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::lit(Color::WHITE)
    }
}

impl Material {
    /// A lit dielectric of this colour, blended if its alpha is under 1.
    pub fn lit(color: impl Into<Color>) -> Self {
        Self {
            base_color: color.into(),
            unlit: false,
            metallic: 0.0,
            roughness: 0.5,
            emissive: Color::BLACK,
            alpha_mode: AlphaMode::Auto,
            double_sided: false,
            depth_test: true,
            line_width: 1.0,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive_texture: None,
            shader: None,
        }
    }

    /// A surface that shows exactly this colour, blended if its alpha is under 1.
    pub fn unlit(color: impl Into<Color>) -> Self {
        Self { unlit: true, ..Self::lit(color) }
    }

    /// With these metallic and roughness factors.
    pub fn finish(self, metallic: f32, roughness: f32) -> Self {
        Self { metallic, roughness, ..self }
    }

    /// Giving off this light.
    pub fn glowing(self, emissive: impl Into<Color>) -> Self {
        Self { emissive: emissive.into(), ..self }
    }

    /// With a base colour texture.
    pub fn textured(self, texture: impl Into<TextureRef>) -> Self {
        Self { base_color_texture: Some(texture.into()), ..self }
    }

    /// With this alpha mode.
    pub fn alpha(self, alpha_mode: AlphaMode) -> Self {
        Self { alpha_mode, ..self }
    }

    /// With back faces drawn too.
    pub fn two_sided(self) -> Self {
        Self { double_sided: true, ..self }
    }

    /// Drawn over nearer things.
    pub fn without_depth_test(self) -> Self {
        Self { depth_test: false, ..self }
    }

    /// Whether it is blended over what lies behind.
    pub fn is_blended(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend || self.alpha_mode == AlphaMode::Auto && self.base_color.a < 1.0
    }

    /// Its texture slots: base colour, metallic-roughness, normal, occlusion, emissive, and then its shader's.
    pub fn textures(&self) -> [Option<TextureRef>; 5 + SurfaceShader::MAX_TEXTURES] {
        let standard = [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ];
        let custom = |slot: usize| self.shader.as_ref()?.textures.get(slot - standard.len()).copied();
        std::array::from_fn(|slot| standard.get(slot).copied().unwrap_or_else(|| custom(slot)))
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        const FRACTION: &str = "must lie in [0, 1]";
        require(self.base_color.is_light(), "Material::base_color", LIGHT_RULE)?;
        require(self.emissive.is_light(), "Material::emissive", LIGHT_RULE)?;
        require(is_fraction(self.metallic), "Material::metallic", FRACTION)?;
        require(is_fraction(self.roughness), "Material::roughness", FRACTION)?;
        require(is_fraction(self.occlusion_strength), "Material::occlusion_strength", FRACTION)?;
        require(self.normal_scale.is_finite(), "Material::normal_scale", "must be finite")?;
        require((0.0..=1024.0).contains(&self.line_width), "Material::line_width", "must lie in [0, 1024]")?;
        if let AlphaMode::Mask(cutoff) = self.alpha_mode {
            require(is_amount(cutoff), "Material::alpha_mode", "must have a finite cutoff of 0 or more")?;
        }
        if let Some(SurfaceShader { params, textures, .. }) = &self.shader {
            require(params.len() <= SurfaceShader::MAX_PARAMS, "SurfaceShader::params", "must hold at most 16")?;
            require(textures.len() <= SurfaceShader::MAX_TEXTURES, "SurfaceShader::textures", "must hold at most 4")?;
        }
        self.textures().into_iter().flatten().try_for_each(|used| {
            require(used.uv_set < 2, "TextureRef::uv_set", "must be 0 or 1")?;
            require(used.transform.is_finite(), "TextureRef::transform", "must be finite")?;
            let anisotropy = used.sampler.anisotropy.unwrap_or(1);
            require((1..=16).contains(&anisotropy), "Sampler::anisotropy", "must lie in [1, 16]")
        })
    }
}
