//! The scene crate through its public interface.

mod controls;
mod edits;
mod hierarchy;
mod layouts;
mod picking;
mod rays;
mod viewports;

use glam::{DVec3, EulerRot, Quat, Vec3};
use manyview_scene::{
    derived::{Item, Query, Worlds},
    *,
};

/// A scene with a few things for nodes to share, and a camera 10 from the origin that looks at it.
struct Stage {
    scene: Scene,
    cube: MeshId,
    quad: MeshId,
    plain: MaterialId,
    camera: NodeId,
}

impl Stage {
    fn new() -> Self {
        Self::seen_by(Camera::default())
    }

    fn seen_by(camera: Camera) -> Self {
        let mut scene = Scene::new();
        Self {
            cube: scene.add_mesh(Mesh::cube()).unwrap(),
            quad: scene.add_mesh(Mesh::quad()).unwrap(),
            plain: scene.add_material(Material::default()).unwrap(),
            camera: scene.add(Node::camera(camera).at([0.0, 0.0, 10.0])).unwrap(),
            scene,
        }
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.scene.add(node).unwrap()
    }

    fn edit(&mut self, node: NodeId, edit: impl FnOnce(&mut Node)) {
        self.scene.edit(node, edit).unwrap();
    }

    fn cube(&mut self, shape: impl FnOnce(Node) -> Node) -> NodeId {
        self.add(shape(Node::mesh(self.cube, self.plain)))
    }

    fn quad(&mut self, material: Material, shape: impl FnOnce(Node) -> Node) -> NodeId {
        let material = self.scene.add_material(material).unwrap();
        self.add(shape(Node::mesh(self.quad, material)))
    }

    fn mesh(&mut self, mesh: Mesh, material: Material) -> NodeId {
        let (mesh, material) = (self.scene.add_mesh(mesh).unwrap(), self.scene.add_material(material).unwrap());
        self.add(Node::mesh(mesh, material))
    }

    fn view(&self, id: &str) -> Viewport {
        Viewport::full_screen(id, self.camera)
    }

    /// What is drawn anywhere on these layers and in these worlds, in the order of creation.
    fn drawn(&mut self, layers: Layers, worlds: Worlds) -> Vec<NodeId> {
        let mut found = Vec::new();
        self.scene.settle().cull(Query { sight: None, layers, worlds }, |item| found.push(item.node));
        found.sort_by_key(|node| node.serial());
        found
    }

    fn item(&mut self, node: NodeId) -> Item {
        *self.scene.settle().item(node).unwrap()
    }
}

/// A point in the cube that reaches `reach` from the origin.
fn point(rng: &mut fastrand::Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

fn rotation(rng: &mut fastrand::Rng) -> Quat {
    let [a, b, c] = point(rng, 3.2).to_array();
    Quat::from_euler(EulerRot::YXZ, a, b, c)
}

#[track_caller]
fn assert_near(found: impl Into<DVec3>, expected: impl Into<DVec3>, tolerance: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}
