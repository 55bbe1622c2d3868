//! The order of items within a view.

use manyview::*;

use crate::support::*;

/// The one pixel of quads that are each a depth towards the camera, a draw order and a material.
fn pixel_of(quads: &[(f32, i16, Material)]) -> [u8; 4] {
    let (mut scene, camera) = flat_scene();
    for (z, order, material) in quads.iter().cloned() {
        let quad = add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], z, material);
        scene.edit(quad, |node| node.draw_order = Some(order)).unwrap();
    }
    draw(&mut scene, &[Viewport::full_screen("view", camera).clear(Color::BLACK)], [1, 1]).pixels[0]
}

#[track_caller]
fn assert_either_way([first, second]: [(f32, i16, Material); 2], expected: [f32; 3]) {
    let expected = bytes(Color::rgb(expected[0], expected[1], expected[2]));
    assert_near(pixel_of(&[first.clone(), second.clone()]), expected, 1);
    assert_near(pixel_of(&[second, first]), expected, 1);
}

fn glass(color: Color) -> Material {
    Material::unlit(color.with_alpha(0.5))
}

#[test]
fn opaque_comes_before_blended_and_blended_from_far_to_near() {
    assert_either_way([(1.0, 0, Material::unlit(RED)), (2.0, 0, Material::unlit(GREEN))], [0.0, 1.0, 0.0]);
    assert_either_way([(1.0, 0, Material::unlit(RED)), (2.0, 0, glass(GREEN))], [0.5, 0.5, 0.0]);
    assert_either_way([(1.0, 0, Material::unlit(RED)), (1.0, 0, glass(GREEN))], [0.5, 0.5, 0.0]);
    assert_either_way([(-1.0, 0, glass(RED)), (2.0, 0, glass(GREEN))], [0.25, 0.5, 0.0]);
}

#[test]
fn draw_order_comes_first() {
    assert_either_way([(1.0, 1, Material::unlit(RED)), (1.0, -1, Material::unlit(GREEN))], [1.0, 0.0, 0.0]);
    assert_either_way([(1.0, i16::MAX, glass(RED)), (2.0, i16::MIN, glass(GREEN))], [0.5, 0.25, 0.0]);
    let on_top = Material::unlit(RED).without_depth_test();
    assert_either_way([(1.0, 1, on_top), (2.0, 0, Material::unlit(GREEN))], [1.0, 0.0, 0.0]);
}

#[test]
fn blended_items_test_depth_and_do_not_write_it() {
    assert_either_way([(2.0, 0, Material::unlit(RED)), (1.0, 0, glass(GREEN))], [1.0, 0.0, 0.0]);
    assert_either_way([(1.0, 1, Material::unlit(RED)), (2.0, 0, glass(GREEN))], [1.0, 0.0, 0.0]);
}

#[test]
fn each_view_sorts_for_itself() {
    let mut scene = Scene::new();
    for (z, color) in [(1.0, RED), (-1.0, GREEN)] {
        add_quad(&mut scene, [-1.0, -1.0, 2.0, 2.0], z, glass(color).two_sided());
    }
    let views = [(0, 5.0), (1, -5.0)].map(|(x, z)| {
        let camera = scene.add(Node::camera(Camera::default()).at([0.0, 0.0, z]).looking_at([0.0; 3])).unwrap();
        Viewport::new(x, camera, [x as f32, 0.0, 1.0, 1.0]).clear(Color::BLACK)
    });
    let image = draw(&mut scene, &views, [2, 1]);
    assert_near(image.pixels[0], bytes(Color::rgb(0.5, 0.25, 0.0)), 1);
    assert_near(image.pixels[1], bytes(Color::rgb(0.25, 0.5, 0.0)), 1);
}

#[test]
fn blended_items_sort_by_their_bounds_along_the_cameras_axis() {
    let (mut scene, camera) = flat_scene();
    // The red one's node is the farthest, and its centre is far to the side, but that centre is the nearest in depth.
    let mut mesh = Mesh::quad();
    mesh.positions.iter_mut().for_each(|position| position.z += 10.0);
    let red = shape(&mut scene, mesh, glass(RED));
    scene.add(red.at([50.0, 0.5, -15.0]).scaled([100.0, 1.0, 1.0])).unwrap();
    add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], -6.0, glass(GREEN));
    let image = draw(&mut scene, &[Viewport::full_screen("view", camera).clear(Color::BLACK)], [1, 1]);
    assert_near(image.pixels[0], bytes(Color::rgb(0.5, 0.25, 0.0)), 1);
}

#[test]
fn ties_are_stable_while_the_scene_changes_around_them() {
    for material in [Material::unlit, glass] {
        let (mut scene, camera) = flat_scene();
        let tied = [RED, GREEN, BLUE].map(|color| add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], 0.0, material(color)));
        let views = [Viewport::full_screen("view", camera)];
        let first = draw(&mut scene, &views, [2, 1]).pixels[0];
        for node in tied.into_iter().cycle().take(6) {
            let other = add_quad(&mut scene, [1.0, 0.0, 1.0, 1.0], 0.0, material(RED));
            scene.set_position(node, [900.0, 0.0, 0.0]).unwrap();
            draw(&mut scene, &views, [2, 1]);
            scene.set_position(node, [0.5, 0.5, 0.0]).unwrap();
            assert_eq!(draw(&mut scene, &views, [2, 1]).pixels[0], first);
            scene.remove(other).unwrap();
        }
    }
}
