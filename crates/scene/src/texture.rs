//! Images for materials, and offscreen targets.

use std::{fmt, sync::Arc};

use crate::{SceneError, error::require};

/// An image that materials sample. Rows run from the top, where texture coordinates are (0, 0).
///
/// 8-bit images have no colour space of their own: they are read as sRGB where a material wants a colour, and as
/// plain numbers elsewhere. Mipmaps are made for you.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The width and the height in texels.
    pub size: [u32; 2],
    /// Where the texels come from.
    pub texels: Texels,
}

/// The contents of a [`Texture`].
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum Texels {
    /// Red, green, blue and straight alpha, a byte each.
    Rgba8(Arc<[u8]>),
    /// Linear red, green, blue and straight alpha, of any brightness.
    Float(Arc<[f32]>),
    /// Whatever views draw to it; transparent until then.
    Target(TargetFormat),
    /// A GPU texture that the host hands to the renderer; white until then.
    External,
}

/// What an offscreen target stores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TargetFormat {
    /// 8-bit sRGB.
    #[default]
    Srgb8,
    /// 16-bit floats, which keep light that is brighter than white.
    Float16,
}

impl Texture {
    /// The longest side. A device may allow less.
    pub const MAX_SIZE: u32 = 32_768;

    /// An 8-bit image.
    pub fn rgba8(size: [u32; 2], bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { size, texels: Texels::Rgba8(bytes.into()) }
    }

    /// An image of linear floats, four to a texel.
    pub fn float(size: [u32; 2], values: impl Into<Arc<[f32]>>) -> Self {
        Self { size, texels: Texels::Float(values.into()) }
    }

    /// An offscreen target for [`Viewport::render_target`](crate::Viewport::render_target). It keeps its picture until
    /// a view draws to it, or until it is replaced by one of another size or format.
    pub fn target(size: [u32; 2], format: TargetFormat) -> Self {
        Self { size, texels: Texels::Target(format) }
    }

    /// A stand-in for a GPU texture of the host's.
    pub fn external() -> Self {
        Self { size: [1, 1], texels: Texels::External }
    }

    /// Whether views can draw to it.
    pub fn is_target(&self) -> bool {
        matches!(self.texels, Texels::Target(_))
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        let [width, height] = self.size;
        let least = u32::from(!self.is_target());
        let fits = self.size.iter().all(|side| (least..=Self::MAX_SIZE).contains(side));
        require(fits, "Texture::size", format_args!("is {width} x {height}, but sides run from {least} to 32768"))?;
        let given = match &self.texels {
            Texels::Rgba8(bytes) => bytes.len(),
            Texels::Float(values) => values.len(),
            Texels::Target(_) | Texels::External => return Ok(()),
        };
        let needed = u64::from(width) * u64::from(height) * 4;
        require(given as u64 == needed, "Texture::texels", format_args!("holds {given} values, not {needed}"))
    }
}

impl fmt::Debug for Texels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rgba8(_) => f.write_str("Rgba8(..)"),
            Self::Float(_) => f.write_str("Float(..)"),
            Self::Target(format) => write!(f, "Target({format:?})"),
            Self::External => f.write_str("External"),
        }
    }
}
