//! Clear depth, kept depth and depth ranges.

use manyview::*;

use crate::support::*;

/// Two views of 8 x 1 pixels. The first sees red on its left half, at a depth of 0.25. The second sees green all over,
/// at a depth of `green`.
fn two_views(green: f32) -> (Scene, [Viewport; 2]) {
    let (mut scene, camera) = flat_scene();
    let views = [("red", RED, 4.0, 0.25), ("green", GREEN, 8.0, green)].map(|(name, color, width, depth)| {
        let quad = add_quad(&mut scene, [0.0, 0.0, width, 1.0], 1000.0 - 2000.0 * depth, Material::unlit(color));
        let layer = scene.layer(name).unwrap();
        scene.edit(quad, |node| node.layers = Some(layer)).unwrap();
        Viewport::full_screen(name, camera).layers(layer)
    });
    (scene, views)
}

#[track_caller]
fn assert_halves(scene: &mut Scene, views: &[Viewport], [left, right]: [Color; 2]) {
    assert_painted(&draw(scene, views, [8, 1]), &[([0, 0, 4, 1], left), ([4, 0, 4, 1], right)]);
}

#[test]
fn a_view_starts_with_its_own_depth_whether_or_not_it_clears_colour() {
    let (mut scene, [red, green]) = two_views(0.75);
    assert_halves(&mut scene, &[red.clone(), green.clone()], [GREEN, GREEN]);
    assert_halves(&mut scene, &[red, green.clear(BLUE)], [GREEN, GREEN]);
}

#[test]
fn kept_depth_is_what_earlier_views_of_the_call_left() {
    let (mut scene, [red, green]) = two_views(0.75);
    let green = green.keep_depth();
    assert_halves(&mut scene, &[red.clone(), green.clone()], [RED, GREEN]);
    assert_halves(&mut scene, &[red.clone(), green.clone().clear(BLUE)], [BLUE, GREEN]);
    assert_halves(&mut scene, std::slice::from_ref(&green), [GREEN, GREEN]);

    // A view that draws nothing still clears depth, and only in its own rectangle.
    let wiper = Viewport::new("wiper", red.camera, [0.0, 0.0, 2.0, 1.0]).layers(Layers::NONE);
    let image = draw(&mut scene, &[red, wiper, green], [8, 1]);
    assert_painted(&image, &[([0, 0, 8, 1], GREEN), ([2, 0, 2, 1], RED)]);
}

#[test]
fn depth_is_kept_from_and_by_views_that_are_drawn_into_scratch() {
    let (mut scene, [red, green]) = two_views(0.75);
    for [first, second] in [[4, 1], [1, 4], [4, 4]] {
        assert_halves(&mut scene, &[red.clone().msaa(first), green.clone().keep_depth().msaa(second)], [RED, GREEN]);
    }
}

#[test]
fn the_test_is_less_or_equal() {
    let (mut scene, [red, green]) = two_views(0.25);
    assert_halves(&mut scene, &[red, green.keep_depth()], [GREEN, GREEN]);
}

#[test]
fn clear_depth_hides_what_is_farther_whatever_the_range() {
    let (mut scene, [_, green]) = two_views(0.5);
    for (range, depth, shows) in [
        ([0.0, 1.0], 0.49, false),
        ([0.0, 1.0], 0.51, true),
        ([0.6, 0.8], 0.69, false),
        ([0.6, 0.8], 0.71, true),
        ([0.0, 0.2], 0.3, true),
        ([0.8, 1.0], 0.3, false),
        ([1.0, 1.0], 1.0, true),
        ([0.0, 0.0], 0.0, true),
    ] {
        let mut view = green.clone().clear(BLUE).depth_range(range[0], range[1]);
        view.clear_depth = Some(depth);
        assert_halves(&mut scene, &[view], [if shows { GREEN } else { BLUE }; 2]);
    }
}

#[test]
fn a_depth_range_puts_a_view_before_or_behind_another() {
    let (mut scene, [red, green]) = two_views(0.75);
    assert_halves(&mut scene, &[red, green.keep_depth().depth_range(0.0, 0.3)], [GREEN, GREEN]);
    let (mut scene, [red, green]) = two_views(0.1);
    assert_halves(&mut scene, &[red, green.keep_depth().depth_range(0.3, 1.0)], [RED, GREEN]);
}

#[test]
fn the_near_and_far_planes_clip_under_any_range() {
    for depth in [-0.01, 1.01] {
        let (mut scene, [_, green]) = two_views(depth);
        assert_halves(&mut scene, &[green.clear(BLUE).depth_range(0.4, 0.6)], [BLUE, BLUE]);
    }
}
