//! The pool of textures whose contents last no longer than a call.

use rustc_hash::FxHashMap;
use wgpu::TextureView;

use super::{Context, TextureShape};
use crate::RenderError;

/// A texture is given back after this many frames without use: enough for a view that is drawn once a second.
const KEPT_FRAMES: u64 = 150;
/// All idle textures go at once if new ones are made while the idle ones hold this much more than those in use, as while
/// a window is resized. Below that, views that take turns each keep theirs.
const IDLE_BYTES: u64 = 64 << 20;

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

/// A size for scratch that holds `size`. It grows in steps, so that what moves or grows keeps finding its texture.
pub(crate) fn roomy(gpu: &Context, size: [u32; 2], step: u32) -> [u32; 2] {
    size.map(|side| side.next_multiple_of(step).min(gpu.limits.max_texture_dimension_2d).max(side))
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
        let is_crowded = std::mem::take(&mut self.has_grown)
            && self.bytes() > 2 * self.bytes_of(|pooled| pooled.used_in == gpu.frame) + IDLE_BYTES;
        let kept = if is_crowded { 0 } else { KEPT_FRAMES };
        self.pool.retain(|_, alike| {
            gpu.retired
                .extend(alike.extract_if(.., |pooled| gpu.frame > pooled.used_in + kept).map(|pooled| pooled.view));
            !alike.is_empty()
        });
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes_of(|_| true)
    }

    fn bytes_of(&self, counts: impl Fn(&&Pooled) -> bool) -> u64 {
        self.pool.iter().map(|(shape, alike)| shape.bytes() * alike.iter().filter(&counts).count() as u64).sum()
    }
}
