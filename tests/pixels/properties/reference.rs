//! Culling, sorting and batching change nothing: a drawing that has none of the renderer's gives the same picture.

use manyview::glam::{DVec3, Vec4};

use super::*;
use crate::naive::Naive;

/// A node's setting, or else that of its nearest ancestor that has one.
fn inherited<T>(scene: &Scene, node: &Node, setting: impl Fn(&Node) -> Option<T>) -> Option<T> {
    std::iter::successors(Some(node), |node| scene.node(node.parent?)).find_map(setting)
}

/// Every visible node on `layers`, in the order of the rules, as its material and its front faces in clip space.
fn draws<'a>(scene: &'a Scene, layers: Layers, view: &ViewPass<'_>) -> Vec<(&'a Material, Vec<Vec4>)> {
    let (lens, mut draws) = (view.lens, Vec::new());
    for (id, node) in scene.nodes() {
        let Some((mesh, material)) = node.mesh.zip(node.material) else { continue };
        let is_hidden = inherited(scene, node, |node| (!node.visible).then_some(())).is_some();
        if is_hidden || !inherited(scene, node, |node| node.layers).unwrap_or(Layers::DEFAULT).intersects(layers) {
            continue;
        }
        let (mesh, material) = (scene.mesh(mesh).unwrap(), scene.material(material).unwrap());
        let world = scene.world_transform(id).unwrap();
        let place = |corner: u32| world.transform_point3(mesh.positions[corner as usize].into()) - lens.eye;
        let corners: Vec<DVec3> = mesh.corners().map(place).collect();
        let seen = corners.as_chunks().0.iter().filter(|&&[a, b, c]| {
            let to_eye = if lens.is_perspective() { -a } else { lens.axes.z_axis };
            material.double_sided || (b - a).cross(c - a).dot(to_eye) * world.matrix3.determinant() > 0.0
        });
        let clip = seen.flatten().map(|corner| view.clip_from_relative * corner.as_vec3().extend(1.0)).collect();
        let order = inherited(scene, node, |node| node.draw_order).unwrap_or(0);
        let class = if material.is_blended() { 2 } else { u8::from(!material.depth_test) };
        draws.push(((order, class, (world.translation - lens.eye).dot(lens.axes.z_axis)), (material, clip)));
    }
    draws.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
    draws.into_iter().map(|(_, draw)| draw).collect()
}

#[test]
fn the_picture_is_that_of_drawing_every_node_by_itself() {
    let (mut headless, mut naive, mut wrong, mut culled) = (headless(SIZE), Naive::default(), 0, 0);
    for seed in 200..224 {
        let mut sample = Sample::new(seed, false);
        let mut views = sample.views(4);
        views.iter_mut().filter(|_| sample.one_in(4)).for_each(|view| view.clear_depth = None);
        let found = frame(&mut headless, &mut sample.scene, &views);
        culled += headless.renderer().stats().views.iter().map(|view| view.culled).sum::<u32>();

        // The renderer draws a twin without any layers, so it only clears, and the hook does all else.
        let mut twin = Sample::new(seed, false);
        let mut empty = twin.views(4);
        empty.iter_mut().zip(&views).for_each(|(empty, view)| {
            (empty.clear_depth, empty.layer_mask) = (view.clear_depth, Some(Layers::NONE));
        });
        let color = headless.texture(Outputs::COLOR).unwrap().clone();
        let target = Target::new(&color, color.texture().format()).background(Color::TRANSPARENT);
        host_frame(headless.renderer(), |renderer, encoder| {
            let hook = |pass: &mut wgpu::RenderPass<'_>, view: &ViewPass<'_>| {
                let layers = views.iter().find(|given| given.id == view.viewport.id).unwrap().layer_mask;
                for (material, corners) in draws(&sample.scene, layers.unwrap_or(Layers::ALL), view) {
                    naive.draw(pass, view, &corners, material);
                }
            };
            renderer.record_with(&mut twin.scene, &empty, &target, encoder, hook).unwrap();
        });
        wrong += differences(&found, &headless.read().unwrap(), 2);
    }
    // The two round positions differently, which now and then moves an edge across a pixel's centre.
    assert!(wrong <= 8, "{wrong} pixels differ");
    assert!(culled > 1000);
}
