//! Lights and their shadows.

use std::f32::consts::FRAC_PI_2;

use crate::{
    Color, Layers, SceneError, TextureId,
    color::LIGHT_RULE,
    error::{is_amount, require},
};

/// What makes a [`Node`](crate::Node) a light. It shines down the node's -Z while the node is visible, in every view
/// whatever its layers. Units are those of glTF's punctual lights: a white matte surface that faces a sun of intensity
/// π looks white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// Lux for a sun, and candela for the others.
    pub intensity: f32,
    /// Its shadows; none by default.
    pub shadows: Option<Shadows>,
}

/// The shape of a [`Light`].
///
/// A point or spot light with a finite `range` fades to nothing there, and costs nothing beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel light from far away.
    Sun,
    /// Light in all directions.
    Point {
        /// How far it reaches; it may be infinite.
        range: f32,
    },
    /// A cone of light.
    Spot {
        /// How far it reaches; it may be infinite.
        range: f32,
        /// The angle from the axis at which it starts to fade, in radians.
        inner: f32,
        /// The angle from the axis at which it ends, at most π/2.
        outer: f32,
    },
}

/// How a light casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// The layers that cast, whether or not a view draws them. Default: all.
    pub casters: Layers,
    /// The side of each map in texels: a power of two from 64 to 8192. `None`, the default, is 2048 for a sun, 1024 for
    /// a spot light or a cascade, and 512 for each of a point light's six faces. A sun with a size of its own gets
    /// cascades only if it asks for them.
    pub map_size: Option<u32>,
    /// For the scene's first sun: shadows reach this far from each camera, in four cascades that are fitted and drawn
    /// for each view. `None`, the default, fits one map around all casters and shares it between the views;
    /// where the world is too large for that map, cascades sharpen it near each camera.
    pub cascade_distance: Option<f32>,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { casters: Layers::ALL, map_size: None, cascade_distance: None }
    }
}

impl Shadows {
    /// Cast only by `casters`.
    pub fn cast_by(self, casters: Layers) -> Self {
        Self { casters, ..self }
    }

    /// In cascades that reach `distance` from each camera.
    pub fn cascaded(self, distance: f32) -> Self {
        Self { cascade_distance: Some(distance), ..self }
    }
}

impl Light {
    /// A sun.
    pub fn sun(color: impl Into<Color>, intensity: f32) -> Self {
        Self { kind: LightKind::Sun, color: color.into(), intensity, shadows: None }
    }

    /// A point light.
    pub fn point(color: impl Into<Color>, intensity: f32, range: f32) -> Self {
        Self { kind: LightKind::Point { range }, ..Self::sun(color, intensity) }
    }

    /// A spot light; see [`LightKind::Spot`].
    pub fn spot(color: impl Into<Color>, intensity: f32, range: f32, inner: f32, outer: f32) -> Self {
        Self { kind: LightKind::Spot { range, inner, outer }, ..Self::sun(color, intensity) }
    }

    /// Casting shadows.
    pub fn with_shadows(self, shadows: Shadows) -> Self {
        Self { shadows: Some(shadows), ..self }
    }

    /// How far it reaches.
    pub fn range(&self) -> f32 {
        match self.kind {
            LightKind::Sun => f32::INFINITY,
            LightKind::Point { range } | LightKind::Spot { range, .. } => range,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require(self.color.is_light(), "Light::color", LIGHT_RULE)?;
        require(is_amount(self.intensity), "Light::intensity", "must be finite and not negative")?;
        require(self.range() > 0.0, "Light::kind", "must have a range above 0")?;
        if let LightKind::Spot { inner, outer, .. } = self.kind {
            let ordered = 0.0 <= inner && inner <= outer && 0.0 < outer && outer <= FRAC_PI_2;
            require(ordered, "Light::kind", "must have angles with 0 <= inner <= outer <= 90 degrees, and outer > 0")?;
        }
        let Shadows { map_size, cascade_distance, .. } = self.shadows.unwrap_or_default();
        let is_size = |size: u32| size.is_power_of_two() && (64..=8192).contains(&size);
        require(map_size.is_none_or(is_size), "Shadows::map_size", "must be a power of two from 64 to 8192")?;
        let is_distance = |distance: f32| distance > 0.0 && distance.is_finite();
        require(cascade_distance.is_none_or(is_distance), "Shadows::cascade_distance", "must be finite and above 0")
    }
}

/// Light from all around, given by an equirectangular picture whose centre lies towards -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The picture: 8-bit sRGB or float texels.
    pub texture: TextureId,
    /// The factor on its light. Default: 1.
    pub intensity: f32,
    /// Its turn about +Y, in radians.
    pub rotation: f32,
}

impl From<TextureId> for Environment {
    fn from(texture: TextureId) -> Self {
        Self { texture, intensity: 1.0, rotation: 0.0 }
    }
}
