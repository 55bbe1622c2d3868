//! Folders of small files, and ways to read and run them.

use std::{fs, path::PathBuf};

use manyview::{Material, Node, NodeId, Scene};
use manyview_cli::Stage;
use serde_json::{Value, json};

/// A camera called `eye` at (0, 0, 5), and the start of a view through it.
pub(crate) const VIEW: &str = "
[[camera]]
name = 'eye'
position = [0, 0, 5]

[[viewport]]
id = 'main'
camera = 'eye'
";

pub(crate) fn parse(text: &str) -> Stage {
    Stage::parse(text, "stage.toml").unwrap_or_else(|error| panic!("{error}"))
}

pub(crate) fn named<'a>(scene: &'a Scene, name: &str) -> (NodeId, &'a Node) {
    scene.nodes().find(|(_, node)| node.name == name).unwrap()
}

pub(crate) fn material<'a>(scene: &'a Scene, name: &str) -> &'a Material {
    scene.material(named(scene, name).1.material.unwrap()).unwrap()
}

/// A temporary folder with a space and an accent in its name.
pub(crate) struct Folder(tempfile::TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(tempfile::Builder::new().prefix("mes scènes ").tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// An image one texel wide, from the top down.
    pub(crate) fn image(&self, name: &str, texels: &[[u8; 4]]) {
        let image = image::RgbaImage::from_raw(1, texels.len() as u32, texels.concat()).unwrap();
        image.save(self.path(name)).unwrap();
    }

    pub(crate) fn stage(&self, text: &str) -> Stage {
        Stage::read(self.write("stage.toml", text)).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A `.gltf` file and its `.bin`: a box called `body` of 2 x 1 x 1 around (10, 0, 0), with the clip `rise`, which
    /// lifts it by 4 in 2 seconds. `edit` may change the JSON.
    pub(crate) fn model(&self, name: &str, edit: impl FnOnce(&mut Value)) -> PathBuf {
        let cube = manyview::Mesh::cube();
        let corners = cube.corners().flat_map(|corner| cube.positions[corner as usize].to_array());
        let floats = corners.chain([0.0, 2.0, 10.0, 0.0, 0.0, 10.0, 4.0, 0.0]);
        let bin = self.write(&name.replace(".gltf", ".bin"), Vec::from_iter(floats.flat_map(f32::to_le_bytes)));
        let floats = |offset: u32, count: u32, kind: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind });
        let mut model = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "body", "mesh": 0, "translation": [10, 0, 0], "scale": [2, 1, 1] }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0, "roughnessFactor": 0.75 } }],
            "animations": [{
                "name": "rise",
                "samplers": [{ "input": 1, "output": 2 }],
                "channels": [{ "sampler": 0, "target": { "node": 0, "path": "translation" } }],
            }],
            "accessors": [floats(0, 36, "VEC3"), floats(432, 2, "SCALAR"), floats(440, 2, "VEC3")],
            "bufferViews": [{ "buffer": 0, "byteLength": 464 }],
            "buffers": [{ "uri": bin.file_name().unwrap().to_str(), "byteLength": 464 }],
        });
        edit(&mut model);
        self.write(name, model.to_string())
    }
}
