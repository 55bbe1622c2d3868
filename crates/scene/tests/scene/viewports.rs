use super::*;

#[test]
fn a_viewport_gives_and_takes_its_rectangle() {
    let stage = Stage::new();
    let mut view = stage.view("main").depth_range(0.25, 0.5);
    assert_eq!((view.rect(), view.normalized, view.clear_depth), (Rect::UNIT, true, Some(1.0)));
    view.set_rect([0.5, 0.25, 0.5, 0.75]);
    assert_eq!((view.position().to_array(), view.size().to_array()), ([0.5, 0.25], [0.5, 0.75]));
    let pixels = view.pixel_rect([200, 100]);
    assert_eq!(pixels, PixelRect::new(100, 25, 100, 75));
    view.set_pixel_rect(pixels);
    assert_eq!(view, Viewport::new("main", stage.camera, pixels).depth_range(0.25, 0.5));
    assert_ne!(view, Viewport::new("main", stage.camera, pixels));
    assert_ne!(stage.view("main"), stage.view("other"));
}

#[test]
fn a_views_mask_replaces_its_cameras() {
    let mut stage = Stage::seen_by(Camera::default().seeing(Layers::DEFAULT));
    let hud = stage.scene.layer("hud").unwrap();
    assert_eq!(stage.view("main").effective_layers(&stage.scene), Layers::DEFAULT);
    assert_eq!(stage.view("main").layers(hud).effective_layers(&stage.scene), hud);
}

#[test]
fn refusals_name_the_view_and_the_field() {
    let mut stage = Stage::new();
    let image = stage.scene.add_texture(Texture::rgba8([1, 1], [0; 4])).unwrap();
    let refused = |edit: &dyn Fn(&mut Viewport)| {
        let mut view = stage.view("left");
        edit(&mut view);
        let error = view.validate(&stage.scene).unwrap_err();
        assert!(error.to_string().starts_with(&format!("view \"left\": `{}` ", error.field)), "{error}");
        error.field
    };
    assert_eq!(stage.view("left").validate(&stage.scene), Ok(()));
    assert_eq!(refused(&|view| view.x = f32::NAN), "x");
    assert_eq!(refused(&|view| view.y = f32::INFINITY), "y");
    assert_eq!(refused(&|view| view.width = -1.0), "width");
    assert_eq!(refused(&|view| view.height = f32::NAN), "height");
    assert_eq!(refused(&|view| view.clear_color = Some([2.0, 0.0, 0.0].into())), "clear_color");
    assert_eq!(refused(&|view| view.clear_depth = Some(1.5)), "clear_depth");
    assert_eq!(refused(&|view| view.max_depth = -0.1), "max_depth");
    assert_eq!(refused(&|view| (view.min_depth, view.max_depth) = (0.6, 0.5)), "min_depth");
    assert_eq!(refused(&|view| view.resolution_scale = 0.0), "resolution_scale");
    assert_eq!(refused(&|view| view.opacity = f32::NAN), "opacity");
    assert_eq!(refused(&|view| view.corner_radius = -1.0), "corner_radius");
    assert_eq!(refused(&|view| view.portal_depth = 17), "portal_depth");
    assert_eq!(refused(&|view| view.fog = Some(Fog::new(Color::WHITE, 2.0, 1.0))), "fog");
    assert_eq!(refused(&|view| view.render_target = Some(image)), "render_target");
    assert_eq!(refused(&|view| view.world = Some(view.camera)), "world");
}

#[test]
fn an_unusable_camera_is_refused() {
    let mut stage = Stage::new();
    for (camera, cause) in [
        (Stage::new().camera, "another scene"),
        (stage.add(Node::group()), "without a camera"),
        (stage.add(Node::camera(Camera::perspective(0.0))), "fov_y"),
        (stage.add(Node::camera(Camera::orthographic(1.0).clipping(2.0, 2.0))), "near"),
        (stage.add(Node::camera(Projection::Custom(glam::Mat4::ZERO))), "invertible"),
        (stage.add(Node::camera(Camera::default()).scaled(Vec3::ZERO)), "scale of 0"),
    ] {
        let error = Viewport::full_screen("main", camera).lens(&stage.scene, [4, 4], 1.0).unwrap_err();
        assert!(error.field == "camera" && error.rule.contains(cause), "{error}");
    }
}
