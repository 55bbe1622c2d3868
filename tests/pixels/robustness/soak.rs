//! Things and view ids come and go, and memory stays flat.

use std::{collections::VecDeque, process::Command};

use manyview::*;

use super::setting;
use crate::{effects::NEUTRAL, support::*};

const FRAMES: &str = "MANYVIEW_TEST_FRAMES";
/// Sizes repeat after this many frames, so that frames this far apart need the same memory.
const PERIOD: u64 = 20;

/// What is added in one frame, and removed a few frames later.
struct Visitors {
    root: NodeId,
    mesh: MeshId,
    materials: [MaterialId; 2],
    image: TextureId,
    target: TextureId,
}

impl Visitors {
    fn add(scene: &mut Scene, phase: u32) -> Self {
        let image = scene.add_texture(Texture::rgba8([32, 32], vec![255; 4096])).unwrap();
        let target = scene.add_texture(Texture::target([16 + phase, 16], TargetFormat::Srgb8)).unwrap();
        let mesh = scene.add_mesh(if phase.is_multiple_of(2) { Mesh::cube() } else { Mesh::cone() }).unwrap();
        let materials =
            [image, target].map(|texture| scene.add_material(Material::default().textured(texture)).unwrap());
        let root = scene.add(Node::world().at([phase as f32 / 10.0 - 1.0, 0.0, 0.0])).unwrap();
        for (material, y) in materials.into_iter().zip([-0.5, 0.5]) {
            scene.add(Node::mesh(mesh, material).child_of(root).at([0.0, y, 0.0])).unwrap();
        }
        let mut shadows = Shadows::default();
        shadows.map_size = Some(64);
        let lamp = Light::spot(Color::WHITE, 9.0, 9.0, 0.3, 0.6).with_shadows(shadows);
        scene.add(Node::light(lamp).child_of(root).at([0.0, 0.0, 3.0])).unwrap();
        Self { root, mesh, materials, image, target }
    }

    fn remove(self, scene: &mut Scene) {
        scene.remove(self.root).unwrap();
        scene.remove_mesh(self.mesh).unwrap();
        self.materials.into_iter().for_each(|material| drop(scene.remove_material(material).unwrap()));
        [self.image, self.target].into_iter().for_each(|texture| drop(scene.remove_texture(texture).unwrap()));
    }
}

/// The process's resident memory, where the system tells it.
fn resident_kib() -> Option<u64> {
    cfg!(target_os = "linux").then(|| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1).unwrap().parse().unwrap()
    })
}

#[test]
fn memory_stays_flat() {
    let Some(frames) = setting(FRAMES) else {
        // Other tests would add to the resident memory, so it runs in a process of its own.
        let mut alone = Command::new(std::env::current_exe().unwrap());
        let output =
            alone.args(["--exact", "robustness::soak::memory_stays_flat"]).env(FRAMES, "240").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("ok. 1 passed"), "{report}");
    };
    let (mut scene, mut headless) = (Scene::new(), headless([32, 24]));
    let camera = scene.add(Node::camera(Camera::default()).at([0.0, 0.0, 3.0])).unwrap();
    let (mut present, mut held) = (VecDeque::new(), Vec::new());
    for frame in 0..frames {
        let phase = (frame % PERIOD) as u32;
        let new = Visitors::add(&mut scene, phase);
        let view = |name: &str| Viewport::full_screen(format!("{name} of frame {frame}"), camera).clear(BLUE);
        let mut views = [view("target").target(new.target), view("screen").effect(NEUTRAL)];
        (views[0].world, views[1].x) = (Some(new.root), phase as f32 / 40.0);
        present.push_back(new);
        present.drain(..present.len().saturating_sub(3)).for_each(|old| old.remove(&mut scene));
        assert_eq!(headless.render(&mut scene, &views).unwrap().views[0].drawn, 2);
        gpu().wait().unwrap();
        if phase == 0 {
            held.push((headless.renderer().gpu_bytes(), resident_kib().unwrap_or(0)));
        }
    }
    let (warm, last) = (held[held.len() / 3], held[held.len() - 1]);
    println!("GPU bytes and resident KiB go from {warm:?} to {last:?}");
    assert!(last.0 <= warm.0 && last.1 <= warm.1 + 2048, "{held:?}");
}
