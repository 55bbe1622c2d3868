//! What is edited: objects on layers, and the selection.

use anyhow::Result;
use manyview::*;

/// A part of an object: its shape, its colour, its place from the object's foot, and its size.
type Part = (fn() -> Mesh, &'static str, [f32; 3], [f32; 3]);

const HOUSE: &[Part] = &[
    (Mesh::cube, "#e9dcc3", [0.0, 0.8, 0.0], [2.0, 1.6, 2.0]),
    (Mesh::cone, "#c8553d", [0.0, 2.2, 0.0], [3.1, 1.2, 3.1]),
    (Mesh::cube, "#5b3a29", [0.0, 0.5, 1.0], [0.5, 1.0, 0.1]),
];
const TOWER: &[Part] = &[
    (Mesh::cylinder, "#b9c0c9", [0.0, 1.9, 0.0], [1.4, 3.8, 1.4]),
    (Mesh::cone, "#3d6fb4", [0.0, 4.5, 0.0], [1.9, 1.4, 1.9]),
];
const SILO: &[Part] = &[
    (Mesh::cylinder, "#d9a441", [0.0, 1.1, 0.0], [1.4, 2.2, 1.4]),
    (Mesh::sphere, "#dfe3e8", [0.0, 2.2, 0.0], [1.38; 3]),
];
const TRUNK: Part = (Mesh::cylinder, "#7a5238", [0.0, 0.5, 0.0], [0.3, 1.0, 0.3]);
const OAK: &[Part] = &[TRUNK, (Mesh::sphere, "#6aa84f", [0.0, 1.7, 0.0], [1.7; 3])];
const MAPLE: &[Part] = &[TRUNK, (Mesh::sphere, "#d9662b", [0.0, 1.4, 0.0], [1.5, 1.1, 1.5])];
const FIR: &[Part] = &[TRUNK, (Mesh::cone, "#2f7d5b", [0.0, 1.9, 0.0], [1.4, 2.4, 1.4])];
const BUSH: &[Part] = &[(Mesh::sphere, "#9bc53d", [0.0, 0.35, 0.0], [1.1, 0.7, 1.1])];
const CRATE: &[Part] = &[(Mesh::cube, "#b98a55", [0.0, 0.4, 0.0], [0.8; 3])];
const BALL: &[Part] = &[(Mesh::sphere, "#d6457f", [0.0, 0.4, 0.0], [0.8; 3])];
const BARREL: &[Part] = &[(Mesh::cylinder, "#8a6fd1", [0.0, 0.45, 0.0], [0.7, 0.9, 0.7])];
const POOL: &[Part] =
    &[(Mesh::torus, "#cfd4da", [0.0, 0.2, 0.0], [2.0, 1.6, 2.0]), (Mesh::disc, "#39a9db", [0.0, 0.25, 0.0], [1.5; 3])];

/// Each object's name, layer, parts, and place on the ground.
const OBJECTS: [(&str, &str, &[Part], [f32; 2]); 11] = [
    ("House", "Buildings", HOUSE, [-0.5, -1.0]),
    ("Tower", "Buildings", TOWER, [-3.5, -3.0]),
    ("Silo", "Buildings", SILO, [2.5, -2.5]),
    ("Oak", "Plants", OAK, [4.5, 0.5]),
    ("Maple", "Plants", MAPLE, [-3.0, 2.5]),
    ("Fir", "Plants", FIR, [-5.5, 0.0]),
    ("Bush", "Plants", BUSH, [-5.0, 3.5]),
    ("Pool", "Props", POOL, [1.5, 2.5]),
    ("Crate", "Props", CRATE, [2.0, 0.0]),
    ("Ball", "Props", BALL, [4.0, 3.5]),
    ("Barrel", "Props", BARREL, [-1.0, 3.5]),
];

pub(crate) struct Object {
    pub(crate) name: &'static str,
    /// A world root, so that a preview can show it alone.
    pub(crate) root: NodeId,
    pub(crate) layer: Layers,
}

pub(crate) struct Document {
    pub(crate) scene: Scene,
    pub(crate) objects: Vec<Object>,
    /// The layers that objects are on, by name.
    pub(crate) layers: Vec<(String, Layers)>,
    pub(crate) hidden: Layers,
    /// The layer that the selected object is on as well as its own.
    pub(crate) outlined: Layers,
    selected: Option<usize>,
}

impl Document {
    pub(crate) fn sample() -> Result<Self> {
        let (mut scene, mut objects) = (Scene::new(), Vec::new());
        scene.add_default_lights();
        for (name, layer, parts, [x, z]) in OBJECTS {
            let layer = scene.layer(layer)?;
            let root = scene.add(Node::world().on(layer).at([x, 0.0, z]))?;
            for &(mesh, color, position, size) in parts {
                let (mesh, material) =
                    (scene.add_mesh(mesh())?, scene.add_material(Material::lit(Color::css(color)?))?);
                scene.add(Node::mesh(mesh, material).child_of(root).at(position).scaled(size))?;
            }
            objects.push(Object { name, root, layer });
        }
        let layers = scene.layers().skip(1).map(|(name, layer)| (name.into(), layer)).collect();
        let outlined = scene.layer("selected")?;
        Ok(Self { scene, objects, layers, hidden: Layers::NONE, outlined, selected: None })
    }

    pub(crate) fn shown(&self) -> Layers {
        self.layers.iter().fold(Layers::NONE, |all, (_, layer)| all | *layer) - self.hidden
    }

    pub(crate) fn selected(&self) -> Option<usize> {
        self.selected
    }

    pub(crate) fn select(&mut self, selected: Option<usize>) -> Result<()> {
        for (index, outlined) in [(self.selected, Layers::NONE), (selected, self.outlined)] {
            if let Some(object) = index.map(|index| &self.objects[index]) {
                self.scene.edit(object.root, |node| node.layers = Some(object.layer | outlined))?;
            }
        }
        self.selected = selected;
        Ok(())
    }

    /// The object that a node is a part of.
    pub(crate) fn owner_of(&self, part: NodeId) -> Option<usize> {
        let root = self.scene.node(part)?.parent?;
        self.objects.iter().position(|object| object.root == root)
    }
}
