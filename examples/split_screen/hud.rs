//! A player's speedometer: ordinary nodes, on a layer that only a screen camera sees.

use anyhow::Result;
use manyview::{
    Camera, Canvas, Color, Corner, Material, Node, NodeId, Pane, Rect, Scene, ScreenOrigin, ScreenUnits,
    glam::{Vec2, Vec3},
};
use manyview_examples::{BACKGROUND, Label, hex};

use crate::{driving::TOP_SPEED, model::Model};

/// In logical pixels, as all lengths here.
const RADIUS: f32 = 58.0;
const BARS: usize = 18;

pub(crate) struct Hud {
    pub(crate) camera: NodeId,
    dial: NodeId,
    /// They light up one after another with the speed.
    bars: Vec<NodeId>,
}

impl Hud {
    pub(crate) fn new(scene: &mut Scene, name: &str, color: Color) -> Result<Self> {
        let layer = scene.layer(&format!("{name} HUD"))?;
        let camera = Camera::screen(ScreenOrigin::BottomLeft, ScreenUnits::Logical).seeing(layer);
        let camera = scene.add(Node::camera(camera))?;

        let mut disc = Model::default();
        let rim = (0..64).map(|step| on_dial(-360.0 * step as f32 / 64.0, RADIUS, 0.0));
        disc.face(&Vec::from_iter(rim), Color::WHITE);
        let glass = scene.add_material(Material::unlit(hex(BACKGROUND).with_alpha(0.94)))?;
        let disc = scene.add_mesh(disc.into())?;
        let dial = scene.add(Node::mesh(disc, glass).on(layer))?;

        let paints = [scene.add_material(Material::unlit(hex(0x48536b)))?, scene.add_material(Material::unlit(color))?];
        let mut add_bar = |number: usize, is_lit: bool| -> Result<NodeId> {
            let start = -133.0 + 270.0 * number as f32 / BARS as f32;
            let corners = [(0.0, 7.0), (0.0, 16.0), (11.0, 16.0), (11.0, 7.0)];
            let depth = 1.0 + f32::from(is_lit);
            let mut bar = Model::default();
            bar.face(&corners.map(|(turn, inset)| on_dial(start + turn, RADIUS - inset, depth)), Color::WHITE);
            let bar = scene.add_mesh(bar.into())?;
            Ok(scene.add(Node::mesh(bar, paints[usize::from(is_lit)]).child_of(dial))?)
        };
        let bars = (0..BARS).map(|number| add_bar(number, false).and_then(|_| add_bar(number, true)));
        Ok(Self { camera, dial, bars: bars.collect::<Result<_>>()? })
    }

    /// Moves the dial to the pane's outer corner and sets it to `speed`. Returns the text that goes on it.
    pub(crate) fn arrange(
        &self,
        scene: &mut Scene,
        pane: Pane,
        canvas: Canvas,
        name: &str,
        speed: f32,
    ) -> Result<[Label; 3]> {
        let corner = if pane.pixels().x == 0 { Corner::BottomLeft } else { Corner::BottomRight };
        let dial = pane.inset(corner, Vec2::splat(2.0 * RADIUS), 16.0);
        let offset = (Rect::from(dial).position() - Rect::from(pane).position()) / canvas.scale_factor();
        scene.set_position(self.dial, (offset + RADIUS).extend(0.0))?;
        for (number, &bar) in self.bars.iter().enumerate() {
            scene.edit(bar, |bar| bar.visible = speed.abs() / TOP_SPEED > (number as f32 + 0.5) / BARS as f32)?;
        }
        let line = |text, size, top| Label { text, size, pane: dial.part([0.0, top], [2.0 * RADIUS, size * 1.3]) };
        let kilometres_an_hour = format!("{:.0}", speed.abs() * 3.6);
        Ok([line(kilometres_an_hour, 32.0, 32.0), line("km/h".into(), 11.0, 68.0), line(name.into(), 15.0, 90.0)])
    }
}

/// A point at an angle clockwise from the top.
fn on_dial(degrees: f32, radius: f32, depth: f32) -> Vec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Vec3::new(sin * radius, cos * radius, depth)
}
