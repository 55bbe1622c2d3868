//! Drawing what mirrors and portals show, each into scratch that is about as large as it looks.
//!
//! The pictures are linear and unclamped, and get no effects of their own: the view's chain sees them once, as part of
//! the view.

use manyview_scene::Color;

use super::{Call, Result, shot::Placement};
use crate::{
    device::{format::ColorFormat, scratch::roomy},
    plan::{area::Area, views::View},
};

/// It is coarse, as a mirror changes its size whenever the camera moves.
const SIZE_STEP: u32 = 128;

impl Call<'_> {
    /// The deepest come first, as the others show them.
    pub(super) fn draw_portals(&mut self, view: &View) -> Result {
        let viewport = &self.viewports[view.index];
        for shot in (view.shots.start + 1..view.shots.end).rev() {
            let area = self.shots.shots[shot as usize].area;
            let light = self.prepare_light(self.light_key(view, shot))?;
            let size = roomy(self.gpu, area.extent(), SIZE_STEP);
            let clear = viewport.clear_color.unwrap_or(Color::TRANSPARENT);
            let (picture, pass) = self.begin_scratch_pass("portal", size, ColorFormat::HDR, viewport.samples, clear)?;
            let placement = Placement::new(shot, pass, view.whole.moved(-area.min), Area::of_size(area.extent()));
            self.draw_shot(Placement {
                clear_color: None,
                ..Placement { view: Some(view), ..placement }.in_color(viewport, &light)
            })?;

            for batch in &self.shots.batches[self.shots.shots[shot as usize].batches.clone()] {
                let shown = batch.portal_shot.and_then(|inner| self.notes.portal_pictures.remove(&inner));
                shown.inspect(|shown| self.scratch.give_back(shown));
            }
            self.notes.portal_pictures.insert(shot, picture);
        }
        Ok(())
    }
}
