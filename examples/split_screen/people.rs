//! People who walk around the blocks: generated skinned meshes, all playing one clip.

use std::f32::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use manyview::{
    Animator, Channel, Clip, Joint, Material, Mesh, Node, NodeId, Playback, Scene,
    glam::{Affine3A, Quat, Vec2, Vec3, Vec4},
};
use manyview_examples::hex;

use crate::{
    TownLayers,
    model::Model,
    streets::{self, DIRECTIONS, HALF_BLOCK, KERB_HEIGHT, PITCH},
};

const HIP: f32 = 0.92;
const KNEE: f32 = 0.5;
/// Each joint's parent and its place at rest: the pelvis, and then a thigh, a shin and an arm for each side.
const SKELETON: [(Option<usize>, Vec3); 7] = [
    (None, Vec3::new(0.0, HIP, 0.0)),
    (Some(0), Vec3::new(-0.12, HIP, 0.0)),
    (Some(1), Vec3::new(-0.12, KNEE, 0.0)),
    (Some(0), Vec3::new(-0.31, 1.45, 0.0)),
    (Some(0), Vec3::new(0.12, HIP, 0.0)),
    (Some(4), Vec3::new(0.12, KNEE, 0.0)),
    (Some(0), Vec3::new(0.31, 1.45, 0.0)),
];
/// The colours of a shirt, trousers, skin and hair.
const LOOKS: [[u32; 4]; 5] = [
    [0xe8503f, 0x33415c, 0xf2c29b, 0x4a2f20],
    [0xffcf4a, 0x3f6aa8, 0x9c6644, 0x1f1a1a],
    [0x2fa89a, 0xe8dcc4, 0xe8b088, 0xc9772e],
    [0xfaf6ee, 0x8a3d52, 0x6f452e, 0x1f1a1a],
    [0x8467d8, 0x2b2f3a, 0xf5d0b0, 0xe6c36a],
];
/// From a block's middle to where people walk.
const PATH: f32 = HALF_BLOCK - 1.5;
/// The metres in one round of the clip, which takes a second.
const STRIDE: f32 = 1.5;

pub(crate) struct Crowd(Vec<Walker>);

struct Walker {
    node: NodeId,
    animator: Animator,
    block: Vec2,
    /// How many of the block's sides lie behind.
    progress: f32,
    pace: f32,
}

impl Crowd {
    pub(crate) fn new(scene: &mut Scene, layers: TownLayers, rng: &mut Rng) -> Result<Self> {
        let cloth = scene.add_material(Material::default().finish(0.0, 0.9))?;
        let bodies = LOOKS.into_iter().map(|look| scene.add_mesh(body(look))).collect::<Result<Vec<_>, _>>()?;
        let (clip, mut walkers) = (walk()?, Vec::new());
        for block in streets::blocks() {
            let count = if block.length() < PITCH { 14 } else { 2 };
            for number in 0..count {
                let mesh = bodies[rng.usize(..bodies.len())];
                let node = scene.add(Node::mesh(mesh, cloth).on(layers.traffic))?;
                let (mut animator, pace) = (rig(scene, node)?, 0.85 + 0.3 * rng.f32());
                animator.play(Playback::looping(clip.clone()).at_speed(pace).starting_at(rng.f32()))?;
                let progress = 4.0 * (number as f32 + rng.f32()) / count as f32;
                walkers.push(Walker { node, animator, block, progress, pace });
            }
        }
        Ok(Self(walkers))
    }

    pub(crate) fn advance(&mut self, scene: &mut Scene, seconds: f32) -> Result<()> {
        for Walker { node, animator, block, progress, pace } in &mut self.0 {
            *progress = (*progress + *pace * seconds * STRIDE / (2.0 * PATH)) % 4.0;
            let out = DIRECTIONS[*progress as usize].as_vec2();
            let position = *block + out.rotate(Vec2::new(1.0, 2.0 * progress.fract() - 1.0) * PATH);
            scene.set_transform(*node, streets::standing(position, KERB_HEIGHT, out.perp()))?;
            animator.advance(scene, seconds)?;
        }
        Ok(())
    }
}

/// Gives a body its joints, and returns their animator.
fn rig(scene: &mut Scene, body: NodeId) -> Result<Animator> {
    let mut joints = Vec::<Joint>::new();
    for (parent, rest) in SKELETON {
        let (parent, origin) = parent.map_or((body, Vec3::ZERO), |parent| (joints[parent].node, SKELETON[parent].1));
        let node = scene.add(Node::group().at(rest - origin).child_of(parent))?;
        joints.push(Joint { node, inverse_bind: Affine3A::from_translation(-rest) });
    }
    scene.edit(body, |node| node.skin = Some(joints.as_slice().into()))?;
    Ok(Animator::new(scene, joints.iter().map(|joint| joint.node))?)
}

fn body(look: [u32; 4]) -> Mesh {
    let [shirt, trousers, skin, hair] = look.map(hex);
    let (mut body, mut joints, mut weights) = (Model::default(), Vec::new(), Vec::new());
    // Each part follows one joint, and the next below the knee. At the knee itself it follows both.
    let mut part = |joint: usize, build: &dyn Fn(&mut Model, f32)| {
        let mut part = Model::default();
        build(&mut part, SKELETON[joint].1.x);
        body.add(&part, Affine3A::IDENTITY);
        for position in Mesh::from(part).positions {
            let lower = (0.5 + (KNEE - position.y) * 5.0).clamp(0.0, 1.0);
            joints.push([joint, (joint + 1) % SKELETON.len(), 0, 0].map(|joint| joint as u16));
            weights.push(Vec4::new(1.0 - lower, lower, 0.0, 0.0));
        }
    };
    part(0, &|trunk, _| {
        trunk.taper([0.0, HIP - 0.05, 0.0], [0.44, 0.27], 0.63, [0.5, 0.25], shirt);
        trunk.block([0.0, 1.52, 0.0], [0.27, 0.28, 0.27], skin);
        trunk.block([0.0, 1.66, 0.04], [0.31, 0.19, 0.27], hair);
    });
    for thigh in [1, 4] {
        part(thigh, &|leg, x| {
            leg.lathe([x, 0.0, 0.0], 4, &[(0.09, 0.1), (0.11, KNEE), (0.13, HIP)], trousers);
            leg.block([x, 0.0, -0.05], [0.16, 0.11, 0.3], hex(0x2b2626));
        });
        part(thigh + 2, &|arm, x| {
            arm.block([x, 1.12, 0.0], [0.13, 0.37, 0.15], shirt);
            arm.block([x, 0.84, 0.0], [0.1, 0.28, 0.11], skin);
        });
    }
    let mut mesh = Mesh::from(body);
    (mesh.joints, mesh.weights) = (joints, weights);
    mesh.with_lod(6.0, Mesh::default())
}

/// Two steps in a second.
fn walk() -> Result<Clip> {
    let times = || (0..=12).map(|key| key as f32 / 12.0);
    let swing = |joint: usize, phase: f32, angle: fn(f32) -> f32| {
        Channel::rotations(joint, times().map(|time| (time, Quat::from_rotation_x(angle((time + phase) * TAU)))))
    };
    let limbs = [(1, 0.0), (4, 0.5)].into_iter().flat_map(|(thigh, phase)| {
        [
            swing(thigh, phase, |turn| 0.5 * turn.sin()),
            swing(thigh + 1, phase, |turn| -0.9 * turn.cos().max(0.0)),
            swing(thigh + 2, phase, |turn| -0.55 * turn.sin()),
        ]
    });
    let bob = times().map(|time| (time, Vec3::Y * (HIP - 0.07 * (time * TAU).sin().powi(2))));
    Ok(Clip::new("walk", limbs.chain([Channel::positions(0, bob)]))?)
}
