//! Up to four players drive through one town, each with a chase camera, a rear-view mirror and a HUD, around a minimap.
//!
//! `cargo run --release --example split_screen`. The views are all in `views.rs`; the other files make what they show.

mod buildings;
mod cars;
mod driving;
mod hud;
mod model;
mod people;
mod player;
mod props;
mod sky;
mod streets;
mod town;
mod views;

use std::collections::HashSet;

use anyhow::Result;
use manyview::{Canvas, Layers, Scene, Split};
use manyview_examples::{Example, Frame, KeyCode, Quality};

use crate::{cars::Traffic, people::Crowd, player::Player, sky::Sky, views::Director};

fn main() -> Result<()> {
    manyview_examples::run("split_screen", Game::new()?)
}

/// The scene's layers. The ground is on the default one, and each player's HUD has its own.
#[derive(Clone, Copy)]
struct TownLayers {
    /// What stands still: buildings, trees and lamps.
    scenery: Layers,
    /// What moves: cars and people.
    traffic: Layers,
    map_icons: Layers,
    debug_gizmos: Layers,
}

struct Game {
    scene: Scene,
    sky: Sky,
    traffic: Traffic,
    crowd: Crowd,
    players: Vec<Player>,
    director: Director,
}

impl Game {
    fn new() -> Result<Self> {
        let mut scene = Scene::new();
        let layers = TownLayers {
            scenery: scene.layer("scenery")?,
            traffic: scene.layer("traffic")?,
            map_icons: scene.layer("map icons")?,
            debug_gizmos: scene.layer("debug gizmos")?,
        };
        let mut rng = fastrand::Rng::with_seed(7);
        town::build(&mut scene, layers, &mut rng)?;
        let sky = Sky::new(&mut scene, layers, &mut rng)?;
        let traffic = Traffic::new(&mut scene, layers, &mut rng)?;
        let crowd = Crowd::new(&mut scene, layers, &mut rng)?;
        let players = (0..player::SEATS.len()).map(|seat| Player::new(&mut scene, layers, seat, traffic.node(seat)));
        let players = players.collect::<Result<_>>()?;
        let director = Director::new(&mut scene, layers)?;
        let mut game = Self { scene, sky, traffic, crowd, players, director };
        game.advance(0.0, &HashSet::new())?;
        Ok(game)
    }
}

impl Example for Game {
    fn press(&mut self, key: KeyCode) {
        let Director { player_count, split, shows_gizmos, .. } = &mut self.director;
        match key {
            KeyCode::Digit1 => *player_count = 1,
            KeyCode::Digit2 => *player_count = 2,
            KeyCode::Digit3 => *player_count = 3,
            KeyCode::Digit4 => *player_count = 4,
            KeyCode::Tab => *split = if *split == Split::Stacked { Split::SideBySide } else { Split::Stacked },
            KeyCode::KeyG => *shows_gizmos = !*shows_gizmos,
            _ => self.players[..*player_count].iter_mut().for_each(|player| player.press(key)),
        }
    }

    fn advance(&mut self, seconds: f32, held: &HashSet<KeyCode>) -> Result<()> {
        let playing = &self.players[..self.director.player_count];
        self.traffic.advance(&mut self.scene, seconds, |car| playing.get(car)?.controls(held))?;
        self.crowd.advance(&mut self.scene, seconds)?;
        let mut seated = self.players.iter_mut().zip(self.traffic.cars());
        seated.try_for_each(|(player, car)| player.follow(&mut self.scene, car, seconds))
    }

    fn compose(&mut self, canvas: Canvas, quality: Quality) -> Result<Frame<'_>> {
        self.sky.set_quality(&mut self.scene, quality)?;
        self.director.compose(&mut self.scene, &self.players, canvas, quality)
    }
}
