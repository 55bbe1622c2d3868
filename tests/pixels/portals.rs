//! Mirrors and portals, against rays that are traced through the same scene.

use std::f32::consts::{FRAC_PI_2, PI};

use manyview::{
    glam::{DAffine3, DMat3, DVec3, Quat, Vec3},
    *,
};

use crate::{effects::NEUTRAL, support::*};

const SIZE: [u32; 2] = [96, 64];
const SKY: Color = Color::rgb(0.1, 0.2, 0.3);

/// A quad's edges and the unit normal of its front, from its centre.
fn quad_frame(scene: &Scene, quad: NodeId) -> DAffine3 {
    let mut frame = scene.world_transform(quad).unwrap();
    let side = if frame.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
    frame.matrix3.z_axis = frame.matrix3.x_axis.cross(frame.matrix3.y_axis).normalize() * side;
    frame
}

/// The light along a ray in a scene of unlit quads, through at most `depth` mirrors and portals.
fn trace(scene: &Scene, origin: DVec3, direction: DVec3, depth: u32) -> Vec3 {
    let hits = scene.nodes().filter(|(_, node)| node.mesh.is_some()).filter_map(|(id, node)| {
        let to_quad = quad_frame(scene, id).inverse();
        let (from, along) = (to_quad.transform_point3(origin), to_quad.transform_vector3(direction));
        let reach = -from.z / along.z;
        (along.z < 0.0 && reach > 1e-9 && (from + along * reach).abs().max_element() < 0.5).then_some((reach, id, node))
    });
    let light = |color: Color| Vec3::new(color.r, color.g, color.b);
    let Some((reach, id, node)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else { return light(SKY) };
    let (point, entry) = (origin + direction * reach, quad_frame(scene, id));
    let rigid = |frame: DAffine3| {
        let axes = [0, 1, 2].map(|axis| frame.matrix3.col(axis).normalize());
        DAffine3::from_mat3_translation(DMat3::from_cols(axes[0], axes[1], axes[2]), frame.translation)
    };
    let beyond = match node.portal {
        None => Vec3::ONE,
        Some(_) if depth == 0 => light(SKY),
        Some(Portal::To(exit)) => {
            let motion = rigid(quad_frame(scene, exit)) * DAffine3::from_rotation_y(PI.into()) * rigid(entry).inverse();
            let start = motion.transform_point3(point) + 1e-6 * quad_frame(scene, exit).matrix3.z_axis;
            trace(scene, start, motion.transform_vector3(direction), depth - 1)
        }
        Some(_) => trace(scene, point, direction.reflect(entry.matrix3.z_axis), depth - 1),
    };
    beyond * light(scene.material(node.material.unwrap()).unwrap().base_color)
}

/// Compares each pixel that holds no edge with a traced ray, and returns the picture.
#[track_caller]
fn assert_traced(scene: &mut Scene, views: &[Viewport]) -> Image {
    let image = draw(scene, views, SIZE);
    for view in views {
        let (rect, lens) = (view.pixel_rect(SIZE), view.lens(scene, SIZE, 1.0).unwrap());
        let world_from_clip = lens.clip_from_world().inverse();
        let seen = |x: f64, y: f64, depth| {
            let [x, y] =
                [(x - f64::from(rect.x)) / f64::from(rect.width), (y - f64::from(rect.y)) / f64::from(rect.height)];
            let [near, far] =
                [0.0, 0.5].map(|z| world_from_clip.project_point3(DVec3::new(2.0 * x - 1.0, 2.0 * y - 1.0, z)));
            bytes(trace(scene, near, (far - near).normalize(), depth).to_array().into())
        };
        let (visible, mut looked_through) = (rect.intersection(PixelRect::of_size(SIZE)).unwrap(), 0);
        let margin = if view.samples == 1 && view.resolution_scale == 1.0 { 0.05 } else { 0.5 };
        for (x, y) in (visible.x..visible.right()).flat_map(|x| (visible.y..visible.top()).map(move |y| (x, y))) {
            let (found, [x, y]) = (at(&image, x as u32, y as u32), [x, y].map(|edge| f64::from(edge) + 0.5));
            let expected = seen(x, y, view.portal_depth);
            if !is_near(found, expected, 1) {
                let mut around =
                    (0..81).map(|step| [step % 9, step / 9].map(|step| f64::from(step - 4) / 4.0 * margin));
                let is_edge = around.any(|[right, up]| seen(x + right, y + up, view.portal_depth) != expected);
                assert!(is_edge, "view {}: found {found:?} at ({x}, {y}), expected {expected:?}", view.id);
            } else if looked_through < 8 {
                looked_through += u32::from(expected != seen(x, y, view.portal_depth.saturating_sub(1)));
            }
        }
        assert!(looked_through == 8 || view.portal_depth == 0, "view {} sees too little at its full depth", view.id);
    }
    image
}

/// Adds a quad of this size, turned about the vertical from facing +Z.
fn add_panel(
    scene: &mut Scene,
    color: impl Into<Color>,
    center: [f32; 3],
    turn: f32,
    [width, height]: [f32; 2],
) -> NodeId {
    let node = shape(scene, Mesh::quad(), Material::unlit(color));
    scene.add(node.at(center).rotated(Quat::from_rotation_y(turn)).scaled([width, height, 1.0])).unwrap()
}

fn open(scene: &mut Scene, node: NodeId, portal: Portal) -> NodeId {
    scene.edit(node, |node| node.portal = Some(portal)).unwrap();
    node
}

/// A tinted mirror at the origin. The red and the green panel face it; the blue one turns its back on it.
fn hall() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    add_panel(&mut scene, RED, [-0.6, 0.3, 1.5], PI, [1.0, 1.0]);
    add_panel(&mut scene, GREEN, [0.7, -0.4, 2.0], PI + 0.5, [1.2, 0.8]);
    add_panel(&mut scene, BLUE, [0.2, 0.8, 1.0], 0.0, [0.5, 0.5]);
    let mirror = add_panel(&mut scene, [0.9, 0.8, 0.7], [0.0; 3], 0.0, [4.0, 3.0]);
    open(&mut scene, mirror, Portal::Mirror);
    (scene, mirror)
}

fn view_from(scene: &mut Scene, camera: Camera, eye: [f32; 3]) -> Viewport {
    let camera = scene.add(Node::camera(camera).at(eye).looking_at(Vec3::ZERO)).unwrap();
    let mut view = Viewport::full_screen(scene.len(), camera).clear(SKY);
    view.portal_depth = 1;
    view
}

fn front_view(scene: &mut Scene) -> Viewport {
    view_from(scene, Camera::default(), [1.0, 0.5, 4.0])
}

#[test]
fn a_mirror_is_right_in_both_halves_of_a_split_screen() {
    let (mut scene, _) = hall();
    let mut views = [[-1.5, 0.3, 4.0], [2.0, -0.5, 3.5]].map(|eye| view_from(&mut scene, Camera::default(), eye));
    views[0].set_rect([0.0, 0.0, 0.5, 1.0]);
    views[1].set_rect([0.5, 0.0, 0.5, 1.0]);
    let image = assert_traced(&mut scene, &views);
    assert!(image.pixels.contains(&bytes(RED.scaled(0.9))) && image.pixels.contains(&bytes(GREEN.scaled(0.8))));
    assert!(!image.pixels.contains(&bytes(BLUE.scaled(0.7))), "the mirror shows a back face");
}

#[test]
fn a_mirror_is_right_for_any_camera() {
    let (mut scene, _) = hall();
    let off_center = Intrinsics { fx: 70.0, fy: 50.0, cx: 30.0, cy: 40.0, size: SIZE };
    let endless = Camera::default().clipping(0.1, f32::INFINITY);
    for camera in [Camera::orthographic(4.0), Camera::calibrated(off_center), endless] {
        let view = view_from(&mut scene, camera, [1.5, 1.0, 4.0]);
        for flip in [1.0, -1.0] {
            scene.edit(view.camera, |node| node.transform.scale.x = flip).unwrap();
            assert_traced(&mut scene, std::slice::from_ref(&view));
        }
    }
}

#[test]
fn a_mirror_is_right_in_a_view_that_is_cropped_multisampled_or_scaled() {
    let (mut scene, _) = hall();
    let mut view = front_view(&mut scene);
    view.set_pixel_rect(PixelRect::new(-30, 9, 110, 70));
    for (samples, scale) in [(1, 1.0), (4, 1.0), (1, 2.0)] {
        (view.samples, view.resolution_scale) = (samples, scale);
        assert_traced(&mut scene, std::slice::from_ref(&view));
    }
}

#[test]
fn a_mirror_reflects_in_its_own_plane_when_it_is_flattened_flipped_or_sheared() {
    let (mut scene, mirror) = hall();
    let views = [front_view(&mut scene)];
    for scale in [[4.0, 3.0, 0.0], [-4.0, 3.0, 1.0]] {
        scene.edit(mirror, |node| node.transform.scale = scale.into()).unwrap();
        assert_traced(&mut scene, &views);
    }
    let stretched = scene.add(Node::group().scaled([2.0, 1.0, 0.7])).unwrap();
    scene.edit(mirror, |node| *node = node.clone().child_of(stretched).rotated(Quat::from_rotation_y(0.4))).unwrap();
    assert_traced(&mut scene, &views);
}

#[test]
fn a_mirror_far_from_the_origin_is_as_exact() {
    let (mut scene, _) = hall();
    let views = [front_view(&mut scene)];
    let (near, nodes) = (draw(&mut scene, &views, SIZE), scene.nodes().map(|(id, _)| id).collect::<Vec<_>>());
    let far_away = scene.add(Node::group().at([10_000.0, 0.0, -10_000.0])).unwrap();
    nodes.into_iter().for_each(|node| scene.set_parent(node, Some(far_away)).unwrap());
    assert_same(&draw(&mut scene, &views, SIZE), &near);
}

#[test]
fn what_is_just_behind_a_mirror_is_clipped_at_a_grazing_angle() {
    let mut scene = Scene::new();
    let mirror = add_panel(&mut scene, [0.25; 3], [0.0; 3], 0.0, [6.0, 2.0]);
    open(&mut scene, mirror, Portal::Mirror);
    // Both face the reflected eye. The red one ends 1 mm behind the glass, and the green one passes through it.
    add_panel(&mut scene, RED, [1.0, 0.0, -0.501], FRAC_PI_2, [1.0, 1.5]);
    add_panel(&mut scene, GREEN, [-1.0, 0.0, 0.0], FRAC_PI_2, [0.6, 1.0]);
    for camera in [Camera::perspective(0.3), Camera::orthographic(1.5)] {
        let view = view_from(&mut scene, camera, [5.0, 0.1, 0.4]);
        let image = assert_traced(&mut scene, &[view]);
        assert!(image.pixels.contains(&bytes(GREEN.scaled(0.25))) && !image.pixels.contains(&bytes(RED.scaled(0.25))));
    }
}

#[test]
fn a_floor_that_reaches_behind_the_camera_is_a_mirror_too() {
    let (mut scene, mirror) = hall();
    add_panel(&mut scene, RED, [0.0, 0.0, -1.0], 0.0, [2.0, 2.0]);
    let floor = Node::group().at([0.0, -1.1, 0.0]).rotated(Quat::from_rotation_x(-FRAC_PI_2)).scaled([50.0; 3]);
    scene.set_transform(mirror, floor.transform).unwrap();
    let view = front_view(&mut scene);
    assert_traced(&mut scene, &[view]);
}

#[test]
fn facing_mirrors_recur_to_the_views_limit() {
    let (mut scene, _) = hall();
    let other = add_panel(&mut scene, [0.8; 3], [0.0, 0.0, 3.0], PI, [4.0, 3.0]);
    open(&mut scene, other, Portal::Mirror);
    let mut view = view_from(&mut scene, Camera::default(), [0.2, 0.1, 2.8]);
    for depth in [0, 1, 2, 4] {
        view.portal_depth = depth;
        assert_traced(&mut scene, std::slice::from_ref(&view));
    }
    view.portal_depth = Viewport::MAX_PORTAL_DEPTH;
    assert_eq!(reused(SIZE).render(&mut scene, &[view]).unwrap().views[0].portals, Viewport::MAX_PORTAL_DEPTH);
}

#[test]
fn a_portal_shows_what_is_in_front_of_its_exit() {
    let (mut scene, entry) = hall();
    let exit = add_panel(&mut scene, Color::WHITE, [20.0, 1.0, 0.0], FRAC_PI_2, [4.0, 3.0]);
    open(&mut scene, entry, Portal::To(exit));
    open(&mut scene, exit, Portal::To(entry));
    add_panel(&mut scene, RED, [22.0, 1.5, 0.8], -FRAC_PI_2, [1.0, 1.0]);
    add_panel(&mut scene, GREEN, [23.0, 0.5, -1.0], -1.2, [2.0, 1.0]);
    // This stands between the carried eye and the exit.
    add_panel(&mut scene, Color::WHITE, [19.9, 1.0, 0.0], -FRAC_PI_2, [9.0, 9.0]);
    let mut views =
        [Camera::default(), Camera::orthographic(5.0)].map(|camera| view_from(&mut scene, camera, [0.8, 0.3, 4.0]));
    for (half, view) in views.iter_mut().enumerate() {
        (view.x, view.width) = (half as f32 / 2.0, 0.5);
    }
    assert!(assert_traced(&mut scene, &views).pixels.contains(&bytes(RED.scaled(0.9))));

    scene.remove(exit).unwrap();
    let closed = draw(&mut scene, &views, SIZE);
    views.iter_mut().for_each(|view| view.portal_depth = 0);
    assert_same(&closed, &draw(&mut scene, &views, SIZE));
}

#[test]
fn a_portal_that_sees_its_own_entry_repeats() {
    let (mut scene, entry) = hall();
    let exit = scene.add(Node::group().at([0.3, 0.0, 5.0]).rotated(Quat::from_rotation_y(PI))).unwrap();
    open(&mut scene, entry, Portal::To(exit));
    let mut view = front_view(&mut scene);
    view.portal_depth = 2;
    assert_traced(&mut scene, &[view]);
}

#[test]
fn a_mirror_out_of_sight_costs_nothing() {
    let (mut scene, _) = hall();
    let seen = front_view(&mut scene);
    let from_behind = view_from(&mut scene, Camera::default(), [0.0, 0.0, -4.0]);
    // Within the mirror's bounding sphere, and with the mirror just out of the picture.
    let turned_away = view_from(&mut scene, Camera::default(), [0.0, 0.0, 0.5]);
    scene.edit(turned_away.camera, |node| node.transform.rotation = Quat::from_rotation_y(PI)).unwrap();
    let mut cropped_away = seen.clone();
    cropped_away.set_rect([0.0, 0.0, 20.0, 1.0]);
    let covered = vec![seen.clone(), view_from(&mut scene, Camera::default(), [0.0, 0.0, -4.0])];
    let filtered = seen.clone().layers(Layers::NONE);
    let mut headless = reused(SIZE);
    let mut work = |views: &[Viewport]| {
        let stats = headless.render(&mut scene, views).unwrap();
        (stats.render_passes, stats.views[0].portals)
    };
    assert_eq!(work(&[seen]), (2, 1));
    for views in [vec![from_behind], vec![turned_away], vec![cropped_away], vec![filtered], covered] {
        assert_eq!(work(&views), (1, 0), "{views:?}");
    }
}

#[test]
fn a_bright_patch_has_the_same_colour_directly_and_in_a_perfect_mirror() {
    let mut scene = Scene::new();
    let mirror = add_panel(&mut scene, Color::WHITE, [1.0, 0.0, 0.0], 0.0, [2.0, 4.0]);
    open(&mut scene, mirror, Portal::Mirror);
    add_panel(&mut scene, [3.0, 0.75, 0.25], [-1.0, 0.0, 0.0], 0.0, [2.0, 4.0]);
    add_panel(&mut scene, [3.0, 0.75, 0.25], [0.0, 0.0, 2.0], PI, [20.0, 20.0]);
    let view = view_from(&mut scene, Camera::default(), [0.0, 0.0, 1.0]);
    let colors = [view.clone(), view.clone().effect(NEUTRAL), view.effect(NEUTRAL).msaa(4)].map(|view| {
        let image = draw(&mut scene, &[view], SIZE);
        assert_pixels(&image, |_, _| image.pixels[0]);
        image.pixels[0]
    });
    assert!(colors[0] != colors[1] && colors[1] == colors[2], "{colors:?}");
}

#[test]
fn a_mirror_has_the_light_shadows_fog_and_sky_of_the_reflected_camera() {
    for shadows in [Shadows::default(), Shadows::default().cascaded(20.0)] {
        let mut scene = Scene::new();
        let sky =
            scene.add_texture(Texture::float([4, 2], (0..32).map(|value| value as f32 / 64.0).collect::<Vec<_>>()));
        scene.set_environment(Some(sky.unwrap().into())).unwrap();
        scene.add(Node::light(Light::sun(Color::WHITE, 2.0).with_shadows(shadows)).facing([1.0, -1.0, -0.3])).unwrap();
        scene.add(Node::light(Light::point(RED, 2.0, 4.0)).at([1.0, 0.5, 2.0])).unwrap();
        for (center, size) in [([0.0, -1.0, 6.0], [9.0, 0.2, 11.0]), ([-0.5, -0.4, 3.0], [1.0; 3])] {
            let block = shape(&mut scene, Mesh::cube(), Material::default().finish(0.0, 0.4));
            scene.add(block.at(center).scaled(size)).unwrap();
        }
        let mut view = view_from(&mut scene, Camera::default(), [0.1, 0.1, 0.4]);
        (view.sky, view.fog) = (true, Some(Fog::new(BLUE, 2.0, 20.0)));
        let mirror = add_panel(&mut scene, Color::WHITE, [0.0; 3], 0.0, [4.0, 4.0]);
        open(&mut scene, mirror, Portal::Mirror);
        let reflected = draw(&mut scene, std::slice::from_ref(&view), SIZE);

        let through_the_glass = scene.add(Node::group().scaled([1.0, 1.0, -1.0])).unwrap();
        scene.set_parent(view.camera, Some(through_the_glass)).unwrap();
        let direct = draw(&mut scene, &[view], SIZE);
        let pairs = reflected.pixels.iter().zip(&direct.pixels);
        let differing = pairs.filter(|(reflected, direct)| !is_near(**reflected, **direct, 1)).count();
        assert!(differing < 8, "{differing} pixels differ with {shadows:?}");
    }
}
