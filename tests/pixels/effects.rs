//! Effects, MSAA, resolution scale, opacity and round corners: each stays within its own view.

mod formulas;
mod law;
mod memory;
mod mixes;

use manyview::{glam::Quat, *};

use crate::support::*;

pub(crate) const NEUTRAL: Effect = Effect::ToneMap { curve: ToneCurve::Neutral, exposure: 1.0 };
const BLOOM: Effect = Effect::Bloom { threshold: 1.0, intensity: 0.5 };
const BLUR: Effect = Effect::Blur { radius: 3.0 };
const VIGNETTE: Effect = Effect::Vignette { strength: 0.8 };
const OUTLINE: Effect = Effect::Outline { layers: Layers::ALL, color: GREEN, width: 2.0 };
const PANE: [u32; 2] = [32, 24];

fn every_effect() -> [Effect; 8] {
    let flip = Effect::custom("fn effect(pixel: vec2i) -> vec4f { return color_at(view_size() - 1 - pixel); }");
    [NEUTRAL, BLOOM, BLUR, VIGNETTE, OUTLINE, Effect::Fxaa, Effect::grade(0.3, 1.2, Color::WHITE), flip]
}

/// A slanted bar that is brighter than white and crosses both side edges of a [`pane`].
fn bar_scene() -> (Scene, NodeId) {
    let (mut scene, camera) = flat_scene();
    let bar = add_quad(&mut scene, [-9.0, 6.0, 50.0, 7.0], 0.0, Material::unlit([3.0, 0.6, 0.2]));
    scene.edit(bar, |node| node.transform.rotation = Quat::from_rotation_z(0.2)).unwrap();
    (scene, camera)
}

/// One of a row of equal views.
fn pane(place: usize, camera: NodeId) -> Viewport {
    Viewport::new(place, camera, PixelRect::new(32 * place as i32, 0, 32, 24)).clear([0.0, 0.1, 0.3])
}

/// Draws a row of panes, and checks each against the same view alone in a picture of its own size.
#[track_caller]
fn assert_panes_are_as_alone(scene: &mut Scene, views: &[Viewport]) -> Vec<Image> {
    let together = draw(scene, views, [32 * views.len() as u32, 24]);
    let alone = views.iter().map(|view| {
        let mut view = view.clone();
        view.x = 0.0;
        draw(scene, &[view], PANE)
    });
    let alone: Vec<_> = alone.collect();
    assert_pixels(&together, |x, y| at(&alone[x as usize / 32], x % 32, y));
    alone
}

#[test]
fn four_equal_hdr_panes_come_out_equal() {
    let (mut scene, camera) = bar_scene();
    let views = [0, 1, 2, 3].map(|place| pane(place, camera).effect(BLOOM).effect(NEUTRAL));
    let alone = assert_panes_are_as_alone(&mut scene, &views);
    assert!(alone.iter().all(|image| *image == alone[0]));
}

#[test]
fn an_effect_on_the_right_works_there_and_leaves_the_left_unchanged() {
    let (mut scene, camera) = bar_scene();
    for effect in every_effect() {
        let alone = assert_panes_are_as_alone(&mut scene, &[pane(0, camera), pane(1, camera).effect(effect.clone())]);
        assert_ne!(alone[0], alone[1], "{effect:?} does nothing");
    }
}

#[test]
fn nothing_bleeds_over_a_seam() {
    let (mut scene, camera) = bar_scene();
    for effect in every_effect() {
        let dark = pane(1, camera).layers(Layers::NONE).clear(Color::BLACK);
        let views = [pane(0, camera), dark, pane(2, camera)].map(|view| view.effect(effect.clone()));
        assert_pixels(&assert_panes_are_as_alone(&mut scene, &views)[1], |_, _| bytes(Color::BLACK));
    }
}

#[test]
fn an_overlay_with_an_effect_neither_erases_nor_changes_the_world() {
    let (mut scene, camera) = bar_scene();
    let hud = scene.layer("hud").unwrap();
    let badge = add_quad(&mut scene, [4.0, 4.0, 8.0, 8.0], 0.0, Material::unlit(GREEN));
    scene.edit(badge, |node| node.layers = Some(hud)).unwrap();
    let world = pane(0, camera).layers(Layers::DEFAULT).effect(NEUTRAL);
    let overlay = Viewport::full_screen("hud", camera).layers(hud).effect(Effect::grade(0.0, 1.0, Color::WHITE));
    let beneath = draw(&mut scene, std::slice::from_ref(&world), PANE);
    assert_pixels(&draw(&mut scene, &[world, overlay], PANE), |x, y| match (x, y) {
        (4..12, 4..12) => bytes(Color::WHITE.scaled(0.7152)),
        _ => at(&beneath, x, y),
    });
}

#[test]
fn sample_counts_mix_and_all_views_survive() {
    let (mut scene, camera) = bar_scene();
    let views = [(0, 1), (1, 4), (2, 4), (3, 4), (4, 1)].map(|(place, samples)| pane(place, camera).msaa(samples));
    let shades = assert_panes_are_as_alone(&mut scene, &views)
        .iter()
        .map(|image| image.pixels.iter().collect::<std::collections::HashSet<_>>().len())
        .collect::<Vec<_>>();
    // The bar covers from none to all of a pixel's samples.
    assert_eq!(shades, [2, 5, 5, 5, 2]);
}

#[test]
fn a_view_over_the_edge_is_cropped_with_its_effects_in_place() {
    let (mut scene, camera) = bar_scene();
    let variants = [(1, 1.0, 0.0), (4, 2.0, 9.0), (1, 0.5, 0.0)].into_iter().cycle();
    for (effect, (samples, scale, radius)) in every_effect().into_iter().zip(variants) {
        let mut view = pane(0, camera).effect(effect).msaa(samples);
        (view.resolution_scale, view.corner_radius) = (scale, radius);
        let whole = draw(&mut scene, std::slice::from_ref(&view), PANE);
        (view.x, view.y) = (-7.0, -3.0);
        assert_pixels(&draw(&mut scene, &[view], [22, 17]), |x, y| at(&whole, x + 7, y + 3));
    }
}

#[test]
fn a_view_larger_than_the_device_allows_keeps_its_effects_in_place() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [90_004.0, 0.0, 100.0, 100_000.0], 0.0, Material::unlit(Color::WHITE));
    let view = Viewport::new("huge", camera, [-90_000.0, -50_000.0, 100_000.0, 100_000.0]).clear(Color::BLACK);
    let lit = Color::WHITE.scaled(formulas::vignette(0.8, [0.9, 0.5]));
    let image = draw(&mut scene, &[view.effect(VIGNETTE)], [8, 8]);
    assert_colors(&image, |x, _| if x < 4 { Color::BLACK } else { lit });
}
