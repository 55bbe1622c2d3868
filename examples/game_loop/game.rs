//! One frame: the host's sky, manyview's views and the host's water, in one encoder.

use std::f32::consts::TAU;

use anyhow::Result;
use manyview::{
    glam::{Quat, Vec3},
    *,
};

use crate::passes::{self, Passes};

pub(crate) struct Game {
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: wgpu::TextureFormat,
    depth: wgpu::TextureView,
    passes: Passes,
    renderer: Renderer,
    scene: Scene,
    /// Carries the buoys around the island.
    current: NodeId,
    views: [Viewport; passes::VIEWS],
}

impl Game {
    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Result<Self> {
        let (mut scene, current) = island()?;
        let shore = scene.add(Node::camera(Camera::default()).at([5.0, 3.0, 10.0]).looking_at([0.0, 1.2, 0.0]))?;
        let drifting = Node::camera(Camera::default()).child_of(current).at([-7.0, 9.0, 5.0]).looking_at([0.0; 3]);
        // Without a clear colour, the views lie over the host's sky.
        let views = [
            Viewport::normalized("shore", shore, [0.0, 0.0, 0.6, 1.0]),
            Viewport::normalized("gull", scene.add(drifting)?, [0.6, 0.0, 0.4, 1.0]),
        ];
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            format,
            depth: passes::depth_attachment(device, [1, 1]),
            passes: Passes::new(device, format),
            renderer: Renderer::new(device, queue),
            scene,
            current,
            views,
        })
    }

    pub(crate) fn draw(&mut self, color: &wgpu::TextureView, seconds: f32) -> Result<()> {
        let Self { device, queue, format, depth, passes, renderer, scene, current, views } = self;
        let size = [color.texture().width(), color.texture().height()];
        if depth.texture().size() != color.texture().size() {
            *depth = passes::depth_attachment(device, size);
        }
        scene.edit(*current, |node| node.transform.rotation = Quat::from_rotation_y(seconds * 0.2))?;
        passes.aim(queue, scene, views, size, seconds)?;

        let mut encoder = device.create_command_encoder(&Default::default());
        passes.draw_sky(&mut encoder, color, depth);
        let target = Target::new(color, *format).depth(depth, DepthDirection::Standard);
        renderer.record(scene, views, &target, &mut encoder)?;
        passes.draw_water(&mut encoder, color, depth);
        queue.submit([encoder.finish()]);
        renderer.end_frame();
        Ok(())
    }
}

/// A lighthouse on an island, and the parent of the buoys. The sea is at a height of 0.
fn island() -> Result<(Scene, NodeId)> {
    let mut scene = Scene::new();
    scene.set_ambient([0.25, 0.3, 0.4])?;
    let sun = Light::sun([1.0, 0.95, 0.85], 2.8).with_shadows(Shadows::default());
    scene.add(Node::light(sun).facing([-2.0, -2.0, -0.5]))?;
    let mut shape = |mesh, color| -> Result<Node> {
        Ok(Node::mesh(scene.add_mesh(mesh)?, scene.add_material(Material::lit(Color::css(color)?).finish(0.0, 0.8))?))
    };
    let parts = [
        shape(Mesh::sphere(), "#e3cf9a")?.at([0.0, -0.8, 0.0]).scaled([9.0, 2.6, 9.0]),
        shape(Mesh::sphere(), "#6fa653")?.scaled([4.4, 1.8, 4.4]),
        shape(Mesh::cylinder(), "#f4f1ea")?.at([0.0, 2.2, 0.0]).scaled([1.0, 3.0, 1.0]),
        shape(Mesh::cylinder(), "#d8453a")?.at([0.0, 2.4, 0.0]).scaled([1.04, 0.7, 1.04]),
        shape(Mesh::cone(), "#d8453a")?.at([0.0, 4.1, 0.0]).scaled([1.4, 0.8, 1.4]),
    ];
    let buoy = shape(Mesh::sphere(), "#ff8a2a")?;
    for part in parts {
        scene.add(part)?;
    }
    let current = scene.add(Node::group())?;
    for step in 0..9 {
        scene.add(buoy.clone().child_of(current).at(Quat::from_rotation_y(step as f32 * TAU / 9.0) * Vec3::X * 5.5))?;
    }
    Ok((scene, current))
}
