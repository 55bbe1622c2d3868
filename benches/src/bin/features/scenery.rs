//! The scenes and the views that the benchmarks share. Things stand on the XZ plane, and cameras look down on them.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use manyview::{
    Camera, Canvas, Color, Material, Mesh, Node, NodeId, Scene, Viewport,
    glam::{Quat, Vec3},
};

/// The target's size, where a benchmark states no other.
pub(crate) const SIZE: [u32; 2] = [768, 768];
/// The distance between neighbours in a [`grid`].
pub(crate) const SPACING: f32 = 2.0;
pub(crate) const CLAY: Color = Color::rgb(0.8, 0.5, 0.3);

fn side_of(count: usize) -> usize {
    (count as f64).sqrt().ceil() as usize
}

/// The width of a [`grid`].
pub(crate) fn width_of(count: usize) -> f32 {
    side_of(count) as f32 * SPACING
}

/// Places in a square around the origin. Grids of any count have the same places near it.
pub(crate) fn grid(count: usize) -> impl Iterator<Item = Vec3> {
    let side = side_of(count);
    let along = move |step: usize| (step as f32 - (side / 2) as f32 + 0.5) * SPACING;
    (0..count).map(move |index| Vec3::new(along(index % side), 0.0, along(index / side)))
}

/// A scene with the default lights, and a node, not yet added, that draws `mesh` in it.
pub(crate) fn lit_scene(mesh: Mesh) -> Result<(Scene, Node)> {
    let mut scene = Scene::new();
    scene.add_default_lights();
    let node = Node::mesh(scene.add_mesh(mesh)?, scene.add_material(Material::lit(CLAY))?);
    Ok((scene, node))
}

/// Adds a [`grid`] of copies of `node`.
pub(crate) fn add_grid(scene: &mut Scene, node: &Node, count: usize) -> Result<Vec<(NodeId, Vec3)>> {
    grid(count).map(|place| Ok((scene.add(node.clone().at(place))?, place))).collect()
}

/// A lit scene with a [`grid`] of cubes.
pub(crate) fn cubes(count: usize) -> Result<(Scene, Vec<(NodeId, Vec3)>)> {
    let (mut scene, cube) = lit_scene(Mesh::cube())?;
    let cubes = add_grid(&mut scene, &cube, count)?;
    Ok((scene, cubes))
}

/// Adds a floor under a grid of this width.
pub(crate) fn add_floor(scene: &mut Scene, width: f32) -> Result<()> {
    let floor = Node::mesh(scene.add_mesh(Mesh::plane())?, scene.add_material(Material::lit(Color::WHITE))?);
    scene.add(floor.at([0.0, -0.5, 0.0]).scaled(Vec3::splat(width)))?;
    Ok(())
}

/// Moves each node on a small circle around its place.
pub(crate) fn sway(scene: &mut Scene, nodes: &[(NodeId, Vec3)], frame: usize) -> Result<()> {
    let (sin, cos) = (0.1 * frame as f32).sin_cos();
    Ok(nodes.iter().try_for_each(|&(node, place)| scene.set_position(node, place + 0.4 * Vec3::new(sin, 0.0, cos)))?)
}

fn add_camera(scene: &mut Scene, camera: Camera, above: Vec3, height: f32) -> Result<NodeId> {
    let camera = Node::camera(camera.clipping(0.1, 2.0 * height)).rotated(Quat::from_rotation_x(-FRAC_PI_2));
    Ok(scene.add(camera.at(above + Vec3::Y * height))?)
}

/// Adds a perspective camera that sees a square of this width around `center`.
pub(crate) fn add_overhead(scene: &mut Scene, center: Vec3, width: f32) -> Result<NodeId> {
    add_camera(scene, Camera::perspective(2.0 * 0.5_f32.atan()), center, width)
}

/// Adds cameras all over a field of [`cubes`], each of which sees 16 of them.
pub(crate) fn add_sensors(scene: &mut Scene, count: usize) -> Result<Vec<NodeId>> {
    let between_cubes = Vec3::new(0.5, 0.0, 0.5) * SPACING;
    grid(count).map(|place| add_overhead(scene, place + between_cubes, 3.5 * SPACING)).collect()
}

/// A view for each camera, in a square of panes that fills the target.
pub(crate) fn panes(cameras: &[NodeId], size: [u32; 2]) -> Vec<Viewport> {
    let side = side_of(cameras.len());
    let panes = Canvas::offscreen(size).pane().grid(side, side, 0.0).zip(cameras).enumerate();
    panes.map(|(id, (pane, &camera))| Viewport::new(id, camera, pane).clear([0.25, 0.45, 0.8])).collect()
}

/// Views that each show all of the square of this width around the origin.
pub(crate) fn overviews(scene: &mut Scene, count: usize, width: f32) -> Result<Vec<Viewport>> {
    Ok(panes(&vec![add_overhead(scene, Vec3::ZERO, width)?; count], SIZE))
}

/// Views that together show the square of this width once, so that any square number of them gives the same picture.
pub(crate) fn mosaic(scene: &mut Scene, count: usize, width: f32) -> Result<Vec<Viewport>> {
    let side = side_of(count);
    let along = |step: usize| ((step as f32 + 0.5) / side as f32 - 0.5) * width;
    let cameras = (0..count).map(|index| {
        let center = Vec3::new(along(index % side), 0.0, along(index / side));
        add_camera(scene, Camera::orthographic(width / side as f32), center, width)
    });
    Ok(panes(&cameras.collect::<Result<Vec<_>>>()?, SIZE))
}
