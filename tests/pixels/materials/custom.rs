//! Materials with a surface function of their own.

use std::assert_matches;

use manyview::glam::Vec3;

use super::*;

fn with_body(mut material: Material, body: &str) -> Material {
    let wgsl = format!(
        "fn surface(at: SurfacePoint, given: Surface) -> Surface {{\nvar out = given;\n{body}\nreturn out;\n}}"
    );
    material.shader = Some(SurfaceShader::new(wgsl));
    material
}

#[test]
fn a_surface_function_reads_its_own_parameters_and_textures() {
    let (mut scene, camera) = flat_scene();
    let body =
        "out.color *= select(sample_texture(0, at.uv), sample_texture(3, at.uv), at.position.y > 32.0) * param(15);";
    let textures = [[255; 4], EMPTY, EMPTY, [255, 188, 255, 255]].map(|texel| add_image(&mut scene, [1, 1], &[texel]));
    let quads = [0.0, 32.0].map(|x| {
        let mut material = with_body(Material::unlit([1.0, 1.0, 0.5]), body);
        let shader = material.shader.as_mut().unwrap();
        (shader.params, shader.textures) = (vec![[x / 32.0, 1.0, 1.0, 1.0]; 16], textures.into());
        add_quad(&mut scene, [x, 0.0, 32.0, 64.0], -1.0, material)
    });
    scene.set_position(camera, [0.0, 8.0, 0.0]).unwrap();
    for left_red in [0.0, 0.25] {
        let material = scene.node(quads[0]).unwrap().material.unwrap();
        scene.edit_material(material, |material| material.shader.as_mut().unwrap().params[15][0] = left_red).unwrap();
        assert_traced(&picture(&mut scene, camera), sights(&scene, camera), 1, |Sight { origin, .. }| {
            let (red, green) = (if origin.x < 32.0 { left_red } else { 1.0 }, if origin.y > 32.0 { 0.5 } else { 1.0 });
            (origin.y < 64.0).then(|| shown(Vec3::new(red, green, 0.5)))
        });
    }
}

#[test]
fn its_surface_is_lit_and_masked_like_any_other() {
    let (mut scene, camera) = flat_scene();
    scene.add(Node::light(Light::sun(Color::WHITE, 2.0)).facing([-0.6, 0.0, -1.0])).unwrap();
    let body = "out = Surface(vec4(0.2, 0.4, 0.6, at.uv.x), vec3(0.6, 0.0, 0.8), 0.5, 0.7, 1.0, vec3(0.1, 0.0, 0.0));";
    let image = swatch(&mut scene, camera, with_body(Material::default().alpha(AlphaMode::Mask(0.5)), body));
    let equal = Material::lit([0.2, 0.4, 0.6]).finish(0.5, 0.7).glowing([0.1, 0.0, 0.0]);
    assert_near(at(&image, 32, 9), shown(shaded(&scene, &equal, Vec3::ZERO, Vec3::new(0.6, 0.0, 0.8), Vec3::Z)), 1);
    assert_eq!(at(&image, 31, 9), EMPTY);
}

#[test]
fn a_compile_error_gives_the_users_line() {
    let mut unnamed = Material::default();
    unnamed.shader = Some(SurfaceShader::new("fn other() {}"));
    let of = |body| with_body(Material::default(), body);
    for (material, line, word) in [
        (of("out.color = ;"), Some(3), "expected"),
        (of("// Caf\u{e9}\r\n\r\nout.color = tint;"), Some(5), "tint"),
        (of("\nout.roughness = at.uv;"), Some(4), "type"),
        (of("out.color = param(at.uv);"), Some(3), "rgument"),
        (unnamed, None, "fn surface("),
    ] {
        let (mut scene, camera) = flat_scene();
        let Err(RenderError::Shader(error)) = renderer().renderer().check_material(&material) else { panic!("{word}") };
        assert!(error.line == line && error.message.contains(word), "{error}");
        let quad = add_quad(&mut scene, WHOLE, -1.0, material);
        let drawn = renderer().render(&mut scene, &[whole(camera)]).map(drop);
        assert_matches!(drawn, Err(RenderError::Shader(same)) if same == error);
        scene.remove(quad).unwrap();
        assert_eq!(at(&swatch(&mut scene, camera, Material::unlit(RED)), 9, 9), bytes(RED));
    }
}
