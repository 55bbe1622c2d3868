//! The host's window and surface. Nothing here knows of manyview.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use manyview::wgpu::{self, CurrentSurfaceTexture};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::pump_events::EventLoopExtPumpEvents,
    window::{Window, WindowId},
};

use crate::{SIZE, game::Game, open_device};

/// How long to wait for events while there is nothing to draw to.
const IDLE: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Events {
    window: Option<Result<Window, winit::error::OsError>>,
    is_closed: bool,
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let size = LogicalSize::<u32>::from(SIZE);
        let attributes = Window::default_attributes().with_title("manyview game loop").with_inner_size(size);
        self.window = Some(event_loop.create_window(attributes));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.is_closed |= event == WindowEvent::CloseRequested;
    }
}

pub(crate) fn run(frames: Option<u32>) -> Result<()> {
    let mut event_loop = EventLoop::new().context("found no display; --screenshot needs none")?;
    let mut events = Events::default();
    let window = loop {
        event_loop.pump_app_events(Some(IDLE), &mut events);
        if let Some(window) = events.window.take() {
            break Arc::new(window?);
        }
    };

    let display = Box::new(event_loop.owned_display_handle());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
    let mut surface = instance.create_surface(window.clone())?;
    let (adapter, device, queue) = open_device(&instance, Some(&surface))?;
    let format = surface.get_capabilities(&adapter).formats.into_iter().find(wgpu::TextureFormat::is_srgb);
    let format = format.context("the window has no sRGB format")?;
    let default = surface.get_default_config(&adapter, 1, 1).context("the adapter cannot draw in the window")?;
    let config = wgpu::SurfaceConfiguration { format, present_mode: wgpu::PresentMode::AutoVsync, ..default };

    let mut game = Game::new(&device, &queue, format)?;
    let (start, mut drawn, mut configured, mut wait) = (Instant::now(), 0, None, Duration::ZERO);
    while !events.is_closed && Some(drawn) != frames {
        event_loop.pump_app_events(Some(std::mem::replace(&mut wait, IDLE)), &mut events);
        let [width, height] = window.inner_size().into();
        if width == 0 || height == 0 {
            continue;
        }
        if configured.replace([width, height]) != Some([width, height]) {
            surface.configure(&device, &wgpu::SurfaceConfiguration { width, height, ..config.clone() });
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                game.draw(&frame.texture.create_view(&Default::default()), start.elapsed().as_secs_f32())?;
                queue.present(frame);
                (drawn, wait) = (drawn + 1, Duration::ZERO);
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => configured = None,
            CurrentSurfaceTexture::Lost => (surface, configured) = (instance.create_surface(window.clone())?, None),
            CurrentSurfaceTexture::Validation => bail!("the window gave no texture to draw to"),
        }
    }
    Ok(())
}
