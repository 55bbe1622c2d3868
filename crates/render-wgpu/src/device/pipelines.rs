//! Render pipelines, each specialised to the features that its draws use and made at first need.

use rustc_hash::FxHashMap;
use wgpu::{BlendComponent, BlendFactor, BlendState, ColorWrites, RenderPipeline, VertexAttribute};

use super::{
    Context,
    bind_groups::Layouts,
    format::{PassFormat, used},
    shaders::Source,
};
use crate::{
    RenderError, ShaderError,
    plan::{features::Features, uniforms::Instance},
    store::vertices::VertexLayout,
};

/// A user's shader is forgotten once nothing else holds its source and it has been unused for this many frames.
const KEPT_FRAMES: u64 = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Program {
    Mesh,
    Clear,
    Sky,
    /// A post-processing entry point, and the codes of the effects that are fused into it.
    Stage(&'static str, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey {
    pub(crate) program: Program,
    pub(crate) features: Features,
    pub(crate) pass: PassFormat,
}

struct Module {
    module: wgpu::ShaderModule,
    pipelines: FxHashMap<PipelineKey, RenderPipeline>,
    used_in: u64,
}

#[derive(Default)]
pub(crate) struct Pipelines(FxHashMap<Source, Module>);

impl Pipelines {
    pub(crate) fn get(
        &mut self,
        gpu: &mut Context,
        layouts: &Layouts,
        source: Source,
        key: PipelineKey,
    ) -> Result<RenderPipeline, RenderError> {
        let is_users = source.users().is_some();
        let module = self.module(gpu, source)?;
        if let Some(pipeline) = module.pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        let pipeline =
            gpu.catching(|device| create(device, layouts, &module.module, key)).map_err(|cause| match is_users {
                true => ShaderError { line: None, message: cause }.into(),
                false => RenderError::Unsupported { feature: key.describe(), cause },
            })?;
        Ok(module.pipelines.entry(key).or_insert(pipeline).clone())
    }

    /// Compiles a source now, rather than at its first use.
    pub(crate) fn check(&mut self, gpu: &mut Context, source: Source) -> Result<(), RenderError> {
        self.module(gpu, source).map(drop)
    }

    fn module(&mut self, gpu: &mut Context, source: Source) -> Result<&mut Module, RenderError> {
        use std::collections::hash_map::Entry;
        let module = match self.0.entry(source) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let module = new.key().compile(gpu)?;
                new.insert(Module { module, pipelines: FxHashMap::default(), used_in: 0 })
            }
        };
        module.used_in = gpu.frame;
        Ok(module)
    }

    pub(crate) fn end_frame(&mut self, frame: u64) {
        let is_held = |source: &Source| source.users().is_none_or(|wgsl| std::sync::Arc::strong_count(wgsl) > 1);
        self.0.retain(|source, module| is_held(source) || frame <= module.used_in + KEPT_FRAMES);
    }
}

impl PipelineKey {
    fn describe(&self) -> String {
        match self.pass.color {
            Some(_) if !self.pass.outputs.is_empty() => {
                "draw depth, ids or normals in the same pass as this colour".into()
            }
            Some(color) => format!("draw to {:?} with {} samples", color.format, self.pass.samples),
            None => "draw depth, ids or normals".into(),
        }
    }

    fn entry_points(&self) -> (&'static str, Option<&'static str>) {
        match self.program {
            Program::Mesh if self.features.intersects(Features::RICH) => ("rich_vertex", Some("rich_fragment")),
            Program::Mesh if !self.pass.outputs.is_empty() || self.features.contains(Features::COARSE) => {
                ("measured_vertex", Some("measured_fragment"))
            }
            Program::Mesh if self.pass.color.is_some() => ("plain_vertex", Some("plain_fragment")),
            Program::Mesh => ("depth_vertex", None),
            Program::Clear => ("clear_vertex", Some("clear_fragment")),
            Program::Sky => ("sky_vertex", Some("sky_fragment")),
            Program::Stage(entry, _) => ("stage_vertex", Some(entry)),
        }
    }

    fn targets(&self) -> [Option<wgpu::ColorTargetState>; 4] {
        let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
        let blend = match self.features {
            features if features.contains(Features::ADD) => Some(BlendState { color: add, alpha: add }),
            features if features.contains(Features::ERASE) => {
                let erase = BlendComponent { src_factor: BlendFactor::Zero, ..BlendComponent::OVER };
                Some(BlendState { color: erase, alpha: erase })
            }
            features => features.contains(Features::BLEND).then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        };
        let formats = self.pass.attachments();
        std::array::from_fn(|location| {
            let is_kept =
                self.features.contains(if location == 0 { Features::KEEP_COLOR } else { Features::KEEP_OUTPUTS });
            let write_mask = if is_kept { ColorWrites::empty() } else { ColorWrites::ALL };
            Some(wgpu::ColorTargetState {
                format: formats[location]?,
                blend: blend.filter(|_| location == 0),
                write_mask,
            })
        })
    }

    fn depth_state(&self) -> Option<wgpu::DepthStencilState> {
        let tests = self.program == Program::Mesh && !self.features.contains(Features::NO_DEPTH_TEST);
        Some(wgpu::DepthStencilState {
            format: self.pass.depth?,
            depth_write_enabled: Some(!self.features.contains(Features::KEEP_DEPTH)),
            depth_compare: Some(if tests { self.pass.direction.compare() } else { wgpu::CompareFunction::Always }),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }

    fn primitive(&self) -> wgpu::PrimitiveState {
        let is_clockwise =
            self.features.contains(Features::MIRRORED) != self.features.contains(Features::MIRRORED_VIEW);
        let culls = self.program == Program::Mesh && !self.features.contains(Features::DOUBLE_SIDED);
        wgpu::PrimitiveState {
            front_face: if is_clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
            cull_mode: culls.then_some(wgpu::Face::Back),
            ..Default::default()
        }
    }
}

fn create(device: &wgpu::Device, layouts: &Layouts, module: &wgpu::ShaderModule, key: PipelineKey) -> RenderPipeline {
    const INSTANCE: [VertexAttribute; 7] = wgpu::vertex_attr_array![
        0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Unorm16x2, 5 => Uint32x2, 6 => Float16x4,
    ];
    let (vertex_entry, fragment_entry) = key.entry_points();
    let Layouts { uniforms, lighting, material, stage } = layouts;
    // Only what an entry point reads is listed, as some drivers fetch the rest all the same.
    let (groups, per_instance, per_vertex): (&[_], _, _) = match vertex_entry {
        "rich_vertex" | "sky_vertex" => (&[Some(uniforms), Some(lighting), Some(material)], 7, 6),
        "measured_vertex" => (&[Some(uniforms), Some(lighting)], 6, 2),
        "stage_vertex" => (&[Some(uniforms), Some(stage)], 0, 0),
        "plain_vertex" => (&[Some(uniforms), Some(lighting)], 5, 2),
        _ => (&[Some(uniforms)], 5, 1),
    };
    let vertices = VertexLayout::of(key.features);
    let buffer =
        |array_stride, step_mode, attributes| Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes });
    let buffers = [
        buffer(size_of::<Instance>() as u64, wgpu::VertexStepMode::Instance, &INSTANCE[..per_instance]),
        buffer(vertices.stride, wgpu::VertexStepMode::Vertex, &vertices.attributes[..per_vertex]),
    ];

    let features = key.features | key.pass.outputs | key.pass.color.map(|color| color.features).unwrap_or_default();
    let switches = (!Features::NOT_IN_WGSL).iter_names().map(|(name, flag)| (name, features.contains(flag).into()));
    let fused = if let Program::Stage(_, fused) = key.program { fused } else { 0 };
    let constants: Vec<_> = switches.chain([("FUSED_EFFECTS", f64::from(fused))]).collect();
    let options = || wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
    let (label, targets) = (format!("{:?} {:?}", key.program, key.features), key.targets());
    let layout =
        wgpu::PipelineLayoutDescriptor { label: Some(vertex_entry), bind_group_layouts: groups, immediate_size: 0 };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(&label),
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex_entry),
            compilation_options: options(),
            buffers: if key.program == Program::Mesh { &buffers } else { &[] },
        },
        fragment: fragment_entry.map(|entry| wgpu::FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: options(),
            targets: used(&targets),
        }),
        primitive: key.primitive(),
        depth_stencil: key.depth_state(),
        multisample: wgpu::MultisampleState { count: key.pass.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
