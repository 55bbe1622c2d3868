//! Bind group layouts, and the bind groups and samplers made so far.
//!
//! Group 0 holds all uniforms, as three windows on the frame's stream. Groups of textures are looked up by what they
//! hold, and live until one of their textures is retired.

use manyview_scene::{Filter, Sampler, Wrap};
use rustc_hash::{FxHashMap, FxHashSet};
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BindingType, TextureFormat, TextureSampleType, TextureView};

use super::{Context, TextureShape, format};
use crate::{
    RenderError,
    plan::{
        list::TEXTURE_SLOTS,
        uniforms::{LightingUniform, MaterialUniform, ViewUniform},
    },
};

/// The size of each uniform binding.
pub(crate) const UNIFORM_SIZES: [usize; 3] =
    [size_of::<ViewUniform>(), size_of::<LightingUniform>(), size_of::<MaterialUniform>()];

/// The contents of a group of textures. What is `None` gets a stand-in.
#[derive(Clone, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "a box would allocate at every look-up")]
pub(crate) enum Textures {
    /// The shadow atlas, the cascades, the environment and the light table.
    Lighting([Option<TextureView>; 4]),
    /// A material's textures, and a portal's picture.
    Material([Option<(TextureView, wgpu::Sampler)>; TEXTURE_SLOTS], Option<TextureView>),
    /// The same for a material whose only texture is in a stack.
    Stack(TextureView, wgpu::Sampler, Option<TextureView>),
    /// The two sources of a post-processing stage.
    Stage([Option<TextureView>; 2]),
}

impl Textures {
    fn any(&self, mut test: impl FnMut(&TextureView) -> bool) -> bool {
        match self {
            Self::Lighting(views) => views.iter().flatten().any(test),
            Self::Material(slots, portal) => slots.iter().flatten().map(|(view, _)| view).chain(portal).any(test),
            Self::Stack(stack, _, portal) => portal.iter().chain([stack]).any(test),
            Self::Stage(views) => views.iter().flatten().any(&mut test),
        }
    }
}

pub(crate) struct Layouts {
    pub(crate) uniforms: BindGroupLayout,
    pub(crate) lighting: BindGroupLayout,
    pub(crate) material: BindGroupLayout,
    pub(crate) stage: BindGroupLayout,
}

pub(crate) struct BindGroups {
    pub(crate) layouts: Layouts,
    default_anisotropy: u16,
    uniforms: Option<(wgpu::Buffer, BindGroup)>,
    textures: FxHashMap<Textures, BindGroup>,
    samplers: FxHashMap<Sampler, wgpu::Sampler>,
    stand_ins: Option<StandIns>,
    retired: FxHashSet<TextureView>,
}

#[derive(Clone)]
struct StandIns {
    white: TextureView,
    stack: TextureView,
    depth: TextureView,
    comparison: wgpu::Sampler,
    around: wgpu::Sampler,
}

impl Layouts {
    fn new(device: &wgpu::Device) -> Self {
        let layout = |label, types: &[BindingType]| {
            let entries = types.iter().zip(0..).map(|(&ty, binding)| {
                let in_vertices = matches!(ty, BindingType::Buffer { .. }) && binding != 1;
                let visibility =
                    if in_vertices { wgpu::ShaderStages::VERTEX_FRAGMENT } else { wgpu::ShaderStages::FRAGMENT };
                wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
            });
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some(label),
                entries: &entries.collect::<Vec<_>>(),
            })
        };
        let uniform = |size: usize| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(size as u64),
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let [filtered, loaded] = [true, false].map(|filterable| texture(TextureSampleType::Float { filterable }));
        let stack = BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let depth = texture(TextureSampleType::Depth);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        Self {
            uniforms: layout("uniforms", &UNIFORM_SIZES.map(uniform)),
            lighting: layout("lighting", &[comparison, depth, depth, sampler, filtered, loaded]),
            material: layout(
                "material",
                &[[[filtered, sampler]; TEXTURE_SLOTS].as_flattened(), &[loaded, stack]].concat(),
            ),
            stage: layout("stage", &[loaded, loaded]),
        }
    }
}

/// How an equirectangular picture is sampled.
pub(crate) fn all_around() -> Sampler {
    let mut sampler = Sampler::default();
    (sampler.wrap, sampler.anisotropy) = (Some([Wrap::Repeat, Wrap::Clamp]), Some(1));
    sampler
}

impl BindGroups {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self {
            layouts: Layouts::new(device),
            default_anisotropy: if device.adapter_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 8 },
            uniforms: None,
            textures: FxHashMap::default(),
            samplers: FxHashMap::default(),
            stand_ins: None,
            retired: FxHashSet::default(),
        }
    }

    pub(crate) fn uniforms(&mut self, gpu: &mut Context, buffer: &wgpu::Buffer) -> Result<BindGroup, RenderError> {
        if let Some((_, group)) = self.uniforms.as_ref().filter(|(known, _)| known == buffer) {
            return Ok(group.clone());
        }
        let window = |size: usize| wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(size as u64) };
        let group = create(gpu, &self.layouts.uniforms, UNIFORM_SIZES.map(window).map(BindingResource::Buffer))?;
        Ok(self.uniforms.insert((buffer.clone(), group)).1.clone())
    }

    pub(crate) fn textures(&mut self, gpu: &mut Context, textures: Textures) -> Result<BindGroup, RenderError> {
        if let Some(group) = self.textures.get(&textures) {
            return Ok(group.clone());
        }
        let StandIns { white, stack, depth, comparison, around } = &self.stand_ins(gpu)?;
        fn or<'a>(view: &'a Option<TextureView>, stand_in: &'a TextureView) -> BindingResource<'a> {
            BindingResource::TextureView(view.as_ref().unwrap_or(stand_in))
        }
        let group = match &textures {
            Textures::Lighting([shadows, cascades, environment, table]) => {
                let [comparison, around] = [comparison, around].map(BindingResource::Sampler);
                let resources = [
                    comparison,
                    or(shadows, depth),
                    or(cascades, depth),
                    around,
                    or(environment, white),
                    or(table, white),
                ];
                create(gpu, &self.layouts.lighting, resources)
            }
            Textures::Material(slots, portal) => {
                let slots =
                    slots.iter().map(|slot| slot.as_ref().map_or((white, around), |(view, sampler)| (view, sampler)));
                let pairs = slots.flat_map(|(view, sampler)| {
                    [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
                });
                create(
                    gpu,
                    &self.layouts.material,
                    pairs.chain([or(portal, white), BindingResource::TextureView(stack)]),
                )
            }
            Textures::Stack(stack, sampler, portal) => {
                let pairs = (0..TEXTURE_SLOTS)
                    .flat_map(|_| [BindingResource::TextureView(white), BindingResource::Sampler(sampler)]);
                create(
                    gpu,
                    &self.layouts.material,
                    pairs.chain([or(portal, white), BindingResource::TextureView(stack)]),
                )
            }
            Textures::Stage(views) => create(gpu, &self.layouts.stage, views.iter().map(|view| or(view, white))),
        }?;
        Ok(self.textures.entry(textures).or_insert(group).clone())
    }

    pub(crate) fn sampler(&mut self, gpu: &mut Context, sampler: Sampler) -> wgpu::Sampler {
        let make = || {
            let filter =
                |filter| if filter == Filter::Linear { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
            let [address_mode_u, address_mode_v] = sampler.wrap.unwrap_or([Wrap::Repeat; 2]).map(|wrap| match wrap {
                Wrap::Repeat => wgpu::AddressMode::Repeat,
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            });
            let blends_levels = sampler.mipmaps == Some(Filter::Linear);
            let is_linear = blends_levels && [sampler.magnify, sampler.minify] == [Filter::Linear; 2];
            gpu.stats.objects_created += 1;
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("material"),
                address_mode_u,
                address_mode_v,
                mag_filter: filter(sampler.magnify),
                min_filter: filter(sampler.minify),
                mipmap_filter: if blends_levels {
                    wgpu::MipmapFilterMode::Linear
                } else {
                    wgpu::MipmapFilterMode::Nearest
                },
                // A limit of 0 would also stop the minifying filter from ever being chosen.
                lod_max_clamp: if sampler.mipmaps.is_some() { 32.0 } else { 0.25 },
                anisotropy_clamp: if is_linear { sampler.anisotropy.unwrap_or(self.default_anisotropy) } else { 1 },
                ..Default::default()
            })
        };
        self.samplers.entry(sampler).or_insert_with(make).clone()
    }

    fn stand_ins(&mut self, gpu: &mut Context) -> Result<StandIns, RenderError> {
        if let Some(stand_ins) = &self.stand_ins {
            return Ok(stand_ins.clone());
        }
        let white = gpu.texture("a white texel", TextureShape::image([1, 1], TextureFormat::Rgba8Unorm, 1))?;
        gpu.write_texture(&white, 0, &[255; 4]);
        let comparison = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("shadows"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let depth = gpu.texture("an empty shadow map", TextureShape::canvas([1, 1], format::DEPTH))?;
        let stack = gpu.texture("an empty stack", TextureShape { layers: 2, ..TextureShape::of(&white) })?;
        let around = self.sampler(gpu, all_around());
        Ok(self.stand_ins.insert(StandIns { white, stack, depth, comparison, around }).clone())
    }

    pub(crate) fn end_frame(&mut self, gpu: &mut Context) {
        if !gpu.retired.is_empty() {
            self.retired.extend(gpu.retired.drain(..));
            self.textures.retain(|textures, _| !textures.any(|view| self.retired.contains(view)));
            self.retired.clear();
        }
    }
}

fn create<'a>(
    gpu: &mut Context,
    layout: &BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> Result<BindGroup, RenderError> {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.catching(|device| {
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("manyview"), layout, entries: &entries })
    })
    .map_err(|cause| RenderError::Unsupported { feature: "sample a texture".into(), cause })
}
