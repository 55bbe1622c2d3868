//! `manyview capture`.

use std::fs;

use manyview::glam::{DMat4, DVec3};
use serde_json::{Value, json};

use crate::common::{Folder, array};

#[test]
fn every_depth_pixel_unprojects_onto_the_model() {
    let folder = Folder::new();
    folder.model("box.gltf", |_| ());
    folder.run("capture box.gltf --views 7 --size 48x30 -o out", 0);
    let set = format!("out/{}", folder.list("out")[0]);
    let manifest: Value =
        serde_json::from_slice(&fs::read(folder.path(&set).join("transforms.json")).unwrap()).unwrap();
    let [fx, fy, cx, cy, angle] =
        ["fl_x", "fl_y", "cx", "cy", "camera_angle_x"].map(|key| manifest[key].as_f64().unwrap());
    assert!((cx, cy) == (24.0, 15.0) && ((angle / 2.0).tan() - 24.0 / fx).abs() < 1e-6);

    let (frames, center) = (manifest["frames"].as_array().unwrap(), DVec3::X * 10.0);
    let mut directions = DVec3::ZERO;
    for frame in frames {
        let rows = serde_json::from_value(frame["transform_matrix"].clone()).unwrap();
        let world_from_camera = DMat4::from_cols_array_2d(&rows).transpose();
        directions += (world_from_camera.w_axis.truncate() - center).normalize();
        let [image, depth] =
            ["file_path", "depth_file_path"].map(|key| format!("{set}/{}", frame[key].as_str().unwrap()));
        let (picture, (shape, depth)) = (folder.picture(&image), array::<f32>(&folder.path(&depth)));
        assert!(shape == [30, 48] && depth.iter().filter(|depth| depth.is_finite()).count() > 60);
        for ((u, v, pixel), depth) in picture.enumerate_pixels().zip(depth) {
            assert!(pixel[3] == 0 || (1..47).contains(&u) && (1..29).contains(&v), "the model is cut off");
            assert!(if depth.is_finite() { pixel[3] > 0 } else { pixel[3] < 255 });
            let ray = DVec3::new((f64::from(u) + 0.5 - cx) / fx, (cy - f64::from(v) - 0.5) / fy, -1.0);
            let point = world_from_camera.transform_point3(ray * f64::from(depth));
            let off_the_box = ((point - center).abs() - DVec3::new(1.0, 0.5, 0.5)).max_element().abs();
            assert!(depth.is_infinite() || off_the_box < 2e-3, "{off_the_box} at {u}, {v} of {image}");
        }
    }
    assert!(frames.len() == 7 && directions.length() < 1.0, "the cameras are not all around");
}

#[test]
fn namesakes_get_a_folder_each_also_from_separate_processes() {
    let folder = Folder::new();
    let children = ["a", "b"].map(|subfolder| {
        folder.model(&format!("{subfolder}/box.gltf"), |_| ());
        folder.command(&format!("capture {subfolder}/box.gltf --views 1 --size 8x8 -o out")).spawn().unwrap()
    });
    assert_eq!(children.map(|mut child| child.wait().unwrap().success()), [true; 2]);
    let [_, said] = folder.run("capture b/box.gltf a/box.gltf ./a/box.gltf --views 1 --size 8x8 -o out", 0);
    assert!(said.contains("0 captured, 2 already complete") && folder.list("out").len() == 2, "{said}");
}

#[test]
fn broken_models_are_listed_and_the_others_captured() {
    let folder = Folder::new();
    folder.model("box.gltf", |_| ());
    folder.model("empty.gltf", |model| model["scenes"] = json!([{}]));
    folder.write("broken.glb", "glTF");
    let [_, said] = folder.run("capture broken.glb missing.glb empty.gltf box.gltf --views 2 --size 8x8 -o out", 1);
    assert!(["broken.glb", "missing.glb", "empty.gltf", "1 captured"].iter().all(|part| said.contains(part)), "{said}");
    let [set] = &folder.list("out")[..] else { panic!("only the good model has a folder") };
    assert_eq!(folder.list(&format!("out/{set}")), ["depth", "images", "transforms.json"]);
}

#[test]
fn only_what_is_incomplete_or_out_of_date_is_captured_again() {
    let folder = Folder::new();
    folder.model("box.gltf", |_| ());
    let captures = |options| folder.run(&format!("capture box.gltf -o out {options}"), 0)[1].contains("1 captured");
    assert!(captures("--views 3 --size 8x8") && !captures("--views 3 --size 8x8"));
    let images = format!("out/{}/images", folder.list("out")[0]);
    fs::remove_file(folder.path(&images).join("0001.png")).unwrap();
    assert!(captures("--views 3 --size 8x8") && captures("--views 3 --size 8x9"));
    folder.model("box.gltf", |model| model["nodes"][0]["name"] = json!("edited"));
    assert!(captures("--views 3 --size 8x9"));
    folder.write(&format!("{images}/notes.txt"), "mine");
    assert!(captures("--views 2 --size 8x9"));
    assert_eq!(folder.list(&images), ["0000.png", "0001.png", "notes.txt"]);
}
