//! Drawing in a window of any windowing library.

use std::{fmt, sync::Arc};

use manyview_scene::{Color, Scene, Viewport};
use wgpu::{
    CurrentSurfaceTexture, TextureFormat,
    rwh::{HasDisplayHandle, HasWindowHandle},
};

use crate::{
    AdapterChoice, FrameStats, Gpu, RenderError, Renderer, Target, device::format::ColorFormat, device::within,
};

trait Window: HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync {}

impl<W: HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync> Window for W {}

/// A window's surface. It copes with resizing, minimising, and surfaces that become outdated or are lost.
#[derive(Debug)]
pub struct WindowSurface {
    /// Fills the pixels that no view covers. Default: black.
    pub background: Color,
    /// Default: `AutoVsync`. A mode that the surface lacks falls back to that.
    pub present_mode: wgpu::PresentMode,
    // Declared before the window, so that it is dropped first.
    surface: wgpu::Surface<'static>,
    window: Arc<dyn Window>,
    gpu: Gpu,
    format: TextureFormat,
    size: [u32; 2],
    scale_factor: f32,
    /// What the surface was last configured for, while that still holds.
    configured: Option<Configured>,
}

type Configured = ([u32; 2], wgpu::PresentMode);

/// The texture of one frame of a window.
#[derive(Debug)]
pub struct SurfaceFrame<'a> {
    /// For passes of the host's own.
    pub view: wgpu::TextureView,
    texture: wgpu::SurfaceTexture,
    surface: &'a mut WindowSurface,
    /// The surface gets this back when the frame is presented. On Vulkan, a frame that is dropped instead keeps one of
    /// the window's few textures until the surface is configured again.
    configured: Option<Configured>,
}

impl WindowSurface {
    /// Opens the best device that can draw in `window`. Call [`resize`](Self::resize) before the first frame.
    pub fn new(
        window: Arc<impl HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync + 'static>,
    ) -> Result<Self, RenderError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(window.clone())));
        let surface = create_surface(&instance, window.clone())?;
        let gpu = Gpu::open(instance, Some(&surface), AdapterChoice::Best, None)?;
        Self::from_parts(gpu, surface, window)
    }

    /// A further window on the device of another, so that one renderer can serve both.
    pub fn on(
        gpu: &Gpu,
        window: Arc<impl HasWindowHandle + HasDisplayHandle + fmt::Debug + Send + Sync + 'static>,
    ) -> Result<Self, RenderError> {
        Self::from_parts(gpu.clone(), create_surface(&gpu.instance, window.clone())?, window)
    }

    fn from_parts(gpu: Gpu, surface: wgpu::Surface<'static>, window: Arc<dyn Window>) -> Result<Self, RenderError> {
        let (background, present_mode) = (Color::BLACK, wgpu::PresentMode::AutoVsync);
        let format = TextureFormat::Bgra8UnormSrgb;
        let mut new = Self {
            background,
            present_mode,
            surface,
            window,
            gpu,
            format,
            size: [0; 2],
            scale_factor: 1.0,
            configured: None,
        };
        let best = new.formats().into_iter().min_by_key(|format| !format.is_srgb());
        new.format = best.ok_or_else(|| RenderError::Device("the adapter cannot draw in this window".into()))?;
        Ok(new)
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The format of its frames; by default an sRGB one.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// The formats that both the window and the renderer can use.
    pub fn formats(&self) -> Vec<TextureFormat> {
        let mut formats = self.surface.get_capabilities(&self.gpu.adapter).formats;
        formats.retain(|&format| ColorFormat::of(format, self.gpu.device.features()).is_some());
        formats
    }

    /// Changes to another of the [`formats`](Self::formats).
    pub fn set_format(&mut self, format: TextureFormat) -> Result<(), RenderError> {
        if !self.formats().contains(&format) {
            return Err(RenderError::Target(format!("the window cannot show {format:?}")));
        }
        (self.format, self.configured) = (format, None);
        Ok(())
    }

    /// Notes the window's size in physical pixels, and its scale factor. It is cheap to call before every frame.
    pub fn resize(&mut self, size: impl Into<[u32; 2]>, scale_factor: f64) {
        (self.size, self.scale_factor) = (size.into(), scale_factor as f32);
    }

    /// Draws and presents one frame. `None` means that the window takes none just now, as when it is minimised.
    pub fn render<'r>(
        &mut self,
        renderer: &'r mut Renderer,
        scene: &mut Scene,
        views: &[Viewport],
    ) -> Result<Option<&'r FrameStats>, RenderError> {
        let Some(frame) = self.acquire()? else { return Ok(None) };
        let stats = renderer.render(scene, views, &frame.target())?;
        frame.present();
        Ok(Some(stats))
    }

    /// The next frame's texture, for a host that records passes of its own; `None` as for [`render`](Self::render).
    pub fn acquire(&mut self) -> Result<Option<SurfaceFrame<'_>>, RenderError> {
        // Each of the two things that can go wrong is worth one more try.
        for _ in 0..3 {
            if self.size.contains(&0) {
                break;
            }
            self.configure()?;
            let texture = match self.surface.get_current_texture() {
                CurrentSurfaceTexture::Success(texture) => texture,
                CurrentSurfaceTexture::Suboptimal(texture) => {
                    self.configured = None;
                    texture
                }
                CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => break,
                CurrentSurfaceTexture::Outdated => {
                    self.configured = None;
                    continue;
                }
                CurrentSurfaceTexture::Lost => {
                    (self.surface, self.configured) = (create_surface(&self.gpu.instance, self.window.clone())?, None);
                    continue;
                }
                CurrentSurfaceTexture::Validation => {
                    return Err(RenderError::Device("the window gave no texture to draw to".into()));
                }
            };
            return Ok(Some(SurfaceFrame {
                view: texture.texture.create_view(&Default::default()),
                texture,
                configured: self.configured.take(),
                surface: self,
            }));
        }
        Ok(None)
    }

    fn configure(&mut self) -> Result<(), RenderError> {
        let wanted = Some((self.size, self.present_mode));
        if self.configured == wanted {
            return Ok(());
        }
        let ([width, height], Gpu { adapter, device, queue, .. }) = (self.size, &self.gpu);
        within(
            "the window",
            width.max(height).into(),
            device.limits().max_texture_dimension_2d.into(),
            "pixels a side",
        )?;
        let failed = |cause: &str| RenderError::Device(format!("cannot draw in the window: {cause}"));
        let default =
            self.surface.get_default_config(adapter, width, height).ok_or_else(|| failed("the adapter cannot"))?;
        let modes = self.surface.get_capabilities(adapter).present_modes;
        let is_offered = modes.contains(&self.present_mode) || self.present_mode == wgpu::PresentMode::AutoNoVsync;
        let present_mode = if is_offered { self.present_mode } else { wgpu::PresentMode::AutoVsync };
        let configuration = wgpu::SurfaceConfiguration { format: self.format, present_mode, ..default };
        let configured = crate::device::Context::new(device, queue)
            .catching(|device| self.surface.configure(device, &configuration));
        configured.map_err(|cause| failed(&cause)).map(|()| self.configured = wanted)
    }
}

impl SurfaceFrame<'_> {
    /// The frame as a target, with the surface's background and scale factor.
    pub fn target(&self) -> Target<'_> {
        Target::new(&self.view, self.surface.format)
            .background(self.surface.background)
            .scale_factor(self.surface.scale_factor)
    }

    /// Shows the frame. Submit what draws to it first.
    pub fn present(self) {
        self.surface.gpu.queue.present(self.texture);
        self.surface.configured = self.configured;
    }
}

fn create_surface(instance: &wgpu::Instance, window: Arc<dyn Window>) -> Result<wgpu::Surface<'static>, RenderError> {
    instance.create_surface(window).map_err(|cause| RenderError::Device(format!("cannot draw in the window: {cause}")))
}
