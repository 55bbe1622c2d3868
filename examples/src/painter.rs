//! Drawing an example's frame to a window's texture or to a file.

use std::path::{self, Path};

use anyhow::Result;
use manyview::{Canvas, Gpu, Image, Renderer, Target, wgpu};

use crate::{BACKGROUND, Example, Frame, Quality, hex, text::Text};

pub(crate) struct Painter {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    renderer: Renderer,
    text: Text,
}

impl Painter {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        Self { gpu: gpu.clone(), format, renderer, text: Text::new(gpu, format) }
    }

    /// Records the views and then the text into one encoder, and submits it.
    pub(crate) fn paint(&mut self, frame: Frame<'_>, canvas: Canvas, view: &wgpu::TextureView) -> Result<()> {
        let target = Target::new(view, self.format).background(hex(BACKGROUND)).scale_factor(canvas.scale_factor());
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.record(frame.scene, &frame.views, &target, &mut encoder)?;
        self.text.record(&self.gpu, &frame.labels, canvas, view, &mut encoder)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.renderer.end_frame();
        Ok(())
    }

    pub(crate) fn screenshot(&mut self, example: &mut dyn Example, canvas: Canvas, file: &Path) -> Result<()> {
        let [width, height] = canvas.size_px();
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("screenshot"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        self.paint(example.compose(canvas, Quality::Full)?, canvas, &texture.create_view(&Default::default()))?;
        Image::read(&self.gpu.device, &self.gpu.queue, &texture)?.save_png(file)?;
        println!("The picture is in {}", path::absolute(file)?.display());
        Ok(())
    }
}
