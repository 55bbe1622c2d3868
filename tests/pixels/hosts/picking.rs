//! A pick finds what was drawn.

use manyview::glam::{Mat4, Quat};

use super::*;

#[test]
fn a_pick_finds_what_was_drawn_for_every_camera_and_scale_factor() {
    const SIZE: [u32; 2] = [300, 40];
    let intrinsics = Intrinsics { fx: 40.0, fy: 36.0, cx: 20.0, cy: 22.0, size: [48, 40] };
    let screen = |origin, units| Camera::screen(origin, units);
    let cameras = [
        (Camera::default(), [0.0, 0.0, 40.0]),
        (Camera::orthographic(45.0), [0.0, 0.0, 40.0]),
        (Camera::calibrated(intrinsics), [0.0, 0.0, 40.0]),
        (Projection::Custom(Mat4::from_scale(Vec3::new(-0.04, 0.05, -0.01))).into(), [0.0, 0.0, 40.0]),
        (screen(ScreenOrigin::BottomLeft, ScreenUnits::Logical), [-12.0, -12.0, 0.0]),
        (screen(ScreenOrigin::TopLeft, ScreenUnits::Logical), [-12.0, -12.0, 0.0]),
        (screen(ScreenOrigin::Center, ScreenUnits::Physical), [0.0; 3]),
    ];
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(6));
    let hud = scene.layer("hud").unwrap();
    for shade in 1..25u8 {
        let mut within = |reach: f32| (rng.f32() * 2.0 - 1.0) * reach;
        let color = Color::rgb(f32::from(shade) / 25.0, 1.0, 0.0);
        let node = shape(&mut scene, if shade % 2 == 0 { Mesh::cube() } else { Mesh::torus() }, Material::unlit(color));
        let node = node.at([within(16.0), within(16.0), within(8.0)]).scaled([9.0, 6.0, 5.0]);
        let turn = Quat::from_scaled_axis(Vec3::new(within(2.0), within(2.0), within(2.0)));
        scene.add(node.rotated(turn).on(if shade % 5 == 0 { hud } else { Layers::DEFAULT })).unwrap();
    }

    let (mut renderer, color) = (renderer(), canvas(SIZE, SRGB));
    for ((camera, position), factor) in cameras.into_iter().flat_map(|camera| [(camera, 1.25), (camera, 2.0)]) {
        let camera = scene.add(Node::camera(camera.seeing(Layers::DEFAULT)).at(position)).unwrap();
        let views = [
            Viewport::new("cropped", camera, [-14.0, 9.0, 50.0, 44.0]).clear(BLUE),
            Viewport::new("right", camera, [250.0, 3.0, 44.0, 35.0]).clear(BLUE),
            Viewport::new("hud", camera, [240.0, 0.0, 50.0, 40.0]).layers(hud),
            Viewport::new("inset", camera, [275.0, 20.0, 16.0, 12.0]).clear(BLUE),
        ];
        renderer.render(&mut scene, &views, &target(&color).background(BLUE).scale_factor(factor)).unwrap();
        let (image, window) = (read_attachment(&color), Canvas::window(SIZE, factor));
        let mut picked = |x: f32, y: f32| {
            let hit = window.pick(&mut scene, &views, window.physical([x / factor, y / factor])).unwrap();
            let material = hit.and_then(|(_, hit)| scene.material(scene.node(hit.node)?.material?));
            bytes(material.map_or(BLUE, |material| material.base_color))
        };
        let mut hits = 0;
        for (x, y) in (0..40).chain(236..300).flat_map(|x| (x % 7..40).step_by(7).map(move |y| (x, y))) {
            let drawn = image.pixel(x, y).unwrap();
            // The rasteriser moves corners by a small part of a pixel.
            let mut around = [[0.5, 0.5], [0.48, 0.5], [0.52, 0.5], [0.5, 0.48], [0.5, 0.52]].into_iter();
            let is_found = around.any(|[right, down]| is_near(picked(x as f32 + right, y as f32 + down), drawn, 1));
            assert!(is_found, "at ({x}, {y}) and {factor} through {:?}", views[0].camera);
            hits += u32::from(drawn != bytes(BLUE));
        }
        assert!(hits > 40, "only {hits} pixels show something");
    }
}
