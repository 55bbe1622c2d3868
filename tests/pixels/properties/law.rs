//! A view's pixels are those that it would give alone.

use super::*;

#[test]
fn any_split_into_equal_panes_covers_each_pixel_once() {
    let ((mut scene, camera), mut rng) = (flat_scene(), Rng::with_seed(1));
    add_quad(&mut scene, [0.0, 0.0, 2048.0, 2048.0], 0.0, Material::unlit(RED.with_alpha(0.5)));
    for (panes, axis) in (1..=64).flat_map(|panes| [(panes, 0), (panes, 1)]) {
        let (mut size, share) = ([1, 1], 1.0 / panes as f32);
        size[axis] = if rng.bool() { rng.u32(1..=2048) } else { panes as u32 * rng.u32(1..=32) };
        let pane = |id: usize| {
            let mut rect = [0.0, 0.0, 1.0, 1.0];
            (rect[axis], rect[axis + 2]) = (id as f32 * share, share);
            Viewport::normalized(id, camera, rect)
        };
        // A gap would have no alpha, and an overlap three quarters.
        let image = draw(&mut scene, &(0..panes).map(pane).collect::<Vec<_>>(), size);
        assert!(image.pixels.iter().all(|pixel| pixel[3].abs_diff(128) <= 1), "{panes} panes of {size:?}");
    }
}

#[test]
fn views_in_one_call_give_the_bytes_that_they_give_in_a_call_each() {
    let mut renderer = Renderer::new(&gpu().device, &gpu().queue);
    for seed in 0..40 {
        let mut sample = Sample::new(seed, true);
        let mut views = sample.views(7);
        for view in views.iter_mut().filter(|_| seed % 2 == 1) {
            match sample.rng.u32(..10) {
                0 | 1 => view.samples = 4,
                2 => view.resolution_scale = sample.between(0.3, 2.0),
                3 => (view.opacity, view.corner_radius) = (sample.between(0.3, 1.0), sample.between(0.0, 9.0)),
                4 => view.post_processing.push(Effect::Blur { radius: 3.0 }),
                _ => {}
            }
        }
        let (format, background) = (wgpu::TextureFormat::Rgba8UnormSrgb, sample.color());
        let [together, apart] = [views.len(), 1].map(|per_call| {
            let color = attachment(SIZE, format, wgpu::TextureUsages::COPY_SRC);
            let mut target = Target::new(&color, format).background(background);
            for views in views.chunks(per_call) {
                renderer.render(&mut sample.scene, views, &target).unwrap();
                target.background = None;
            }
            read_attachment(&color)
        });
        assert_eq!(differences(&together, &apart, 0), 0, "with seed {seed}");
    }
}

#[test]
fn what_a_later_view_covers_is_culled_and_the_rest_is_as_it_was() {
    let (mut headless, mut spared) = (headless(SIZE), 0);
    for seed in 100..130 {
        let mut sample = Sample::new(seed, false);
        let mut views = sample.views(2);
        views[0].set_rect([-3.0, -2.0, 70.0, 48.0]);
        views[1].clear_color = Some(BLUE);
        let mut draw =
            |views| (frame(&mut headless, &mut sample.scene, views), headless.renderer().stats().views[0].drawn);
        let [(both, drawn), (under, drawn_alone), (over, _)] = [&views[..], &views[..1], &views[1..]].map(&mut draw);
        let cover = views[1].pixel_rect(SIZE);
        let cover = [cover.x, cover.y, cover.width.cast_signed(), cover.height.cast_signed()];
        assert_pixels(&both, |x, y| at(if is_in(cover, x, y) { &over } else { &under }, x, y));
        spared += drawn_alone - drawn;
    }
    assert!(spared > 50, "only {spared} items were culled");
}
