//! From floats to pixels, cropping, and what a rectangle means to its camera.

use manyview::*;

use crate::support::*;

#[test]
fn the_worked_cases_fill_exactly_their_pixels() {
    let (mut scene, camera) = flat_scene();
    let third = 1.0 / 3.0;
    let mut check = |size, normalized, cases: &[([f32; 4], [i32; 4])]| {
        let views = cases.iter().zip([RED, GREEN, BLUE]).enumerate().map(|(id, ((rect, _), color))| {
            let mut view = Viewport::new(id, camera, *rect).clear(color);
            view.normalized = normalized;
            view
        });
        let expected: Vec<_> = cases.iter().map(|(_, pixels)| *pixels).zip([RED, GREEN, BLUE]).collect();
        assert_painted(&draw(&mut scene, &views.collect::<Vec<_>>(), size), &expected);
    };
    check([1280, 721], true, &[([0.0, 0.0, 1.0, 0.5], [0, 0, 1280, 360]), ([0.0, 0.5, 1.0, 0.5], [0, 360, 1280, 361])]);
    let thirds = [(0.0, 0, 33), (third, 33, 34), (2.0 * third, 67, 34)];
    check([101, 50], true, &thirds.map(|(start, x, width)| ([start, 0.0, third, 1.0], [x, 0, width, 50])));
    check([1000, 10], true, &[([0.6, 0.0, 0.1, 1.0], [600, 0, 100, 10]), ([0.7, 0.0, 0.3, 1.0], [700, 0, 300, 10])]);
    check([1842, 100], false, &[([715.4376, 0.0, 1126.5625, 100.0], [715, 0, 1127, 100])]);
    check([200, 100], false, &[([-50.5, 70.0, 100.0, 60.0], [0, 70, 49, 30])]);
    check([200, 100], false, &[([10.2, 10.0, 0.5, 20.0], [0; 4])]);
}

#[test]
fn a_normalized_view_follows_a_resize() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([8, 8]));
    let views = [Viewport::normalized("corner", camera, [0.5, 0.5, 0.5, 0.5]).clear(RED)];
    assert_painted(&frame(&mut headless, &mut scene, &views), &[([4, 4, 4, 4], RED)]);
    headless.resize([21, 6]).unwrap();
    assert_painted(&frame(&mut headless, &mut scene, &views), &[([10, 3, 11, 3], RED)]);
}

#[test]
fn a_view_over_any_edge_is_cropped_and_not_shifted() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [6.0, 7.0, 9.0, 5.0], 0.0, Material::unlit(RED));
    for [x, y] in [[-10, 2], [12, 2], [2, -9], [2, 11], [-10, -9], [12, 11]] {
        let view = Viewport::new("over", camera, PixelRect::new(x, y, 20, 18)).clear(BLUE);
        let image = draw(&mut scene, &[view], [24, 22]);
        assert_painted(&image, &[([x, y, 20, 18], BLUE), ([x + 6, y + 7, 9, 5], RED)]);
    }
}

#[test]
fn a_rectangle_larger_than_the_device_allows_is_cropped_too() {
    let longest = gpu().device.limits().max_texture_dimension_2d;
    for [width, height] in [[longest, longest], [longest + 1, 40], [40, 3 * longest], [100_000, 100_000]] {
        for [x, y] in [[0, 0], [width / 2, height / 2], [width - 16, height - 16]] {
            let (mut scene, camera) = flat_scene();
            add_quad(&mut scene, [x as f32 + 3.0, y as f32 + 5.0, 7.0, 4.0], 0.0, Material::unlit(RED));
            let view = Viewport::new("huge", camera, PixelRect::new(-x.cast_signed(), -y.cast_signed(), width, height));
            let image = draw(&mut scene, &[view.clear(BLUE)], [16, 16]);
            assert_painted(&image, &[([0, 0, 16, 16], BLUE), ([3, 5, 7, 4], RED)]);
        }
    }
}

#[test]
fn a_rectangle_beyond_whole_numbers_still_clears() {
    let (mut scene, camera) = flat_scene();
    for extent in [3e9, 1e20, f32::MAX / 2.0] {
        let view = Viewport::new("vast", camera, [-extent, -extent, 2.0 * extent, 2.0 * extent]).clear(BLUE);
        assert_painted(&draw(&mut scene, &[view], [4, 4]), &[([0, 0, 4, 4], BLUE)]);
    }
}

#[test]
fn views_without_pixels_cost_nothing() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([8, 8]));
    add_quad(&mut scene, [0.0, 0.0, 8.0, 8.0], 0.0, Material::unlit(RED));
    let rects = [[8.0, 0.0, 4.0, 4.0], [-4.0, 0.0, 4.0, 4.0], [0.0, 1e30, 4.0, 4.0], [2.0, 2.0, 0.0, 4.0]];
    let views: Vec<_> = (0..).zip(rects).map(|(id, rect)| Viewport::new(id, camera, rect).clear(RED)).collect();
    headless.render(&mut scene, &[]).unwrap();
    headless.background = None;
    let stats = headless.render(&mut scene, &views).unwrap();
    assert_eq!((stats.render_passes, stats.draw_calls, stats.uploaded_bytes, stats.objects_created), (0, 0, 0, 0));
    assert_eq!(stats.views.iter().map(|view| view.drawn + view.culled).collect::<Vec<_>>(), [0; 4]);
    assert_painted(&headless.read().unwrap(), &[]);
}

#[test]
fn a_target_without_pixels_draws_nothing() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 8.0, 8.0], 0.0, Material::unlit(RED));
    let views = [Viewport::full_screen("all", camera).msaa(4), Viewport::new("fixed", camera, [0.0, 0.0, 4.0, 4.0])];
    for size in [[0, 0], [0, 5], [5, 0]] {
        assert_eq!(draw(&mut scene, &views, size), Image { size, pixels: Vec::new() });
    }
}

#[test]
fn one_camera_takes_each_views_own_aspect() {
    for camera in [Camera::orthographic(4.0), Camera::perspective(90f32.to_radians())] {
        let mut scene = Scene::new();
        let camera = scene.add(Node::camera(camera).at([0.0, 0.0, 2.0])).unwrap();
        add_quad(&mut scene, [-1.0, -1.0, 2.0, 2.0], 0.0, Material::unlit(RED));
        let views = [
            Viewport::new("wide", camera, [0.0, 0.0, 24.0, 8.0]),
            Viewport::new("tall", camera, [24.0, 0.0, 12.0, 16.0]),
        ];
        assert_painted(&draw(&mut scene, &views, [36, 16]), &[([10, 2, 4, 4], RED), ([26, 4, 8, 8], RED)]);
    }
}

#[test]
fn a_screen_camera_counts_pixels_from_its_origin_in_its_own_view() {
    let cases =
        [(ScreenOrigin::BottomLeft, [6, 5]), (ScreenOrigin::TopLeft, [6, 13]), (ScreenOrigin::Center, [16, 12])];
    for (origin, [x, y]) in cases {
        let mut scene = Scene::new();
        let camera = scene.add(Node::camera(Camera::screen(origin, ScreenUnits::Physical))).unwrap();
        add_quad(&mut scene, [1.0, 2.0, 5.0, 2.0], 0.0, Material::unlit(RED));
        let views = [Viewport::new("hud", camera, [5.0, 3.0, 20.0, 14.0])];
        assert_painted(&draw(&mut scene, &views, [30, 20]), &[([x, y, 5, 2], RED)]);
    }
}

#[test]
fn a_camera_may_look_straight_down() {
    let mut scene = Scene::new();
    let camera = scene.add(Node::camera(Camera::orthographic(8.0)).at([0.0, 9.0, 0.0]).looking_at([0.0; 3])).unwrap();
    let ground = shape(&mut scene, Mesh::plane(), Material::unlit(RED));
    scene.add(ground.at([2.0, 0.0, -1.0]).scaled([2.0; 3])).unwrap();
    assert_painted(&draw(&mut scene, &[Viewport::full_screen("map", camera)], [8, 8]), &[([5, 4, 2, 2], RED)]);
}
