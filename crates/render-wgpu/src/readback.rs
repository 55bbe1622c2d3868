//! Copying textures to the CPU without blocking, and turning stored texels into pixels.

use std::sync::{Arc, OnceLock};

use bytemuck::pod_read_unaligned;
use half::f16;
use manyview_scene::Color;
use wgpu::{Buffer, TextureFormat};

use crate::{
    RenderError,
    device::Context,
    store::mipmaps::{FROM_SRGB, to_srgb},
};

/// The buffers that a texture is copied into: strips of whole rows, each within the device's limit.
pub(crate) struct Readback {
    strips: Vec<Strip>,
    pub(crate) texel_bytes: usize,
    row_bytes: usize,
    pitch: u32,
}

struct Strip {
    buffer: Buffer,
    rows: std::ops::Range<u32>,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Readback {
    pub(crate) fn new(gpu: &mut Context, texture: &wgpu::Texture) -> Result<Self, RenderError> {
        let is_plain = texture.sample_count() == 1 && texture.usage().contains(wgpu::TextureUsages::COPY_SRC);
        let Some(texel_bytes) = texture.format().block_copy_size(None).filter(|_| is_plain) else {
            return Err(RenderError::Target("a texture that is read needs the usage COPY_SRC, and no MSAA".into()));
        };
        let row_bytes = texture.width() * texel_bytes;
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let each = (gpu.limits.max_buffer_size.min(1 << 28) / u64::from(pitch)).max(1) as u32;
        let strips = (0..texture.height()).step_by(each as usize).map(|first| {
            let rows = first..(first + each).min(texture.height());
            let buffer = gpu.buffer(
                "a picture that is read",
                u64::from(pitch) * rows.len() as u64,
                wgpu::BufferUsages::MAP_READ,
            )?;
            Ok(Strip { buffer, rows, mapped: Arc::default() })
        });
        Ok(Self {
            strips: strips.collect::<Result<_, RenderError>>()?,
            texel_bytes: texel_bytes as usize,
            row_bytes: row_bytes as usize,
            pitch,
        })
    }

    /// Copies a texture like the one that this was made for. It is mapped once the encoder has run.
    pub(crate) fn record(&mut self, encoder: &mut wgpu::CommandEncoder, texture: &wgpu::Texture) {
        for Strip { buffer, rows, mapped } in &mut self.strips {
            let origin = wgpu::Origin3d { y: rows.start, ..wgpu::Origin3d::ZERO };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.pitch), ..Default::default() };
            let size = wgpu::Extent3d { width: texture.width(), height: rows.len() as u32, depth_or_array_layers: 1 };
            encoder.copy_texture_to_buffer(
                wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
                wgpu::TexelCopyBufferInfo { buffer, layout },
                size,
            );
            *mapped = Arc::default();
            let outcome = mapped.clone();
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| drop(outcome.set(result)));
        }
    }

    /// Whether a poll of the device has found the copy finished.
    pub(crate) fn is_ready(&self) -> bool {
        self.strips.iter().all(|strip| strip.mapped.get().is_some())
    }

    /// Waits for the submission that holds the copy, and calls `row` with the number and the bytes of each row.
    pub(crate) fn read(
        &self,
        device: &wgpu::Device,
        submission: &wgpu::SubmissionIndex,
        mut row: impl FnMut(usize, &[u8]),
    ) -> Result<(), RenderError> {
        for Strip { buffer, rows, mapped } in &self.strips {
            if mapped.get().is_none() {
                device
                    .poll(wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: None })
                    .map_err(|e| lost(&e))?;
            }
            // Another thread's poll may have taken the callback, and be about to call it.
            while mapped.get().is_none() && Arc::strong_count(mapped) > 1 {
                device.poll(wgpu::PollType::Poll).map_err(|cause| lost(&cause))?;
                std::thread::yield_now();
            }
            mapped.get().ok_or_else(|| lost(&"it was never copied"))?.as_ref().map_err(|cause| lost(cause))?;
            let bytes = buffer.get_mapped_range(..).map_err(|cause| lost(&cause))?;
            rows.clone()
                .zip(bytes.chunks(self.pitch as usize))
                .for_each(|(y, bytes)| row(y as usize, &bytes[..self.row_bytes]));
            drop(bytes);
            buffer.unmap();
        }
        Ok(())
    }
}

/// Submits an encoder that holds [recorded](Readback::record) copies. Mapping them is where a lost device shows.
pub(crate) fn submit(gpu: &mut Context, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex, RenderError> {
    let queue = gpu.queue.clone();
    gpu.catching(|_| queue.submit([encoder.finish()])).map_err(|cause| lost(&cause))
}

fn lost(cause: &dyn std::fmt::Display) -> RenderError {
    RenderError::Device(format!("cannot read the picture; the device may be lost: {cause}"))
}

/// Fills a row of pixels from the bytes that store them.
pub(crate) type Decoder<P> = fn(&[u8], &mut [P]);

fn each<const N: usize, P>(bytes: &[u8], pixels: &mut [P], decode: impl Fn([u8; N]) -> P) {
    pixels.iter_mut().zip(bytes.as_chunks().0).for_each(|(pixel, texel)| *pixel = decode(*texel));
}

pub(crate) fn as_stored<P: bytemuck::Pod>(bytes: &[u8], pixels: &mut [P]) {
    bytemuck::cast_slice_mut(pixels).copy_from_slice(bytes);
}

pub(crate) fn normals(bytes: &[u8], pixels: &mut [[f32; 3]]) {
    each(bytes, pixels, |texel| *halves(texel).first_chunk().unwrap_or(&[0.0; 3]));
}

fn halves(texel: [u8; 8]) -> [f32; 4] {
    pod_read_unaligned::<[f16; 4]>(&texel).map(f16::to_f32)
}

fn from_srgb([r, g, b, a]: [u8; 4]) -> [f32; 4] {
    [FROM_SRGB[usize::from(r)], FROM_SRGB[usize::from(g)], FROM_SRGB[usize::from(b)], f32::from(a) / 255.0]
}

fn from_ten_bits(texel: [u8; 4]) -> [f32; 4] {
    let bits = u32::from_le_bytes(texel);
    let [r, g, b] = [0, 10, 20].map(|shift| Color::decode_srgb((bits >> shift & 1023) as f32 / 1023.0));
    [r, g, b, (bits >> 30) as f32 / 3.0]
}

fn swapped([b, g, r, a]: [u8; 4]) -> [u8; 4] {
    [r, g, b, a]
}

fn straight([r, g, b, a]: [f32; 4]) -> [f32; 4] {
    if a > 0.0 { [r / a, g / a, b / a, a] } else { [0.0; 4] }
}

fn straight_bytes(premultiplied: [f32; 4]) -> [u8; 4] {
    let [r, g, b, a] = straight(premultiplied);
    [to_srgb(r), to_srgb(g), to_srgb(b), (a * 255.0 + 0.5) as u8]
}

/// Most pictures are opaque, and then their bytes are right as they are.
pub(crate) fn srgb_bytes(bytes: &[u8], pixels: &mut [[u8; 4]]) {
    as_stored(bytes, pixels);
    if pixels.iter().fold(u32::MAX, |all, pixel| all & u32::from_le_bytes(*pixel)) >> 24 != 255 {
        let translucent = pixels.iter_mut().filter(|pixel| pixel[3] != 255 && **pixel != [0; 4]);
        translucent.for_each(|pixel| *pixel = straight_bytes(from_srgb(*pixel)));
    }
}

/// From a colour format to 8-bit sRGB and to linear floats, both with straight alpha.
type ColorDecoders = (Decoder<[u8; 4]>, Decoder<[f32; 4]>);

pub(crate) fn color_decoders(format: TextureFormat) -> Result<ColorDecoders, RenderError> {
    macro_rules! through {
        ($linear:expr) => {
            (
                |bytes, out| each(bytes, out, |t| straight_bytes($linear(t))),
                |bytes, out| each(bytes, out, |t| straight($linear(t))),
            )
        };
    }
    Ok(match format.remove_srgb_suffix() {
        TextureFormat::Rgba8Unorm => (srgb_bytes, |bytes, out| each(bytes, out, |texel| straight(from_srgb(texel)))),
        TextureFormat::Bgra8Unorm => through!(|texel| from_srgb(swapped(texel))),
        TextureFormat::Rgb10a2Unorm => through!(from_ten_bits),
        TextureFormat::Rgba16Float => through!(halves),
        TextureFormat::Rgba32Float => through!(|texel: [u8; 16]| pod_read_unaligned::<[f32; 4]>(&texel)),
        _ => return Err(RenderError::Target(format!("a texture in {format:?} cannot be read as a picture"))),
    })
}
