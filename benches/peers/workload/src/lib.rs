//! The workload format and the contender protocol of `../README.md`, shared by the Rust peers.

use std::{error::Error, path::PathBuf, time::Instant};

use serde::Deserialize;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The sun's irradiance on a surface that faces it. The workload leaves this open.
pub const SUN: f32 = 2.5;
/// The share of its base colour that a surface shows under the ambient light alone.
pub const AMBIENT: f32 = 0.2;

/// Drivers compile shaders and grow buffers at first use, even once a renderer calls itself ready.
const SETTLING_FRAMES: u32 = 3;
const MAX_WARM_UP_FRAMES: u32 = 100;

#[derive(Deserialize)]
pub struct Workload {
    pub size: [u32; 2],
    pub sun_direction: [f32; 3],
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub nodes: Vec<Node>,
    pub views: Vec<View>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub indices: Vec<u16>,
}

#[derive(Deserialize)]
pub struct Material {
    pub base_color: [f32; 4],
    pub metallic: f32,
    pub roughness: f32,
}

#[derive(Deserialize)]
pub struct Node {
    pub mesh: usize,
    pub material: usize,
    pub translation: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: f32,
    pub layer: usize,
    pub moving: bool,
}

#[derive(Clone, Deserialize)]
pub struct View {
    /// x, y, width and height, from the bottom-left corner.
    pub rect: [u32; 4],
    pub clear: [f32; 4],
    pub layers: Vec<usize>,
    pub eye: [f32; 3],
    pub forward: [f32; 3],
    pub up: [f32; 3],
    pub velocity: [f32; 3],
    pub projection: Projection,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Projection {
    Perspective { fov_y: f32, near: f32, far: f32 },
    Orthographic { height: f32, near: f32, far: f32 },
}

impl Workload {
    /// How many leading views have one clear colour and do not overlap, so that one clear can serve them all.
    pub fn side_by_side(&self) -> usize {
        let fits = |&(index, view): &(usize, &View)| {
            self.views[..index].iter().all(|earlier| earlier.clear == view.clear && !earlier.overlaps(view))
        };
        self.views.iter().enumerate().take_while(fits).count()
    }
}

impl View {
    pub fn eye_at(&self, frame: Frame) -> [f32; 3] {
        std::array::from_fn(|axis| self.eye[axis] + self.velocity[axis] * frame.index as f32)
    }

    fn overlaps(&self, other: &View) -> bool {
        let (a, b) = (self.rect, other.rect);
        (0..2).all(|axis| a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2])
    }
}

#[derive(Clone, Copy)]
pub struct Frame {
    index: u32,
    sin: f32,
    cos: f32,
}

impl Frame {
    pub fn new(index: u32) -> Self {
        let (sin, cos) = (0.1 * f64::from(index)).sin_cos();
        Self { index, sin: sin as f32, cos: cos as f32 }
    }
}

/// A moving node's path. Adding the angles keeps trigonometry out of the timed loop, and stays
/// exact where `0.1 f + i` would not fit an `f32`.
#[derive(Clone, Copy)]
pub struct Orbit {
    center: [f32; 3],
    sin: f32,
    cos: f32,
}

impl Orbit {
    pub fn of(index: usize, node: &Node) -> Option<Self> {
        let (sin, cos) = (index as f64).sin_cos();
        node.moving.then_some(Self { center: node.translation, sin: sin as f32, cos: cos as f32 })
    }

    #[inline]
    pub fn at(&self, frame: Frame) -> [f32; 3] {
        let [x, y, z] = self.center;
        let sin = frame.sin * self.cos + frame.cos * self.sin;
        let cos = frame.cos * self.cos - frame.sin * self.sin;
        [x + sin, y, z + cos]
    }
}

pub trait Contender {
    /// Moves the nodes and cameras to `frame`, submits its work, and says when that was done.
    fn submit(&mut self, frame: Frame) -> Instant;
    /// Blocks until the device is idle.
    fn wait(&mut self) -> Result<()>;
    /// Whether no pipeline is still waiting to be compiled.
    fn is_ready(&self) -> bool;
    /// The target as it stands, without drawing again: RGBA rows from the top.
    fn read_pixels(&mut self) -> Result<Vec<u8>>;
    fn adapter(&self) -> String;
}

/// One run of a contender, as asked for on its command line.
pub struct Job {
    pub workload: Workload,
    pub unlit: bool,
    variant: Vec<String>,
    frames: u32,
    png: PathBuf,
}

impl Job {
    /// `--variant` is `default`, or some of `options` joined by `+`.
    pub fn from_args(options: &[&str]) -> Result<Self> {
        const USAGE: &str = "usage: WORKLOAD.json --frames N --png OUT.png [--unlit] [--variant OPTION+OPTION]";
        let (mut path, mut frames, mut png, mut unlit, mut variant) = (None, 0, None, false, vec![]);
        let mut args = std::env::args().skip(1);
        while let Some(arg) = args.next() {
            let mut value = || args.next().ok_or(USAGE);
            match arg.as_str() {
                "--frames" => frames = value()?.parse()?,
                "--png" => png = Some(value()?.into()),
                "--unlit" => unlit = true,
                "--variant" => variant = value()?.split('+').map(String::from).collect(),
                _ if path.is_none() && !arg.starts_with("--") => path = Some(arg),
                _ => return Err(USAGE.into()),
            }
        }
        let (Some(path), Some(png), 1..) = (path, png, frames) else {
            return Err(USAGE.into());
        };
        if let Some(name) = variant.iter().find(|v| *v != "default" && !options.contains(&v.as_str())) {
            return Err(format!("no option {name}; there are {}", options.join(", ")).into());
        }
        let workload = serde_json::from_slice(&std::fs::read(path)?)?;
        Ok(Self { workload, unlit, variant, frames, png })
    }

    pub fn has(&self, option: &str) -> bool {
        self.variant.iter().any(|name| name == option)
    }

    /// Warms up, times the frames, writes the last one and prints the result.
    pub fn run(&self, contender: &mut impl Contender) -> Result<()> {
        warm_up(contender)?;
        let (mut cpu_ms, mut frame_ms) = (vec![], vec![]);
        for index in 0..self.frames {
            let start = Instant::now();
            let submitted = contender.submit(Frame::new(index));
            contender.wait()?;
            frame_ms.push(start.elapsed().as_secs_f64() * 1e3);
            cpu_ms.push((submitted - start).as_secs_f64() * 1e3);
        }
        let [width, height] = self.workload.size;
        let pixels = contender.read_pixels()?;
        image::save_buffer(&self.png, &pixels, width, height, image::ColorType::Rgba8)?;
        let result = serde_json::json!({
            "frame_ms": median(frame_ms),
            "cpu_ms": median(cpu_ms),
            "adapter": contender.adapter(),
        });
        println!("{result}");
        Ok(())
    }
}

fn warm_up(contender: &mut impl Contender) -> Result<()> {
    let mut settled = 0;
    for _ in 0..MAX_WARM_UP_FRAMES {
        contender.submit(Frame::new(0));
        contender.wait()?;
        settled = if contender.is_ready() { settled + 1 } else { 0 };
        if settled == SETTLING_FRAMES {
            return Ok(());
        }
    }
    Err("the pipelines never became ready".into())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
