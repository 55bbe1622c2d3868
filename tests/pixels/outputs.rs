//! Depth, ids and normals.

mod batches;

use manyview::{
    glam::{DVec3, Quat, Vec3},
    *,
};

use crate::support::*;

/// Adds a quad, as [`add_quad`] does, that has an id.
fn add_marked(scene: &mut Scene, id: u32, rect: [f32; 4], z: f32, material: Material) -> NodeId {
    let quad = add_quad(scene, rect, z, material);
    scene.edit(quad, |node| node.object_id = Some(id)).unwrap();
    quad
}

/// The pixels of each output but colour.
fn measures(headless: &mut Headless) -> (Vec<f32>, Vec<u32>, Vec<[f32; 3]>) {
    (
        headless.read_depth().unwrap().pixels,
        headless.read_ids().unwrap().pixels,
        headless.read_normals().unwrap().pixels,
    )
}

#[test]
fn outputs_hold_the_nearest_opaque_surface_and_follow_rectangles_layers_and_clears() {
    let (mut scene, camera) = flat_scene();
    let hud = scene.layer("hud").unwrap();
    add_marked(&mut scene, u32::MAX, [0.0, 0.0, 6.0, 1.0], -7.0, Material::unlit(RED));
    add_marked(&mut scene, 9, [1.0, 0.0, 2.0, 1.0], -1.0, Material::unlit(BLUE.with_alpha(0.5)));
    let (model, part) = (
        scene.add(Node::group().with_id(2)).unwrap(),
        add_quad(&mut scene, [2.0, 0.0, 1.0, 1.0], -3.0, Material::default()),
    );
    scene.set_parent(part, Some(model)).unwrap();
    let icon = add_marked(&mut scene, 3, [0.0, 0.0, 1.0, 1.0], -20.0, Material::unlit(GREEN));
    scene.edit(icon, |node| node.layers = Some(hud)).unwrap();
    let views = [
        Viewport::new("main", camera, [0.0, 0.0, 7.0, 1.0]).layers(Layers::DEFAULT).clear(BLUE),
        Viewport::new("hud", camera, [3.0, 0.0, 2.0, 1.0]).layers(hud),
        Viewport::new("inset", camera, [5.0, 0.0, 1.0, 1.0]).layers(Layers::NONE).clear(BLUE),
    ];
    let ids = vec![u32::MAX, u32::MAX, 2, 3, u32::MAX, 0, 0, 0];
    let depths = [vec![7.0, 7.0, 3.0, 20.0, 7.0], vec![f32::INFINITY; 3]].concat();
    let expected = (depths, ids, [vec![[0.0, 0.0, 1.0]; 5], vec![[0.0; 3]; 3]].concat());

    for outputs in [Outputs::all(), Outputs::all() - Outputs::COLOR] {
        let mut headless = Headless::on(gpu(), [8, 1], outputs).unwrap();
        assert_eq!(headless.render(&mut scene, &views).unwrap().render_passes, 1);
        assert_eq!(measures(&mut headless), expected, "{outputs:?}");
        if outputs.contains(Outputs::COLOR) {
            assert_same(&headless.read().unwrap(), &draw(&mut scene, &views, [8, 1]));
        }
        headless.render(&mut scene, &views.clone().map(|view| view.msaa(4))).unwrap();
        assert_eq!(measures(&mut headless), expected, "{outputs:?} with MSAA");
    }
}

#[test]
fn any_choice_of_outputs_forgets_the_last_frame() {
    let (mut scene, camera) = flat_scene();
    add_marked(&mut scene, 5, [0.0, 0.0, 1.0, 1.0], -4.0, Material::unlit(RED));
    for outputs in (2..16).filter_map(Outputs::from_bits) {
        let mut headless = Headless::on(gpu(), [2, 1], outputs).unwrap();
        for x in [0.0, 1.0] {
            headless.render(&mut scene, &[Viewport::new("view", camera, [x, 0.0, 1.0, 1.0])]).unwrap();
        }
        fn check<P: PartialEq + std::fmt::Debug>(
            read: Result<Image<P>, RenderError>,
            is_asked: bool,
            expected: [P; 2],
        ) {
            assert_eq!(read.ok().map(|image| image.pixels), is_asked.then(|| expected.into()));
        }
        check(headless.read(), outputs.contains(Outputs::COLOR), [[0; 4], bytes(RED)]);
        check(headless.read_depth(), outputs.contains(Outputs::DEPTH), [f32::INFINITY, 4.0]);
        check(headless.read_ids(), outputs.contains(Outputs::IDS), [0, 5]);
        check(headless.read_normals(), outputs.contains(Outputs::NORMALS), [[0.0; 3], [0.0, 0.0, 1.0]]);
    }
}

#[test]
fn outputs_are_never_averaged() {
    let ((mut scene, camera), mut headless) = (flat_scene(), Headless::on(gpu(), [16, 16], Outputs::all()).unwrap());
    add_marked(&mut scene, 100, [0.0, 0.0, 16.0, 11.3], -8.0, Material::unlit(RED));
    let turned = add_marked(&mut scene, 200, [4.0, 4.0, 9.0, 9.0], -2.0, Material::unlit(GREEN));
    scene.edit(turned, |node| node.transform.rotation = Quat::from_rotation_z(0.4)).unwrap();
    let plain = Viewport::full_screen("view", camera).clear(BLUE);
    let jagged = frame(&mut headless, &mut scene, std::slice::from_ref(&plain));
    let expected = measures(&mut headless);
    assert!([0, 100, 200].iter().all(|id| expected.1.contains(id)));

    let mut scaled = plain.clone();
    scaled.resolution_scale = 0.5;
    for view in [plain.clone().msaa(4), plain.effect(Effect::Blur { radius: 3.0 }), scaled] {
        assert_ne!(frame(&mut headless, &mut scene, &[view]), jagged);
        assert_eq!(measures(&mut headless), expected);
    }
}

#[test]
fn each_output_works_alone_and_depth_alone_shades_nothing() {
    let (mut scene, camera) = flat_scene();
    scene.add(Node::light(Light::sun(Color::WHITE, 1.0).with_shadows(Shadows::default()))).unwrap();
    let texture = scene.add_texture(Texture::rgba8([256, 256], vec![255; 1 << 18])).unwrap();
    add_marked(&mut scene, 5, [0.0, 0.0, 1.0, 1.0], -4.0, Material::default().textured(texture));
    let mut alone = |output| {
        let mut headless = Headless::on(gpu(), [2, 1], output).unwrap();
        headless.background = None;
        let stats = headless.render(&mut scene, &[Viewport::full_screen("view", camera)]).unwrap();
        assert_eq!((stats.render_passes, stats.shadow_maps), (1, 0));
        assert!(stats.uploaded_bytes < 1 << 14, "the texture was uploaded");
        assert!(headless.read().unwrap_err().to_string().contains("COLOR"));
        headless
    };
    assert_eq!(alone(Outputs::DEPTH).read_depth().unwrap().pixels, [4.0, f32::INFINITY]);
    assert_eq!(alone(Outputs::IDS).read_ids().unwrap().pixels, [5, 0]);
    assert_eq!(alone(Outputs::NORMALS).read_normals().unwrap().pixels, [[0.0, 0.0, 1.0], [0.0; 3]]);
}

#[test]
fn a_pixels_depth_unprojected_with_the_exported_calibration_lands_on_the_surface() {
    const SIZE: [u32; 2] = [40, 30];
    let mut scene = Scene::new();
    // A mirrored and sheared wall, whose normal no rotation alone gives.
    let parent = scene.add(Node::group().at([1.0, 0.0, -2.0]).scaled([-2.0, 1.0, 1.0])).unwrap();
    let wall = shape(&mut scene, Mesh::quad(), Material::default()).scaled([90.0; 3]).child_of(parent);
    let wall = scene.add(wall.rotated(Quat::from_scaled_axis(Vec3::new(0.3, 0.4, 0.0)))).unwrap();
    let world = scene.world_transform(wall).unwrap();
    let normal = (world.matrix3.inverse().transpose() * DVec3::Z).normalize();

    let given = Intrinsics { fx: 45.5, fy: 41.25, cx: 17.75, cy: 16.5, size: SIZE };
    let mut headless = Headless::on(gpu(), SIZE, Outputs::DEPTH | Outputs::NORMALS).unwrap();
    for camera in [Camera::calibrated(given), Camera::default(), Camera::default().clipping(0.01, f32::INFINITY)] {
        let camera = scene.add(Node::camera(camera).at([0.5, 1.0, 4.0]).looking_at([1.0, 0.0, -2.0])).unwrap();
        let view = Viewport::full_screen("view", camera).depth_range(0.2, 0.7);
        let lens = view.lens(&scene, SIZE, 1.0).unwrap();
        let (Intrinsics { fx, fy, cx, cy, .. }, pose) = (lens.intrinsics().unwrap(), lens.extrinsics().inverse());
        headless.render(&mut scene, &[view]).unwrap();
        let (depths, normals) = (headless.read_depth().unwrap(), headless.read_normals().unwrap());
        for (x, y) in (0..SIZE[0]).flat_map(|x| (0..SIZE[1]).map(move |y| (x, y))) {
            let seen = Vec3::new((x as f32 - cx) / fx, (y as f32 - cy) / fy, 1.0) * depths.pixel(x, y).unwrap();
            let off = (pose.transform_point3(seen.into()) - world.translation).dot(normal);
            // Half a pixel's error in the calibration would be twenty times this.
            assert!(off.abs() < 1e-3, "({x}, {y}) is {off} off the wall");
            assert!(Vec3::from(normals.pixel(x, y).unwrap()).abs_diff_eq(normal.as_vec3(), 1e-3));
        }
    }
}
