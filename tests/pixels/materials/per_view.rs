//! What each view works out for itself: widths in pixels, billboards, fog and levels of detail.

use manyview::glam::{Quat, Vec3};

use super::*;

/// A camera that sees as far to each side as ahead: at a distance of 32, a unit is a pixel.
fn square_camera(scene: &mut Scene, eye: Vec3, way: Vec3) -> NodeId {
    scene.add(Node::camera(Camera::perspective(90f32.to_radians())).at(eye).facing(way)).unwrap()
}

fn stroke(color: Color, width: f32) -> Material {
    let mut material = Material::lit(color);
    material.line_width = width;
    material
}

fn add(scene: &mut Scene, mesh: Mesh, material: Material) -> NodeId {
    let node = shape(scene, mesh, material);
    scene.add(node).unwrap()
}

#[test]
fn lines_and_points_are_unlit_and_keep_their_width_at_any_distance() {
    let mut scene = Scene::new();
    let camera = square_camera(&mut scene, Vec3::ZERO, Vec3::NEG_Z);
    add(&mut scene, Mesh::lines([[-0.5, 0.5, -1.0], [50.0, 50.0, -100.0]]), stroke(RED, 4.0));
    add(&mut scene, Mesh::lines([[0.0, -4.0, -8.0], [0.0, 0.0, -8.0]]), stroke(GREEN, 2.0));
    // The second point's centre is out of sight.
    add(&mut scene, Mesh::points([[-1.0, -1.0, -2.0]]), stroke(BLUE, 6.0));
    add(&mut scene, Mesh::points([[33.0, 0.0, -32.0]]), stroke(BLUE, 6.0));
    let expected = [([14, 46, 36, 4], RED), ([31, 15, 2, 18], GREEN), ([13, 13, 6, 6], BLUE), ([62, 29, 2, 6], BLUE)];
    assert_rectangles(&picture(&mut scene, camera), &expected);

    let half = measured(&mut scene, &[Viewport::new("half", camera, [0.0, 0.0, 32.0, 32.0])]).0;
    let expected = [([6, 22, 20, 4], RED), ([15, 7, 2, 10], GREEN), ([5, 5, 6, 6], BLUE)];
    assert_eq!(half.pixels.iter().filter(|&&pixel| pixel == bytes(RED)).count(), 20 * 4);
    expected.into_iter().for_each(|([x, y, ..], color)| assert_eq!(at(&half, x, y), bytes(color)));
}

#[test]
fn a_line_keeps_its_width_in_a_view_of_another_resolution() {
    let (mut scene, _) = flat_scene();
    let camera = square_camera(&mut scene, Vec3::ZERO, Vec3::NEG_Z);
    add(&mut scene, Mesh::lines([[0.0, -9.0, -1.0], [0.0, 9.0, -1.0]]), stroke(RED, 8.0));
    for scale in [0.5, 2.0] {
        let mut view = whole(camera);
        view.resolution_scale = scale;
        let image = measured(&mut scene, &[view]).0;
        let covered: u32 = (0..SIDE).map(|x| u32::from(at(&image, x, 32)[3])).sum();
        assert_eq!((covered + 127) / 255, 8, "at a scale of {scale}");
    }
}

#[test]
fn a_line_through_the_near_plane_keeps_its_width_and_its_way() {
    for ends in [[[0.0, -1.0, -4.0], [0.0, -1.0, 50.0]], [[0.0, -1.0, 50.0], [0.0, -1.0, -4.0]]] {
        let mut scene = Scene::new();
        let camera = square_camera(&mut scene, Vec3::ZERO, Vec3::NEG_Z);
        add(&mut scene, Mesh::lines(ends), stroke(RED, 4.0));
        add(
            &mut scene,
            Mesh::lines([[0.0, 1.0, 1.0], [1.0, 0.0, 9.0], [0.0, 0.0, -1e-3], [0.0, 0.0, 9.0]]),
            stroke(BLUE, 9.0),
        );
        assert_rectangles(&picture(&mut scene, camera), &[([30, 0, 4, 26], RED)]);
    }
}

#[test]
fn billboards_face_each_view_and_are_sized_in_the_world_or_in_pixels() {
    let slant = Vec3::new(0.0, -(3f32.sqrt()), -1.0) / 2.0;
    for (billboard, near_side) in [(Billboard::Facing, 16), (Billboard::Upright, 16), (Billboard::Pixels, 8)] {
        let mut scene = Scene::new();
        let texture = unfiltered(add_image(&mut scene, [2, 2], &QUARTERS));
        let sprite = shape(&mut scene, Mesh::quad(), showing(texture)).as_billboard(billboard);
        scene.add(sprite.scaled([8.0; 3]).rotated(Quat::from_rotation_x(2.0))).unwrap();
        let quarters = |[x, y]: [u32; 2], [width, height]: [u32; 2]| {
            let corners =
                [(x - width, y, RED), (x, y, GREEN), (x - width, y - height, BLUE), (x, y - height, Color::WHITE)];
            corners.map(|(x, y, color)| ([x, y, width, height], color))
        };
        // These views are half as large, so a unit is a pixel at a distance of 16.
        let views = [(Vec3::X, 16.0, 0.0), (Vec3::Z, 8.0, 32.0)].map(|(way, distance, x)| {
            Viewport::new(x as usize, square_camera(&mut scene, -way * distance, way), [x, 0.0, 32.0, 32.0])
        });
        let expected = [quarters([16, 16], [4; 2]), quarters([48, 16], [near_side / 2; 2])];
        assert_rectangles(&measured(&mut scene, &views).0, expected.as_flattened());

        let above = scene.add(Node::camera(Camera::orthographic(64.0)).at(-slant * 20.0).facing(slant)).unwrap();
        let height = if billboard == Billboard::Upright { 2 } else { 4 };
        assert_rectangles(&picture(&mut scene, above), &quarters([32, 32], [4, height]));
    }
}

#[test]
fn fog_thickens_with_distance_in_the_view_that_has_it() {
    let mut scene = Scene::new();
    add_floor(&mut scene, 400.0, Material::unlit(RED));
    let camera = add_camera(&mut scene, [0.0, 3.0, 0.0], [0.0, 0.0, -4.0]);
    let mut foggy = whole(camera);
    foggy.fog = Some(Fog::new(BLUE.with_alpha(0.8), 4.0, 12.0));
    assert_traced(&measured(&mut scene, &[foggy.clone()]).0, sights(&scene, camera), 1, |sight| {
        let thickness = (sight.on_floor()?.distance(Vec3::Y * 3.0) - 4.0) / 8.0;
        Some(shown(Vec3::X.lerp(Vec3::Z, 0.8 * thickness.clamp(0.0, 1.0))))
    });
    let clear = Viewport::full_screen("clear", camera);
    assert_rectangles(&measured(&mut scene, &[foggy, clear]).0, &[([0, 0, SIDE, SIDE], RED)]);
}

/// A quad that is red down to a sphere 20 pixels across, then green down to 6 pixels, and then gone.
fn add_leveled_quad(scene: &mut Scene) -> NodeId {
    let tinted = |color: Color| Mesh::quad().with_colors([color.to_array(); 4]);
    add(scene, tinted(RED).with_lod(20.0, tinted(GREEN)).with_lod(6.0, Mesh::default()), Material::unlit(Color::WHITE))
}

#[test]
fn each_view_chooses_its_own_level_of_detail() {
    let mut scene = Scene::new();
    add_leveled_quad(&mut scene);
    // The sphere is 16√2 pixels across at a distance of 1.
    let views = [(1.0, 0, 0), (1.2, 32, 0), (3.6, 0, 32), (4.0, 32, 32)].map(|(distance, x, y)| {
        let camera = square_camera(&mut scene, Vec3::Z * distance, Vec3::NEG_Z);
        Viewport::new((x + 2 * y) as usize, camera, PixelRect::new(x, y, 32, 32))
    });
    let image = measured(&mut scene, &views).0;
    let found = [(16, 16), (48, 16), (16, 48), (48, 48)].map(|(x, y)| at(&image, x, y));
    assert_eq!(found, [bytes(RED), bytes(GREEN), bytes(GREEN), EMPTY]);
}

#[test]
fn a_billboard_in_pixels_takes_the_level_for_its_size() {
    let mut scene = Scene::new();
    let (quad, camera) = (add_leveled_quad(&mut scene), square_camera(&mut scene, Vec3::Z * 50.0, Vec3::NEG_Z));
    for (side, expected) in [(15.0, bytes(RED)), (14.0, bytes(GREEN)), (4.0, EMPTY)] {
        scene.edit(quad, |node| *node = node.clone().as_billboard(Billboard::Pixels).scaled([side; 3])).unwrap();
        assert_eq!(at(&picture(&mut scene, camera), 32, 32), expected, "{side} pixels");
    }
}
