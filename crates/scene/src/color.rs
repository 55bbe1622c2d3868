//! Linear colours, and the sRGB curve.

use std::str::FromStr;

use crate::{SceneError, error::is_amount, error::is_fraction};

/// A colour in linear light with sRGB's primaries, and straight alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour from linear values.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour from linear values and straight alpha.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// Decodes a CSS colour such as `"tomato"`, `"#808080"` or `"hsl(20 80% 50% / 0.5)"`, clipped to sRGB's gamut.
    pub fn css(text: &str) -> Result<Self, SceneError> {
        let parsed = color::parse_color(text).map_err(|_| SceneError::Color(text.into()))?;
        Ok(parsed.to_alpha_color::<color::LinearSrgb>().components.map(|value| value.clamp(0.0, 1.0)).into())
    }

    /// This colour with another alpha.
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// This colour with its light, but not its alpha, multiplied by `factor`.
    pub const fn scaled(self, factor: f32) -> Self {
        Self::rgba(self.r * factor, self.g * factor, self.b * factor, self.a)
    }

    /// Red, green, blue and alpha.
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// The linear value of an sRGB-encoded one in [0, 1].
    pub fn decode_srgb(encoded: f32) -> f32 {
        if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
    }

    /// The sRGB encoding of a linear value in [0, 1].
    pub fn encode_srgb(linear: f32) -> f32 {
        if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
    }

    /// Whether all four values lie in [0, 1].
    pub fn is_displayable(self) -> bool {
        self.to_array().into_iter().all(is_fraction)
    }

    /// Whether this is an amount of light, however bright.
    pub(crate) fn is_light(self) -> bool {
        [self.r, self.g, self.b].into_iter().all(is_amount) && is_fraction(self.a)
    }
}

/// The rule behind [`Color::is_light`].
pub(crate) const LIGHT_RULE: &str = "must be finite and not negative, with alpha in [0, 1]";

impl From<[f32; 3]> for Color {
    fn from([r, g, b]: [f32; 3]) -> Self {
        Self::rgb(r, g, b)
    }
}

impl From<[f32; 4]> for Color {
    fn from([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }
}

impl FromStr for Color {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        Self::css(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn css_strings_are_decoded() {
        let bytes = |text| Color::css(text).unwrap().to_array().map(|c| (Color::encode_srgb(c) * 255.0).round() as u8);
        assert_eq!(bytes("#808080"), [128, 128, 128, 255]);
        assert_eq!(bytes("tomato"), [255, 99, 71, 255]);
        assert!((Color::css("#808080").unwrap().r - 0.21586).abs() < 1e-4);
        assert_eq!(Color::css("rgb(255 0 0 / 0.5)").unwrap().a, 0.5);
        assert!(Color::css("white").unwrap().is_displayable());
        assert_eq!(Color::css("tomatoe"), Err(SceneError::Color("tomatoe".into())));
    }
}
