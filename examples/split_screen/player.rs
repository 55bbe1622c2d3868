//! A player: the keys, the cameras and the map icon that go with a car.

use std::{collections::HashSet, f32::consts::PI};

use anyhow::Result;
use manyview::{
    Camera, Follow, Material, Node, NodeId, Scene,
    glam::{Quat, Vec3},
};
use manyview_examples::{
    KeyCode::{self, *},
    hex,
};

use crate::{
    TownLayers,
    driving::{Car, Controls},
    hud::Hud,
    model::Model,
};

/// Each player's colour, and the keys for ahead, left, back and right.
pub(crate) const SEATS: [(u32, [KeyCode; 4]); 4] = [
    (0xf0483e, [KeyW, KeyA, KeyS, KeyD]),
    (0x2f8cf5, [ArrowUp, ArrowLeft, ArrowDown, ArrowRight]),
    (0xffc233, [KeyI, KeyJ, KeyK, KeyL]),
    (0xa468f0, [Numpad8, Numpad4, Numpad5, Numpad6]),
];

pub(crate) struct Player {
    pub(crate) name: String,
    pub(crate) chase_camera: NodeId,
    pub(crate) mirror_camera: NodeId,
    pub(crate) hud: Hud,
    pub(crate) position: Vec3,
    pub(crate) speed: f32,
    keys: [KeyCode; 4],
    has_taken_over: bool,
    follow: Follow,
    icon: NodeId,
}

impl Player {
    pub(crate) fn new(scene: &mut Scene, layers: TownLayers, seat: usize, car: NodeId) -> Result<Self> {
        let (name, (color, keys)) = (format!("P{}", seat + 1), SEATS[seat]);
        let chase_camera = scene.add(Node::camera(Camera::perspective(62f32.to_radians())))?;
        let mut follow = Follow::new([0.0, 4.2, 7.6], 0.12);
        follow.aim = Vec3::new(0.0, 2.0, -6.0);

        // A negative scale swaps left and right, as a mirror does.
        let backwards = Node::camera(Camera::perspective(24f32.to_radians())).rotated(Quat::from_rotation_y(PI));
        let mirror_camera = scene.add(backwards.scaled([-1.0, 1.0, 1.0]).at([0.0, 1.9, 1.0]).child_of(car))?;

        let mut arrow = Model::default();
        for (size, height, color) in [(15.0, 0.0, 0xffffff), (10.5, 0.1, color)] {
            let outline = [(0.0, 0.45), (0.75, 0.85), (0.0, -1.0), (-0.75, 0.85)];
            let notch = |(x, z): (f32, f32)| Vec3::new(x * size, height, z * size + height * 6.0);
            arrow.face(&outline.map(notch), hex(color));
        }
        let icon = Node::mesh(scene.add_mesh(arrow.into())?, scene.add_material(Material::unlit(hex(0xffffff)))?);
        let icon = scene.add(icon.at([0.0, 50.0, 0.0]).on(layers.map_icons).child_of(car))?;

        let hud = Hud::new(scene, &name, hex(color))?;
        let (position, speed) = Default::default();
        Ok(Self { name, chase_camera, mirror_camera, hud, position, speed, keys, has_taken_over: false, follow, icon })
    }

    pub(crate) fn press(&mut self, key: KeyCode) {
        self.has_taken_over |= self.keys.contains(&key);
    }

    /// `None` until one of the player's keys has been pressed.
    pub(crate) fn controls(&self, held: &HashSet<KeyCode>) -> Option<Controls> {
        let [ahead, left, back, right] = self.keys.map(|key| f32::from(held.contains(&key)));
        self.has_taken_over.then_some(Controls { throttle: ahead - back, steering: right - left })
    }

    pub(crate) fn follow(&mut self, scene: &mut Scene, car: &Car, seconds: f32) -> Result<()> {
        (self.position, self.speed) = (car.transform().position, car.speed);
        Ok(scene.set_transform(self.chase_camera, self.follow.update(car.transform(), seconds))?)
    }

    pub(crate) fn set_sight(&self, scene: &mut Scene, metres: f32) -> Result<()> {
        for camera in [self.chase_camera, self.mirror_camera] {
            scene.edit(camera, |node| node.camera.iter_mut().for_each(|lens| **lens = lens.clipping(0.3, metres)))?;
        }
        Ok(())
    }

    /// The icon keeps its size on the map, however much that shows.
    pub(crate) fn show_icon(&self, scene: &mut Scene, visible: bool, metres_per_pixel: f32) -> Result<()> {
        let scale = Vec3::new(metres_per_pixel, 1.0, metres_per_pixel);
        Ok(scene.edit(self.icon, |icon| (icon.visible, icon.transform.scale) = (visible, scale))?)
    }
}
