//! A call's passes and commands, written down before any is recorded.
//!
//! All that can fail happens while the tape is written, so a refused call leaves the host's encoder untouched. And the
//! call's uniforms and instances are complete by then, so they go up in one write each.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bytemuck::Pod;
use manyview_scene::Viewport;
use wgpu::{BindGroup, Buffer, LoadOp, StoreOp, TextureView};

use super::{
    Context,
    bind_groups::{BindGroups, UNIFORM_SIZES},
    flushes::Flushes,
    format::used,
    pipelines::PipelineKey,
    stream::Stream,
};
use crate::{
    RenderError,
    plan::{area::Area, shots::INSTANCES_PER_BUFFER, uniforms::Instance},
};

/// Which of the three uniform bindings.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    View,
    Lighting,
    /// Also a post-processing stage's.
    Material,
}

pub(crate) struct Pass {
    pub(crate) label: &'static str,
    pub(crate) size: [u32; 2],
    pub(crate) colors: [Option<(TextureView, LoadOp<wgpu::Color>)>; 4],
    /// Where the first colour attachment's samples are averaged into.
    pub(crate) resolve: Option<TextureView>,
    pub(crate) depth: Option<(TextureView, wgpu::Operations<f32>)>,
}

impl Pass {
    pub(crate) fn new(label: &'static str, size: [u32; 2]) -> Self {
        Self { label, size, colors: Default::default(), resolve: None, depth: None }
    }

    /// With a colour attachment.
    pub(crate) fn onto(label: &'static str, color: &TextureView, size: [u32; 2], load: LoadOp<wgpu::Color>) -> Self {
        Self { colors: [Some((color.clone(), load)), None, None, None], ..Self::new(label, size) }
    }
}

#[expect(clippy::large_enum_variant, reason = "nearly all steps are passes, and a box would allocate in every frame")]
enum Step {
    /// A pass, and its first command.
    Pass(Pass, usize),
    Copy(TextureView, TextureView),
}

enum Command {
    Viewport([f32; 6]),
    Scissor([u32; 4]),
    Pipeline(wgpu::RenderPipeline),
    Uniforms([u32; 3]),
    Textures(u32, BindGroup),
    Geometry(Buffer, Buffer),
    Instances(u32),
    Draw {
        indices: Range<u32>,
        instances: Range<u32>,
    },
    Fill,
    /// Names the view of this index for GPU debuggers.
    Marker(usize),
    /// Calls the host's hook with this number.
    Hook(usize),
}

/// What the open pass has been told, so that nothing is said twice.
#[derive(Default)]
struct State {
    viewport: Option<[f32; 6]>,
    scissor: Option<[u32; 4]>,
    pipeline: Option<PipelineKey>,
    uniforms: Option<[u32; 3]>,
    textures: [Option<BindGroup>; 3],
    geometry: Option<Buffer>,
    instances: Option<u32>,
}

/// Raises a flag unless it is signed for. It travels with the encoder, so it tells whether that was ever submitted.
struct Receipt(Option<Arc<AtomicBool>>);

impl Receipt {
    fn sign(mut self) {
        self.0 = None;
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        self.0.iter().for_each(|lost| lost.store(true, Ordering::Relaxed));
    }
}

#[derive(Default)]
pub(crate) struct Tape {
    steps: Vec<Step>,
    commands: Vec<Command>,
    state: State,
    uniform_bytes: Vec<u8>,
    uniform_offsets: [u32; 3],
    instance_buffers: Vec<(Buffer, u64)>,
    receipt: Option<Receipt>,
}

impl Tape {
    pub(crate) fn clear(&mut self) {
        self.steps.clear();
        self.commands.clear();
        self.uniform_bytes.clear();
        self.instance_buffers.clear();
        (self.state, self.uniform_offsets, self.receipt) = Default::default();
    }

    pub(crate) fn begin(&mut self, pass: Pass) {
        self.steps.push(Step::Pass(pass, self.commands.len()));
        self.state = State::default();
    }

    /// Copies a whole texture, between passes.
    pub(crate) fn copy(&mut self, from: TextureView, to: TextureView) {
        self.steps.push(Step::Copy(from, to));
    }

    /// Has `lost` raised if the commands on this tape are never submitted.
    pub(crate) fn report_loss(&mut self, lost: &Arc<AtomicBool>) {
        self.receipt.get_or_insert_with(|| Receipt(Some(lost.clone())));
    }

    /// Stores a uniform for this call, and returns its offset.
    pub(crate) fn store<T: Pod>(&mut self, gpu: &Context, uniform: &[T]) -> u32 {
        let offset = self.uniform_bytes.len().next_multiple_of(gpu.limits.min_uniform_buffer_offset_alignment as usize);
        self.uniform_bytes.resize(offset, 0);
        self.uniform_bytes.extend_from_slice(bytemuck::cast_slice(uniform));
        offset as u32
    }

    pub(crate) fn uniform(&mut self, slot: Slot, offset: u32) {
        self.uniform_offsets[slot as usize] = offset;
    }

    pub(crate) fn viewport(&mut self, area: Area, [min_depth, max_depth]: [f32; 2]) {
        let [x, y, width, height] = area.to_array().map(|value| value as f32);
        let viewport = [x, y, width, height, min_depth, max_depth];
        if self.state.viewport.replace(viewport) != Some(viewport) {
            self.commands.push(Command::Viewport(viewport));
        }
    }

    pub(crate) fn scissor(&mut self, area: Area) {
        let scissor = area.to_array().map(i32::cast_unsigned);
        if self.state.scissor.replace(scissor) != Some(scissor) {
            self.commands.push(Command::Scissor(scissor));
        }
    }

    /// Whether the last pipeline was set with this key.
    #[inline]
    pub(crate) fn has_pipeline(&self, key: &PipelineKey) -> bool {
        self.state.pipeline.as_ref() == Some(key)
    }

    /// `key` is `None` where it does not tell the pipeline from others.
    pub(crate) fn pipeline(&mut self, key: Option<PipelineKey>, pipeline: wgpu::RenderPipeline) {
        self.state.pipeline = key;
        self.commands.push(Command::Pipeline(pipeline));
    }

    pub(crate) fn textures(&mut self, index: u32, group: &BindGroup) {
        let bound = &mut self.state.textures[index as usize];
        if bound.as_ref() != Some(group) {
            self.commands.push(Command::Textures(index, bound.insert(group.clone()).clone()));
        }
    }

    #[inline]
    pub(crate) fn draw(
        &mut self,
        [vertex_buffer, index_buffer]: &[Buffer; 2],
        indices: Range<u32>,
        instances: Range<u32>,
    ) {
        self.bind_uniforms();
        if self.state.geometry.as_ref() != Some(vertex_buffer) {
            self.state.geometry = Some(vertex_buffer.clone());
            self.commands.push(Command::Geometry(vertex_buffer.clone(), index_buffer.clone()));
        }
        let (buffer, first) = (instances.start / INSTANCES_PER_BUFFER, instances.start % INSTANCES_PER_BUFFER);
        if self.state.instances.replace(buffer) != Some(buffer) {
            self.commands.push(Command::Instances(buffer));
        }
        self.commands.push(Command::Draw { indices, instances: first..first + instances.len() as u32 });
    }

    /// Draws a triangle that covers the viewport.
    pub(crate) fn fill(&mut self) {
        self.bind_uniforms();
        self.commands.push(Command::Fill);
    }

    pub(crate) fn marker(&mut self, view: usize) {
        self.commands.push(Command::Marker(view));
    }

    pub(crate) fn hook(&mut self, number: usize) {
        self.commands.push(Command::Hook(number));
        self.state = State::default();
    }

    #[inline]
    fn bind_uniforms(&mut self) {
        if self.state.uniforms.replace(self.uniform_offsets) != Some(self.uniform_offsets) {
            self.commands.push(Command::Uniforms(self.uniform_offsets));
        }
    }

    /// Sends the call's data to the GPU, and returns the bind group and the base offset of its uniforms.
    pub(crate) fn upload(
        &mut self,
        gpu: &mut Context,
        stream: &mut Stream,
        groups: &mut BindGroups,
        instances: &[Instance],
    ) -> Result<Option<(BindGroup, u32)>, RenderError> {
        for chunk in instances.chunks(INSTANCES_PER_BUFFER as usize) {
            self.instance_buffers.push(stream.write(gpu, bytemuck::cast_slice(chunk))?);
        }
        if self.uniform_bytes.is_empty() {
            return Ok(None);
        }
        // A binding is wider than some of the uniforms that are seen through it.
        self.uniform_bytes.resize(self.uniform_bytes.len() + UNIFORM_SIZES.into_iter().max().unwrap_or(0), 0);
        let (buffer, base) = stream.write(gpu, &self.uniform_bytes)?;
        Ok(Some((groups.uniforms(gpu, &buffer)?, base as u32)))
    }

    pub(crate) fn record(
        &mut self,
        gpu: &mut Context,
        uniforms: Option<(BindGroup, u32)>,
        viewports: &[Viewport],
        encoder: &mut wgpu::CommandEncoder,
        mut hook: impl FnMut(&mut wgpu::RenderPass<'_>, usize),
    ) {
        let first_command = |step: &Step| if let Step::Pass(_, first) = step { Some(*first) } else { None };
        let mut flushes = Flushes::new(gpu.flush_queries.clone());
        for (index, step) in self.steps.iter().enumerate() {
            let (pass, first) = match step {
                Step::Pass(pass, first) => (pass, *first),
                Step::Copy(from, to) => {
                    let (from, to) = (from.texture(), to.texture());
                    encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
                    continue;
                }
            };
            let end = self.steps[index + 1..].iter().find_map(first_command).unwrap_or(self.commands.len());
            let mut recorder = begin_pass(encoder, pass);
            for command in &self.commands[first..end] {
                match command {
                    &Command::Viewport([x, y, width, height, min, max]) => {
                        recorder.set_viewport(x, y, width, height, min, max);
                    }
                    &Command::Scissor([x, y, width, height]) => recorder.set_scissor_rect(x, y, width, height),
                    Command::Pipeline(pipeline) => recorder.set_pipeline(pipeline),
                    Command::Uniforms(offsets) => {
                        if let Some((group, base)) = &uniforms {
                            recorder.set_bind_group(0, group, &offsets.map(|offset| base + offset));
                        }
                    }
                    Command::Textures(index, group) => recorder.set_bind_group(*index, group, &[]),
                    Command::Geometry(vertices, indices) => {
                        recorder.set_vertex_buffer(1, vertices.slice(..));
                        recorder.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                    }
                    &Command::Instances(number) => {
                        let (buffer, start) = &self.instance_buffers[number as usize];
                        recorder.set_vertex_buffer(0, buffer.slice(start..));
                    }
                    Command::Draw { indices, instances } => {
                        flushes.before_draw(&mut recorder, pass.size, indices.len() as u64 * instances.len() as u64);
                        recorder.draw_indexed(indices.clone(), 0, instances.clone());
                    }
                    Command::Fill => recorder.draw(0..3, 0..1),
                    &Command::Marker(view) => recorder.insert_debug_marker(viewports[view].id.as_str()),
                    &Command::Hook(number) => hook(&mut recorder, number),
                }
                gpu.stats.draw_calls += u32::from(matches!(command, Command::Draw { .. } | Command::Fill));
                gpu.stats.texture_binds += u32::from(matches!(command, Command::Textures(..)));
            }
            // OpenGL resolves only what lies within the scissor.
            recorder.set_scissor_rect(0, 0, pass.size[0], pass.size[1]);
            gpu.stats.render_passes += 1;
        }
        if let Some(receipt) = self.receipt.take() {
            encoder.on_submitted_work_done(move || receipt.sign());
        }
    }
}

fn begin_pass<'a>(encoder: &'a mut wgpu::CommandEncoder, pass: &Pass) -> wgpu::RenderPass<'a> {
    let resolve_target = pass.resolve.as_ref();
    let store = if resolve_target.is_some() { StoreOp::Discard } else { StoreOp::Store };
    let colors = pass.colors.each_ref().map(|color| {
        let (view, load) = color.as_ref()?;
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations { load: *load, store },
        })
    });
    let depth = pass.depth.as_ref();
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(pass.label),
        color_attachments: used(&colors),
        depth_stencil_attachment: depth.map(|(view, ops)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(*ops),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
