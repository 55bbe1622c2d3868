//! Mipmaps, averaged in linear light on the CPU.
//!
//! Passes on the GPU would be faster for a large image, but they would be lost with an encoder that is never submitted,
//! and they would give other texels on each device.

use std::sync::LazyLock;

use glam::Vec4;
use half::f16;
use manyview_scene::{Color, Texels, Texture};

use crate::plan::list::Role;

pub(crate) static FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| Color::decode_srgb(code as f32 / 255.0)));
static TO_SRGB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|step| (Color::encode_srgb(f32::from(step) / 65_535.0) * 255.0 + 0.5) as u8).collect()
});

/// The sRGB code of a linear value; NaN gives 0.
pub(crate) fn to_srgb(linear: f32) -> u8 {
    TO_SRGB[usize::from((linear * 65_535.0 + 0.5) as u16)]
}

/// A picture in linear values.
pub(crate) struct Level {
    pub(crate) size: [u32; 2],
    pub(crate) texels: Vec<Vec4>,
}

impl Level {
    /// The picture of `size` whose texels `read` gives by their index, averaged down to `smaller`.
    pub(crate) fn reduced(size: [u32; 2], smaller: [u32; 2], read: impl Fn(usize) -> Vec4) -> Self {
        let span = |axis: usize, at: u32| {
            let edge = |at: u32| (u64::from(at) * u64::from(size[axis]) / u64::from(smaller[axis])) as usize;
            edge(at)..edge(at + 1).max(edge(at) + 1)
        };
        let columns: Vec<_> = (0..smaller[0]).map(|x| span(0, x)).collect();
        let mut texels = Vec::with_capacity(columns.len() * smaller[1] as usize);
        for rows in (0..smaller[1]).map(|y| span(1, y)) {
            texels.extend(columns.iter().map(|columns| {
                let row = |y: usize| columns.clone().map(|x| read(y * size[0] as usize + x)).sum::<Vec4>();
                rows.clone().map(row).sum::<Vec4>() / (rows.len() * columns.len()) as f32
            }));
        }
        Self { size: smaller, texels }
    }

    pub(crate) fn halved(&self) -> Self {
        Self::reduced(self.size, half_of(self.size), |index| self.texels[index])
    }
}

/// The number of levels of an image.
pub(crate) fn levels(size: [u32; 2], mipmapped: bool) -> u32 {
    if mipmapped { size[0].max(size[1]).ilog2() + 1 } else { 1 }
}

fn half_of(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| (side / 2).max(1))
}

/// A texel of an image, in linear values as its role wants them.
#[inline]
pub(crate) fn texel(texels: &Texels, role: Role, index: usize) -> Vec4 {
    let straight = match texels {
        Texels::Rgba8(bytes) => {
            let [r, g, b, a] = bytes.as_chunks().0[index];
            let decode =
                |code: u8| if role == Role::Data { f32::from(code) / 255.0 } else { FROM_SRGB[usize::from(code)] };
            Vec4::new(decode(r), decode(g), decode(b), f32::from(a) / 255.0)
        }
        Texels::Float(values) => {
            let given = Vec4::from_array(values.as_chunks().0[index]);
            Vec4::select(given.is_nan_mask(), Vec4::ZERO, given).clamp(Vec4::splat(-65_504.0), Vec4::splat(65_504.0))
        }
        _ => Vec4::ONE,
    };
    if role == Role::Cutout { (straight * straight.w).with_w(straight.w) } else { straight }
}

/// The format that holds an image in a role.
pub(crate) fn format_of(texels: &Texels, role: Role) -> wgpu::TextureFormat {
    match (texels, role) {
        (Texels::Float(_), _) => wgpu::TextureFormat::Rgba16Float,
        (_, Role::Data) => wgpu::TextureFormat::Rgba8Unorm,
        _ => wgpu::TextureFormat::Rgba8UnormSrgb,
    }
}

/// Linear texels as the bytes of one of the formats of [`format_of`].
pub(crate) fn encode(texels: impl Iterator<Item = Vec4>, format: wgpu::TextureFormat) -> Vec<u8> {
    let byte = |value: f32| (value * 255.0 + 0.5) as u8;
    let bytes = |texel: Vec4| match format {
        wgpu::TextureFormat::Rgba8Unorm => texel.to_array().map(byte),
        _ => [to_srgb(texel.x), to_srgb(texel.y), to_srgb(texel.z), byte(texel.w)],
    };
    match format {
        wgpu::TextureFormat::Rgba16Float => texels
            .map(|texel| bytemuck::cast::<_, [u8; 8]>(texel.to_array().map(f16::from_f32)))
            .collect::<Vec<_>>()
            .into_flattened(),
        _ => texels.map(bytes).collect::<Vec<_>>().into_flattened(),
    }
}

/// Calls `write` with the number and the bytes of each of an image's first `levels` levels.
pub(crate) fn each_level(texture: &Texture, role: Role, levels: u32, mut write: impl FnMut(u32, &[u8])) {
    let (format, read) = (format_of(&texture.texels, role), |index| texel(&texture.texels, role, index));
    match &texture.texels {
        Texels::Rgba8(bytes) if role != Role::Cutout => write(0, bytes),
        _ => write(0, &encode((0..texture.size[0] as usize * texture.size[1] as usize).map(read), format)),
    }
    let mut last: Option<Level> = None;
    for number in 1..levels {
        let level =
            last.map_or_else(|| Level::reduced(texture.size, half_of(texture.size), read), |last| last.halved());
        write(number, &encode(level.texels.iter().copied(), format));
        last = Some(level);
    }
}
