//! From a parsed file to a stage, one kind of table after another.

use std::collections::HashMap;

use manyview::{Color, Layers, MaterialId, MeshId, NodeId, Orbit, Scene, TextureId};
use toml::de::DeTable;

use super::{
    Stage,
    cameras::CAMERA,
    error::{Fault, Result},
    files::Files,
    lights::LIGHT,
    materials::MaterialKey,
    names::Names,
    nodes::NODE,
    table::{Schema, Size, Table, Value},
    viewports::{TARGET, VIEWPORT},
};

pub(super) const ROOT: Schema = Schema {
    name: "a stage",
    keys: &["version", "size", "background", "layers", "node", "light", "camera", "target", "viewport"],
};

const VERSION: u32 = 1;
const MAX_NODE_TABLES: usize = 1_000_000;
/// Of each other kind.
const MAX_TABLES: usize = 65_536;
/// One slip repeated in a generated file should not flood the terminal.
const MAX_WARNINGS: usize = 10;

pub(super) struct Reader<'a> {
    pub(super) scene: Scene,
    pub(super) files: &'a mut Files,
    /// Nodes and cameras.
    pub(super) nodes: Names<'a, NodeId>,
    pub(super) cameras: Names<'a, NodeId>,
    pub(super) targets: Names<'a, TextureId>,
    pub(super) shapes: HashMap<&'a str, MeshId>,
    pub(super) materials: HashMap<MaterialKey, MaterialId>,
    pub(super) orbits: HashMap<NodeId, Orbit>,
    warnings: Vec<Fault>,
}

/// The stage, less its files and its source, and the warnings about it.
pub(super) fn read<'a>(document: &'a DeTable<'a>, files: &'a mut Files) -> Result<(Stage, Vec<Fault>)> {
    // A failed export leaves such a file, and its blank picture would replace a good one.
    if document.is_empty() {
        return Err(Fault::new(0..0, "the stage is empty"));
    }
    // Before the keys are checked, since a later version may have keys that this one lacks.
    if let Some(version) = Value::of(document, "version") {
        let number: u32 = version.to()?;
        if number != VERSION {
            let message = format!("this stage is of version {number}, but this manyview reads only version {VERSION}");
            return Err(version.fault(message));
        }
    }
    let reader = Reader {
        scene: Scene::new(),
        files,
        nodes: Names::new("node or camera"),
        cameras: Names::new("camera"),
        targets: Names::new("target"),
        shapes: HashMap::new(),
        materials: HashMap::new(),
        orbits: HashMap::new(),
        warnings: Vec::new(),
    };
    reader.stage(&Table::new(ROOT, document, 0..0)?)
}

impl<'a> Reader<'a> {
    fn stage(mut self, root: &Table<'a>) -> Result<(Stage, Vec<Fault>)> {
        let Size(size) = root.or("size", Size([1280, 720]))?;
        let background = root.or("background", Color::TRANSPARENT)?;
        if !background.is_displayable() {
            return Err(root.fault("background", "`background` must lie in [0, 1]"));
        }
        let nodes = root.tables("node", NODE, MAX_NODE_TABLES)?;
        let [targets, cameras, lights, viewports] =
            [("target", TARGET), ("camera", CAMERA), ("light", LIGHT), ("viewport", VIEWPORT)]
                .map(|(key, schema)| root.tables(key, schema, MAX_TABLES));
        let (targets, cameras, lights, viewports) = (targets?, cameras?, lights?, viewports?);

        // Nodes come before cameras and lights, whose masks may name only the layers that nodes use.
        self.declare_layers(root)?;
        self.targets(&targets)?;
        let mut placed = Vec::new();
        for (table, object_id) in nodes.iter().zip(1..) {
            placed.push((table, self.node(table, object_id)?));
        }
        for table in &cameras {
            placed.push((table, self.camera(table)?));
        }
        for table in &lights {
            placed.extend(self.light(table)?.map(|node| (table, node)));
        }
        if lights.is_empty() {
            self.scene.add_default_lights();
        }
        placed.into_iter().try_for_each(|(table, node)| self.link(table, node))?;
        // Or each view would walk up its camera's ancestors.
        self.scene.settle();
        let views = self.viewports(&viewports, size)?;

        for (tables, kind) in [(&nodes, "node"), (&cameras, "camera"), (&lights, "light")] {
            let because = format!("with this {kind}'s other keys");
            self.warn(tables.iter().flat_map(|table| table.idle_keys(&because)));
        }
        if views.iter().all(|view| view.render_target.is_some()) {
            self.warn([Fault::new(0..0, "no [[viewport]] draws to the picture, so it shows only the background")]);
        }
        let stage = Stage { background, views, orbits: self.orbits, ..Stage::new(self.scene, size) };
        Ok((stage, self.warnings))
    }

    pub(super) fn warn(&mut self, faults: impl IntoIterator<Item = Fault>) {
        self.warnings.extend(faults.into_iter().take(MAX_WARNINGS - self.warnings.len()));
    }

    /// The table's `layers`, which become known.
    pub(super) fn declare_layers(&mut self, table: &Table<'a>) -> Result<Option<Layers>> {
        let mut add = |name: Value<'a>| self.scene.layer(name.to()?).map_err(|error| name.fault(error));
        table
            .value("layers")
            .map(|list| list.items()?.try_fold(Layers::NONE, |all, name| Ok(all | add(name)?)))
            .transpose()
    }

    /// The known layers that the table lists under `key`.
    pub(super) fn mask(&self, table: &Table<'a>, key: &str) -> Result<Option<Layers>> {
        table.value(key).map(|list| self.known_layers(list)).transpose()
    }

    pub(super) fn known_layers(&self, list: Value<'a>) -> Result<Layers> {
        list.items()?.try_fold(Layers::NONE, |all, name| {
            let text: &str = name.to()?;
            let layer = self.scene.find_layer(text).ok_or_else(|| {
                name.fault(format_args!("unknown layer {text:?}"))
                    .suggest(text, self.scene.layers().map(|(known, _)| known))
                    .help("put a node on it, or list it in the top-level `layers`")
            })?;
            Ok(all | layer)
        })
    }
}
