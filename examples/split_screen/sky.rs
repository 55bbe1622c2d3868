//! The sun, the sky, and the hills and clouds on the horizon.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use fastrand::Rng;
use manyview::{
    Color, Light, Material, Node, NodeId, Scene, Shadows, Texture, TextureId,
    glam::{Affine3A, Vec2, Vec3},
};
use manyview_examples::{Quality, hex};

use crate::{TownLayers, model::Model, streets::standing};

/// The colour of the horizon, and so of the fog.
pub(crate) const HAZE: Color = Color::rgb(0.66, 0.8, 0.93);
const ZENITH: Color = Color::rgb(0.13, 0.36, 0.88);
const SUNLIGHT: Vec3 = Vec3::new(0.62, -0.72, -0.3);

pub(crate) struct Sky {
    layers: TownLayers,
    sun: NodeId,
    picture: TextureId,
    quality: Option<Quality>,
}

impl Sky {
    pub(crate) fn new(scene: &mut Scene, layers: TownLayers, rng: &mut Rng) -> Result<Self> {
        let matte = scene.add_material(Material::default().finish(0.0, 1.0))?;
        let vapour = scene.add_material(Material::lit(hex(0xbbbbbb)).glowing(Color::WHITE.scaled(1.3)))?;
        for step in 0..36 {
            let out = Vec2::from_angle(TAU * (step as f32 + rng.f32()) / 36.0);
            let (mut hill, mut cloud, height) = (Model::default(), Model::default(), 35.0 + 55.0 * rng.f32());
            let slope = [(130.0, 0.0), (75.0, 0.5 * height), (28.0, 0.88 * height), (0.0, height)];
            hill.lathe(Vec3::ZERO, 7, &slope, hex(0x4d8a63));
            for puff in -2..=2 {
                let (mut ball, radius) =
                    (Model::default(), (19.0 - 4.5 * (puff as f32).abs()) * (0.8 + 0.4 * rng.f32()));
                ball.ball(Vec3::Y * radius * 0.6, radius, Color::WHITE);
                cloud.add(&ball, Affine3A::from_translation(Vec3::X * puff as f32 * 17.0));
            }
            let hill = Node::mesh(scene.add_mesh(hill.into())?, matte);
            scene.add(hill.placed(standing(out * (360.0 + 140.0 * rng.f32()), 0.0, out)).casting(false))?;
            let place = standing(out * (380.0 + 300.0 * rng.f32()), 95.0 + 130.0 * rng.f32(), out);
            let cloud = Node::mesh(scene.add_mesh(cloud.into())?, vapour).placed(place);
            scene.add(cloud.scaled([1.0, 0.6, 1.0]).casting(false))?;
        }
        let sun = scene.add(Node::group().facing(SUNLIGHT))?;
        Ok(Self { layers, sun, picture: scene.add_texture(gradient())?, quality: None })
    }

    /// All views share the sun's one shadow map. At the light quality only the scenery casts, so it is drawn just once.
    pub(crate) fn set_quality(&mut self, scene: &mut Scene, quality: Quality) -> Result<()> {
        if self.quality.replace(quality) == Some(quality) {
            return Ok(());
        }
        let mut shadows = Shadows::default().cast_by(self.layers.scenery);
        shadows.map_size = Some(if quality == Quality::Full { 4096 } else { 2048 });
        if quality == Quality::Full {
            shadows.casters = self.layers.scenery | self.layers.traffic;
            scene.set_environment(Some(self.picture.into()))?;
            scene.set_ambient(Color::rgb(0.16, 0.08, 0.0))?;
        } else {
            scene.set_environment(None)?;
            scene.set_ambient(Color::rgb(0.42, 0.47, 0.6))?;
        }
        let sun = Light::sun(hex(0xffe8c4), if quality == Quality::Full { 3.2 } else { 2.4 }).with_shadows(shadows);
        Ok(scene.edit(self.sun, |node| node.light = Some(sun.into()))?)
    }
}

/// An equirectangular picture that fades from the zenith to the horizon, and on to the light that the ground gives back.
fn gradient() -> Texture {
    const SIZE: [u32; 2] = [128, 64];
    let row = |y: u32| {
        let up = (PI * (y as f32 + 0.5) / SIZE[1] as f32).cos();
        let far = if up > 0.0 { ZENITH } else { Color::rgb(0.3, 0.27, 0.2) };
        let [near, far] = [HAZE, far].map(|color| Vec3::new(color.r, color.g, color.b));
        far.lerp(near, (1.0 - up.abs()).powi(4)).extend(1.0).to_array().repeat(SIZE[0] as usize)
    };
    Texture::float(SIZE, Vec::from_iter((0..SIZE[1]).flat_map(row)))
}
