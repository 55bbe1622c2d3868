//! Where shadow maps look from, and where they lie in their atlas.
//!
//! A map is a shot like any view's, drawn into one tile. Shared maps depend on the lights and their casters alone, so no
//! view's shadows depend on another view.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4, I64Vec2, Vec3, dcamera::rh::proj::directx};
use manyview_scene::{
    Layers, Lens, LightKind, Transform,
    derived::{PlacedLight, Query, Settled, Worlds},
};

use super::{
    area::Area,
    list::RenderList,
    sun_fit::{Extent, SunFit},
    uniforms::ShadowMap,
};

/// The texels at a tile's edge that are kept for the filter and for the lift off the surface.
pub(super) const BORDER: f64 = 6.0;
const NEAR: f64 = 0.01;
const MAX_SHARED_ATLAS: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Map {
    pub(crate) lens: Lens,
    pub(crate) casters: Layers,
    pub(crate) tile: Area,
}

impl Map {
    pub(crate) fn for_shader(&self, atlas: [u32; 2]) -> ShadowMap {
        let atlas = Area::of_size(atlas).size().as_dvec2();
        let (min, max) = (self.tile.min.as_dvec2(), self.tile.max.as_dvec2());
        let (half, center) = ((max - min) / 2.0 / atlas, (max + min) / 2.0 / atlas);
        let shift = center.extend(1.0).extend(1.0);
        let atlas_from_clip = DMat4::from_cols(DVec4::X * half.x, DVec4::Y * -half.y, DVec4::NEG_Z, shift);
        let origin = self.lens.eye.as_vec3();
        let relative_from_local = DMat4::from_translation(origin.as_dvec3() - self.lens.eye);
        let (first, last) = ((min + 1.5) / atlas, (max - 1.5) / atlas);
        ShadowMap {
            atlas_from_local: (atlas_from_clip * self.lens.clip_from_relative() * relative_from_local)
                .as_mat4()
                .to_cols_array(),
            origin: origin.into(),
            texel_size: (2.0 / (self.lens.clip_from_view.x_axis.x * (max.x - min.x))) as f32,
            tile: [first.x, first.y, last.x, last.y].map(|edge| edge as f32),
        }
    }
}

/// The number of maps that a light has in the shared atlas, and their side.
fn wanted(light: &PlacedLight, is_first_sun: bool) -> (u32, u32) {
    let Some(shadows) = light.light.shadows.filter(|shadows| !(is_first_sun && shadows.cascade_distance.is_some()))
    else {
        return (0, 0);
    };
    let (count, side) = match light.light.kind {
        LightKind::Sun => (1, 2048),
        // One map would spend most of its texels on the rim of a wider cone.
        LightKind::Spot { outer, .. } if outer <= 65f32.to_radians() => (1, 1024),
        _ => (6, 512),
    };
    (count, shadows.map_size.unwrap_or(side))
}

/// The maps that all views share.
#[derive(Default)]
pub(crate) struct SharedMaps {
    pub(crate) maps: Vec<Map>,
    /// For each light, its first map and how many it has.
    pub(crate) of_light: Vec<(u32, u32)>,
    pub(crate) atlas: [u32; 2],
    /// What the first sun's map is fitted around.
    pub(crate) sun_extent: Option<Extent>,
    sun_fit: SunFit,
}

impl SharedMaps {
    /// Packs and aims the lights' maps. All are halved until they fit an atlas of `max_side`.
    pub(crate) fn fit(
        &mut self,
        (scene, list, worlds): (Settled<'_>, &mut RenderList, Worlds),
        lights: &[PlacedLight],
        first_sun: Option<usize>,
        max_side: u32,
    ) {
        let wanted = |halvings: u32| {
            let each = lights.iter().enumerate().map(|(index, light)| wanted(light, first_sun == Some(index)));
            each.map(move |(count, side)| (count, (side >> halvings).max(16)))
        };
        let texels = |halvings| wanted(halvings).map(|(count, side)| u64::from(count * side * side)).sum::<u64>();
        let room = 1u64 << (2 * max_side.min(MAX_SHARED_ATLAS).ilog2());
        let halvings = (0..9).find(|&halvings| texels(halvings) <= room).unwrap_or(9);

        // Squares whose sides are powers of two tile a Z-order curve without gaps, if the large ones go first.
        let mut next = [0u64; 14];
        wanted(halvings).for_each(|(count, side)| next[side.ilog2() as usize] += u64::from(count * side * side));
        next.iter_mut().rev().fold(0, |start, size| start + std::mem::replace(size, start));
        self.maps.clear();
        self.of_light.clear();
        self.sun_extent = None;
        for (index, (light, (count, side))) in lights.iter().zip(wanted(halvings)).enumerate() {
            let first = self.maps.len();
            let casters = light.light.shadows.unwrap_or_default().casters;
            for face in 0..count {
                let start = &mut next[side.ilog2() as usize];
                let tile = Area::of_size([side; 2]).moved(z_order(*start));
                *start += u64::from(side * side);
                let lens = match light.light.kind {
                    LightKind::Sun => {
                        let (query, axes) =
                            (Query { sight: None, layers: casters, worlds }, axes_facing(light.direction));
                        let extent = self.sun_fit.extent(scene, list, query, axes);
                        self.sun_extent = if first_sun == Some(index) { extent } else { self.sun_extent };
                        extent.and_then(|extent| around(extent, axes, side))
                    }
                    LightKind::Spot { outer, .. } if count == 1 => cone(light, light.direction, outer.into(), side),
                    _ => cone(
                        light,
                        Vec3::AXES[face as usize / 2] * [1.0, -1.0][face as usize % 2],
                        FRAC_PI_2 / 2.0,
                        side,
                    ),
                };
                self.maps.extend(lens.filter(|_| *start <= room).map(|lens| Map { lens, casters, tile }));
            }
            if self.maps.len() != first + count as usize {
                self.maps.truncate(first);
            }
            self.of_light.push((first as u32, (self.maps.len() - first) as u32));
        }
        self.atlas = self.maps.iter().fold(I64Vec2::ZERO, |size, map| size.max(map.tile.max)).as_uvec2().into();
    }
}

/// The texel that is `position` steps along the Z-order curve.
pub(super) fn z_order(position: u64) -> I64Vec2 {
    let gather = |bits: u64| (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum::<u64>() as i64;
    I64Vec2::new(gather(position), gather(position >> 1))
}

pub(super) fn axes_facing(direction: Vec3) -> DMat3 {
    DMat3::from_quat(Transform::IDENTITY.facing(direction, Vec3::Y).rotation.as_dquat().normalize())
}

/// The share of a tile's side that lies within its border.
fn inner_share(side: u32) -> f64 {
    1.0 - 2.0 * BORDER / f64::from(side)
}

fn cone(light: &PlacedLight, direction: Vec3, half_angle: f64, side: u32) -> Option<Lens> {
    let fov = 2.0 * (half_angle.tan() / inner_share(side)).atan();
    let projection = match f64::from(light.light.range()) {
        f64::INFINITY => directx::perspective_infinite(fov, 1.0, NEAR),
        range => directx::perspective(fov, 1.0, NEAR.min(range / 100.0), range),
    };
    Lens::new(DAffine3::from_mat3_translation(axes_facing(direction), light.position), projection, [side; 2])
}

/// A sun's lens on a box in its own axes. Its size changes in steps and it moves by whole texels, so that the edges of
/// shadows do not crawl as the box changes.
pub(super) fn parallel(axes: DMat3, center: DVec3, radius: f64, depths: [f64; 2], side: u32) -> Option<Lens> {
    let half = (((radius.max(1e-6) / inner_share(side)).log2() * 4.0).ceil() / 4.0).exp2();
    let texel = 2.0 * half / f64::from(side);
    let eye = ((center.truncate() / texel).round() * texel).extend(center.z);
    let projection = directx::orthographic(-half, half, -half, half, depths[0] - half / 8.0, depths[1] + half / 8.0);
    Lens::new(DAffine3::from_mat3_translation(axes, axes * eye), projection, [side; 2])
}

fn around(extent: Extent, axes: DMat3, side: u32) -> Option<Lens> {
    let half_depth = (extent.max.z - extent.min.z) / 2.0;
    parallel(axes, extent.min.midpoint(extent.max), extent.width() / 2.0, [-half_depth, half_depth], side)
}
