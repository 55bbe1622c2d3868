//! The four panes: their layout, dividers, grids, camera controls and picking.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use eframe::egui::{self, CursorIcon, PointerButton, Sense};
use manyview::{
    glam::{Quat, Vec2, Vec3},
    *,
};

use crate::{document::Document, picture::Area};

const GAP: f32 = 4.0;
const RADIANS_PER_POINT: f32 = 0.008;
const ZOOM_PER_POINT: f32 = 1.003;

struct Eye {
    name: &'static str,
    camera: NodeId,
    orbit: Orbit,
    grid: Layers,
}

pub(crate) struct Panes {
    eyes: [Eye; 4],
    /// Where the dividers cross, in fractions from the top-left corner.
    split: Vec2,
    pub(crate) shows_grid: bool,
}

impl Panes {
    pub(crate) fn new(scene: &mut Scene) -> Result<Self> {
        let (mesh, lines) = (scene.add_mesh(grid())?, Material::unlit(Color::WHITE));
        // In a flat view the grid is a backdrop, which is drawn first and hides nothing.
        let (backdrop, floor) = (scene.add_material(lines.clone().without_depth_test())?, scene.add_material(lines)?);
        let mut eye = |name, camera: Camera, from: Vec3, target: Vec3, material, turn| -> Result<Eye> {
            let grid = scene.layer(name)?;
            scene.add(Node::mesh(mesh, material).rotated(turn).on(grid).ordered(-1))?;
            let orbit = Orbit::new(camera, target + from, target);
            Ok(Eye { name, camera: scene.add(Node::camera(camera))?, orbit, grid })
        };
        let (flat, middle) = (Camera::orthographic, Vec3::new(-0.5, 2.0, 0.0));
        let eyes = [
            eye("Top", flat(10.0), Vec3::Y * 100.0, middle, backdrop, Quat::IDENTITY)?,
            eye(
                "Perspective",
                Camera::perspective(0.68),
                Vec3::new(7.0, 6.0, 12.0),
                middle / 2.0,
                floor,
                Quat::IDENTITY,
            )?,
            eye("Front", flat(8.0), Vec3::Z * 100.0, middle, backdrop, Quat::from_rotation_x(FRAC_PI_2))?,
            eye("Side", flat(8.0), Vec3::X * 100.0, middle, backdrop, Quat::from_rotation_z(FRAC_PI_2))?,
        ];
        Ok(Self { eyes, split: Vec2::new(0.45, 0.55), shows_grid: true })
    }

    /// Handles this frame's input, and gives the views to draw.
    pub(crate) fn update(&mut self, ui: &egui::Ui, area: Area, document: &mut Document) -> Result<Vec<Viewport>> {
        self.drag_dividers(ui, area);
        let outline = Effect::Outline {
            layers: document.outlined,
            color: Color::css("#ffb02e")?,
            width: 2.0 * ui.pixels_per_point(),
        };
        let mut views = Vec::new();
        for (pane, eye) in self.layout(area).0.into_iter().zip(&mut self.eyes) {
            let response = ui.interact(area.rect_of(pane), ui.make_persistent_id(eye.name), Sense::click_and_drag());
            eye.steer(&response, pane.pixels().size());
            eye.orbit.apply(&mut document.scene, eye.camera)?;

            let view = Viewport::new(eye.name, eye.camera, pane).clear(Color::css("#2b2f36")?).msaa(4);
            let view = view.layers(document.shown());
            // The grid is not yet among the view's layers, so it cannot be picked.
            if let Some(position) = response.interact_pointer_pos().filter(|_| response.clicked()) {
                let found =
                    area.canvas.pick(&mut document.scene, std::slice::from_ref(&view), area.pointer(position))?;
                document.select(found.and_then(|(_, hit)| document.owner_of(hit.node)))?;
            }
            views.push(view.layers(document.shown() | if self.shows_grid { eye.grid } else { Layers::NONE }));
        }
        if document.selected().is_some() {
            views.iter_mut().for_each(|view| view.post_processing.push(outline.clone()));
        }
        Ok(views)
    }

    /// Writes each pane's name in its corner.
    pub(crate) fn label(&self, ui: &egui::Ui, area: Area) {
        for (pane, eye) in self.layout(area).0.into_iter().zip(&self.eyes) {
            let (rect, font) = (area.rect_of(pane), egui::FontId::proportional(13.0));
            let corner = rect.min + egui::vec2(8.0, 6.0);
            ui.painter_at(rect).text(corner, egui::Align2::LEFT_TOP, eye.name, font, egui::Color32::LIGHT_GRAY);
        }
    }

    /// The panes in reading order, and the upright and the level divider.
    fn layout(&self, area: Area) -> ([Pane; 4], [Pane; 2]) {
        let (whole, Vec2 { x, y }) = (area.canvas.pane(), self.split);
        let ([left, right], [top, bottom]) = (whole.columns([x, 1.0 - x], GAP), whole.rows([y, 1.0 - y], GAP));
        let [[a, b], [c, d]] = [top, bottom].map(|row| row.columns([x, 1.0 - x], GAP));
        ([a, b, c, d], [left.divider(right), top.divider(bottom)])
    }

    fn drag_dividers(&mut self, ui: &egui::Ui, area: Area) {
        let cursors = [CursorIcon::ResizeHorizontal, CursorIcon::ResizeVertical];
        for (axis, divider) in self.layout(area).1.into_iter().enumerate() {
            let response = ui.interact(area.rect_of(divider), ui.make_persistent_id(axis), Sense::drag());
            if let Some(position) = response.on_hover_and_drag_cursor(cursors[axis]).interact_pointer_pos() {
                self.split[axis] = ((position - area.rect.min)[axis] / area.rect.size()[axis]).clamp(0.1, 0.9);
            }
        }
    }
}

impl Eye {
    /// A flat view pans with any button. The perspective turns with the first, and pans with the others.
    fn steer(&mut self, response: &egui::Response, size_px: [u32; 2]) {
        let drag = Vec2::from(<[f32; 2]>::from(response.drag_delta()));
        let can_turn = matches!(self.orbit.projection(), Projection::Perspective { .. });
        if can_turn && response.dragged_by(PointerButton::Primary) {
            self.orbit.turn(drag * RADIANS_PER_POINT);
        } else {
            self.orbit.pan(drag * response.ctx.pixels_per_point(), size_px);
        }
        if response.hovered() {
            let (wheel, pinch) = response.ctx.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta()));
            self.orbit.zoom(ZOOM_PER_POINT.powf(wheel) * pinch);
        }
    }
}

/// Lines one unit apart in the XZ plane; each fifth is brighter.
fn grid() -> Mesh {
    const REACH: i8 = 20;
    let end = f32::from(REACH);
    let positions = (-REACH..=REACH)
        .map(f32::from)
        .flat_map(|at| [[at, 0.0, -end], [at, 0.0, end], [-end, 0.0, at], [end, 0.0, at]]);
    let greys = (-REACH..=REACH).flat_map(|step| [if step % 5 == 0 { 0.12 } else { 0.05 }; 4]);
    Mesh::lines(positions).with_colors(greys.map(|grey| [grey, 1.1 * grey, 1.3 * grey, 1.0]))
}
