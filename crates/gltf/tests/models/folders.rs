use std::fs;

use manyview_gltf::{Error, Model, Options};
use tempfile::TempDir;

use crate::file::{File, from_bytes, pixel, place};

/// A folder with the square's buffer as `outside.bin` and as `model/é b.bin`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("model")).unwrap();
    for name in ["outside.bin", "model/é b.bin"] {
        fs::write(folder.path().join(name), File::square().binary).unwrap();
    }
    folder
}

fn load(folder: &TempDir, uri: &str, options: &Options) -> Result<usize, Error> {
    let path = folder.path().join("model/square.gltf");
    fs::write(&path, format!("\u{feff}{}\r\n", File::square().gltf(Some(uri)))).unwrap();
    Model::load_with(path, options).map(|model| place(model).1.nodes.len())
}

#[track_caller]
fn is_refused(folder: &TempDir, uri: &str, cause: &str) {
    let error = load(folder, uri, &Options::default()).unwrap_err();
    assert!(
        error.file.ends_with("square.gltf") && error.part == "buffers[0]" && error.cause.contains(cause),
        "{error}"
    );
}

#[test]
fn files_load_as_people_save_them() {
    let folder = folder();
    for uri in ["%C3%A9%20b.bin", "é b.bin", ".\\é b.bin", "../model/é b.bin"] {
        assert_eq!(load(&folder, uri, &Options::default()), Ok(1));
    }
    assert!(from_bytes(File::square().gltf(None).as_bytes()).is_ok());

    let text = File::square().gltf(Some("outside.bin"));
    assert!(from_bytes(text.as_bytes()).unwrap_err().cause.contains("has no `folder`"));
    assert!(Model::from_bytes("", text.as_bytes(), &Options::default().in_folder(folder.path())).is_ok());
}

#[test]
fn nothing_outside_the_folder_is_read_unless_allowed() {
    let (folder, allowing) = (folder(), Options::default().allowing_outside_folder());
    let absolute = folder.path().join("outside.bin").display().to_string();
    for uri in ["../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", &absolute] {
        is_refused(&folder, uri, "outside the model's folder");
        assert_eq!(load(&folder, uri, &allowing), Ok(1));
    }
    is_refused(&folder, "../absent.bin", "outside the model's folder");
    is_refused(&folder, "absent.bin", "\"absent.bin\"");
    is_refused(&folder, ".", "not a regular file");
    assert!(load(&folder, &format!("file://{absolute}"), &allowing).unwrap_err().cause.contains("is a URL"));
}

#[cfg(unix)]
#[test]
fn links_do_not_escape_and_pipes_are_not_opened() {
    let folder = folder();
    std::os::unix::fs::symlink("..", folder.path().join("model/up")).unwrap();
    is_refused(&folder, "up/outside.bin", "outside the model's folder");
    assert_eq!(load(&folder, "up/model/é b.bin", &Options::default()), Ok(1));

    let pipe = folder.path().join("model/pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    is_refused(&folder, "pipe", "not a regular file");
    assert!(Model::load(pipe).unwrap_err().cause.contains("not a regular file"));
}

#[test]
fn a_missing_image_is_named() {
    let folder = folder();
    let bytes = File::square().glowing(&pixel()).set("/images/0/uri", "wood.png").glb();
    let load = || Model::from_bytes("", &bytes, &Options::default().in_folder(folder.path()));
    let error = load().unwrap_err();
    assert!(error.part == "images[0]" && error.cause.contains("wood.png"), "{error}");
    fs::write(folder.path().join("wood.png"), pixel()).unwrap();
    assert!(load().is_ok());
}
