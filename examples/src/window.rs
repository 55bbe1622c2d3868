//! Running an example in a winit window.

use std::{collections::HashSet, mem, sync::Arc, time::Instant};

use anyhow::Result;
use manyview::{Canvas, WindowSurface};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::{KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{KeyCode, PhysicalKey},
    window::{Window, WindowId},
};

use crate::{Example, Options, Quality, SIZE, STEP, painter::Painter};

/// After a stall, the example goes on from where it was rather than leap ahead.
const LONGEST_STEP: f32 = 0.25;

struct App<'a> {
    title: &'a str,
    options: &'a Options,
    example: &'a mut dyn Example,
    screen: Option<Screen>,
    held: HashSet<KeyCode>,
    frames: u32,
    last_frame: Instant,
    outcome: Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: WindowSurface,
    painter: Painter,
}

pub(crate) fn run(event_loop: EventLoop<()>, title: &str, options: &Options, example: &mut dyn Example) -> Result<()> {
    let (held, last_frame) = (HashSet::new(), Instant::now());
    let mut app = App { title, options, example, screen: None, held, frames: 0, last_frame, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.attempt(event_loop, |app| app.open(event_loop));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. }, ..
            } => {
                if !state.is_pressed() {
                    self.held.remove(&key);
                } else if key == KeyCode::Escape {
                    event_loop.exit();
                } else if self.held.insert(key) {
                    self.example.press(key);
                }
            }
            WindowEvent::RedrawRequested if self.options.frames == Some(self.frames) => event_loop.exit(),
            WindowEvent::RedrawRequested => self.attempt(event_loop, Self::draw),
            _ => {}
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        if let (Some(Screen { window, mut painter, .. }), Some(file)) = (self.screen.take(), &self.options.screenshot) {
            let size = <[u32; 2]>::from(window.inner_size());
            let canvas = Canvas::window(if size.contains(&0) { SIZE } else { size }, window.scale_factor() as f32);
            self.attempt(event_loop, |app| painter.screenshot(app.example, canvas, file));
        }
    }
}

impl App<'_> {
    /// The first error ends the program.
    fn attempt(&mut self, event_loop: &ActiveEventLoop, step: impl FnOnce(&mut Self) -> Result<()>) {
        if self.outcome.is_ok() {
            self.outcome = step(self).inspect_err(|_| event_loop.exit());
        }
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes =
            Window::default_attributes().with_title(self.title).with_inner_size(LogicalSize::<u32>::from(SIZE));
        let window = Arc::new(event_loop.create_window(attributes)?);
        let surface = WindowSurface::new(window.clone())?;
        let painter = Painter::new(surface.gpu(), surface.format());
        window.request_redraw();
        self.screen = Some(Screen { window, surface, painter });
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        let Some(Screen { window, surface, painter }) = &mut self.screen else { return Ok(()) };
        let elapsed = mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        let seconds = if self.options.frames.is_some() { STEP } else { elapsed.min(LONGEST_STEP) };
        self.example.advance(seconds, &self.held)?;
        self.frames += 1;
        window.request_redraw();

        let quality = if surface.gpu().is_software() { Quality::Light } else { Quality::Full };
        let (size, scale_factor) = (window.inner_size(), window.scale_factor());
        surface.resize(size, scale_factor);
        let Some(frame) = surface.acquire()? else {
            // Nothing shows, as when the window is minimised, so no display paces the loop.
            std::thread::sleep(std::time::Duration::from_secs_f32(STEP));
            return Ok(());
        };
        let canvas = Canvas::window(size.into(), scale_factor as f32);
        painter.paint(self.example.compose(canvas, quality)?, canvas, &frame.view)?;
        window.pre_present_notify();
        frame.present();
        Ok(())
    }
}
