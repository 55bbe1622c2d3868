//! Drawing one shot into the open pass: its clear, its batches, and the host's hook.

use glam::{DMat3, DMat4, DVec2, Vec3};
use manyview_scene::{Color, Fog, Lens, Viewport};

use super::{Call, Result, lighting::Light};
use crate::{
    DepthDirection, ViewPass,
    device::{
        format::{DEPTH, PassFormat, used},
        pipelines::{PipelineKey, Program},
        tape::Slot,
    },
    plan::{area::Area, features::Features, uniforms::ViewUniform, views::View},
};

/// Where and how a shot is drawn.
#[derive(Clone, Copy)]
pub(super) struct Placement<'a> {
    pub(super) shot: u32,
    pub(super) pass: PassFormat,
    /// The shot's whole picture in the framebuffer. It may hang over the edges by any amount.
    pub(super) rect: Area,
    pub(super) scissor: Area,
    pub(super) depth_range: [f32; 2],
    pub(super) clear_color: Option<Color>,
    pub(super) clear_depth: Option<f32>,
    /// Whether to reset the distance, id and normal attachments.
    pub(super) clear_outputs: bool,
    pub(super) sky: bool,
    pub(super) fog: Option<Fog>,
    /// `None` draws no colour, and so nothing that is blended.
    pub(super) light: Option<&'a Light>,
    /// The view that it belongs to.
    pub(super) view: Option<&'a View>,
    /// Whether the host's hook follows it.
    pub(super) is_hooked: bool,
}

impl<'a> Placement<'a> {
    /// Without colour, and with no clears.
    pub(super) fn new(shot: u32, pass: PassFormat, rect: Area, scissor: Area) -> Self {
        let (clear_color, clear_depth, clear_outputs, sky, fog, light, view, is_hooked) = Default::default();
        Self {
            shot,
            pass,
            rect,
            scissor,
            depth_range: [0.0, 1.0],
            clear_color,
            clear_depth,
            clear_outputs,
            sky,
            fog,
            light,
            view,
            is_hooked,
        }
    }

    /// A view's own shot, with its depth settings but without colour.
    pub(super) fn of_view(view: &'a View, viewport: &Viewport, pass: PassFormat, rect: Area, scissor: Area) -> Self {
        let (depth_range, clear_depth) = ([viewport.min_depth, viewport.max_depth], viewport.clear_depth);
        Self { depth_range, clear_depth, view: Some(view), ..Self::new(view.shots.start, pass, rect, scissor) }
    }

    /// With the colour settings of its view.
    pub(super) fn in_color(self, viewport: &Viewport, light: &'a Light) -> Self {
        let sky = self.view.is_some_and(|view| view.has_sky);
        Self { clear_color: viewport.clear_color, sky, fog: viewport.fog, light: Some(light), ..self }
    }

    /// The projection for a viewport that covers more or less than the shot's picture.
    fn clip_from_relative(&self, lens: &Lens, viewport: Area) -> DMat4 {
        let mut rows = (self.rect.window(viewport).zoom() * lens.clip_from_relative()).transpose();
        if self.pass.direction == DepthDirection::Reversed {
            rows.z_axis = rows.w_axis - rows.z_axis;
        }
        rows.transpose()
    }
}

/// A call of the host's hook that is on the tape.
pub(crate) struct HookedView {
    view: usize,
    lens: Lens,
    clip_from_relative: DMat4,
    scissor: Area,
    pass: PassFormat,
}

impl HookedView {
    pub(crate) fn describe<'a>(&self, viewports: &'a [Viewport]) -> ViewPass<'a> {
        ViewPass {
            viewport: &viewports[self.view],
            lens: self.lens,
            clip_from_world: (self.clip_from_relative * DMat4::from_translation(-self.lens.eye)).as_mat4(),
            clip_from_relative: self.clip_from_relative.as_mat4(),
            scissor: self.scissor.to_array().map(i32::cast_unsigned),
            formats: self.pass.attachments(),
            needs_srgb_encoding: self.pass.color.is_some_and(|color| color.features.contains(Features::ENCODE)),
            depth_format: self.pass.depth.unwrap_or(DEPTH),
            depth_direction: self.pass.direction,
            samples: self.pass.samples,
        }
    }
}

impl Call<'_> {
    pub(super) fn draw_shot(&mut self, at: Placement<'_>) -> Result {
        let shot = &self.shots.shots[at.shot as usize];
        let (lens, batches, is_hooked) = (shot.lens, shot.batches.clone(), at.is_hooked && self.has_hook);
        let paints = at.clear_color.is_some() || at.sky;
        let clears = paints || at.clear_depth.is_some() || at.clear_outputs;
        if batches.is_empty() && !clears && !is_hooked {
            return Ok(());
        }
        // A rectangle that is too large for a viewport is cropped in the projection instead.
        let max_side = i64::from(self.gpu.limits.max_texture_dimension_2d);
        let exact = if at.rect.size().max_element() <= max_side { at.rect } else { at.scissor };
        // A guard band, which GPUs have of their own: the scissor cuts a triangle at far less cost than clipping does.
        // With several samples, Mesa's software scissor is half a pixel off.
        let band = exact.size().min((max_side - exact.size()) / 2);
        let viewport = if at.pass.samples == 1 { exact.grown(band) } else { exact };
        let offset = self.tape.store(self.gpu, &[self.view_uniform(&at, &lens, viewport)]);
        self.tape.uniform(Slot::View, offset);
        at.view.inspect(|view| self.tape.marker(view.index));
        self.tape.scissor(at.scissor);
        if clears {
            self.tape.viewport(viewport, [0.0, 1.0]);
            self.clear(&at, paints)?;
        }
        let [near, far] = at.depth_range.map(|depth| at.pass.direction.stored(depth));
        let depths = [near.min(far), near.max(far)];
        self.tape.viewport(viewport, depths);
        self.draw_batches(&at, &lens, batches)?;
        if let Some(view) = at.view.filter(|_| is_hooked) {
            self.tape.viewport(exact, depths);
            self.tape.hook(self.notes.hooked.len());
            self.notes.hooked.push(HookedView {
                view: view.index,
                lens,
                clip_from_relative: at.clip_from_relative(&lens, exact),
                scissor: at.scissor,
                pass: at.pass,
            });
        }
        Ok(())
    }

    /// Follows the start of a pass that clears its distance, id or normal attachments. On OpenGL, wgpu sends such a clear
    /// to the wrong attachment if an earlier location is empty, so there it is drawn.
    pub(super) fn ensure_outputs_are_clear(&mut self, pass: PassFormat, size: [u32; 2]) -> Result {
        if !used(&pass.attachments()).contains(&None) || !self.gpu.is_opengl {
            return Ok(());
        }
        let offset = self.tape.store(self.gpu, &[ViewUniform { infinity: f32::INFINITY, ..Default::default() }]);
        let all = Area::of_size(size);
        self.tape.uniform(Slot::View, offset);
        self.tape.scissor(all);
        self.tape.viewport(all, [0.0, 1.0]);
        self.clear(&Placement { clear_outputs: true, ..Placement::new(0, pass, all, all) }, false)
    }

    fn clear(&mut self, at: &Placement<'_>, paints: bool) -> Result {
        let features = Features::KEEP_COLOR.when(!paints)
            | Features::KEEP_OUTPUTS.when(!at.clear_outputs)
            | Features::KEEP_DEPTH.when(at.clear_depth.is_none());
        let program = if at.sky { Program::Sky } else { Program::Clear };
        self.set_pipeline(PipelineKey { program, features, pass: at.pass }, None)?;
        if at.sky {
            self.bind_light(None)?;
            self.bind_sky()?;
        }
        self.tape.fill();
        Ok(())
    }

    fn draw_batches(&mut self, at: &Placement<'_>, lens: &Lens, batches: std::ops::Range<usize>) -> Result {
        if batches.is_empty() {
            return Ok(());
        }
        self.bind_light(at.light)?;
        let of_view = Features::MIRRORED_VIEW.when(lens.is_mirrored()) | Features::FOG.when(at.fog.is_some());
        let mut last = None;
        for index in batches {
            let batch = self.shots.batches[index].clone();
            let draw = &batch.draw;
            if last != Some((draw.features, draw.binding)) || draw.portal.is_some() {
                let Some(features) = features_at(at, draw.features) else { continue };
                let shader = features
                    .contains(Features::CUSTOM)
                    .then(|| self.store.list.bindings[draw.binding as usize].shader.clone());
                // A rich pipeline would gain too little to be worth compiling twice.
                let is_lit_and_plain = features.contains(Features::LIT) && !features.intersects(Features::RICH);
                let features =
                    features | of_view | Features::PERSPECTIVE.when(is_lit_and_plain && lens.is_perspective());
                self.set_pipeline(PipelineKey { program: Program::Mesh, features, pass: at.pass }, shader.flatten())?;
                if features.intersects(Features::RICH) {
                    self.bind_material(&batch, features, at.rect)?;
                }
                last = Some((draw.features, draw.binding));
            }
            if let Some((buffers, indices)) = self.store.geometry.get(self.gpu, self.scene, draw)? {
                self.tape.draw(buffers, indices, batch.instances);
            }
        }
        Ok(())
    }

    fn view_uniform(&self, at: &Placement<'_>, lens: &Lens, viewport: Area) -> ViewUniform {
        let clip_from_relative = at.clip_from_relative(lens, viewport);
        let back = lens.axes.z_axis.as_vec3();
        let stretch = at.rect.size().as_dvec2() / viewport.size().as_dvec2();
        let mut uniform = ViewUniform {
            clip_from_relative: clip_from_relative.as_mat4().to_cols_array(),
            to_eye: if lens.is_perspective() { Vec3::ZERO.extend(1.0) } else { back.extend(0.0) }.into(),
            near_plane: lens.clip_from_relative().row(2).as_vec4().into(),
            forward: (-back).into(),
            infinity: f32::INFINITY,
            eye: lens.eye.as_vec3().into(),
            clear_depth: at.pass.direction.stored(at.clear_depth.unwrap_or(1.0)),
            ndc_per_px: (2.0 * stretch / DVec2::from(lens.size_px.map(f64::from))).as_vec2().into(),
            ..Default::default()
        };
        // A portal that is not looked through shows the view's clear colour, even where the pass's own clear has served.
        let has_portals = self.shots.shots[at.shot as usize].features.contains(Features::PORTAL);
        let color = at.clear_color.or_else(|| self.viewports[at.view.filter(|_| has_portals)?.index].clear_color);
        if let Some((format, color)) = at.pass.color.zip(color) {
            uniform.clear_color = format.clear_value(color);
        }
        if let Some(Fog { color, start, end, .. }) = at.fog {
            (uniform.fog_color, uniform.fog_start, uniform.fog_rate) =
                (color.to_array(), start, 1.0 / (end - start).max(1e-6));
        }
        if let Some(environment) = at.sky.then(|| self.scene.environment()).flatten() {
            let rays = DMat3::from_rotation_y((-environment.rotation).into()) * rays_of(lens, clip_from_relative);
            uniform.sky_from_ndc = rays.to_cols_array_2d().map(|[x, y, z]| [x as f32, y as f32, z as f32, 0.0]);
            uniform.sky_intensity = [environment.intensity; 4];
        }
        uniform
    }
}

/// The pipeline features of a batch as it is placed; `None` if it leaves no trace there.
#[inline]
fn features_at(at: &Placement<'_>, features: Features) -> Option<Features> {
    let is_blended = features.contains(Features::BLEND);
    let keeps_depth = is_blended || features.contains(Features::NO_DEPTH_TEST);
    let state = Features::KEEP_DEPTH.when(keeps_depth) | Features::KEEP_OUTPUTS.when(is_blended);
    match at.light {
        Some(light) => Some(features | state | light.features.when(features.contains(Features::LIT))),
        None if is_blended || keeps_depth && at.pass.outputs.is_empty() => None,
        None => {
            // The normal output shows what a normal texture or a user's shader does to it.
            let shapes_normal =
                (Features::NORMAL_TEXTURE | Features::CUSTOM).when(at.pass.outputs.contains(Features::WRITE_NORMAL));
            Some(features.colorless() | features & shapes_normal | state | Features::KEEP_COLOR)
        }
    }
}

/// The matrix from (x, y, 1) in normalised device coordinates to the direction that is seen there.
fn rays_of(lens: &Lens, clip_from_relative: DMat4) -> DMat3 {
    let [x, y, w] = [0, 1, 3].map(|row| clip_from_relative.row(row).truncate());
    match lens.is_perspective() {
        true => DMat3::from_cols(x, y, w).transpose().inverse(),
        false => DMat3::from_cols(Default::default(), Default::default(), -lens.axes.z_axis),
    }
}
