//! Image-based light, and the sky.

use std::f32::consts::{PI, TAU};

use manyview::{
    glam::{Quat, Vec3},
    *,
};

use super::reference::*;
use crate::support::*;

/// The direction through each texel of a [`panorama`].
fn directions() -> impl Iterator<Item = Vec3> {
    (0..128 * 64).map(|index| {
        let (turn, polar) = (TAU * ((index % 128) as f32 - 63.5) / 128.0, PI * ((index / 128) as f32 + 0.5) / 64.0);
        Vec3::new(polar.sin() * turn.sin(), polar.cos(), -polar.sin() * turn.cos())
    })
}

/// An equirectangular picture of a function of direction.
fn panorama(light: impl Fn(Vec3) -> Vec3) -> Texture {
    Texture::float([128, 64], directions().flat_map(|way| light(way).extend(1.0).to_array()).collect::<Vec<_>>())
}

/// Red grows towards +X, green towards +Y and blue towards +Z.
fn gradient(direction: Vec3) -> Vec3 {
    0.5 + 0.4 * direction
}

fn ball_in(picture: Texture) -> (Scene, NodeId, MaterialId, Environment) {
    let mut scene = Scene::new();
    let ball = shape(&mut scene, Mesh::sphere(), Material::default()).scaled([2.0; 3]);
    let (material, environment) = (ball.material.unwrap(), scene.add_texture(picture).unwrap().into());
    scene.add(ball).unwrap();
    scene.set_environment(Some(environment)).unwrap();
    let camera = add_camera(&mut scene, [1.2, 1.0, 1.6], Vec3::ZERO);
    (scene, camera, material, environment)
}

/// The normal where a line of sight meets the ball, well within its rim.
fn on_ball(sight: Sight) -> Option<Vec3> {
    let nearest = sight.origin.reject_from_normalized(sight.direction);
    (nearest.length() < 0.85).then(|| nearest - sight.direction * (1.0 - nearest.length_squared()).sqrt())
}

#[test]
fn a_white_ball_vanishes_in_a_white_furnace() {
    let (mut scene, camera, material, _) = ball_in(panorama(|_| Vec3::splat(0.5)));
    for (metallic, roughness) in [0.0, 0.5, 1.0].into_iter().flat_map(|m| [0.0, 0.3, 0.7, 1.0].map(|r| (m, r))) {
        scene.edit_material(material, |m| (m.metallic, m.roughness) = (metallic, roughness)).unwrap();
        let image = picture(&mut scene, camera);
        assert_traced(&image, sights(&scene, camera), 2, |sight| on_ball(sight).map(|_| shown(Vec3::splat(0.5))));
    }
}

#[test]
fn the_sky_mirrors_and_matte_surfaces_agree_on_direction_turn_and_intensity() {
    let (mut scene, camera, material, mut environment) = ball_in(panorama(gradient));
    let mut view = whole(camera);
    view.sky = true;
    for (rotation, intensity) in [(0.0, 1.0), (1.0, 0.5), (-2.5, 1.0)] {
        (environment.rotation, environment.intensity) = (rotation, intensity);
        scene.set_environment(Some(environment)).unwrap();
        let seen = |direction: Vec3| Some(shown(gradient(Quat::from_rotation_y(-rotation) * direction) * intensity));

        scene.edit_material(material, |m| (m.metallic, m.roughness) = (1.0, 0.0)).unwrap();
        let image = measured(&mut scene, std::slice::from_ref(&view)).0;
        assert_traced(&image, sights(&scene, camera), 1, |sight| {
            seen(sight.direction).filter(|_| sight.origin.reject_from(sight.direction).length() > 1.01)
        });
        assert_traced(&image, sights(&scene, camera), 5, |sight| seen(sight.direction.reflect(on_ball(sight)?)));

        // The cosine lobe keeps two thirds of a linear function.
        scene.edit_material(material, |m| (m.metallic, m.roughness) = (0.0, 1.0)).unwrap();
        let image = picture(&mut scene, camera);
        assert_traced(&image, sights(&scene, camera), 5, |sight| seen(on_ball(sight)? * 2.0 / 3.0));
        assert_eq!(at(&image, 0, 0), [0; 4], "a view shows the sky only if it asks");
    }
}

#[test]
fn a_small_sun_overhead_leaves_a_smooth_glow_on_rough_metal() {
    let is_sun = |way: Vec3| way.angle_between(Vec3::new(0.3, 1.0, 0.2)) < 0.08;
    let (mut scene, camera, material, _) = ball_in(panorama(|way| Vec3::splat(50.0 * f32::from(is_sun(way)))));
    let sun: Vec<_> = directions().filter(|&way| is_sun(way)).collect();
    for roughness in [0.4f32, 0.6, 0.8] {
        scene.edit_material(material, |m| (m.metallic, m.roughness) = (1.0, roughness)).unwrap();
        // The GGX lobe around the mirrored direction, as a share of its integral over all directions.
        let lobe = |cos: f32| cos.max(0.0) / ((1.0 + cos) / 2.0 * (roughness.powi(4) - 1.0) + 1.0).powi(2);
        let mean = (0..1000).map(|step| lobe((step as f32 + 0.5) / 1000.0)).sum::<f32>() / 1000.0;
        assert_traced(&picture(&mut scene, camera), sights(&scene, camera), 10, |sight| {
            let mirrored = sight.direction.reflect(on_ball(sight)?);
            let share: f32 = sun.iter().map(|way| lobe(way.dot(mirrored)) * way.x.hypot(way.z) * PI / 8192.0).sum();
            // Where the lobe ends, one texel of the filtered picture spans many steps of sRGB.
            (mirrored.dot(sun[0]) > 0.4).then(|| shown(Vec3::splat(50.0 * share / mean)))
        });
    }
}

#[test]
fn the_environment_follows_its_texture() {
    let (mut scene, camera, _, environment) = ball_in(panorama(|_| Vec3::X));
    assert_near(at(&picture(&mut scene, camera), 32, 32), bytes(RED), 2);
    scene.set_texture(environment.texture, Texture::rgba8([1, 1], [0, 128, 0, 255])).unwrap();
    assert_near(at(&picture(&mut scene, camera), 32, 32), [0, 128, 0, 255], 2);
    scene.remove_texture(environment.texture).unwrap();
    assert_eq!(at(&picture(&mut scene, camera), 32, 32), bytes(Color::BLACK));
}
