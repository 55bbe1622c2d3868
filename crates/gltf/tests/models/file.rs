//! Building glTF files, and looking at what they become.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, ImageFormat};
use manyview_gltf::{Error, Model, Options, Placement};
use manyview_scene::{Material, Mesh, Node, Scene};
use serde_json::{Value, json};

pub(crate) const PRIMITIVE: &str = "/meshes/0/primitives/0";

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl File {
    /// One node that draws the corners of the unit square as a strip, from accessor 0.
    pub(crate) fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "mode": 5 }] }],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.attribute("POSITION", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]);
        file
    }

    /// Sets the value at a JSON pointer, making objects on the way.
    pub(crate) fn set(&mut self, pointer: &str, value: impl Into<Value>) -> &mut Self {
        let step = |at, key: &str| match key.parse::<usize>() {
            Ok(index) => std::ops::IndexMut::index_mut(at, index),
            Err(_) => std::ops::IndexMut::index_mut(at, key),
        };
        *pointer.split('/').skip(1).fold(&mut self.json, step) = value.into();
        self
    }

    pub(crate) fn primitive(&mut self, member: &str, value: impl Into<Value>) -> &mut Self {
        self.set(&format!("{PRIMITIVE}/{member}"), value)
    }

    pub(crate) fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let offset = self.binary.len();
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        self.push("bufferViews", json!({ "buffer": 0, "byteOffset": offset, "byteLength": bytes.len() }))
    }

    pub(crate) fn accessor(&mut self, bytes: &[u8], component: u32, kind: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }))
    }

    pub(crate) fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        self.accessor(&float_bytes(values.as_flattened()), 5126, kind, values.len())
    }

    pub(crate) fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) -> &mut Self {
        let accessor = self.floats(values);
        self.primitive(&format!("attributes/{name}"), accessor)
    }

    pub(crate) fn indices(&mut self, mode: u32, indices: &[u8]) -> &mut Self {
        let accessor = self.accessor(indices, 5121, "SCALAR", indices.len());
        self.primitive("indices", accessor).primitive("mode", mode)
    }

    /// Makes `image` texture 0, and gives the primitive this material.
    pub(crate) fn textured(&mut self, image: &[u8], material: Value) -> &mut Self {
        let view = self.view(image);
        self.set("/images", json!([{ "bufferView": view }])).set("/textures", json!([{ "source": 0 }]));
        self.set("/materials", json!([material])).primitive("material", 0)
    }

    /// Makes the image the emissive texture.
    pub(crate) fn glowing(&mut self, image: &[u8]) -> &mut Self {
        self.textured(image, json!({ "emissiveTexture": { "index": 0 } }))
    }

    /// Gives the square normals and a normal texture.
    pub(crate) fn bumpy(&mut self, uvs: &[[f32; 2]]) -> &mut Self {
        self.attribute("NORMAL", &vec![[0.0, 0.0, 1.0]; uvs.len()]).attribute("TEXCOORD_0", uvs);
        self.textured(&pixel(), json!({ "normalTexture": { "index": 0 } }))
    }

    /// Skins the square's top edge to the node "top" at y = 1, with a target that lifts the square by 1 in Z. The clip
    /// "stretch" takes 2 seconds to move that joint up by 2 and to mix the target in.
    pub(crate) fn rigged(&mut self) -> &mut Self {
        let joints = self.accessor(&[0, 0, 1, 1].map(|joint| [joint, 0, 0, 0]).concat(), 5121, "VEC4", 4);
        let matrices =
            self.floats(&[0.0, -1.0].map(|y| glam::Mat4::from_translation(glam::Vec3::Y * y).to_cols_array()));
        let (lift, times) = (self.floats(&[[0.0, 0.0, 1.0]; 4]), self.floats(&[[0.0], [2.0]]));
        let (moves, weights) = (self.floats(&[[0.0, 1.0, 0.0], [0.0, 3.0, 0.0]]), self.floats(&[[0.0], [1.0]]));
        self.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 4]).primitive("attributes/JOINTS_0", joints);
        self.primitive("targets", json!([{ "POSITION": lift }]));
        let nodes = json!([{ "mesh": 0, "skin": 0 }, { "children": [2] }, { "name": "top", "translation": [0, 1, 0] }]);
        self.set("/nodes", nodes).set("/scenes/0/nodes", json!([0, 1]));
        self.set("/skins", json!([{ "joints": [1, 2], "inverseBindMatrices": matrices }]));
        let animation = json!({
            "name": "stretch",
            "samplers": [{ "input": times, "output": moves }, { "input": times, "output": weights }],
            "channels": [
                { "sampler": 0, "target": { "node": 2, "path": "translation" } },
                { "sampler": 1, "target": { "node": 0, "path": "weights" } },
                { "sampler": 1, "target": { "path": "pointer" } },
            ],
        });
        self.set("/animations", json!([animation]))
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    /// As a `.gltf` file whose buffer is at `uri`, or else in a data URI.
    pub(crate) fn gltf(&self, uri: Option<&str>) -> String {
        let data = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.binary));
        self.clone().set("/buffers/0/uri", uri.unwrap_or(&data)).json.to_string()
    }

    pub(crate) fn load(&self) -> Result<Model, Error> {
        from_bytes(&self.glb())
    }

    pub(crate) fn place(&self) -> (Scene, Placement) {
        place(self.load().unwrap())
    }

    /// The first node's mesh and material.
    pub(crate) fn drawn(&self) -> (Mesh, Material) {
        let (scene, placed) = self.place();
        let node = scene.node(placed.nodes[0]).unwrap();
        (scene.mesh(node.mesh.unwrap()).unwrap().clone(), scene.material(node.material.unwrap()).unwrap().clone())
    }

    #[track_caller]
    pub(crate) fn is_refused(&self, part: &str, cause: &str) {
        let error = self.load().unwrap_err();
        assert!(error.part == part && error.cause.contains(cause), "{error}");
        assert!(error.to_string().starts_with(&format!("test.glb: {part}: ")));
    }
}

pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Model, Error> {
    Model::from_bytes("test.glb", bytes, &Options::default())
}

pub(crate) fn place(model: Model) -> (Scene, Placement) {
    let mut scene = Scene::new();
    let placed = model.add_to(&mut scene).unwrap().place(&mut scene, Node::group()).unwrap();
    (scene, placed)
}

pub(crate) fn float_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub(crate) fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub(crate) fn pixel() -> Vec<u8> {
    encode(image::GrayImage::new(1, 1), ImageFormat::Png)
}

pub(crate) fn grey_jpeg() -> Vec<u8> {
    encode(image::GrayImage::from_pixel(64, 64, [90].into()), ImageFormat::Jpeg)
}
