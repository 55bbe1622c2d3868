//! Several calls to a frame, encoders that are dropped, several scenes, and a lost device.

use std::assert_matches;

use super::*;

const SIZE: [u32; 2] = [32, 32];

/// A textured cube that casts shadows on a floor, and a view of them.
fn shadowed_scene() -> (Scene, [Viewport; 1], NodeId) {
    let mut scene = Scene::new();
    let texture = scene.add_texture(Texture::rgba8([1, 1], vec![255, 128, 0, 255])).unwrap();
    let floor = shape(&mut scene, Mesh::plane(), Material::default());
    scene.add(floor.scaled([8.0; 3])).unwrap();
    let cube = shape(&mut scene, Mesh::cube(), Material::default().textured(texture));
    let cube = scene.add(cube.at([0.0, 1.0, 0.0])).unwrap();
    let shadows = Shadows::default();
    scene.add(Node::light(Light::sun(Color::WHITE, 1.0).with_shadows(shadows)).facing([1.0, -1.0, 0.0])).unwrap();
    let lamp = Light::spot(BLUE, 20.0, 20.0, 0.6, 0.8).with_shadows(shadows);
    scene.add(Node::light(lamp).at([2.0, 4.0, 0.0]).looking_at([0.0; 3])).unwrap();
    let camera = scene.add(Node::camera(Camera::default()).at([0.0, 5.0, 4.0]).looking_at([0.0; 3])).unwrap();
    (scene, [Viewport::full_screen("view", camera).clear(GREEN)], cube)
}

/// One of [`EDITS`] edits, each to something else that the renderer keeps on the GPU.
fn edit(scene: &mut Scene, view: &Viewport, cube: NodeId, step: usize) {
    let (mesh, material) = scene.node(cube).and_then(|node| node.mesh.zip(node.material)).unwrap();
    let texture = scene.material(material).unwrap().base_color_texture.unwrap().texture;
    let lamp = scene.nodes().filter(|(_, node)| node.light.is_some()).last().unwrap().0;
    match step {
        0 => scene.set_position(cube, [0.5, 1.0, 0.0]).unwrap(),
        1 => scene.set_position(cube, [-1.0, 1.0, 1.0]).unwrap(),
        2 => scene.set_position(view.camera, [0.5, 5.0, 4.0]).unwrap(),
        3 => scene.edit_material(material, |material| material.base_color = RED).unwrap(),
        4 => drop(scene.set_texture(texture, Texture::rgba8([1, 1], vec![90, 0, 0, 255])).unwrap()),
        5 => {
            let mut wider = Mesh::cube();
            wider.positions.iter_mut().for_each(|position| position.x *= 2.0);
            scene.set_mesh(mesh, wider).unwrap();
        }
        6 => scene.set_position(lamp, [1.0, 3.0, 0.0]).unwrap(),
        _ => scene.remove(cube).unwrap(),
    }
}

const EDITS: usize = 8;

#[test]
fn calls_before_one_submit_and_after_dropped_encoders_show_the_scene_as_it_was() {
    let (mut renderer, color) = (renderer(), canvas(SIZE, SRGB));
    let (mut scene, views, cube) = shadowed_scene();
    let expected: [_; EDITS] = std::array::from_fn(|step| {
        edit(&mut scene, &views[0], cube, step);
        renderer.render(&mut scene, &views, &target(&color)).unwrap();
        read_attachment(&color)
    });
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));

    // In one encoder, and in one encoder for each call.
    for calls_per_encoder in [EDITS, 1] {
        let (mut scene, views, cube) = shadowed_scene();
        let (colors, mut encoders) = (expected.each_ref().map(|_| canvas(SIZE, SRGB)), Vec::new());
        for (step, color) in colors.iter().enumerate() {
            if step % calls_per_encoder == 0 {
                encoders.push(gpu().device.create_command_encoder(&Default::default()));
            }
            edit(&mut scene, &views[0], cube, step);
            renderer.record(&mut scene, &views, &target(color), encoders.last_mut().unwrap()).unwrap();
        }
        gpu().queue.submit(encoders.into_iter().map(wgpu::CommandEncoder::finish));
        renderer.end_frame();
        colors.iter().zip(&expected).for_each(|(color, expected)| assert_same(&read_attachment(color), expected));
    }

    let (mut scene, views, cube) = shadowed_scene();
    for (step, expected) in expected.iter().enumerate() {
        edit(&mut scene, &views[0], cube, step);
        let mut dropped = gpu().device.create_command_encoder(&Default::default());
        renderer.record(&mut scene, &views, &target(&color), &mut dropped).unwrap();
        if step % 2 == 0 {
            drop(dropped);
        } else {
            drop(dropped.finish());
            renderer.end_frame();
        }
        renderer.render(&mut scene, &views, &target(&color)).unwrap();
        assert_same(&read_attachment(&color), expected);
    }
}

#[test]
fn a_frame_may_outgrow_its_buffers_between_calls() {
    let ((mut scene, camera), color) = (flat_scene(), canvas([4, 1], SRGB));
    let quad = add_sheet(&mut scene, 0.5, RED);
    let (node, mut renderer) = (scene.node(quad).unwrap().clone(), renderer());
    let colors = [RED, GREEN, BLUE, Color::WHITE];
    let mut record = |renderer: &mut Renderer, encoder: &mut wgpu::CommandEncoder, growth| {
        for (x, shade) in colors.into_iter().enumerate() {
            (0..growth).for_each(|_| _ = scene.add(node.clone()).unwrap());
            scene.edit_material(node.material.unwrap(), |material| material.base_color = shade).unwrap();
            let view = Viewport::new("view", camera, [x as f32, 0.0, 1.0, 1.0]);
            renderer.record(&mut scene, &[view], &target(&color), encoder).unwrap();
        }
    };
    for growth in [700, 0] {
        host_frame(&mut renderer, |renderer, encoder| record(renderer, encoder, growth));
        assert_eq!(read_attachment(&color).pixels, colors.map(bytes));
    }
}

#[test]
fn scenes_share_a_renderer_and_a_refused_call_spoils_no_other() {
    let (mut renderer, color) = (renderer(), canvas([4, 1], SRGB));
    // Their handles have the same numbers, and mean other things.
    let mut scenes = [(0.0, RED), (1.0, GREEN)].map(|(shift, shade)| {
        let ((mut scene, camera), mut mesh) = (flat_scene(), Mesh::quad());
        mesh.positions.iter_mut().for_each(|position| *position += Vec3::new(0.5 + shift, 0.5, 0.0));
        let node = shape(&mut scene, mesh, Material::unlit(shade));
        scene.add(node).unwrap();
        (scene, Viewport::new("view", camera, [2.0 * shift, 0.0, 2.0, 1.0]).clear(BLUE))
    });
    for number in 0..3 {
        host_frame(&mut renderer, |renderer, encoder| {
            for (scene, view) in &mut scenes {
                let stats = renderer.record(scene, std::slice::from_ref(view), &target(&color), encoder).unwrap();
                assert_eq!(stats.objects_created > 0, number == 0);
                let twice = [view.clone().clear(RED), view.clone()];
                renderer.record(scene, &twice, &target(&color), encoder).unwrap_err();
            }
        });
        assert_eq!(read_attachment(&color).pixels, [RED, BLUE, BLUE, GREEN].map(bytes));
    }
}

#[test]
fn after_device_loss_a_new_renderer_draws_the_same_pixels() {
    let ((mut scene, views, cube), doomed) = (shadowed_scene(), new_gpu());
    let mut first = Headless::on(&doomed, SIZE, Outputs::COLOR).unwrap();
    let before = frame(&mut first, &mut scene, &views);
    let mut batch = CameraBatch::new(&doomed, SIZE, Outputs::IDS).unwrap();
    batch.views = views.to_vec();
    batch.submit(&mut scene).unwrap().read().unwrap();
    doomed.device.destroy();
    assert_matches!(batch.submit(&mut scene).and_then(PendingBatch::read).err(), Some(RenderError::Device(_)));
    let mesh = scene.node(cube).unwrap().mesh.unwrap();
    scene.set_mesh(mesh, Mesh::cube()).unwrap();
    let error = first.render(&mut scene, &views).map(drop).and_then(|()| first.read()).unwrap_err();
    assert_matches!(error, RenderError::Device(_));
    assert_same(&draw(&mut scene, &views, SIZE), &before);
}

#[test]
fn a_device_with_optional_features_draws_the_same_pixels() {
    let (mut scene, camera) = flat_scene();
    scene.add_default_lights();
    // Each has a mesh of its own, so that a pass has many draws and is flushed between them.
    for step in 0..48u8 {
        let along = f32::from(step);
        let paint = Material::lit(Color::rgba(along / 48.0, 0.5, 0.2, if step % 4 == 0 { 0.5 } else { 1.0 }));
        let ball = shape(&mut scene, Mesh::sphere(), paint);
        scene.add(ball.at([along, 12.0, 5.0 * along.sin()]).scaled([16.0; 3])).unwrap();
    }
    let view = |id: usize| Viewport::new(id, camera, [0.0, 24.0 * id as f32, 48.0, 24.0]).clear(BLUE);
    let views = [view(0), view(1).msaa(4), view(2)];
    let expected = draw(&mut scene, &views, [48, 72]);
    let mut featured = Headless::on(&Gpu::new(AdapterChoice::Software).unwrap(), [48, 72], Outputs::COLOR).unwrap();
    (0..3).for_each(|_| assert_same(&frame(&mut featured, &mut scene, &views), &expected));
}
