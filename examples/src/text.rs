//! Text by glyphon, in a pass of its own after the views.

use anyhow::Result;
use glyphon::{
    Attrs, Buffer, Cache, Family, FontSystem, Metrics, Resolution, Shaping, SwashCache, TextArea, TextAtlas,
    TextBounds, TextRenderer, fontdb,
};
use manyview::{Canvas, Gpu, Pane, wgpu};

/// A line of white text in the middle of a pane, and cut off at its edges.
#[derive(Clone, Debug)]
pub struct Label {
    /// What it says.
    pub text: String,
    /// The font's size in logical pixels.
    pub size: f32,
    /// Where it goes.
    pub pane: Pane,
}

pub(crate) struct Text {
    fonts: FontSystem,
    glyphs: SwashCache,
    atlas: TextAtlas,
    viewport: glyphon::Viewport,
    renderer: TextRenderer,
    /// One for each label, with the text that it was last shaped for.
    lines: Vec<(String, Buffer)>,
}

impl Text {
    pub(crate) fn new(Gpu { device, queue, .. }: &Gpu, format: wgpu::TextureFormat) -> Self {
        // The font is built in, as a server may have none.
        let mut database = fontdb::Database::new();
        database.load_font_data(epaint_default_fonts::HACK_REGULAR.to_vec());
        let fonts = FontSystem::new_with_locale_and_db("en".into(), database);
        let cache = Cache::new(device);
        let mut atlas = TextAtlas::new(device, queue, &cache, format);
        let renderer = TextRenderer::new(&mut atlas, device, Default::default(), None);
        let viewport = glyphon::Viewport::new(device, &cache);
        Self { fonts, glyphs: SwashCache::new(), atlas, viewport, renderer, lines: Vec::new() }
    }

    pub(crate) fn record(
        &mut self,
        Gpu { device, queue, .. }: &Gpu,
        labels: &[Label],
        canvas: Canvas,
        view: &wgpu::TextureView,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<()> {
        let Self { fonts, glyphs, atlas, viewport, renderer, lines } = self;
        lines.resize_with(labels.len(), || (String::new(), Buffer::new_empty(Metrics::new(1.0, 1.0))));
        for (label, (shaped, buffer)) in labels.iter().zip(&mut *lines) {
            buffer.set_metrics(Metrics::relative(label.size * canvas.scale_factor(), 1.0));
            if *shaped != label.text {
                shaped.clone_from(&label.text);
                buffer.set_text(shaped, &Attrs::new().family(Family::Name("Hack")), Shaping::Basic, None);
            }
            buffer.shape_until_scroll(fonts, false);
        }

        let [width, height] = canvas.size_px();
        viewport.update(queue, Resolution { width, height });
        atlas.trim();
        let areas = labels.iter().zip(&*lines).map(|(label, (_, buffer))| centered(buffer, label.pane, height as i32));
        renderer.prepare(device, queue, fonts, atlas, viewport, areas, glyphs)?;

        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("text"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        Ok(renderer.render(atlas, viewport, &mut pass)?)
    }
}

/// A pane counts its rows from the canvas's bottom, and glyphon from its top.
fn centered(buffer: &Buffer, pane: Pane, canvas_height: i32) -> TextArea<'_> {
    let rect = pane.pixels();
    let (top, bottom) = (canvas_height - rect.top(), canvas_height - rect.y);
    let line_width = buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max);
    TextArea {
        buffer,
        left: rect.x as f32 + ((rect.width as f32 - line_width) / 2.0).round().max(0.0),
        top: top as f32 + ((rect.height as f32 - buffer.metrics().line_height) / 2.0).round(),
        scale: 1.0,
        bounds: TextBounds { left: rect.x, top, right: rect.right(), bottom },
        default_color: glyphon::Color::rgb(255, 255, 255),
        custom_glyphs: &[],
    }
}
