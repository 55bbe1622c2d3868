//! Offscreen targets: drawing to them, sampling them, and the order in which that happens.

use manyview::*;

use crate::{effects::NEUTRAL, support::*};

const SIZE: [u32; 2] = [8, 8];

fn add_target(scene: &mut Scene, format: TargetFormat) -> TextureId {
    scene.add_texture(Texture::target(SIZE, format)).unwrap()
}

/// Adds a quad on a layer of its own that shows `target` from column `x`, and returns a view of that layer.
fn monitor(scene: &mut Scene, camera: NodeId, name: &str, target: TextureId, x: f32) -> Viewport {
    let layer = scene.layer(name).unwrap();
    let quad = add_quad(scene, [x, 0.0, 8.0, 8.0], 0.0, Material::unlit(Color::WHITE).textured(target));
    scene.edit(quad, |node| node.layers = Some(layer)).unwrap();
    Viewport::full_screen(name, camera).layers(layer)
}

fn fill(camera: NodeId, target: TextureId, color: Color) -> Viewport {
    Viewport::full_screen("fill", camera).layers(Layers::NONE).target(target).clear(color)
}

#[test]
fn a_target_is_upright_and_has_the_colours_of_the_direct_view() {
    for format in [TargetFormat::Srgb8, TargetFormat::Float16] {
        let (mut scene, camera) = flat_scene();
        add_quad(&mut scene, [0.0, 0.0, 3.0, 2.0], 0.0, Material::unlit([0.8, 0.2, 0.02]));
        add_quad(&mut scene, [1.0, 5.0, 7.0, 3.0], 0.0, Material::unlit([0.1, 0.5, 0.3]));
        let target = add_target(&mut scene, format);
        let source = Viewport::full_screen("source", camera).layers(Layers::DEFAULT).clear([0.25; 3]);
        let direct = draw(&mut scene, std::slice::from_ref(&source), SIZE);
        let views = [source.target(target), monitor(&mut scene, camera, "monitor", target, 0.0)];
        let mut headless = reused(SIZE);
        for image in [frame(&mut headless, &mut scene, &views), headless.read_target(&mut scene, target).unwrap()] {
            image.pixels.iter().zip(&direct.pixels).for_each(|(&found, &direct)| assert_near(found, direct, 1));
        }
    }
}

#[test]
fn a_far_monitor_shows_the_mean_of_its_texels() {
    let (mut scene, camera) = flat_scene();
    // In the lower half, every fourth column is white.
    for column in (0..96).step_by(4) {
        add_quad(&mut scene, [column as f32, 0.0, 1.0, 48.0], 0.0, Material::unlit(Color::WHITE));
    }
    for side in [32, 64, 96] {
        let target = scene.add_texture(Texture::target([side, 96], TargetFormat::Float16)).unwrap();
        let source = Viewport::full_screen("source", camera).layers(Layers::DEFAULT).clear(Color::BLACK);
        let views = [source.target(target), monitor(&mut scene, camera, &side.to_string(), target, 0.0)];
        assert_colors(&draw(&mut scene, &views, SIZE), |_, y| [if y < 4 { 0.25 } else { 0.0 }; 3].into());
    }
}

#[test]
fn a_float_target_keeps_bright_light_for_the_view_that_maps_it() {
    let (mut scene, camera) = flat_scene();
    add_quad(&mut scene, [0.0, 0.0, 8.0, 8.0], 0.0, Material::unlit([4.0, 1.0, 0.25]));
    let target = add_target(&mut scene, TargetFormat::Float16);
    let source = Viewport::full_screen("source", camera).layers(Layers::DEFAULT);
    let direct = draw(&mut scene, &[source.clone().effect(NEUTRAL)], SIZE);
    let shown = monitor(&mut scene, camera, "monitor", target, 0.0).effect(NEUTRAL);
    assert_same(&draw(&mut scene, &[source.target(target).msaa(4), shown], SIZE), &direct);
}

#[test]
fn a_translucent_target_blends_without_a_fringe() {
    let (mut scene, camera) = flat_scene();
    let target = scene.add_texture(Texture::target([2, 1], TargetFormat::Srgb8)).unwrap();
    add_quad(
        &mut scene,
        [0.0, 0.0, 8.0, 8.0],
        0.0,
        Material::unlit(Color::WHITE).textured(target).alpha(AlphaMode::Blend),
    );
    let mut left_texel = fill(camera, target, RED);
    left_texel.width = 0.5;
    assert_colors(&draw(&mut scene, &[Viewport::full_screen("view", camera).clear(BLUE), left_texel], SIZE), |x, _| {
        let share = (1.5 - (x as f32 + 0.5) / 4.0).clamp(0.0, 1.0);
        Color::rgb(share, 0.0, 1.0 - share)
    });
}

#[test]
fn a_chain_has_no_lag_in_any_order() {
    let (mut scene, camera) = flat_scene();
    let [a, b] = [TargetFormat::Srgb8, TargetFormat::Float16].map(|format| add_target(&mut scene, format));
    let (screen, relay) =
        (monitor(&mut scene, camera, "b", b, 0.0), monitor(&mut scene, camera, "a", a, 0.0).target(b));
    for (turn, color) in [RED, GREEN, BLUE, RED, GREEN, BLUE].into_iter().enumerate() {
        let mut views = [screen.clone(), relay.clone(), fill(camera, a, color)];
        views.rotate_left(turn % 3);
        views.swap(0, turn / 3);
        assert_colors(&draw(&mut scene, &views, SIZE), |_, _| color);
    }
}

#[test]
fn a_target_that_is_seen_only_in_a_mirror_has_no_lag() {
    let mut scene = Scene::new();
    let camera = scene.add(Node::camera(Camera::default())).unwrap();
    let target = add_target(&mut scene, TargetFormat::Srgb8);
    let mirror = shape(&mut scene, Mesh::quad(), Material::unlit(Color::WHITE)).as_portal(Portal::Mirror);
    scene.add(mirror.at([0.0, 0.0, -0.5])).unwrap();
    add_quad(&mut scene, [-9.0, -9.0, 18.0, 18.0], 1.0, Material::unlit(Color::WHITE).textured(target).two_sided());
    for color in [RED, GREEN] {
        let views = [Viewport::full_screen("view", camera), fill(camera, target, color)];
        assert_colors(&draw(&mut scene, &views, SIZE), |_, _| color);
    }
}

#[test]
fn a_camera_that_films_its_own_monitor_sees_the_previous_frame() {
    for samples in [1, 4] {
        let (mut scene, camera) = flat_scene();
        let target = add_target(&mut scene, TargetFormat::Srgb8);
        // Each frame moves the last one a column to the right, and starts a new column of the clear colour.
        let feedback = monitor(&mut scene, camera, "feedback", target, 1.0).target(target).msaa(samples);
        let screen = monitor(&mut scene, camera, "screen", target, 0.0);
        let mut history = Vec::new();
        for color in [RED, GREEN, BLUE, Color::WHITE] {
            history.insert(0, color);
            let image = draw(&mut scene, &[screen.clone(), feedback.clone().clear(color)], SIZE);
            assert_colors(&image, |x, _| history.get(x as usize).copied().unwrap_or(Color::BLACK));
        }
    }
}

#[test]
fn targets_that_film_each_other_swap_their_pictures_in_each_frame() {
    let (mut scene, camera) = flat_scene();
    let [a, b] = [(); 2].map(|()| add_target(&mut scene, TargetFormat::Srgb8));
    let mut views =
        [("a", a, b), ("b", b, a)].map(|(name, from, to)| monitor(&mut scene, camera, name, from, 0.0).target(to));
    let (mut headless, mut colors) = (reused([0, 0]), [RED, GREEN]);
    headless.render(&mut scene, &[fill(camera, a, RED)]).unwrap();
    headless.render(&mut scene, &[fill(camera, b, GREEN)]).unwrap();
    for _ in 0..3 {
        headless.render(&mut scene, &views).unwrap();
        views.reverse();
        colors.reverse();
        for (target, color) in [a, b].into_iter().zip(colors) {
            assert_colors(&headless.read_target(&mut scene, target).unwrap(), |_, _| color);
        }
    }
}

#[test]
fn a_target_keeps_what_no_view_draws_over() {
    let (mut scene, camera) = flat_scene();
    let target = add_target(&mut scene, TargetFormat::Srgb8);
    let (screen, mut headless) = (monitor(&mut scene, camera, "screen", target, 0.0), reused(SIZE));
    headless.render(&mut scene, &[fill(camera, target, RED)]).unwrap();
    (0..1000).for_each(|_| headless.renderer().end_frame());
    assert_colors(&frame(&mut headless, &mut scene, std::slice::from_ref(&screen)), |_, _| RED);

    let mut corner = fill(camera, target, GREEN).msaa(4);
    corner.set_rect([0.5, 0.75, 0.5, 0.25]);
    let image = frame(&mut headless, &mut scene, &[screen, corner]);
    assert_colors(&image, |x, y| if x >= 4 && y >= 6 { GREEN } else { RED });
}

#[test]
fn a_resized_target_starts_empty_and_its_views_and_monitors_follow() {
    let (mut scene, camera) = flat_scene();
    let target = add_target(&mut scene, TargetFormat::Srgb8);
    let (screen, mut headless) = (monitor(&mut scene, camera, "screen", target, 0.0), reused(SIZE));
    for (size, color) in
        [([8, 8], RED), ([3, 20], GREEN), ([0, 0], Color::BLACK), ([1, 1], BLUE), ([0, 5], Color::BLACK)]
    {
        scene.set_texture(target, Texture::target(size, TargetFormat::Srgb8)).unwrap();
        assert_pixels(&headless.read_target(&mut scene, target).unwrap(), |_, _| [0; 4]);
        assert_colors(&frame(&mut headless, &mut scene, &[screen.clone(), fill(camera, target, color)]), |_, _| color);
        let read = headless.read_target(&mut scene, target).unwrap();
        assert_eq!(read.size, size);
        assert_colors(&read, |_, _| color);
    }
}

#[test]
fn a_target_that_is_removed_or_replaced_is_freed_and_refused() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless(SIZE));
    for is_removed in [true, false] {
        let target = scene.add_texture(Texture::target([256, 256], TargetFormat::Float16)).unwrap();
        let screen = monitor(&mut scene, camera, &format!("screen {is_removed}"), target, 0.0);
        let views = [screen, fill(camera, target, RED)];
        headless.render(&mut scene, &views).unwrap();
        let held = headless.renderer().gpu_bytes();
        match is_removed {
            true => scene.remove_texture(target).unwrap(),
            false => scene.set_texture(target, Texture::rgba8([1, 1], [255; 4])).unwrap(),
        };

        let Err(RenderError::View(error)) = headless.render(&mut scene, &views) else { panic!("it was drawn to") };
        assert_eq!((error.id.as_str(), error.field), ("fill", "render_target"));
        assert!(headless.read_target(&mut scene, target).is_err());
        assert_colors(&frame(&mut headless, &mut scene, &views[..1]), |_, _| Color::WHITE);
        assert_eq!((held - headless.renderer().gpu_bytes()).div_ceil(1024), 256 * 256 * 8 / 1024);
    }
}
