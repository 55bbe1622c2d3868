//! Any bytes are refused, or give a model that a scene takes. Small `.glb` files make the best corpus.

#![no_main]

use manyview_gltf::{Model, Options};
use manyview_scene::{Node, Scene};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Well below the fuzzer's own limit on memory.
    let mut options = Options::default();
    options.max_bytes = 64 << 20;
    let Ok(model) = Model::from_bytes("fuzz", bytes, &options) else { return };

    let mut scene = Scene::new();
    let prefab = model.add_to(&mut scene).expect("a model that loads is valid");
    let mut animator = prefab.place(&mut scene, Node::group()).expect("and so are its nodes").animator;
    for clip in prefab.clips() {
        animator.cross_fade(clip.clone(), 0.5).expect("and its clips");
        animator.advance(&mut scene, 0.3).expect("the time is valid");
    }
    scene.settle();
});
