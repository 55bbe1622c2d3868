//! After any edits, all that is derived equals what a scene that is built fresh derives.

use std::{assert_matches, collections::HashMap};

use fastrand::Rng;
use glam::Vec4;
use manyview_scene::derived::Window;

use super::*;

fn shape(rng: &mut Rng) -> Mesh {
    let mut mesh =
        [Mesh::cube(), Mesh::quad(), Mesh::lines([Vec3::ZERO, Vec3::ONE]), Mesh::default()][rng.usize(..4)].clone();
    if rng.bool() {
        let (count, mut swell) = (mesh.positions.len(), MorphTarget::default());
        swell.positions = mesh.positions.clone();
        mesh.joints = (0..count).map(|_| [rng.u16(..2), 0, 0, 0]).collect();
        (mesh.weights, mesh.morph_targets) = (vec![Vec4::X; count], vec![swell]);
    }
    mesh
}

fn random_edit(stage: &mut Stage, meshes: &mut [MeshId], layers: [Layers; 3], rng: &mut Rng) {
    let nodes: Vec<_> = stage.scene.nodes().map(|(id, _)| id).collect();
    let [node, other, third] = [(); 3].map(|()| nodes[rng.usize(..nodes.len())]);
    let (mesh, parent) = (rng.usize(..meshes.len()), (rng.u8(..4) > 0).then_some(other));
    let position = if rng.u8(..40) == 0 { Vec3::NAN } else { point(rng, 6.0) };
    let (scene, plain) = (&mut stage.scene, stage.plain);
    let result = match rng.u8(..24) {
        0..=5 => {
            let mut new = Node::mesh(meshes[mesh], plain).at(position);
            new.parent = parent;
            scene.add(new).map(drop)
        }
        6..=9 => scene.set_position(node, position),
        10 => scene.set_transform(node, Transform { position, rotation: rotation(rng), scale: point(rng, 1.5) }),
        11 | 12 => scene.set_parent(node, parent),
        13 if scene.subtree(node).count() < nodes.len() => scene.remove(node),
        14 => scene.set_mesh(meshes[mesh], shape(rng)).map(drop),
        15 if rng.u8(..8) == 0 => {
            let old = std::mem::replace(&mut meshes[mesh], scene.add_mesh(shape(rng)).unwrap());
            scene.remove_mesh(old).map(drop)
        }
        16 => scene.set_morph_weights(node, &[rng.f32()][..rng.usize(..2)]),
        _ => scene.edit(node, |node| match rng.u8(..8) {
            0 => node.visible = rng.u8(..3) > 0,
            1 => node.layers = layers.get(rng.usize(..4)).copied(),
            2 => node.draw_order = rng.bool().then(|| rng.i16(..)),
            3 => node.is_world = rng.bool(),
            4 => node.light = rng.bool().then(|| Light::sun(Color::WHITE, rng.f32()).into()),
            5 => (node.mesh, node.material) = (rng.bool().then_some(meshes[mesh]), Some(plain)),
            6 => node.billboard = rng.bool().then_some(Billboard::Facing),
            _ => {
                let joints = [other, third].map(|node| Joint { node, inverse_bind: Default::default() });
                node.skin = (rng.u8(..4) > 0).then(|| joints.into());
            }
        }),
    };
    assert_matches!(result, Ok(()) | Err(SceneError::Cycle));
}

/// A scene's nodes in the order of creation.
fn in_order(scene: &Scene) -> Vec<NodeId> {
    let mut nodes: Vec<_> = scene.nodes().map(|(id, _)| id).collect();
    nodes.sort_by_key(|node| node.serial());
    nodes
}

fn rebuilt(old: &Scene) -> Scene {
    let Stage { mut scene, plain, camera: removed, .. } = Stage::new();
    let twins: HashMap<_, _> = in_order(old).into_iter().map(|id| (id, scene.add(Node::group()).unwrap())).collect();
    for (id, node) in old.nodes() {
        let mut node = node.clone();
        let twin = |joint: &Joint| Joint { node: twins.get(&joint.node).copied().unwrap_or(removed), ..*joint };
        node.parent = node.parent.map(|parent| twins[&parent]);
        node.skin = node.skin.map(|skin| skin.iter().map(twin).collect());
        node.mesh = node.mesh.and_then(|mesh| old.mesh(mesh)).map(|mesh| scene.add_mesh(mesh.clone()).unwrap());
        node.material = Some(plain);
        scene.edit(twins[&id], |twin| *twin = node).unwrap();
    }
    scene.remove(removed).unwrap();
    scene
}

/// All that is derived, as text in which nodes are numbered by their order of creation and NaN equals NaN.
fn derived(scene: &mut Scene, lens: &Lens, layers: Layers) -> Vec<String> {
    let (nodes, scene) = (in_order(scene), scene.settle());
    let number = |node: NodeId| nodes.iter().position(|&known| known == node);
    let mut lines: Vec<_> = nodes.iter().map(|&node| format!("{:?}", scene.world_transform(node))).collect();
    lines.push(format!("{} are not finite", scene.non_finite()));
    let roots = nodes.iter().filter(|&&node| scene.node(node).unwrap().is_world).map(|&root| Worlds::One(root));
    for worlds in roots.chain([Worlds::Shared, Worlds::All]) {
        let mut found = Vec::new();
        for (sight, layers) in [(None, Layers::ALL), (Some((lens, Window::WHOLE)), layers)] {
            let counts = scene.cull(Query { sight, layers, worlds }, |item| {
                let flags = [item.is_mirrored, item.is_deformed, item.is_skinned];
                found.push(format!(
                    "{:?}",
                    (number(item.node), item.layers, item.draw_order, flags, scene.bounds(item))
                ));
            });
            found.push(format!("{} items", counts.items));
        }
        let mut lights: Vec<_> =
            scene.lights(worlds).map(|l| (number(l.node), l.light, l.position, l.direction)).collect();
        if worlds == Worlds::All {
            // The order of the worlds among themselves is not promised.
            lights.sort_by_key(|light| light.0);
        }
        found.sort();
        lines.extend(found.into_iter().chain([format!("{lights:?}")]));
    }
    lines
}

#[test]
fn an_edited_scene_equals_a_fresh_one() {
    for seed in 0..40 {
        let (mut stage, rng) = (Stage::new(), &mut Rng::with_seed(seed));
        let lens = stage.view("main").lens(&stage.scene, [400, 300], 1.0).unwrap();
        let layers = ["default", "a", "b"].map(|name| stage.scene.layer(name).unwrap());
        let mut meshes = [(); 4].map(|()| stage.scene.add_mesh(shape(rng)).unwrap());
        for step in 1..=600 {
            random_edit(&mut stage, &mut meshes, layers, rng);
            if rng.u64(..=seed % 10 * 3) == 0 {
                stage.scene.settle();
            }
            if step % 50 == 0 {
                let fresh = derived(&mut rebuilt(&stage.scene), &lens, !layers[1]);
                let edited = derived(&mut stage.scene, &lens, !layers[1]);
                assert_eq!(edited.iter().zip(&fresh).find(|(a, b)| a != b), None, "seed {seed}, step {step}");
                assert_eq!(edited.len(), fresh.len());
            }
        }
    }
}
