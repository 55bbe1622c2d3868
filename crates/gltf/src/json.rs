//! The parts of glTF's JSON that are read, with the specification's defaults. Everything else is passed over.
//!
//! The `gltf-json` crate's schema would refuse valid files: those with an empty scene, or with a channel whose target
//! an optional extension names.

use std::collections::BTreeMap;

use serde::{Deserialize, de::IgnoredAny};

/// Declares structs whose members are named in camel case. A member may be left out if its type is an `Option` or it
/// is marked as having a default.
macro_rules! schema {
    ($($(#[$outer:meta])* $name:ident { $($(#[$inner:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        $(#[$outer])*
        pub(crate) struct $name { $($(#[$inner])* pub(crate) $field: $type,)* }
    )*};
}

/// The accessor of each attribute.
pub(crate) type Attributes = BTreeMap<String, usize>;

schema! {
    /// What says whether the rest can be understood.
    Header {
        asset: Asset,
        #[serde(default)] extensions_required: Vec<String>,
    }
    Asset {
        version: String,
        min_version: Option<String>,
    }

    #[serde(default)]
    Root {
        accessors: Vec<Accessor>,
        animations: Vec<Animation>,
        buffers: Vec<Buffer>,
        buffer_views: Vec<View>,
        cameras: Vec<Camera>,
        images: Vec<Image>,
        materials: Vec<Material>,
        meshes: Vec<Mesh>,
        nodes: Vec<Node>,
        samplers: Vec<Sampler>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        skins: Vec<Skin>,
        textures: Vec<Texture>,
        extensions: RootExtensions,
    }
    #[serde(default)]
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Lights,
    }

    Buffer {
        uri: Option<String>,
        byte_length: usize,
    }
    View {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
    }
    Accessor {
        buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        #[serde(default)] normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse {
        count: usize,
        indices: SparseIndices,
        values: SparseValues,
    }
    SparseIndices {
        buffer_view: usize,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
    }
    SparseValues {
        buffer_view: usize,
        #[serde(default)] byte_offset: usize,
    }

    Mesh {
        primitives: Vec<Primitive>,
        #[serde(default)] weights: Vec<f32>,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        #[serde(default)] targets: Vec<Attributes>,
    }

    #[serde(default)]
    Material {
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    #[serde(default)]
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
    }
    Emission {
        emissive_strength: Option<f32>,
    }
    TextureInfo {
        index: usize,
        #[serde(default)] tex_coord: u32,
        scale: Option<f32>,
        strength: Option<f32>,
        #[serde(default)] extensions: TextureInfoExtensions,
    }
    #[serde(default)]
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")] transform: TextureTransform,
    }
    #[serde(default)]
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }
    Texture {
        sampler: Option<usize>,
        source: Option<usize>,
    }
    Sampler {
        mag_filter: Option<u32>,
        min_filter: Option<u32>,
        wrap_s: Option<u32>,
        wrap_t: Option<u32>,
    }
    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }

    #[serde(default)]
    Scene {
        nodes: Vec<usize>,
    }
    #[serde(default)]
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f32>>,
        camera: Option<usize>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] punctual: Option<NodeLight>,
    }
    NodeLight {
        light: usize,
    }
    Skin {
        joints: Vec<usize>,
        inverse_bind_matrices: Option<usize>,
    }

    Camera {
        r#type: String,
        perspective: Option<Perspective>,
        orthographic: Option<Orthographic>,
    }
    Perspective {
        yfov: f32,
        znear: f32,
        zfar: Option<f32>,
    }
    Orthographic {
        ymag: f32,
        znear: f32,
        zfar: f32,
    }
    #[serde(default)]
    Lights {
        lights: Vec<Light>,
    }
    Light {
        r#type: String,
        color: Option<[f32; 3]>,
        intensity: Option<f32>,
        range: Option<f32>,
        #[serde(default)] spot: Spot,
    }
    #[serde(default)]
    Spot {
        inner_cone_angle: f32,
        outer_cone_angle: Option<f32>,
    }

    #[serde(default)]
    Animation {
        name: String,
        channels: Vec<Channel>,
        samplers: Vec<Curve>,
    }
    Channel {
        sampler: usize,
        target: Target,
    }
    Target {
        node: Option<usize>,
        path: String,
    }
    Curve {
        input: usize,
        output: usize,
        interpolation: Option<String>,
    }
}
