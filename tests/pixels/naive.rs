//! A host's own drawing: triangles of one colour each, with a draw call for each and nothing left out.

use manyview::{
    glam::{Vec4, Vec4Swizzles},
    wgpu::{self, util::DeviceExt},
    *,
};

use crate::support::*;

const WGSL: &str = "
    struct Varyings { @builtin(position) clip: vec4f, @location(0) @interpolate(flat, either) color: vec4f }
    @vertex fn vertex(@location(0) clip: vec4f, @location(1) color: vec4f) -> Varyings {
        return Varyings(clip, color);
    }
    @fragment fn fragment(in: Varyings) -> @location(0) vec4f { return in.color; }";

/// Draws within a view's pass.
#[derive(Default)]
pub(crate) struct Naive(std::collections::HashMap<Key, wgpu::RenderPipeline>);

/// The pass's formats, samples and depth direction, and whether the draw blends and tests depth.
type Key = ([wgpu::TextureFormat; 2], u32, DepthDirection, [bool; 2]);

impl Naive {
    /// Draws triangles, given in clip space, from both sides.
    pub(crate) fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        view: &ViewPass<'_>,
        corners: &[Vec4],
        material: &Material,
    ) {
        let color = Vec4::from(material.base_color.to_array());
        let color = (color.xyz() * color.w).extend(color.w);
        let floats = corners.iter().flat_map(|corner| [corner.to_array(), color.to_array()]).flatten();
        let contents: Vec<_> = floats.flat_map(f32::to_le_bytes).collect();
        if contents.is_empty() {
            return;
        }
        let usage = wgpu::BufferUsages::VERTEX;
        let buffer = gpu().device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &contents,
            usage,
        });
        let formats = [view.formats[0].unwrap(), view.depth_format];
        let key = (formats, view.samples, view.depth_direction, [material.is_blended(), material.depth_test]);
        pass.set_pipeline(self.0.entry(key).or_insert_with(|| pipeline(key)));
        pass.set_vertex_buffer(0, buffer.slice(..));
        pass.draw(0..corners.len() as u32, 0..1);
    }
}

fn pipeline(([color, depth], samples, direction, [blends, tests]): Key) -> wgpu::RenderPipeline {
    let device = &gpu().device;
    let source = wgpu::ShaderSource::Wgsl(WGSL.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4];
    let buffers = &[Some(wgpu::VertexBufferLayout { array_stride: 32, step_mode: Default::default(), attributes })];
    let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let targets = &[Some(wgpu::ColorTargetState { blend, ..color.into() })];
    let options = Default::default;
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: options(), buffers },
        fragment: Some(wgpu::FragmentState { module, entry_point: None, compilation_options: options(), targets }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: depth,
            depth_write_enabled: Some(tests && !blends),
            depth_compare: Some(if tests { direction.compare() } else { wgpu::CompareFunction::Always }),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}
