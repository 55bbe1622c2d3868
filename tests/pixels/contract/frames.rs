//! What a frame costs, and that memory comes back.

use manyview::*;

use crate::support::*;

#[test]
fn plain_views_share_one_list_and_one_pass_and_a_steady_frame_creates_nothing() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([32, 32]));
    scene.add_default_lights();
    let quad = scene.add_mesh(Mesh::quad()).unwrap();
    let nodes: Vec<_> = (0..50u8)
        .map(|shade| {
            let material = scene.add_material(Material::lit(Color::rgb(f32::from(shade) / 50.0, 0.0, 0.0))).unwrap();
            scene.add(Node::mesh(quad, material).at([2.0, 2.0, 0.0])).unwrap()
        })
        .collect();
    let tile = |id: i32| Viewport::new(id as usize, camera, PixelRect::new(id % 8 * 4, id / 8 * 4, 4, 4)).clear(BLUE);
    let views: Vec<_> = (0..64).map(tile).collect();
    for (number, &node) in nodes[..6].iter().enumerate() {
        scene.set_position(node, [1.0, 1.0, 0.0]).unwrap();
        let stats = headless.render(&mut scene, &views).unwrap();
        assert_eq!((stats.render_list_builds, stats.render_passes, stats.draw_calls), (1, 1, 64));
        assert!(stats.views.iter().all(|view| view.drawn == 50));
        assert_eq!(stats.objects_created > 0, number == 0, "in frame {number}");
    }
}

#[test]
fn memory_comes_back_when_meshes_textures_and_scenes_go() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([8, 8]));
    add_quad(&mut scene, [0.0, 0.0, 4.0, 4.0], 0.0, Material::unlit(RED));
    let views = [Viewport::full_screen("view", camera)];
    let mut held = |scene: &mut Scene, views: &[Viewport]| {
        (0..3).for_each(|_| _ = headless.render(scene, views).unwrap());
        headless.renderer().gpu_bytes()
    };
    let load = |scene: &mut Scene| {
        let texture = scene.add_texture(Texture::rgba8([256, 256], vec![255; 1 << 18])).unwrap();
        let mut mesh = Mesh::quad();
        mesh.indices.resize(3 << 19, 0);
        let node = shape(scene, mesh, Material::unlit(GREEN).textured(texture));
        let mesh = node.mesh.unwrap();
        scene.add(node).unwrap();
        (mesh, texture)
    };
    let before = held(&mut scene, &views);
    for _ in 0..2 {
        let (mesh, texture) = load(&mut scene);
        assert!(held(&mut scene, &views) >= before + (6 << 20) + (1 << 18));
        scene.remove_mesh(mesh).unwrap();
        scene.remove_texture(texture).unwrap();
        assert_eq!(held(&mut scene, &views), before);
    }
    let (mut other, camera) = flat_scene();
    load(&mut other);
    assert!(held(&mut other, &[Viewport::full_screen("view", camera)]) > before);
    drop(other);
    assert_eq!(held(&mut scene, &views), before);
}

#[test]
fn a_target_that_is_resized_in_every_frame_holds_little() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([1, 1]));
    for width in 1000..1060 {
        headless.resize([width, 1000]).unwrap();
        headless.render(&mut scene, &[Viewport::full_screen("view", camera)]).unwrap();
        // Idle scratch may take 64 MiB, where these depth attachments together take 247 MB.
        assert!(headless.renderer().gpu_bytes() < (64 << 20) + 3 * 1060 * 1000 * 4);
    }
}
