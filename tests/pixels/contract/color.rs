//! Clears, and what becomes of a colour.

use manyview::*;

use crate::support::*;

#[test]
fn each_view_clears_its_own_rectangle_and_no_more() {
    let (mut scene, camera) = flat_scene();
    let panes = [([0, 0, 8, 8], RED), ([8, 0, 8, 8], GREEN), ([5, 2, 6, 3], BLUE), ([6, 3, 1, 4], RED)];
    let view = |(id, (rect, color)): (usize, ([i32; 4], Color))| {
        Viewport::new(id, camera, rect.map(|value| value as f32)).clear(color)
    };
    let views: Vec<_> = panes.into_iter().enumerate().map(view).collect();
    assert_painted(&draw(&mut scene, &views, [16, 8]), &panes);
    assert_painted(&draw(&mut scene, &views, [18, 9]), &panes);
}

#[test]
fn a_clear_replaces_what_is_beneath_and_reads_back_with_straight_alpha() {
    let (mut scene, camera) = flat_scene();
    for (color, expected) in [
        (Color::rgb(0.5, 0.5, 0.5), [188, 188, 188, 255]),
        (Color::css("#808080").unwrap(), [128, 128, 128, 255]),
        (Color::css("tomato").unwrap(), [255, 99, 71, 255]),
        (RED.with_alpha(0.5), [255, 0, 0, 128]),
        (RED.with_alpha(0.0), [0; 4]),
    ] {
        let views = [Viewport::full_screen("under", camera).clear(BLUE), Viewport::full_screen(1, camera).clear(color)];
        assert_eq!(draw(&mut scene, &views, [1, 1]).pixels, [expected]);
        assert_eq!(draw(&mut scene, &views[1..], [1, 1]).pixels, [expected]);
    }
}

#[test]
fn a_view_without_a_clear_draws_over_what_is_there() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [1.0, 1.0, 2.0, 2.0], 0.0, Material::unlit(RED));
    let views = [Viewport::full_screen("main", camera).clear(BLUE), Viewport::new("hud", camera, [4.0, 0.0, 4.0, 4.0])];
    let expected = [([0, 0, 8, 4], BLUE), ([1, 1, 2, 2], RED), ([5, 1, 2, 2], RED)];
    assert_painted(&draw(&mut scene, &views, [8, 4]), &expected);
}

#[test]
fn uncovered_pixels_keep_the_last_frame_unless_there_is_a_background() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([4, 1]));
    frame(&mut headless, &mut scene, &[Viewport::full_screen("first", camera).clear(RED)]);
    let inset = [Viewport::new("inset", camera, [1.0, 0.0, 2.0, 1.0]).clear(GREEN)];
    for (background, around) in [(None, RED), (Some(BLUE), BLUE)] {
        headless.background = background;
        assert_painted(&frame(&mut headless, &mut scene, &inset), &[([0, 0, 4, 1], around), ([1, 0, 2, 1], GREEN)]);
    }
    assert_painted(&frame(&mut headless, &mut scene, &[]), &[([0, 0, 4, 1], BLUE)]);
}

#[test]
fn blending_is_in_linear_light_and_leaves_no_fringe() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(RED.with_alpha(0.5)));
    let view = Viewport::full_screen("glass", camera);
    assert_near(draw(&mut scene, &[view.clone().clear(GREEN)], [1, 1]).pixels[0], [188, 188, 0, 255], 1);
    assert_near(draw(&mut scene, &[view], [1, 1]).pixels[0], [255, 0, 0, 128], 1);
}
