//! Pictures on the CPU.

use std::fmt;

use crate::{
    RenderError,
    device::Context,
    readback::{self, Decoder, Readback, color_decoders},
};

/// A picture whose rows run from the top. By default a pixel is 8-bit sRGB with straight alpha.
#[derive(Clone, PartialEq)]
pub struct Image<P = [u8; 4]> {
    /// The width and the height.
    pub size: [u32; 2],
    /// The pixels, row after row.
    pub pixels: Vec<P>,
}

impl<P: Copy + Default> Image<P> {
    /// The pixel in column `x` of row `y`, counted from the top-left corner; `None` outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<P> {
        self.pixels.get(y as usize * self.size[0] as usize + x as usize).filter(|_| x < self.size[0]).copied()
    }

    pub(crate) fn read_with(
        gpu: &mut Context,
        texture: &wgpu::Texture,
        decode: Decoder<P>,
    ) -> Result<Self, RenderError> {
        let mut readback = Readback::new(gpu, texture)?;
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("read") });
        readback.record(&mut encoder, texture);
        let submission = readback::submit(gpu, encoder)?;
        let width = texture.width() as usize;
        let mut pixels = vec![P::default(); width * texture.height() as usize];
        readback.read(&gpu.device, &submission, |y, bytes| decode(bytes, &mut pixels[y * width..][..width]))?;
        Ok(Self { size: [texture.width(), texture.height()], pixels })
    }
}

impl Image {
    /// Reads a texture that was drawn to, and blocks until that is done. It needs the usage `COPY_SRC`.
    pub fn read(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Result<Self, RenderError> {
        Self::read_with(&mut Context::new(device, queue), texture, color_decoders(texture.format())?.0)
    }

    /// The picture as the bytes of a PNG file.
    #[cfg(feature = "png")]
    pub fn to_png(&self) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }

    /// Writes the picture to a PNG file.
    #[cfg(feature = "png")]
    pub fn save_png(&self, path: impl AsRef<std::path::Path>) -> Result<(), RenderError> {
        let path = path.as_ref();
        self.to_png()
            .and_then(|bytes| std::fs::write(path, bytes))
            .map_err(|source| RenderError::Io { path: path.into(), source })
    }
}

impl Image<[f32; 4]> {
    /// Like [`Image::read`], as linear floats with straight alpha. Light brighter than white stays so.
    pub fn read_linear(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        texture: &wgpu::Texture,
    ) -> Result<Self, RenderError> {
        Self::read_with(&mut Context::new(device, queue), texture, color_decoders(texture.format())?.1)
    }
}

impl<P> fmt::Debug for Image<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("size", &self.size).finish_non_exhaustive()
    }
}
