//! Many small worlds in one scene, each with a camera, read back as arrays while the next frame is drawn.
//! It saves the last frame's colour, depth, ids and normals, each as a wall of tiles.

use std::{f32::consts::TAU, path::PathBuf, time::Instant};

use anyhow::Result;
use clap::{Parser, value_parser};
use manyview::{glam::Quat, *};

const SIDE: u32 = 128;
const COLUMNS: u32 = 8;
const FLOOR_ID: u32 = 1;
const OBJECTS_IN_A_WORLD: u32 = 5;

/// Draws many cameras and reads back their colour, depth, ids and normals.
#[derive(Parser)]
struct Arguments {
    /// The number of worlds, each with one camera
    #[arg(long, default_value_t = 16, value_parser = value_parser!(u32).range(1..=16_384))]
    worlds: u32,
    /// The number of steps to simulate
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// The folder for the four pictures
    #[arg(long, short, default_value = ".")]
    output: PathBuf,
}

fn main() -> Result<()> {
    env_logger::init();
    let Arguments { worlds, frames, output } = Arguments::parse();
    let (mut scene, worlds) = build(worlds)?;
    let mut batch = CameraBatch::new(&Gpu::new(AdapterChoice::Best)?, [SIDE; 2], Outputs::all())?;
    batch.background = Color::css("#b8d4ee")?;
    batch.set_cameras(worlds.iter().map(|world| world.camera));
    for (view, world) in batch.views.iter_mut().zip(&worlds) {
        view.world = Some(world.root);
    }

    let (start, mut images) = (Instant::now(), BatchImages::default());
    let mut pending = batch.submit(&mut scene)?;
    for frame in 1..frames {
        let turned = Transform { rotation: Quat::from_rotation_y(frame as f32 * 0.02), ..Transform::IDENTITY };
        for world in &worlds {
            scene.set_transform(world.root, turned)?;
        }
        // This frame is on its way before the last one is read, so drawing and copying overlap.
        std::mem::replace(&mut pending, batch.submit(&mut scene)?).read_into(&mut images)?;
    }
    pending.read_into(&mut images)?;
    let rate = f64::from(frames) * images.count as f64 / start.elapsed().as_secs_f64();
    println!("{} cameras at {SIDE}x{SIDE}: {rate:.0} views a second, start-up included", images.count);

    std::fs::create_dir_all(&output)?;
    for (name, picture) in [
        ("color", wall(&images.color, |color| color)),
        ("depth", wall(&images.depth, |depth| opaque([1.6 / depth; 3]))),
        ("ids", wall(&images.ids, color_of_id)),
        ("normals", wall(&images.normals, |normal| opaque(normal.map(|part| 0.5 + part / 2.0)))),
    ] {
        let path = output.join(format!("sensors_{name}.png"));
        picture.save_png(&path)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}

struct World {
    root: NodeId,
    camera: NodeId,
}

/// Worlds that all stand in the same place, and share the floor and the light.
fn build(count: u32) -> Result<(Scene, Vec<World>)> {
    let (mut scene, mut random) = (Scene::new(), fastrand::Rng::with_seed(7));
    scene.add_default_lights();
    let mut meshes = Vec::new();
    for mesh in [Mesh::cube(), Mesh::sphere(), Mesh::cylinder(), Mesh::cone()] {
        meshes.push(scene.add_mesh(mesh)?);
    }
    let mut paints = Vec::new();
    for color in ["#e4572e", "#f3a712", "#3fa34d", "#2e86de", "#9b5de5", "#f5f0e6"] {
        paints.push(scene.add_material(Material::lit(Color::css(color)?))?);
    }
    let floor = Node::mesh(scene.add_mesh(Mesh::disc())?, scene.add_material(Material::lit([0.3, 0.32, 0.35]))?);
    scene.add(floor.scaled([9.0; 3]).with_id(FLOOR_ID))?;

    let intrinsics = Intrinsics { fx: 120.0, fy: 120.0, cx: 63.5, cy: 63.5, size: [SIDE; 2] };
    let mut worlds = Vec::new();
    for number in 0..count {
        let root = scene.add(Node::world())?;
        for object in 0..OBJECTS_IN_A_WORLD {
            let (x, z) = (object as f32 / OBJECTS_IN_A_WORLD as f32 * TAU).sin_cos();
            let size = 0.4 + 0.6 * random.f32();
            let node = Node::mesh(meshes[random.usize(..meshes.len())], paints[random.usize(..paints.len())]);
            let id = FLOOR_ID + 1 + number * OBJECTS_IN_A_WORLD + object;
            scene.add(node.child_of(root).at([1.1 * x, size / 2.0, 1.1 * z]).scaled([size; 3]).with_id(id))?;
        }
        let eye = [0.0, 1.0 + 1.5 * random.f32(), 3.4];
        let camera = scene.add(Node::camera(Camera::calibrated(intrinsics)).at(eye).looking_at([0.0, 0.3, 0.0]))?;
        worlds.push(World { root, camera });
    }
    Ok((scene, worlds))
}

/// Lays an array of shape (N, H, W) out as rows of tiles.
fn wall<P: Copy>(array: &[P], paint: impl Fn(P) -> [u8; 4]) -> Image {
    let count = array.len() as u32 / (SIDE * SIDE);
    let size = [count.min(COLUMNS) * SIDE, count.div_ceil(COLUMNS) * SIDE];
    let pixels = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))).map(|(x, y)| {
        let tile = y / SIDE * COLUMNS + x / SIDE;
        array.get(((tile * SIDE + y % SIDE) * SIDE + x % SIDE) as usize).map_or([0; 4], |&value| paint(value))
    });
    Image { size, pixels: pixels.collect() }
}

fn opaque([r, g, b]: [f32; 3]) -> [u8; 4] {
    [r, g, b, 1.0].map(|value| (value * 255.0).round() as u8)
}

fn color_of_id(id: u32) -> [u8; 4] {
    let mut random = fastrand::Rng::with_seed(id.into());
    opaque(match id {
        0 => [0.0; 3],
        FLOOR_ID => [0.2; 3],
        _ => [(); 3].map(|()| 0.25 + 0.75 * random.f32()),
    })
}
