//! The renderer: one call, from viewports to commands.

use std::fmt;

use manyview_scene::{Effect, Material, Scene, Texels, TextureId, ViewError, Viewport, derived::Settled};
use rustc_hash::FxHashMap;
use wgpu::{CommandEncoder, RenderPass, TextureUsages, TextureView};

use crate::{
    FrameStats, RenderError, Target, ViewPass, ViewStats,
    device::{
        Context, TextureShape,
        bind_groups::{BindGroups, Textures},
        format::{ColorFormat, DEPTH, DISTANCE_BYTES},
        pipelines::Pipelines,
        scratch::Scratch,
        shaders::Source,
        stream::Stream,
        tape::Tape,
        within,
    },
    passes::{Call, Notes},
    plan::{
        shots::Shots,
        views::{Screen, Views, target_size},
    },
    store::Store,
    target::OUTPUT_FORMATS,
};

type Hook<'a> = &'a mut dyn FnMut(&mut RenderPass<'_>, &ViewPass<'_>);

/// Draws scenes through viewports, on a device that may be a host's.
///
/// All that it holds is a cache, apart from the pictures in offscreen targets. One renderer can draw several scenes to
/// targets of any format, and after the device is lost a new one draws the same scene to the same pixels.
pub struct Renderer {
    pub(crate) gpu: Context,
    groups: BindGroups,
    pipelines: Pipelines,
    scratch: Scratch,
    stream: Stream,
    /// Whether the device has each sample count that views have asked for.
    sample_counts: FxHashMap<u32, bool>,
    stores: Vec<Store>,
    views: Views,
    shots: Shots,
    notes: Notes,
    tape: Tape,
    last_stats: FrameStats,
}

impl Renderer {
    /// A renderer on any device; it needs no optional feature. Pipelines are compiled when they are first needed.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (pipelines, scratch, stream, sample_counts, stores, views, shots, notes, tape, last_stats) =
            Default::default();
        let (gpu, groups) = (Context::new(device, queue), BindGroups::new(device));
        Self { gpu, groups, pipelines, scratch, stream, sample_counts, stores, views, shots, notes, tape, last_stats }
    }

    /// Draws one frame: records the views, submits them, and ends the frame.
    pub fn render(
        &mut self,
        scene: &mut Scene,
        views: &[Viewport],
        target: &Target<'_>,
    ) -> Result<&FrameStats, RenderError> {
        let mut encoder =
            self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("manyview") });
        self.call(scene, views, target, &mut encoder, None)?;
        self.gpu.queue.submit([encoder.finish()]);
        self.end_frame();
        Ok(self.stats())
    }

    /// Records the views into a host's encoder, and submits nothing.
    ///
    /// Each call shows the scene as it is now, however many calls and edits come before the submit. Submit encoders in
    /// the order in which they were recorded, and then call [`end_frame`](Self::end_frame). An encoder may also be
    /// dropped, before the next call; nothing is lost by that.
    pub fn record(
        &mut self,
        scene: &mut Scene,
        views: &[Viewport],
        target: &Target<'_>,
        encoder: &mut CommandEncoder,
    ) -> Result<&FrameStats, RenderError> {
        self.call(scene, views, target, encoder, None).map(|()| self.stats())
    }

    /// Like [`record`](Self::record), and calls `hook` within each view, after its items and before its effects.
    /// What the hook draws is not seen in mirrors.
    pub fn record_with(
        &mut self,
        scene: &mut Scene,
        views: &[Viewport],
        target: &Target<'_>,
        encoder: &mut CommandEncoder,
        mut hook: impl FnMut(&mut RenderPass<'_>, &ViewPass<'_>),
    ) -> Result<&FrameStats, RenderError> {
        self.call(scene, views, target, encoder, Some(&mut hook)).map(|()| self.stats())
    }

    /// Marks the end of a frame, once all that was recorded in it has been submitted or dropped. Buffers are then used
    /// again, and the memory of what is no longer needed is freed.
    pub fn end_frame(&mut self) {
        for store in self.stores.extract_if(.., |store| !store.key.is_alive()) {
            self.gpu.retired.extend(store.views().cloned());
        }
        self.stores.iter_mut().for_each(|store| store.geometry.end_frame());
        self.stream.end_frame();
        self.scratch.end_frame(&mut self.gpu);
        self.pipelines.end_frame(self.gpu.frame);
        self.groups.end_frame(&mut self.gpu);
        self.gpu.frame += 1;
    }

    /// The statistics of the last call that succeeded.
    pub fn stats(&self) -> &FrameStats {
        &self.last_stats
    }

    /// The bytes of GPU memory in the buffers and textures that the renderer holds.
    pub fn gpu_bytes(&self) -> u64 {
        self.stream.bytes() + self.scratch.bytes() + self.stores.iter().map(Store::bytes).sum::<u64>()
    }

    /// The texture of an offscreen target, for the host to sample, copy or [read](crate::Image::read).
    /// It is replaced when the target's size or format changes.
    pub fn target_view(&mut self, scene: &mut Scene, target: TextureId) -> Result<TextureView, RenderError> {
        let scene = scene.settle();
        let store = store_of(&mut self.stores, scene);
        let view =
            scene.texture(target).map(|texture| store.textures.target(&mut self.gpu, target, texture)).transpose()?;
        view.flatten().ok_or_else(|| RenderError::Target("the texture was removed, or is no `Texture::target`".into()))
    }

    /// Supplies the picture of a [`Texture::external`](manyview_scene::Texture::external): a filterable 2D texture
    /// with straight alpha. Colour should be in an sRGB or float format.
    pub fn set_external_texture(
        &mut self,
        scene: &mut Scene,
        texture: TextureId,
        view: &TextureView,
    ) -> Result<(), RenderError> {
        let Some(stand_in) = scene.texture(texture).filter(|texture| texture.texels == Texels::External).cloned()
        else {
            return Err(RenderError::Target("the texture was removed, or is no `Texture::external`".into()));
        };
        // Binding it as the environment would be tells whether it can be filtered.
        self.groups.textures(&mut self.gpu, Textures::Lighting([None, None, Some(view.clone()), None]))?;
        // Its new revision redraws the shadows that it cuts holes in.
        scene.set_texture(texture, stand_in).map_err(|error| RenderError::Target(error.to_string()))?;
        let old = store_of(&mut self.stores, scene.settle()).textures.external.insert(texture, view.clone());
        self.gpu.retired.extend(old.filter(|old| old != view));
        Ok(())
    }

    /// Compiles a material's own WGSL now. Otherwise a fault in it is the error of the first call that draws it.
    pub fn check_material(&mut self, material: &Material) -> Result<(), RenderError> {
        self.pipelines.check(&mut self.gpu, Source::Scene(material.shader.as_ref().map(|shader| shader.wgsl.clone())))
    }

    /// The same for an effect.
    pub fn check_effect(&mut self, effect: &Effect) -> Result<(), RenderError> {
        let Effect::Custom { wgsl, .. } = effect else { return Ok(()) };
        self.pipelines.check(&mut self.gpu, Source::Post(Some(wgsl.clone())))
    }

    fn call(
        &mut self,
        scene: &mut Scene,
        views: &[Viewport],
        target: &Target<'_>,
        encoder: &mut CommandEncoder,
        hook: Option<Hook<'_>>,
    ) -> Result<(), RenderError> {
        let mut view_stats = std::mem::take(&mut self.gpu.stats.views);
        view_stats.clear();
        self.gpu.stats = FrameStats { views: view_stats, render_list_builds: 1, ..Default::default() };
        let result = self.draw(scene.settle(), views, target, encoder, hook);
        self.tape.clear();
        self.notes.clear();
        self.scratch.give_back_all();
        result.map(|()| std::mem::swap(&mut self.last_stats, &mut self.gpu.stats))
    }

    /// The whole way from a scene to commands.
    fn draw(
        &mut self,
        scene: Settled<'_>,
        viewports: &[Viewport],
        target: &Target<'_>,
        encoder: &mut CommandEncoder,
        mut hook: Option<Hook<'_>>,
    ) -> Result<(), RenderError> {
        let screen = check_target(&self.gpu, target)?;
        self.views.resolve(scene, viewports, screen)?;
        viewports.iter().try_for_each(|viewport| self.check_samples(viewport))?;

        let Self { gpu, groups, pipelines, scratch, stream, stores, views, shots, notes, tape, .. } = self;
        let store = store_of(stores, scene);
        store.begin_call(gpu, scene);
        shots.clear();
        views.shoot(scene, viewports, &mut store.list, shots);

        let has_hook = hook.is_some();
        Call { scene, viewports, plan: views, has_hook, gpu, groups, pipelines, scratch, store, shots, tape, notes }
            .write_tape(target)?;
        let uniforms = tape.upload(gpu, stream, groups, &shots.instances)?;
        tape.record(gpu, uniforms, viewports, encoder, |pass, number| {
            hook.iter_mut().for_each(|hook| hook(pass, &notes.hooked[number].describe(viewports)));
        });
        count(&mut gpu.stats, scene, viewports, target.size, views, shots);
        Ok(())
    }

    fn check_samples(&mut self, viewport: &Viewport) -> Result<(), ViewError> {
        let samples = viewport.samples;
        let formats = [ColorFormat::SRGB.format, ColorFormat::HDR.format, DEPTH];
        let mut works =
            |format| self.gpu.texture("a test of MSAA", TextureShape::attachment([1, 1], format, samples)).is_ok();
        let is_count = samples.is_power_of_two() && samples <= 64;
        if samples == 1
            || is_count && *self.sample_counts.entry(samples).or_insert_with(|| formats.into_iter().all(&mut works))
        {
            return Ok(());
        }
        Err(ViewError::new(&viewport.id, "samples", format_args!("is {samples}, which this device lacks")))
    }
}

fn store_of<'a>(stores: &'a mut Vec<Store>, scene: Settled<'_>) -> &'a mut Store {
    let place = stores.iter().position(|store| store.key.is(&scene)).unwrap_or(stores.len());
    if place == stores.len() {
        stores.push(Store::new(scene.key()));
    }
    &mut stores[place]
}

fn check_target(gpu: &Context, target: &Target<'_>) -> Result<Screen, RenderError> {
    let require = |holds: bool, rule: fmt::Arguments<'_>| {
        holds.then_some(()).ok_or_else(|| RenderError::Target(format!("the target's {rule}")))
    };
    let Target { size, color, background, depth, scale_factor, distances, ids, normals } = *target;
    require(background.is_none_or(|color| color.is_displayable()), format_args!("`background` must lie in [0, 1]"))?;
    require(scale_factor > 0.0 && scale_factor.is_finite(), format_args!("`scale_factor` must be finite and above 0"))?;
    if let Some((_, format)) = color {
        require(
            ColorFormat::of(format, gpu.device.features()).is_some(),
            format_args!("format {format:?} cannot hold a picture"),
        )?;
    }
    let attachments = [
        ("color", color.unzip().0),
        ("distances", distances),
        ("ids", ids),
        ("normals", normals),
        ("depth", depth.unzip().0),
    ];
    for (location, (field, view)) in attachments.into_iter().enumerate() {
        let Some(shape) = view.map(TextureShape::of) else { continue };
        let is_level = (0..shape.levels).any(|level| shape.size.map(|side| (side >> level).max(1)) == size);
        require(
            is_level || size.contains(&0),
            format_args!("`{field}` is {:?} pixels, but its `size` is {size:?}", shape.size),
        )?;
        require(shape.samples == 1, format_args!("`{field}` has MSAA; set `samples` on the viewports instead"))?;
        require(
            shape.usage.contains(TextureUsages::RENDER_ATTACHMENT),
            format_args!("`{field}` needs the usage RENDER_ATTACHMENT"),
        )?;
        let has_format = match (location, color) {
            (0, Some((_, format))) => format.remove_srgb_suffix() == shape.format.remove_srgb_suffix(),
            (1, _) if shape.format == DISTANCE_BYTES => true,
            _ => OUTPUT_FORMATS.get(location).map_or(shape.format.has_depth_aspect(), |format| *format == shape.format),
        };
        require(has_format, format_args!("`{field}` cannot be a texture in {:?}", shape.format))?;
        let is_repeated = attachments[..location].iter().any(|(_, earlier)| *earlier == view);
        require(!is_repeated, format_args!("`{field}` needs a texture of its own"))?;
    }
    let costs = attachments.iter().filter_map(|(_, view)| (*view)?.texture().format().target_pixel_byte_cost());
    let allowed = gpu.limits.max_color_attachment_bytes_per_sample;
    within("a target with these attachments", costs.sum::<u32>().into(), allowed.into(), "bytes to a pixel")?;
    Ok(Screen { size, scale_factor, has_color: color.is_some(), max_side: gpu.limits.max_texture_dimension_2d })
}

fn count(
    stats: &mut FrameStats,
    scene: Settled<'_>,
    viewports: &[Viewport],
    size: [u32; 2],
    views: &Views,
    shots: &Shots,
) {
    stats.non_finite_nodes = scene.non_finite();
    stats.views.extend(viewports.iter().map(|viewport| {
        let pixel_rect = viewport.pixel_rect(target_size(scene, viewport, size));
        ViewStats { id: viewport.id.clone(), pixel_rect, drawn: 0, culled: 0, layer_filtered: 0, portals: 0 }
    }));
    for view in &views.views {
        let (shot, stats) = (&shots.shots[view.shots.start as usize], &mut stats.views[view.index]);
        (stats.drawn, stats.layer_filtered, stats.portals) =
            (shot.drawn, shot.counts.layer_filtered, view.shots.len() as u32 - 1);
        stats.culled = shot.counts.items - stats.drawn - stats.layer_filtered;
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("frame", &self.gpu.frame).finish_non_exhaustive()
    }
}
