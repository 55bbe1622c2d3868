//! Filling the plan with nodes: some thousands, which share a few dozen meshes.

use std::f32::consts::TAU;

use anyhow::Result;
use fastrand::Rng;
use manyview::{
    Material, MaterialId, Mesh, MeshId, Node, NodeId, Scene, Transform,
    glam::{Vec2, Vec3},
};

use crate::{
    TownLayers, buildings, props,
    streets::{self, DIRECTIONS, HALF_BLOCK, HALF_TOWN, KERB_HEIGHT, PITCH, standing},
};

const LEAVES: [u32; 6] = [0x6fb04a, 0x8cc152, 0x559c4c, 0x6fb04a, 0xf2a7bd, 0xeab03f];
/// The middles of the blocks that are not built on, in blocks. The first has the clock tower.
const PARKS: [[f32; 2]; 5] = [[0.5, -1.5], [-0.5, 0.5], [1.5, 1.5], [-2.5, -1.5], [2.5, -0.5]];

struct Builder<'a> {
    scene: &'a mut Scene,
    rng: &'a mut Rng,
    layers: TownLayers,
    matte: MaterialId,
    gizmo: (MeshId, MaterialId),
    trees: Vec<MeshId>,
}

pub(crate) fn build(scene: &mut Scene, layers: TownLayers, rng: &mut Rng) -> Result<()> {
    let mut add = |mesh: Mesh| scene.add_mesh(mesh);
    let cottages = (0..16).map(|style| add(buildings::cottage(style, rng))).collect::<Result<Vec<_>, _>>()?;
    let town_houses = (0..16).map(|style| add(buildings::town_house(style, rng))).collect::<Result<Vec<_>, _>>()?;
    let trees = LEAVES.into_iter().map(|leaves| add(props::leafy_tree(leaves))).collect::<Result<_, _>>()?;
    let (land, lawn, square) = (add(props::land())?, add(props::plot(false))?, add(props::plot(true))?);
    let (markings, lamp, fir) = (add(props::markings())?, add(props::street_lamp())?, add(props::fir())?);
    let (tower, fountain) = (add(buildings::clock_tower())?, add(props::fountain())?);
    let (matte, gizmo) = (scene.add_material(Material::default().finish(0.0, 0.9))?, props::gizmo(scene, 0xff2bd6)?);
    let mut town = Builder { scene, rng, layers, matte, gizmo, trees };

    town.ground(land, Transform::IDENTITY)?;
    for junction in streets::junctions() {
        for way in DIRECTIONS.into_iter().filter(|&way| streets::is_junction(junction + way)) {
            town.ground(markings, standing(junction.as_vec2() * PITCH, 0.0, way.as_vec2()))?;
        }
    }
    for center in streets::blocks() {
        let park = PARKS.iter().position(|&park| Vec2::from(park) * PITCH == center);
        let is_downtown = park.is_none() && center.y < 0.0 && center.x.abs() < 2.0 * PITCH;
        town.ground(if is_downtown { square } else { lawn }, standing(center, 0.0, Vec2::Y))?;
        match park {
            Some(number) => town.park(center, if number == 0 { tower } else { fountain })?,
            None => town.houses(center, if is_downtown { &town_houses } else { &cottages })?,
        };
        town.kerbside(center, lamp)?;
    }
    town.forest(fir)
}

impl Builder<'_> {
    fn ground(&mut self, mesh: MeshId, place: Transform) -> Result<NodeId> {
        Ok(self.scene.add(Node::mesh(mesh, self.matte).placed(place).casting(false))?)
    }

    fn scenery(&mut self, mesh: MeshId, position: Vec2, heading: Vec2, scale: f32) -> Result<NodeId> {
        let node = Node::mesh(mesh, self.matte).placed(standing(position, KERB_HEIGHT, heading));
        Ok(self.scene.add(node.scaled(Vec3::splat(scale)).on(self.layers.scenery))?)
    }

    fn pick(&mut self, meshes: &[MeshId]) -> MeshId {
        meshes[self.rng.usize(..meshes.len())]
    }

    fn tree(&mut self, position: Vec2, size: f32) -> Result<NodeId> {
        let mesh = self.trees[self.rng.usize(..self.trees.len())];
        let (heading, scale) = (Vec2::from_angle(self.rng.f32() * TAU), size * (0.85 + 0.3 * self.rng.f32()));
        self.scenery(mesh, position, heading, scale)
    }

    /// Two houses on each side of a block, one of them at the corner, around a tall tree.
    fn houses(&mut self, center: Vec2, styles: &[MeshId]) -> Result<NodeId> {
        for out in DIRECTIONS.map(|way| way.as_vec2()) {
            for along in [0.0, 9.6] {
                let mesh = self.pick(styles);
                let house = self.scenery(mesh, center + out * 9.6 + out.perp() * along, out, 1.0)?;
                let positions = self.scene.mesh(mesh).into_iter().flat_map(|mesh| &mesh.positions);
                let reach = positions.fold(Vec3::ZERO, |reach, position| reach.max(position.abs()));
                let bounds = Node::mesh(self.gizmo.0, self.gizmo.1).scaled(reach * Vec3::new(2.0, 1.0, 2.0));
                self.scene.add(bounds.on(self.layers.debug_gizmos).child_of(house))?;
            }
        }
        self.tree(center, 1.9)
    }

    fn park(&mut self, center: Vec2, middle: MeshId) -> Result<NodeId> {
        for out in DIRECTIONS.map(|way| way.as_vec2()) {
            for offset in [[11.5, 5.0], [5.5, 10.5], [11.0, 11.5]] {
                self.tree(center + out.rotate(offset.into()), 1.15)?;
            }
        }
        self.scenery(middle, center, Vec2::Y, 1.0)
    }

    fn kerbside(&mut self, center: Vec2, lamp: MeshId) -> Result<()> {
        for out in DIRECTIONS.map(|way| way.as_vec2()) {
            let at = |along: f32| center + out.rotate(Vec2::new(HALF_BLOCK - 0.6, along));
            for side in [-1.0, 1.0] {
                self.scenery(lamp, at(side * 13.5), out, 1.0)?;
                self.tree(at(side * 5.0), 0.85)?;
            }
        }
        Ok(())
    }

    fn forest(&mut self, fir: MeshId) -> Result<()> {
        for out in DIRECTIONS.map(|way| way.as_vec2()).repeat(170) {
            let depth = HALF_TOWN + 4.0 + 26.0 * self.rng.f32();
            let position = out.rotate(Vec2::new(depth, depth * (2.0 * self.rng.f32() - 1.0)));
            let size = 1.1 + 0.8 * self.rng.f32();
            if self.rng.u8(..3) == 0 { self.tree(position, size) } else { self.scenery(fir, position, out, size) }?;
        }
        Ok(())
    }
}
