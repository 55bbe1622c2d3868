//! Real windows, on a virtual X display.
#![cfg(target_os = "linux")]

use std::{assert_matches, process::Command, sync::Arc};

use manyview::*;
use winit::{event_loop::EventLoop, platform::x11::EventLoopBuilderExtX11, window::Window};

const INSIDE: &str = "MANYVIEW_TEST_HAS_DISPLAY";

#[test]
fn windows_outlast_refused_frames_dropped_frames_and_minimising() {
    if std::env::var_os(INSIDE).is_none() {
        let mut again = Command::new("xvfb-run");
        again.arg("--auto-servernum").arg(std::env::current_exe().unwrap()).env(INSIDE, "1");
        let output = again.output().expect("this test needs `xvfb-run`; see the README");
        return assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    let events = EventLoop::builder().with_x11().with_any_thread(true).build().unwrap();
    #[expect(deprecated, reason = "X11 needs no running event loop")]
    let window = || Arc::new(events.create_window(Window::default_attributes()).unwrap());
    let windows = [window(), window()];
    let first = WindowSurface::new(windows[0].clone()).unwrap();
    let mut second = WindowSurface::on(first.gpu(), windows[1].clone()).unwrap();
    second.set_format(first.format().remove_srgb_suffix()).unwrap();

    let (mut renderer, mut scene) = (Renderer::new(&first.gpu().device, &first.gpu().queue), Scene::new());
    let camera = scene.add(Node::camera(Camera::default())).unwrap();
    let good = [Viewport::full_screen("good", camera).clear(Color::WHITE)];
    let bad = [Viewport::full_screen("bad", camera).depth_range(1.0, 0.0)];
    for (mut surface, window) in [first, second].into_iter().zip(windows) {
        let size = <[u32; 2]>::from(window.inner_size());
        let mut shown = |surface: &mut WindowSurface, views: &[Viewport]| {
            surface.render(&mut renderer, &mut scene, views).map(|stats| stats.map(|stats| stats.views[0].pixel_rect))
        };
        surface.resize([0, 0], 1.0);
        assert_eq!(shown(&mut surface, &good).unwrap(), None);
        surface.resize(size, 1.0);
        // Each is more often than a swap chain has images.
        (0..8).for_each(|_| assert_matches!(shown(&mut surface, &bad), Err(RenderError::View(_))));
        (0..8).for_each(|_| assert!(surface.acquire().unwrap().is_some()));
        (0..8).for_each(|_| assert_eq!(shown(&mut surface, &good).unwrap(), Some(PixelRect::of_size(size))));
    }
}
