//! A gallery in split screen, with a mirror, a pair of portals and a wall of monitors.
//!
//! `cargo run --release --example mirrors_and_portals`. A mirror or a portal is one field of a node, and each view that
//! sees it gets its own picture. A monitor is a material that samples the target of another view.

use std::{collections::HashSet, f32::consts::TAU};

use anyhow::Result;
use manyview::{
    glam::{Quat, Vec3},
    *,
};
use manyview_examples::{Example, Frame, KeyCode, Label, Quality, hex};

const AIR: Color = Color::rgb(0.5, 0.68, 0.92);
const CAPTIONS: [&str; 2] = ["A mirror, and monitors that film each other", "In at the orange gate, out at the blue"];

fn main() -> Result<()> {
    manyview_examples::run("mirrors_and_portals", Gallery::new()?)
}

struct Gallery {
    scene: Scene,
    visitors: [NodeId; 2],
    /// The views that draw to the monitors.
    feeds: Vec<Viewport>,
    carousel: NodeId,
    seconds: f32,
}

impl Gallery {
    fn new() -> Result<Self> {
        let mut scene = Scene::new();
        let carousel = furnish(&mut scene)?;

        let glass = Node::group().at([-3.2, 2.1, -6.6]).facing([-0.25, 0.0, -1.0]);
        let mirror = panel(&mut scene, glass, [5.0, 3.6], hex(0xe6f2f5), 0xd9a441)?;
        scene.edit(mirror, |node| node.portal = Some(Portal::Mirror))?;

        let orange = Node::group().at([7.2, 1.9, -1.2]).facing([1.0, 0.0, -0.3]);
        let blue = Node::group().at([-5.5, 1.9, 2.0]).facing([-1.0, 0.0, 0.35]);
        let orange = panel(&mut scene, orange, [2.8, 3.5], Color::WHITE, 0xff7a1a)?;
        let blue = panel(&mut scene, blue, [2.8, 3.5], Color::WHITE, 0x1a8cff)?;
        for (entrance, exit) in [(orange, blue), (blue, orange)] {
            scene.edit(entrance, |node| node.portal = Some(Portal::To(exit)))?;
        }

        let feeds = monitor_wall(&mut scene)?;
        let mut visitor = || scene.add(Node::camera(Camera::default()));
        Ok(Self { visitors: [visitor()?, visitor()?], scene, feeds, carousel, seconds: 0.0 })
    }
}

impl Example for Gallery {
    fn advance(&mut self, seconds: f32, _: &HashSet<KeyCode>) -> Result<()> {
        self.seconds += seconds;
        self.scene.edit(self.carousel, |node| node.transform.rotation = Quat::from_rotation_y(self.seconds * 0.5))?;
        let sway = Quat::from_rotation_y(0.3 * (self.seconds * 0.4).sin());
        let places = [([0.6, 3.2, 6.8], [-0.3, 1.3, -6.0]), ([-1.2, 2.9, 5.6], [5.0, 1.2, -3.0])];
        for (visitor, (eye, aim)) in self.visitors.into_iter().zip(places) {
            self.scene.set_transform(visitor, Transform::at(sway * Vec3::from(eye)).looking_at(aim, Vec3::Y))?;
        }
        Ok(())
    }

    fn compose(&mut self, canvas: Canvas, quality: Quality) -> Result<Frame<'_>> {
        let (mut views, mut labels) = (Vec::new(), Vec::new());
        for (number, column) in canvas.pane().columns([1.0, 1.0], 4.0).into_iter().enumerate() {
            let [picture, caption] = column.rows([Span::Weight(1.0), Span::Fixed(26.0)], 0.0);
            let mut view = in_air(Viewport::new(number, self.visitors[number], picture));
            match quality {
                Quality::Full => view = view.msaa(4).effect(Effect::tone_map(ToneCurve::Neutral)),
                Quality::Light => view.resolution_scale = 0.5,
            }
            views.push(view);
            labels.push(Label { text: CAPTIONS[number].into(), size: 13.0, pane: caption });
        }

        // The renderer draws the feeds before the views that see them, wherever they are in the list.
        // A target keeps its picture while no view draws to it, so the feeds can also take turns.
        self.feeds.rotate_left(1);
        match quality {
            Quality::Full => views.extend(self.feeds.iter().map(|feed| feed.clone().msaa(4))),
            Quality::Light => views.push(self.feeds[0].clone()),
        }
        Ok(Frame { scene: &mut self.scene, views, labels })
    }
}

fn in_air(mut view: Viewport) -> Viewport {
    view.fog = Some(Fog::new(AIR, 16.0, 60.0));
    view.clear(AIR)
}

/// Four monitors, and the views that feed them. Where a camera films a monitor in a loop, it sees the last frame.
fn monitor_wall(scene: &mut Scene) -> Result<Vec<Viewport>> {
    let wall = scene.add(Node::group().at([2.9, 2.2, -6.4]).facing([0.15, 0.0, -1.0]))?;
    let mut feeds = Vec::new();
    for (number, eye) in [[0.0, 8.0, 0.5], [-2.0, 1.6, 4.0], [4.0, 1.0, 1.0], [3.0, 4.0, -4.5]].into_iter().enumerate()
    {
        let picture = scene.add_texture(Texture::target([320, 200], TargetFormat::Float16))?;
        let camera = scene.add(Node::camera(Camera::perspective(0.75)).at(eye).looking_at([0.0, 1.0, 0.0]))?;
        let mut feed = in_air(Viewport::full_screen(format!("feed {number}"), camera)).target(picture);
        feed.portal_depth = 1;
        feeds.push(feed);

        let place = Node::group().at([(number % 2) as f32 * 2.7 - 1.35, 0.9 - (number / 2) as f32 * 1.8, 0.0]);
        let screen = panel(scene, place.child_of(wall), [2.4, 1.5], Color::WHITE, 0x252b38)?;
        let material = scene.add_material(Material::unlit(Color::WHITE).textured(picture))?;
        scene.edit(screen, |node| node.material = Some(material))?;
    }
    Ok(feeds)
}

/// An unlit rectangle that faces the +Z of `place`, on a slab of the colour `frame`.
fn panel(scene: &mut Scene, place: Node, [width, height]: [f32; 2], tint: Color, frame: u32) -> Result<NodeId> {
    let place = scene.add(place)?;
    let slab = solid(scene, Mesh::cube(), frame)?.scaled([width + 0.3, height + 0.3, 0.2]);
    scene.add(slab.at([0.0, 0.0, -0.11]).child_of(place))?;
    let face = Node::mesh(scene.add_mesh(Mesh::quad())?, scene.add_material(Material::unlit(tint))?);
    Ok(scene.add(face.scaled([width, height, 1.0]).child_of(place))?)
}

fn solid(scene: &mut Scene, mesh: Mesh, color: u32) -> Result<Node> {
    Ok(Node::mesh(scene.add_mesh(mesh)?, scene.add_material(Material::lit(hex(color)).finish(0.0, 0.4))?))
}

/// Light, a chequered floor, a ring of columns, and in the middle a carousel, which is returned.
fn furnish(scene: &mut Scene) -> Result<NodeId> {
    scene.set_ambient(Color::rgb(0.36, 0.4, 0.5))?;
    let sun = Light::sun(hex(0xfff0d8), 2.6).with_shadows(Shadows::default());
    scene.add(Node::light(sun).facing([0.45, -0.8, -0.45]))?;

    let tiles = [solid(scene, Mesh::plane(), 0xeee6d6)?, solid(scene, Mesh::plane(), 0x8fa6ad)?];
    for (x, z) in (-7..=7).flat_map(|x: i32| (-7..=7).map(move |z: i32| (x, z))) {
        let tile = tiles[(x + z).rem_euclid(2) as usize].clone().casting(false);
        scene.add(tile.at([x as f32 * 1.6, 0.0, z as f32 * 1.6]).scaled([1.6; 3]))?;
    }
    let lawn = solid(scene, Mesh::disc(), 0x7fb35a)?;
    scene.add(lawn.at([0.0, -0.02, 0.0]).scaled([200.0; 3]).casting(false))?;

    let around = |step: usize, steps: usize| Quat::from_rotation_y(TAU * step as f32 / steps as f32) * Vec3::X;
    let (column, tree) = (solid(scene, Mesh::cylinder(), 0xfaf3e6)?, solid(scene, Mesh::cone(), 0x3b8060)?);
    let finial = solid(scene, Mesh::sphere(), 0xe07a5f)?;
    for step in 0..18 {
        scene.add(column.clone().at(around(step, 18) * 11.0 + Vec3::Y * 2.5).scaled([0.6, 5.0, 0.6]))?;
        scene.add(finial.clone().at(around(step, 18) * 11.0 + Vec3::Y * 5.35).scaled([0.8; 3]))?;
        scene.add(tree.clone().at(around(2 * step + 1, 36) * 18.0 + Vec3::Y * 3.5).scaled([3.4, 7.0, 3.4]))?;
    }

    let carousel = scene.add(Node::group())?;
    let plinth = solid(scene, Mesh::cylinder(), 0x33415c)?;
    scene.add(plinth.at([0.0, 0.15, 0.0]).scaled([3.6, 0.3, 3.6]))?;
    let ring = solid(scene, Mesh::torus(), 0xffc233)?.rotated(Quat::from_rotation_x(1.2));
    scene.add(ring.at([0.0, 1.5, 0.0]).scaled([1.4; 3]).child_of(carousel))?;
    let exhibits = [(Mesh::sphere(), 0xf0483e), (Mesh::cube(), 0x2fa89a), (Mesh::cone(), 0xa468f0)];
    for (step, (mesh, color)) in exhibits.into_iter().enumerate() {
        let exhibit = solid(scene, mesh, color)?.scaled([0.8; 3]);
        scene.add(exhibit.at(around(step, 3) * 1.15 + Vec3::Y * 0.7).child_of(carousel))?;
    }
    Ok(carousel)
}
