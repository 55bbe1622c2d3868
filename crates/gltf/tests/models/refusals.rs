use manyview_gltf::{Model, Options};
use serde_json::{Value, json};

use crate::file::{File, PRIMITIVE, from_bytes, grey_jpeg, pixel};

const PART: &str = "meshes[0].primitives[0]";

#[test]
fn faults_name_their_part() {
    for (pointer, value, part, cause) in [
        ("/asset/version", json!("1.0"), "asset.version", "\"1.0\""),
        ("/asset/minVersion", json!("2.1"), "asset.minVersion", "\"2.1\""),
        ("/extensionsRequired", json!(["KHR_materials_unlit", "X_new"]), "extensionsRequired", "[\"X_new\"]"),
        ("/buffers/0/byteLength", json!(1u64 << 50), "buffers[0]", "truncated"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), PART, "bufferViews[0]: runs past"),
        ("/bufferViews/0/byteStride", json!(4), PART, "byteStride"),
        ("/accessors/0/count", json!(u64::MAX), PART, "POSITION: accessors[0]: runs past"),
        ("/accessors/0/count", json!(-1), "accessors[0].count", "-1"),
        ("/accessors/0/type", json!("VEC2"), PART, "VEC2"),
        ("/meshes/0/primitives/0/mode", json!(4), PART, "no multiple of 3"),
        ("/meshes/0/primitives/0/material", json!(3), PART, "materials[3]: does not exist"),
        ("/nodes/0/mesh", json!(1), "nodes[0]", "meshes[1]: does not exist"),
        ("/nodes/0/scale", json!([1e39, 1, 1]), "nodes[0]", "not finite"),
        ("/nodes/2/children", json!([1]), "nodes[1]", "cycle"),
        ("/nodes/0/children", json!([2]), "nodes[1].children", "two parents"),
        ("/scenes/0/nodes", json!([0]), "nodes[0]", "skins[0]: nodes[1]: is a joint outside"),
        ("/skins/0/joints", json!([1]), PART, "uses joint 1 of a skin with 1"),
        ("/animations/0/samplers/0/output", json!(0), "animations[0]", "channels[0]: samplers[0]: has 4 values"),
    ] {
        File::square().rigged().set(pointer, value).is_refused(part, cause);
    }
    File::square().indices(4, &[0, 1, 4]).is_refused(PART, "the index 4, but 4 vertices");
    File::square().attribute("NORMAL", &[[f32::NAN; 3]; 4]).is_refused(PART, "must be finite");
    let error = from_bytes(br#"{"asset": {"version": "2.0"},}"#).unwrap_err();
    assert_eq!((&*error.part, &*error.cause), ("JSON", "trailing comma at line 1 column 30"));
    // A first version's lists are objects, but it is refused for its version.
    File::square().set("/nodes", json!({})).set("/asset/version", "1.0").is_refused("asset.version", "1.0");
}

#[test]
fn no_truncated_file_loads() {
    for whole in [File::square().glb(), File::square().gltf(None).into_bytes()] {
        assert!((0..whole.len()).all(|length| from_bytes(&whole[..length]).is_err()));
    }
    for image in [&pixel()[..45], grey_jpeg().split_last_chunk::<20>().unwrap().0] {
        assert_eq!(File::square().glowing(image).load().unwrap_err().part, "images[0]");
    }
}

#[test]
fn small_files_that_claim_much_are_refused() {
    let viewless =
        |count: u64| File::square().set("/accessors/0/bufferView", ()).set("/accessors/0/count", count).clone();
    viewless(1 << 40).is_refused(PART, "more vertices");
    viewless(1 << 31).is_refused(PART, "max_bytes");
    viewless(100_000_000).is_refused(PART, "max_expansion");

    // Each primitive is within the limits, and has an attribute of its own, so that none is shared.
    let primitives = (0..5000).map(|number| json!({ "attributes": { "POSITION": 0, format!("_{number}"): 0 } }));
    let error = viewless(300_000).set("/meshes/0/primitives", Value::from_iter(primitives)).load().unwrap_err();
    assert!(error.part.starts_with("meshes[0].primitives[") && error.cause.contains("max_expansion"), "{error}");

    let mut file = File::square();
    file.set("/meshes/0/primitives", vec![file.json.pointer(PRIMITIVE).unwrap().clone(); 2000]);
    let error = file.set("/nodes", vec![json!({ "mesh": 0 }); 2000]).set("/scenes", json!([])).load().unwrap_err();
    assert!(error.part.starts_with("nodes[") && error.cause.contains("max_expansion"), "{error}");

    for (side, cause) in [(60_000u16, "sides run from"), (30_000, "max_image_pixels"), (16_000, "cannot hold")] {
        let mut jpeg = grey_jpeg();
        let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
        jpeg[frame + 5..][..4].copy_from_slice(&side.to_be_bytes().repeat(2));
        File::square().glowing(&jpeg).is_refused("images[0]", cause);
    }
}

#[test]
fn the_limit_on_bytes_counts_decoded_images() {
    let (bytes, mut options) = (File::square().glowing(&grey_jpeg()).glb(), Options::default());
    options.max_bytes = 64 * 64 * 4;
    assert_eq!(Model::from_bytes("", &bytes, &options).unwrap_err().part, "images[0]");
    options.max_bytes *= 2;
    assert!(Model::from_bytes("", &bytes, &options).is_ok());
}
