//! A damaged file is refused, or gives a model that can be placed, played and posed.

use fastrand::Rng;
use manyview_gltf::Model;
use manyview_scene::derived::Pose;
use serde_json::{Value, json};

use crate::file::{File, from_bytes, grey_jpeg, place};

/// Replaces or removes one value, at any depth.
fn damage_json(value: &mut Value, random: &mut Rng) {
    let inner = match value {
        Value::Array(list) => random.choice(list.iter_mut()),
        Value::Object(members) if random.u8(..12) == 0 => {
            random.choice(members.keys().cloned()).and_then(|key| members.remove(&key));
            return;
        }
        Value::Object(members) => random.choice(members.values_mut()),
        _ => None,
    };
    match inner {
        Some(inner) if random.u8(..30) > 0 => damage_json(inner, random),
        _ if random.bool() => *value = random.u8(..8).into(),
        _ => {
            let odd =
                json!([5120, 5123, 5125, 65_536, u32::MAX, u64::MAX, -1, 1e-40, 3e38, 1e39, "VEC4", "SCALAR", [], {}]);
            *value = random.choice(odd.as_array().unwrap()).unwrap().clone();
        }
    }
}

fn damage_bytes(bytes: &mut [u8], random: &mut Rng) {
    for _ in 0..random.usize(1..6) {
        bytes[random.usize(..bytes.len())] = [0, 0x7f, 0xff, random.u8(..)][random.usize(..4)];
    }
}

pub(crate) fn damaged(mut file: File, random: &mut Rng) -> Vec<u8> {
    match random.u8(..6) {
        0 => {
            let mut bytes = file.glb();
            damage_bytes(&mut bytes, random);
            return bytes;
        }
        1 | 2 => damage_bytes(&mut file.binary, random),
        _ => (0..random.u8(1..3)).for_each(|_| damage_json(&mut file.json, random)),
    }
    file.glb()
}

pub(crate) fn exercise(model: Model) {
    let (mut scene, mut placed) = place(model);
    for clip in placed.animator.clips().to_vec() {
        placed.animator.cross_fade(clip, 1.0).unwrap();
        placed.animator.advance(&mut scene, 0.7).unwrap();
    }
    let (scene, mut pose) = (scene.settle(), Pose::default());
    for item in placed.nodes.iter().filter_map(|&node| scene.item(node)) {
        if let Some((mesh, _)) = item.drawing {
            scene.pose(item, scene.mesh(mesh).unwrap(), &mut pose);
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let mut file = File::square();
    file.rigged().bumpy(&[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]]).indices(6, &[0, 1, 3, 2]);
    let sparse =
        json!({ "count": 1, "indices": { "bufferView": 1, "componentType": 5121 }, "values": { "bufferView": 0 } });
    file.set("/accessors/0/sparse", sparse).set("/nodes/1/matrix", glam::Mat4::from_rotation_x(1.0).to_cols_array());
    let files = [file.clone(), file.glowing(&grey_jpeg()).clone()];

    let mut random = Rng::with_seed(8);
    let models = (0..3000).filter_map(|round| from_bytes(&damaged(files[round % 2].clone(), &mut random)).ok());
    let loaded = models.map(exercise).count();
    assert!((300..2700).contains(&loaded), "{loaded} loaded, so the damage is too heavy or too light");
}
