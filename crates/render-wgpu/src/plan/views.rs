//! From a call's viewports to views that are checked, placed on their targets and shot.

use std::ops::Range;

use glam::I64Vec2;
use manyview_scene::{
    Effect, Layers, Lens, TextureId, ViewError, ViewId, Viewport,
    derived::{Settled, Window, Worlds},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    area::Area,
    coverage::{Beneath, Coverage},
    features::Features,
    list::RenderList,
    order::TargetOrder,
    shots::{Purpose, Request, Shots},
};

/// How far beyond its target a view's picture is drawn where its effects could pull those pixels in.
const EFFECT_MARGIN_PX: i64 = 512;
/// How many overlapping views are tried as hiding part of earlier ones.
const MAX_COVERS: usize = 8;

/// The call's own target, as far as planning needs it.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    pub(crate) size: [u32; 2],
    pub(crate) scale_factor: f32,
    pub(crate) has_color: bool,
    /// The device's longest texture side.
    pub(crate) max_side: u32,
}

/// A viewport with pixels on its target.
#[derive(Clone)]
pub(crate) struct View {
    /// Its place among the call's viewports.
    pub(crate) index: usize,
    /// Its place in [`Views::canvases`].
    pub(crate) canvas: u32,
    /// Its rectangle on the canvas, uncropped.
    pub(crate) rect: Area,
    /// The part of `rect` that is on the canvas.
    pub(crate) visible: Area,
    /// `rect` in the view's own pixels: from its own corner, and times its resolution scale.
    pub(crate) whole: Area,
    /// The part of `whole` that is drawn.
    pub(crate) picture: Area,
    pub(crate) lens: Lens,
    pub(crate) layers: Layers,
    pub(crate) worlds: Worlds,
    pub(crate) has_color: bool,
    /// Whether it is drawn into scratch and composited, rather than straight onto the canvas.
    pub(crate) is_composited: bool,
    pub(crate) has_sky: bool,
    /// Whether it starts from a clear colour or the sky.
    pub(crate) clears: bool,
    /// Whether it has an opacity or rounded corners.
    pub(crate) is_shaped: bool,
    pub(crate) beneath: Beneath,
    /// Whether a later view on the canvas keeps depth where this one is.
    pub(crate) depth_is_kept: bool,
    /// Its own shot, and then those of its portals.
    pub(crate) shots: Range<u32>,
}

impl View {
    /// Whether none of what lay beneath it shows afterwards.
    pub(crate) fn replaces(&self) -> bool {
        self.clears && !self.is_shaped
    }
}

/// A target that the call draws to. The first is the call's own.
#[derive(Clone)]
pub(crate) struct Canvas {
    pub(crate) texture: Option<TextureId>,
    pub(crate) size: [u32; 2],
    /// Its views in [`Views::views`], in the order given.
    pub(crate) views: Range<usize>,
    /// Whether views replace all of its pixels.
    pub(crate) is_replaced: bool,
}

#[derive(Default)]
pub(crate) struct Views {
    pub(crate) views: Vec<View>,
    pub(crate) canvases: Vec<Canvas>,
    pub(crate) order: TargetOrder,
    canvas_places: FxHashMap<TextureId, u32>,
    ids: FxHashSet<ViewId>,
    coverage: Coverage,
    /// Later views that matter to earlier ones, while going backwards through a canvas.
    covers: Vec<Area>,
    keepers: Vec<Area>,
}

/// The size of the target that a viewport draws to.
pub(crate) fn target_size(scene: Settled<'_>, viewport: &Viewport, screen: [u32; 2]) -> [u32; 2] {
    viewport.render_target.and_then(|id| scene.texture(id)).map_or(screen, |texture| texture.size)
}

impl Views {
    /// The canvas of an offscreen target, if this call draws to it.
    pub(crate) fn canvas_of(&self, texture: TextureId) -> Option<u32> {
        self.canvas_places.get(&texture).copied()
    }

    /// Checks all viewports, and keeps those that have pixels.
    pub(crate) fn resolve(
        &mut self,
        scene: Settled<'_>,
        viewports: &[Viewport],
        screen: Screen,
    ) -> Result<(), ViewError> {
        self.views.clear();
        self.ids.clear();
        self.canvas_places.clear();
        self.canvases.clear();
        self.canvases.push(Canvas { texture: None, size: screen.size, views: 0..0, is_replaced: false });
        for (index, viewport) in viewports.iter().enumerate() {
            if !self.ids.insert(viewport.id.clone()) {
                return Err(ViewError::new(&viewport.id, "id", "is used by more than one view"));
            }
            viewport.validate(&scene)?;
            let size = target_size(scene, viewport, screen.size);
            let own = Screen { size, scale_factor: 1.0, has_color: true, ..screen };
            let Some(mut view) = place(scene, viewport, index, viewport.render_target.map_or(screen, |_| own))? else {
                continue;
            };
            if let Some(texture) = viewport.render_target {
                view.canvas = *self.canvas_places.entry(texture).or_insert_with(|| {
                    self.canvases.push(Canvas { texture: Some(texture), size, views: 0..0, is_replaced: false });
                    self.canvases.len() as u32 - 1
                });
            }
            self.views.push(view);
        }
        self.views.sort_unstable_by_key(|view| (view.canvas, view.index));

        let mut start = 0;
        for views in self.views.chunk_by_mut(|a, b| a.canvas == b.canvas) {
            let canvas = &mut self.canvases[views[0].canvas as usize];
            let all = Area::of_size(canvas.size);
            self.coverage.reset(views.iter().map(|view| view.visible).chain([all]));
            views.iter_mut().for_each(|view| view.beneath = self.coverage.cover(view.visible, view.replaces()));
            (canvas.views, canvas.is_replaced) =
                (start..start + views.len(), self.coverage.cover(all, false).is_cleared);
            start += views.len();
        }
        Ok(())
    }

    /// Takes each view's shots, and orders the canvases by what those sample.
    pub(crate) fn shoot(
        &mut self,
        scene: Settled<'_>,
        viewports: &[Viewport],
        list: &mut RenderList,
        shots: &mut Shots,
    ) {
        self.order.edges.clear();
        for views in self.views.chunk_by_mut(|a, b| a.canvas == b.canvas) {
            self.covers.clear();
            self.keepers.clear();
            for view in views.iter_mut().rev() {
                let viewport = &viewports[view.index];
                view.depth_is_kept = self.keepers.iter().any(|keeper| keeper.intersection(view.visible).is_some());
                let covered = self.covers.iter().filter_map(|cover| cover.intersection(view.visible));
                let hidden =
                    covered.max_by_key(|area| area.pixels()).filter(|_| !view.is_composited && !view.depth_is_kept);
                let request = Request {
                    window: view.whole.window(view.picture),
                    hidden: hidden.map(|hidden| hidden_window(view, hidden)),
                    ..Request::new(&view.lens, view.layers, view.worlds, Purpose::Picture)
                };
                let (first_batch, shot) = (shots.batches.len(), shots.take(scene, list, request));
                shots.shots[shot as usize].area = view.picture;
                if shots.shots[shot as usize].features.contains(Features::PORTAL) {
                    shots.open_portals(scene, list, view, viewport.portal_depth);
                }
                view.shots = shot..shots.shots.len() as u32;

                if viewport.clear_depth.is_none() {
                    self.keepers.push(view.visible);
                } else if view.beneath.is_touched && view.replaces() && self.covers.len() < MAX_COVERS {
                    self.covers.push(view.visible);
                }
                if !self.canvas_places.is_empty() {
                    let bindings = shots.batches[first_batch..].iter().map(|batch| batch.draw.binding as usize);
                    let textures = bindings.filter(|&binding| binding != 0).flat_map(|b| &list.bindings[b].textures);
                    let sampled = textures.flatten().filter_map(|texture| self.canvas_places.get(&texture.id));
                    self.order.edges.extend(sampled.map(|&sampled| (view.canvas, sampled)));
                }
            }
        }
        self.order.sort(self.canvases.len() as u32);
    }
}

/// `None` if the viewport has no pixel on its target.
fn place(scene: Settled<'_>, viewport: &Viewport, index: usize, target: Screen) -> Result<Option<View>, ViewError> {
    let lens = viewport.lens(&scene, target.size, target.scale_factor)?;
    let rect = Area::flipped(viewport.pixel_rect(target.size), target.size[1]);
    let Some(visible) = rect.intersection(Area::of_size(target.size)).filter(|_| viewport.opacity > 0.0) else {
        return Ok(None);
    };
    let is_shaped = target.has_color && (viewport.opacity < 1.0 || viewport.corner_radius > 0.0);
    let is_processed =
        !viewport.post_processing.is_empty() || viewport.samples != 1 || viewport.resolution_scale != 1.0;
    let is_composited = is_shaped || target.has_color && is_processed;

    let (mut whole, mut picture) = (rect.moved(-rect.min), visible.moved(-rect.min));
    if is_composited {
        // The margin keeps the error of a scale such as 0.1, which `f32` holds as a little more, from adding a pixel.
        let scaled = rect.size().as_dvec2() * f64::from(viewport.resolution_scale) * (1.0 - f64::from(f32::EPSILON));
        whole.max = if viewport.resolution_scale == 1.0 { whole.max } else { scaled.ceil().as_i64vec2() };
        picture = visible.mapped(rect, whole);
        let room = I64Vec2::splat(target.max_side.into()) - picture.size();
        if room.min_element() < 0 {
            let rule = format_args!("makes the view larger than the device's {} pixels a side", target.max_side);
            return Err(ViewError::new(&viewport.id, "resolution_scale", rule));
        }
        let spreads = viewport.post_processing.iter().any(|effect| !is_per_pixel(effect));
        let margin = I64Vec2::splat(if spreads { EFFECT_MARGIN_PX } else { 1 });
        picture = picture.grown(margin.min(room / 2)).intersection(whole).unwrap_or(picture);
    }
    let has_sky = viewport.sky && scene.environment().is_some();
    Ok(Some(View {
        index,
        canvas: 0,
        rect,
        visible,
        whole,
        picture,
        lens,
        layers: viewport.effective_layers(&scene),
        worlds: viewport.world.into(),
        has_color: target.has_color,
        is_composited,
        has_sky,
        clears: has_sky || viewport.clear_color.is_some(),
        is_shaped,
        beneath: Beneath::default(),
        depth_is_kept: false,
        shots: 0..0,
    }))
}

/// Whether an effect needs only a pixel's own colour.
pub(crate) fn is_per_pixel(effect: &Effect) -> bool {
    matches!(effect, Effect::ToneMap { .. } | Effect::Grade(_) | Effect::Vignette { .. })
}

/// The window in which an item is sure to be hidden: a little within `hidden`, and open where the view ends too.
fn hidden_window(view: &View, hidden: Area) -> Window {
    let (mut window, visible) = (view.rect.window(hidden), view.rect.window(view.visible));
    for axis in 0..2 {
        let margin = 1.0 / 4096.0;
        let (min, max) = (&mut window.min[axis], &mut window.max[axis]);
        *min = if *min == visible.min[axis] { f64::NEG_INFINITY } else { *min + margin };
        *max = if *max == visible.max[axis] { f64::INFINITY } else { *max - margin };
    }
    window
}
