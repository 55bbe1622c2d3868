//! Mirroring, shear, distance from the origin, and transforms that are not finite.

use manyview::{
    glam::{Mat4, Quat, Vec3},
    *,
};

use crate::support::*;

#[test]
fn any_mirroring_of_camera_node_and_projection_shows_front_faces() {
    let (mut scene, mut views, mut expected) = (Scene::new(), Vec::new(), Vec::new());
    let front = shape(&mut scene, Mesh::quad(), Material::unlit(GREEN));
    // It is nearer and faces away, so it shows only if winding is wrong.
    let back = shape(&mut scene, Mesh::quad(), Material::unlit(RED));
    let back = back.at([0.0, 0.0, 0.5]).rotated(Quat::from_rotation_y(std::f32::consts::PI));
    for case in 0..8 {
        let [camera, node, projection] = [1, 2, 4].map(|bit| if case & bit == 0 { 1.0 } else { -1.0 });
        let layer = scene.layer(&case.to_string()).unwrap();
        let root = scene.add(Node::group().scaled([node, 1.0, 1.0]).on(layer)).unwrap();
        let arm = scene.add(Node::group().at([0.5, 0.0, 0.0]).child_of(root)).unwrap();
        for quad in [&front, &back] {
            scene.add(quad.clone().child_of(arm)).unwrap();
        }
        let matrix = Mat4::from_scale(Vec3::new(projection, 2.0, -0.1));
        let lens = Node::camera(Projection::Custom(matrix)).at([0.0, 0.0, 5.0]).scaled([camera, 1.0, 1.0]);
        views.push(Viewport::new(case as usize, scene.add(lens).unwrap(), PixelRect::new(0, case, 2, 1)).layers(layer));
        expected.push(([i32::from(camera * node * projection > 0.0), case, 1, 1], GREEN));
    }
    assert_painted(&draw(&mut scene, &views, [2, 8]), &expected);
}

#[test]
fn a_turned_child_of_a_stretched_parent_is_sheared() {
    let (mut scene, camera) = flat_scene();
    let parent = scene.add(Node::group().at([16.0, 8.0, 0.0]).scaled([16.0, 8.0, 1.0])).unwrap();
    let child = shape(&mut scene, Mesh::quad(), Material::unlit(RED)).child_of(parent);
    scene.add(child.rotated(Quat::from_rotation_z(45f32.to_radians()))).unwrap();
    assert_pixels(&draw(&mut scene, &[Viewport::full_screen("view", camera)], [32, 16]), |x, y| {
        let reach = (x as f32 - 15.5).abs() / 16.0 + (y as f32 - 7.5).abs() / 8.0;
        if reach < 0.5f32.sqrt() { bytes(RED) } else { [0; 4] }
    });
}

#[test]
fn a_scene_ten_kilometres_from_the_origin_looks_the_same() {
    let picture = |place: [f32; 3], step: f32| {
        let mut scene = Scene::new();
        scene.add_default_lights();
        let root = scene.add(Node::group().at(place)).unwrap();
        // At 10 km an `f32` has steps of 1 mm, which is several pixels here.
        let camera = Node::camera(Camera::default().clipping(0.001, 1.0)).at([step * 1e-4, 0.003, 0.01]);
        let camera = scene.add(camera.looking_at([0.0; 3]).child_of(root)).unwrap();
        let ring = shape(&mut scene, Mesh::torus(), Material::lit(RED));
        scene.add(ring.at([0.0003, 0.0, 0.0]).scaled([0.008; 3]).child_of(root)).unwrap();
        draw(&mut scene, &[Viewport::full_screen("view", camera)], [48, 48])
    };
    for step in [0.0, 1.0, 2.0, 3.0] {
        let (near, far) = (picture([0.0; 3], step), picture([10_000.0, -10_000.0, 10_000.0], step));
        assert!(near.pixels.iter().filter(|pixel| pixel[3] == 255).count() > 200);
        near.pixels.into_iter().zip(far.pixels).for_each(|(near, far)| assert_near(far, near, 1));
    }
}

#[test]
fn a_node_that_is_not_finite_is_counted_and_harms_no_other() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([3, 1]));
    let [_, broken, child] = [(0.0, RED), (1.0, GREEN), (1.0, BLUE)]
        .map(|(x, color)| add_quad(&mut scene, [x, 0.0, 1.0, 1.0], 0.0, Material::unlit(color)));
    scene.edit(child, |node| (node.parent, node.transform) = (Some(broken), Transform::at(Vec3::X))).unwrap();
    let (views, sound) = ([Viewport::full_screen("view", camera)], scene.node(broken).unwrap().transform);
    let faults: [fn(&mut Transform); 3] = [
        |transform| transform.position.x = f32::NAN,
        |transform| transform.scale.y = f32::INFINITY,
        |transform| transform.rotation = Quat::NAN,
    ];
    for fault in faults {
        scene.edit(broken, |node| fault(&mut node.transform)).unwrap();
        assert_painted(&frame(&mut headless, &mut scene, &views), &[([0, 0, 1, 1], RED)]);
        assert_eq!(headless.renderer().stats().non_finite_nodes, 2);
        scene.set_transform(broken, sound).unwrap();
        assert_eq!(frame(&mut headless, &mut scene, &views).pixels, [RED, GREEN, BLUE].map(bytes));
        assert_eq!(headless.renderer().stats().non_finite_nodes, 0);
    }
}
