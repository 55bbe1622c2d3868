//! Which nodes a view draws, and that the others cost nothing.

use manyview::*;

use crate::support::*;

#[test]
fn a_views_mask_replaces_its_cameras() {
    let (mut scene, camera) = flat_scene();
    let (icons, gizmos) = (scene.layer("icons").unwrap(), scene.layer("gizmos").unwrap());
    for (x, layers) in [None, Some(icons), Some(gizmos), Some(icons | gizmos)].into_iter().enumerate() {
        let quad = add_quad(&mut scene, [x as f32, 0.0, 1.0, 1.0], 0.0, Material::unlit(RED));
        scene.edit(quad, |node| node.layers = layers).unwrap();
    }
    for (of_camera, of_view, expected) in [
        (Layers::ALL, None, [1, 1, 1, 1]),
        (icons, None, [0, 1, 0, 1]),
        (Layers::ALL, Some(gizmos), [0, 0, 1, 1]),
        (icons, Some(Layers::DEFAULT | gizmos), [1, 0, 1, 1]),
        (Layers::ALL, Some(Layers::NONE), [0, 0, 0, 0]),
    ] {
        scene.edit(camera, |node| node.camera.as_mut().unwrap().layers = of_camera).unwrap();
        let mut view = Viewport::full_screen("view", camera);
        view.layer_mask = of_view;
        assert_pixels(&draw(&mut scene, &[view], [4, 1]), |x, _| bytes(RED).map(|b| b * expected[x as usize]));
    }
}

#[test]
fn children_follow_their_roots_layer_and_not_a_cameras_mask() {
    let (mut scene, camera) = flat_scene();
    let last = (1..64).map(|number| scene.layer(&format!("layer {number}")).unwrap()).last().unwrap();
    scene.edit(camera, |node| node.camera.as_mut().unwrap().layers = last).unwrap();
    let root = scene.add(Node::group()).unwrap();
    let limb = scene.add(Node::group().child_of(root)).unwrap();
    for (x, parent, color) in [(0.0, limb, RED), (1.0, camera, GREEN)] {
        let quad = add_quad(&mut scene, [x, 0.0, 1.0, 1.0], 0.0, Material::unlit(color));
        scene.set_parent(quad, Some(parent)).unwrap();
    }
    let views = [
        Viewport::new("masked", camera, [0.0, 0.0, 2.0, 1.0]),
        Viewport::new("default", camera, [2.0, 0.0, 2.0, 1.0]).layers(Layers::DEFAULT),
    ];
    assert_painted(&draw(&mut scene, &views, [4, 1]), &[([2, 0, 1, 1], RED), ([3, 0, 1, 1], GREEN)]);
    scene.edit(root, |node| node.layers = Some(last)).unwrap();
    assert_painted(&draw(&mut scene, &views, [4, 1]), &[([0, 0, 1, 1], RED), ([3, 0, 1, 1], GREEN)]);
}

#[test]
fn what_no_view_needs_is_never_uploaded_bound_or_drawn() {
    let work = |extras: u32| {
        let ((mut scene, camera), mut headless) = (flat_scene(), headless([8, 8]));
        add_quad(&mut scene, [0.0, 0.0, 4.0, 4.0], 0.0, Material::unlit(RED));
        let hidden = scene.layer("hidden").unwrap();
        for _ in 0..extras {
            let texture = scene.add_texture(Texture::rgba8([64, 64], vec![255; 64 * 64 * 4])).unwrap();
            let node = shape(&mut scene, Mesh::sphere(), Material::default().textured(texture));
            scene.add(node.clone().at([4.0, 4.0, 0.0]).on(hidden)).unwrap();
            scene.add(node.at([400.0, 4.0, 0.0])).unwrap();
        }
        let view = Viewport::full_screen("view", camera).layers(Layers::DEFAULT);
        let stats = headless.render(&mut scene, &[view]).unwrap().clone();
        assert_eq!((stats.views[0].drawn, stats.views[0].layer_filtered, stats.views[0].culled), (1, extras, extras));
        let counts = [stats.draw_calls, stats.texture_binds, stats.objects_created];
        (counts, stats.uploaded_bytes, headless.renderer().gpu_bytes())
    };
    assert_eq!(work(5), work(0));
}
