//! The shell that the windowed examples share: a window, keys, text, and a screenshot that needs no display.

mod painter;
mod text;
mod window;

use std::{collections::HashSet, path::PathBuf};

use anyhow::Result;
use clap::Parser;
use manyview::{AdapterChoice, Canvas, Color, Gpu, Scene, Viewport, wgpu::TextureFormat};
use winit::event_loop::EventLoop;
pub use winit::keyboard::KeyCode;

use crate::painter::Painter;
pub use crate::text::Label;

/// What shows between the views, for [`hex`].
pub const BACKGROUND: u32 = 0x141a26;
/// The size of a new window in logical pixels, and of a picture that is drawn without one.
const SIZE: [u32; 2] = [1280, 720];
/// The seconds between frames where their number is given, so that the same number gives the same picture.
const STEP: f32 = 1.0 / 60.0;

/// A program for [`run`].
pub trait Example {
    /// Answers a key that has just gone down.
    fn press(&mut self, _key: KeyCode) {}

    /// Lets `seconds` pass while the keys in `held` are down.
    fn advance(&mut self, seconds: f32, held: &HashSet<KeyCode>) -> Result<()>;

    /// Says what to draw on `canvas`.
    fn compose(&mut self, canvas: Canvas, quality: Quality) -> Result<Frame<'_>>;
}

/// All that one frame shows.
pub struct Frame<'a> {
    /// The scene.
    pub scene: &'a mut Scene,
    /// Its views, from back to front.
    pub views: Vec<Viewport>,
    /// The text over them.
    pub labels: Vec<Label>,
}

/// How much a frame may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For a window on a software adapter.
    Light,
    /// For a GPU, and for every screenshot.
    Full,
}

/// Runs in a window until Escape is pressed. Without a display, it draws one picture instead.
#[derive(Parser)]
struct Options {
    /// End after this many frames, each a sixtieth of a second after the last
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Save the last frame as a PNG, at full quality
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

/// Runs an example as the command line says. `name` is its window's title and the default name of its picture.
pub fn run(name: &str, mut example: impl Example) -> Result<()> {
    env_logger::init();
    let options = Options::parse();
    if let Ok(event_loop) = EventLoop::new() {
        return window::run(event_loop, name, &options, &mut example);
    }
    println!("There is no display, so this draws one picture without a window.");
    (0..options.frames.unwrap_or(1)).try_for_each(|_| example.advance(STEP, &HashSet::new()))?;
    let path = options.screenshot.unwrap_or_else(|| format!("{name}.png").into());
    let mut painter = Painter::new(&Gpu::new(AdapterChoice::Best)?, TextureFormat::Rgba8UnormSrgb);
    painter.screenshot(&mut example, Canvas::offscreen(SIZE), &path)
}

/// The colour that CSS writes as `#rrggbb`.
pub fn hex(rrggbb: u32) -> Color {
    let [_, channels @ ..] = rrggbb.to_be_bytes();
    channels.map(|byte| Color::decode_srgb(f32::from(byte) / 255.0)).into()
}
