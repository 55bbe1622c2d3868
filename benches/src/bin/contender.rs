//! manyview's entry in the side-by-side benchmark. `benches/peers/README.md` gives the workloads and the protocol.

use std::{path::PathBuf, time::Instant};

use anyhow::Context;
use clap::Parser;
use manyview::{
    Camera, Color, Headless, Layers, Light, Material, Mesh, Node, NodeId, PixelRect, Scene, Transform, Viewport,
    glam::{Quat, Vec2, Vec3},
};
use serde::Deserialize;

/// Drivers compile shaders and grow buffers at first use.
const WARM_UP_FRAMES: u32 = 3;

#[derive(Parser)]
struct Arguments {
    workload: PathBuf,
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    #[arg(long)]
    png: PathBuf,
    #[arg(long)]
    unlit: bool,
}

#[derive(Deserialize)]
struct Workload {
    size: [u32; 2],
    sun_direction: [f32; 3],
    meshes: Vec<MeshData>,
    materials: Vec<MaterialData>,
    nodes: Vec<NodeData>,
    views: Vec<ViewData>,
}

#[derive(Deserialize)]
struct MeshData {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    indices: Vec<u32>,
}

#[derive(Deserialize)]
struct MaterialData {
    base_color: [f32; 4],
    metallic: f32,
    roughness: f32,
}

#[derive(Deserialize)]
struct NodeData {
    mesh: usize,
    material: usize,
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: f32,
    layer: usize,
    moving: bool,
}

#[derive(Deserialize)]
struct ViewData {
    rect: [u16; 4],
    clear: [f32; 4],
    layers: Vec<usize>,
    eye: [f32; 3],
    forward: [f32; 3],
    up: [f32; 3],
    velocity: [f32; 3],
    projection: ProjectionData,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum ProjectionData {
    Perspective { fov_y: f32, near: f32, far: f32 },
    Orthographic { height: f32, near: f32, far: f32 },
}

#[derive(Default)]
struct World {
    scene: Scene,
    views: Vec<Viewport>,
    /// Each moving node, the centre of its circle, and the cosine and sine of its first angle.
    movers: Vec<(NodeId, Vec3, Vec2)>,
    /// Each camera, where it starts, and its velocity.
    cameras: Vec<(NodeId, Vec3, Vec3)>,
}

impl World {
    fn new(workload: Workload, unlit: bool) -> anyhow::Result<Self> {
        let mut world = Self::default();
        let scene = &mut world.scene;
        scene.set_ambient([0.2; 3])?;
        scene.add(Node::light(Light::sun(Color::WHITE, 2.5)).facing(workload.sun_direction))?;
        let meshes =
            workload.meshes.into_iter().map(|m| Mesh::triangles(m.positions, m.indices).with_normals(m.normals));
        let meshes = meshes.map(|mesh| scene.add_mesh(mesh)).collect::<Result<Vec<_>, _>>()?;
        let look = |color| if unlit { Material::unlit(color) } else { Material::lit(color) };
        let materials = workload.materials.iter().map(|m| look(m.base_color).finish(m.metallic, m.roughness));
        let materials = materials.map(|material| scene.add_material(material)).collect::<Result<Vec<_>, _>>()?;
        let layers = (0..63).map(|layer| scene.layer(&layer.to_string())).collect::<Result<Vec<_>, _>>()?;

        for (index, data) in workload.nodes.iter().enumerate() {
            let node = Node::mesh(meshes[data.mesh], materials[data.material]).on(layers[data.layer]);
            let id = scene
                .add(node.at(data.translation).rotated(Quat::from_array(data.rotation)).scaled([data.scale; 3]))?;
            if data.moving {
                world.movers.push((id, data.translation.into(), turn(index as f64)));
            }
        }
        for (index, data) in workload.views.iter().enumerate() {
            let camera = match data.projection {
                ProjectionData::Perspective { fov_y, near, far } => Camera::perspective(fov_y).clipping(near, far),
                ProjectionData::Orthographic { height, near, far } => Camera::orthographic(height).clipping(near, far),
            };
            let camera =
                scene.add(Node::camera(camera).placed(Transform::at(data.eye).facing(data.forward, data.up)))?;
            let [x, y, width, height] = data.rect;
            let rect = PixelRect::new(x.into(), y.into(), width.into(), height.into());
            let mask = data.layers.iter().fold(Layers::NONE, |mask, &layer| mask | layers[layer]);
            world.views.push(Viewport::new(index, camera, rect).clear(data.clear).layers(mask));
            world.cameras.push((camera, data.eye.into(), data.velocity.into()));
        }
        Ok(world)
    }

    fn advance_to(&mut self, frame: u32) -> anyhow::Result<()> {
        let step = turn(0.1 * f64::from(frame));
        for &(node, center, start) in &self.movers {
            let Vec2 { x: cos, y: sin } = step.rotate(start);
            self.scene.set_position(node, center + Vec3::new(sin, 0.0, cos))?;
        }
        for &(camera, eye, velocity) in &self.cameras {
            self.scene.set_position(camera, eye + velocity * frame as f32)?;
        }
        Ok(())
    }
}

fn turn(angle: f64) -> Vec2 {
    Vec2::new(angle.cos() as f32, angle.sin() as f32)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let workload: Workload =
        serde_json::from_slice(&std::fs::read(&arguments.workload).context("cannot read the workload")?)?;
    let mut headless = Headless::new(workload.size)?;
    let mut world = World::new(workload, arguments.unlit)?;

    let mut time = |frame| {
        let start = Instant::now();
        world.advance_to(frame)?;
        headless.render(&mut world.scene, &world.views)?;
        let submitted = start.elapsed();
        headless.gpu().wait()?;
        anyhow::Ok((start.elapsed().as_secs_f64() * 1e3, submitted.as_secs_f64() * 1e3))
    };
    (0..WARM_UP_FRAMES).try_for_each(|_| time(0).map(drop))?;
    let (frame_ms, cpu_ms) = (0..arguments.frames).map(time).collect::<Result<(Vec<_>, Vec<_>), _>>()?;

    headless.read()?.save_png(&arguments.png)?;
    let info = headless.gpu().adapter.get_info();
    let adapter = format!("{}, {:?}", info.name, info.backend);
    println!("{}", serde_json::json!({ "frame_ms": median(frame_ms), "cpu_ms": median(cpu_ms), "adapter": adapter }));
    Ok(())
}
