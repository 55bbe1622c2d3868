//! A steady frame makes no heap allocation in manyview's own code.
//!
//! wgpu allocates as it records and submits, so each allocation is traced to its innermost caller in either library.
//! That takes line tables, which the test profile has.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

// Not the standard one, which would deadlock here when wgpu, in a debug build, allocates for a trace of its own.
use backtrace::{Backtrace, BacktraceSymbol};
use manyview::{
    glam::{Affine3A, Vec3, Vec4},
    *,
};

thread_local! {
    /// Where this thread's allocations are noted, while they are watched.
    static TRACES: Cell<Option<&'static mut Vec<Backtrace>>> = const { Cell::new(None) };
}

struct Tracing;

#[global_allocator]
static ALLOCATOR: Tracing = Tracing;

#[expect(unsafe_code, reason = "only an allocator sees every allocation with its stack, and its trait is unsafe")]
// SAFETY: every request goes to `System` unchanged. The trait's other methods are built on these two.
unsafe impl GlobalAlloc for Tracing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // While the list is taken out, the allocations made to fill it are not noted.
        if let Some(traces) = TRACES.take() {
            traces.push(Backtrace::new_unresolved());
            TRACES.set(Some(traces));
        }
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The lines of manyview that allocate during `work`, directly or through any library but wgpu.
fn own_allocations(work: impl FnOnce()) -> Vec<String> {
    TRACES.set(Some(Box::leak(Box::default())));
    work();
    let traces = TRACES.take().unwrap();
    let mut lines: Vec<_> = traces.drain(..).filter_map(own_line).collect();
    lines.sort();
    lines.dedup();
    lines
}

fn own_line(mut trace: Backtrace) -> Option<String> {
    let is_in = |symbol: &BacktraceSymbol, folder: &str| {
        symbol.filename().is_some_and(|file| file.to_string_lossy().replace('\\', "/").contains(folder))
    };
    let is_own =
        |symbol: &BacktraceSymbol| is_in(symbol, "crates/scene/src/") || is_in(symbol, "crates/render-wgpu/src/");
    // wgpu has no line tables, but for what is inlined into manyview; the rest is known by its name.
    let is_wgpu = |symbol: &BacktraceSymbol| {
        is_in(symbol, "/wgpu-")
            || symbol.name().is_some_and(|name| name.to_string().trim_start_matches('<').starts_with("wgpu"))
    };
    trace.resolve();
    let mut symbols = trace.frames().iter().flat_map(|frame| frame.symbols());
    let innermost = symbols.find(|symbol| is_own(symbol) || is_wgpu(symbol)).filter(|symbol| is_own(symbol))?;
    Some(format!("{}:{}", innermost.filename()?.display(), innermost.lineno().unwrap_or_default()))
}

/// Draws a row of moving cubes in two views, with whatever `dress` adds to them.
#[track_caller]
fn assert_steady(dress: impl FnOnce(&mut Scene, &[NodeId], &mut [Viewport])) {
    const PERIOD: usize = 4;
    let mut scene = Scene::new();
    scene.add_default_lights();
    let cube = Node::mesh(scene.add_mesh(Mesh::cube()).unwrap(), scene.add_material(Material::default()).unwrap());
    let cubes = [(); 40].map(|()| scene.add(cube.clone()).unwrap());
    let camera = scene.add(Node::camera(Camera::default()).at([0.0, 5.0, 20.0]).looking_at(Vec3::ZERO)).unwrap();
    let mut views = [0, 1].map(|id| Viewport::new(id, camera, [32.0 * id as f32, 0.0, 32.0, 32.0]).clear(Color::BLACK));
    dress(&mut scene, &cubes, &mut views);

    let mut headless = Headless::on(&Gpu::new(AdapterChoice::Software).unwrap(), [64, 32], Outputs::COLOR).unwrap();
    let mut draw_period = || {
        for frame in 0..PERIOD {
            for (index, &cube) in cubes.iter().enumerate() {
                scene.set_position(cube, [index as f32 - 20.0, 0.0, frame as f32]).unwrap();
            }
            let stats = headless.render(&mut scene, &views).unwrap();
            assert!(stats.views.iter().all(|view| view.drawn > 0));
            headless.gpu().wait().unwrap();
        }
    };
    (0..3).for_each(|_| draw_period());
    assert_eq!(own_allocations(draw_period), [""; 0]);
    assert_eq!(headless.renderer().stats().objects_created, 0);
}

#[test]
fn allocations_are_traced_to_both_crates_and_not_to_wgpu() {
    let gpu = Gpu::new(AdapterChoice::Software).unwrap();
    let mut headless = Headless::on(&gpu, [4, 4], Outputs::COLOR).unwrap();
    assert!(own_allocations(|| drop(Mesh::cube())).iter().any(|line| line.contains("crates/scene/")));
    assert!(own_allocations(|| drop(headless.read())).iter().any(|line| line.contains("crates/render-wgpu/")));
    gpu.queue.submit([]);
    assert_eq!(own_allocations(|| gpu.wait().unwrap()), [""; 0]);
}

#[test]
fn plain_views_allocate_nothing() {
    assert_steady(|_, _, _| {});
}

#[test]
fn lights_and_shadows_allocate_nothing() {
    assert_steady(|scene, cubes, _| {
        let (sun, lamp) = (Light::sun(Color::WHITE, 1.0), Light::point(Color::WHITE, 5.0, 4.0));
        let mut shadows = Shadows::default();
        shadows.map_size = Some(64);
        scene.add(Node::light(sun.with_shadows(shadows))).unwrap();
        for (light, &cube) in [lamp, lamp.with_shadows(shadows)].into_iter().zip(&cubes[20..]) {
            scene.add(Node::light(light).child_of(cube).at(Vec3::Y)).unwrap();
        }
    });
}

#[test]
fn textures_blending_and_skins_allocate_nothing() {
    assert_steady(|scene, cubes, _| {
        let texture = scene.add_texture(Texture::rgba8([1, 1], [128; 4])).unwrap();
        let glass = scene.add_material(Material::default().textured(texture).alpha(AlphaMode::Blend)).unwrap();
        cubes.iter().step_by(2).for_each(|&cube| scene.edit(cube, |node| node.material = Some(glass)).unwrap());

        let mut mesh = Mesh::cube();
        (mesh.joints, mesh.weights) = mesh.positions.iter().map(|_| ([0; 4], Vec4::X)).unzip();
        let mut skinned = Node::mesh(scene.add_mesh(mesh).unwrap(), glass);
        skinned.skin = Some([Joint { node: cubes[20], inverse_bind: Affine3A::IDENTITY }].into());
        scene.add(skinned).unwrap();
    });
}

#[test]
fn effects_and_msaa_allocate_nothing() {
    assert_steady(|_, _, views| {
        let bloom = Effect::Bloom { threshold: 1.0, intensity: 0.5 };
        views[0].post_processing = vec![bloom, Effect::tone_map(ToneCurve::AgX), Effect::Fxaa];
        views[1].samples = 4;
    });
}

#[test]
fn mirrors_allocate_nothing() {
    assert_steady(|scene, _, _| {
        let pane = Node::mesh(scene.add_mesh(Mesh::quad()).unwrap(), scene.add_material(Material::default()).unwrap());
        scene.add(pane.as_portal(Portal::Mirror).at([0.0, 0.0, -3.0]).scaled(Vec3::splat(10.0))).unwrap();
    });
}
