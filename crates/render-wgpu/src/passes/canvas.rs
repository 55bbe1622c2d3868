//! Drawing all views of one target, in as few passes as they allow: one, for plain views.

use manyview_scene::{Color, Texels};
use wgpu::{LoadOp, StoreOp, TextureView};

use super::{
    Call, Result,
    lighting::{Light, LightKey},
    shot::Placement,
};
use crate::{
    DepthDirection, Target,
    device::{
        TextureShape,
        format::{ColorFormat, DEPTH, DISTANCE_BYTES, PassFormat},
        tape::Pass,
    },
    plan::{features::Features, views::View},
    store::textures::target_format,
};

/// A run ends once its views hold this many pixels of scratch, so that a deep stack of them does not hold it all at once.
const RUN_PIXELS: i64 = 1 << 24;

/// A target's attachments, as its passes use them.
pub(super) struct Canvas<'a> {
    pub(super) size: [u32; 2],
    pub(super) views: &'a [View],
    pub(super) pass: PassFormat,
    pub(super) colors: [Option<TextureView>; 4],
    pub(super) host_depth: Option<&'a TextureView>,
    /// The colour that the first pass's own clear gives every pixel, which spares the views of that colour theirs.
    pub(super) base: Option<Color>,
}

impl<'a> Call<'a> {
    pub(super) fn draw_canvas(&mut self, number: u32, target: &Target<'_>) -> Result {
        let mut canvas = self.canvas(number, target)?;
        let is_blank = canvas.colors.iter().all(Option::is_none) && canvas.host_depth.is_none();
        if is_blank || canvas.size.contains(&0) || canvas.views.is_empty() && canvas.base.is_none() {
            return Ok(());
        }
        self.notes.canvas = number;
        self.notes.attachments =
            canvas.colors.each_ref().map(|view| Some(view.as_ref().filter(|_| number == 0)?.texture().clone()));
        let detour = self.begin_intermediate(&mut canvas)?;
        let depth = match canvas.host_depth {
            Some(depth) => depth.clone(),
            None => self.scratch.take(self.gpu, TextureShape::attachment(canvas.size, DEPTH, 1))?,
        };
        let mut start = 0;
        loop {
            let (end, key) = self.run_from(canvas.views, start);
            self.draw_run(&canvas, &depth, start..end, key)?;
            if end == canvas.views.len() {
                break;
            }
            start = end;
        }
        self.scratch.give_back(&depth);
        detour.map_or(Ok(()), |detour| self.end_intermediate(&canvas, detour))
    }

    fn canvas<'t>(&mut self, number: u32, target: &Target<'t>) -> Result<Canvas<'t>>
    where
        'a: 't,
    {
        let planned = &self.plan.canvases[number as usize];
        let views = &self.plan.views[planned.views.clone()];
        let mut canvas = Canvas {
            size: planned.size,
            views,
            pass: PassFormat::DEPTH_ONLY,
            colors: Default::default(),
            host_depth: None,
            base: None,
        };
        if let Some((id, texture)) = planned.texture.and_then(|id| Some((id, self.scene.texture(id)?))) {
            canvas.colors[0] = self.store.textures.target(self.gpu, id, texture)?;
            canvas.pass.color =
                if let Texels::Target(format) = texture.texels { Some(target_format(format)) } else { None };
        } else {
            canvas.colors = [target.color.map(|(view, _)| view), target.distances, target.ids, target.normals]
                .map(|view| view.cloned());
            canvas.pass.color =
                target.color.and_then(|(_, format)| ColorFormat::of(format, self.gpu.device.features()));
            canvas.pass.outputs = Features::WRITE_DISTANCE.when(target.distances.is_some())
                | Features::DISTANCE_BYTES
                    .when(target.distances.is_some_and(|view| view.texture().format() == DISTANCE_BYTES))
                | Features::WRITE_ID.when(target.ids.is_some())
                | Features::WRITE_NORMAL.when(target.normals.is_some());
            canvas.pass.depth = Some(target.depth.map_or(DEPTH, |(view, _)| view.texture().format()));
            canvas.pass.direction = target.depth.map_or(DepthDirection::Reversed, |(_, direction)| direction);
            (canvas.host_depth, canvas.base) = (target.depth.map(|(view, _)| view), target.background);
        }
        if planned.is_replaced {
            canvas.base =
                views.iter().find_map(|view| self.viewports[view.index].clear_color).or(Some(Color::TRANSPARENT));
        }
        Ok(canvas)
    }

    /// Where the run that starts at a view ends, and the lighting of its direct views.
    fn run_from(&self, views: &[View], start: usize) -> (usize, Option<LightKey>) {
        let (mut key, mut pixels) = (None, 0);
        for (index, view) in views.iter().enumerate().skip(start) {
            let own = self.light_key(view, view.shots.start).filter(|_| !view.is_composited);
            if pixels > RUN_PIXELS || own.is_some() && key.is_some() && own != key {
                return (index, key);
            }
            key = key.or(own);
            let in_scratch = view.shots.clone().skip(usize::from(!view.is_composited));
            pixels += in_scratch.map(|shot| self.shots.shots[shot as usize].area.pixels()).sum::<i64>();
        }
        (views.len(), key)
    }

    fn draw_run(
        &mut self,
        canvas: &Canvas<'_>,
        depth: &TextureView,
        run: std::ops::Range<usize>,
        key: Option<LightKey>,
    ) -> Result {
        canvas.views[run.clone()].iter().try_for_each(|view| self.draw_portals(view))?;
        self.draw_sheets(canvas, run.clone())?;
        let light = self.prepare_light(key)?;

        let (is_first, is_last) = (run.start == 0, run.end == canvas.views.len());
        let base = canvas.base.filter(|_| is_first);
        let colors = std::array::from_fn(|location| {
            let clear = match location {
                0 => canvas.pass.color.zip(base).map(|(format, color)| format.load_value(color)),
                _ => base.map(|_| canvas.pass.nothing(location)),
            };
            Some((canvas.colors[location].clone()?, clear.map_or(LoadOp::Load, LoadOp::Clear)))
        });
        let is_own = canvas.host_depth.is_none();
        let load = if is_own && is_first { LoadOp::Clear(0.0) } else { LoadOp::Load };
        let store = if is_own && is_last { StoreOp::Discard } else { StoreOp::Store };
        self.tape.begin(Pass {
            colors,
            depth: Some((depth.clone(), wgpu::Operations { load, store })),
            ..Pass::new("views", canvas.size)
        });
        if base.is_some() {
            self.ensure_outputs_are_clear(canvas.pass, canvas.size)?;
        }
        for place in run {
            self.draw_view(canvas, place, &light)?;
        }
        self.end_sheets();
        self.notes.portal_pictures.drain().for_each(|(_, picture)| self.scratch.give_back(&picture));
        Ok(())
    }

    fn draw_view(&mut self, canvas: &Canvas<'_>, place: usize, light: &Light) -> Result {
        let view = &canvas.views[place];
        let viewport = &self.viewports[view.index];
        let mut at = Placement::of_view(view, viewport, canvas.pass, view.rect, view.visible);
        let depth_lives_on = view.depth_is_kept || canvas.host_depth.is_some();
        if view.is_composited {
            self.composite(canvas, place)?;
            // Its depth and other outputs are drawn again here, as those of its scratch may have other samples.
            if !depth_lives_on && canvas.pass.outputs.is_empty() {
                return Ok(());
            }
        } else if view.has_color {
            at = Placement { is_hooked: true, ..at.in_color(viewport, light) };
        }

        // Leave out the clears that the pass has done already, or that nothing would notice.
        let is_fresh = !view.beneath.is_touched;
        let has_items = self.shots.shots[view.shots.start as usize].drawn > 0;
        let is_far = is_fresh && canvas.host_depth.is_none() && at.clear_depth == Some(1.0);
        at.clear_depth = at.clear_depth.filter(|_| !is_far && (has_items || depth_lives_on || self.has_hook));
        at.clear_color = at.clear_color.filter(|&color| !(is_fresh && canvas.base == Some(color)));
        let paints = at.clear_color.is_some() || at.sky;
        at.clear_outputs =
            view.clears && !canvas.pass.outputs.is_empty() && (paints || !(is_fresh && canvas.base.is_some()));
        self.draw_shot(at)
    }
}
