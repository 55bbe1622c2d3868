//! Drawing without a display.

use manyview_scene::{Color, Scene, TextureId, Viewport};
use wgpu::TextureView;

use crate::{
    AdapterChoice, FrameStats, Gpu, Image, Outputs, RenderError, Renderer, Target,
    device::{Context, TextureShape, format::DISTANCE_BYTES},
    readback::{self, Decoder},
    target::OUTPUT_FORMATS,
};

/// A texture for each of some [`Outputs`]; there are none at a size of 0.
#[derive(Debug)]
pub(crate) struct OutputTextures {
    pub(crate) size: [u32; 2],
    pub(crate) views: [Option<TextureView>; 4],
}

impl OutputTextures {
    pub(crate) fn new(gpu: &mut Context, size: [u32; 2], outputs: Outputs) -> Result<Self, RenderError> {
        let mut views: [_; 4] = Default::default();
        for location in outputs.iter().map(location_of).filter(|_| !size.contains(&0)) {
            let mut make = |format| gpu.texture("the picture", TextureShape::canvas(size, format).readable());
            views[location] = Some(match make(OUTPUT_FORMATS[location]) {
                Err(RenderError::Unsupported { .. }) if location == location_of(Outputs::DEPTH) => make(DISTANCE_BYTES),
                made => made,
            }?);
        }
        Ok(Self { size, views })
    }

    pub(crate) fn target(&self, background: Option<Color>) -> Target<'_> {
        let [color, distances, ids, normals] = self.views.each_ref().map(Option::as_ref);
        let color = color.map(|view| (view, OUTPUT_FORMATS[0]));
        Target { color, background, distances, ids, normals, ..Target::without_color(self.size) }
    }

    pub(crate) fn view(&self, output: Outputs) -> Option<&TextureView> {
        self.views.get(location_of(output))?.as_ref()
    }
}

fn location_of(output: Outputs) -> usize {
    output.bits().trailing_zeros() as usize
}

/// A renderer with a picture of its own, for programs that have no window.
#[derive(Debug)]
pub struct Headless {
    /// Fills the pixels that no view covers. Default: transparent. `None` keeps them from the last frame.
    pub background: Option<Color>,
    gpu: Gpu,
    renderer: Renderer,
    outputs: Outputs,
    textures: OutputTextures,
    /// Whether the textures hold no frame yet, and so not even what stands for nothing.
    is_blank: bool,
}

impl Headless {
    /// A colour picture of this size on the best adapter.
    pub fn new(size: [u32; 2]) -> Result<Self, RenderError> {
        Self::on(&Gpu::new(AdapterChoice::Best)?, size, Outputs::COLOR)
    }

    /// Pictures of this size on a device that is already open.
    pub fn on(gpu: &Gpu, size: [u32; 2], outputs: Outputs) -> Result<Self, RenderError> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
        let textures = OutputTextures::new(&mut renderer.gpu, size, outputs)?;
        Ok(Self { background: Some(Color::TRANSPARENT), gpu: gpu.clone(), renderer, outputs, textures, is_blank: true })
    }

    /// Starts new pictures of another size.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<(), RenderError> {
        if size != self.size() {
            self.textures = OutputTextures::new(&mut self.renderer.gpu, size, self.outputs)?;
            self.is_blank = true;
        }
        Ok(())
    }

    /// Draws one frame. It does not wait for the GPU; reading does.
    pub fn render(&mut self, scene: &mut Scene, views: &[Viewport]) -> Result<&FrameStats, RenderError> {
        let background = self.background.or(self.is_blank.then_some(Color::TRANSPARENT));
        self.renderer.render(scene, views, &self.textures.target(background)).inspect(|_| self.is_blank = false)
    }

    /// The colour of the last frame.
    pub fn read(&mut self) -> Result<Image, RenderError> {
        self.read_output(Outputs::COLOR, readback::srgb_bytes)
    }

    /// The distances of the last frame; see [`Outputs::DEPTH`].
    pub fn read_depth(&mut self) -> Result<Image<f32>, RenderError> {
        self.read_output(Outputs::DEPTH, readback::as_stored)
    }

    /// The object ids of the last frame; see [`Outputs::IDS`].
    pub fn read_ids(&mut self) -> Result<Image<u32>, RenderError> {
        self.read_output(Outputs::IDS, readback::as_stored)
    }

    /// The normals of the last frame; see [`Outputs::NORMALS`].
    pub fn read_normals(&mut self) -> Result<Image<[f32; 3]>, RenderError> {
        self.read_output(Outputs::NORMALS, readback::normals)
    }

    /// The picture in one of the scene's offscreen targets.
    pub fn read_target(&mut self, scene: &mut Scene, target: TextureId) -> Result<Image, RenderError> {
        let view = self.renderer.target_view(scene, target)?;
        match scene.texture(target).map(|texture| texture.size).filter(|size| size.contains(&0)) {
            Some(size) => Ok(Image { size, pixels: Vec::new() }),
            None => Image::read(&self.gpu.device, &self.gpu.queue, view.texture()),
        }
    }

    /// The size of the pictures.
    pub fn size(&self) -> [u32; 2] {
        self.textures.size
    }

    /// The texture of one output, for use on the GPU; [`Target`] gives the formats.
    pub fn texture(&self, output: Outputs) -> Option<&TextureView> {
        self.textures.view(output)
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The renderer.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    fn read_output<P: Copy + Default>(&mut self, output: Outputs, decode: Decoder<P>) -> Result<Image<P>, RenderError> {
        match self.textures.view(output) {
            Some(view) => Image::read_with(&mut self.renderer.gpu, view.texture(), decode),
            None if self.outputs.contains(output) => Ok(Image { size: self.size(), pixels: Vec::new() }),
            None => Err(RenderError::Target(format!("{output:?} was not asked for when the `Headless` was made"))),
        }
    }
}
