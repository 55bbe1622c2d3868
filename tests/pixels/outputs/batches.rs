//! Many cameras as arrays.

use std::assert_matches;

use super::*;

/// A scene whose cameras each see a 2 x 1 quad of their own, at a place, a depth and an id that tell their number.
fn numbered_scene(count: u32) -> (Scene, Vec<NodeId>) {
    let (mut scene, lens) = (Scene::new(), Camera::screen(ScreenOrigin::TopLeft, ScreenUnits::Physical));
    let quad = shape(&mut scene, Mesh::quad(), Material::unlit(RED)).scaled([2.0, 1.0, 1.0]);
    let cameras = (0..count).map(|number| {
        let camera = scene.add(Node::camera(lens).at([0.0, 2048.0 * number as f32, 0.0])).unwrap();
        let place = [1.0 + (number % 4) as f32, 0.5 + (number % 3) as f32, -(number as f32)];
        scene.add(quad.clone().at(place).with_id(number + 1).child_of(camera)).unwrap();
        camera
    });
    let cameras = cameras.collect();
    (scene, cameras)
}

#[test]
fn a_batch_over_several_pages_gives_each_camera_its_own_arrays() {
    // A page has one row of the first size, two columns of the second, and only two pictures of the third.
    for (size, count) in [([5, 3], 7), ([700, 3], 5), ([1025, 700], 3)] {
        let (mut scene, cameras) = numbered_scene(count);
        let outputs = if size[1] > 3 { Outputs::IDS } else { Outputs::all() };
        let mut batch = CameraBatch::new(gpu(), size, outputs).unwrap();
        batch.background = BLUE;
        batch.set_cameras(cameras);
        let images = batch.submit(&mut scene).unwrap().read().unwrap();
        assert_eq!((images.count, images.size), (count as usize, size));

        let pixels = (size[0] * size[1]) as usize;
        let mut ids = vec![0; count as usize * pixels];
        for number in 0..count {
            ids[number as usize * pixels + (number % 3 * size[0] + number % 4) as usize..][..2].fill(number + 1);
        }
        assert!(images.ids == ids, "at {size:?}");
        if outputs == Outputs::IDS {
            assert!(images.color.is_empty() && images.depth.is_empty() && images.normals.is_empty());
            assert_ne!(batch.tile(0, outputs).unwrap().0, batch.tile(2, outputs).unwrap().0);
            continue;
        }
        let found = images.color.iter().zip(&images.depth).zip(&images.normals);
        assert!(found.map(|((&color, &depth), &normal)| (color, depth, normal)).eq(ids.iter().map(|&id| match id {
            0 => (bytes(BLUE), f32::INFINITY, [0.0; 3]),
            _ => (bytes(RED), id as f32 - 1.0, [0.0, 0.0, 1.0]),
        })));
    }
}

#[test]
fn pending_batches_each_keep_their_own_frame() {
    let (mut scene, cameras) = numbered_scene(6);
    let mut batch = CameraBatch::new(gpu(), [5, 3], Outputs::IDS).unwrap();
    let (marked, mut images) = (scene.children(cameras[0]).next().unwrap(), BatchImages::default());
    // The second round takes the first one's buffers, and the count changes while batches are pending.
    for counts in [[2, 2, 2], [2, 2, 6], [6, 0, 1]] {
        let mut id = 100;
        let pending = counts.map(|count| {
            id += 1;
            scene.edit(marked, |node| node.object_id = Some(id)).unwrap();
            batch.set_cameras(cameras[..count].iter().copied());
            drop(batch.submit(&mut scene).unwrap());
            (batch.submit(&mut scene).unwrap(), count, id)
        });
        for (pending, count, id) in pending.into_iter().rev() {
            pending.read_into(&mut images).unwrap();
            let highest: Vec<_> = images.ids.chunks(15).map(|picture| *picture.iter().max().unwrap()).collect();
            assert_eq!(highest, [id, 2, 3, 4, 5, 6][..count]);
        }
    }
    let pending = batch.submit(&mut scene).unwrap();
    gpu().wait().unwrap();
    while !pending.is_ready() {
        std::thread::yield_now();
    }
    assert_eq!(batch.renderer().stats().objects_created, 0);
}

#[test]
fn a_batchs_pictures_can_stay_on_the_gpu() {
    let (mut scene, cameras) = numbered_scene(4);
    let mut batch = CameraBatch::new(gpu(), [700, 3], Outputs::COLOR).unwrap();
    batch.set_cameras(cameras);
    batch.render(&mut scene).unwrap();
    let (page, [x, y]) = batch.tile(3, Outputs::COLOR).unwrap();
    let page = read_attachment(page);
    assert_eq!([2, 3, 4, 5].map(|column| page.pixel(x + column, y).unwrap()[3]), [0, 255, 255, 0]);
    assert!(batch.tile(4, Outputs::COLOR).is_none() && batch.tile(0, Outputs::DEPTH).is_none());
}

#[test]
fn a_view_of_a_world_sees_that_and_the_shared_scenery_at_no_cost_for_the_rest() {
    let (mut scene, camera) = flat_scene();
    add_marked(&mut scene, 1000, [0.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(RED));
    let mut batch = CameraBatch::new(gpu(), [3, 1], Outputs::IDS).unwrap();
    batch.set_cameras([camera; 100]);
    for (id, view) in (1..).zip(&mut batch.views) {
        view.world = Some(scene.add(Node::world()).unwrap());
        let quad = add_marked(&mut scene, id, [1.0, 0.0, 1.0, 1.0], id as f32, Material::unlit(RED));
        scene.set_parent(quad, view.world).unwrap();
    }
    batch.views[0].world = None;
    let images = batch.submit(&mut scene).unwrap().read().unwrap();
    let expected = [100].into_iter().chain(2..=100).flat_map(|id| [1000, id, 0]);
    assert_eq!(images.ids, expected.collect::<Vec<_>>());
    assert!(batch.renderer().stats().views[1..].iter().all(|view| (view.drawn, view.culled) == (2, 0)));
}

#[test]
fn a_batch_refuses_a_size_that_it_cannot_draw_and_survives_a_bad_view() {
    for size in [[0, 4], [1, u32::MAX]] {
        let error = CameraBatch::new(gpu(), size, Outputs::COLOR).err().unwrap().to_string();
        assert!(error.starts_with("a camera's picture needs"), "{error}");
    }
    let (mut scene, cameras) = numbered_scene(2);
    let mut batch = CameraBatch::new(gpu(), [5, 3], Outputs::IDS).unwrap();
    batch.set_cameras(cameras);
    let before = batch.submit(&mut scene).unwrap().read().unwrap();
    batch.views[1].min_depth = 2.0;
    assert_matches!(batch.submit(&mut scene).err(), Some(RenderError::View(error)) if error.id == "1");
    batch.views[1].min_depth = 0.0;
    assert!(batch.submit(&mut scene).unwrap().read().unwrap() == before);
}
