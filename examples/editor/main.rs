//! A four-pane editor in egui, on egui's own device. `picture.rs` is all that joins the two libraries.

mod document;
mod panes;
mod picture;
mod previews;

use anyhow::{Context, Result, anyhow};
use eframe::egui;
use manyview::{Headless, Renderer};

use crate::{
    document::Document,
    panes::Panes,
    picture::{Area, Picture},
    previews::Previews,
};

const EXPORT_FILE: &str = "panes.png";
const HELP: &str =
    "Click: select\nDrag: turn, or pan a flat view\nRight-drag: pan\nWheel: zoom\nDrag a divider: resize";

struct Editor {
    document: Document,
    renderer: Renderer,
    panes: Panes,
    panes_picture: Picture,
    previews: Previews,
    previews_picture: Picture,
    status: String,
}

fn main() -> Result<()> {
    env_logger::init();
    let viewport = egui::ViewportBuilder::default().with_inner_size([1200.0, 780.0]);
    // Dithering would move colours off those that were drawn.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    eframe::run_native("manyview editor", options, Box::new(|context| Ok(Box::new(Editor::new(context)?))))
        .map_err(|error| anyhow!("cannot run the editor: {error}"))
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.show(ui) {
            self.status = format!("{error:#}");
        }
    }
}

impl Editor {
    fn new(context: &eframe::CreationContext<'_>) -> Result<Self> {
        context.egui_ctx.set_theme(egui::Theme::Dark);
        let gpu = context.wgpu_render_state.as_ref().context("eframe does not draw with wgpu")?;
        let mut document = Document::sample()?;
        Ok(Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue),
            panes: Panes::new(&mut document.scene)?,
            panes_picture: Picture::new(gpu),
            previews: Previews::new(&mut document)?,
            previews_picture: Picture::new(gpu),
            status: String::new(),
            document,
        })
    }

    fn show(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let exports = egui::Panel::left("tools").resizable(false).exact_size(200.0).show(ui, |ui| self.tools(ui)).inner;
        let margins = egui::Frame::central_panel(ui.style());
        egui::Panel::bottom("previews").frame(margins).show(ui, |ui| self.show_previews(ui)).inner?;
        egui::CentralPanel::no_frame().show(ui, |ui| self.show_panes(ui, exports)).inner
    }

    /// Whether an export is asked for.
    fn tools(&mut self, ui: &mut egui::Ui) -> bool {
        let Document { layers, hidden, .. } = &mut self.document;
        ui.add_space(6.0);
        ui.heading("Layers");
        for (name, layer) in layers {
            let mut is_shown = !hidden.intersects(*layer);
            ui.checkbox(&mut is_shown, name.as_str());
            *hidden = if is_shown { *hidden - *layer } else { *hidden | *layer };
        }
        ui.checkbox(&mut self.panes.shows_grid, "Grid");
        ui.separator();
        ui.heading("Selection");
        ui.label(self.document.selected().map_or("Nothing", |index| self.document.objects[index].name));
        ui.separator();
        ui.label(HELP);
        ui.separator();
        let exports = ui.button("Export picture").clicked();
        ui.label(&self.status);
        exports
    }

    fn show_previews(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let (area, views) = self.previews.update(ui, &mut self.document)?;
        self.previews_picture.show(ui, area, &mut self.renderer, &mut self.document.scene, &views)
    }

    fn show_panes(&mut self, ui: &mut egui::Ui, exports: bool) -> Result<()> {
        let area = Area::new(ui, ui.max_rect());
        let views = self.panes.update(ui, area, &mut self.document)?;
        self.panes_picture.show(ui, area, &mut self.renderer, &mut self.document.scene, &views)?;
        self.panes.label(ui, area);
        if exports {
            // A scene belongs to no device, so another can draw it, to the same colours.
            let mut headless = Headless::new(area.canvas.size_px())?;
            headless.render(&mut self.document.scene, &views)?;
            headless.read()?.save_png(EXPORT_FILE)?;
            self.status = format!("Wrote {EXPORT_FILE}");
        }
        Ok(())
    }
}
