//! Colour formats, targets that are refused, and reading back.

use wgpu::TextureFormat as F;

use super::*;

const FORMATS: [F; 7] = [
    F::Rgba8UnormSrgb,
    F::Bgra8UnormSrgb,
    F::Rgba8Unorm,
    F::Bgra8Unorm,
    F::Rgb10a2Unorm,
    F::Rgba16Float,
    F::Rgba32Float,
];

/// A renderer compiles pipelines for each format, so this one test checks all that a format must do.
#[test]
fn every_format_gives_the_same_picture_through_one_renderer() {
    let ((mut scene, camera), mut renderer) = (flat_scene(), renderer());
    let (half, css, tomato) =
        (Color::rgb(0.5, 0.5, 0.5), Color::css("#808080").unwrap(), Color::css("tomato").unwrap());
    let glass = scene.layer("glass").unwrap();
    add_quad(&mut scene, [1.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(tomato));
    let pane = add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(RED.with_alpha(0.5)));
    scene.edit(pane, |node| node.layers = Some(glass)).unwrap();
    let view = |x: usize, width: f32, layers| Viewport::new(x, camera, [x as f32, 0.0, width, 1.0]).layers(layers);

    // OpenGL may have no 32-bit float attachments, and then no host has one to give.
    let usages = |format| gpu().adapter.get_texture_format_features(format).allowed_usages;
    let exists = |&format: &F| format != F::Rgba32Float || usages(format).contains(TextureUsages::RENDER_ATTACHMENT);
    for format in FORMATS.into_iter().filter(exists) {
        let texture = canvas([8, 1], format);
        let views = [view(0, 1.0, Layers::NONE).clear(half), view(1, 2.0, Layers::DEFAULT).clear(css)];
        renderer.render(&mut scene, &views, &target(&texture).background(GREEN)).unwrap();
        let mut expected = [bytes(GREEN); 8];
        expected[..3].copy_from_slice(&[[188, 188, 188, 255], [128, 128, 128, 255], [255, 99, 71, 255]]);
        assert_eq!(read_attachment(&texture).pixels, expected, "{format:?}");

        // Blending over a clear, over the host's pixels, and from scratch; the host's other pixels stay.
        let views = [view(3, 1.0, glass).clear(BLUE), view(4, 2.0, glass), view(6, 2.0, glass).msaa(4)];
        renderer.render(&mut scene, &views, &target(&texture)).unwrap();
        for (x, found) in read_attachment(&texture).pixels.into_iter().enumerate() {
            match x {
                3 => assert_near(found, [188, 0, 188, 255], 1),
                4 | 6 => assert_near(found, [188, 188, 0, 255], 1),
                _ => assert_eq!(found, expected[x], "{format:?} at {x}"),
            }
        }
    }
}

#[test]
fn on_a_plain_format_a_view_that_blends_changes_no_other_and_no_pixel_of_the_hosts() {
    let ((mut scene, camera), mut renderer, mut rng) = (flat_scene(), renderer(), fastrand::Rng::with_seed(4));
    let glass = scene.layer("glass").unwrap();
    let pane = add_sheet(&mut scene, 0.5, RED.with_alpha(0.5));
    scene.edit(pane, |node| node.layers = Some(glass)).unwrap();
    for x in 0..256 {
        let color = Color::rgb(rng.f32(), rng.f32().powi(4), 1.5 * rng.f32());
        add_quad(&mut scene, [x as f32, 1.0, 1.0, 1.0], 0.0, Material::unlit(color));
    }
    let views = [
        Viewport::new("opaque", camera, [0.0, 0.0, 256.0, 2.0]).layers(Layers::DEFAULT),
        Viewport::new("glass", camera, [0.0, 2.0, 1.0, 1.0]).layers(glass),
    ];
    let held: Vec<u8> = (0..3).flat_map(|_| 0..=255).flat_map(|code| [code, 255 - code, code / 2, 255]).collect();
    for usage in [TextureUsages::empty(), TextureUsages::TEXTURE_BINDING] {
        let color = attachment([256, 3], F::Rgba8Unorm, usage | TextureUsages::COPY_SRC | TextureUsages::COPY_DST);
        let [alone, beside] = [&views[..1], &views].map(|views| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(1024), ..Default::default() };
            gpu().queue.write_texture(color.texture().as_image_copy(), &held, layout, color.texture().size());
            renderer.render(&mut scene, views, &target(&color)).unwrap();
            read_attachment(&color).pixels
        });
        assert_eq!(alone[1..], beside[1..]);
        assert_eq!(beside[512..].as_flattened(), &held[2048..]);
        assert_near(beside[0], [188, 188, 0, 255], 1);
    }
}

#[test]
fn a_float_target_holds_linear_light_beyond_white() {
    let ((mut scene, camera), texture) = (flat_scene(), canvas([2, 1], F::Rgba16Float));
    add_quad(&mut scene, [0.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(Color::rgb(4.0, 0.25, 0.0)));
    let views = [Viewport::full_screen("view", camera).clear(Color::rgba(0.5, 1.0, 0.0, 0.5))];
    renderer().render(&mut scene, &views, &target(&texture)).unwrap();
    let image = Image::read_linear(&gpu().device, &gpu().queue, texture.texture()).unwrap();
    assert_eq!(image.pixels, [[4.0, 0.25, 0.0, 1.0], [0.5, 1.0, 0.0, 0.5]]);
}

#[test]
fn a_plain_format_takes_a_detour_only_in_frames_that_blend() {
    let ((mut scene, camera), mut renderer) = (flat_scene(), renderer());
    let texture = attachment([2, 1], F::Bgra8Unorm, TextureUsages::empty());
    let (view, target) = (Viewport::full_screen("hud", camera), target(&texture));
    add_sheet(&mut scene, 0.6, RED);
    assert_eq!(renderer.render(&mut scene, std::slice::from_ref(&view), &target).unwrap().render_passes, 1);
    add_sheet(&mut scene, 0.5, GREEN.with_alpha(0.5));
    assert_eq!(renderer.render(&mut scene, &[view.clone().clear(BLUE)], &target).unwrap().render_passes, 2);

    // This texture's own pixels cannot be got at.
    let error = renderer.render(&mut scene, &[view], &target).unwrap_err().to_string();
    assert!(error.contains("\"hud\"") && error.contains("COPY_SRC"), "{error}");
}

#[test]
fn a_target_that_cannot_be_drawn_to_is_refused_with_the_cause() {
    let ((mut scene, camera), mut renderer) = (flat_scene(), renderer());
    let (good, integers, small) = (canvas([4, 4], SRGB), canvas([4, 4], F::R32Uint), canvas([2, 2], F::R32Uint));
    let with_ids = |ids| {
        let mut target = target(&good);
        target.ids = Some(ids);
        target
    };
    let plain = canvas([4, 4], F::Rgba8Unorm);
    let mut twice = target(&plain);
    twice.distances = Some(&plain);
    for (target, cause) in [
        (twice, "`distances` needs a texture of its own"),
        (target(&integers), "R32Uint"),
        (Target::new(&good, F::Bgra8Unorm), "`color`"),
        (target(&good).depth(&integers, DepthDirection::Standard), "`depth`"),
        (target(&good).scale_factor(0.0), "`scale_factor`"),
        (target(&good).background(RED.scaled(2.0)), "`background`"),
        (with_ids(&small), "`ids` is [2, 2] pixels"),
        (with_ids(&good), "`ids`"),
    ] {
        let error = renderer.render(&mut scene, &[Viewport::full_screen("view", camera)], &target).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_picture_of_any_width_reads_back() {
    let (mut scene, camera) = flat_scene();
    for width in [1, 63, 64, 65, 257] {
        let right = Viewport::new("right", camera, PixelRect::new(width - 1, 1, 1, 1)).clear(RED);
        let views = [Viewport::new("row", camera, [0.0, 2.0, 300.0, 1.0]).clear(BLUE), right];
        let image = draw(&mut scene, &views, [width.cast_unsigned(), 3]);
        assert_painted(&image, &[([0, 2, width, 1], BLUE), ([width - 1, 1, 1, 1], RED)]);
    }
}
