//! Scratch follows the views' area, and goes when they do.

use manyview::*;

use super::{BLOOM, NEUTRAL, bar_scene};
use crate::support::*;

fn wall(camera: NodeId, size: [u32; 2], side: usize) -> Vec<Viewport> {
    let panes = Canvas::offscreen(size).pane().grid(side, side, 0.0).enumerate();
    panes.map(|(id, pane)| Viewport::new(id, camera, pane).clear(Color::BLACK).effect(BLOOM).effect(NEUTRAL)).collect()
}

/// What the renderer still holds once it has drawn nothing for a long time.
fn idle_bytes(headless: &mut Headless) -> u64 {
    (0..300).for_each(|_| headless.renderer().end_frame());
    headless.renderer().gpu_bytes()
}

#[test]
fn many_small_panes_take_about_the_memory_of_one_view_and_give_it_back() {
    let ((mut scene, camera), mut headless) = (bar_scene(), headless([0, 0]));
    let mut least = None;
    for size in [[640, 360], [1280, 720], [1920, 1080]] {
        headless.resize(size).unwrap();
        let [one, many] = [1, 8].map(|side| {
            let views = wall(camera, size, side);
            headless.render(&mut scene, &views).unwrap();
            let held = headless.renderer().gpu_bytes();
            let idle = idle_bytes(&mut headless);
            // Only the buffer for a frame's uniforms may have grown, which is kept while it is small.
            assert!(idle <= *least.get_or_insert(idle) + (1 << 20), "{idle} bytes stay");
            (held - idle) as f64
        });
        assert!(many < 1.3 * one, "at {size:?}, 64 panes hold {many} bytes and one view holds {one}");
    }
}

#[test]
fn steady_frames_create_nothing_whatever_the_views_are_called() {
    let ((mut scene, camera), mut headless) = (bar_scene(), reused([96, 64]));
    let mut views = wall(camera, [96, 64], 3);
    views[4].samples = 4;
    for round in 0..4 {
        views.iter_mut().enumerate().for_each(|(place, view)| view.id = (9 * round + place).into());
        let created = headless.render(&mut scene, &views).unwrap().objects_created;
        assert!(round == 0 || created == 0, "frame {round} created {created} objects");
    }
}

#[test]
fn plain_views_take_one_pass_and_no_scratch_but_depth() {
    let ((mut scene, camera), mut headless) = (bar_scene(), headless([512, 512]));
    let mut views = wall(camera, [512, 512], 4);
    views.iter_mut().for_each(|view| view.post_processing.clear());
    assert_eq!(headless.render(&mut scene, &views).unwrap().render_passes, 1);
    assert_eq!(headless.renderer().gpu_bytes() - idle_bytes(&mut headless), 512 * 512 * 4);
}

#[test]
fn views_that_take_turns_keep_their_scratch() {
    let ((mut scene, camera), mut headless) = (bar_scene(), headless([400, 8]));
    for frame in 0..36 {
        let view = Viewport::new("monitor", camera, PixelRect::new(0, 0, 32 * (1 + frame % 12), 8)).msaa(4);
        let created = headless.render(&mut scene, &[view]).unwrap().objects_created;
        assert!(frame < 12 || created == 0, "frame {frame} created {created} objects");
    }
}

#[test]
fn a_view_that_slides_seldom_needs_new_scratch() {
    let ((mut scene, camera), mut headless) = (bar_scene(), reused([96, 24]));
    let creating = (0..64).filter(|&x| {
        let view = Viewport::new("inset", camera, PixelRect::new(x, 0, 20, 20)).effect(NEUTRAL);
        headless.render(&mut scene, &[view]).unwrap().objects_created > 0
    });
    assert!(creating.count() <= 3);
}

#[test]
fn a_window_that_is_resized_does_not_pile_up_scratch() {
    let ((mut scene, camera), mut headless) = (bar_scene(), headless([0, 0]));
    for width in 1000..1040 {
        headless.resize([width, 1000]).unwrap();
        headless.render(&mut scene, &[Viewport::new("view", camera, [0.0, 0.0, 8.0, 8.0])]).unwrap();
        gpu().wait().unwrap();
        assert!(headless.renderer().gpu_bytes() < 80 << 20);
    }
}
