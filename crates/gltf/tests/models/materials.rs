use std::f32::consts::FRAC_PI_2;

use glam::Vec2;
use image::{ImageBuffer, ImageFormat, LumaA, Rgb};
use manyview_gltf::{Options, load_texture};
use manyview_scene::{AlphaMode, Color, Filter, Material, Texture, Wrap};
use serde_json::json;

use crate::file::{File, encode, grey_jpeg, pixel};

#[test]
fn factors_have_the_specifications_defaults() {
    let default = Material::lit(Color::WHITE).finish(1.0, 1.0).alpha(AlphaMode::Opaque);
    let drawn = |material| File::square().textured(b"unused, so not decoded", material).drawn().1;
    assert_eq!(
        (File::square().drawn().1, drawn(json!({ "extensions": { "X_other": 1 } }))),
        (default.clone(), default.clone())
    );
    let given = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 0.5], "metallicFactor": 0.25, "roughnessFactor": 1.01 },
        "emissiveFactor": [1, 0.5, 0], "alphaMode": "MASK", "doubleSided": true,
        "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
    });
    let expected = Material::lit([1.0, 0.0, 0.0, 0.5]).finish(0.25, 1.0).glowing([4.0, 2.0, 0.0]).two_sided();
    assert_eq!(drawn(given), expected.alpha(AlphaMode::Mask(0.5)));
    let unlit = drawn(json!({ "alphaMode": "BLEND", "extensions": { "KHR_materials_unlit": {} } }));
    assert!(unlit.unlit && unlit.is_blended());
}

#[test]
fn all_five_textures_take_transforms_and_samplers() {
    let transform = json!({ "offset": [0, 1], "rotation": FRAC_PI_2, "scale": [0.5, 2], "texCoord": 1 });
    let info = json!({ "index": 0, "scale": 2, "strength": 0.5, "extensions": { "KHR_texture_transform": transform } });
    let material = json!({
        "pbrMetallicRoughness": { "baseColorTexture": info, "metallicRoughnessTexture": info },
        "normalTexture": info, "occlusionTexture": info, "emissiveTexture": info,
    });
    let mut file = File::square();
    file.textured(&pixel(), material).set("/textures/0/sampler", 0);
    let (_, material) =
        file.set("/samplers", json!([{ "magFilter": 9728, "minFilter": 9985, "wrapT": 33648 }])).drawn();
    assert_eq!((material.normal_scale, material.occlusion_strength), (2.0, 0.5));
    for used in material.textures()[..5].iter().map(|used| used.unwrap()) {
        // +U turns up the image, which is towards -V.
        assert!(used.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(2.0, 0.5), 1e-6));
        assert_eq!((used.uv_set, used.sampler.wrap), (1, Some([Wrap::Repeat, Wrap::Mirror])));
        let filters = (used.sampler.magnify, used.sampler.minify, used.sampler.mipmaps);
        assert_eq!(filters, (Filter::Nearest, Filter::Linear, Some(Filter::Nearest)));
    }
}

#[test]
fn a_higher_set_of_coordinates_takes_a_free_place() {
    let mut file = File::square();
    file.glowing(&pixel()).set("/materials/0/emissiveTexture/texCoord", 3);
    let (mesh, material) = file.attribute("TEXCOORD_3", &[[0.5; 2]; 4]).drawn();
    assert_eq!(mesh.uvs[material.emissive_texture.unwrap().uv_set as usize], [Vec2::splat(0.5); 4]);
}

#[test]
fn every_kind_of_image_becomes_rgba() {
    let texture = |image: &[u8]| {
        let (scene, placed) = File::square().glowing(image).place();
        let material = scene.material(scene.node(placed.nodes[0]).unwrap().material.unwrap()).unwrap();
        scene.texture(material.emissive_texture.unwrap().texture).unwrap().clone()
    };
    let deep = encode(ImageBuffer::from_pixel(1, 1, LumaA([0x4040u16, 0x8080])), ImageFormat::Png);
    assert_eq!(texture(&deep), Texture::rgba8([1, 1], [64, 64, 64, 128]));
    assert_eq!(texture(&grey_jpeg()), Texture::rgba8([64, 64], [90, 90, 90, 255].repeat(64 * 64)));

    let mut indexed = Vec::new();
    let mut encoder = png::Encoder::new(&mut indexed, 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_palette(&[1, 2, 3, 4, 5, 6]);
    encoder.set_trns(&[7]);
    encoder.write_header().unwrap().write_image_data(&[0x80]).unwrap();
    assert_eq!(texture(&indexed), Texture::rgba8([2, 1], [4, 5, 6, 255, 1, 2, 3, 7]));
}

#[test]
fn an_hdr_file_keeps_its_brightness_and_obeys_the_limits() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut options) = (folder.path().join("sky"), Options::default());
    std::fs::write(&path, encode(ImageBuffer::from_pixel(2, 1, Rgb([8.0f32, 2.0, 0.5])), ImageFormat::Hdr)).unwrap();
    assert_eq!(load_texture(&path, &options), Ok(Texture::float([2, 1], [8.0, 2.0, 0.5, 1.0].repeat(2))));
    options.max_image_pixels = 1;
    let error = load_texture(&path, &options).unwrap_err();
    assert!(error.file == path && error.cause.contains("max_image_pixels"), "{error}");
}
