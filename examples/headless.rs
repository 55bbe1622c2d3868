//! Draws one scene through three views, without a display, and saves the picture.

use manyview::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    scene.set_ambient([0.25, 0.28, 0.35])?;
    let sun = Light::sun(Color::WHITE, 2.5).with_shadows(Shadows::default());
    scene.add(Node::light(sun).facing([-2.0, -3.0, -1.0]))?;
    for (mesh, color, position, scale) in [
        (Mesh::disc(), "darkseagreen", [0.0, 0.0, 0.0], 5.0),
        (Mesh::cube(), "tomato", [-0.8, 0.5, 0.0], 1.0),
        (Mesh::sphere(), "gold", [0.8, 0.5, 0.0], 1.0),
    ] {
        let (mesh, material) = (scene.add_mesh(mesh)?, scene.add_material(Material::lit(Color::css(color)?))?);
        scene.add(Node::mesh(mesh, material).at(position).scaled([scale; 3]))?;
    }

    let mut camera = |lens: Camera, eye: [f32; 3]| scene.add(Node::camera(lens).at(eye).looking_at([0.0, 0.5, 0.0]));
    let views = [
        Viewport::normalized("left", camera(Camera::default(), [1.0, 2.0, 4.0])?, [0.0, 0.0, 0.5, 1.0])
            .clear(Color::css("lightskyblue")?),
        Viewport::normalized("right", camera(Camera::default(), [3.0, 1.2, -2.0])?, [0.5, 0.0, 0.5, 1.0])
            .clear(Color::css("peachpuff")?),
        Viewport::new("map", camera(Camera::orthographic(5.5), [0.0, 9.0, 0.0])?, [400.0, 364.0, 160.0, 160.0])
            .clear(Color::css("#20242c")?),
    ];

    let mut headless = Headless::new([960, 540])?;
    headless.render(&mut scene, &views)?;
    headless.read()?.save_png("views.png")?;
    println!("wrote views.png");
    Ok(())
}
