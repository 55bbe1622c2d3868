//! The demo, as a user meets it: in a window on a virtual X display, and without any display.
#![cfg(target_os = "linux")]

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use manyview::{Texels, gltf::load_texture};

/// What the demo draws between its panes.
const GAP: [u8; 4] = [0x14, 0x1a, 0x26, 0xff];

fn demo() -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let built = test.ancestors().map(|folder| folder.join("examples/split_screen")).find(|file| file.is_file());
    built.expect("this test needs the examples, which `cargo test --workspace` builds")
}

/// The columns and the rows of a screenshot that are gaps between panes, and its size.
fn gaps(file: &Path) -> (Vec<usize>, Vec<usize>, [u32; 2]) {
    let picture = load_texture(file, &Default::default()).unwrap();
    let Texels::Rgba8(bytes) = &picture.texels else { panic!("a screenshot has 8 bits") };
    let [width, height] = picture.size.map(|side| side as usize);
    let is_gap = |x: usize, y: usize| bytes.as_chunks().0[y * width + x] == GAP;
    let columns = (0..width).filter(|&x| (0..height / 4).all(|y| is_gap(x, y)));
    let rows = (0..height).filter(|&y| (0..width / 4).all(|x| is_gap(x, y)));
    (columns.collect(), rows.take_while(|&y| y < height * 3 / 4).collect(), picture.size)
}

#[test]
fn it_follows_a_resize_and_keys_while_it_runs() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("window.png");
    let user = r#"
        set -e
        "$0" --screenshot "$1" &
        window=$(xdotool search --sync --onlyvisible --name split_screen)
        for size in "1 1" "1400 300" "900 730"; do xdotool windowsize --sync "$window" $size; sleep 0.3; done
        xdotool windowfocus --sync "$window" key w g 4 Escape
        wait $!
    "#;
    let mut display = Command::new("xvfb-run");
    display.args(["--auto-servernum", "timeout", "300", "sh", "-c", user]).arg(demo()).arg(&file);
    let output = display.env_remove("WAYLAND_DISPLAY").output().expect("this test needs `xvfb-run`; see the README");
    assert!(output.status.success(), "{output:?}");
    // Four panes, 4 pixels apart, over a footer of 26.
    assert_eq!(gaps(&file), ((448..452).collect(), (350..354).collect(), [900, 730]));
}

#[test]
fn without_a_display_it_says_where_its_picture_is() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).canonicalize().unwrap();
    let mut demo = Command::new(demo());
    let output = demo.current_dir(&folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let file = folder.join("split_screen.png");
    assert!(String::from_utf8_lossy(&output.stdout).contains(file.to_str().unwrap()), "{output:?}");
    assert_eq!(gaps(&file), ((638..642).collect(), vec![], [1280, 720]));
}
