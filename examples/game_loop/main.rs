//! A host that owns its device, its surface and its loop. It paints a sky, lets manyview draw an island over that, and
//! then adds water, depth-tested against the island. `game.rs` holds the frame.

mod game;
mod passes;
mod window;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use manyview::{Image, wgpu};

use crate::game::Game;

const SIZE: [u32; 2] = [1280, 540];

/// Draws manyview's views between two passes of the host's own.
#[derive(Parser)]
struct Arguments {
    /// Stop after this many frames
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Open no window, and save the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
}

fn main() -> Result<()> {
    env_logger::init();
    let Arguments { frames, screenshot } = Arguments::parse();
    match screenshot {
        Some(path) => run_headless(frames.unwrap_or(1), &path),
        None => window::run(frames),
    }
}

fn run_headless(frames: u32, path: &Path) -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let (_, device, queue) = open_device(&instance, None)?;
    let format = wgpu::TextureFormat::Rgba8UnormSrgb;
    let picture = passes::attachment(&device, SIZE, format, wgpu::TextureUsages::COPY_SRC);
    let mut game = Game::new(&device, &queue, format)?;
    for frame in 0..frames {
        game.draw(&picture, frame as f32 / 60.0)?;
    }
    Image::read(&device, &queue, picture.texture())?.save_png(path)?;
    println!("wrote {}", path.display());
    Ok(())
}

/// Any device will do: manyview needs no optional feature, and no more than WebGL2's limits.
fn open_device(
    instance: &wgpu::Instance,
    compatible_surface: Option<&wgpu::Surface<'_>>,
) -> Result<(wgpu::Adapter, wgpu::Device, wgpu::Queue)> {
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let options = wgpu::RequestAdapterOptions { power_preference, compatible_surface, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options))?;
    let required_limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    Ok((adapter, device, queue))
}
