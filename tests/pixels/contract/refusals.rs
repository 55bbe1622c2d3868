//! A bad viewport is refused by name, and changes nothing.

use std::assert_matches;

use manyview::{glam::Mat4, *};

use crate::support::*;

#[test]
fn each_refusal_names_its_view_and_field_and_leaves_all_as_it_was() {
    let ((mut scene, camera), mut headless) = (flat_scene(), headless([4, 4]));
    let quad = add_quad(&mut scene, [1.0, 1.0, 2.0, 2.0], 0.0, Material::unlit(RED));
    let degenerate = [
        Camera::perspective(0.0),
        Camera::perspective(f32::NAN),
        Camera::orthographic(0.0),
        Camera::default().clipping(0.0, 1.0),
        Camera::default().clipping(2.0, 2.0),
        Projection::Custom(Mat4::ZERO).into(),
    ];
    let mut cameras = degenerate.map(|camera| scene.add(Node::camera(camera)).unwrap()).to_vec();
    let removed = scene.add(Node::camera(Camera::default())).unwrap();
    scene.remove(removed).unwrap();
    cameras.extend([removed, quad, flat_scene().1]);

    let mut cases = Vec::new();
    let mut case = |field, edit: &dyn Fn(&mut Viewport)| {
        let mut view = Viewport::full_screen("bad", camera);
        edit(&mut view);
        cases.push((field, view));
    };
    case("id", &|view| view.id = "good".into());
    cameras.into_iter().for_each(|camera| case("camera", &|view| view.camera = camera));
    for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        case("x", &|view| view.x = value);
        case("y", &|view| view.y = value);
    }
    for value in [f32::NAN, f32::INFINITY, -0.5] {
        case("width", &|view| view.width = value);
        case("height", &|view| view.height = value);
    }
    for value in [f32::NAN, -0.01, 1.01] {
        case("clear_depth", &|view| view.clear_depth = Some(value));
        case("min_depth", &|view| view.min_depth = value);
        case("max_depth", &|view| view.max_depth = value);
        case("clear_color", &|view| view.clear_color = Some(Color::rgb(0.0, value, 0.0)));
        case("clear_color", &|view| view.clear_color = Some(RED.with_alpha(value)));
    }
    case("min_depth", &|view| (view.min_depth, view.max_depth) = (0.6, 0.4));
    [0, 3, 64, u32::MAX].into_iter().for_each(|samples| case("samples", &|view| view.samples = samples));
    for scale in [f32::NAN, 0.0, -1.0, 4.01] {
        case("resolution_scale", &|view| view.resolution_scale = scale);
    }

    let first = [Viewport::full_screen("first", camera).clear(BLUE)];
    let before = frame(&mut headless, &mut scene, &first);
    let (stats, held) = (headless.renderer().stats().clone(), headless.renderer().gpu_bytes());
    for (field, view) in cases {
        let (id, views) = (view.id.clone(), [Viewport::full_screen("good", camera).clear(GREEN), view]);
        let Err(RenderError::View(error)) = headless.render(&mut scene, &views) else { panic!("drew {views:?}") };
        assert_eq!((&error.id, error.field), (&id, field));
        assert!(error.to_string().starts_with(&format!("view \"{id}\": `{field}` ")), "{error}");
        assert_same(&headless.read().unwrap(), &before);
        assert_eq!(headless.renderer().stats(), &stats);
        assert_eq!(headless.renderer().gpu_bytes(), held);
    }
    assert_same(&frame(&mut headless, &mut scene, &first), &before);
}

#[test]
fn a_picture_larger_than_the_device_allows_is_refused() {
    let (longest, mut headless) = (gpu().device.limits().max_texture_dimension_2d, headless([2, 2]));
    let error = headless.resize([longest + 1, 1]).unwrap_err();
    assert_matches!(error, RenderError::TooLarge { allowed, .. } if allowed == u64::from(longest));
    assert_eq!(headless.size(), [2, 2]);
}
