//! The host's own passes. They see through the same cameras and rectangles as manyview's views.

use anyhow::Result;
use manyview::{
    PixelRect, Scene, Viewport,
    wgpu::{self, CommandEncoder, LoadOp, RenderPipeline, TextureFormat, TextureUsages, TextureView},
};

/// The length of `views` in the shader.
pub(crate) const VIEWS: usize = 2;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// The size of the shader's `View`.
const VIEW_BYTES: usize = 80;

pub(crate) struct Passes {
    sky: RenderPipeline,
    water: RenderPipeline,
    uniforms: wgpu::Buffer,
    group: wgpu::BindGroup,
    rects: [PixelRect; VIEWS],
}

impl Passes {
    pub(crate) fn new(device: &wgpu::Device, format: TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("passes.wgsl"));
        let pipeline = |vertex, fragment| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                        ..format.into()
                    })],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(false),
                    depth_compare: Some(wgpu::CompareFunction::LessEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let (sky, water) = (pipeline("sky_corner", "sky"), pipeline("water_corner", "water"));
        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("views"),
            size: (VIEWS * VIEW_BYTES) as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("views"),
            layout: &water.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }],
        });
        Self { sky, water, uniforms, group, rects: [PixelRect::of_size([0, 0]); VIEWS] }
    }

    /// Takes this frame's matrices and rectangles from the views.
    pub(crate) fn aim(
        &mut self,
        queue: &wgpu::Queue,
        scene: &Scene,
        views: &[Viewport; VIEWS],
        size: [u32; 2],
        seconds: f32,
    ) -> Result<()> {
        let mut floats = Vec::new();
        for view in views {
            let lens = view.lens(scene, size, 1.0)?;
            floats.extend(lens.clip_from_world().as_mat4().to_cols_array());
            floats.extend(lens.eye.as_vec3().extend(seconds).to_array());
        }
        queue.write_buffer(&self.uniforms, 0, &Vec::from_iter(floats.into_iter().flat_map(f32::to_ne_bytes)));
        self.rects = views.each_ref().map(|view| view.pixel_rect(size));
        Ok(())
    }

    /// Starts the frame.
    pub(crate) fn draw_sky(&self, encoder: &mut CommandEncoder, color: &TextureView, depth: &TextureView) {
        let mut pass = begin(encoder, (color, LoadOp::Clear(wgpu::Color::BLACK)), (depth, LoadOp::Clear(1.0)));
        pass.set_pipeline(&self.sky);
        pass.draw(0..4, 0..1);
    }

    /// Blends the sea over all that lies beneath it.
    pub(crate) fn draw_water(&self, encoder: &mut CommandEncoder, color: &TextureView, depth: &TextureView) {
        let mut pass = begin(encoder, (color, LoadOp::Load), (depth, LoadOp::Load));
        pass.set_pipeline(&self.water);
        pass.set_bind_group(0, &self.group, &[]);
        for (view, rect) in (0..).zip(self.rects).filter(|(_, rect)| rect.area() > 0) {
            // manyview counts rows from the bottom, and wgpu from the top.
            let top = color.texture().height() as f32 - rect.top() as f32;
            pass.set_viewport(rect.x as f32, top, rect.width as f32, rect.height as f32, 0.0, 1.0);
            pass.draw(0..4, view..view + 1);
        }
    }
}

fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    (color, load_color): (&TextureView, LoadOp<wgpu::Color>),
    (depth, load_depth): (&TextureView, LoadOp<f32>),
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: load_color, store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load: load_depth, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub(crate) fn depth_attachment(device: &wgpu::Device, size: [u32; 2]) -> TextureView {
    attachment(device, size, DEPTH, TextureUsages::empty())
}

pub(crate) fn attachment(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
