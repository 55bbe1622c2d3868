//! Materials that differ only in a small texture.

use manyview::*;

use crate::support::*;

const COLUMNS: u32 = 40;

fn color(number: u32) -> [u8; 4] {
    [(number % 256) as u8, (number / 256 * 60) as u8, 200, 255]
}

fn image(number: u32) -> Texture {
    Texture::rgba8([2, 2], color(number).repeat(4))
}

#[test]
fn a_thousand_textures_take_a_few_binds_and_each_keeps_its_picture() {
    let (mut scene, camera) = flat_scene();
    let quad = scene.add_mesh(Mesh::quad()).unwrap();
    let add = |scene: &mut Scene, place: u32, texture| {
        let texture = scene.add_texture(texture).unwrap();
        let material = scene.add_material(Material::unlit(Color::WHITE).textured(texture)).unwrap();
        let center = [(place % COLUMNS) as f32 + 0.5, (place / COLUMNS) as f32 + 0.5, 0.0];
        (texture, scene.add(Node::mesh(quad, material).at(center)).unwrap())
    };
    let added: Vec<_> = (0..1000).map(|place| add(&mut scene, place, image(place))).collect();
    let views: Vec<_> = (0..4).map(|pane| Viewport::new(pane, camera, [0.0, 25.0 * pane as f32, 40.0, 25.0])).collect();
    let mut headless = headless([COLUMNS, 100]);
    let mut check = |scene: &mut Scene, number: fn(u32) -> u32| {
        let picture = frame(&mut headless, scene, &views);
        for (x, y) in (0..100).flat_map(|y| (0..COLUMNS).map(move |x| (x, y))) {
            assert_near(at(&picture, x, y), color(number(y % 25 * COLUMNS + x)), 1);
        }
        headless.renderer().stats().clone()
    };
    let stats = check(&mut scene, |place| place);
    assert!(stats.texture_binds <= 24 && stats.draw_calls <= 24, "{stats:?}");

    // One changes, one leaves its stack for another size, and one gives its layer to a new texture.
    scene.set_texture(added[1].0, image(700)).unwrap();
    scene.set_texture(added[2].0, Texture::rgba8([1, 1], color(700))).unwrap();
    scene.remove(added[3].1).unwrap();
    scene.remove_texture(added[3].0).unwrap();
    add(&mut scene, 3, image(700));
    let edited = |place| if (1..4).contains(&place) { 700 } else { place };
    check(&mut scene, edited);
    assert_eq!(check(&mut scene, edited).objects_created, 0);
}
