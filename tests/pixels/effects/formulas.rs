//! Each effect against its formula.

use manyview::{
    glam::{Quat, Vec2, Vec3},
    *,
};

use super::{NEUTRAL, PANE, VIGNETTE};
use crate::support::*;

const LIGHTS: [[f32; 3]; 8] = [
    [0.0; 3],
    [0.03, 0.05, 0.02],
    [0.18; 3],
    [0.5, 0.25, 0.125],
    [1.0; 3],
    [4.0, 1.0, 0.25],
    [0.0, 0.0, 9.0],
    [200.0; 3],
];

fn color(light: Vec3) -> Color {
    light.to_array().into()
}

/// Draws a column for each of the [`LIGHTS`], and compares it with `formula` of the light and its place in the view.
#[track_caller]
fn assert_chain(chain: &[Effect], formula: impl Fn(Vec3, [f32; 2]) -> Vec3) {
    let (mut scene, camera) = flat_scene();
    for (x, light) in LIGHTS.into_iter().enumerate() {
        add_quad(&mut scene, [x as f32, 0.0, 1.0, 6.0], 0.0, Material::unlit(light));
    }
    let mut view = Viewport::full_screen("view", camera).clear(Color::BLACK);
    view.post_processing = chain.to_vec();
    assert_colors(&draw(&mut scene, &[view], [8, 6]), |x, y| {
        color(formula(LIGHTS[x as usize].into(), [(x as f32 + 0.5) / 8.0, (y as f32 + 0.5) / 6.0]))
    });
}

/// Khronos PBR Neutral, with the constants of its specification.
fn neutral(light: Vec3) -> Vec3 {
    let (fresnel, desaturation) = (0.04, 0.15);
    let (start, least) = (0.8 - fresnel, light.min_element());
    let lowered = light - if least <= 2.0 * fresnel { least - least * least / (4.0 * fresnel) } else { fresnel };
    let peak = lowered.max_element();
    if peak <= start {
        return lowered;
    }
    let new_peak = 1.0 - (1.0 - start).powi(2) / (peak + 1.0 - 2.0 * start);
    Vec3::splat(new_peak).lerp(lowered * new_peak / peak, 1.0 / (desaturation * (peak - new_peak) + 1.0))
}

fn graded(light: Vec3, saturation: f32, contrast: f32, tint: Vec3) -> Vec3 {
    let grey = Vec3::splat(light.dot(Vec3::new(0.2126, 0.7152, 0.0722)));
    (grey.lerp(light, saturation).max(Vec3::ZERO) / 0.18).powf(contrast) * 0.18 * tint
}

pub(super) fn vignette(strength: f32, place: [f32; 2]) -> f32 {
    let out = (((Vec2::from(place) - 0.5).length() - 0.25) / (0.5f32.sqrt() - 0.25)).clamp(0.0, 1.0);
    1.0 - strength * out * out * (3.0 - 2.0 * out)
}

#[test]
fn neutral_tone_mapping_follows_its_specification() {
    for exposure in [0.0, 0.25, 1.0, 3.0] {
        assert_chain(&[Effect::ToneMap { curve: ToneCurve::Neutral, exposure }], |light, _| neutral(light * exposure));
    }
}

#[test]
fn any_exposure_ends_in_white() {
    for curve in [ToneCurve::Neutral, ToneCurve::AgX] {
        let (mut scene, camera) = flat_scene();
        add_quad(&mut scene, [0.0, 0.0, 2.0, 2.0], 0.0, Material::unlit([9.0, 5.0, 2.0]));
        let view = Viewport::full_screen("view", camera).clear(Color::BLACK);
        let image = draw(&mut scene, &[view.effect(Effect::ToneMap { curve, exposure: f32::MAX })], [2, 2]);
        assert_near(at(&image, 0, 0), [255; 4], 1);
    }
}

#[test]
fn agx_keeps_greys_grey_and_fades_bright_colours_to_white() {
    let (mut scene, camera) = flat_scene();
    for stop in 0..16 {
        let light = 0.18 * 2f32.powi(stop - 9);
        add_quad(&mut scene, [stop as f32, 0.0, 1.0, 1.0], 0.0, Material::unlit([light; 3]));
        add_quad(&mut scene, [stop as f32, 1.0, 1.0, 1.0], 0.0, Material::unlit(RED.scaled(16.0 * light)));
    }
    let view = Viewport::full_screen("view", camera).clear(Color::BLACK).effect(Effect::tone_map(ToneCurve::AgX));
    let image = draw(&mut scene, &[view], [16, 2]);
    let [greys, reds] = [0, 1].map(|y| (0..16).map(|x| at(&image, x, y)).collect::<Vec<_>>());
    greys.iter().for_each(|&grey| assert_near(grey, [grey[1], grey[1], grey[1], 255], 1));
    assert!(greys[2..].is_sorted_by(|a, b| a[1] < b[1]), "{greys:?}");
    // The curve spans 10 stops below middle grey and 6.5 above, and puts middle grey at half of the display's range.
    assert_near(greys[9], [128, 128, 128, 255], 2);
    assert!(greys[0][1] < 3 && (245..255).contains(&greys[15][1]), "{greys:?}");
    assert!(reds[5][0] > 2 * reds[5][1] && reds[15][1] > 240, "{reds:?}");
}

#[test]
fn a_grade_follows_its_formula() {
    for (saturation, contrast, tint) in [(1.0, 1.0, [1.0; 3]), (0.0, 1.0, [1.0; 3]), (1.5, 1.4, [0.9, 0.5, 0.2])] {
        let effect = Effect::grade(saturation, contrast, tint.into());
        assert_chain(&[effect], |light, _| graded(light, saturation, contrast, tint.into()));
    }
}

#[test]
fn a_vignette_follows_its_formula() {
    assert_chain(&[VIGNETTE], |light, place| light * vignette(0.8, place));
}

#[test]
fn effects_apply_once_each_and_in_order() {
    let half = Effect::grade(1.0, 1.0, Color::WHITE.scaled(0.5));
    assert_chain(&[half.clone(), NEUTRAL], |light, _| neutral(light / 2.0));
    assert_chain(&[NEUTRAL, half.clone()], |light, _| neutral(light) / 2.0);
    assert_chain(&vec![half; 8], |light, _| light / 256.0);
}

#[test]
fn per_pixel_effects_in_a_row_share_a_pass() {
    let (mut scene, camera) = flat_scene();
    let mut passes = |chain: &[Effect]| {
        let mut view = Viewport::full_screen("view", camera).clear(Color::BLACK);
        view.post_processing = chain.to_vec();
        reused(PANE).render(&mut scene, &[view]).unwrap().render_passes
    };
    let row = [NEUTRAL, Effect::grade(0.5, 1.0, Color::WHITE), VIGNETTE];
    assert_eq!([passes(&[]), passes(&row[..1]), passes(&row)], [1, 2, 2]);
    // A blur adds its pass across; the one down, and all that follows it, is the composite.
    assert_eq!(passes(&[&[super::BLUR], &row[..]].concat()), 3);
    assert_chain(&row, |light, place| graded(neutral(light), 0.5, 1.0, Vec3::ONE) * vignette(0.8, place));
}

#[test]
fn a_blur_is_gaussian_in_linear_light_and_leaves_no_fringe() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 16.0, 12.0], 0.0, Material::unlit(RED));
    let weight = |offset: i32| (-0.5 * (offset as f32 / (5.0 / 2.5)).powi(2)).exp();
    let share = |pixel: u32, edge: i32| {
        (-5..=5).filter(|offset| pixel as i32 + offset < edge).map(weight).sum::<f32>()
            / (-5..=5).map(weight).sum::<f32>()
    };
    let beneath = Viewport::full_screen("beneath", camera).layers(Layers::NONE).clear(BLUE);
    let blurred = Viewport::full_screen("blurred", camera).effect(Effect::Blur { radius: 5.0 });
    for views in [vec![blurred.clone().clear(BLUE)], vec![beneath, blurred]] {
        assert_colors(&draw(&mut scene, &views, PANE), |x, y| {
            color(Vec3::Z.lerp(Vec3::X, share(x, 16) * share(y, 12)))
        });
    }
}

#[test]
fn lengths_are_in_pixels_of_the_target_at_any_scale() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 16.0, 24.0], 0.0, Material::unlit(RED));
    let mut view = Viewport::full_screen("view", camera).clear(BLUE);
    view.resolution_scale = 2.0;
    let line = Effect::Outline { layers: Layers::ALL, color: GREEN, width: 3.0 };
    let outlined = draw(&mut scene, &[view.clone().effect(line)], PANE);
    assert_colors(&outlined, |x, _| [RED, GREEN, BLUE][usize::from(x >= 16) + usize::from(x >= 19)]);
    let blurred = draw(&mut scene, &[view.effect(Effect::Blur { radius: 5.0 })], PANE);
    assert_eq!((0..32).filter(|&x| ![bytes(RED), bytes(BLUE)].contains(&at(&blurred, x, 9))).count(), 10);
}

#[test]
fn bloom_spreads_the_light_above_its_threshold_evenly() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [28.0, 28.0, 8.0, 8.0], 0.0, Material::unlit([5.0, 0.0, 0.0]));
    add_quad(&mut scene, [4.0, 4.0, 8.0, 8.0], 0.0, Material::unlit([0.0, 0.9, 0.0]));
    let target = scene.add_texture(Texture::target([64, 64], TargetFormat::Float16)).unwrap();
    let view = Viewport::full_screen("view", camera).target(target).clear(Color::BLACK).effect(super::BLOOM);
    let mut headless = reused([0, 0]);
    headless.render(&mut scene, &[view]).unwrap();
    let texture = headless.renderer().target_view(&mut scene, target).unwrap();
    let image = Image::read_linear(&gpu().device, &gpu().queue, texture.texture()).unwrap();

    let [red, green] = [0, 1].map(|channel| image.pixels.iter().map(|pixel| pixel[channel]).sum::<f32>() / 64.0);
    assert!((red - (5.0 + 0.5 * (5.0 - 1.0))).abs() < 0.02 && (green - 0.9).abs() < 0.001, "{red} {green}");
    let glow: Vec<_> = (36..52).map(|x| at(&image, x, 32)[0]).collect();
    assert!(glow.is_sorted_by(|a, b| a > b) && glow[15] > 0.0, "{glow:?}");
    for (x, glow) in (36..52).zip(glow) {
        let around = [at(&image, 63 - x, 32), at(&image, 32, x), at(&image, 32, 63 - x)];
        assert!(around.iter().all(|other| (other[0] / glow - 1.0).abs() < 0.01), "{glow} {around:?}");
    }
}

#[test]
fn light_in_the_last_row_or_column_of_an_odd_size_blooms_too() {
    for rect in [[32.0, 0.0, 1.0, 25.0], [0.0, 0.0, 33.0, 1.0]] {
        let (mut scene, camera) = flat_scene();
        add_quad(&mut scene, rect, 0.0, Material::unlit([9.0; 3]));
        let view = Viewport::full_screen("view", camera).clear(Color::BLACK).effect(super::BLOOM);
        assert!(at(&draw(&mut scene, &[view], [33, 25]), 30, 2)[0] > 60, "{rect:?}");
    }
}

#[test]
fn fxaa_brings_a_slanted_edge_nearer_to_its_true_coverage() {
    for slope in [0.15f32, -0.3, 4.0] {
        let (mut scene, camera) = flat_scene();
        let turn = Quat::from_rotation_z(slope.atan());
        let half_plane = shape(&mut scene, Mesh::quad(), Material::unlit(Color::WHITE)).scaled([200.0; 3]);
        let center = Vec3::new(16.0, 12.1, 0.0);
        scene.add(half_plane.rotated(turn).at(center - turn * Vec3::Y * 100.0)).unwrap();
        let depth_inside = |x: f32, y: f32| (center - Vec3::new(x, y, 0.0)).dot(turn * Vec3::Y);
        let view = Viewport::full_screen("view", camera).clear(Color::BLACK);
        let [jagged, smooth] = [view.clone(), view.effect(Effect::Fxaa)].map(|view| {
            let image = draw(&mut scene, &[view], PANE);
            // Steps that leave the picture have no known length, so its border is left out.
            let errors = (7..25).flat_map(|x| (4..20).map(move |y| (x, y))).map(|(x, y)| {
                let coverage = (depth_inside(x as f32 + 0.5, y as f32 + 0.5) + 0.5).clamp(0.0, 1.0);
                (Color::decode_srgb(f32::from(at(&image, x, y)[0]) / 255.0) - coverage).powi(2)
            });
            errors.sum::<f32>()
        });
        assert!(smooth < jagged / 4.0, "slope {slope}: the squared error goes from {jagged} to {smooth}");
    }
}

#[test]
fn an_outline_surrounds_its_layers_even_where_they_are_hidden() {
    let (mut scene, camera) = flat_scene();
    let chosen = scene.layer("chosen").unwrap();
    let square = add_quad(&mut scene, [8.0, 8.0, 8.0, 8.0], 0.0, Material::unlit(RED));
    scene.edit(square, |node| node.layers = Some(chosen)).unwrap();
    add_quad(&mut scene, [12.0, 2.0, 12.0, 20.0], 1.0, Material::unlit(BLUE));
    let view = Viewport::full_screen("view", camera).clear(Color::BLACK);
    let view = view.effect(Effect::Outline { layers: chosen, color: GREEN.with_alpha(0.5), width: 3.0 });
    assert_colors(&draw(&mut scene, &[view], PANE), |x, y| {
        let beneath = match (x, y) {
            (12..24, 2..22) => Vec3::Z,
            (8..16, 8..16) => Vec3::X,
            _ => Vec3::ZERO,
        };
        let away = Vec2::from([x, y].map(|at| at.abs_diff(at.clamp(8, 15)) as f32)).length();
        color(beneath.lerp(Vec3::Y, if away == 0.0 { 0.0 } else { 0.5 * (4.0 - away).clamp(0.0, 1.0) }))
    });
}

#[test]
fn a_users_pass_reads_its_own_views_colour_depth_size_and_parameters() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 8.0, 12.0], -6.0, Material::unlit([4.0, 0.0, 0.0]));
    let wgsl = "fn effect(pixel: vec2i) -> vec4f {
        let down = (f32(pixel.y) + 0.5) / f32(view_size().y);
        return vec4(color_at(pixel - vec2(2, 0)).r * param(3).x, min(depth_at(pixel) / 10.0, 1.0), down, 1.0);
    }";
    let params = [[0.0; 4], [0.0; 4], [0.0; 4], [0.125; 4]];
    let view = Viewport::new("view", camera, [5.0, 3.0, 16.0, 16.0]).clear(Color::BLACK);
    for samples in [1, 4] {
        let view = view.clone().msaa(samples).effect(Effect::Custom { wgsl: wgsl.into(), params });
        assert_colors(&draw(&mut scene, &[view], PANE), |x, y| match (x.wrapping_sub(5), y.wrapping_sub(3)) {
            (x @ 0..16, y @ 0..16) => Color::rgb(
                if x < 10 && y < 12 { 0.5 } else { 0.0 },
                if x < 8 && y < 12 { 0.6 } else { 1.0 },
                (15.5 - y as f32) / 16.0,
            ),
            _ => Color::TRANSPARENT,
        });
    }
}

#[test]
fn a_fault_in_a_users_pass_names_its_line_and_leaves_the_picture() {
    let (mut scene, camera) = flat_scene();
    let (mut headless, view) = (reused([2, 2]), Viewport::full_screen("view", camera));
    headless.render(&mut scene, &[view.clone().clear(RED)]).unwrap();
    for (wgsl, line, cause) in [
        ("fn effect(pixel: vec2i) -> vec4f {\n\n  return colour_at(pixel);\n}", Some(3), "colour_at"),
        ("fn other() {}", None, "fn effect(pixel: vec2i) -> vec4f"),
    ] {
        let checked = headless.renderer().check_effect(&Effect::custom(wgsl));
        let drawn = headless.render(&mut scene, &[view.clone().clear(BLUE).effect(Effect::custom(wgsl))]).map(drop);
        for result in [checked, drawn] {
            let Err(RenderError::Shader(error)) = result else { panic!("{result:?}") };
            assert!(error.line == line && error.message.contains(cause), "{error}");
        }
        assert_colors(&headless.read().unwrap(), |_, _| RED);
    }
    assert_colors(&frame(&mut headless, &mut scene, &[view.clear(GREEN)]), |_, _| GREEN);
}
