//! Views that are drawn into scratch: those with effects, MSAA, a resolution scale, an opacity or rounded corners.
//!
//! Small views with the same needs share a *sheet*, so a wall of them takes a few passes rather than a few each. A
//! view's place on its sheet follows from its own rectangle alone: where triangles land changes how their edges round,
//! and that must not depend on other views.

use std::ops::Range;

use glam::I64Vec2;
use manyview_scene::{Color, ViewError};
use wgpu::{LoadOp, StoreOp, TextureUsages, TextureView};

use super::{
    Call, Result,
    canvas::Canvas,
    effects::{Stage, bloom_levels, signature},
    lighting::LightKey,
    shot::Placement,
};
use crate::{
    DepthDirection,
    device::{
        TextureShape,
        format::{ColorFormat, DEPTH, PassFormat},
        scratch::roomy,
        tape::Pass,
    },
    plan::{area::Area, features::Features, list::hash, uniforms::StageUniform, views::View},
};

/// Small views lie on their sheet as they do on the canvas, wrapped around at this many pixels.
const PAGE_PX: i64 = 512;
const SIZE_STEP: u32 = 32;

/// What the views of a sheet have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Recipe {
    samples: u32,
    chain: u128,
    bloom_levels: u32,
    /// The stage that brings the pictures to their size on the canvas.
    resampling: Option<&'static str>,
    light: Option<LightKey>,
    page: [i64; 2],
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    /// Its place among the canvas's views.
    pub(super) view: usize,
    /// Where its picture lies on the sheet.
    pub(super) area: Area,
    pub(super) sheet: usize,
    recipe: Recipe,
}

/// A sheet while it is drawn.
pub(super) struct Sheet<'a> {
    pub(super) canvas: &'a Canvas<'a>,
    pub(super) members: Range<usize>,
    pub(super) size: [u32; 2],
}

impl Call<'_> {
    pub(super) fn draw_sheets(&mut self, canvas: &Canvas<'_>, run: Range<usize>) -> Result {
        for place in run.filter(|&place| canvas.views[place].is_composited) {
            let member = self.member(&canvas.views[place], place);
            self.notes.members.push(member);
        }
        self.notes.members.sort_unstable_by_key(|member| (hash(member.recipe), member.view));
        let mut start = 0;
        while start < self.notes.members.len() {
            let rest = &self.notes.members[start..];
            let joins = |(count, new): &(usize, &Member)| {
                new.recipe == rest[0].recipe
                    && rest[..*count].iter().all(|other| other.area.intersection(new.area).is_none())
            };
            let members = start..start + rest.iter().enumerate().take_while(joins).count();
            let size = rest[..members.len()].iter().fold(I64Vec2::ONE, |size, member| size.max(member.area.max));
            let (sheet, recipe) = (
                Sheet { canvas, members: members.clone(), size: roomy(self.gpu, size.as_uvec2().into(), SIZE_STEP) },
                rest[0].recipe,
            );
            let picture = self.draw_pictures(&sheet, recipe)?;
            let last_stage = self.apply_effects(&sheet, picture, recipe.resampling)?;
            self.notes.members[members.clone()]
                .iter_mut()
                .for_each(|member| member.sheet = self.notes.last_stages.len());
            self.notes.last_stages.push(last_stage);
            start = members.end;
        }
        self.notes.members.sort_unstable_by_key(|member| member.view);
        Ok(())
    }

    pub(super) fn end_sheets(&mut self) {
        self.notes.members.clear();
        self.notes.last_stages.drain(..).for_each(|stage| stage.give_back(self.scratch));
    }

    fn member(&self, view: &View, place: usize) -> Member {
        let viewport = &self.viewports[view.index];
        let on_canvas =
            (view.visible.min.as_dvec2() * view.whole.size().as_dvec2() / view.rect.size().as_dvec2()).as_i64vec2();
        let is_small = view.picture.size().max_element() < PAGE_PX / 2;
        let (corner, page) =
            if is_small { (on_canvas % PAGE_PX, on_canvas / PAGE_PX) } else { (I64Vec2::ZERO, I64Vec2::NEG_ONE) };
        let recipe = Recipe {
            samples: viewport.samples,
            chain: signature(&viewport.post_processing),
            bloom_levels: bloom_levels(view, viewport),
            resampling: (view.whole.size() != view.rect.size()).then_some(if viewport.resolution_scale < 1.0 {
                "enlarge_stage"
            } else {
                "reduce_stage"
            }),
            light: self.light_key(view, view.shots.start),
            page: page.into(),
        };
        Member { view: place, area: Area::new(corner, view.picture.size()), sheet: 0, recipe }
    }

    /// Opens a pass on scratch with colour and depth, and returns the texture that will hold the picture.
    pub(super) fn begin_scratch_pass(
        &mut self,
        label: &'static str,
        size: [u32; 2],
        format: ColorFormat,
        samples: u32,
        clear: Color,
    ) -> Result<(TextureView, PassFormat)> {
        let picture = self.scratch.take(self.gpu, TextureShape::canvas(size, format.format))?;
        let multisampled = (samples > 1)
            .then(|| self.scratch.take(self.gpu, TextureShape::attachment(size, format.format, samples)))
            .transpose()?;
        multisampled.iter().for_each(|view| self.scratch.give_back(view));
        let pass =
            Pass::onto(label, multisampled.as_ref().unwrap_or(&picture), size, LoadOp::Clear(format.load_value(clear)));
        let (depth, resolve) = (Some(self.passing_depth(size, samples)?), multisampled.map(|_| picture.clone()));
        self.tape.begin(Pass { depth, resolve, ..pass });
        Ok((picture, PassFormat { color: Some(format), samples, ..PassFormat::DEPTH_ONLY }))
    }

    /// A depth attachment for the next pass alone.
    pub(super) fn passing_depth(
        &mut self,
        size: [u32; 2],
        samples: u32,
    ) -> Result<(TextureView, wgpu::Operations<f32>)> {
        let depth = self.scratch.take(self.gpu, TextureShape::attachment(size, DEPTH, samples))?;
        self.scratch.give_back(&depth);
        Ok((depth, wgpu::Operations { load: LoadOp::Clear(0.0), store: StoreOp::Discard }))
    }

    fn draw_pictures(&mut self, sheet: &Sheet<'_>, recipe: Recipe) -> Result<TextureView> {
        let light = self.prepare_light(recipe.light)?;
        // Without effects, light is cut off at white before samples are averaged, as it would be on the canvas.
        let format = match sheet.canvas.pass.color {
            Some(ColorFormat { codes: 255, .. }) if recipe.chain == 0 => ColorFormat::SRGB,
            _ => ColorFormat::HDR,
        };
        let base = self.view_of(sheet, sheet.members.start).1.clear_color.unwrap_or(Color::TRANSPARENT);
        let (picture, pass) = self.begin_scratch_pass("sheet", sheet.size, format, recipe.samples, base)?;
        for member in sheet.members.clone() {
            let at = self.place_member(sheet, member, pass)?.in_color(self.view_of(sheet, member).1, &light);
            let clear_color = Some(at.clear_color.unwrap_or(Color::TRANSPARENT)).filter(|&color| color != base);
            self.draw_shot(Placement { clear_color, is_hooked: true, ..at })?;
        }
        Ok(picture)
    }

    /// Where a member's own shot goes in the open pass. If it keeps depth, that depth is drawn there first.
    pub(super) fn place_member<'c>(
        &mut self,
        sheet: &Sheet<'c>,
        member: usize,
        pass: PassFormat,
    ) -> Result<Placement<'c>> {
        let (Member { view: place, area, .. }, (view, viewport)) =
            (self.notes.members[member], self.view_of(sheet, member));
        let rect = view.whole.moved(area.min - view.picture.min);
        if viewport.clear_depth.is_none() && pass.depth.is_some() {
            if let Some(host_depth) = sheet.canvas.host_depth {
                self.copy_host_depth(sheet.canvas, host_depth, view, (pass, rect, area))?;
            }
            // Drawing the earlier views again gives their depth at this view's own samples and scale.
            for earlier in sheet.canvas.views[..place]
                .iter()
                .filter(|earlier| earlier.visible.intersection(view.visible).is_some())
            {
                let Some(scissor) = earlier.visible.mapped(view.rect, rect).intersection(area) else { continue };
                let at = Placement::of_view(
                    earlier,
                    &self.viewports[earlier.index],
                    pass,
                    earlier.rect.mapped(view.rect, rect),
                    scissor,
                );
                self.draw_shot(at)?;
            }
        }
        let at = Placement::of_view(view, viewport, pass, rect, area);
        Ok(Placement { clear_depth: at.clear_depth.filter(|&depth| depth != 1.0), ..at })
    }

    fn copy_host_depth(
        &mut self,
        canvas: &Canvas<'_>,
        depth: &TextureView,
        view: &View,
        (pass, rect, area): (PassFormat, Area, Area),
    ) -> Result {
        let shape = TextureShape::of(depth);
        if !shape.usage.contains(TextureUsages::TEXTURE_BINDING) || shape.format.has_stencil_aspect() {
            let rule = "keeps the host's depth in a view that is drawn into scratch, so that attachment needs the usage \
                        TEXTURE_BINDING and no stencil";
            return Err(ViewError::new(&self.viewports[view.index].id, "clear_depth", rule).into());
        }
        self.gpu.retired.push(depth.clone());
        let scale = view.rect.size().as_dvec2() / rect.size().as_dvec2();
        let offset = view.rect.min.as_dvec2() + (area.min - rect.min).as_dvec2() * scale;
        let mut uniform = StageUniform { source_area: Area::of_size(canvas.size).to_array(), ..Default::default() };
        uniform.output_corner = area.min.as_ivec2().into();
        uniform.params[0] = [scale.x, scale.y, offset.x, offset.y].map(|value| value as f32);
        uniform.params[1] = if canvas.pass.direction == DepthDirection::Reversed {
            [1.0, 0.0, 0.0, 0.0]
        } else {
            [-1.0, 1.0, 0.0, 0.0]
        };
        let state = (pass, Features::KEEP_COLOR | Features::KEEP_OUTPUTS);
        self.draw_stage(&Stage::new("depth_stage", depth.clone()), &[], uniform, state, area)
    }
}
