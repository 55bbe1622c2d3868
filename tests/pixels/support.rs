//! What all pixel tests share.
//!
//! The device has wgpu's default limits, or WebGL2's if `MANYVIEW_TEST_LIMITS` is `webgl2`. It is on the software
//! adapter, or on a GPU if `MANYVIEW_TEST_ADAPTER` is `gpu`.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use manyview::{glam::Vec3, *};

pub(crate) const RED: Color = Color::rgb(1.0, 0.0, 0.0);
pub(crate) const GREEN: Color = Color::rgb(0.0, 1.0, 0.0);
pub(crate) const BLUE: Color = Color::rgb(0.0, 0.0, 1.0);

/// A device of its own, for a test that would spoil the shared one.
pub(crate) fn new_gpu() -> Gpu {
    // Vulkan's validation layers report there.
    _ = env_logger::try_init_from_env(env_logger::Env::new().default_filter_or("wgpu_hal::vulkan=error"));
    let is_set = |name, value| std::env::var(name).is_ok_and(|found| found == value);
    let (is_webgl2, is_hardware) = (is_set("MANYVIEW_TEST_LIMITS", "webgl2"), is_set("MANYVIEW_TEST_ADAPTER", "gpu"));
    let limits = if is_webgl2 { wgpu::Limits::downlevel_webgl2_defaults() } else { wgpu::Limits::default() };
    let choice = if is_hardware { AdapterChoice::Best } else { AdapterChoice::Software };
    let gpu = Gpu::with_limits(choice, limits).expect("the tests need a software adapter; see the README");
    assert_eq!(gpu.is_software(), !is_hardware, "the adapter is {}", gpu.adapter.get_info().name);
    gpu
}

pub(crate) fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(new_gpu);
    &GPU
}

pub(crate) fn headless(size: [u32; 2]) -> Headless {
    Headless::on(gpu(), size, Outputs::COLOR).unwrap()
}

/// Draws a frame and reads it.
pub(crate) fn frame(headless: &mut Headless, scene: &mut Scene, views: &[Viewport]) -> Image {
    headless.render(scene, views).unwrap();
    headless.read().unwrap()
}

/// A renderer that tests take turns with, so that each pipeline is compiled once.
pub(crate) fn reused(size: [u32; 2]) -> MutexGuard<'static, Headless> {
    static SHARED: LazyLock<Mutex<Headless>> = LazyLock::new(|| Mutex::new(headless([0, 0])));
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    shared.resize(size).unwrap();
    shared.background = Some(Color::TRANSPARENT);
    shared
}

/// A frame of the [`reused`] renderer, on a transparent background.
pub(crate) fn draw(scene: &mut Scene, views: &[Viewport], size: [u32; 2]) -> Image {
    frame(&mut reused(size), scene, views)
}

/// A scene with a camera that has one unit to a pixel, from the view's bottom-left corner.
pub(crate) fn flat_scene() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let camera = scene.add(Node::camera(Camera::screen(ScreenOrigin::BottomLeft, ScreenUnits::Physical))).unwrap();
    (scene, camera)
}

/// A node, not yet added, that draws `mesh`.
pub(crate) fn shape(scene: &mut Scene, mesh: Mesh, material: Material) -> Node {
    Node::mesh(scene.add_mesh(mesh).unwrap(), scene.add_material(material).unwrap())
}

/// Adds a quad that faces +Z at depth `z`, by its bottom-left corner and its size.
pub(crate) fn add_quad(scene: &mut Scene, [x, y, width, height]: [f32; 4], z: f32, material: Material) -> NodeId {
    let node = shape(scene, Mesh::quad(), material);
    scene.add(node.at([x + width / 2.0, y + height / 2.0, z]).scaled(Vec3::new(width, height, 1.0))).unwrap()
}

/// The pixel in column `x` of row `y`, counted from the bottom as viewports are.
pub(crate) fn at<P: Copy + Default>(image: &Image<P>, x: u32, y: u32) -> P {
    image.pixel(x, image.size[1] - 1 - y).unwrap()
}

/// Whether a pixel lies in a rectangle, given by its bottom-left corner and its size.
pub(crate) fn is_in([left, bottom, width, height]: [i32; 4], x: u32, y: u32) -> bool {
    (left..left + width).contains(&x.cast_signed()) && (bottom..bottom + height).contains(&y.cast_signed())
}

/// Checks that a picture is these rectangles, painted in order over transparency.
#[track_caller]
pub(crate) fn assert_painted(image: &Image, rects: &[([i32; 4], Color)]) {
    let top = |x, y| rects.iter().rfind(|(rect, _)| is_in(*rect, x, y));
    assert_pixels(image, |x, y| top(x, y).map_or([0; 4], |&(_, color)| bytes(color)));
}

/// How a colour reads back.
pub(crate) fn bytes(color: Color) -> [u8; 4] {
    let [r, g, b] = [color.r, color.g, color.b].map(|light| Color::encode_srgb(light.clamp(0.0, 1.0)));
    [r, g, b, color.a].map(|value| (value * 255.0).round() as u8)
}

pub(crate) fn is_near(found: [u8; 4], expected: [u8; 4], tolerance: u8) -> bool {
    found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= tolerance)
}

#[track_caller]
pub(crate) fn assert_near(found: [u8; 4], expected: [u8; 4], tolerance: u8) {
    assert!(is_near(found, expected, tolerance), "found {found:?}, expected {expected:?} within {tolerance}");
}

/// Checks every pixel against a function of its column and its row from the bottom.
#[track_caller]
pub(crate) fn assert_pixels(image: &Image, expected: impl Fn(u32, u32) -> [u8; 4]) {
    for (x, y) in (0..image.size[1]).flat_map(|y| (0..image.size[0]).map(move |x| (x, y))) {
        assert_eq!(at(image, x, y), expected(x, y), "at ({x}, {y}) from the bottom-left");
    }
}

/// Checks every pixel to within one code, against a colour for its column and its row from the bottom.
#[track_caller]
pub(crate) fn assert_colors(image: &Image, expected: impl Fn(u32, u32) -> Color) {
    assert_pixels(image, |x, y| {
        let (found, expected) = (at(image, x, y), bytes(expected(x, y)));
        if is_near(found, expected, 1) { found } else { expected }
    });
}

#[track_caller]
pub(crate) fn assert_same(found: &Image, expected: &Image) {
    assert_eq!(found.size, expected.size);
    assert_pixels(found, |x, y| at(expected, x, y));
}

/// A host's texture to draw to, with some more usages.
pub(crate) fn attachment(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    gpu().device.create_texture(&descriptor).create_view(&Default::default())
}

pub(crate) fn read_attachment(view: &wgpu::TextureView) -> Image {
    Image::read(&gpu().device, &gpu().queue, view.texture()).unwrap()
}

/// One frame of a host, which records into its own encoder.
pub(crate) fn host_frame(renderer: &mut Renderer, record: impl FnOnce(&mut Renderer, &mut wgpu::CommandEncoder)) {
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    record(renderer, &mut encoder);
    gpu().queue.submit([encoder.finish()]);
    renderer.end_frame();
}
