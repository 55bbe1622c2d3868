//! Blending in linear light for a target whose format cannot: its views go to an intermediate texture instead.

use wgpu::{LoadOp, TextureUsages, TextureView};

use super::{Call, Result, canvas::Canvas, effects::Stage};
use crate::{
    RenderError,
    device::{
        TextureShape,
        format::{ColorFormat, PassFormat},
        tape::Pass,
    },
    plan::{area::Area, features::Features, uniforms::StageUniform, views::View},
};

/// The real target, while the intermediate texture stands in for it.
pub(super) struct Detour {
    view: TextureView,
    format: ColorFormat,
    /// Whether the intermediate texture started with the target's own pixels.
    is_seeded: bool,
}

impl Call<'_> {
    fn blends(&self, view: &View) -> bool {
        if view.is_composited {
            !view.replaces()
        } else {
            self.shots.shots[view.shots.start as usize].features.contains(Features::BLEND)
        }
    }

    /// Points the canvas at an intermediate texture, if it needs one in this call.
    pub(super) fn begin_intermediate(&mut self, canvas: &mut Canvas<'_>) -> Result<Option<Detour>> {
        let unblendable = canvas.colors[0].clone().zip(canvas.pass.color).filter(|(_, format)| !format.blends());
        let Some((view, format)) = unblendable.filter(|_| canvas.views.iter().any(|view| self.blends(view))) else {
            return Ok(None);
        };
        let intermediate =
            self.scratch.take(self.gpu, TextureShape::canvas(canvas.size, format.intermediate().format))?;
        // What a hook draws is unknown, so it may blend too.
        let may_blend = |view| self.has_hook || self.blends(view);
        let over_host =
            canvas.views.iter().find(|view| canvas.base.is_none() && may_blend(view) && !view.beneath.is_cleared);
        let host = over_host.map(|blending| self.readable(&view, format, blending)).transpose()?;
        if canvas.base.is_none() {
            self.tape.begin(Pass::onto(
                "intermediate",
                &intermediate,
                canvas.size,
                LoadOp::Clear(wgpu::Color::TRANSPARENT),
            ));
        }
        if let Some(host) = &host {
            let entry = if format.features.contains(Features::ENCODE) { "decode_stage" } else { "copy_stage" };
            self.copy_area(
                &Stage::new(entry, host.clone()),
                format.intermediate(),
                Area::of_size(canvas.size),
                Features::empty(),
            )?;
            self.scratch.give_back(host);
            // The host may hand over a new view in every frame, and no bind group may keep those alive.
            self.gpu.retired.extend((*host == view).then(|| view.clone()));
        }
        (canvas.colors[0], canvas.pass.color) = (Some(intermediate), Some(format.intermediate()));
        Ok(Some(Detour { view, format, is_seeded: host.is_some() }))
    }

    /// Encodes what was drawn into the real target.
    pub(super) fn end_intermediate(&mut self, canvas: &Canvas<'_>, detour: Detour) -> Result {
        let Some(intermediate) = canvas.colors[0].clone() else { return Ok(()) };
        let stage = Stage::new("copy_stage", intermediate.clone());
        self.tape.begin(Pass::onto("encoding", &detour.view, canvas.size, LoadOp::Load));
        if canvas.base.is_some() {
            self.copy_area(&stage, detour.format, Area::of_size(canvas.size), Features::empty())?;
        } else {
            // Where a view has not cleared and nothing was drawn, the target keeps its own pixels.
            for view in canvas.views {
                let features = Features::SKIP_EMPTY.when(!detour.is_seeded && !view.beneath.is_cleared);
                self.copy_area(&stage, detour.format, view.visible, features)?;
            }
        }
        self.scratch.give_back(&intermediate);
        Ok(())
    }

    /// The host's pixels in a texture that can be sampled.
    fn readable(&mut self, view: &TextureView, format: ColorFormat, blending: &View) -> Result<TextureView> {
        let shape = TextureShape::of(view);
        if shape.usage.contains(TextureUsages::TEXTURE_BINDING) {
            return Ok(view.clone());
        }
        // A view does not tell which level or layer it is, so only a texture with one can be copied.
        let is_single = shape.levels == 1 && view.texture().depth_or_array_layers() == 1;
        if !shape.usage.contains(TextureUsages::COPY_SRC) || !is_single {
            return Err(RenderError::Target(format!(
                "view {:?} blends over the target's own pixels, which {:?} cannot do in linear light: draw through an \
                 sRGB view, or give the texture the usage TEXTURE_BINDING, or COPY_SRC if it has one level and layer",
                self.viewports[blending.index].id, format.format,
            )));
        }
        let copy = self.scratch.take(self.gpu, TextureShape::image(shape.size, format.format, 1))?;
        self.tape.copy(view.clone(), copy.clone());
        Ok(copy)
    }

    fn copy_area(&mut self, stage: &Stage, format: ColorFormat, area: Area, features: Features) -> Result {
        let [x, y, ..] = area.to_array();
        let uniform = StageUniform { source_area: area.to_array(), output_corner: [x, y], ..Default::default() };
        self.draw_stage(stage, &[], uniform, (PassFormat::color_only(format), features), area)
    }
}
