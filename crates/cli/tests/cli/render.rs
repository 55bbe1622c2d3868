//! `manyview render`.

use std::fs;

use image::GenericImageView;
use serde_json::{Value, json};

use crate::common::{Folder, VIEW, array};

/// An 8 x 6 picture whose upper half is a blue view. In that view's top-left 2 x 2 pixels is a quad, 3 from the camera,
/// that is red above and green below.
fn corner_stage(folder: &Folder) {
    folder.image("flag.png", &[[255, 0, 0, 255], [0, 255, 0, 255]]);
    folder.write(
        "stage.toml",
        r##"size = [8, 6]
        background = "#808080"
        node = [
            { shape = "box", layers = ["hidden"], position = [4, 1, 0] },
            { shape = "quad", texture = "flag.png", unlit = true, position = [1, 2, -3], scale = [2, 2, 1] },
        ]
        camera = [{ name = "eye", kind = "screen", layers = ["default"] }]
        viewport = [{ id = "\"\u001b\u009b", camera = "eye", rect = [0, 3, 8, 3], clear_color = "blue" }]"##,
    );
}

#[test]
fn a_stage_gives_its_picture_arrays_and_statistics() {
    let folder = Folder::new();
    corner_stage(&folder);
    let [stats, said] = folder.run("render stage.toml -o o.png --stats --depth d.npy --ids i.npy --normals n.npy", 0);
    assert_eq!(said, "");

    let picture = folder.picture("o.png");
    let expected = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [128, 128, 128, 255]];
    assert_eq!((picture.dimensions(), [0, 1, 2, 3].map(|row| picture[(1, row)].0)), ((8, 6), expected));

    let ((shape, depth), (_, ids)) = (array::<f32>(&folder.path("d.npy")), array::<u32>(&folder.path("i.npy")));
    let (normal_shape, normals) = array::<f32>(&folder.path("n.npy"));
    assert_eq!((shape, normal_shape), (vec![6, 8], vec![6, 8, 3]));
    for pixel in 0..48 {
        let is_quad = pixel % 8 < 2 && pixel / 8 < 2;
        assert!(if is_quad { (depth[pixel] - 3.0).abs() < 1e-3 } else { depth[pixel] == f32::INFINITY }, "{depth:?}");
        assert_eq!((ids[pixel], normals[3 * pixel + 2].round()), if is_quad { (2, 1.0) } else { (0, 0.0) });
    }

    assert!(!stats.contains(['\u{1b}', '\u{9b}']));
    let stats: Value = serde_json::from_str(&stats).unwrap();
    let view = &stats["views"][0];
    assert_eq!((&view["id"], &view["pixel_rect"]), (&json!("\"\u{1b}\u{9b}"), &json!([0, 3, 8, 3])));
    assert_eq!(["drawn", "culled", "layer_filtered"].map(|key| view[key].as_u64()), [1, 0, 1].map(Some));
    assert_eq!(stats["render_list_builds"], 1);
    assert!(["render_passes", "draw_calls", "uploaded_bytes"].iter().all(|&key| stats[key].as_u64() > Some(0)));
}

#[test]
fn a_model_is_framed_and_lit_in_four_views() {
    let own_light = |model: &mut Value| {
        model["extensions"] = json!({ "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 54351 }] } });
        let light = json!({ "translation": [13, 4, 4], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
        model["nodes"].as_array_mut().unwrap().push(light);
        model["scenes"][0]["nodes"] = json!([0, 1]);
    };
    let folder = Folder::new();
    for (metallic, roughness, has_light) in [(0, 1, false), (1, 0, false), (1, 1, false), (0, 1, true)] {
        folder.model("box.gltf", |model| {
            model["materials"][0]["pbrMetallicRoughness"] =
                json!({ "baseColorFactor": [0.6, 0.6, 0.6, 1], "metallicFactor": metallic, "roughnessFactor": roughness });
            has_light.then(|| own_light(model));
        });
        folder.run("render box.gltf -o o.png --size 128x96", 0);
        let picture = folder.picture("o.png");
        assert_eq!(picture.dimensions(), (128, 96));
        for (left, top, aspect) in [(0, 0, Some(2.0)), (64, 0, Some(1.0)), (0, 48, Some(2.0)), (64, 48, None)] {
            let pane = picture.view(left, top, 64, 48);
            let solid = Vec::from_iter(pane.pixels().filter(|(_, _, pixel)| pixel[3] == 255));
            let span = |axis: fn(&(u32, u32, _)) -> u32| solid.iter().map(axis).min().zip(solid.iter().map(axis).max());
            let ((x0, x1), (y0, y1)) = span(|at| at.0).zip(span(|at| at.1)).unwrap();
            assert!(x0 > 0 && y0 > 0 && x1 < 63 && y1 < 47 && (x1 - x0 > 44 || y1 - y0 > 33), "{left}, {top}");
            assert!(
                aspect.is_none_or(|aspect| (f64::from(x1 - x0 + 1) / f64::from(y1 - y0 + 1) - aspect).abs() < 0.15)
            );
            let mean = solid.iter().map(|(_, _, pixel)| usize::from(pixel[1])).sum::<usize>() / solid.len();
            assert!((80..245).contains(&mean), "{mean} at {left}, {top} with {metallic}, {roughness}, {has_light}");
        }
        let [front, side] = [32, 96].map(|x| picture[(x, 24)][1]);
        assert!(front.abs_diff(side) > 12, "two sides look alike: {front} and {side} with {metallic}, {roughness}");
    }
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    corner_stage(&folder);
    folder.model("box.gltf", |_| ());
    folder.write("typo.toml", "sise = 1");
    folder.write("samples.toml", format!("{VIEW}samples = 3"));
    folder.write("bad.wgsl", "fn effect(pixel: vec2i) -> vec4f {\n    return oops;\n}");
    folder.write("shader.toml", format!("{VIEW}effects = [{{ kind = 'wgsl', file = 'bad.wgsl' }}]"));
    folder.write("old.png", "old");
    let contents =
        || Vec::from_iter(folder.list("").into_iter().map(|name| (fs::read(folder.path(&name)).unwrap(), name)));
    let before = contents();
    for (arguments, code, expected) in [
        ("typo.toml -o old.png", 1, "typo.toml:1:1"),
        ("samples.toml -o old.png", 1, "samples.toml:9:"),
        ("shader.toml -o old.png", 1, "bad.wgsl:2:"),
        ("missing.toml -o old.png", 1, "missing.toml"),
        ("flag.png -o old.png", 1, "neither a stage"),
        ("stage.toml -o old.png --depth missing/d.npy", 1, "folder is missing"),
        ("stage.toml -o old.png --depth .", 1, "is a folder"),
        ("stage.toml -o old.png --ids ./old.png", 1, "two outputs"),
        ("stage.toml -o old.png --depth stage.toml", 1, "one of the inputs"),
        ("stage.toml -o flag.png", 1, "one of the inputs"),
        ("box.gltf -o old.png --depth box.bin", 1, "one of the inputs"),
        ("stage.toml -o new.jpg", 1, "PNG"),
        ("stage.toml -o old.png --size 4x4", 1, "its own `size`"),
        ("box.gltf -o old.png --size 100000x4", 2, "16384"),
    ] {
        let [printed, said] = folder.run(&format!("render {arguments}"), code);
        assert!(printed.is_empty() && said.contains(expected), "{arguments}: {said}");
        assert!(contents() == before, "{arguments}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::new();
    corner_stage(&folder);
    let (_, writer) = std::io::pipe().unwrap();
    assert!(folder.command("render stage.toml -o o.png --stats").stdout(writer).status().unwrap().success());
    assert_eq!(folder.picture("o.png").dimensions(), (8, 6));
}

#[cfg(unix)]
#[test]
fn outputs_have_ordinary_permissions_and_keep_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new();
    corner_stage(&folder);
    fs::set_permissions(folder.write("private.png", "old"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("private.png", folder.path("link.png")).unwrap();
    folder.run("render stage.toml -o link.png --depth new.npy", 0);
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("new.npy"), mode("private.png")), (mode("stage.toml"), 0o640));
    assert!(folder.path("link.png").is_symlink() && folder.picture("private.png").width() == 8);
}
