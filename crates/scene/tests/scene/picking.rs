use glam::{Mat4, Vec2, Vec4};

use super::*;

const CENTER: [f32; 2] = [100.0, 100.0];

fn canvas() -> Canvas {
    Canvas::offscreen([200, 200])
}

/// Ten pixels of [`canvas`] to a unit.
fn flat_stage() -> Stage {
    Stage::seen_by(Camera::orthographic(20.0))
}

impl Stage {
    fn pick(&mut self, views: &[Viewport], pointer: impl Into<Vec2>) -> Option<Hit> {
        canvas().pick(&mut self.scene, views, pointer).unwrap().map(|(_, hit)| hit)
    }

    fn node_at(&mut self, pointer: impl Into<Vec2>) -> Option<NodeId> {
        self.pick(&[self.view("main")], pointer).map(|hit| hit.node)
    }

    fn top(&mut self, views: &[Viewport]) -> Option<NodeId> {
        self.pick(views, CENTER).map(|hit| hit.node)
    }
}

#[test]
fn an_offset_view_maps_pointers_from_the_top_left() {
    let mut stage = Stage::seen_by(Camera::perspective(90f32.to_radians()));
    let cube = stage.cube(|node| node.at([5.0, 2.5, -0.5]));
    let views = [Viewport::new("side", stage.camera, [250.0, 40.0, 400.0, 200.0])];
    // The view's centre is at (450, 460), and a unit at a depth of 10 is 10 pixels.
    let window = Canvas::window([800, 600], 2.0);
    let (view, hit) = window.pick(&mut stage.scene, &views, window.physical([250.0, 217.5])).unwrap().unwrap();
    assert_eq!((view, hit.node, hit.normal), (&views[0], cube, Vec3::Z));
    assert_near(hit.point, [5.0, 2.5, 0.0], 1e-5);
    assert!((hit.distance - 131.25f64.sqrt()).abs() < 1e-5);
    assert!(window.project(&stage.scene, view, hit.point).unwrap().unwrap().abs_diff_eq([500.0, 435.0].into(), 1e-3));
    assert_eq!(window.project(&stage.scene, view, [0.0, 0.0, 11.0]), Ok(None));
    for (pointer, inside) in [([250.0, 360.0], true), ([249.9, 400.0], false), ([300.0, 560.0], false)] {
        assert_eq!(window.view_at(&views, pointer).is_some(), inside, "{pointer:?}");
    }
}

#[test]
fn every_camera_picks_the_point_that_it_projects() {
    let intrinsics = Intrinsics { fx: 500.0, fy: 450.0, cx: 280.0, cy: 260.0, size: [640, 480] };
    let sheared = Mat4::from_cols(Vec4::X * 0.1, Vec4::Y * 0.1, Vec4::new(0.01, 0.02, -0.01, 0.0), Vec4::W);
    let cameras = [
        Camera::default(),
        Camera::default().clipping(1e-4, f32::INFINITY),
        Camera::orthographic(8.0).clipping(-5.0, 50.0),
        Camera::calibrated(intrinsics),
        Camera::screen(ScreenOrigin::Center, ScreenUnits::Physical),
        Camera::screen(ScreenOrigin::TopLeft, ScreenUnits::Logical),
        Camera::screen(ScreenOrigin::BottomLeft, ScreenUnits::Logical),
        Projection::Custom(sheared).into(),
    ];
    let mut rng = fastrand::Rng::with_seed(2);
    for (camera, scale_factor) in cameras.into_iter().flat_map(|camera| [(camera, 1.25), (camera, 2.0)]) {
        for mirror in [1.0, -1.0] {
            let mut stage = Stage::seen_by(camera);
            let rig = stage.add(Node::group().at([1e4, 0.0, -1e4]).rotated(rotation(&mut rng)));
            stage.edit(stage.camera, |node| (node.parent, node.transform.scale.x) = (Some(rig), mirror));
            let wall = stage.quad(Material::default(), |node| node.child_of(rig).scaled([2000.0; 3]));
            let world_from_rig = stage.scene.world_transform(rig).unwrap();
            // It hangs over the right and the top edge.
            let views = [Viewport::new("cropped", stage.camera, [250.0, 100.0, 700.0, 600.0])];
            let window = Canvas::window([800, 600], scale_factor);
            for _ in 0..20 {
                let pointer = Vec2::new(250.0 + rng.f32() * 549.0, rng.f32() * 499.0);
                let (view, hit) = window.pick(&mut stage.scene, &views, pointer).unwrap().expect("the wall");
                assert_eq!(hit.node, wall);
                assert!(world_from_rig.inverse().transform_point3(hit.point).z.abs() < 1e-3, "{camera:?}");
                assert_near(hit.normal, world_from_rig.matrix3.z_axis, 1e-5);
                assert_near(window.ray(&stage.scene, view, pointer).unwrap().at(hit.distance), hit.point, 1e-9);
                let back = window.project(&stage.scene, view, hit.point).unwrap().unwrap();
                assert!(back.abs_diff_eq(pointer, 1e-3), "{camera:?}: {back} is not {pointer}");
            }
            assert_eq!(window.view_at(&views, [810.0, 50.0]), None);
        }
    }
}

#[test]
fn a_logical_screen_camera_follows_the_scale_factor() {
    let stage = Stage::seen_by(Camera::screen(ScreenOrigin::TopLeft, ScreenUnits::Logical));
    let ray = Canvas::window([800, 600], 1.25).ray(&stage.scene, &stage.view("hud"), [50.0, 100.0]).unwrap();
    assert_near(ray.on_plane(Vec3::ZERO, Vec3::Z).unwrap(), [40.0, 80.0, 0.0], 1e-9);
    assert_near([ray.near, ray.far, 0.0], [-1000.0, 1000.0, 0.0], 1e-9);
}

#[test]
fn a_miss_falls_through_only_a_view_that_does_not_clear() {
    let mut stage = Stage::new();
    let (hud, cube) = (stage.scene.layer("hud").unwrap(), stage.cube(|node| node));
    let target = stage.scene.add_texture(Texture::target([200, 200], TargetFormat::Srgb8)).unwrap();
    let (main, over) = (stage.view("main").layers(Layers::DEFAULT), stage.view("over").layers(hud));
    let cover = over.clone().clear(Color::BLACK);
    let mut faded = cover.clone();
    faded.opacity = 0.0;
    let cases = [(over.clone(), true), (cover.clone(), false), (faded, true), (cover.clone().keep_depth(), false)];
    for (top, falls) in cases.into_iter().chain([(cover.clone().target(target), true)]) {
        assert_eq!(stage.top(&[main.clone(), top.clone()]), falls.then_some(cube), "{top:?}");
    }
    let on_target = [main.clone().target(target), cover];
    let picked = Canvas::target(&stage.scene, target).unwrap().pick(&mut stage.scene, &on_target, CENTER).unwrap();
    assert_eq!(picked.map(|(_, hit)| hit.node), Some(cube));

    let behind = stage.cube(|node| node.on(hud).at([0.0, 0.0, -5.0]));
    assert_eq!(stage.top(&[main.clone(), over.clone()]), Some(behind));
    assert_eq!(stage.top(&[main.clone(), over.clone().keep_depth()]), Some(cube));
    let in_front = over.clone().keep_depth().depth_range(0.0, 0.1);
    assert_eq!(stage.top(&[main.clone().depth_range(0.1, 1.0), in_front]), Some(behind));
    stage.scene.set_position(behind, [0.0, 0.0, 5.0]).unwrap();
    assert_eq!(stage.top(&[main, over.keep_depth()]), Some(behind));
}

#[test]
fn rounded_corners_are_not_part_of_a_view() {
    let stage = Stage::new();
    let mut views = [stage.view("under"), stage.view("round")];
    views[1].corner_radius = f32::INFINITY;
    for (pointer, id) in [([29.0, 29.0], "under"), ([30.0, 30.0], "round"), ([171.0, 171.0], "under")] {
        assert_eq!(canvas().view_at(&views, pointer).unwrap().id, id);
    }
    assert_eq!(canvas().view_at(&views, [f32::NAN; 2]), None);
}

#[test]
fn only_what_is_drawn_is_picked() {
    let mut stage = Stage::seen_by(Camera::default().clipping(1.0, 20.0));
    let quad = stage.quad(Material::default(), |node| node);
    let material = stage.scene.node(quad).unwrap().material.unwrap();
    let turned = Transform::IDENTITY.facing(Vec3::Z, Vec3::Y);
    for (transform, drawn) in [
        (Transform::at([0.0, 0.0, 9.1]), false),
        (Transform::at([0.0, 0.0, 8.9]), true),
        (Transform::at([0.0, 0.0, -10.1]), false),
        (Transform::at([f32::NAN; 3]), false),
        (Transform { scale: Vec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY }, true),
        (Transform { scale: Vec3::new(1.0, 1.0, 0.0), ..Transform::IDENTITY }, true),
        (turned, false),
    ] {
        stage.scene.set_transform(quad, transform).unwrap();
        assert_eq!(stage.node_at(CENTER), drawn.then_some(quad), "{transform:?}");
    }
    stage.scene.edit_material(material, |material| material.double_sided = true).unwrap();
    assert_near(stage.pick(&[stage.view("main")], CENTER).unwrap().normal, Vec3::Z, 1e-6);
    stage.scene.remove_material(material).unwrap();
    assert_eq!(stage.node_at(CENTER), None);

    let worlds = [0.0, 2.0].map(|z| stage.add(Node::world().at([0.0, 0.0, z])));
    let cubes = worlds.map(|world| stage.cube(|node| node.child_of(world)));
    let mut view = stage.view("first");
    view.world = Some(worlds[0]);
    assert_eq!([stage.top(&[view]), stage.node_at(CENTER)], cubes.map(Some));

    stage.scene.remove(stage.camera).unwrap();
    let views = [stage.view("gone")];
    assert_eq!(canvas().pick(&mut stage.scene, &views, CENTER).unwrap_err().field, "camera");
}

#[test]
fn what_is_drawn_last_wins() {
    let mut stage = Stage::new();
    let at = |z: f32, order| move |node: Node| node.at([0.0, 0.0, z]).ordered(order);
    stage.quad(Material::default().without_depth_test(), at(5.0, -1));
    let first = stage.quad(Material::default(), at(0.0, 1));
    stage.quad(Material::default(), at(0.0, 0));
    stage.quad(Material::default(), at(-1.0, 2));
    assert_eq!(stage.node_at(CENTER), Some(first), "over a backdrop, and over its equal of a lower order");

    let glass = || Material::unlit([1.0, 1.0, 1.0, 0.5]);
    let near_glass = stage.quad(glass(), at(2.0, 1));
    stage.quad(glass(), at(1.0, 1));
    stage.quad(Material::unlit([1.0, 1.0, 1.0, 0.0]), at(3.0, 1));
    assert_eq!(stage.node_at(CENTER), Some(near_glass));
    let slanted =
        Transform { rotation: Quat::from_rotation_y(1.0), scale: Vec3::splat(8.0), position: Vec3::new(1.0, 0.0, 1.5) };
    stage.quad(glass(), |node| node.placed(slanted).ordered(1));
    assert_eq!(stage.node_at(CENTER), Some(near_glass), "it is nearer at the pointer, but its centre is not");
}

#[test]
fn what_has_no_depth_test_is_picked_through_the_rest() {
    let mut stage = Stage::new();
    let cubes: Vec<_> = (0..300).map(|step| stage.cube(|node| node.at([0.0, 0.0, -step as f32]))).collect();
    let handle = stage.quad(Material::default(), |node| node.at([0.0, 0.0, -500.0]));
    let material = stage.scene.node(handle).unwrap().material.unwrap();
    for (depth_test, top) in [(false, handle), (false, handle), (true, cubes[0]), (false, handle)] {
        stage.scene.edit_material(material, |material| material.depth_test = depth_test).unwrap();
        assert_eq!(stage.node_at(CENTER), Some(top));
    }
}

#[test]
fn holes_in_a_cutout_are_missed() {
    let mut stage = flat_stage();
    let texels = [255, 0, 0, 0].map(|alpha| [255, 255, 255, alpha]).concat();
    let top_left = stage.scene.add_texture(Texture::rgba8([2, 2], texels)).unwrap();
    let leaf = stage.quad(Material::default().textured(top_left).alpha(AlphaMode::Mask(0.5)), |node| node);
    let found = [[98.0, 98.0], [102.0, 98.0], [98.0, 102.0]].map(|pointer| stage.node_at(pointer));
    assert_eq!(found, [Some(leaf), None, None]);
}

#[test]
fn lines_and_points_are_as_wide_as_they_are_drawn() {
    let mut wide = Material::default();
    wide.line_width = 8.0;
    let mut stage = Stage::seen_by(Camera::perspective(90f32.to_radians()));
    // It starts behind the camera, and is drawn upwards from the bottom edge.
    let line = stage.mesh(Mesh::lines([[0.0, -1.0, 20.0], [0.0, -1.0, -90.0]]), wide.clone());
    let dot = stage.mesh(Mesh::points([[50.0, 50.0, -90.0]]), wide);
    let hit = stage.pick(&[stage.view("main")], [103.9, 120.0]).unwrap();
    assert_eq!(hit.node, line);
    assert_near(hit.point, [0.0, -1.0, 5.0], 1e-5);
    let found = [[104.1, 120.0], [100.0, 90.0], [153.9, 53.9], [154.1, 50.0]].map(|pointer| stage.node_at(pointer));
    assert_eq!(found, [None, None, Some(dot), None]);
    // Its far end is at (100, 101), and is square.
    assert_eq!([stage.node_at([103.9, 97.1]), stage.node_at([100.0, 96.9])], [Some(line), None]);

    let wall = stage.cube(|node| node.scaled([100.0, 100.0, 1.0]));
    assert_eq!([stage.node_at([100.0, 120.0]), stage.node_at([100.0, 105.0])], [Some(line), Some(wall)]);
}

#[test]
fn billboards_face_each_view() {
    for mirror in [1.0, -1.0] {
        let mut stage = flat_stage();
        let beside = Transform::at([10.0, 0.0, 0.0]).looking_at(Vec3::ZERO, Vec3::Y);
        stage.scene.set_transform(stage.camera, Transform { scale: Vec3::new(mirror, 1.0, 1.0), ..beside }).unwrap();
        for (billboard, size) in [(Billboard::Facing, 4.0), (Billboard::Upright, 4.0), (Billboard::Pixels, 40.0)] {
            let sprite = stage.quad(Material::default(), |node| node.as_billboard(billboard).scaled([size; 3]));
            assert_eq!([stage.node_at([119.0, 81.0]), stage.node_at([121.0, 100.0])], [Some(sprite), None]);
            stage.scene.remove(sprite).unwrap();
        }
    }
}

#[test]
fn each_view_picks_its_own_level_of_detail() {
    let mut stage = flat_stage();
    // The quad's sphere is 14.1 pixels across in the whole canvas.
    let quad = stage.mesh(Mesh::quad().with_lod(14.0, Mesh::default()), Material::default());
    let smaller = Viewport::new("smaller", stage.camera, [2.0, 2.0, 196.0, 196.0]);
    assert_eq!([stage.node_at(CENTER), stage.top(&[smaller])], [Some(quad), None]);
}

#[test]
fn posed_meshes_are_picked_and_bounded_where_they_are() {
    let (mut stage, mut mesh, mut lift) = (flat_stage(), Mesh::quad(), MorphTarget::default());
    lift.positions = vec![Vec3::Y * 4.0; 4];
    (mesh.joints, mesh.weights, mesh.morph_targets) = (vec![[0; 4]; 4], vec![Vec4::X; 4], vec![lift]);
    let (body, bone) = (stage.mesh(mesh, Material::default()), stage.add(Node::group().at([3.0, 0.0, 0.0])));
    stage.edit(body, |node| {
        node.skin = Some([Joint { node: bone, inverse_bind: Default::default() }].into());
        node.morph_weights = vec![0.5];
    });
    assert_eq!([stage.node_at(CENTER), stage.node_at([130.0, 80.0])], [None, Some(body)]);
    assert_eq!(stage.scene.bounds(body), Some(Bounds { min: [2.5, 1.5, 0.0].into(), max: [3.5, 2.5, 0.0].into() }));
}
