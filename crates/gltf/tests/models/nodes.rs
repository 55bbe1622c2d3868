use glam::{Mat4, Vec3};
use manyview_scene::{Camera, Light, Node, Playback, Scene, derived::Pose};
use serde_json::{Value, json};

use crate::file::{File, PRIMITIVE, pixel};

#[test]
fn placements_share_assets_and_inherit_from_their_root() {
    let model = std::thread::spawn(|| File::square().glowing(&pixel()).load().unwrap()).join().unwrap();
    let (mut scene, mut other) = (Scene::new(), Scene::new());
    let prefab = model.add_to(&mut scene).unwrap();
    let [first, second] = [1, 2].map(|id| prefab.place(&mut scene, Node::group().with_id(id)).unwrap().nodes[0]);
    let [first, second] = [first, second].map(|node| *scene.settle().item(node).unwrap());
    assert_eq!((first.drawing, first.object_id, second.object_id), (second.drawing, 1, 2));

    assert!(prefab.place(&mut other, Node::group()).unwrap_err().cause.contains("another scene"));
    assert!(other.is_empty());

    let (mesh, material) = first.drawing.unwrap();
    let texture = scene.material(material).unwrap().emissive_texture.unwrap().texture;
    prefab.remove(&mut scene);
    assert!(scene.mesh(mesh).is_none() && scene.material(material).is_none() && scene.texture(texture).is_none());
}

#[test]
fn mirrored_and_sheared_matrices_place_a_node_exactly() {
    let mirror =
        Mat4::from_translation(Vec3::Y) * Mat4::from_rotation_x(1.0) * Mat4::from_scale([2.0, -3.0, 1.0].into());
    for (matrix, nodes) in [(mirror, 1), (mirror * Mat4::from_rotation_z(0.5), 2)] {
        let (scene, placed) =
            File::square().set("/nodes/0/matrix", matrix.to_cols_array()).set("/nodes/0/name", "it").place();
        let world = scene.world_transform(placed.find(&scene, "it").unwrap()).unwrap();
        assert!(Mat4::from(world.as_affine3a()).abs_diff_eq(matrix, 1e-5) && placed.nodes.len() == nodes);
    }
}

#[test]
fn cameras_and_lights_come_from_the_default_scene() {
    let lit = |index| json!({ "camera": index, "extensions": { "KHR_lights_punctual": { "light": index } } });
    let cameras = json!([
        { "type": "perspective", "perspective": { "yfov": 0.5, "znear": 2 } },
        { "type": "orthographic", "orthographic": { "xmag": 1, "ymag": 3, "znear": 0, "zfar": 9 } },
    ]);
    let lights = json!([{ "type": "spot", "range": 5 }, { "type": "point", "color": [1, 0, 0], "intensity": 20 }]);
    let mut file = File::square();
    file.set("/nodes", json!([{ "mesh": 0 }, lit(0), lit(1)])).set("/cameras", cameras);
    file.set("/extensions/KHR_lights_punctual/lights", lights).set("/scenes", json!([{}, { "nodes": [1, 2] }]));
    assert!(file.place().1.nodes.is_empty());
    assert_eq!(file.clone().set("/scenes", json!([])).place().1.nodes.len(), 3);

    let (scene, placed) = file.set("/scene", 1).place();
    let nodes = placed.cameras.iter().map(|&id| scene.node(id).unwrap().clone());
    let expected = [
        (
            Camera::perspective(0.5).clipping(2.0, f32::INFINITY),
            Light::spot([1.0; 3], 1.0, 5.0, 0.0, 45f32.to_radians()),
        ),
        (Camera::orthographic(6.0).clipping(0.0, 9.0), Light::point([1.0, 0.0, 0.0], 20.0, f32::INFINITY)),
    ];
    assert_eq!(Vec::from_iter(nodes.map(|node| (*node.camera.unwrap(), *node.light.unwrap()))), expected);
}

#[test]
fn each_primitive_of_each_placement_is_skinned_and_morphed_on_its_own() {
    let mut file = File::square();
    let primitive = file.rigged().json.pointer(PRIMITIVE).unwrap().clone();
    let model = file.set("/meshes/0/primitives", vec![primitive; 2]).set("/meshes/0/weights", [0.25]).load().unwrap();
    let mut scene = Scene::new();
    let prefab = model.add_to(&mut scene).unwrap();
    let [mut moving, still] = [(); 2].map(|()| prefab.place(&mut scene, Node::group()).unwrap());
    moving.animator.play(Playback::once(moving.animator.clip("stretch").unwrap())).unwrap();
    moving.animator.advance(&mut scene, 1.0).unwrap();

    let (scene, mut pose) = (scene.settle(), Pose::default());
    for (placed, top, z) in [(moving, 2.0, 0.5), (still, 1.0, 0.25)] {
        for item in [1, 2].map(|child| scene.item(placed.nodes[child]).unwrap()) {
            scene.pose(item, scene.mesh(item.drawing.unwrap().0).unwrap(), &mut pose);
            assert_eq!(pose.positions, [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, top, z], [1.0, top, z]].map(Vec3::from));
        }
    }
}

#[test]
fn a_hierarchy_may_be_100_000_deep() {
    let links = (1..100_000).map(|child| json!({ "children": [child], "translation": [1, 0, 0] }));
    let (mut scene, placed) =
        File::square().set("/nodes", Value::from_iter(links.chain([json!({ "mesh": 0 })]))).place();
    assert_eq!(scene.settle().world_transform(placed.nodes[99_999]).unwrap().translation.x, 99_999.0);
}
