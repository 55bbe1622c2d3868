//! The formats of a pass, and how colour is stored in each.

use half::f16;
use manyview_scene::Color;
use wgpu::TextureFormat;

use crate::{DepthDirection, plan::features::Features};

/// The depth format of the renderer's own attachments, which store it reversed for even precision.
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// The format for [`Features::DISTANCE_BYTES`].
pub(crate) const DISTANCE_BYTES: TextureFormat = TextureFormat::Rgba8Unorm;

/// A colour attachment's format, and what shaders must do for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ColorFormat {
    pub(crate) format: TextureFormat,
    pub(crate) features: Features,
    /// The highest code of the sRGB-encoded picture that the colour ends up in, or 0 if that holds floats.
    pub(crate) codes: u16,
}

impl ColorFormat {
    pub(crate) const HDR: Self =
        Self { format: TextureFormat::Rgba16Float, features: Features::ROUND_TO_HALF, codes: 0 };
    pub(crate) const SRGB: Self =
        Self { format: TextureFormat::Rgba8UnormSrgb, features: Features::empty(), codes: 255 };

    /// `None` for a format that cannot hold a picture.
    pub(crate) fn of(format: TextureFormat, device: wgpu::Features) -> Option<Self> {
        use TextureFormat as F;
        let encoded = Features::CLAMP | Features::ROUND_TO_HALF | Features::ENCODE;
        let (features, codes) = match format {
            F::Rgba8UnormSrgb | F::Bgra8UnormSrgb => (Features::empty(), 255),
            F::Rgba8Unorm | F::Bgra8Unorm => (encoded, 255),
            F::Rgb10a2Unorm => (encoded, 1023),
            F::Rgba16Float => (Features::ROUND_TO_HALF, 0),
            F::Rgba32Float => (Features::ROUND_TO_HALF.when(!device.contains(wgpu::Features::FLOAT32_BLENDABLE)), 0),
            F::Rg11b10Ufloat => (Features::empty(), 0),
            _ => return None,
        };
        Some(Self { format, features, codes })
    }

    /// Whether the GPU can blend into it in linear light.
    pub(crate) fn blends(self) -> bool {
        self.format == Self::HDR.format || !self.features.contains(Features::ROUND_TO_HALF)
    }

    /// What stands in for a format that does not blend, in frames that blend.
    pub(crate) fn intermediate(self) -> Self {
        Self { format: Self::HDR.format, features: self.features - Features::ENCODE, ..self }
    }

    /// What a shader writes to clear to `color`: premultiplied, and moved onto the nearest value that can be stored.
    ///
    /// A pass's own clear and a drawn one may round differently. From such a value they both reach the same bits, so a
    /// view does not change with the way in which it happens to be cleared.
    pub(crate) fn clear_value(self, color: Color) -> [f32; 4] {
        let snap = |value: f32, codes: f32| (value * codes).round() / codes;
        let [r, g, b, a] = color.scaled(color.a).to_array();
        let value = match f32::from(self.codes) {
            0.0 => [r, g, b, a],
            codes => {
                let [r, g, b] = [r, g, b].map(Color::encode_srgb).map(|encoded| {
                    // The nearest of finer codes may read back as another 8-bit one; its neighbour then does not.
                    let nearest = snap(encoded, codes);
                    let bytes_off = ((snap(encoded, 255.0) - snap(nearest, 255.0)) * 255.0).round();
                    Color::decode_srgb(nearest + bytes_off / codes)
                });
                [r, g, b, snap(a, 255.0)]
            }
        };
        if self.features.contains(Features::ROUND_TO_HALF) { value.map(|v| f16::from_f32(v).to_f32()) } else { value }
    }

    /// The same for a pass's own clear, which no shader encodes.
    pub(crate) fn load_value(self, color: Color) -> wgpu::Color {
        let [r, g, b, a] = self.clear_value(color);
        let encode = |light| if self.features.contains(Features::ENCODE) { Color::encode_srgb(light) } else { light };
        wgpu::Color { r: encode(r).into(), g: encode(g).into(), b: encode(b).into(), a: a.into() }
    }
}

/// All that a pipeline must know of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PassFormat {
    pub(crate) color: Option<ColorFormat>,
    /// Some of `WRITE_DISTANCE`, `DISTANCE_BYTES`, `WRITE_ID` and `WRITE_NORMAL`.
    pub(crate) outputs: Features,
    pub(crate) depth: Option<TextureFormat>,
    pub(crate) direction: DepthDirection,
    pub(crate) samples: u32,
}

impl PassFormat {
    /// One of the renderer's own passes, with only depth.
    pub(crate) const DEPTH_ONLY: Self = Self {
        color: None,
        outputs: Features::empty(),
        depth: Some(DEPTH),
        direction: DepthDirection::Reversed,
        samples: 1,
    };

    pub(crate) fn color_only(color: ColorFormat) -> Self {
        Self { color: Some(color), depth: None, ..Self::DEPTH_ONLY }
    }

    /// The format at each of the shaders' output locations.
    pub(crate) fn attachments(self) -> [Option<TextureFormat>; 4] {
        let outputs = [Features::WRITE_DISTANCE, Features::WRITE_ID, Features::WRITE_NORMAL];
        std::array::from_fn(|location| match location {
            0 => self.color.map(|color| color.format),
            1 if self.outputs.contains(Features::DISTANCE_BYTES) => Some(DISTANCE_BYTES),
            _ => self.outputs.contains(outputs[location - 1]).then_some(crate::target::OUTPUT_FORMATS[location]),
        })
    }

    /// What the distance, id or normal attachment at this location holds where nothing is.
    pub(crate) fn nothing(self, location: usize) -> wgpu::Color {
        let [r, g, b, a] = match location {
            1 if self.outputs.contains(Features::DISTANCE_BYTES) => {
                f32::INFINITY.to_le_bytes().map(|byte| f64::from(byte) / 255.0)
            }
            1 => [f64::INFINITY, 0.0, 0.0, 0.0],
            _ => [0.0; 4],
        };
        wgpu::Color { r, g, b, a }
    }
}

/// `slots` without the empty ones at its end.
pub(crate) fn used<T>(slots: &[Option<T>]) -> &[Option<T>] {
    &slots[..slots.iter().rposition(Option::is_some).map_or(0, |last| last + 1)]
}
