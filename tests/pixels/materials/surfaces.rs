//! What textures, vertex colours and normals do to a lit surface.

use manyview::glam::{Quat, Vec3, Vec4};

use super::*;

fn sunny_scene() -> (Scene, NodeId) {
    let (mut scene, camera) = flat_scene();
    scene.set_ambient([0.1; 3]).unwrap();
    scene.add(Node::light(Light::sun(Color::WHITE, 2.0)).facing([-0.6, -0.3, -1.0])).unwrap();
    (scene, camera)
}

/// What a surface shows to a camera that looks down -Z.
fn head_on(scene: &Scene, material: &Material, normal: Vec3) -> [u8; 4] {
    shown(shaded(scene, material, Vec3::ZERO, normal, Vec3::Z))
}

#[test]
fn one_image_is_colour_or_data_as_its_role_says() {
    let (mut scene, camera) = sunny_scene();
    let texel = [64, 128, 192];
    let texture = Some(add_image(&mut scene, [1, 1], &[[64, 128, 192, 255]]));
    let data = Vec3::from(texel.map(|code| code as f32 / 255.0));
    let color = data.map(Color::decode_srgb);

    let mut material = Material::lit([0.9, 0.8, 0.7]).finish(0.5, 0.9).glowing([2.0, 0.5, 0.25]);
    let plain = swatch(&mut scene, camera, material.clone());
    assert_near(at(&plain, 9, 9), head_on(&scene, &material, Vec3::Z), 1);

    let equal = Material::lit((rgb(material.base_color) * color).to_array()).finish(0.5 * data.z, 0.9 * data.y);
    let equal = equal.glowing((rgb(material.emissive) * color).to_array());
    (material.base_color_texture, material.metallic_roughness_texture) = (texture, texture);
    (material.emissive_texture, material.occlusion_texture, material.occlusion_strength) = (texture, texture, 0.8);
    let found = at(&swatch(&mut scene, camera, material), 9, 9);
    scene.set_ambient([0.1 * (1.0 + 0.8 * (data.x - 1.0)); 3]).unwrap();
    assert_near(found, head_on(&scene, &equal, Vec3::Z), 1);
}

#[test]
fn normal_textures_lean_right_and_up_however_the_surface_is_placed() {
    let (mut scene, camera) = sunny_scene();
    let mut material = Material::default().two_sided();
    (material.normal_texture, material.normal_scale) =
        (Some(add_image(&mut scene, [1, 1], &[[200, 90, 220, 255]])), 0.8);
    let lean = (Vec3::new(200.0, 90.0, 220.0) / 127.5 - 1.0) * Vec3::new(0.8, 0.8, 1.0);
    let turns = [Quat::IDENTITY, Quat::from_rotation_z(1.0) * Quat::from_rotation_x(0.4), Quat::from_rotation_y(3.0)];
    // The texture's right lies along `right`, which is -X where the texture is mirrored on the mesh.
    for (has_tangents, right) in [(false, 1.0), (true, 1.0), (false, -1.0), (true, -1.0)] {
        let mut mesh = Mesh::quad();
        mesh.uvs[0].iter_mut().for_each(|uv| uv.x *= right);
        mesh.tangents = vec![Vec4::new(right, 0.0, 0.0, right); 4 * usize::from(has_tangents)];
        let quad = shape(&mut scene, mesh, material.clone()).at([32.0, 32.0, -30.0]);
        for (turn, mirror) in turns.into_iter().flat_map(|turn| [(turn, 1.0), (turn, -1.0)]) {
            let node = scene.add(quad.clone().rotated(turn).scaled([40.0 * mirror, 20.0, 1.0])).unwrap();
            let normal = turn * (lean * Vec3::new(right * mirror, 1.0, 1.0)).normalize() * (turn * Vec3::Z).z.signum();
            assert_near(at(&picture(&mut scene, camera), 32, 32), head_on(&scene, &material, normal), 1);
            scene.remove(node).unwrap();
        }
    }
}

#[test]
fn normals_are_flat_where_missing_and_survive_stretching() {
    let (mut scene, camera) = sunny_scene();
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, -1.0], [0.0, 1.0, 0.5]].map(Vec3::from);
    let normal_of = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).normalize();
    let flat = Mesh::triangles(corners, []);
    for mesh in [flat.clone().with_normals([normal_of(corners); 3]), flat] {
        for scale in [Vec3::new(30.0, 20.0, 10.0), Vec3::new(-30.0, 20.0, 10.0)] {
            let node = shape(&mut scene, mesh.clone(), Material::default()).at([32.0, 0.0, -30.0]).scaled(scale);
            let (node, normal) = (scene.add(node).unwrap(), normal_of(corners.map(|at| at * scale)) * scale.x.signum());
            let found = at(&picture(&mut scene, camera), (32.0 + scale.x / 4.0) as u32, 4);
            assert_near(found, head_on(&scene, &Material::default(), normal), 1);
            scene.remove(node).unwrap();
        }
    }
}

#[test]
fn vertex_colours_multiply_the_base_colour_in_linear_light() {
    let (mut scene, camera) = flat_scene();
    let color = |share: f32| Vec4::new(share, 1.0 - share, 1.0, 1.0 - share / 2.0);
    let colors: Vec<_> = Mesh::quad().positions.iter().map(|at| color(at.x + 0.5)).collect();
    let mesh = scene.add_mesh(Mesh::quad().with_colors(colors)).unwrap();
    let quad = add_quad(&mut scene, WHOLE, -1.0, Material::unlit([1.0, 1.0, 0.25]).alpha(AlphaMode::Blend));
    scene.edit(quad, |node| node.mesh = Some(mesh)).unwrap();
    assert_traced(&picture(&mut scene, camera), sights(&scene, camera), 2, |sight| {
        Some(bytes(color(sight.origin.x / SIDE as f32).with_z(0.25).to_array().into()))
    });
}
