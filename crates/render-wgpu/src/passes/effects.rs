//! A sheet's chain of effects, as a sequence of stages.
//!
//! A stage is drawn only once another needs its result. Until then the per-pixel effects that follow it are fused into
//! it, and the last stage of all is drawn straight onto the canvas, as the composite.

use std::ops::Range;

use manyview_scene::{Effect, ToneCurve, Viewport};
use wgpu::{LoadOp, TextureView};

use super::{
    Call, Result,
    sheets::{Member, Sheet},
    shot::Placement,
};
use crate::{
    device::{
        TextureShape,
        bind_groups::Textures,
        format::{ColorFormat, DEPTH, DISTANCE_BYTES, PassFormat},
        pipelines::{PipelineKey, Program},
        scratch::Scratch,
        tape::{Pass, Slot},
    },
    plan::{
        area::Area,
        features::Features,
        shots::{Purpose, Request},
        uniforms::StageUniform,
        views::{View, is_per_pixel},
    },
};

const MAX_FUSED: usize = 6;
const MAX_BLOOM_LEVELS: u32 = 6;

/// A sheet's texture, and the number of times that the pictures in it have been halved.
type Pictures = (TextureView, u32);

/// One draw over each picture of a sheet.
#[derive(Clone)]
pub(super) struct Stage {
    entry: &'static str,
    sources: [Option<Pictures>; 2],
    /// The effect of the chain whose settings it uses.
    effect: Option<usize>,
    /// For a blur: whether it runs down rather than across.
    runs_down: bool,
    /// The per-pixel effects of the chain that follow in the same draw.
    fused: Range<usize>,
}

impl Stage {
    pub(super) fn new(entry: &'static str, source: TextureView) -> Self {
        Self { entry, sources: [Some((source, 0)), None], effect: None, runs_down: false, fused: 0..0 }
    }

    fn of_effect(entry: &'static str, effect: usize, source: Pictures, second: Option<Pictures>) -> Self {
        Self { entry, sources: [Some(source), second], effect: Some(effect), runs_down: false, fused: 0..0 }
    }

    pub(super) fn give_back(&self, scratch: &mut Scratch) {
        self.sources.iter().flatten().for_each(|(view, _)| scratch.give_back(view));
    }

    /// The uniform for one picture, when the stage's output has been halved `level` times.
    pub(super) fn uniform(&self, member: &Member, view: &View, chain: &[Effect], level: u32) -> StageUniform {
        let [source_area, second_area] =
            self.sources.each_ref().map(|source| halved(member.area, source.as_ref().map_or(0, |s| s.1)).to_array());
        let (corner, size) = (view.picture.min, view.whole.size());
        let mut uniform = StageUniform {
            source_area,
            second_area,
            output_corner: halved(member.area, level).min.as_ivec2().into(),
            view_area: [corner.x, corner.y, size.x, size.y].map(|value| value as f32),
            ..Default::default()
        };
        let scale = size.y as f32 / view.rect.size().y as f32;
        match self.effect.map(|effect| &chain[effect]) {
            Some(&Effect::Blur { radius }) => {
                // The weight at the radius is 4% of that at the centre.
                let (direction, sigma) = (f32::from(self.runs_down), radius * scale / 2.5);
                uniform.params[0] =
                    [1.0 - direction, direction, (radius * scale).ceil(), (-0.5 / (sigma * sigma)).exp()];
            }
            Some(&Effect::Bloom { threshold, intensity }) => uniform.params[0] = [threshold, intensity, 0.0, 0.0],
            Some(&Effect::Outline { color, width, .. }) => {
                (uniform.params[0][0], uniform.params[1]) = (width * scale, color.scaled(color.a).to_array());
            }
            Some(Effect::Custom { params, .. }) => uniform.params = *params,
            _ => {}
        }
        uniform
    }
}

fn halved(area: Area, times: u32) -> Area {
    Area::new(area.min >> times, area.size() >> times)
}

fn reads_depth(effect: &Effect) -> bool {
    matches!(effect, Effect::Custom { wgsl, .. } if wgsl.contains("depth_at"))
}

/// Equal for chains that need the same sequence of passes, and 0 for an empty one.
pub(super) fn signature(chain: &[Effect]) -> u128 {
    let kind = |effect: &Effect| match effect {
        Effect::Bloom { .. } => 2,
        Effect::Blur { .. } => 3,
        Effect::Fxaa => 4,
        Effect::Outline { .. } => 5,
        Effect::Custom { .. } => 6 + u128::from(reads_depth(effect)),
        _ => 1,
    };
    chain.iter().fold(0, |signature, effect| signature << 3 | kind(effect))
}

/// How often a view's bloom halves its picture. The glow's reach follows the view's size.
pub(super) fn bloom_levels(view: &View, viewport: &Viewport) -> u32 {
    let blooms = viewport.post_processing.iter().any(|effect| matches!(effect, Effect::Bloom { .. }));
    let halvings = view.picture.size().min_element().ilog2();
    if blooms { halvings.saturating_sub(2).clamp(1, MAX_BLOOM_LEVELS).min(halvings) } else { 0 }
}

/// A per-pixel effect's code in `fused_effect`, and its settings.
fn fused(effect: &Effect) -> (u32, [[f32; 4]; 2]) {
    match *effect {
        Effect::ToneMap { curve, exposure } => (if curve == ToneCurve::AgX { 2 } else { 1 }, [[exposure; 4]; 2]),
        Effect::Grade(grade) => (3, [[grade.saturation, grade.contrast, 0.0, 0.0], grade.tint.to_array()]),
        Effect::Vignette { strength } => (4, [[strength; 4]; 2]),
        _ => Default::default(),
    }
}

impl<'a> Call<'a> {
    /// Draws all stages of a sheet but the last, and returns that.
    pub(super) fn apply_effects(
        &mut self,
        sheet: &Sheet<'_>,
        picture: TextureView,
        resampling: Option<&'static str>,
    ) -> Result<Stage> {
        let (view, viewport) = self.view_of(sheet, sheet.members.start);
        let mut stage = Stage::new("copy_stage", picture);
        for (index, effect) in viewport.post_processing.iter().enumerate() {
            if is_per_pixel(effect) && stage.fused.len() < MAX_FUSED {
                stage.fused = index - stage.fused.len()..index + 1;
                continue;
            }
            let source = (self.result_of(sheet, stage)?, 0);
            stage = match effect {
                Effect::Blur { .. } => {
                    let across = self.result_of(sheet, Stage::of_effect("blur_stage", index, source, None))?;
                    Stage { runs_down: true, ..Stage::of_effect("blur_stage", index, (across, 0), None) }
                }
                Effect::Bloom { .. } => self.bloom(sheet, index, source, bloom_levels(view, viewport))?,
                Effect::Outline { .. } => {
                    let silhouettes = (self.draw_distances(sheet, Some(index))?, 0);
                    let across =
                        self.result_of(sheet, Stage::of_effect("outline_across_stage", index, silhouettes, None))?;
                    Stage::of_effect("outline_down_stage", index, source, Some((across, 0)))
                }
                Effect::Custom { .. } => {
                    let distances = reads_depth(effect).then(|| self.draw_distances(sheet, None)).transpose()?;
                    Stage::of_effect("custom_stage", index, source, distances.map(|distances| (distances, 0)))
                }
                Effect::Fxaa => Stage::new("fxaa_stage", source.0),
                _ => Stage { fused: index..index + 1, ..Stage::new("copy_stage", source.0) },
            };
        }
        match resampling {
            Some(entry) => Ok(Stage::new(entry, self.result_of(sheet, stage)?)),
            None => Ok(stage),
        }
    }

    pub(super) fn view_of<'c>(&self, sheet: &Sheet<'c>, member: usize) -> (&'c View, &'a Viewport) {
        let view = &sheet.canvas.views[self.notes.members[member].view];
        (view, &self.viewports[view.index])
    }

    fn bloom(&mut self, sheet: &Sheet<'_>, effect: usize, picture: Pictures, levels: u32) -> Result<Stage> {
        let mut pyramid: [Option<Pictures>; MAX_BLOOM_LEVELS as usize] = Default::default();
        let mut last = picture.clone();
        for level in 1..=levels {
            let entry = if level == 1 { "bloom_first_stage" } else { "bloom_down_stage" };
            last = (self.draw_over_sheet(sheet, &Stage::of_effect(entry, effect, last, None), level)?, level);
            pyramid[level as usize - 1] = Some(last.clone());
        }
        for level in (1..levels).rev() {
            let stage = Stage::of_effect("bloom_up_stage", effect, last, pyramid[level as usize - 1].take());
            last = (self.draw_over_sheet(sheet, &stage, level)?, level);
            stage.give_back(self.scratch);
        }
        Ok(match levels {
            0 => Stage::new("copy_stage", picture.0),
            _ => Stage::of_effect("bloom_add_stage", effect, last, Some(picture)),
        })
    }

    /// A texture with the stage's result, which uses the stage up.
    fn result_of(&mut self, sheet: &Sheet<'_>, stage: Stage) -> Result<TextureView> {
        if let ([Some((source, _)), _], "copy_stage", true) = (&stage.sources, stage.entry, stage.fused.is_empty()) {
            return Ok(source.clone());
        }
        let result = self.draw_over_sheet(sheet, &stage, 0)?;
        stage.give_back(self.scratch);
        Ok(result)
    }

    fn draw_over_sheet(&mut self, sheet: &Sheet<'_>, stage: &Stage, level: u32) -> Result<TextureView> {
        let size = sheet.size.map(|side| side >> level);
        let output = self.scratch.take(self.gpu, TextureShape::canvas(size, ColorFormat::HDR.format))?;
        // Every pixel that is read later is drawn now, so what the texture held does not matter.
        self.tape.begin(Pass::onto(stage.entry, &output, size, LoadOp::Load));
        for index in sheet.members.clone() {
            let (member, (view, viewport)) = (self.notes.members[index], self.view_of(sheet, index));
            let uniform = stage.uniform(&member, view, &viewport.post_processing, level);
            let state = (PassFormat::color_only(ColorFormat::HDR), Features::empty());
            self.draw_stage(stage, &viewport.post_processing, uniform, state, halved(member.area, level))?;
        }
        Ok(output)
    }

    /// Draws a stage over `area` of the open pass.
    pub(super) fn draw_stage(
        &mut self,
        stage: &Stage,
        chain: &[Effect],
        mut uniform: StageUniform,
        (pass, features): (PassFormat, Features),
        area: Area,
    ) -> Result {
        let mut codes = 0;
        for (slot, (code, settings)) in chain[stage.fused.clone()].iter().map(fused).enumerate() {
            codes |= code << (4 * slot);
            uniform.fused_params[2 * slot..][..2].copy_from_slice(&settings);
        }
        let shader = match stage.effect.map(|effect| &chain[effect]) {
            Some(Effect::Custom { wgsl, .. }) => Some(wgsl.clone()),
            _ => None,
        };
        self.set_pipeline(PipelineKey { program: Program::Stage(stage.entry, codes), features, pass }, shader)?;
        let sources = stage.sources.each_ref().map(|source| Some(source.as_ref()?.0.clone()));
        self.tape.textures(1, &self.groups.textures(self.gpu, Textures::Stage(sources))?);
        let offset = self.tape.store(self.gpu, &[uniform]);
        self.tape.uniform(Slot::Material, offset);
        self.tape.viewport(area, [0.0, 1.0]);
        self.tape.scissor(area);
        self.tape.fill();
        Ok(())
    }

    /// The distance to what each member sees; with `outline`, to the items that this effect of its chain outlines.
    fn draw_distances(&mut self, sheet: &Sheet<'_>, outline: Option<usize>) -> Result<TextureView> {
        let distances = self.scratch.take(self.gpu, TextureShape::canvas(sheet.size, DISTANCE_BYTES))?;
        let depth = outline.is_none().then(|| self.passing_depth(sheet.size, 1)).transpose()?;
        let pass = PassFormat {
            outputs: Features::WRITE_DISTANCE | Features::DISTANCE_BYTES,
            depth: depth.as_ref().map(|_| DEPTH),
            ..PassFormat::DEPTH_ONLY
        };
        let colors = [None, Some((distances.clone(), LoadOp::Clear(pass.nothing(1)))), None, None];
        self.tape.begin(Pass { colors, depth, ..Pass::new("distances", sheet.size) });
        self.ensure_outputs_are_clear(pass, sheet.size)?;
        for member in sheet.members.clone() {
            let (mut at, (view, viewport)) = (self.place_member(sheet, member, pass)?, self.view_of(sheet, member));
            if let Some(&Effect::Outline { layers, .. }) = outline.map(|effect| &viewport.post_processing[effect]) {
                let request = Request::new(&view.lens, layers, view.worlds, Purpose::Silhouette(view.layers));
                let shot = self.shots.take(
                    self.scene,
                    &mut self.store.list,
                    Request { window: view.whole.window(view.picture), ..request },
                );
                at = Placement { shot, clear_depth: None, ..at };
            }
            self.draw_shot(at)?;
        }
        Ok(distances)
    }
}
