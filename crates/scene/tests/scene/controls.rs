use std::f32::consts::FRAC_PI_2;

use glam::Vec2;

use super::*;

/// Where a point shows in a view of `size`, if it is between the near and far planes.
fn shown(orbit: &Orbit, size: [u32; 2], point: Vec3) -> Option<Vec2> {
    let mut stage = Stage::new();
    orbit.apply(&mut stage.scene, stage.camera).unwrap();
    Canvas::offscreen(size).project(&stage.scene, &stage.view("main"), point).unwrap()
}

fn cameras() -> [Camera; 3] {
    let intrinsics = Intrinsics { fx: 500.0, fy: 450.0, cx: 300.0, cy: 250.0, size: [640, 480] };
    [Camera::default(), Camera::orthographic(6.0), Camera::calibrated(intrinsics)]
}

#[test]
fn an_orbit_starts_at_any_pose_without_a_jump() {
    let mut rng = fastrand::Rng::with_seed(3);
    let down = Transform::IDENTITY.facing(Vec3::NEG_Y, Vec3::X).rotation;
    for rotation in [(); 50].map(|()| rotation(&mut rng)).into_iter().chain([down]) {
        let pose = Transform { rotation, ..Transform::at([1.0, 2.0, 3.0]) };
        let mut orbit = Orbit::from_pose(Camera::default(), pose, 5.0);
        orbit.turn([0.0; 2]);
        assert_near(orbit.transform().position, pose.position, 1e-5);
        assert!(orbit.transform().rotation.abs_diff_eq(rotation, 1e-6));
    }
}

#[test]
fn turning_drags_the_scene_and_stops_at_the_poles() {
    let mut orbit = Orbit::new(Camera::default(), [0.0, 0.0, 5.0], Vec3::ZERO);
    orbit.turn([FRAC_PI_2, 0.0]);
    assert_near(orbit.transform().position, [-5.0, 0.0, 0.0], 1e-5);
    for (drag, eye) in [(9.0, [0.0, 5.0, 0.0]), (0.1, [0.0, 5.0, 0.0]), (-FRAC_PI_2, [-5.0, 0.0, 0.0])] {
        orbit.turn([0.0, drag]);
        assert_near(orbit.transform().position, eye, 1e-5);
    }
    let mut rng = fastrand::Rng::with_seed(4);
    (0..20_000).for_each(|_| orbit.turn(point(&mut rng, 0.3).truncate()));
    assert!((orbit.rotation * Vec3::X).y.abs() < 1e-3, "the horizon stays level");
}

#[test]
fn panning_keeps_the_point_under_the_pointer_and_zooming_magnifies() {
    for (camera, eye) in cameras().into_iter().flat_map(|camera| [(camera, [4.0, 3.0, 2.0]), (camera, [0.0, 7.0, 0.0])])
    {
        let (mut orbit, size) = (Orbit::new(camera, eye, Vec3::ZERO), [500, 300]);
        let grabbed = orbit.rotation * Vec3::new(0.7, -0.4, 0.0);
        let before = shown(&orbit, size, grabbed).unwrap();
        orbit.pan([31.0, -17.0], size);
        let after = shown(&orbit, size, grabbed).unwrap();
        assert!((after - before).abs_diff_eq(Vec2::new(31.0, -17.0), 1e-2), "{camera:?}");

        let middle = shown(&orbit, size, orbit.target).unwrap();
        orbit.zoom(2.0);
        assert!((shown(&orbit, size, grabbed).unwrap() - middle).abs_diff_eq((after - middle) * 2.0, 1e-2));
    }
}

#[test]
fn framing_fills_the_view_at_any_size_and_aspect() {
    let mut rng = fastrand::Rng::with_seed(5);
    for camera in cameras() {
        for scale in [1e-3, 1.0, 1e4] {
            for size in [[800, 600], [100, 900], [2000, 100]] {
                let (center, half) = (point(&mut rng, 5.0 * scale), (point(&mut rng, 0.3) + 0.5) * scale);
                let bounds = Bounds { min: center - half, max: center + half };
                let mut orbit = Orbit::new(camera, point(&mut rng, 1.0), Vec3::ZERO);
                orbit.frame(bounds, size);
                let half_view = Vec2::from(size.map(|side| side as f32)) / 2.0;
                let reach = |corner| (shown(&orbit, size, corner).unwrap() / half_view - 1.0).abs().max_element();
                let widest = bounds.corners().map(reach).into_iter().fold(0.0, f32::max);
                assert!((0.8..1.0).contains(&widest), "{camera:?}, {scale}, {size:?}: {widest}");

                orbit.zoom(1e-3);
                assert!(bounds.corners().iter().all(|&corner| shown(&orbit, size, corner).is_some()));
            }
        }
    }
}

#[test]
fn controls_survive_any_input() {
    for camera in cameras() {
        let mut orbit = Orbit::new(camera, Vec3::ONE, Vec3::ONE);
        orbit.frame(Bounds { min: Vec3::ONE, max: Vec3::ONE }, [0, 0]);
        let (before, mut fly) = (orbit, Fly::new(Transform::IDENTITY, 1.0));
        for bad in [f32::NAN, f32::INFINITY] {
            orbit.turn([bad; 2]);
            orbit.pan([bad; 2], [10, 10]);
            orbit.zoom(bad);
            orbit.frame(Bounds { min: Vec3::ZERO, max: Vec3::splat(bad) }, [10, 10]);
            fly.turn([bad; 2]);
            fly.advance([bad; 3], bad);
        }
        orbit.pan([1.0; 2], [0, 0]);
        assert_eq!((orbit, fly.transform), (before, Transform::IDENTITY));
        for factor in [f32::MAX, f32::MIN_POSITIVE] {
            orbit.zoom(factor);
            assert!(shown(&orbit, [10, 10], orbit.target).is_some(), "{orbit:?}");
        }
    }
}

#[test]
fn flying_goes_where_it_looks() {
    let mut fly = Fly::new(Transform::IDENTITY, 2.0);
    fly.turn([FRAC_PI_2, 0.0]);
    fly.advance([0.0, 0.0, 1.0], 1.5);
    assert_near(fly.transform.position, [3.0, 0.0, 0.0], 1e-5);
    fly.turn([0.0, 0.5]);
    fly.advance([1.0, 1.0, 0.0], 0.5f32.sqrt());
    assert_near(fly.transform.position, [3.0, 1.0, 1.0], 1e-5);
    assert!((fly.transform.rotation * Vec3::NEG_Z).y < 0.0);
}

#[test]
fn following_does_not_depend_on_the_frame_rate() {
    // Starting from rest behind a subject of a steady speed, the lag is `speed / k * (1 - exp(-k * t))`.
    let lag = 10.0 * 0.5 / std::f64::consts::LN_2 * (1.0 - 1.0 / 16.0);
    for steps in [1, 7, 60, 2000] {
        let mut follow = Follow::new([0.0, 2.0, 5.0], 0.5);
        let at = |step: u32| Transform::at([20.0 * step as f32 / steps as f32, 0.0, 0.0]);
        let path: Vec<_> = (0..=steps).map(|step| follow.update(at(step), 2.0 / steps as f32)).collect();
        let end = path[steps as usize];
        assert_near(end.position, [20.0 - lag, 2.0, 5.0], 1e-3);
        assert_near(end.rotation * Vec3::NEG_Z, (at(steps).position - end.position).normalize(), 1e-5);

        assert_eq!(follow.update(Transform::at(Vec3::NAN), f32::NAN).position, end.position);
        assert_eq!(follow.update(at(steps), 0.0), end);
        follow.reset();
        assert_near(follow.update(Transform::IDENTITY.facing(Vec3::X, Vec3::Y), 0.0).position, [-5.0, 2.0, 0.0], 1e-5);
    }
}
