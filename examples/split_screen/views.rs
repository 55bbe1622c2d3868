//! The viewports: for each player a chase view, a HUD and a mirror, and one minimap.

use anyhow::Result;
use manyview::{
    Camera, Canvas, Effect, Fog, Layers, Node, NodeId, Pane, Rect, Scene, Span, Split, ToneCurve, Viewport,
    glam::{Vec2, Vec3},
};
use manyview_examples::{BACKGROUND, Frame, Label, Quality, hex};

use crate::{TownLayers, player::Player, sky};

const HELP: &str = "WASD, arrows, IJKL, keypad: drive   1-4: players   Tab: split   G: gizmos   Esc: quit";
const MAP_SIZE: f32 = 256.0;

/// Decides which views there are, and where.
pub(crate) struct Director {
    pub(crate) player_count: usize,
    pub(crate) split: Split,
    pub(crate) shows_gizmos: bool,
    layers: TownLayers,
    map_camera: NodeId,
}

impl Director {
    pub(crate) fn new(scene: &mut Scene, layers: TownLayers) -> Result<Self> {
        let map_camera = scene.add(Node::group())?;
        Ok(Self { player_count: 2, split: Split::SideBySide, shows_gizmos: false, layers, map_camera })
    }

    /// Views are plain values, so each frame makes its own.
    pub(crate) fn compose<'a>(
        &self,
        scene: &'a mut Scene,
        players: &[Player],
        canvas: Canvas,
        quality: Quality,
    ) -> Result<Frame<'a>> {
        let [stage, footer] = canvas.pane().rows([Span::Weight(1.0), Span::Fixed(26.0)], 0.0);
        let (mut views, mut labels) = (Vec::new(), vec![Label { text: HELP.into(), size: 13.0, pane: footer }]);
        let town = Layers::DEFAULT | self.layers.scenery | self.layers.traffic;
        let gizmos = if self.shows_gizmos { self.layers.debug_gizmos } else { Layers::NONE };

        for (player, pane) in players.iter().zip(stage.players(self.player_count, self.split, 4.0).panes()) {
            let name = &player.name;
            player.set_sight(scene, sight(quality))?;
            let chase = Viewport::new(format!("{name} chase"), player.chase_camera, pane);
            views.push(outdoors(chase, quality).layers(town | gizmos));

            // With no clear colour, the HUD lies over the chase view.
            views.push(Viewport::new(format!("{name} HUD"), player.hud.camera, pane).msaa(samples(quality)));
            labels.extend(player.hud.arrange(scene, pane, canvas, name, player.speed)?);

            let width = (pane.pixels().height as f32 / canvas.scale_factor() * 0.4).min(280.0);
            let glass = place(pane.shrunk(14.0), canvas, Vec2::new(width, width * 0.28), Vec2::new(0.5, 0.0));
            let mirror = Viewport::new(format!("{name} mirror"), player.mirror_camera, glass);
            views.extend(framed(outdoors(mirror, quality).layers(town), 14.0, canvas));
        }

        self.aim_map(scene, players)?;
        // The map goes where the panes meet, and keeps its size whatever theirs.
        let towards = match (self.player_count, self.split) {
            (1, _) => Vec2::ONE,
            (2, Split::SideBySide) => Vec2::new(0.5, 1.0),
            (2, Split::Stacked) => Vec2::new(1.0, 0.5),
            _ => Vec2::splat(0.5),
        };
        let pane = place(stage.shrunk(16.0), canvas, Vec2::splat(MAP_SIZE), towards);
        let roofs = if quality == Quality::Full { self.layers.scenery } else { Layers::NONE };
        let map = Viewport::new("minimap", self.map_camera, pane).clear(sky::HAZE).msaa(samples(quality));
        views.extend(framed(map.layers(Layers::DEFAULT | roofs | self.layers.map_icons), MAP_SIZE / 2.0, canvas));
        Ok(Frame { scene, views, labels })
    }

    /// Looks straight down, from far enough to see all who play.
    fn aim_map(&self, scene: &mut Scene, players: &[Player]) -> Result<()> {
        let positions = players[..self.player_count].iter().map(|player| player.position);
        let center = positions.clone().sum::<Vec3>() / self.player_count as f32;
        let span = positions.map(|position| position.distance(center) * 2.4).fold(130.0, f32::max);
        let camera = Node::camera(Camera::orthographic(span)).at(center + Vec3::Y * 100.0).facing(Vec3::NEG_Y);
        scene.edit(self.map_camera, |node| *node = camera)?;
        let mut seats = players.iter().enumerate();
        seats.try_for_each(|(seat, player)| player.show_icon(scene, seat < self.player_count, span / MAP_SIZE))
    }
}

/// How far the players see, in metres.
fn sight(quality: Quality) -> f32 {
    if quality == Quality::Full { 900.0 } else { 110.0 }
}

fn samples(quality: Quality) -> u32 {
    if quality == Quality::Full { 4 } else { 1 }
}

/// A view with the town's air and light.
fn outdoors(mut view: Viewport, quality: Quality) -> Viewport {
    if quality == Quality::Light {
        view.resolution_scale = 0.5;
        view.fog = Some(Fog::new(sky::HAZE, 50.0, sight(quality)));
        return view.clear(sky::HAZE);
    }
    view.sky = true;
    view.fog = Some(Fog::new(sky::HAZE.with_alpha(0.7), 30.0, 420.0));
    view.msaa(4).effect(Effect::tone_map(ToneCurve::Neutral)).effect(Effect::Vignette { strength: 0.2 })
}

/// A view with round corners, over a rim: a slightly larger view that only clears.
fn framed(mut view: Viewport, radius: f32, canvas: Canvas) -> [Viewport; 2] {
    let edge = (4.0 * canvas.scale_factor()).round();
    let around = Rect::new(view.x - edge, view.y - edge, view.width + 2.0 * edge, view.height + 2.0 * edge);
    let mut rim = Viewport::new(format!("{} rim", view.id), view.camera, around).layers(Layers::NONE);
    view.corner_radius = radius * canvas.scale_factor();
    rim.corner_radius = view.corner_radius + edge;
    [rim.clear(hex(BACKGROUND)), view]
}

/// A pane of `size` within `room`, with the share `towards` of the spare room to its left and above it.
fn place(room: Pane, canvas: Canvas, size: Vec2, towards: Vec2) -> Pane {
    let spare = Rect::from(room).size() / canvas.scale_factor() - size;
    room.part((spare * towards).round(), size.round())
}
