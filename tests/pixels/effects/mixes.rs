//! Views that are composited: over a host's pixels, over each other, and through each other's depth.

use manyview::{glam::Vec2, *};

use super::PANE;
use crate::support::*;

/// Ways to draw a view that leave rectangles with even edges as they are, away from those edges.
fn ways(view: &Viewport) -> [Viewport; 6] {
    let unchanged = Effect::Grade(Grade::default());
    let scaled = |scale| {
        let mut view = view.clone();
        view.resolution_scale = scale;
        view
    };
    let plain = || view.clone();
    [plain(), plain().effect(unchanged.clone()), plain().msaa(4), scaled(2.0), scaled(3.0).msaa(4), {
        scaled(2.0).effect(unchanged)
    }]
}

fn on_layer(scene: &mut Scene, name: &str, rect: [f32; 4], z: f32, color: Color) -> Layers {
    let (layer, quad) = (scene.layer(name).unwrap(), add_quad(scene, rect, z, Material::unlit(color)));
    scene.edit(quad, |node| node.layers = Some(layer)).unwrap();
    layer
}

#[test]
fn samples_and_scales_keep_the_order_of_views_and_a_hosts_pixels() {
    let (mut scene, camera) = flat_scene();
    let host = on_layer(&mut scene, "host", [0.0, 0.0, 14.0, 24.0], 0.0, Color::WHITE);
    let mark = on_layer(&mut scene, "mark", [2.0, 2.0, 10.0, 4.0], 0.0, GREEN);
    let first = Viewport::new("first", camera, [2.0, 2.0, 14.0, 10.0]).layers(Layers::NONE).clear(RED);
    let second = Viewport::new("second", camera, [8.0, 6.0, 16.0, 12.0]).layers(mark);
    let third = Viewport::new("third", camera, [18.0, 9.0, 9.0, 9.0]).layers(Layers::NONE).clear(BLUE);
    let mut headless = reused(PANE);
    headless.background = None;
    for mix in 0..36 {
        headless.render(&mut scene, &[Viewport::full_screen("host", camera).layers(host).clear(Color::BLACK)]).unwrap();
        let views =
            [(&first, mix % 6), (&second, mix / 6), (&third, mix % 5)].map(|(view, way)| ways(view)[way].clone());
        assert_colors(&frame(&mut headless, &mut scene, &views), |x, y| match (x, y) {
            (18..27, 9..18) => BLUE,
            (10..20, 8..12) => GREEN,
            (2..16, 2..12) => RED,
            (0..14, _) => Color::WHITE,
            _ => Color::BLACK,
        });
    }
}

#[test]
fn a_resolution_scale_averages_down_and_interpolates_up() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 8.25, 4.0], 0.0, Material::unlit(Color::WHITE));
    let mut view = Viewport::full_screen("view", camera).clear(Color::BLACK);
    for (scale, around_edge) in [(4.0, [1.0, 0.25]), (0.5, [0.75, 0.25])] {
        view.resolution_scale = scale;
        assert_colors(&draw(&mut scene, std::slice::from_ref(&view), [16, 4]), |x, _| {
            Color::WHITE.scaled([1.0, around_edge[0], around_edge[1], 0.0][x.clamp(6, 9) as usize - 6])
        });
    }
}

#[test]
fn depth_is_kept_across_any_effects_samples_and_scales() {
    let (mut scene, camera) = flat_scene();
    let wall = on_layer(&mut scene, "wall", [8.0, 0.0, 8.0, 24.0], -5.0, RED);
    let gizmos = on_layer(&mut scene, "gizmos", [0.0, 2.0, 24.0, 4.0], -9.0, GREEN);
    on_layer(&mut scene, "gizmos", [0.0, 10.0, 24.0, 4.0], -1.0, BLUE);
    let world = Viewport::full_screen("world", camera).layers(wall).clear(Color::BLACK);
    let overlay = Viewport::new("gizmos", camera, [4.0, 2.0, 20.0, 20.0]).layers(gizmos).keep_depth();
    for (world, overlay) in ways(&world).iter().flat_map(|a| ways(&overlay).map(|b| (a.clone(), b))) {
        assert_colors(&draw(&mut scene, &[world, overlay], PANE), |x, y| match (x, y) {
            (4..24, 12..16) => BLUE,
            (8..16, _) => RED,
            (4..24, 4..8) => GREEN,
            _ => Color::BLACK,
        });
    }
}

#[test]
fn kept_depth_is_that_of_the_last_view_to_clear_it() {
    let (mut scene, camera) = flat_scene();
    let wall = on_layer(&mut scene, "wall", [0.0, 0.0, 32.0, 24.0], -5.0, RED);
    let behind = on_layer(&mut scene, "behind", [0.0, 0.0, 32.0, 12.0], -9.0, GREEN);
    let world = Viewport::full_screen("world", camera).layers(wall);
    let hole = Viewport::new("hole", camera, [8.0, 4.0, 12.0, 16.0]).layers(Layers::NONE);
    let last = Viewport::full_screen("last", camera).layers(behind).keep_depth();
    for (hole, last) in ways(&hole).iter().flat_map(|a| ways(&last).map(|b| (a.clone(), b))) {
        let image = draw(&mut scene, &[world.clone(), hole, last], PANE);
        assert_colors(&image, |x, y| if (8..20).contains(&x) && (4..12).contains(&y) { GREEN } else { RED });
    }
}

#[test]
fn opacity_and_round_corners_mix_a_view_with_what_is_beneath() {
    let (mut scene, camera) = flat_scene();
    let beneath = Viewport::full_screen("beneath", camera).clear(BLUE);
    let shapes = [(0.4, 0.0), (1.0, 6.0), (0.7, 10.0), (1.0, f32::INFINITY), (0.0, 0.0)];
    for (clear, (opacity, radius)) in [1.0, 0.5, 0.0].into_iter().flat_map(|alpha| shapes.map(|shape| (alpha, shape))) {
        let mut view = Viewport::new("inset", camera, [7.0, 2.0, 20.0, 20.0]).clear(RED.with_alpha(clear));
        (view.opacity, view.corner_radius) = (opacity, radius);
        let (image, radius) = (draw(&mut scene, &[beneath.clone(), view], PANE), radius.min(10.0));
        for (x, y) in (0..32).flat_map(|x| (0..24).map(move |y| (x, y))) {
            let from_center = (Vec2::new(x as f32, y as f32) + 0.5 - Vec2::new(17.0, 12.0)).abs();
            let from_core = (from_center - (10.0 - radius)).max(Vec2::ZERO).length();
            let inside = from_center.max_element() < 10.0;
            let share = if inside { opacity * (radius.max(0.5) + 0.5 - from_core).clamp(0.0, 1.0) } else { 0.0 };
            // A clear replaces what is beneath, so a translucent one leaves the picture translucent.
            let (red, blue) = (share * clear, 1.0 - share);
            let found = at(&image, x, y).map(|code| f32::from(code) / 255.0);
            let [found_red, found_blue] = [found[0], found[2]].map(|code| Color::decode_srgb(code) * found[3]);
            let errors = [found_red - red, found_blue - blue, found[3] - red - blue];
            assert!(
                errors.iter().all(|error| error.abs() < 0.012),
                "{errors:?} at ({x}, {y}): {clear} {opacity} {radius}"
            );
        }
    }
}

#[test]
fn opacity_fades_a_view_as_one_picture() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 2.0, 1.0], 0.0, Material::unlit(RED.scaled(7.0)));
    add_quad(&mut scene, [1.0, 0.0, 2.0, 1.0], 1.0, Material::unlit(GREEN.with_alpha(0.5)));
    let beneath = Viewport::full_screen("beneath", camera).layers(Layers::NONE).clear(BLUE);
    let mut faded = Viewport::full_screen("faded", camera);
    faded.opacity = 0.5;
    let expected = [[0.5, 0.0, 0.5], [0.25, 0.25, 0.5], [0.0, 0.25, 0.75], [0.0, 0.0, 1.0]];
    assert_colors(&draw(&mut scene, &[beneath, faded], [4, 1]), |x, _| expected[x as usize].into());
}

#[test]
fn an_effect_keeps_the_alpha_of_a_translucent_clear() {
    let (mut scene, camera) = flat_scene();
    let view = Viewport::full_screen("view", camera).clear([0.54, 0.54, 0.54, 0.5]).effect(super::NEUTRAL);
    assert_colors(&draw(&mut scene, &[view], [2, 2]), |_, _| Color::rgba(0.5, 0.5, 0.5, 0.5));
}
