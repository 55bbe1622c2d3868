//! What a render call draws to.

use manyview_scene::{Color, Lens, Viewport};
use wgpu::{TextureFormat, TextureView};

/// The attachments of a render call. Each is a whole 2D texture without MSAA; all have the same size.
///
/// Colour is stored with premultiplied alpha. A format that is neither sRGB nor float, such as `Rgba8Unorm`, gets
/// sRGB-encoded values too, so all formats give the same picture.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Target<'a> {
    /// The size in pixels; by default that of the texture.
    pub size: [u32; 2],
    /// The colour attachment, and the view's format. Without one, nothing is shaded.
    pub color: Option<(&'a TextureView, TextureFormat)>,
    /// Fills the pixels that no view covers. `None` leaves them as they are.
    pub background: Option<Color>,
    /// The host's depth attachment. Views that keep depth are tested against what it holds, and all views leave their
    /// depth in it.
    pub depth: Option<(&'a TextureView, DepthDirection)>,
    /// Physical pixels to a logical one, for screen cameras that ask for those.
    pub scale_factor: f32,
    /// An `R32Float` attachment for the distance along the camera's axis, in world units; infinite where nothing is.
    /// For a device that cannot draw to that format, an `Rgba8Unorm` one gets each float's bytes, the lowest first.
    pub distances: Option<&'a TextureView>,
    /// An `R32Uint` attachment for each pixel's [object id](manyview_scene::Node::object_id); 0 where nothing is.
    pub ids: Option<&'a TextureView>,
    /// An `Rgba16Float` attachment for unit normals in the world; 0 where nothing is.
    pub normals: Option<&'a TextureView>,
}

/// How a depth attachment stores depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthDirection {
    /// 0 is nearest.
    Standard,
    /// 1 is nearest.
    Reversed,
}

impl DepthDirection {
    /// The stored value of a depth for which 0 is nearest.
    pub fn stored(self, depth: f32) -> f32 {
        if self == Self::Reversed { 1.0 - depth } else { depth }
    }

    /// The test that passes what is nearer or as near.
    pub fn compare(self) -> wgpu::CompareFunction {
        if self == Self::Reversed { wgpu::CompareFunction::GreaterEqual } else { wgpu::CompareFunction::LessEqual }
    }
}

bitflags::bitflags! {
    /// The pictures that [`Headless`](crate::Headless) or a [`CameraBatch`](crate::CameraBatch) makes.
    ///
    /// Depth, ids and normals hold the nearest opaque surface and are never blended or averaged. They are reset
    /// wherever colour is cleared.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Outputs: u8 {
        /// 8-bit sRGB colour.
        const COLOR = 1;
        /// The distance along the camera's axis; see [`Target::distances`].
        const DEPTH = 2;
        /// Object ids; see [`Target::ids`].
        const IDS = 4;
        /// World normals; see [`Target::normals`].
        const NORMALS = 8;
    }
}

/// The format of each of the [`Outputs`], in the order of their bits and of the shaders' locations.
pub(crate) const OUTPUT_FORMATS: [TextureFormat; 4] =
    [TextureFormat::Rgba8UnormSrgb, TextureFormat::R32Float, TextureFormat::R32Uint, TextureFormat::Rgba16Float];

impl<'a> Target<'a> {
    /// A colour attachment. `format` is the view's, which need not be its texture's.
    pub fn new(view: &'a TextureView, format: TextureFormat) -> Self {
        let size = [view.texture().width(), view.texture().height()];
        Self { color: Some((view, format)), ..Self::without_color(size) }
    }

    /// A target with no attachment yet: for distances, ids or normals alone, or for views that have their own targets.
    pub fn without_color(size: [u32; 2]) -> Self {
        Self {
            size,
            color: None,
            background: None,
            depth: None,
            scale_factor: 1.0,
            distances: None,
            ids: None,
            normals: None,
        }
    }

    /// With `color` where no view is.
    pub fn background(self, color: impl Into<Color>) -> Self {
        Self { background: Some(color.into()), ..self }
    }

    /// With the host's depth attachment.
    pub fn depth(self, view: &'a TextureView, direction: DepthDirection) -> Self {
        Self { depth: Some((view, direction)), ..self }
    }

    /// With this many physical pixels to a logical one.
    pub fn scale_factor(self, scale_factor: f32) -> Self {
        Self { scale_factor, ..self }
    }
}

/// What a host needs to draw within a view; see [`Renderer::record_with`](crate::Renderer::record_with).
///
/// The pass's viewport, depth range and scissor are the view's. A pipeline must match the formats and the sample count
/// here, which can differ from view to view and from call to call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ViewPass<'a> {
    /// The view.
    pub viewport: &'a Viewport,
    /// Its camera.
    pub lens: Lens,
    /// From the world to the pass's clip space, with depth as it is stored.
    pub clip_from_world: glam::Mat4,
    /// The same from the world less [`Lens::eye`], which stays precise far from the origin.
    pub clip_from_relative: glam::Mat4,
    /// The pixels that the view draws to: x, y, width and height from the attachment's top-left corner.
    pub scissor: [u32; 4],
    /// The formats of the pass's colour, distance, id and normal attachments.
    pub formats: [Option<TextureFormat>; 4],
    /// Whether the shader has to encode its colour as sRGB, because the format does not.
    pub needs_srgb_encoding: bool,
    /// The format of its depth attachment.
    pub depth_format: TextureFormat,
    /// How that stores depth.
    pub depth_direction: DepthDirection,
    /// Its sample count.
    pub samples: u32,
}
