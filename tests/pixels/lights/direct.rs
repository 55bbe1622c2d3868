//! Suns, points, spots and ambient light.

use std::f32::consts::PI;

use manyview::{glam::Vec3, *};

use super::reference::*;
use crate::support::*;

fn floor_scene(material: &Material) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    add_floor(&mut scene, 100.0, material.clone());
    let camera = add_camera(&mut scene, [0.0, 5.0, 5.0], Vec3::ZERO);
    (scene, camera)
}

#[track_caller]
fn assert_floor_follows_formulas(scene: &mut Scene, camera: NodeId, material: &Material) {
    assert_traced(&picture(scene, camera), sights(scene, camera), 1, |sight| {
        Some(shown(shaded(scene, material, sight.on_floor()?, Vec3::Y, -sight.direction)))
    });
}

#[test]
fn shading_follows_the_gltf_brdf() {
    for (metallic, roughness) in [(0.0, 1.0), (0.0, 0.3), (1.0, 0.25), (1.0, 0.8), (0.4, 0.5)] {
        for way in [[0.1, -1.0, 1.0], [0.5, -1.0, -0.5], [0.0, -0.1, 1.0], [0.0, 1.0, 0.3]] {
            let material = Material::lit([0.8, 0.4, 0.1]).finish(metallic, roughness);
            let (mut scene, camera) = floor_scene(&material);
            scene.add(Node::light(Light::sun([1.0, 0.9, 0.8], 1.5)).facing(way)).unwrap();
            assert_floor_follows_formulas(&mut scene, camera, &material);
        }
    }
}

#[test]
fn each_kind_of_light_follows_its_formula_and_they_add_up() {
    let material = Material::lit([0.7, 0.8, 0.9]);
    let (mut scene, camera) = floor_scene(&material);
    assert_eq!(at(&picture(&mut scene, camera), 32, 32), bytes(Color::BLACK), "without light");
    scene.set_ambient([0.05, 0.02, 0.01]).unwrap();
    assert_floor_follows_formulas(&mut scene, camera, &material);
    for light in [
        Node::light(Light::point(RED, 4.0, f32::INFINITY)).at([-2.0, 1.5, 0.0]),
        Node::light(Light::point(GREEN, 3.0, 2.5)).at([1.0, 1.0, 1.0]),
        Node::light(Light::spot(BLUE, 20.0, 9.0, 0.2, 0.5)).at([3.0, 3.0, -2.0]).looking_at(Vec3::ZERO),
        Node::light(Light::spot(GREEN, 1.0, f32::INFINITY, 0.0, PI / 2.0)).at([0.0, 1.0, -3.0]).facing(Vec3::X),
        Node::light(Light::sun(Color::WHITE, 0.3)).facing([1.0, -1.0, 0.0]),
        Node::light(Light::sun(RED, 0.4)).facing([-1.0, -2.0, 1.0]),
    ] {
        scene.add(light).unwrap();
        assert_floor_follows_formulas(&mut scene, camera, &material);
    }
}

#[test]
fn hundreds_of_small_lights_equal_the_sum_of_their_formulas() {
    let material = Material::lit(Color::WHITE).finish(0.0, 0.8);
    let (mut scene, camera) = floor_scene(&material);
    let mut random = fastrand::Rng::with_seed(4);
    let mut lights = Vec::new();
    for index in 0..300 {
        let (color, range) = ([(); 3].map(|()| random.f32()), if index % 100 == 0 { 12.0 } else { 0.6 + random.f32() });
        let light =
            if index % 3 == 1 { Light::spot(color, 0.3, range, 0.3, 1.0) } else { Light::point(color, 0.2, range) };
        let position = [random.f32() * 16.0 - 8.0, 0.3 + random.f32() * 0.5, random.f32() * 16.0 - 11.0];
        lights.push(scene.add(Node::light(light).at(position).facing(Vec3::NEG_Y)).unwrap());
    }
    assert_floor_follows_formulas(&mut scene, camera, &material);
    let with_still_lights = measured(&mut scene, &[whole(camera)]).1.uploaded_bytes;
    assert!(with_still_lights < 4096, "a still frame sent {with_still_lights} bytes");

    for chunk in lights.chunks(3) {
        scene.edit(chunk[0], |node| node.transform.position.x += 0.7).unwrap();
        scene.edit(chunk[1], |node| node.visible = false).unwrap();
        scene.remove(chunk[2]).unwrap();
    }
    assert_floor_follows_formulas(&mut scene, camera, &material);
}

#[test]
fn a_light_shines_in_its_own_world_only() {
    let (mut scene, camera) = floor_scene(&Material::default());
    let worlds = [RED, GREEN].map(|color| {
        let world = scene.add(Node::world()).unwrap();
        scene.add(Node::light(Light::sun(color, 2.0)).facing(Vec3::NEG_Y).child_of(world)).unwrap();
        world
    });
    let mut views = sixteen_views(camera);
    (views[0].world, views[1].world) = (Some(worlds[0]), Some(worlds[1]));
    let image = measured(&mut scene, &views).0;
    let [first, second, both] = [8, 24, 40].map(|x| at(&image, x, 8));
    assert!(both[0] > 150);
    assert_eq!([first, second], [[both[0], 0, 0, 255], [0, both[1], 0, 255]]);
}
