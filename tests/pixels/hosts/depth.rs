//! A host's depth attachment, and a host's drawing within a view.

use super::*;
use crate::naive::Naive;

/// A host's pass that clears its depth attachment.
fn clear_depth(encoder: &mut wgpu::CommandEncoder, view: &TextureView, stored: f32) {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(stored), store: wgpu::StoreOp::Store });
    let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
}

/// Has the host draw green over the whole view, at a depth from 0 to 1 before the view's range.
fn draw_green(naive: &mut Naive, pass: &mut wgpu::RenderPass<'_>, view: &ViewPass<'_>, depth: f32) {
    let z = 1000.0 - 2000.0 * depth;
    let corners =
        [[-1.0, -1.0], [99.0, -1.0], [-1.0, 99.0]].map(|[x, y]| view.clip_from_world * glam::vec4(x, y, z, 1.0));
    naive.draw(pass, view, &corners, &Material::unlit(GREEN));
}

#[test]
fn views_test_against_a_hosts_depth_and_leave_theirs_in_it() {
    let ((mut scene, camera), mut renderer, mut naive) = (flat_scene(), renderer(), Naive::default());
    for (x, depth) in [(0.0, 0.2), (1.0, 0.4), (2.0, 0.8)] {
        add_quad(&mut scene, [x, 0.0, 1.0, 1.0], 1000.0 - 2000.0 * depth, Material::unlit(RED));
    }
    let row = |y: usize| Viewport::new(y, camera, [0.0, y as f32, 4.0, 1.0]);
    let rows = |image: Image| [0, 1].map(|y| [0, 1, 2, 3].map(|x| at(&image, x, y)));
    let [red, green, blue] = [RED, GREEN, BLUE].map(bytes);
    for (format, direction, samples) in [
        (TextureFormat::Depth32Float, DepthDirection::Standard, 1),
        (TextureFormat::Depth32Float, DepthDirection::Reversed, 1),
        (TextureFormat::Depth24PlusStencil8, DepthDirection::Standard, 1),
        (TextureFormat::Depth32Float, DepthDirection::Standard, 4),
        (TextureFormat::Depth32Float, DepthDirection::Reversed, 4),
    ] {
        let (color, depth) = (canvas([4, 2], SRGB), attachment([4, 2], format, TextureUsages::TEXTURE_BINDING));
        let target = target(&color).depth(&depth, direction);
        host_frame(&mut renderer, |renderer, encoder| {
            clear_depth(encoder, &depth, direction.stored(0.6));
            let views = [row(0).keep_depth(), row(1)].map(|view| view.clear(BLUE).msaa(samples));
            renderer.record(&mut scene, &views, &target, encoder).unwrap();
        });
        let case = format!("{format:?}, {direction:?}, {samples} samples");
        assert_eq!(rows(read_attachment(&color)), [[red, red, blue, blue], [red, red, red, blue]], "{case}");

        // The host then draws behind 0.6 in one row, and between 0.2 and 0.4 in the other.
        host_frame(&mut renderer, |renderer, encoder| {
            let views = [0, 1].map(|y| row(y).keep_depth().layers(Layers::NONE));
            let hook = |pass: &mut wgpu::RenderPass<'_>, view: &ViewPass<'_>| {
                draw_green(&mut naive, pass, view, if view.viewport.id == "0" { 0.3 } else { 0.7 });
            };
            renderer.record_with(&mut scene, &views, &target, encoder, hook).unwrap();
        });
        assert_eq!(rows(read_attachment(&color)), [[red, green, green, green], [red, red, green, green]], "{case}");
    }
}

#[test]
fn a_hook_draws_within_each_view_with_its_matrices_rectangle_and_depth() {
    let ((mut scene, camera), mut naive, color) = (flat_scene(), Naive::default(), canvas([12, 6], SRGB));
    add_quad(&mut scene, [2.0, 1.0, 1.0, 1.0], 100.0, Material::unlit(RED));
    add_quad(&mut scene, [3.0, 1.0, 1.0, 1.0], -100.0, Material::unlit(RED));
    let views = [
        Viewport::new("cropped", camera, [-1.0, 3.0, 5.0, 9.0]),
        Viewport::new("ranged", camera, [5.0, 3.0, 4.0, 2.0]).depth_range(0.1, 0.2),
        Viewport::new("off", camera, [50.0, 0.0, 4.0, 2.0]),
        Viewport::new("smooth", camera, [0.0, 0.0, 4.0, 2.0]).msaa(4),
        Viewport::new("empty", camera, [6.0, 0.0, 2.0, 2.0]).layers(Layers::NONE),
    ];
    let mut seen = Vec::new();
    host_frame(&mut renderer(), |renderer, encoder| {
        let hook = |pass: &mut wgpu::RenderPass<'_>, view: &ViewPass<'_>| {
            seen.push((view.viewport.id.to_string(), view.samples, view.scissor[2], view.scissor[3]));
            draw_green(&mut naive, pass, view, 0.5);
        };
        renderer.record_with(&mut scene, &views, &target(&color), encoder, hook).unwrap();
    });
    seen.sort();
    let expected = [("cropped", 1, 4, 3), ("empty", 1, 2, 2), ("ranged", 1, 4, 2), ("smooth", 4, 4, 2)];
    assert_eq!(seen, expected.map(|(id, samples, width, height)| (id.into(), samples, width, height)));
    let greens = [[0, 3, 4, 3], [5, 3, 4, 2], [0, 0, 4, 2], [6, 0, 2, 2]].map(|rect| (rect, GREEN));
    let reds = [[1, 4, 1, 1], [7, 4, 1, 1], [2, 1, 1, 1]].map(|rect| (rect, RED));
    assert_painted(&read_attachment(&color), &[&greens[..], &reds].concat());
}

#[test]
fn a_hook_blends_over_the_hosts_pixels_also_on_a_detour() {
    let ((mut scene, camera), mut naive, mut renderer) = (flat_scene(), Naive::default(), renderer());
    add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(RED.with_alpha(0.5)));
    let views = [
        Viewport::new("glass", camera, [0.0, 0.0, 1.0, 1.0]).clear(BLUE),
        Viewport::new("hud", camera, [1.0, 0.0, 1.0, 1.0]),
    ];
    let views = [views[0].clone(), views[1].clone().layers(Layers::NONE)];
    for format in [SRGB, TextureFormat::Rgba8Unorm] {
        let color = canvas([2, 1], format);
        renderer.render(&mut scene, &[], &target(&color).background(BLUE)).unwrap();
        host_frame(&mut renderer, |renderer, encoder| {
            let hook = |pass: &mut wgpu::RenderPass<'_>, view: &ViewPass<'_>| {
                let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|[x, y]| glam::vec4(x, y, 0.5, 1.0));
                naive.draw(pass, view, &corners, &Material::unlit(GREEN.with_alpha(0.5)));
            };
            renderer.record_with(&mut scene, &views, &target(&color), encoder, hook).unwrap();
        });
        assert_near(read_attachment(&color).pixels[1], [0, 188, 188, 255], 1);
    }
}
