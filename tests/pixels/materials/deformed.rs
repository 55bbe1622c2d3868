//! Skins, morph targets and models.

use manyview::glam::{Affine3A, Quat, Vec3, Vec4};

use super::*;

/// A quad whose lower edge follows joint 0 and whose upper edge follows joint 1.
fn skinned_quad() -> Mesh {
    let mut mesh = Mesh::quad();
    mesh.joints = mesh.positions.iter().map(|at| [u16::from(at.y > 0.0), 0, 0, 0]).collect();
    mesh.weights = vec![Vec4::X; 4];
    mesh
}

fn skin(joints: [NodeId; 2]) -> Option<std::sync::Arc<[Joint]>> {
    Some(joints.map(|node| Joint { node, inverse_bind: Affine3A::IDENTITY }).into())
}

#[test]
fn a_skin_is_posed_once_for_all_views_and_culled_where_it_is() {
    let (mut scene, camera) = flat_scene();
    let root = scene.add(Node::group().at([500.0, 8.0, -20.0]).scaled([8.0; 3])).unwrap();
    let tip = scene.add(Node::group().child_of(root)).unwrap();
    let mut node = shape(&mut scene, skinned_quad(), Material::unlit(RED)).at([8.0, 8.0, -20.0]).casting(true);
    node.skin = skin([root, tip]);
    let node = scene.add(node).unwrap();
    scene.add(Node::light(Light::sun(RED, 0.0).with_shadows(Shadows::default()))).unwrap();
    let stats = measured(&mut scene, &sixteen_views(camera)).1;
    assert_eq!((stats.posed_meshes, stats.views[0].drawn), (0, 0));

    scene.set_position(node, [-500.0, 0.0, 0.0]).unwrap();
    scene.set_position(root, [8.0, 8.0, -20.0]).unwrap();
    assert_rectangles(&picture(&mut scene, camera), &[([4, 4, 8, 8], RED)]);
    scene.set_position(tip, [0.0, 3.0, 0.0]).unwrap();
    assert_rectangles(&picture(&mut scene, camera), &[([4, 4, 8, 32], RED)]);

    // A lit wall makes the sun draw its map, which uses the same pose.
    add_quad(&mut scene, WHOLE, -50.0, Material::default());
    scene.set_position(tip, Vec3::Y).unwrap();
    let frames = [(); 2].map(|()| measured(&mut scene, &sixteen_views(camera)).1);
    assert_eq!(frames.map(|stats| (stats.posed_meshes, stats.shadow_maps)), [(1, 1), (0, 0)]);
}

#[test]
fn a_skinned_mesh_is_lit_as_a_rigid_one_is_also_in_a_mirrored_model() {
    let (mut scene, camera) = flat_scene();
    scene.add(Node::light(Light::sun(Color::WHITE, 2.0)).facing([-0.5, -0.5, -1.0])).unwrap();
    let (mut mesh, mut material) = (skinned_quad(), Material::default());
    mesh.tangents = vec![Vec4::new(1.0, 0.0, 0.0, 1.0); 4];
    material.normal_texture = Some(add_image(&mut scene, [1, 1], &[[160, 190, 220, 255]]));
    let quad = shape(&mut scene, mesh, material);
    for mirror in [1.0, -1.0] {
        let model = scene.add(Node::group().at([32.0, 32.0, -30.0]).scaled([30.0 * mirror, 30.0, 30.0])).unwrap();
        let joint = scene.add(Node::group().rotated(Quat::from_rotation_y(0.5)).child_of(model)).unwrap();
        let node = scene.add(quad.clone().child_of(joint)).unwrap();
        let rigid = at(&picture(&mut scene, camera), 32, 32);
        scene.edit(node, |node| (node.skin, node.parent) = (skin([joint; 2]), Some(model))).unwrap();
        assert!(rigid[0] > 100);
        assert_near(at(&picture(&mut scene, camera), 32, 32), rigid, 1);
        scene.remove(model).unwrap();
    }
}

#[test]
fn nodes_that_share_a_mesh_morph_apart_and_are_culled_where_they_are() {
    let (mut scene, camera) = flat_scene();
    let mut mesh = Mesh::quad();
    mesh.morph_targets = vec![MorphTarget::default(); 2];
    mesh.morph_targets[0].positions = vec![Vec3::X * 10.0; 4];
    mesh.morph_targets[1].positions = mesh.positions.iter().map(|at| Vec3::Y * at.y).collect();
    let quad = shape(&mut scene, mesh, Material::unlit(GREEN)).scaled([8.0; 3]);
    let [near, far] = [8.0, -400.0].map(|x| scene.add(quad.clone().at([x, 20.0, -1.0])).unwrap());
    assert_rectangles(&picture(&mut scene, camera), &[([4, 16, 8, 8], GREEN)]);
    scene.set_morph_weights(near, &[0.1, 1.0]).unwrap();
    scene.set_morph_weights(far, &[5.5, -0.5]).unwrap();
    assert_rectangles(&picture(&mut scene, camera), &[([12, 12, 8, 16], GREEN), ([36, 18, 8, 4], GREEN)]);
    scene.set_morph_weights(near, &[0.0, 0.0]).unwrap();
    assert_eq!(measured(&mut scene, &sixteen_views(camera)).1.posed_meshes, 1);
}

#[test]
fn a_model_is_placed_twice_and_each_copy_plays_its_own_clip() {
    let corners = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0, 0.0, 8.0, 0.0, 8.0, 8.0, 0.0];
    let keys = [0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 40.0, 0.0];
    let data: Vec<u8> = corners.into_iter().chain(keys).flat_map(f32::to_le_bytes).collect();
    let json = r#"{
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}, "extensions": {"KHR_materials_unlit": {}}}],
        "animations": [{"name": "rise", "samplers": [{"input": 1, "output": 2}],
            "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
        "buffers": [{"byteLength": 80}], "bufferViews": [{"buffer": 0, "byteLength": 80}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 2, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 56, "componentType": 5126, "count": 2, "type": "VEC3"}]
    }"#;
    let json = format!("{json:<0$}", json.len().next_multiple_of(4));
    let [total, text, binary] = [28 + json.len() + 80, json.len(), 80].map(|length| (length as u32).to_le_bytes());
    let file = [&b"glTF\x02\0\0\0"[..], &total, &text, b"JSON", json.as_bytes(), &binary, b"BIN\0", &data].concat();

    let (mut scene, camera) = flat_scene();
    let prefab = gltf::Model::from_bytes("square.glb", &file, &Default::default()).unwrap().add_to(&mut scene).unwrap();
    let [_, mut second] = [0.0, 30.0].map(|x| prefab.place(&mut scene, Node::group().at([x, 0.0, -1.0])).unwrap());
    let rise = second.animator.clip("rise").unwrap();
    second.animator.play(rise).unwrap();
    second.animator.advance(&mut scene, 0.5).unwrap();
    let (image, stats) = measured(&mut scene, &[whole(camera)]);
    assert_rectangles(&image, &[([0, 0, 8, 8], BLUE), ([30, 10, 8, 8], BLUE)]);
    assert_eq!(stats.draw_calls, 1, "the copies share their mesh");
}
