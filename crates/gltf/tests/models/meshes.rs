use glam::{Vec2, Vec3, Vec4};
use manyview_scene::Topology::{Lines, Points, Triangles};
use serde_json::json;

use crate::file::{File, float_bytes};

#[test]
fn every_mode_becomes_a_list() {
    for (mode, topology, corners) in [
        (0, Points, &[0, 1, 2, 3][..]),
        (1, Lines, &[0, 1, 2, 3]),
        (2, Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Lines, &[0, 1, 1, 2, 2, 3]),
        (5, Triangles, &[0, 1, 2, 1, 3, 2]),
        (6, Triangles, &[1, 2, 0, 2, 3, 0]),
    ] {
        let (plain, _) = File::square().primitive("mode", mode).drawn();
        assert_eq!((plain.topology, &Vec::from_iter(plain.corners())[..]), (topology, corners));
        let (reversed, _) = File::square().indices(mode, &[3, 2, 1, 0]).drawn();
        assert!(reversed.corners().eq(corners.iter().map(|corner| 3 - corner)));
    }
    assert!(File::square().indices(5, &[0, 1]).drawn().0.positions.is_empty());
}

#[test]
fn interleaved_and_quantized_attributes_are_read() {
    let mut file = File::square();
    // Each vertex has three shorts for its position, three signed bytes for its normal and three bytes of colour.
    let vertex = |x: i16| [&[x, -2, 0].map(i16::to_le_bytes).concat()[..], &[0x80, 0, 127], &[255, 51, 0]].concat();
    let view = file.view(&[0, 300, -300, 7].map(vertex).concat());
    file.set(&format!("/bufferViews/{view}/byteStride"), 12)
        .set("/extensionsRequired", json!(["KHR_mesh_quantization"]));
    for (name, offset, component) in [("POSITION", 0, 5122), ("NORMAL", 6, 5120), ("COLOR_0", 9, 5121)] {
        let accessor = json!({
            "bufferView": view, "byteOffset": offset, "componentType": component, "normalized": offset > 0,
            "type": "VEC3", "count": 4,
        });
        let accessor = file.push("accessors", accessor);
        file.primitive(&format!("attributes/{name}"), accessor);
    }
    let (mesh, _) = file.attribute("TEXCOORD_1", &[[0.25, 0.5]; 4]).drawn();
    assert_eq!(mesh.positions, [0.0, 300.0, -300.0, 7.0].map(|x| Vec3::new(x, -2.0, 0.0)));
    assert_eq!((mesh.normals[3], mesh.colors[3]), (Vec3::new(-1.0, 0.0, 1.0), Vec4::new(1.0, 0.2, 0.0, 1.0)));
    assert_eq!(mesh.uvs, [vec![], vec![Vec2::new(0.25, 0.5); 4]]);
}

#[test]
fn sparse_values_replace_a_view_or_zeros_and_unused_vertices_are_left_out() {
    let mut file = File::square();
    let (indices, values) = (file.view(&[0, 3]), file.view(&float_bytes(&[5.0, 5.0, 5.0, 9.0, 9.0, 9.0])));
    let indices = json!({ "bufferView": indices, "componentType": 5121 });
    file.set("/accessors/0/sparse", json!({ "count": 2, "indices": indices, "values": { "bufferView": values } }));
    let (five, nine) = (Vec3::splat(5.0), Vec3::splat(9.0));
    assert_eq!(file.drawn().0.positions, [five, Vec3::X, Vec3::Y, nine]);
    let (part, _) = file.clone().indices(4, &[3, 1, 2]).drawn();
    assert_eq!((part.positions, part.indices), (vec![Vec3::X, Vec3::Y, nine], vec![2, 0, 1]));
    assert_eq!(file.set("/accessors/0/bufferView", ()).drawn().0.positions, [five, Vec3::ZERO, Vec3::ZERO, nine]);
    file.set("/accessors/0/count", 3).is_refused("meshes[0].primitives[0]", "accessors[0].sparse: replaces element 3");
}

#[test]
fn missing_tangents_follow_u_and_split_at_a_mirror() {
    // An upright picture: with +X as the tangent, cross(normal, tangent) points up it, so w is 1.
    let upright = [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]];
    assert_eq!(File::square().bumpy(&upright).drawn().0.tangents, [Vec4::new(1.0, 0.0, 0.0, 1.0); 4]);
    assert!(File::square().bumpy(&upright).set("/materials/0", json!({})).drawn().0.tangents.is_empty());
    let given = [[0.0, 1.0, 0.0, -1.0]; 4];
    assert_eq!(File::square().bumpy(&upright).attribute("TANGENT", &given).drawn().0.tangents, given.map(Vec4::from));

    // The second triangle shows the first one's picture, folded over their edge.
    let (mesh, _) = File::square().rigged().bumpy(&[upright[0], upright[1], upright[2], upright[0]]).drawn();
    assert_eq!((mesh.positions.len(), mesh.joints.len(), mesh.morph_targets[0].positions.len()), (6, 6, 6));
    let expected = [[Vec4::new(1.0, 0.0, 0.0, 1.0); 3], [Vec4::new(0.0, -1.0, 0.0, -1.0); 3]].concat();
    assert_eq!(Vec::from_iter(mesh.corners().map(|vertex| mesh.tangents[vertex as usize])), expected);
}

#[test]
fn any_triangles_get_finite_tangents_or_none() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let mut number = || [0.0, -0.0, 1.0, -1.0, 1e-30, 3e38][random.usize(..6)];
        let (positions, uvs) = ([(); 6].map(|()| [(); 3].map(|()| number())), [(); 6].map(|()| [number(), number()]));
        let indices = [(); 60].map(|()| random.u8(..6));
        let (mesh, _) = File::square().attribute("POSITION", &positions).bumpy(&uvs).indices(4, &indices).drawn();
        assert_eq!(mesh.tangents.len(), mesh.positions.len());
    }
    let rim = Vec::from_iter((0..30_000).map(|step| Vec2::from_angle(step as f32 / 5000.0) * step.min(1) as f32));
    let positions = Vec::from_iter(rim.iter().map(|point| point.extend(0.0).to_array()));
    let uvs = Vec::from_iter(rim.iter().map(Vec2::to_array));
    assert!(
        File::square().attribute("POSITION", &positions).bumpy(&uvs).primitive("mode", 6).drawn().0.tangents.is_empty()
    );
}

#[test]
fn the_four_strongest_joints_are_kept() {
    let mut file = File::square();
    file.rigged()
        .attribute("WEIGHTS_0", &[[0.3, 0.05, 0.2, 0.1]; 4])
        .attribute("WEIGHTS_1", &[[0.35, 0.0, 0.0, 0.0]; 4]);
    let joints = file.accessor(&[1, 200, 200, 200].repeat(4), 5121, "VEC4", 4);
    let (mesh, _) = file.primitive("attributes/JOINTS_1", joints).drawn();
    assert_eq!((mesh.joints[0], mesh.weights[0]), ([0, 1, 0, 0], Vec4::new(0.3, 0.35, 0.2, 0.1)));
}
