//! What the keys of a stage mean.

use std::collections::HashSet;

use manyview::{
    AlphaMode, Billboard, Camera, Color, Effect, Fog, Intrinsics, Layers, Light, Material, PixelRect, Portal,
    ScreenOrigin, ScreenUnits, Shadows, TargetFormat, Texture, ToneCurve, Viewport,
    derived::Worlds,
    glam::{DVec3, Vec3},
};
use manyview_cli::Stage;

use crate::common::{Folder, VIEW, material, named, parse};

fn to_world(stage: &Stage, name: &str, point: [f64; 3]) -> DVec3 {
    stage.scene.world_transform(named(&stage.scene, name).0).unwrap().transform_point3(point.into())
}

#[test]
fn defaults_are_the_librarys() {
    let mut stage = parse(&format!("[[node]]\nname = 'a'\nshape = 'box'\n{VIEW}"));
    let (eye, camera) = named(&stage.scene, "eye");
    assert_eq!(camera.camera.as_deref(), Some(&Camera::default()));
    assert_eq!(stage.views, [Viewport::full_screen("main", eye)]);
    assert_eq!(material(&stage.scene, "a"), &Material::default());
    assert_eq!(named(&stage.scene, "a").1.transform, Default::default());
    assert_eq!((stage.background, stage.warnings.len()), (Color::TRANSPARENT, 0));
    assert_eq!(stage.scene.settle().lights(Worlds::All).count(), 1);
    assert!(stage.scene.ambient().r > 0.0);
}

#[test]
fn rotation_is_about_the_parents_x_then_y_then_z() {
    let stage = parse("node = [{ name = 'a', rotation = [90, 90, 0] }, { name = 'b', rotation = [0, 90, 90] }]");
    // About X, +Y goes to +Z; about Y, +Z goes to +X; about Z, +X goes to +Y.
    assert!(to_world(&stage, "a", [0.0, 1.0, 0.0]).abs_diff_eq(DVec3::X, 1e-6));
    assert!(to_world(&stage, "b", [0.0, 0.0, 1.0]).abs_diff_eq(DVec3::Y, 1e-6));
}

#[test]
fn parents_are_nodes_or_cameras_declared_anywhere() {
    let stage = parse(
        "node = [{ name = 'gun', parent = 'eye', position = [0, 0, -1] }, { name = 'truck', position = [10, 0, 0] }]
        camera = [{ name = 'eye', parent = 'truck', position = [0, 2, 0], look_at = [5, 2, 0], layers = [] }]",
    );
    assert!(to_world(&stage, "gun", [0.0; 3]).abs_diff_eq(DVec3::new(11.0, 2.0, 0.0), 1e-6));
    let (_, eye) = named(&stage.scene, "eye");
    assert_eq!((eye.layers, eye.camera.as_ref().unwrap().layers), (None, Layers::NONE));
    assert_eq!(["gun", "truck"].map(|name| named(&stage.scene, name).1.object_id), [Some(1), Some(2)]);
}

#[test]
fn a_camera_may_share_its_parents_name() {
    let stage = parse(
        "node = [{ name = 'player', position = [1, 2, 3] }]
        camera = [{ name = 'player', parent = 'player' }]
        viewport = [{ id = 'main', camera = 'player' }]",
    );
    assert_eq!(stage.views[0].lens(&stage.scene, stage.size, 1.0).unwrap().eye, DVec3::new(1.0, 2.0, 3.0));
}

#[test]
fn every_kind_of_camera() {
    let stage = parse(
        "camera = [
            { name = 'a', fov_y = 90, near = 1, far = inf },
            { name = 'b', kind = 'orthographic', height = 8, near = -2 },
            { name = 'c', kind = 'screen' },
            { name = 'd', kind = 'screen', origin = 'top_left', units = 'logical' },
            { name = 'e', kind = 'calibrated', intrinsics = { fx = 5, fy = 6, cx = 7, cy = 8, size = [9, 10] } },
        ]",
    );
    let expected = [
        Camera::perspective(90f32.to_radians()).clipping(1.0, f32::INFINITY),
        Camera::orthographic(8.0).clipping(-2.0, 1000.0),
        Camera::screen(ScreenOrigin::BottomLeft, ScreenUnits::Physical),
        Camera::screen(ScreenOrigin::TopLeft, ScreenUnits::Logical),
        Camera::calibrated(Intrinsics { fx: 5.0, fy: 6.0, cx: 7.0, cy: 8.0, size: [9, 10] }),
    ];
    assert_eq!(["a", "b", "c", "d", "e"].map(|name| **named(&stage.scene, name).1.camera.as_ref().unwrap()), expected);
}

#[test]
fn lights_replace_the_default_ones_and_ambient_ones_add_up() {
    let mut stage = parse(
        "layers = ['roof']
        light = [
            { kind = 'ambient', color = [1, 0, 0], intensity = 0.5 },
            { kind = 'ambient', intensity = 0.25, shadows = false },
            { kind = 'sun', direction = [0, -2, 0], shadows = true, shadow_layers = ['roof'], cascade_distance = 50 },
            { kind = 'point', position = [1, 2, 3], intensity = 7, range = 9 },
            { kind = 'spot', position = [1, 0, 0], look_at = [4, 0, 0], inner_angle = 10, outer_angle = 20 },
        ]",
    );
    assert_eq!(stage.scene.ambient(), Color::rgb(0.75, 0.25, 0.25));
    let shadows = Shadows::default().cast_by(stage.scene.find_layer("roof").unwrap()).cascaded(50.0);
    let lights: Vec<_> = stage.scene.settle().lights(Worlds::All).collect();
    let expected = [
        Light::sun(Color::WHITE, 1.0).with_shadows(shadows),
        Light::point(Color::WHITE, 7.0, 9.0),
        Light::spot(Color::WHITE, 1.0, f32::INFINITY, 10f32.to_radians(), 20f32.to_radians()),
    ];
    assert_eq!(Vec::from_iter(lights.iter().map(|placed| placed.light)), expected);
    assert!(lights[0].direction.abs_diff_eq(Vec3::NEG_Y, 1e-6) && lights[2].direction.abs_diff_eq(Vec3::X, 1e-6));
    assert_eq!(lights[1].position, DVec3::new(1.0, 2.0, 3.0));
}

#[test]
fn every_key_of_a_viewport() {
    let folder = Folder::new();
    folder.write("invert.wgsl", "\u{feff}// source");
    folder.image("sky.png", &[[255; 4]]);
    let stage = folder.stage(&format!(
        "target = [{{ name = 'feed', size = [8, 4], format = 'float16' }}]
        node = [{{ name = 'room', world = true, layers = ['hud'] }}]
        light = [{{ kind = 'environment', image = 'sky.png', intensity = 2, turn = 180 }}]
        {VIEW}
        rect = [0, 0.5, 1, 0.5]\nnormalized = true\nclear_color = 'black'\nclear_depth = 'keep'
        depth_range = [0.25, 0.5]\nlayers = ['default', 'hud']\ntarget = 'feed'\nsamples = 4\nresolution_scale = 0.5
        opacity = 0.75\ncorner_radius = 3\nsky = true\nworld = 'room'\nportal_depth = 1
        fog = {{ color = [1, 1, 1], end = 9 }}
        effects = [
            {{ kind = 'grade', saturation = 0 }}, {{ kind = 'blur', radius = 3 }}, {{ kind = 'fxaa' }},
            {{ kind = 'tone_map', curve = 'agx', exposure = 2 }}, {{ kind = 'bloom', threshold = 2, intensity = 1 }},
            {{ kind = 'vignette', strength = 1 }}, {{ kind = 'outline', layers = ['hud'], color = 'black', width = 5 }},
            {{ kind = 'wgsl', file = 'invert.wgsl', params = [[1, 2, 3, 4]] }},
        ]"
    ));
    let (scene, hud) = (&stage.scene, stage.scene.find_layer("hud").unwrap());
    let feed = stage.views[0].render_target.unwrap();
    assert_eq!(scene.texture(feed), Some(&Texture::target([8, 4], TargetFormat::Float16)));
    assert_eq!(scene.environment().map(|all| (all.intensity, all.rotation)), Some((2.0, std::f32::consts::PI)));

    let view = Viewport::normalized("main", named(scene, "eye").0, [0.0, 0.5, 1.0, 0.5]).clear(Color::BLACK);
    let mut view = view.keep_depth().depth_range(0.25, 0.5).layers(Layers::DEFAULT | hud).target(feed).msaa(4);
    (view.resolution_scale, view.opacity, view.corner_radius, view.portal_depth) = (0.5, 0.75, 3.0, 1);
    (view.sky, view.world, view.fog) = (true, Some(named(scene, "room").0), Some(Fog::new(Color::WHITE, 0.0, 9.0)));
    view.post_processing = vec![
        Effect::grade(0.0, 1.0, Color::WHITE),
        Effect::Blur { radius: 3.0 },
        Effect::Fxaa,
        Effect::ToneMap { curve: ToneCurve::AgX, exposure: 2.0 },
        Effect::Bloom { threshold: 2.0, intensity: 1.0 },
        Effect::Vignette { strength: 1.0 },
        Effect::Outline { layers: hud, color: Color::BLACK, width: 5.0 },
        Effect::Custom { wgsl: "// source".into(), params: [[1.0, 2.0, 3.0, 4.0], [0.0; 4], [0.0; 4], [0.0; 4]] },
    ];
    assert_eq!(stage.views, [view]);
}

#[test]
fn a_rect_is_in_pixels_and_an_absent_one_is_the_whole_target() {
    let pixels = |keys| parse(&format!("{VIEW}{keys}")).views[0].pixel_rect([30, 20]);
    assert_eq!(pixels("rect = [1, 2, 3, 4]"), PixelRect::new(1, 2, 3, 4));
    assert_eq!(pixels("normalized = false"), PixelRect::new(0, 0, 30, 20));
}

#[test]
fn the_keys_of_a_nodes_look() {
    let stage = parse(
        "node = [
            { name = 'a', shape = 'torus', color = [1, 0, 0, 0.5], metallic = 1, roughness = 0, emissive = [2, 0, 0] },
            { name = 'b', shape = 'box', unlit = true, double_sided = true, depth_test = false },
            { name = 'c', shape = 'quad', alpha_mode = 'mask', alpha_cutoff = 0.25, billboard = 'upright' },
            { name = 'd', shape = 'quad', mirror = true, draw_order = -3, casts_shadows = false, visible = false },
            { name = 'e', shape = 'quad', portal = 'a' },
        ]",
    );
    let expected = [
        Material::lit([1.0, 0.0, 0.0, 0.5]).finish(1.0, 0.0).glowing([2.0, 0.0, 0.0]).alpha(AlphaMode::Blend),
        Material::unlit(Color::WHITE).two_sided().without_depth_test(),
        Material::default().alpha(AlphaMode::Mask(0.25)),
        Material::unlit(Color::WHITE),
    ];
    assert_eq!(["a", "b", "c", "d"].map(|name| material(&stage.scene, name).clone()), expected);
    let [(a, _), (_, c), (_, d), (_, e)] = ["a", "c", "d", "e"].map(|name| named(&stage.scene, name));
    assert_eq!(
        (c.billboard, d.portal, e.portal),
        (Some(Billboard::Upright), Some(Portal::Mirror), Some(Portal::To(a)))
    );
    assert_eq!((d.draw_order, d.casts_shadows, d.visible), (Some(-3), Some(false), false));
}

#[test]
fn only_a_translucent_image_blends_by_default() {
    let folder = Folder::new();
    folder.image("glass.png", &[[255; 4], [255, 255, 255, 254]]);
    folder.image("brick.png", &[[255; 4]]);
    let stage = folder.stage(
        "target = [{ name = 'feed', size = [4, 4] }]
        node = [
            { name = 'a', shape = 'quad', texture = 'glass.png' },
            { name = 'b', shape = 'quad', texture = 'glass.png', alpha_mode = 'opaque' },
            { name = 'c', shape = 'quad', texture = 'brick.png' },
            { name = 'd', shape = 'quad', texture = 'feed' },
        ]",
    );
    assert_eq!(["a", "b", "c", "d"].map(|name| material(&stage.scene, name).is_blended()), [true, false, false, false]);
    assert!(!material(&stage.scene, "d").unlit);
}

#[test]
fn equal_things_are_shared_however_they_are_spelt() {
    let folder = Folder::new();
    folder.image("é b.png", &[[255; 4]]);
    folder.model("models/box.gltf", |_| ());
    let stage = folder.stage(
        r"node = [
            { shape = 'box', texture = 'é b.png', color = [1.0, 0, 0] },
            { shape = 'box', texture = 'models/../é b.png', color = [1, -0.0, 0, 1] },
            { model = 'models/box.gltf' },
            { model = '.\models\box.gltf' },
        ]",
    );
    let drawn = Vec::from_iter(stage.scene.nodes().filter_map(|(_, node)| node.mesh.zip(node.material)));
    assert_eq!((drawn.len(), HashSet::<_>::from_iter(drawn).len()), (4, 2));
}

#[test]
fn a_model_is_posed_and_restyled_for_its_table_alone() {
    let folder = Folder::new();
    folder.model("box.gltf", |_| ());
    let mut stage = folder.stage(
        "node = [
            { name = 'a', model = 'box.gltf' },
            { name = 'b', model = 'box.gltf', animation = 'rise', time = 0.5, color = [1, 0, 0, 0.5] },
            { name = 'c', model = 'box.gltf', animation = 0, time = 9 },
        ]",
    );
    let roots = ["a", "b", "c"].map(|name| named(&stage.scene, name).0);
    assert_eq!(roots.map(|root| stage.scene.bounds(root).unwrap().center().y), [0.0, 1.0, 4.0]);
    let looks = roots.map(|root| {
        let part = stage.scene.subtree(root).find_map(|node| stage.scene.node(node)?.material).unwrap();
        stage.scene.material(part).map(|look| (look.base_color.g, look.is_blended(), look.roughness)).unwrap()
    });
    assert_eq!(looks, [(1.0, false, 0.75), (0.0, true, 0.75), (1.0, false, 0.75)]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let stage = Folder::new().stage(&format!("\u{feff}version = 1\nsize = [3, 2.0]{VIEW}").replace('\n', "\r\n"));
    assert_eq!((stage.size, stage.views.len()), ([3, 2], 1));
}

#[test]
fn a_chain_of_100_000_loads_in_any_order() {
    const DEPTH: usize = 100_000;
    let mut links = Vec::from_iter((0..DEPTH).map(|link| {
        let parent = if link == 0 { String::new() } else { format!("parent = '{}'\n", link - 1) };
        format!("[[node]]\nname = '{link}'\nposition = [1, 0, 0]\n{parent}")
    }));
    fastrand::Rng::with_seed(1).shuffle(&mut links);
    assert_eq!(to_world(&parse(&links.concat()), &(DEPTH - 1).to_string(), [0.0; 3]).x, DEPTH as f64);
}

#[test]
fn the_sample_and_the_manuals_example_read_without_warnings() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manual = std::fs::read_to_string(root.join("docs/stages.md")).unwrap();
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    for stage in [parse(example), Stage::read(root.join("assets/split_screen.toml")).unwrap()] {
        assert_eq!(stage.warnings, [""; 0]);
    }
}
