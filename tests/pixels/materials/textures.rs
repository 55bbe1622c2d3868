//! How textures are sampled, updated and bound.

use manyview::glam::{Affine2, Vec2, Vec3};

use super::*;

/// The texel of [`QUARTERS`] at some coordinates within it.
fn quarter(uv: Vec2) -> [u8; 4] {
    QUARTERS[2 * usize::from(uv.y >= 0.5) + usize::from(uv.x >= 0.5)]
}

fn uv_at(x: u32, y: u32) -> Vec2 {
    Vec2::new(x as f32 + 0.5, (SIDE - y) as f32 - 0.5) / SIDE as f32
}

fn stripes(scene: &mut Scene, size: [u32; 2], is_white: impl Fn(u32, u32) -> bool) -> TextureRef {
    let texel = |index| if is_white(index % size[0], index / size[0]) { [255; 4] } else { [0, 0, 0, 255] };
    add_image(scene, size, &(0..size[0] * size[1]).map(texel).collect::<Vec<_>>())
}

#[test]
fn a_texture_is_upright_and_follows_its_transform_and_wrap() {
    let (mut scene, camera) = flat_scene();
    let mut texture = unfiltered(add_image(&mut scene, [2, 2], &QUARTERS));
    assert_pixels(&swatch(&mut scene, camera, showing(texture)), |x, y| quarter(uv_at(x, y)));

    let wrapped = |wrap, at: f32| match wrap {
        Wrap::Repeat => at.rem_euclid(1.0),
        Wrap::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
        Wrap::Clamp => at,
    };
    texture.transform =
        Affine2::from_scale_angle_translation([4.0, 2.0].into(), 90f32.to_radians(), [1.25, -1.5].into());
    for wrap in [None, Some([Wrap::Mirror, Wrap::Clamp]), Some([Wrap::Clamp, Wrap::Repeat])] {
        texture.sampler.wrap = wrap;
        let [across, down] = wrap.unwrap_or([Wrap::Repeat; 2]);
        assert_pixels(&swatch(&mut scene, camera, showing(texture)), |x, y| {
            let uv = texture.transform.transform_point2(uv_at(x, y));
            quarter(Vec2::new(wrapped(across, uv.x), wrapped(down, uv.y)))
        });
    }
}

#[test]
fn each_texture_chooses_its_set_of_coordinates() {
    let (mut scene, camera) = flat_scene();
    let mut texture = unfiltered(add_image(&mut scene, [2, 2], &QUARTERS));
    let mut mesh = Mesh::quad();
    mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| 1.0 - uv).collect();
    let mesh = scene.add_mesh(mesh).unwrap();
    for set in [0, 1] {
        texture.uv_set = set;
        let quad = add_quad(&mut scene, WHOLE, set as f32 - 2.0, showing(texture));
        scene.edit(quad, |node| node.mesh = Some(mesh)).unwrap();
        assert_pixels(&picture(&mut scene, camera), |x, y| quarter((set as f32 - uv_at(x, y)).abs()));
    }
}

#[test]
fn filters_and_mipmaps_average_in_linear_light() {
    let (mut scene, camera) = flat_scene();
    let mut ramp = stripes(&mut scene, [2, 1], |x, _| x == 1);
    ramp.sampler.wrap = Some([Wrap::Clamp; 2]);
    let image = swatch(&mut scene, camera, showing(ramp));
    (20..SIDE).for_each(|x| assert_near(at(&image, x, 9), shown(Vec3::splat(uv_at(x, 0).x * 2.0 - 0.5)), 2));

    for size in [[512, 512], [600, 333]] {
        let mut fine = stripes(&mut scene, size, |x, y| (x + y) % 2 == 0);
        let image = swatch(&mut scene, camera, showing(fine));
        image.pixels.iter().for_each(|&pixel| assert_near(pixel, [188, 188, 188, 255], 2));
        fine.sampler.mipmaps = None;
        let image = swatch(&mut scene, camera, showing(unfiltered(fine)));
        assert!(image.pixels.iter().all(|pixel| [0, 255].contains(&pixel[0])), "without mipmaps or filters");
    }
}

#[test]
fn anisotropy_keeps_detail_across_a_squeezed_texture() {
    let (mut scene, camera) = flat_scene();
    let mut texture = stripes(&mut scene, [64, 64], |x, _| x % 8 < 4);
    texture.transform = Affine2::from_scale([1.0, 8.0].into());
    let [blurred, sharp] = [1, 16].map(|samples| {
        texture.sampler.anisotropy = Some(samples);
        let image = swatch(&mut scene, camera, showing(texture));
        at(&image, 33, 30)[0].abs_diff(at(&image, 37, 30)[0])
    });
    assert!(blurred <= 2 && sharp > 150, "contrasts of {blurred} and {sharp}");
}

#[test]
fn alpha_modes_leave_no_fringe_of_hidden_colour() {
    let (mut scene, camera) = flat_scene();
    let mut edge = add_image(&mut scene, [2, 1], &[[0, 255, 0, 0], [255, 0, 0, 255]]);
    edge.sampler.wrap = Some([Wrap::Clamp; 2]);
    let [opaque, masked, blended] = [AlphaMode::Opaque, AlphaMode::Mask(0.25), AlphaMode::Blend]
        .map(|mode| swatch(&mut scene, camera, showing(edge).alpha(mode)));
    assert_eq!([at(&opaque, 0, 0), at(&opaque, 63, 0)], [GREEN, RED].map(bytes));
    for x in 0..SIDE {
        let alpha = (uv_at(x, 0).x * 2.0 - 0.5).clamp(0.0, 1.0);
        assert_near(at(&masked, x, 5), if alpha < 0.25 { EMPTY } else { bytes(RED) }, 2);
        if alpha == 0.0 || alpha > 0.1 {
            assert_near(at(&blended, x, 5), if alpha == 0.0 { EMPTY } else { bytes(RED.with_alpha(alpha)) }, 3);
        }
    }
    edge.transform = Affine2::from_scale(Vec2::splat(128.0));
    edge.sampler.wrap = None;
    let far = swatch(&mut scene, camera, showing(edge).alpha(AlphaMode::Blend));
    assert_near(at(&far, 9, 9), [255, 0, 0, 128], 2);
}

#[test]
fn a_texture_can_be_replaced_and_removed() {
    let (mut scene, camera) = flat_scene();
    let texture = add_image(&mut scene, [2, 2], &QUARTERS).texture;
    add_quad(&mut scene, WHOLE, -1.0, Material::unlit([0.25; 3]).textured(texture));
    for (new, light) in [
        (Texture::rgba8([2, 2], [[255, 0, 0, 255]; 4].as_flattened()), Vec3::X),
        (Texture::rgba8([2, 2], [[0, 255, 0, 255]; 4].as_flattened()), Vec3::Y),
        (Texture::rgba8([3, 1], [[0, 0, 255, 255]; 3].as_flattened()), Vec3::Z),
        (Texture::float([1, 1], [3.0, 0.5, f32::NAN, 1.0]), Vec3::new(3.0, 0.5, 0.0)),
    ] {
        scene.set_texture(texture, new).unwrap();
        assert_near(at(&picture(&mut scene, camera), 9, 9), shown(light / 4.0), 1);
    }
    scene.remove_texture(texture).unwrap();
    assert_near(at(&picture(&mut scene, camera), 9, 9), shown(Vec3::splat(0.25)), 1);
}

#[test]
fn calls_before_one_submit_each_show_their_own_texels() {
    let (mut scene, camera) = flat_scene();
    let texture = add_image(&mut scene, [1, 1], &[[255; 4]]).texture;
    add_quad(&mut scene, WHOLE, -1.0, showing(texture));
    picture(&mut scene, camera);
    let mut headless = renderer();
    let view = headless.texture(Outputs::COLOR).unwrap().clone();
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    for (index, texel) in QUARTERS.into_iter().enumerate() {
        scene.set_texture(texture, Texture::rgba8([1, 1], texel)).unwrap();
        let strip = Viewport::new("strip", camera, [16.0 * index as f32, 0.0, 16.0, 64.0]);
        headless
            .renderer()
            .record(&mut scene, &[strip], &Target::new(&view, view.texture().format()), &mut encoder)
            .unwrap();
    }
    gpu().queue.submit([encoder.finish()]);
    headless.renderer().end_frame();
    assert_pixels(&headless.read().unwrap(), |x, _| QUARTERS[x as usize / 16]);
}

#[test]
fn a_hosts_texture_shows_what_the_host_last_drew() {
    let (mut scene, camera) = flat_scene();
    let texture = scene.add_texture(Texture::external()).unwrap();
    add_quad(&mut scene, WHOLE, -1.0, showing(texture));
    assert_eq!(at(&picture(&mut scene, camera), 9, 9), [255; 4]);
    let hosts = gpu().device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8UnormSrgb,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    renderer().renderer().set_external_texture(&mut scene, texture, &hosts.create_view(&Default::default())).unwrap();
    for texel in [[200, 100, 50, 255], [1, 2, 3, 255]] {
        gpu().queue.write_texture(hosts.as_image_copy(), &texel, Default::default(), hosts.size());
        assert_near(at(&picture(&mut scene, camera), 9, 9), texel, 1);
    }
}

#[test]
fn a_texture_is_uploaded_once_when_it_is_first_seen() {
    let (mut scene, camera) = flat_scene();
    let (texture, hidden) = (stripes(&mut scene, [256, 256], |x, _| x > 9), scene.layer("hidden").unwrap());
    add_quad(&mut scene, [100.0, 0.0, 9.0, 9.0], -1.0, showing(texture));
    let filtered = add_quad(&mut scene, WHOLE, -1.0, showing(texture));
    scene.edit(filtered, |node| node.layers = Some(hidden)).unwrap();
    let pictures_sent = [Layers::DEFAULT, hidden, hidden]
        .map(|layers| measured(&mut scene, &[whole(camera).layers(layers)]).1.uploaded_bytes / (256 * 256 * 4));
    assert_eq!(pictures_sent, [0, 1, 0]);
}

#[test]
fn a_thousand_textured_materials_share_a_few_binds() {
    [4, 1024].into_iter().for_each(assert_few_binds);
}

fn assert_few_binds(images: usize) {
    let (mut scene, camera) = flat_scene();
    let textures: Vec<_> = (0..images).map(|index| add_image(&mut scene, [1, 1], &[QUARTERS[index % 4]])).collect();
    let (mesh, shade) = (scene.add_mesh(Mesh::quad()).unwrap(), |index: u32| index as f32 / 1024.0);
    for index in 0..1024 {
        let material = Material::unlit([shade(index); 3]).textured(textures[index as usize % images]);
        let node = Node::mesh(mesh, scene.add_material(material).unwrap());
        scene.add(node.at([(index % 32) as f32 + 0.5, (index / 32) as f32 + 0.5, -1.0])).unwrap();
    }
    let corner = |index: usize| [(index % 2 * 32) as f32, (index / 2 * 32) as f32, 32.0, 32.0];
    let (image, stats) = measured(&mut scene, &[0, 1, 2, 3].map(|index| Viewport::new(index, camera, corner(index))));
    assert!(stats.texture_binds <= 4 * 4 + 4 && stats.draw_calls <= 4 * 4 + 4, "{stats:?}");
    assert_traced(&image, sights(&scene, camera), 1, |Sight { pixel: [x, y], .. }| {
        Some(shown([Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE][x as usize % 4] * shade(y % 32 * 32 + x % 32)))
    });
}
