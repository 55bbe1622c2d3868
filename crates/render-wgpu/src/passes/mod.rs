//! From plans to passes on the tape.
//!
//! The sequence is fixed. Canvases are drawn in the order of who samples whom, and each in runs of views:
//!
//! ```text
//! shadows -> portals -> sheets (views in scratch, and their effects) -> the canvas's own pass
//! ```
//!
//! Plain views skip the first three steps, and are one run.

mod canvas;
mod composite;
mod effects;
mod encoding;
mod lighting;
mod materials;
mod portals;
mod sheets;
mod shot;

use manyview_scene::{Viewport, derived::Settled};
use rustc_hash::FxHashMap;
use wgpu::TextureView;

use self::{
    effects::Stage,
    lighting::{Light, LightKey},
    sheets::Member,
    shot::HookedView,
};
use crate::{
    RenderError, Target,
    device::{
        Context,
        bind_groups::BindGroups,
        pipelines::{PipelineKey, Pipelines, Program},
        scratch::Scratch,
        shaders::Source,
        tape::Tape,
    },
    plan::{shots::Shots, uniforms::MaterialUniform, views::Views},
    store::Store,
};

type Result<T = ()> = std::result::Result<T, RenderError>;

/// One render call, while its tape is written.
pub(crate) struct Call<'a> {
    pub(crate) scene: Settled<'a>,
    pub(crate) viewports: &'a [Viewport],
    pub(crate) plan: &'a Views,
    pub(crate) has_hook: bool,
    pub(crate) gpu: &'a mut Context,
    pub(crate) groups: &'a mut BindGroups,
    pub(crate) pipelines: &'a mut Pipelines,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) store: &'a mut Store,
    pub(crate) shots: &'a mut Shots,
    pub(crate) tape: &'a mut Tape,
    pub(crate) notes: &'a mut Notes,
}

/// What a call remembers as it goes. It outlives the call only so that its lists keep their memory.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) hooked: Vec<HookedView>,
    /// The canvas that is being drawn.
    canvas: u32,
    /// The host's attachments of that canvas, which no material may sample.
    attachments: [Option<wgpu::Texture>; 4],
    /// The lighting that the shadow maps on the tape are now right for.
    light: Option<(LightKey, Light)>,
    cascades: Option<TextureView>,
    /// The picture of each portal shot of the run.
    portal_pictures: FxHashMap<u32, TextureView>,
    /// The composited views of the run.
    members: Vec<Member>,
    /// For each sheet of the run, the stage that is left for the canvas's own pass.
    last_stages: Vec<Stage>,
    /// The last material uniform on the tape, and its offset.
    last_material: Option<(MaterialUniform, u32)>,
}

impl Notes {
    pub(crate) fn clear(&mut self) {
        self.hooked.clear();
        self.portal_pictures.clear();
        self.members.clear();
        self.last_stages.clear();
        (self.attachments, self.light, self.cascades, self.last_material) = Default::default();
    }
}

impl Call<'_> {
    pub(crate) fn write_tape(&mut self, target: &Target<'_>) -> Result {
        let plan = self.plan;
        for &(_, sampled) in plan.order.edges.iter().filter(|edge| plan.order.in_cycle(edge.0, edge.1)) {
            if let Some((id, texture)) =
                plan.canvases[sampled as usize].texture.and_then(|id| Some((id, self.scene.texture(id)?)))
            {
                self.store.textures.target(self.gpu, id, texture)?;
                self.store.textures.keep_previous(self.gpu, self.tape, id)?;
                self.tape.report_loss(&self.store.lighting.lost);
            }
        }
        self.refresh_lights()?;
        plan.order.sequence.iter().try_for_each(|&canvas| self.draw_canvas(canvas, target))
    }

    /// `shader` is a user's WGSL for the program.
    #[inline]
    fn set_pipeline(&mut self, key: PipelineKey, shader: Option<std::sync::Arc<str>>) -> Result {
        if shader.is_some() || !self.tape.has_pipeline(&key) {
            let known_by = shader.is_none().then_some(key);
            let source =
                if let Program::Stage(..) = key.program { Source::Post(shader) } else { Source::Scene(shader) };
            self.tape.pipeline(known_by, self.pipelines.get(self.gpu, &self.groups.layouts, source, key)?);
        }
        Ok(())
    }
}
