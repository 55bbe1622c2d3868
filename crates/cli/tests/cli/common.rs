//! Folders of small files, and ways to read and run them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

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

/// A NumPy file's shape and values.
pub(crate) fn array<T: npyz::Deserialize>(path: &Path) -> (Vec<u64>, Vec<T>) {
    let file = npyz::NpyFile::new(fs::File::open(path).unwrap()).unwrap();
    (file.shape().to_vec(), file.into_vec().unwrap())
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

    /// The command with these space-separated arguments, to be run in this folder.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_manyview"));
        command.args(arguments.split(' ')).arg("--software").current_dir(&self.0);
        // Without it, Mesa's Vulkan layer writes to standard error.
        command.env("XDG_RUNTIME_DIR", self.0.path());
        command
    }

    /// Runs the command, checks its exit code, and returns its standard output and error.
    pub(crate) fn run(&self, arguments: &str, code: i32) -> [String; 2] {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let texts = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{arguments}: {}", texts[1]);
        texts
    }

    /// What a subfolder holds, in order.
    pub(crate) fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub(crate) fn picture(&self, name: &str) -> image::RgbaImage {
        image::open(self.path(name)).unwrap().as_rgba8().unwrap().clone()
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
