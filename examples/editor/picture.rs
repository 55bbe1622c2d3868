//! All that egui needs from manyview: a texture to draw views to, shown in a rectangle of the interface.

use anyhow::Result;
use eframe::{
    egui::{self, emath::GuiRounding},
    egui_wgpu::RenderState,
};
use manyview::{glam::Vec2, *};

/// egui samples sRGB-encoded colour from a format that is not marked as sRGB. manyview encodes for it.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// A rectangle of the interface as a canvas, with one texel to each pixel of the screen.
#[derive(Clone, Copy)]
pub(crate) struct Area {
    pub(crate) rect: egui::Rect,
    pub(crate) canvas: Canvas,
}

impl Area {
    pub(crate) fn new(ui: &egui::Ui, rect: egui::Rect) -> Self {
        let scale = ui.pixels_per_point();
        let rect = rect.round_to_pixels(scale);
        let size_px = [rect.width(), rect.height()].map(|points| (points * scale).round() as u32);
        Self { rect, canvas: Canvas::window(size_px, scale) }
    }

    /// Where a pane lies in the interface.
    pub(crate) fn rect_of(self, pane: Pane) -> egui::Rect {
        let (pixels, scale) = (pane.pixels(), self.canvas.scale_factor());
        let corner = self.rect.left_bottom() + egui::vec2(pixels.x as f32, -pixels.top() as f32) / scale;
        egui::Rect::from_min_size(corner, egui::vec2(pixels.width as f32, pixels.height as f32) / scale)
    }

    /// The canvas's pointer at a position in the interface.
    pub(crate) fn pointer(self, position: egui::Pos2) -> Vec2 {
        self.canvas.physical(<[f32; 2]>::from(position - self.rect.min))
    }
}

/// A texture on egui's device.
pub(crate) struct Picture {
    gpu: RenderState,
    view: wgpu::TextureView,
    id: egui::TextureId,
}

impl Picture {
    pub(crate) fn new(gpu: &RenderState) -> Self {
        let view = texture(&gpu.device, [1, 1]);
        let id = gpu.renderer.write().register_native_texture(&gpu.device, &view, wgpu::FilterMode::Nearest);
        Self { gpu: gpu.clone(), view, id }
    }

    /// Draws the views and shows them in `area`. The interface shows through where there is no view.
    pub(crate) fn show(
        &mut self,
        ui: &egui::Ui,
        area: Area,
        renderer: &mut Renderer,
        scene: &mut Scene,
        views: &[Viewport],
    ) -> Result<()> {
        let (RenderState { device, renderer: textures, .. }, size) = (&self.gpu, area.canvas.size_px());
        if size.contains(&0) {
            return Ok(());
        }
        if size != [self.view.texture().width(), self.view.texture().height()] {
            self.view = texture(device, size);
            let filter = wgpu::FilterMode::Nearest;
            textures.write().update_egui_texture_from_wgpu_texture(device, &self.view, filter, self.id);
        }
        let target = Target::new(&self.view, FORMAT).background(Color::TRANSPARENT);
        renderer.render(scene, views, &target.scale_factor(area.canvas.scale_factor()))?;
        egui::Image::new((self.id, area.rect.size())).paint_at(ui, area.rect);
        Ok(())
    }
}

fn texture(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("views in egui"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
