//! Viewports: where a camera's picture goes, and how.

use std::fmt;

use glam::Vec2;
use smol_str::{SmolStr, ToSmolStr};

use crate::{
    Color, Effect, Layers, Lens, NodeId, PixelRect, Rect, Scene, Texture, TextureId, ViewError,
    error::{is_amount, is_fraction},
    pixel_rect,
};

/// A view's name, made from a string or a number. Up to 23 bytes need no allocation.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ViewId(SmolStr);

impl ViewId {
    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for ViewId {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl From<String> for ViewId {
    fn from(name: String) -> Self {
        Self(name.into())
    }
}

impl From<usize> for ViewId {
    fn from(number: usize) -> Self {
        Self(number.to_smolstr())
    }
}

impl PartialEq<&str> for ViewId {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl fmt::Display for ViewId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for ViewId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.as_str())
    }
}

/// Fog that thickens evenly with the distance from the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// The colour that things fade to; its alpha is the most that they fade.
    pub color: Color,
    /// The distance at which it begins.
    pub start: f32,
    /// The distance at which it is thickest.
    pub end: f32,
}

impl Fog {
    /// Fog of `color` between two distances.
    pub fn new(color: impl Into<Color>, start: f32, end: f32) -> Self {
        Self { color: color.into(), start, end }
    }
}

/// One view of a scene: a camera, a rectangle of a target, and how to draw there.
///
/// A view's pixels are those that it would give if drawn alone over the same background. Views are drawn in the order
/// given, so a later one covers an earlier one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewport {
    /// Unique within a render call. Errors, statistics and GPU debug labels name the view by it.
    pub id: ViewId,
    /// The camera node whose picture fills the rectangle.
    pub camera: NodeId,
    /// The left edge.
    pub x: f32,
    /// The bottom edge: the origin is the target's bottom-left corner, and +Y is up.
    pub y: f32,
    /// The extent to the right.
    pub width: f32,
    /// The extent upwards.
    pub height: f32,
    /// Whether the rectangle is in fractions of the target rather than in pixels.
    pub normalized: bool,
    /// Replaces the rectangle's pixels first. `None`, the default, draws over what is there.
    pub clear_color: Option<Color>,
    /// The depth that the rectangle starts with. Default: 1. `None` keeps what earlier views of the call left.
    pub clear_depth: Option<f32>,
    /// The depth of the camera's near plane. Default: 0, which is nearest however depth is stored.
    pub min_depth: f32,
    /// The depth of the camera's far plane. Default: 1.
    pub max_depth: f32,
    /// The layers to draw, in place of the camera's.
    pub layer_mask: Option<Layers>,
    /// A [`Texture::target`] to draw to, in place of the call's own target.
    pub render_target: Option<TextureId>,
    /// This view's effects, in order.
    pub post_processing: Vec<Effect>,
    /// This view's MSAA. Default: 1. Every device has 1 and 4.
    pub samples: u32,
    /// The view is drawn at its size times this, rounded up, and then resampled. In (0, 4]; default: 1.
    pub resolution_scale: f32,
    /// How much the finished view shows over what lies beneath. Default: 1.
    pub opacity: f32,
    /// The radius of the corners in pixels. Half the shorter side, or more, makes a square view a circle.
    pub corner_radius: f32,
    /// This view's fog.
    pub fog: Option<Fog>,
    /// Whether the scene's [`Environment`](crate::Environment) shows behind everything.
    pub sky: bool,
    /// Limits the view to the subtree of this [world root](crate::Node::is_world) and to what is in no world.
    pub world: Option<NodeId>,
    /// How many mirrors or portals deep the view sees. Default: 2; at most [`Viewport::MAX_PORTAL_DEPTH`].
    pub portal_depth: u32,
}

impl Viewport {
    /// The largest [`portal_depth`](Self::portal_depth).
    pub const MAX_PORTAL_DEPTH: u32 = 16;
    /// The longest chain of effects.
    pub const MAX_EFFECTS: usize = 32;

    /// A view of a rectangle in pixels, given in floats or as a [`PixelRect`].
    pub fn new(id: impl Into<ViewId>, camera: NodeId, rect: impl Into<Rect>) -> Self {
        let Rect { x, y, width, height } = rect.into();
        Self {
            id: id.into(),
            camera,
            x,
            y,
            width,
            height,
            normalized: false,
            clear_color: None,
            clear_depth: Some(1.0),
            min_depth: 0.0,
            max_depth: 1.0,
            layer_mask: None,
            render_target: None,
            post_processing: Vec::new(),
            samples: 1,
            resolution_scale: 1.0,
            opacity: 1.0,
            corner_radius: 0.0,
            fog: None,
            sky: false,
            world: None,
            portal_depth: 2,
        }
    }

    /// A view of a rectangle in fractions of the target.
    pub fn normalized(id: impl Into<ViewId>, camera: NodeId, rect: impl Into<Rect>) -> Self {
        Self { normalized: true, ..Self::new(id, camera, rect) }
    }

    /// A view of the whole target.
    pub fn full_screen(id: impl Into<ViewId>, camera: NodeId) -> Self {
        Self::normalized(id, camera, Rect::UNIT)
    }

    /// Cleared to `color` first.
    pub fn clear(self, color: impl Into<Color>) -> Self {
        Self { clear_color: Some(color.into()), ..self }
    }

    /// Drawing `layers`, whatever the camera sees.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layer_mask: Some(layers), ..self }
    }

    /// Depth-tested against what earlier views left.
    pub fn keep_depth(self) -> Self {
        Self { clear_depth: None, ..self }
    }

    /// With the near and far planes at these depths.
    pub fn depth_range(self, min_depth: f32, max_depth: f32) -> Self {
        Self { min_depth, max_depth, ..self }
    }

    /// Drawn to an offscreen target.
    pub fn target(self, target: TextureId) -> Self {
        Self { render_target: Some(target), ..self }
    }

    /// With `effect` at the end of its chain.
    pub fn effect(mut self, effect: Effect) -> Self {
        self.post_processing.push(effect);
        self
    }

    /// With this many samples to a pixel.
    pub fn msaa(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// The rectangle as given.
    pub fn rect(&self) -> Rect {
        Rect::new(self.x, self.y, self.width, self.height)
    }

    /// The bottom-left corner as given.
    pub fn position(&self) -> Vec2 {
        self.rect().position()
    }

    /// The size as given.
    pub fn size(&self) -> Vec2 {
        self.rect().size()
    }

    /// Assigns the rectangle, in the units that [`normalized`](field@Self::normalized) says. Nothing else changes.
    pub fn set_rect(&mut self, rect: impl Into<Rect>) {
        Rect { x: self.x, y: self.y, width: self.width, height: self.height } = rect.into();
    }

    /// Assigns a rectangle of whole pixels, and so turns [`normalized`](field@Self::normalized) off.
    pub fn set_pixel_rect(&mut self, rect: PixelRect) {
        self.set_rect(rect);
        self.normalized = false;
    }

    /// The view's whole pixels on a target of this size, uncropped; see [`pixel_rect`].
    pub fn pixel_rect(&self, target_size: [u32; 2]) -> PixelRect {
        pixel_rect(self.rect(), self.normalized, target_size)
    }

    /// The layers that the view draws: its own mask, or else its camera's.
    pub fn effective_layers(&self, scene: &Scene) -> Layers {
        let of_camera = || Some(scene.node(self.camera)?.camera.as_ref()?.layers);
        self.layer_mask.or_else(of_camera).unwrap_or(Layers::NONE)
    }

    /// The view's camera, placed and projected for a target of this size and scale factor.
    pub fn lens(&self, scene: &Scene, target_size: [u32; 2], scale_factor: f32) -> Result<Lens, ViewError> {
        let refuse = |rule: &dyn fmt::Display| ViewError::new(&self.id, "camera", rule);
        let (node, pose) = (scene.node(self.camera).zip(scene.world_transform(self.camera)))
            .ok_or_else(|| refuse(&"was removed, or belongs to another scene"))?;
        let camera = node.camera.as_ref().ok_or_else(|| refuse(&"is a node without a camera"))?;
        let size_px = self.pixel_rect(target_size).size();
        let clip_from_view = (camera.projection.clip_from_view(size_px, scale_factor))
            .map_err(|rule| refuse(&format_args!("has a degenerate projection: {rule}")))?;
        Lens::new(pose, clip_from_view, size_px)
            .ok_or_else(|| refuse(&"has a world transform that is not finite, or has a scale of 0"))
    }

    /// Checks every rule that needs no device, apart from those on the camera, which [`lens`](Self::lens) checks.
    pub fn validate(&self, scene: &Scene) -> Result<(), ViewError> {
        let check =
            |holds: bool, field, rule: &str| holds.then_some(()).ok_or_else(|| ViewError::new(&self.id, field, rule));
        const AMOUNT: &str = "must be finite and not negative";
        const FRACTION: &str = "must lie in [0, 1]";
        check(self.x.is_finite(), "x", "must be finite")?;
        check(self.y.is_finite(), "y", "must be finite")?;
        check(is_amount(self.width), "width", AMOUNT)?;
        check(is_amount(self.height), "height", AMOUNT)?;
        check(self.clear_color.is_none_or(Color::is_displayable), "clear_color", FRACTION)?;
        check(self.clear_depth.is_none_or(is_fraction), "clear_depth", FRACTION)?;
        check(is_fraction(self.min_depth), "min_depth", FRACTION)?;
        check(is_fraction(self.max_depth), "max_depth", FRACTION)?;
        check(self.min_depth <= self.max_depth, "min_depth", "must not exceed `max_depth`")?;
        check(self.resolution_scale > 0.0 && self.resolution_scale <= 4.0, "resolution_scale", "must lie in (0, 4]")?;
        check(is_fraction(self.opacity), "opacity", FRACTION)?;
        check(self.corner_radius >= 0.0, "corner_radius", "must be 0 or more")?;
        check(self.portal_depth <= Self::MAX_PORTAL_DEPTH, "portal_depth", "must not exceed 16")?;
        let is_fog = |fog: Fog| fog.color.is_light() && is_amount(fog.start) && is_amount(fog.end - fog.start);
        check(self.fog.is_none_or(is_fog), "fog", "must have finite distances with 0 <= start <= end, and a colour")?;
        let is_target = |target| scene.texture(target).is_some_and(Texture::is_target);
        check(self.render_target.is_none_or(is_target), "render_target", "was removed, or is no `Texture::target`")?;
        let is_world = |root| scene.node(root).is_some_and(|node| node.is_world);
        check(self.world.is_none_or(is_world), "world", "was removed, or is no world root")?;
        check(self.post_processing.len() <= Self::MAX_EFFECTS, "post_processing", "must hold at most 32 effects")?;
        match self.post_processing.iter().find_map(Effect::broken_rule) {
            Some(rule) => Err(ViewError::new(&self.id, "post_processing", format_args!("has {rule}"))),
            None => Ok(()),
        }
    }
}
