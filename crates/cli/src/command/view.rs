//! `manyview view`.

use std::{sync::Arc, time::Instant};

use anyhow::{Context, Result, ensure};
use manyview::{Canvas, Renderer, ViewId, WindowSurface, glam::Vec2};
use manyview_cli::{StageError, printable};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

use super::{
    complain,
    controls::{Gesture, Steered},
    input::Input,
    watch::Watch,
};

const ZOOM_PER_NOTCH: f32 = 1.15;
const PIXELS_PER_NOTCH: f64 = 50.0;

/// Shows a stage or a model in a window, and reloads it when it is saved
#[derive(clap::Args)]
#[command(after_help = "Drag to turn a view, right-drag to pan, scroll to zoom. R resets it, and Escape quits.")]
pub(crate) struct View {
    #[command(flatten)]
    input: Input,
}

impl View {
    pub(crate) fn run(self) -> Result<()> {
        let mut watch = Watch::default();
        watch.add(std::slice::from_ref(&self.input.file));
        let shown = Steered::new(self.input.open()?)?;
        watch.add(&shown.stage.files);
        let events = EventLoop::new().context("cannot open a window; `manyview render` needs no display")?;
        let (input, next_poll, mouse) = (self.input, Instant::now(), Mouse::default());
        let mut viewer = Viewer { input, shown, watch, next_poll, mouse, screen: None, outcome: Ok(()) };
        events.run_app(&mut viewer)?;
        viewer.outcome
    }
}

struct Viewer {
    input: Input,
    /// The last reading of the file that could be drawn.
    shown: Steered,
    watch: Watch,
    next_poll: Instant,
    mouse: Mouse,
    screen: Option<Screen>,
    outcome: Result<()>,
}

#[derive(Default)]
struct Mouse {
    pointer: Vec2,
    is_shifted: bool,
    /// A drag stays with the view in which it began.
    drag: Option<(MouseButton, ViewId)>,
}

struct Screen {
    renderer: Renderer,
    surface: WindowSurface,
    window: Arc<Window>,
}

impl Screen {
    fn open(events: &ActiveEventLoop, size: [u32; 2]) -> Result<Self> {
        let size = PhysicalSize::<u32>::from(size);
        let window = Arc::new(events.create_window(Window::default_attributes().with_inner_size(size))?);
        let surface = WindowSurface::new(window.clone())?;
        Ok(Self { renderer: Renderer::new(&surface.gpu().device, &surface.gpu().queue), surface, window })
    }

    fn canvas(&self) -> Canvas {
        Canvas::window(self.window.inner_size().into(), self.window.scale_factor() as f32)
    }

    fn draw(&mut self, Steered { stage, .. }: &mut Steered) -> Result<()> {
        self.surface.resize(self.window.inner_size(), self.window.scale_factor());
        self.surface.background = stage.background;
        let drawn = self.surface.render(&mut self.renderer, &mut stage.scene, &stage.views);
        Ok(drawn.map(drop).map_err(|error| stage.explain(&error))?)
    }

    fn set_title(&self, input: &Input, note: &str) {
        self.window.set_title(&printable(&format!("{}{note} - manyview", input.file.display())));
    }
}

impl Viewer {
    fn start(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let screen = self.screen.insert(Screen::open(events, self.shown.stage.size)?);
        screen.set_title(&self.input, "");
        screen.window.request_redraw();
        Ok(self.shown.stage.check_shaders(&mut screen.renderer)?)
    }

    /// Shows the file as it is now, if it can be read and drawn.
    fn reload(&mut self) {
        let Some(screen) = &mut self.screen else { return };
        let mut read = || -> Result<Steered> {
            let mut new = Steered::new(self.input.open()?)?;
            self.watch.add(&new.stage.files);
            ensure!(!new.stage.views.is_empty(), "{:?} has no [[viewport]]", self.input.file);
            new.resume(&self.shown)?;
            new.stage.check_shaders(&mut screen.renderer)?;
            screen.draw(&mut new).map(|()| new)
        };
        match read() {
            Ok(new) => {
                if new.stage.size != self.shown.stage.size {
                    _ = screen.window.request_inner_size(PhysicalSize::<u32>::from(new.stage.size));
                }
                self.shown = new;
                screen.set_title(&self.input, "");
            }
            Err(error) => {
                self.watch.add(error.downcast_ref().map_or(&[], |error: &StageError| &error.files));
                complain(&error);
                screen.set_title(&self.input, " (broken; showing the last good version)");
            }
        }
        screen.window.request_redraw();
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let (Some(screen), mouse) = (&mut self.screen, &mut self.mouse) else { return Ok(()) };
        let pointer = mouse.pointer;
        let under = || self.shown.view_at(screen.canvas(), pointer);
        let mut steering = None;
        match event {
            WindowEvent::RedrawRequested => screen.draw(&mut self.shown)?,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => screen.window.request_redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::ModifiersChanged(keys) => mouse.is_shifted = keys.state().shift_key(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key, state: ElementState::Pressed, .. }, ..
            } => match logical_key.as_ref() {
                Key::Named(NamedKey::Escape) => events.exit(),
                Key::Character("r" | "R") => steering = under().zip(Some(Gesture::Reset)),
                _ => {}
            },
            WindowEvent::MouseInput { state, button, .. } => {
                mouse.drag = state.is_pressed().then_some(button).zip(under());
            }
            WindowEvent::CursorMoved { position, .. } => {
                mouse.pointer = Vec2::new(position.x as f32, position.y as f32);
                let step = mouse.pointer - pointer;
                steering = mouse.drag.clone().map(|(button, view)| match button {
                    MouseButton::Left if !mouse.is_shifted => (view, Gesture::Turn(step)),
                    _ => (view, Gesture::Pan(step)),
                });
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_PER_NOTCH) as f32,
                };
                steering = under().zip(Some(Gesture::Zoom(ZOOM_PER_NOTCH.powf(notches))));
            }
            _ => {}
        }
        if let Some((view, gesture)) = steering {
            self.shown.steer(&view, screen.canvas(), gesture)?;
            screen.window.request_redraw();
        }
        Ok(())
    }

    fn stop_on_failure(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = if self.screen.is_none() { self.start(events) } else { Ok(()) };
        self.stop_on_failure(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = if events.exiting() { Ok(()) } else { self.handle(events, event) };
        self.stop_on_failure(events, outcome);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if Instant::now() >= self.next_poll {
            if self.watch.poll() {
                self.reload();
            }
            self.next_poll = Instant::now() + Watch::PERIOD;
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.next_poll));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.screen = None;
    }
}
