//! The first sun's maps around one camera.
//!
//! A sun may ask for them in place of its shared map. Otherwise they refine that map near a camera, where the world is too
//! large for it. They depend on the scene and that camera alone, so no view's shadows depend on another view.

use glam::{DMat2, DMat3, DVec2, DVec3};
use manyview_scene::{
    Layers, Lens,
    derived::{Frustum, PlacedLight, Query, Settled, Window, Worlds},
};

use super::{
    area::Area,
    shadow_maps::{BORDER, Map, axes_facing, parallel, z_order},
    sun_fit::Extent,
    uniforms::LightingUniform,
};

const COUNT: usize = 4;
const SIDE: u32 = 1024;
const SIDE_STEP: u32 = 128;
/// Where each cascade that a sun asks for ends, as a share of the whole distance.
const ENDS: [f64; COUNT] = [0.05, 0.15, 0.4, 1.0];

/// A shared map is too coarse if its texels are wider than this, and some caster is under [`SMALL_TEXELS`] across.
const COARSE_TEXEL: f64 = 1.0 / 8.0;
const SMALL_TEXELS: f64 = 16.0;
/// Refining stops at texels of this width, or at [`FINE_TEXELS`] across the smallest caster.
const FINE_TEXEL: f64 = 1.0 / 48.0;
const FINE_TEXELS: f64 = 64.0;
/// Each cascade is at most this many times as fine as the next, if there are enough of them for that.
const STEP: f64 = 3.0;
/// Finer texels than this many pixels would gain little.
const SHARP_PX: f64 = 2.0;

/// How a sun comes to have cascades.
#[derive(Clone, Copy)]
pub(crate) struct Cascading {
    axes: DMat3,
    casters: Layers,
    reason: Reason,
}

#[derive(Clone, Copy)]
enum Reason {
    Asked {
        distance: f64,
        side: u32,
    },
    /// The shared map has texels of this width, on these casters.
    Coarse {
        texel: f64,
        extent: Extent,
    },
}

/// One camera's cascades, from the finest.
pub(crate) struct Cascades([Option<Cascade>; COUNT]);

pub(crate) struct Cascade {
    pub(crate) map: Map,
    /// Only what touches both of these can shade what the camera sees.
    pub(crate) seen_casters: [Frustum; 2],
    /// The sphere that the map is sure to hold: its centre from the eye, and the square of its radius.
    sphere: [f32; 4],
}

impl Cascading {
    /// `shared` is the sun's shared map, if it has one, and what that is fitted around.
    pub(crate) fn of(sun: &PlacedLight, shared: Option<(&Map, Extent)>) -> Option<Self> {
        let shadows = sun.light.shadows?;
        let reason = match shadows.cascade_distance {
            Some(distance) => Reason::Asked { distance: distance.into(), side: shadows.map_size.unwrap_or(SIDE) },
            None => {
                let (map, extent) = shared.filter(|_| shadows.map_size.is_none())?;
                let texel = pixel_width(&map.lens);
                (texel > COARSE_TEXEL.max(extent.smallest / SMALL_TEXELS))
                    .then_some(Reason::Coarse { texel, extent })?
            }
        };
        Some(Self { axes: axes_facing(sun.direction), casters: shadows.casters, reason })
    }

    /// Whether a camera may need cascades.
    pub(crate) fn concerns(&self, camera: &Lens) -> bool {
        match self.reason {
            Reason::Asked { .. } => true,
            Reason::Coarse { texel, .. } => camera.is_perspective() || texel > SHARP_PX * pixel_width(camera),
        }
    }

    pub(crate) fn fit(&self, scene: Settled<'_>, worlds: Worlds, camera: &Lens, max_side: u32) -> Cascades {
        let (slices, side) = match self.reason {
            Reason::Asked { distance, side } => {
                let start = |index: usize| index.checked_sub(1).map_or(0.0, |before| ENDS[before]);
                (std::array::from_fn(|index| Some([start(index), ENDS[index]].map(|share| share * distance))), side)
            }
            Reason::Coarse { texel, extent } => {
                // A small view pays for small maps.
                let side = camera.size_px[0].max(camera.size_px[1]).clamp(1, SIDE).next_multiple_of(SIDE_STEP);
                let slices = match camera.is_perspective() {
                    true => nested_slices(camera, [FINE_TEXEL.max(extent.smallest / FINE_TEXELS), texel], side),
                    false => [self.slice_of_small_casters(scene, worlds, camera, texel), None, None, None],
                };
                (slices, side)
            }
        };
        let side = side.min(1 << (max_side.ilog2() - 1));
        let sight = Frustum::new(camera, Window::WHOLE);
        Cascades(std::array::from_fn(|index| {
            let (offset, radius) = sphere_around(camera, slices[index]?);
            let center = self.axes.transpose() * (camera.eye + offset);
            let (reach, coarsest) = match self.reason {
                Reason::Asked { distance, .. } => (100.0 * distance, f64::INFINITY),
                Reason::Coarse { texel, extent } => ((extent.max.z - center.z).max(0.0), texel),
            };
            let lens = parallel(self.axes, center, radius, [-reach - radius, radius], side)?;
            let tile = Area::of_size([side; 2]).moved(z_order(index as u64) * i64::from(side));
            (pixel_width(&lens) < coarsest).then(|| Cascade {
                map: Map { lens, casters: self.casters, tile },
                seen_casters: sight.swept(self.axes.z_axis.as_vec3(), (BORDER * pixel_width(&lens)) as f32),
                sphere: offset.extend(radius * radius).as_vec4().into(),
            })
        }))
    }

    /// Parallel rays see all distances alike, so one cascade goes where the things are that need it.
    fn slice_of_small_casters(
        &self,
        scene: Settled<'_>,
        worlds: Worlds,
        camera: &Lens,
        texel: f64,
    ) -> Option<[f64; 2]> {
        // Shadows fall into the picture from beside it.
        let sight = Some((camera, Window { min: [-1.5; 2], max: [1.5; 2] }));
        let mut slice = None;
        scene.cull(Query { sight, layers: self.casters, worlds }, |item| {
            let (center, radius) = (scene.bounds(item).center.as_dvec3(), f64::from(scene.bounds(item).radius));
            if 2.0 * radius < SMALL_TEXELS * texel && item.casts_shadows != Some(false) {
                let depth = (camera.eye - scene.origin(item) - center).dot(camera.axes.z_axis);
                let [near, far] = slice.get_or_insert([depth; 2]);
                (*near, *far) = (near.min(depth - radius), far.max(depth + radius));
            }
        });
        slice
    }
}

impl Cascades {
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Cascade> {
        self.0.iter().flatten()
    }

    /// The size of their atlas; `None` if there are none.
    pub(crate) fn atlas(&self) -> Option<[u32; 2]> {
        Some(self.iter().map(|cascade| cascade.map.tile.max).reduce(|a, b| a.max(b))?.as_uvec2().into())
    }

    /// The coarsest goes last, where the shader looks for what no sphere holds.
    pub(crate) fn describe(&self, atlas: [u32; 2], uniform: &mut LightingUniform) {
        for (cascade, place) in self.iter().rev().zip((0..COUNT).rev()) {
            (uniform.cascades[place], uniform.cascade_spheres[place]) = (cascade.map.for_shader(atlas), cascade.sphere);
        }
    }
}

/// The width of a pixel of a lens with parallel rays.
fn pixel_width(lens: &Lens) -> f64 {
    2.0 / (lens.clip_from_view.x_axis.x.abs() * f64::from(lens.size_px[0]))
}

/// Slices from a camera's eye whose maps have texels that grow evenly from `finest` towards `coarse`.
fn nested_slices(camera: &Lens, [finest, coarse]: [f64; 2], side: u32) -> [Option<[f64; 2]>; COUNT] {
    let count = (coarse / finest).log(STEP).ceil().min(COUNT as f64);
    let (_, unit_radius) = sphere_around(camera, [0.0, 1.0]);
    let end = |index: f64| finest * (coarse / finest).powf(index / count) * f64::from(side) / 2.0 / unit_radius;
    let sees_past = |depth: f64| camera.clip_from_view.project_point3(DVec3::NEG_Z * depth).z < 1.0;
    std::array::from_fn(|index| index as f64)
        .map(|index| (index < count && (index == 0.0 || sees_past(end(index - 1.0)))).then(|| [0.0, end(index)]))
}

/// The sphere around what a camera sees between two distances: its centre from the eye, and its radius. Unlike a box, it
/// keeps its size as the camera turns.
fn sphere_around(camera: &Lens, slice: [f64; 2]) -> (DVec3, f64) {
    // A tilted near plane leaves these rows of the projection alone.
    let [x, y, w] = [0, 1, 3].map(|row| camera.clip_from_view.row(row));
    let corners: [DVec3; 8] = std::array::from_fn(|index| {
        let (a, b, depth) = (x - w * [-1.0, 1.0][index & 1], y - w * [-1.0, 1.0][index >> 1 & 1], slice[index >> 2]);
        let planes = DMat2::from_cols(DVec2::new(a.x, b.x), DVec2::new(a.y, b.y));
        (planes.inverse() * DVec2::new(a.z * depth - a.w, b.z * depth - b.w)).extend(-depth)
    });
    let center = corners.iter().sum::<DVec3>() / 8.0;
    (camera.axes * center, corners.iter().map(|corner| corner.distance(center)).fold(0.0, f64::max))
}
