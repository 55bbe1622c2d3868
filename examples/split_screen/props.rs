//! The meshes of the ground and of the small things on it.

use anyhow::Result;
use manyview::{Material, MaterialId, Mesh, MeshId, Scene, glam::Vec3};
use manyview_examples::hex;

use crate::{
    model::Model,
    streets::{HALF_BLOCK, HALF_STREET, HALF_TOWN, KERB_HEIGHT, PITCH},
};

const GRASS: u32 = 0x8fbf5a;
const BARK: u32 = 0x7a5238;
const ROAD_PAINT: u32 = 0xf4f0e4;

fn mesh(build: impl FnOnce(&mut Model)) -> Mesh {
    let mut model = Model::default();
    build(&mut model);
    model.into()
}

/// The asphalt under the whole town, and the meadows around it.
pub(crate) fn land() -> Mesh {
    mesh(|land| {
        land.floor(Vec3::ZERO, [2.0 * HALF_TOWN; 2], hex(0x6c707c));
        for out in [-HALF_TOWN - 400.0, HALF_TOWN + 400.0] {
            land.floor([out, 0.0, 0.0], [800.0, 2.0 * HALF_TOWN + 1600.0], hex(GRASS));
            land.floor([0.0, 0.0, out], [2.0 * HALF_TOWN, 800.0], hex(GRASS));
        }
    })
}

/// A block's pavement, around a lawn or a square.
pub(crate) fn plot(is_paved: bool) -> Mesh {
    mesh(|plot| {
        let side = 2.0 * HALF_BLOCK;
        plot.block(Vec3::ZERO, [side, KERB_HEIGHT, side], hex(0xefe8da));
        plot.floor([0.0, KERB_HEIGHT + 0.01, 0.0], [side - 0.6; 2], hex(0xd3c5b0));
        plot.floor([0.0, KERB_HEIGHT + 0.02, 0.0], [side - 5.6; 2], hex(if is_paved { 0xc4b29b } else { GRASS }));
    })
}

/// The paint on the street from a junction towards -Z, up to its middle: a zebra crossing and dashes.
pub(crate) fn markings() -> Mesh {
    mesh(|paint| {
        for stripe in -3..=3 {
            paint.floor([stripe as f32 * 1.15, 0.01, -HALF_STREET - 1.6], [0.6, 2.4], hex(ROAD_PAINT));
        }
        for dash in 0..3 {
            paint.floor([0.0, 0.01, 2.2 + dash as f32 * 4.4 - PITCH / 2.0], [0.18, 2.2], hex(0xf7d774));
        }
    })
}

pub(crate) fn leafy_tree(leaves: u32) -> Mesh {
    let tree = |boughs: &[([f32; 3], f32)]| {
        mesh(|tree| {
            tree.taper(Vec3::ZERO, [0.34; 2], 2.8, [0.2; 2], hex(BARK));
            boughs.iter().for_each(|&(center, radius)| tree.ball(center, radius, hex(leaves)));
        })
    };
    let boughs = [([0.0, 3.9, 0.0], 1.55), ([0.95, 3.1, 0.3], 1.0), ([-0.8, 3.25, -0.5], 1.05)];
    tree(&boughs).with_lod(40.0, tree(&boughs[..1]))
}

pub(crate) fn fir() -> Mesh {
    mesh(|fir| {
        fir.block(Vec3::ZERO, [0.4, 1.3, 0.4], hex(BARK));
        let tiers = [(0.0, 1.2), (2.0, 1.2), (0.9, 3.2), (1.5, 3.1), (0.55, 4.9), (1.0, 4.8), (0.0, 7.0)];
        fir.lathe(Vec3::ZERO, 6, &tiers, hex(0x3b8060));
    })
}

pub(crate) fn street_lamp() -> Mesh {
    let lamp = mesh(|lamp| {
        lamp.taper(Vec3::ZERO, [0.2; 2], 3.7, [0.08; 2], hex(0x2f3d4a));
        lamp.taper([0.0, 3.7, 0.0], [0.22; 2], 0.45, [0.4; 2], hex(0xfff1c2));
        lamp.taper([0.0, 4.15, 0.0], [0.56; 2], 0.25, [0.0; 2], hex(0x2f3d4a));
    });
    lamp.with_lod(14.0, Mesh::default())
}

pub(crate) fn fountain() -> Mesh {
    mesh(|fountain| {
        let (stone, water) = (hex(0xe9dfcc), hex(0x62bfe0));
        fountain.floor([0.0, 0.04, 0.0], [2.4, 2.0 * HALF_BLOCK - 5.6], stone);
        fountain.floor([0.0, 0.04, 0.0], [2.0 * HALF_BLOCK - 5.6, 2.4], stone);
        fountain.lathe(Vec3::ZERO, 12, &[(5.0, 0.0), (5.0, 0.6), (4.5, 0.6), (4.5, 0.4)], stone);
        fountain.lathe(Vec3::ZERO, 12, &[(4.5, 0.4), (0.0, 0.4)], water);
        fountain.lathe(Vec3::ZERO, 8, &[(0.7, 0.4), (0.3, 1.6), (1.6, 2.1)], stone);
        fountain.lathe(Vec3::ZERO, 8, &[(1.6, 2.1), (0.15, 2.1), (0.3, 3.2), (0.0, 3.5)], water);
    })
}

/// The edges of a unit cube that stands on its origin, and their material.
pub(crate) fn gizmo(scene: &mut Scene, color: u32) -> Result<(MeshId, MaterialId)> {
    let corner = |bits: u32| Vec3::from([1, 2, 4].map(|axis| f32::from(bits & axis != 0))) - Vec3::new(0.5, 0.0, 0.5);
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| [from, from | axis])).filter(|[from, to]| from != to);
    let mut material = Material::unlit(hex(color));
    material.line_width = 2.0;
    Ok((scene.add_mesh(Mesh::lines(edges.flatten().map(corner)))?, scene.add_material(material)?))
}
