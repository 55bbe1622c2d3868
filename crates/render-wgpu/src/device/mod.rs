//! The GPU objects that all scenes share, and the one place that creates and counts such objects.

pub(crate) mod bind_groups;
pub(crate) mod flushes;
pub(crate) mod format;
pub(crate) mod pipelines;
pub(crate) mod scratch;
pub(crate) mod shaders;
pub(crate) mod stream;
pub(crate) mod tape;

use wgpu::{TextureFormat, TextureUsages, TextureView};

use crate::{FrameStats, RenderError};

/// A device that may be a host's: no handler is installed on it, and no optional feature assumed.
pub(crate) struct Context {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) limits: wgpu::Limits,
    pub(crate) is_opengl: bool,
    flush_queries: Option<wgpu::QuerySet>,
    /// The number of frames that have ended.
    pub(crate) frame: u64,
    pub(crate) stats: FrameStats,
    /// Textures that their owners have let go of, and that cached bind groups must let go of too.
    pub(crate) retired: Vec<TextureView>,
}

/// The shape of a 2D texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureShape {
    pub(crate) size: [u32; 2],
    pub(crate) format: TextureFormat,
    pub(crate) samples: u32,
    pub(crate) levels: u32,
    pub(crate) layers: u32,
    pub(crate) usage: TextureUsages,
}

impl TextureShape {
    /// For uploading to and sampling.
    pub(crate) fn image(size: [u32; 2], format: TextureFormat, levels: u32) -> Self {
        Self {
            size,
            format,
            samples: 1,
            levels,
            layers: 1,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        }
    }

    /// For drawing to and sampling.
    pub(crate) fn canvas(size: [u32; 2], format: TextureFormat) -> Self {
        Self {
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            ..Self::image(size, format, 1)
        }
    }

    /// For drawing to and nothing else.
    pub(crate) fn attachment(size: [u32; 2], format: TextureFormat, samples: u32) -> Self {
        Self { samples, usage: TextureUsages::RENDER_ATTACHMENT, ..Self::image(size, format, 1) }
    }

    /// Also for copying from.
    pub(crate) fn readable(self) -> Self {
        Self { usage: self.usage | TextureUsages::COPY_SRC, ..self }
    }

    pub(crate) fn of(view: &TextureView) -> Self {
        let texture = view.texture();
        let (size, format) = ([texture.width(), texture.height()], texture.format());
        Self {
            size,
            format,
            samples: texture.sample_count(),
            levels: texture.mip_level_count(),
            layers: texture.depth_or_array_layers(),
            usage: texture.usage(),
        }
    }

    pub(crate) fn bytes(self) -> u64 {
        let texels =
            (0..self.levels).map(|level| self.size.map(|side| u64::from((side >> level).max(1)))).map(|[w, h]| w * h);
        texels.sum::<u64>() * u64::from(self.layers * self.samples * self.format.block_copy_size(None).unwrap_or(4))
    }
}

impl Context {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (device, queue, limits) = (device.clone(), queue.clone(), device.limits());
        let is_opengl = device.adapter_info().backend == wgpu::Backend::Gl;
        let (flush_queries, stats) = (flushes::queries(&device), FrameStats::default());
        Self { device, queue, limits, is_opengl, flush_queries, frame: 0, stats, retired: Vec::new() }
    }

    /// Runs `create`, and returns what wgpu would otherwise hand to the device's error handler.
    pub(crate) fn catching<T>(&mut self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T, String> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        // The innermost is reported. Running out of memory also makes what follows invalid.
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device.push_error_scope(filter));
        let created = create(&self.device);
        self.stats.objects_created += 1;
        let error = scopes.into_iter().rev().fold(None, |first, scope| first.or(pollster::block_on(scope.pop())));
        error.map_or(Ok(created), |error| Err(error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// `what` names it, for GPU debuggers and in errors.
    pub(crate) fn texture(&mut self, what: &str, shape: TextureShape) -> Result<TextureView, RenderError> {
        let TextureShape { size: [width, height], format, samples, levels, layers, usage } = shape;
        within(what, width.max(height).into(), self.limits.max_texture_dimension_2d.into(), "pixels a side")?;
        let descriptor = wgpu::TextureDescriptor {
            label: Some(what),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: levels,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        self.catching(|device| device.create_texture(&descriptor).create_view(&Default::default()))
            .map_err(|cause| RenderError::Unsupported { feature: format!("make {what} in {format:?}"), cause })
    }

    /// A buffer that can be written to; `what` is as for [`Self::texture`].
    pub(crate) fn buffer(
        &mut self,
        what: &str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, RenderError> {
        within(what, size, self.limits.max_buffer_size, "bytes")?;
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation: false };
        self.catching(|device| device.create_buffer(&descriptor))
            .map_err(|cause| RenderError::Unsupported { feature: format!("make a buffer for {what}"), cause })
    }

    /// The write lands before the next submit, so the range must be one that nothing recorded in this frame reads.
    pub(crate) fn write_buffer(&mut self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) {
        self.stats.uploaded_bytes += bytes.len() as u64;
        self.queue.write_buffer(buffer, offset, bytes);
    }

    /// Fills one mip level. The same rule holds as for [`Self::write_buffer`].
    pub(crate) fn write_texture(&mut self, view: &TextureView, mip_level: u32, bytes: &[u8]) {
        self.write_layer(view, 0, mip_level, bytes);
    }

    pub(crate) fn write_layer(&mut self, view: &TextureView, layer: u32, mip_level: u32, bytes: &[u8]) {
        let texture = view.texture();
        let size = wgpu::Extent3d {
            depth_or_array_layers: 1,
            ..texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2)
        };
        let origin = wgpu::Origin3d { z: layer, ..wgpu::Origin3d::ZERO };
        let bytes_per_row = Some((bytes.len() / size.height as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.stats.uploaded_bytes += bytes.len() as u64;
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
            bytes,
            layout,
            size,
        );
    }
}

pub(crate) fn within(what: &str, needed: u64, allowed: u64, unit: &'static str) -> Result<(), RenderError> {
    if needed <= allowed { Ok(()) } else { Err(RenderError::TooLarge { what: what.into(), needed, allowed, unit }) }
}

/// A texture whose contents are replaced now and then.
#[derive(Default)]
pub(crate) struct Replaceable {
    pub(crate) view: Option<TextureView>,
    /// The last frame in which a recorded command read it.
    pub(crate) read_in: Option<u64>,
}

impl Replaceable {
    /// A texture of this shape that may be written now: the old one, unless commands of this frame still need that.
    pub(crate) fn writable(
        &mut self,
        gpu: &mut Context,
        what: &str,
        shape: TextureShape,
    ) -> Result<TextureView, RenderError> {
        match &self.view {
            Some(view) if self.read_in != Some(gpu.frame) && TextureShape::of(view) == shape => Ok(view.clone()),
            _ => {
                let view = gpu.texture(what, shape)?;
                gpu.retired.extend(self.view.replace(view.clone()));
                Ok(view)
            }
        }
    }

    pub(crate) fn read(&mut self, gpu: &Context) -> Option<TextureView> {
        self.read_in = Some(gpu.frame);
        self.view.clone()
    }
}
