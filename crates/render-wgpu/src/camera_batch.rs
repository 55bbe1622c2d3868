//! Many cameras of one size, drawn as tiles and read back as arrays.

use std::sync::{Arc, Mutex, PoisonError};

use manyview_scene::{Color, NodeId, PixelRect, Scene, Viewport};
use wgpu::TextureView;

use crate::{
    Gpu, Image, Outputs, RenderError, Renderer,
    device::within,
    headless::OutputTextures,
    readback::{self, Decoder, Readback},
};

/// The longest side of a page of tiles. Larger pages are no faster, and waste more where the last one is not full.
const PAGE_SIDE: u32 = 2048;

/// The buffers for each output of each page.
type Buffers = Vec<[Option<Readback>; 4]>;

/// How tiles lie on pages: in reading order, page after page.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tiling {
    size: [u32; 2],
    count: usize,
    columns: usize,
    per_page: usize,
}

/// Draws any number of cameras at one size, and gives their pictures as arrays of shape (N, H, W, C).
///
/// [`submit`](Self::submit) does not block, so the next frame can be drawn while the last is copied:
///
/// ```no_run
/// # use {manyview_render_wgpu::*, manyview_scene::*};
/// # let (mut scene, cameras) = (Scene::new(), Vec::<NodeId>::new());
/// let mut batch = CameraBatch::new(&Gpu::new(AdapterChoice::Best)?, [64, 64], Outputs::COLOR | Outputs::DEPTH)?;
/// batch.set_cameras(cameras);
/// let (mut images, mut pending) = (BatchImages::default(), batch.submit(&mut scene)?);
/// for _ in 0..100 {
///     // Move things here.
///     std::mem::replace(&mut pending, batch.submit(&mut scene)?).read_into(&mut images)?;
/// }
/// # Ok::<(), RenderError>(())
/// ```
pub struct CameraBatch {
    /// One view for each picture. Set any of their fields; the batch sets their rectangles.
    pub views: Vec<Viewport>,
    /// Fills the pixels where a view draws nothing. Default: transparent.
    pub background: Color,
    gpu: Gpu,
    renderer: Renderer,
    outputs: Outputs,
    tiling: Tiling,
    pages: Vec<OutputTextures>,
    spare_buffers: Arc<Mutex<Vec<Buffers>>>,
}

/// A batch's pictures on their way from the GPU.
pub struct PendingBatch {
    device: wgpu::Device,
    submission: wgpu::SubmissionIndex,
    outputs: Outputs,
    tiling: Tiling,
    buffers: Buffers,
    spare_buffers: Arc<Mutex<Vec<Buffers>>>,
}

/// The pictures of a batch. Each list holds picture after picture, with rows from the top; it is empty if that output
/// was not asked for.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct BatchImages {
    /// The number of pictures.
    pub count: usize,
    /// The width and the height of each.
    pub size: [u32; 2],
    /// 8-bit sRGB with straight alpha.
    pub color: Vec<[u8; 4]>,
    /// See [`Outputs::DEPTH`].
    pub depth: Vec<f32>,
    /// See [`Outputs::IDS`].
    pub ids: Vec<u32>,
    /// See [`Outputs::NORMALS`].
    pub normals: Vec<[f32; 3]>,
}

impl BatchImages {
    /// A copy of one picture from one of the lists, as in `images.picture(&images.depth, 3)`.
    pub fn picture<P: Copy>(&self, list: &[P], index: usize) -> Option<Image<P>> {
        let pixels = list.chunks((self.size[0] as usize * self.size[1] as usize).max(1)).nth(index)?;
        Some(Image { size: self.size, pixels: pixels.to_vec() })
    }
}

impl CameraBatch {
    /// A batch without cameras yet, whose pictures have this size.
    pub fn new(gpu: &Gpu, size: [u32; 2], outputs: Outputs) -> Result<Self, RenderError> {
        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        within(
            "a camera's picture",
            size[0].max(size[1]).into(),
            renderer.gpu.limits.max_texture_dimension_2d.into(),
            "pixels a side",
        )?;
        if size.contains(&0) {
            return Err(RenderError::Target("a camera's picture needs at least one pixel".into()));
        }
        let (views, pages, spare_buffers) = Default::default();
        let tiling = Tiling { size, ..Default::default() };
        Ok(Self {
            views,
            background: Color::TRANSPARENT,
            gpu: gpu.clone(),
            renderer,
            outputs,
            tiling,
            pages,
            spare_buffers,
        })
    }

    /// Makes [`views`](Self::views) one plain view for each camera, named by its number.
    pub fn set_cameras(&mut self, cameras: impl IntoIterator<Item = NodeId>) {
        let rect = PixelRect::of_size(self.tiling.size);
        self.views =
            cameras.into_iter().enumerate().map(|(index, camera)| Viewport::new(index, camera, rect)).collect();
    }

    /// Draws all views and leaves their pictures on the GPU; see [`tile`](Self::tile).
    pub fn render(&mut self, scene: &mut Scene) -> Result<(), RenderError> {
        self.frame(scene, |batch, encoder| {
            batch.gpu.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    /// Draws all views and starts copying their pictures.
    pub fn submit(&mut self, scene: &mut Scene) -> Result<PendingBatch, RenderError> {
        self.frame(scene, Self::copy)
    }

    /// Where a view's picture was last drawn: its texture, and its top-left corner there.
    pub fn tile(&self, view: usize, output: Outputs) -> Option<(&TextureView, [u32; 2])> {
        let page = self.pages.get(view.checked_div(self.tiling.per_page)?).filter(|_| view < self.tiling.count)?;
        Some((page.view(output)?, self.tiling.corner(view % self.tiling.per_page)))
    }

    /// The renderer.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    fn record(&mut self, scene: &mut Scene) -> Result<wgpu::CommandEncoder, RenderError> {
        if self.tiling.count != self.views.len() {
            self.lay_out()?;
        }
        let mut encoder =
            self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("camera batch") });
        let [width, height] = self.tiling.size;
        for (page, views) in self.pages.iter().zip(self.views.chunks_mut(self.tiling.per_page.max(1))) {
            for (place, view) in views.iter_mut().enumerate() {
                let [x, top] = self.tiling.corner(place);
                view.set_pixel_rect(PixelRect::new(
                    x.cast_signed(),
                    (page.size[1] - top - height).cast_signed(),
                    width,
                    height,
                ));
            }
            self.renderer.record(scene, views, &page.target(Some(self.background)), &mut encoder)?;
        }
        Ok(encoder)
    }

    /// Records all pages, has `submit` submit them, and ends the frame whether or not that worked.
    fn frame<T>(
        &mut self,
        scene: &mut Scene,
        submit: impl FnOnce(&mut Self, wgpu::CommandEncoder) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        let result = self.record(scene).and_then(|encoder| submit(self, encoder));
        self.renderer.end_frame();
        result
    }

    fn copy(&mut self, mut encoder: wgpu::CommandEncoder) -> Result<PendingBatch, RenderError> {
        let mut buffers = self.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default();
        buffers.resize_with(self.pages.len(), Default::default);
        for (page, buffers) in self.pages.iter().zip(&mut buffers) {
            for (view, slot) in page.views.iter().zip(buffers).filter_map(|(view, slot)| Some((view.as_ref()?, slot))) {
                let readback = slot.take().map_or_else(|| Readback::new(&mut self.renderer.gpu, view.texture()), Ok)?;
                slot.insert(readback).record(&mut encoder, view.texture());
            }
        }
        let submission = readback::submit(&mut self.renderer.gpu, encoder)?;
        let spare_buffers = self.spare_buffers.clone();
        Ok(PendingBatch {
            device: self.gpu.device.clone(),
            submission,
            outputs: self.outputs,
            tiling: self.tiling,
            buffers,
            spare_buffers,
        })
    }

    fn lay_out(&mut self) -> Result<(), RenderError> {
        let (size, count) = (self.tiling.size, self.views.len());
        let side = PAGE_SIDE.min(self.renderer.gpu.limits.max_texture_dimension_2d);
        let [columns, rows] = size.map(|tile| (side / tile).max(1) as usize);
        let pages = (0..count).step_by(columns * rows).map(|first| {
            let tiles = (count - first).min(columns * rows);
            let page = [tiles.min(columns) as u32 * size[0], tiles.div_ceil(columns) as u32 * size[1]];
            OutputTextures::new(&mut self.renderer.gpu, page, self.outputs)
        });
        self.pages = pages.collect::<Result<_, _>>()?;
        (self.tiling, self.spare_buffers) = (Tiling { size, count, columns, per_page: columns * rows }, Arc::default());
        Ok(())
    }
}

impl Tiling {
    fn corner(&self, place: usize) -> [u32; 2] {
        [(place % self.columns) as u32 * self.size[0], (place / self.columns) as u32 * self.size[1]]
    }
}

impl PendingBatch {
    /// Whether reading would not block.
    pub fn is_ready(&self) -> bool {
        self.device.poll(wgpu::PollType::Poll).is_err()
            || self.buffers.iter().flatten().flatten().all(Readback::is_ready)
    }

    /// Waits for the pictures.
    pub fn read(self) -> Result<BatchImages, RenderError> {
        let mut images = BatchImages::default();
        self.read_into(&mut images).map(|()| images)
    }

    /// Waits for the pictures, and puts them in the memory of earlier ones.
    pub fn read_into(self, images: &mut BatchImages) -> Result<(), RenderError> {
        (images.count, images.size) = (self.tiling.count, self.tiling.size);
        self.untile(0, &mut images.color, readback::srgb_bytes)?;
        self.untile(1, &mut images.depth, readback::as_stored)?;
        self.untile(2, &mut images.ids, readback::as_stored)?;
        self.untile(3, &mut images.normals, readback::normals)?;
        self.spare_buffers.lock().unwrap_or_else(PoisonError::into_inner).push(self.buffers);
        Ok(())
    }

    fn untile<P: Copy + Default>(
        &self,
        location: usize,
        pixels: &mut Vec<P>,
        decode: Decoder<P>,
    ) -> Result<(), RenderError> {
        let Tiling { size, count, columns, per_page } = self.tiling;
        let [width, height] = size.map(|side| side as usize);
        pixels.resize(usize::from(self.outputs.bits() >> location & 1) * count * width * height, P::default());
        for (page, pixels) in self.buffers.iter().zip(pixels.chunks_mut((per_page * width * height).max(1))) {
            let Some(readback) = &page[location] else { continue };
            readback.read(&self.device, &self.submission, |y, bytes| {
                let tiles = pixels.chunks_mut(width * height).skip(y / height * columns);
                for (bytes, tile) in bytes.chunks(width * readback.texel_bytes).zip(tiles) {
                    decode(bytes, &mut tile[y % height * width..][..width]);
                }
            })?;
        }
        Ok(())
    }
}
