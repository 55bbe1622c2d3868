//! The cars in the scene. The first four are the players'.

use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use fastrand::Rng;
use manyview::{
    Material, Mesh, Node, NodeId, Scene,
    glam::{Affine3A, IVec2, Quat, Vec3},
};
use manyview_examples::hex;

use crate::{
    TownLayers,
    driving::{Car, Controls},
    model::Model,
    player::SEATS,
    props,
    streets::{self, DIRECTIONS},
};

/// The junction that each of the first cars approaches, its direction and its distance.
const GRID: [(IVec2, IVec2, f32); 4] = [
    (IVec2::ZERO, IVec2::NEG_Y, 13.0),
    (IVec2::Y, IVec2::Y, 43.0),
    (IVec2::ZERO, IVec2::NEG_Y, 33.0),
    (IVec2::ZERO, IVec2::Y, 20.0),
];
const OTHER_PAINTS: [u32; 4] = [0xf2efe6, 0x58b89c, 0x3d4a63, 0xe89a5b];
/// Longer steps are cut up, so that cars handle alike at any frame rate.
const LONGEST_STEP: f32 = 0.02;

pub(crate) struct Traffic {
    cars: Vec<Car>,
    nodes: Vec<NodeId>,
    rng: Rng,
}

impl Traffic {
    pub(crate) fn new(scene: &mut Scene, layers: TownLayers, rng: &mut Rng) -> Result<Self> {
        let starts = streets::junctions().zip(DIRECTIONS.into_iter().cycle()).step_by(3);
        let starts = starts.filter(|&(junction, way)| junction.x != 0 && streets::is_junction(junction - way));
        let starts = GRID.into_iter().chain(starts.map(|(junction, way)| (junction, way, 25.0)));
        let cars =
            Vec::from_iter(starts.map(|(junction, way, distance)| Car::approaching(junction, way, distance, rng)));

        let gloss = scene.add_material(Material::default().finish(0.0, 0.3))?;
        let (gizmo, gizmo_paint) = props::gizmo(scene, 0xffe600)?;
        let paints = SEATS.iter().map(|seat| seat.0).chain(OTHER_PAINTS.into_iter().cycle());
        let add = |paint| -> Result<NodeId> {
            let body = scene.add_mesh(car(paint))?;
            let node = scene.add(Node::mesh(body, gloss).on(layers.traffic))?;
            scene.add(Node::mesh(gizmo, gizmo_paint).scaled([2.2, 1.7, 4.4]).on(layers.debug_gizmos).child_of(node))?;
            Ok(node)
        };
        let nodes = paints.take(cars.len()).map(add).collect::<Result<_>>()?;
        Ok(Self { cars, nodes, rng: rng.fork() })
    }

    pub(crate) fn node(&self, car: usize) -> NodeId {
        self.nodes[car]
    }

    pub(crate) fn cars(&self) -> &[Car] {
        &self.cars
    }

    /// A car for which `controls` gives `None` drives itself.
    pub(crate) fn advance(
        &mut self,
        scene: &mut Scene,
        seconds: f32,
        controls: impl Fn(usize) -> Option<Controls>,
    ) -> Result<()> {
        let steps = (seconds / LONGEST_STEP).ceil();
        for _ in 0..steps as u32 {
            for number in 0..self.cars.len() {
                let mut car = self.cars[number];
                let controls = controls(number).unwrap_or_else(|| car.autopilot(&self.cars, &mut self.rng));
                car.drive(controls, &self.cars, seconds / steps);
                self.cars[number] = car;
            }
        }
        Ok(self.nodes.iter().zip(&self.cars).try_for_each(|(&node, car)| scene.set_transform(node, car.transform()))?)
    }
}

fn car(paint: u32) -> Mesh {
    let (paint, white, dark) = (hex(paint), hex(0xf6f3ea), hex(0x23262e));
    let mut car = Model::default();
    car.taper([0.0, 0.28, 0.0], [1.75, 3.8], 0.22, [1.9, 4.05], paint);
    car.block([0.0, 0.5, 0.0], [1.9, 0.32, 4.05], paint);
    car.taper([0.0, 0.82, 0.0], [1.9, 4.05], 0.16, [1.7, 3.75], paint);
    car.taper([0.0, 0.98, 0.3], [1.66, 2.45], 0.5, [1.36, 1.5], hex(0x2b3d52));
    car.taper([0.0, 1.48, 0.3], [1.42, 1.58], 0.08, [1.26, 1.4], paint);
    car.block([0.0, 0.56, 2.03], [0.5, 0.16, 0.02], white);
    car.block([0.0, 0.56, -2.03], [0.7, 0.18, 0.02], dark);

    let mut wheel = Model::default();
    wheel.lathe(Vec3::ZERO, 14, &[(0.0, -0.15), (0.38, -0.15), (0.38, 0.15), (0.0, 0.15)], dark);
    wheel.lathe(Vec3::ZERO, 8, &[(0.0, -0.18), (0.2, -0.16), (0.2, 0.16), (0.0, 0.18)], white);
    for side in [-1.0, 1.0] {
        car.block([side * 0.17, 0.98, 0.0], [0.2, 0.006, 3.75], white);
        car.block([side * 0.17, 1.56, 0.3], [0.2, 0.006, 1.4], white);
        car.block([side * 0.66, 0.6, 2.03], [0.42, 0.17, 0.04], hex(0x9c1420));
        car.block([side * 0.66, 0.58, -2.03], [0.38, 0.2, 0.04], hex(0xfff6cf));
        car.block([side * 0.98, 1.0, -0.65], [0.24, 0.14, 0.1], paint);
        car.block([0.0, 0.3, side * 2.0], [1.8, 0.18, 0.2], hex(0xc9ccd2));
        for z in [-1.25, 1.25] {
            let hub = Vec3::new(side * 0.86, 0.38, z);
            car.add(&wheel, Affine3A::from_rotation_translation(Quat::from_rotation_z(FRAC_PI_2), hub));
        }
    }
    car.into()
}
