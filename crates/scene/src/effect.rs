//! The effects that a view can apply to its own picture.

use std::sync::Arc;

use crate::{Color, Layers, error::is_amount, error::is_fraction};

/// One step of a view's chain. It works in linear, unclamped light, and sees only that view's picture.
/// Lengths are in pixels of the target, whatever the view's resolution scale.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// Brings bright light into the displayable range.
    ToneMap {
        /// The curve.
        curve: ToneCurve,
        /// The factor that light is multiplied by first; 1 leaves it.
        exposure: f32,
    },
    /// Changes saturation, contrast and tint.
    Grade(Grade),
    /// Spreads a glow around bright light. It belongs before tone mapping.
    Bloom {
        /// Light above this glows; 1 is white.
        threshold: f32,
        /// How much of that light is added as glow.
        intensity: f32,
    },
    /// A Gaussian blur.
    Blur {
        /// How far a pixel spreads, up to [`Effect::MAX_RADIUS`].
        radius: f32,
    },
    /// Darkens towards the view's corners.
    Vignette {
        /// How dark the corners get, from 0 to 1.
        strength: f32,
    },
    /// Smooths jagged edges. It belongs after tone mapping.
    Fxaa,
    /// Draws a line around the silhouette of the view's items on some layers, also where other things hide them.
    Outline {
        /// The layers to outline.
        layers: Layers,
        /// The line's colour.
        color: Color,
        /// The line's width, up to [`Effect::MAX_RADIUS`].
        width: f32,
    },
    /// A pass of your own.
    ///
    /// `wgsl` defines `fn effect(pixel: vec2i) -> vec4f`, where `pixel` counts from the view's top-left corner and
    /// colours are linear with premultiplied alpha. It may call `color_at(pixel)`, `depth_at(pixel)` (the distance along
    /// the camera's axis), `view_size()` and `param(i)`; positions outside the view are clamped to its edge.
    Custom {
        /// The source.
        wgsl: Arc<str>,
        /// What `param(0)` to `param(3)` return.
        params: [[f32; 4]; 4],
    },
}

/// A tone-mapping curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneCurve {
    /// Khronos PBR Neutral, which keeps base colours as they are under plain lighting.
    #[default]
    Neutral,
    /// AgX, which fades bright colours towards white as film does.
    AgX,
}

/// The settings of [`Effect::Grade`]. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grade {
    /// 0 is grey, 1 unchanged.
    pub saturation: f32,
    /// The power that light is raised to around middle grey (0.18); 1 is unchanged.
    pub contrast: f32,
    /// The colour that light is multiplied by.
    pub tint: Color,
}

impl Default for Grade {
    fn default() -> Self {
        Self { saturation: 1.0, contrast: 1.0, tint: Color::WHITE }
    }
}

impl Effect {
    /// The largest blur radius and outline width.
    pub const MAX_RADIUS: f32 = 256.0;

    /// Tone mapping with an exposure of 1.
    pub fn tone_map(curve: ToneCurve) -> Self {
        Self::ToneMap { curve, exposure: 1.0 }
    }

    /// A colour grade; see [`Grade`].
    pub fn grade(saturation: f32, contrast: f32, tint: Color) -> Self {
        Self::Grade(Grade { saturation, contrast, tint })
    }

    /// A pass of your own whose parameters are zero; see [`Effect::Custom`].
    pub fn custom(wgsl: impl Into<Arc<str>>) -> Self {
        Self::Custom { wgsl: wgsl.into(), params: Default::default() }
    }

    /// The rule that this effect breaks, if any.
    pub(crate) fn broken_rule(&self) -> Option<&'static str> {
        let is_radius = |radius| (0.0..=Self::MAX_RADIUS).contains(&radius);
        let (holds, rule) = match *self {
            Self::ToneMap { exposure, .. } => (is_amount(exposure), "an exposure that is negative or not finite"),
            Self::Grade(Grade { saturation, contrast, tint }) => (
                is_amount(saturation) && is_amount(contrast) && tint.is_light(),
                "a grade whose saturation, contrast or tint is negative or not finite",
            ),
            Self::Bloom { threshold, intensity } => (
                is_amount(threshold) && is_amount(intensity),
                "a bloom whose threshold or intensity is negative or not finite",
            ),
            Self::Blur { radius } => (is_radius(radius), "a blur whose radius is outside [0, 256]"),
            Self::Vignette { strength } => (is_fraction(strength), "a vignette whose strength is outside [0, 1]"),
            Self::Outline { color, width, .. } => (
                color.is_light() && is_radius(width),
                "an outline whose width is outside [0, 256], or whose colour is negative or not finite",
            ),
            Self::Fxaa | Self::Custom { .. } => return None,
        };
        (!holds).then_some(rule)
    }
}
