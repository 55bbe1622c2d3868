//! The pool of textures whose contents last no longer than a call.

use rustc_hash::FxHashMap;
use wgpu::TextureView;

use super::{Context, TextureShape};
use crate::RenderError;

/// A texture is given back after this many frames without use: enough for a view that is drawn once a second.
const KEPT_FRAMES: u64 = 150;
/// It goes much sooner once others are being made in its place, as while a window is resized.
const KEPT_FRAMES_WHILE_GROWING: u64 = 8;

struct Pooled {
    view: TextureView,
    is_lent: bool,
    used_in: u64,
}

#[derive(Default)]
pub(crate) struct Scratch {
    /// The first free one is always taken, so each frame uses the same textures, and bind groups, as the last.
    pool: FxHashMap<TextureShape, Vec<Pooled>>,
    has_grown: bool,
}

impl Scratch {
    pub(crate) fn take(&mut self, gpu: &mut Context, shape: TextureShape) -> Result<TextureView, RenderError> {
        let alike = self.pool.entry(shape).or_default();
        let place = alike.iter().position(|pooled| !pooled.is_lent).unwrap_or(alike.len());
        if place == alike.len() {
            alike.push(Pooled { view: gpu.texture("a scratch texture", shape)?, is_lent: true, used_in: 0 });
            self.has_grown = true;
        }
        (alike[place].is_lent, alike[place].used_in) = (true, gpu.frame);
        Ok(alike[place].view.clone())
    }

    /// Passes run in the order of the tape, so a texture is free once the last pass that reads it is on there.
    pub(crate) fn give_back(&mut self, view: &TextureView) {
        let alike = self.pool.get_mut(&TextureShape::of(view)).into_iter().flatten();
        alike.filter(|pooled| pooled.view == *view).for_each(|pooled| pooled.is_lent = false);
    }

    pub(crate) fn give_back_all(&mut self) {
        self.pool.values_mut().flatten().for_each(|pooled| pooled.is_lent = false);
    }

    pub(crate) fn end_frame(&mut self, gpu: &mut Context) {
        let kept = if std::mem::take(&mut self.has_grown) { KEPT_FRAMES_WHILE_GROWING } else { KEPT_FRAMES };
        self.pool.retain(|_, alike| {
            gpu.retired
                .extend(alike.extract_if(.., |pooled| gpu.frame > pooled.used_in + kept).map(|pooled| pooled.view));
            !alike.is_empty()
        });
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.pool.iter().map(|(shape, alike)| shape.bytes() * alike.len() as u64).sum()
    }
}
