//! The meshes of houses. Each stands on its origin, with its front towards -Z.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use manyview::{
    Color, Mesh,
    glam::{Affine3A, Vec3},
};
use manyview_examples::hex;

use crate::model::Model;

const WALLS: [u32; 8] = [0xf7e3bd, 0xf2a98b, 0x9ccfc6, 0xf6cd72, 0xfaf3e6, 0xa9c3e6, 0xe58f7c, 0xc9dba3];
const ROOFS: [u32; 4] = [0xc4553b, 0xd9764a, 0x55627d, 0x9a4a44];
const ACCENTS: [u32; 4] = [0x2a8c87, 0xd8483f, 0x35578f, 0xe8a02e];
const TRIM: u32 = 0xfffaf0;
const GLASS: u32 = 0x4a7299;
const STOREY: f32 = 2.9;
/// A building that is fewer pixels across is drawn without its small parts.
const DETAIL_PX: f32 = 70.0;

/// A house with a pitched roof and a front garden. Each `style` has other colours.
pub(crate) fn cottage(style: usize, rng: &mut Rng) -> Mesh {
    let (wall, roof, accent) = colors(style, rng);
    let (storeys, [width, depth]) = (rng.u32(1..=2), [7.2, 5.6]);
    let eaves = storeys as f32 * STOREY + 0.3;
    with_detail(|house, is_detailed| {
        house.block(Vec3::ZERO, [width, eaves, depth], wall);
        house.taper([0.0, eaves, 0.0], [width, depth], 2.3, [width, 0.0], wall);
        for side in [-1.0, 1.0] {
            let edge = |x: f32, out: f32| Vec3::new(x * side * 4.05, eaves + 2.45 - out * 2.3 / 2.8, out * side);
            let slope = [edge(-1.0, 3.3), edge(1.0, 3.3), edge(1.0, 0.0), edge(-1.0, 0.0)];
            house.face(&slope, roof);
            house.face(&[3, 2, 1, 0].map(|corner| slope[corner] - Vec3::Y * 0.1), hex(TRIM));
        }
        windows(house, [width, depth], 0..storeys, is_detailed.then_some(accent));
        if is_detailed {
            house.block([2.0, eaves + 1.0, 0.8], [0.7, 2.0, 0.7], hex(0xb9705a));
            house.block([0.0, 0.0, -2.85], [1.5, 2.4, 0.3], hex(TRIM));
            house.panel([0.0, 0.1, -3.01], [1.1, 2.15], accent);
            house.taper([0.0, 2.4, -3.1], [2.2, 1.2], 0.6, [0.0, 1.2], roof);
            house.floor([0.0, 0.04, -4.0], [1.3, 2.4], hex(0xe6d7b8));
            [-2.5, 2.5].into_iter().for_each(|x| house.block([x, 0.0, -4.6], [3.2, 0.75, 0.6], hex(0x4f9147)));
        }
    })
}

/// A tall house with a shop under a striped awning.
pub(crate) fn town_house(style: usize, rng: &mut Rng) -> Mesh {
    let (wall, roof, accent) = colors(style, rng);
    let (storeys, side) = (rng.u32(2..=4), 9.0);
    let eaves = storeys as f32 * STOREY + 0.4;
    with_detail(|house, is_detailed| {
        house.block(Vec3::ZERO, [side, eaves, side], wall);
        house.block([0.0, eaves, 0.0], [side + 0.6, 0.3, side + 0.6], hex(TRIM));
        house.taper([0.0, eaves + 0.3, 0.0], [side + 0.3; 2], 1.9, [side - 2.4; 2], roof);
        house.taper([0.0, eaves + 2.2, 0.0], [side - 2.4; 2], 0.8, [2.0, 0.0], roof);
        windows(house, [side; 2], 1..storeys, is_detailed.then_some(accent).filter(|_| style.is_multiple_of(2)));
        around(house, [side; 2], |front, _| {
            front.panel([0.0, 0.0, -0.02], [7.8, 2.7], accent);
            for x in [-2.5, 0.0, 2.5] {
                front.panel([x, 0.5, -0.04], [2.2, 1.9], hex(GLASS));
            }
            for stripe in (0..10).filter(|_| is_detailed) {
                let color = if stripe % 2 == 0 { accent } else { hex(TRIM) };
                let x = stripe as f32 * 0.8 - 3.6;
                let corners = [(0.4, 2.5, -1.2), (-0.4, 2.5, -1.2), (-0.4, 3.2, 0.0), (0.4, 3.2, 0.0)];
                front.face(&corners.map(|(across, y, z)| Vec3::new(x + across, y, z)), color);
                front.panel([x, 2.25, -1.2], [0.8, 0.25], color);
            }
        });
        if is_detailed {
            house.block([-2.2, eaves + 2.0, 1.5], [0.8, 1.7, 1.2], wall);
        }
    })
}

pub(crate) fn clock_tower() -> Mesh {
    let mut tower = Model::default();
    tower.block(Vec3::ZERO, [6.0, 24.0, 6.0], hex(0xf0dcb8));
    [6.0, 18.0, 24.0].into_iter().for_each(|y| tower.block([0.0, y, 0.0], [6.8, 0.5, 6.8], hex(TRIM)));
    tower.taper([0.0, 24.5, 0.0], [6.4; 2], 9.0, [0.0; 2], hex(0x3f9c8f));
    windows(&mut tower, [6.0; 2], 3..6, None);
    around(&mut tower, [6.0; 2], |front, _| {
        let rim = (0..16).map(|step| (step as f32 * FRAC_PI_2 / 4.0).sin_cos());
        front.face(&Vec::from_iter(rim.map(|(x, y)| Vec3::new(x * 2.1, 21.2 + y * 2.1, -0.05))), hex(0x35578f));
        front.panel([0.0, 21.1, -0.1], [0.25, 1.8], hex(TRIM));
        front.panel([-0.55, 21.1, -0.1], [1.3, 0.25], hex(TRIM));
    });
    tower.into()
}

fn colors(style: usize, rng: &mut Rng) -> (Color, Color, Color) {
    (hex(WALLS[style % WALLS.len()]), hex(ROOFS[rng.usize(..ROOFS.len())]), hex(ACCENTS[rng.usize(..ACCENTS.len())]))
}

/// A mesh with two levels of detail, between which each view chooses for itself.
fn with_detail(build: impl Fn(&mut Model, bool)) -> Mesh {
    let [fine, coarse] = [true, false].map(|is_detailed| {
        let mut model = Model::default();
        build(&mut model, is_detailed);
        Mesh::from(model)
    });
    fine.with_lod(DETAIL_PX, coarse)
}

/// Decorates four walls. `decorate` is given a wall's width, and works as if that lay in the XY plane.
fn around(house: &mut Model, size: [f32; 2], decorate: impl Fn(&mut Model, f32)) {
    for side in 0..4 {
        let mut front = Model::default();
        decorate(&mut front, size[side % 2]);
        let out = Affine3A::from_translation(Vec3::NEG_Z * size[1 - side % 2] / 2.0);
        house.add(&front, Affine3A::from_rotation_y(side as f32 * FRAC_PI_2) * out);
    }
}

fn windows(house: &mut Model, size: [f32; 2], storeys: std::ops::Range<u32>, shutters: Option<Color>) {
    around(house, size, |front, width| {
        let count = (width / 2.35) as u32;
        for (storey, column) in storeys.clone().flat_map(|storey| (0..count).map(move |column| (storey, column))) {
            let (x, y) = (((column as f32 + 0.5) / count as f32 - 0.5) * width, storey as f32 * STOREY + 0.9);
            front.panel([x, y - 0.1, -0.03], [1.2, 1.6], hex(TRIM));
            front.panel([x, y, -0.05], [1.0, 1.4], hex(GLASS));
            if let Some(color) = shutters {
                front.panel([x, y - 0.05, -0.015], [1.95, 1.5], color);
                front.panel([x, y, -0.07], [0.08, 1.4], hex(TRIM));
                front.panel([x, y + 0.8, -0.07], [1.0, 0.08], hex(TRIM));
            }
        }
    });
}
