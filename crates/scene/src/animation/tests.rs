use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::{derived::Pose, *};

/// One node at (0, 0, 7), and its animator.
struct Stage {
    scene: Scene,
    node: NodeId,
    animator: Animator,
}

impl Stage {
    fn playing(playback: impl Into<Playback>) -> Self {
        let mut scene = Scene::new();
        let node = scene.add(Node::group().at([0.0, 0.0, 7.0])).unwrap();
        let mut animator = Animator::new(&scene, [node]).unwrap();
        animator.play(playback).unwrap();
        Self { scene, node, animator }
    }

    fn after(&mut self, seconds: f32) -> Transform {
        self.animator.advance(&mut self.scene, seconds).unwrap();
        self.scene.node(self.node).unwrap().transform
    }

    fn xs<const N: usize>(&mut self, steps: [f32; N]) -> [f32; N] {
        steps.map(|seconds| self.after(seconds).position.x)
    }
}

fn clip(channel: Channel) -> Clip {
    Clip::new("", [channel]).unwrap()
}

fn along_x(keys: &[(f32, f32)]) -> Channel {
    Channel::positions(0, keys.iter().map(|&(time, x)| (time, Vec3::X * x)))
}

#[test]
fn step_and_linear_keys_hold_beyond_their_ends() {
    let keys = along_x(&[(1.0, 2.0), (2.0, 4.0), (2.0, 10.0), (4.0, 0.0)]);
    let xs = |keys| Stage::playing(Playback::once(clip(keys))).xs([0.0, 1.5, 0.5, 1.0, 9.0]);
    assert_eq!(xs(keys.clone()), [2.0, 3.0, 10.0, 5.0, 0.0]);
    assert_eq!(xs(keys.interpolated(Interpolation::Step)), [2.0, 2.0, 10.0, 10.0, 0.0]);
}

#[test]
fn a_spline_reproduces_a_cubic() {
    // x = t³ has the slopes 3 at t = 1 and 27 at t = 3; the outer slopes must not count.
    let values = [99.0, 1.0, 3.0, 27.0, 27.0, 99.0].map(|x| [x, 0.0, 0.0]).concat();
    let cubic = Channel::new(0, Property::Position, Interpolation::CubicSpline, vec![1.0, 3.0], values);
    assert_eq!(
        Stage::playing(Playback::once(clip(cubic))).xs([0.5, 1.0, 0.5, 0.5, 5.0]),
        [1.0, 3.375, 8.0, 15.625, 27.0]
    );
}

#[test]
fn rotations_turn_evenly_the_shorter_way() {
    let keys = [(0.0, Quat::IDENTITY * 2.0), (4.0, -Quat::from_rotation_y(2.0))];
    let rotation = Stage::playing(clip(Channel::rotations(0, keys))).after(1.0).rotation;
    assert!(rotation.abs_diff_eq(Quat::from_rotation_y(0.5), 1e-5), "{rotation}");

    let flat = |key: Quat| [[0.0; 4], key.to_array(), [0.0; 4]].concat();
    let values = [Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)].map(flat).concat();
    let spline = Channel::new(0, Property::Rotation, Interpolation::CubicSpline, vec![0.0, 2.0], values);
    assert!(Stage::playing(clip(spline)).after(1.0).rotation.abs_diff_eq(Quat::from_rotation_z(FRAC_PI_4), 1e-6));
}

#[test]
fn playback_loops_seeks_and_runs_backwards() {
    let ramp = clip(along_x(&[(0.0, 0.0), (4.0, 4.0)]));
    let mut stage = Stage::playing(Playback::looping(ramp.clone()).at_speed(2.0));
    assert_eq!(stage.xs([1.5, 1.0, 4000.0]), [3.0, 1.0, 1.0]);
    stage.animator.seek(2.5).unwrap();
    stage.animator.set_speed(-1.0).unwrap();
    assert_eq!(stage.xs([0.0, 3.0]), [2.5, 3.5]);

    stage.animator.play(Playback::once(ramp).at_speed(-1.0)).unwrap();
    assert_eq!((stage.xs([1.0]), stage.animator.playback().unwrap().is_finished()), ([3.0], false));
    assert_eq!((stage.xs([5.0]), stage.animator.playback().unwrap().is_finished()), ([0.0], true));
    assert_eq!(Stage::playing(clip(along_x(&[(0.0, 6.0)]))).xs([1.0]), [6.0]);
}

#[test]
fn a_fade_mixes_running_clips_and_returns_missing_channels_to_rest() {
    let mut stage = Stage::playing(clip(along_x(&[(0.0, 0.0), (8.0, 8.0)])));
    stage.after(1.0);
    stage.animator.cross_fade(clip(Channel::scales(0, [(0.0, [3.0; 3])])), 2.0).unwrap();
    let half = stage.after(1.0);
    assert_eq!((half.position, half.scale), (Vec3::new(1.0, 0.0, 3.5), Vec3::splat(2.0)));
    let done = stage.after(1.5);
    assert_eq!((done.position, done.scale), (Vec3::Z * 7.0, Vec3::splat(3.0)));

    // The position is the caller's again.
    stage.scene.set_position(stage.node, Vec3::ONE).unwrap();
    stage.animator.stop(2.0).unwrap();
    assert_eq!(stage.after(1.0), Transform { scale: Vec3::splat(2.0), ..Transform::at(Vec3::ONE) });
    assert_eq!(stage.after(1.0), Transform::at(Vec3::ONE));
}

#[test]
fn interrupted_fades_never_pop() {
    let clips = [
        clip(along_x(&[(0.0, 0.0), (1.0, 1.0), (2.0, 0.0)])),
        clip(along_x(&[(0.0, -5.0)])),
        clip(Channel::rotations(0, [(0.0, Quat::from_rotation_x(1.0))])),
        clip(Channel::scales(0, [(0.0, [4.0; 3])])),
    ];
    let (mut stage, mut random) = (Stage::playing(clips[0].clone()), fastrand::Rng::with_seed(4));
    for _ in 0..500 {
        let before = stage.after(random.f32()).to_affine();
        for _ in 0..random.usize(1..3) {
            stage.animator.cross_fade(clips[random.usize(..4)].clone(), 0.5 + random.f32()).unwrap();
        }
        assert!(stage.after(0.001).to_affine().abs_diff_eq(before, 0.025));
    }
    stage.animator.cross_fade(clips[1].clone(), 1.0).unwrap();
    assert_eq!(stage.after(1.0), Transform::at([-5.0, 0.0, 0.0]));
}

#[test]
fn bad_clips_and_times_are_refused_and_change_nothing() {
    let field = |error| if let SceneError::Invalid { field, .. } = error { field } else { "" };
    let refusal = |channel| field(Clip::new("", [channel]).unwrap_err());
    assert_eq!(refusal(along_x(&[])), "Channel::times");
    assert_eq!(refusal(along_x(&[(1.0, 0.0), (0.0, 0.0)])), "Channel::times");
    assert_eq!(refusal(along_x(&[(f32::NAN, 0.0)])), "Channel::times");
    assert_eq!(refusal(along_x(&[(0.0, f32::INFINITY)])), "Channel::values");
    assert_eq!(refusal(along_x(&[(0.0, 0.0)]).interpolated(Interpolation::CubicSpline)), "Channel::values");
    assert_eq!(refusal(Channel::rotations(0, [(0.0, Quat::IDENTITY * 0.0)])), "Channel::values");
    assert_eq!(refusal(Channel::morph_weights(0, [(0.0, [])])), "Channel::values");

    let mut stage = Stage::playing(clip(along_x(&[(0.0, 0.0), (4.0, 4.0)])));
    let animator = &mut stage.animator;
    assert_eq!(field(animator.play(clip(Channel::scales(1, [(0.0, Vec3::ONE)]))).unwrap_err()), "Channel::target");
    assert_eq!(field(animator.seek(f32::NAN).unwrap_err()), "Playback::time");
    assert_eq!(field(animator.set_speed(f32::INFINITY).unwrap_err()), "Playback::speed");
    assert!(animator.stop(-1.0).is_err() && animator.advance(&mut stage.scene, f32::NAN).is_err());
    assert_eq!(stage.xs([1.0]), [1.0]);
}

/// An arm along +X with its elbow at x = 1, and a target that lengthens it by 2. Returns the arm and the elbow.
fn arm(scene: &mut Scene) -> [NodeId; 2] {
    let mut mesh =
        Mesh::triangles([Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0), Vec3::X * 2.0], []).with_normals([Vec3::Y; 3]);
    mesh.joints = vec![[0, 1, 0, 0]; 3];
    mesh.weights = vec![Vec4::X, Vec4::X + Vec4::Y, Vec4::Y];
    mesh.morph_targets =
        vec![MorphTarget { positions: vec![Vec3::ZERO, Vec3::ZERO, Vec3::X * 2.0], ..Default::default() }];
    let (mesh, material) = (scene.add_mesh(mesh).unwrap(), scene.add_material(Material::default()).unwrap());
    let shoulder = scene.add(Node::group()).unwrap();
    let elbow = scene.add(Node::group().at(Vec3::X).child_of(shoulder)).unwrap();
    let joint = |node, x| Joint { node, inverse_bind: Affine3A::from_translation(Vec3::NEG_X * x) };
    let skin = Some([joint(shoulder, 0.0), joint(elbow, 1.0)].into());
    [scene.add(Node { skin, ..Node::mesh(mesh, material) }).unwrap(), elbow]
}

/// The posed vertices, and the posed bounds' centre and radius.
fn posed(scene: &mut Scene, node: NodeId) -> (Pose, Vec3, f32) {
    let (scene, mut pose) = (scene.settle(), Pose::default());
    let item = scene.item(node).unwrap();
    scene.pose(item, scene.mesh(item.drawing.unwrap().0).unwrap(), &mut pose);
    (pose, scene.bounds(item).center, scene.bounds(item).radius)
}

#[test]
fn a_skin_and_a_morph_target_pose_vertices_and_bounds() {
    let mut scene = Scene::new();
    let nodes = arm(&mut scene);
    let bend = Channel::rotations(1, [(0.0, Quat::from_rotation_z(FRAC_PI_2))]);
    let grow = Channel::morph_weights(0, [(0.0, [0.0]), (2.0, [1.0])]);
    let mut animator = Animator::new(&scene, nodes).unwrap();
    animator.play(Clip::new("", [bend, grow]).unwrap()).unwrap();
    animator.advance(&mut scene, 1.0).unwrap();

    // The middle vertex is halfway between (1, 1) and (0, 0); the tip grows to x = 3 and then turns about (1, 0).
    let (pose, center, radius) = posed(&mut scene, nodes[0]);
    let expected = [Vec3::ZERO, Vec3::new(0.5, 0.5, 0.0), Vec3::new(1.0, 2.0, 0.0)];
    assert!(pose.positions.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 1e-5)), "{pose:?}");
    let expected = [Vec3::Y, Vec3::new(-1.0, 1.0, 0.0).normalize(), Vec3::NEG_X];
    assert!(pose.normals.iter().zip(expected).all(|(a, b)| a.normalize().abs_diff_eq(b, 1e-5)), "{pose:?}");
    // Both joints' spheres of radius √½ now lie about (½, ½), and the target swells them by 1.
    assert!(center.abs_diff_eq(Vec3::new(0.5, 0.5, 0.0), 1e-5) && (radius - 1.0 - 0.5f32.sqrt()).abs() < 1e-5);
}

#[test]
fn a_held_pose_changes_nothing_and_removed_nodes_are_passed_over() {
    let mut scene = Scene::new();
    let nodes @ [arm, elbow] = arm(&mut scene);
    let channels = [Channel::morph_weights(0, [(0.0, [0.0]), (1.0, [1.0])]), Channel::scales(1, [(0.0, [2.0; 3])])];
    let mut animator = Animator::new(&scene, nodes).unwrap();
    animator.play(Playback::once(Clip::new("", channels).unwrap())).unwrap();
    let [first, second] = [(); 2].map(|()| {
        animator.advance(&mut scene, 2.0).unwrap();
        scene.settle().items_revision()
    });
    assert_eq!(first, second);

    scene.remove(elbow).unwrap();
    animator.seek(0.25).unwrap();
    animator.advance(&mut scene, 0.0).unwrap();
    assert_eq!(scene.node(arm).unwrap().morph_weights, [0.25]);
}
