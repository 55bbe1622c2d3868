//! Putting a view's finished picture from its sheet onto the canvas.

use super::{Call, Result, canvas::Canvas};
use crate::plan::features::Features;

impl Call<'_> {
    /// `place` is the view's among those of the canvas.
    pub(super) fn composite(&mut self, canvas: &Canvas<'_>, place: usize) -> Result {
        let (view, members) = (&canvas.views[place], &self.notes.members);
        let (viewport, member) =
            (&self.viewports[view.index], members[members.partition_point(|member| member.view < place)]);
        let stage = self.notes.last_stages[member.sheet].clone();

        let mut uniform = stage.uniform(&member, view, &viewport.post_processing, 0);
        let (size, cropped) = (view.rect.size().as_dvec2(), (view.visible.min - view.rect.min).as_dvec2());
        if view.whole.size() == view.rect.size() {
            uniform.output_corner = (view.rect.min + view.picture.min).as_ivec2().into();
        } else {
            let scale = view.whole.size().as_dvec2() / size;
            let offset = cropped * scale - view.picture.min.as_dvec2();
            uniform.output_corner = view.visible.min.as_ivec2().into();
            uniform.params[0] = [scale.x, scale.y, offset.x, offset.y].map(|value| value as f32);
        }
        let (half, center) = ((size / 2.0).as_vec2(), (view.rect.min.as_dvec2() + size / 2.0).as_vec2());
        uniform.shape = [center.x, center.y, half.x, half.y];
        (uniform.opacity, uniform.corner_radius) = (viewport.opacity, viewport.corner_radius.min(half.min_element()));

        // A view that clears takes the place of what is beneath by its coverage, however transparent its own picture is.
        let is_opaque = view.has_sky || viewport.clear_color.is_some_and(|color| color.a == 1.0);
        let draws: &[Features] = match (view.clears, view.is_shaped) {
            (true, false) => &[Features::empty()],
            (true, true) if !is_opaque => &[Features::ERASE, Features::ADD],
            _ => &[Features::BLEND],
        };
        let is_limited = canvas.pass.color.is_some_and(|color| color.codes > 0);
        let shared = Features::KEEP_DEPTH
            | Features::KEEP_OUTPUTS
            | (Features::SHAPED | Features::CLAMP.when(is_limited)).when(view.is_shaped);
        self.tape.marker(view.index);
        draws.iter().try_for_each(|&draw| {
            self.draw_stage(&stage, &viewport.post_processing, uniform, (canvas.pass, shared | draw), view.visible)
        })
    }
}
