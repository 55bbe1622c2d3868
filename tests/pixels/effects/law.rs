//! With any mix of options, views drawn in one call give the bytes that they give in a call each.

use fastrand::Rng;
use manyview::{glam::Vec3, *};

use super::{BLOOM, NEUTRAL, OUTLINE};
use crate::support::*;

/// Wide enough for views to lie far apart.
const SIZE: [u32; 2] = [600, 48];

fn room(rng: &mut Rng) -> (Scene, Vec<NodeId>) {
    let mut scene = Scene::new();
    scene.add_default_lights();
    let mirror = shape(&mut scene, Mesh::quad(), Material::unlit([0.9; 3])).as_portal(Portal::Mirror);
    scene.add(mirror.at([0.0, 0.0, -2.5]).scaled([5.0; 3])).unwrap();
    let mut point = |reach: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach;
    let materials = [Material::lit(RED), Material::lit([1.0, 4.0, 9.0]), Material::lit(GREEN.with_alpha(0.5))];
    for material in materials.into_iter().cycle().take(9) {
        let cube = shape(&mut scene, Mesh::cube(), material);
        scene.add(cube.at(point(2.0)).facing(point(1.0))).unwrap();
    }
    let cameras = [Camera::default(), Camera::default(), Camera::orthographic(5.0)]
        .map(|camera| scene.add(Node::camera(camera).at(point(2.0) + Vec3::Z * 5.0).looking_at(Vec3::ZERO)).unwrap());
    (scene, cameras.into())
}

/// The chains have few shapes and any settings, so views often share their scratch with others that look different.
fn chain(rng: &mut Rng, kind: usize) -> Vec<Effect> {
    let tone_map = Effect::ToneMap { curve: ToneCurve::Neutral, exposure: 2.0 * rng.f32() };
    let by_depth = "fn effect(p: vec2i) -> vec4f { return color_at(p + 3) * saturate(param(0).x * depth_at(p)); }";
    match kind {
        0 => vec![],
        1 => vec![tone_map],
        2 => vec![BLOOM, Effect::Blur { radius: 4.0 * rng.f32() }, tone_map],
        3 => vec![OUTLINE, Effect::Fxaa, Effect::Blur { radius: 0.0 }, NEUTRAL],
        _ => vec![Effect::Custom { wgsl: by_depth.into(), params: [[rng.f32() / 4.0; 4]; 4] }],
    }
}

fn any_view(rng: &mut Rng, id: usize, cameras: &[NodeId], kinds: [usize; 2]) -> Viewport {
    let (x, width) = match rng.u8(..8) {
        0 => (rng.i32(-40..400), rng.u32(250..300)),
        1 | 2 => (rng.i32(470..580), rng.u32(1..60)),
        _ => (rng.i32(-20..90), rng.u32(1..60)),
    };
    let rect = PixelRect::new(x, rng.i32(-12..36), width, rng.u32(1..40));
    let mut view = Viewport::new(id, cameras[rng.usize(..cameras.len())], rect);
    let alpha = rng.choice([None, Some(1.0), Some(1.0), Some(0.4)]).unwrap();
    view.clear_color = alpha.map(|alpha| Color::rgba(rng.f32(), rng.f32(), rng.f32(), alpha));
    let kind = rng.choice(kinds).unwrap();
    view.post_processing = chain(rng, kind);
    view.samples = rng.choice([1, 1, 4]).unwrap();
    view.resolution_scale = rng.choice([1.0, 1.0, 1.0, 0.6, 1.7]).unwrap();
    (view.opacity, view.corner_radius) = rng.choice([(1.0, 0.0), (1.0, 0.0), (0.6, 0.0), (1.0, 7.5)]).unwrap();
    view.clear_depth = rng.choice([1.0, 1.0, 1.0, 0.98]);
    view.portal_depth = rng.u32(..2);
    view
}

#[test]
fn each_view_is_as_it_would_be_alone() {
    let mut headless = reused(SIZE);
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let ((mut scene, cameras), kinds) = (room(rng), [rng.usize(..5), rng.usize(..5)]);
        let views: Vec<_> = (0..10).map(|id| any_view(rng, id, &cameras, kinds)).collect();
        headless.background = Some(Color::rgba(0.2, 0.3, 0.1, 0.8));
        let together = frame(&mut headless, &mut scene, &views);
        headless.render(&mut scene, &[]).unwrap();
        headless.background = None;
        for view in views.chunks(1) {
            headless.render(&mut scene, view).unwrap();
        }
        println!("seed {seed}");
        assert_same(&together, &headless.read().unwrap());
    }
}
