//! A scrolling strip with a small view of each object. One texture covers the part of the strip that is in sight, and a
//! preview that is half scrolled out is a view that hangs over its edge.

use anyhow::Result;
use eframe::egui::{self, Sense};
use manyview::*;

use crate::{document::Document, picture::Area};

const SIDE: f32 = 112.0;

pub(crate) struct Previews {
    /// One for each object.
    cameras: Vec<NodeId>,
}

impl Previews {
    pub(crate) fn new(Document { scene, objects, .. }: &mut Document) -> Result<Self> {
        let mut cameras = Vec::new();
        for object in objects {
            let mut orbit = Orbit::new(Camera::perspective(0.5), [2.0, 1.5, 4.0], [0.0; 3]);
            if let Some(bounds) = scene.bounds(object.root) {
                orbit.frame(bounds, [1, 1]);
            }
            cameras.push(scene.add(Node::camera(orbit.projection()).placed(orbit.transform()))?);
        }
        Ok(Self { cameras })
    }

    /// Lays the strip out and handles clicks. Gives the part that is in sight, and its views.
    pub(crate) fn update(&self, ui: &mut egui::Ui, document: &mut Document) -> Result<(Area, Vec<Viewport>)> {
        ui.style_mut().always_scroll_the_only_direction = true;
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let mut clicked = None;
        let strip = egui::ScrollArea::horizontal().auto_shrink([false, true]).show(ui, |ui| {
            let mut tile = |ui: &mut egui::Ui, index: usize| {
                ui.set_width(SIDE);
                let picture = ui.allocate_response(egui::Vec2::splat(SIDE), Sense::click());
                let name = ui.selectable_label(document.selected() == Some(index), document.objects[index].name);
                if picture.clicked() || name.clicked() {
                    clicked = Some(index);
                }
                picture.rect
            };
            let row = |ui: &mut egui::Ui| {
                Vec::from_iter((0..self.cameras.len()).map(|index| ui.vertical(|ui| tile(ui, index)).inner))
            };
            ui.horizontal(row).inner
        });
        if clicked.is_some() {
            document.select(clicked)?;
        }

        let (area, backdrop) = (Area::new(ui, strip.inner_rect), Color::css("#343942")?);
        let views = strip.inner.iter().zip(&self.cameras).zip(&document.objects).map(|((rect, &camera), object)| {
            let pane = area.canvas.pane().part(<[f32; 2]>::from(rect.min - area.rect.min), [SIDE; 2]);
            let mut view = Viewport::new(object.name, camera, pane).clear(backdrop).layers(object.layer).msaa(4);
            view.world = Some(object.root);
            view
        });
        Ok((area, views.collect()))
    }
}
