//! The lights beside the first sun, sorted into a grid over the world.
//!
//! A grid in the world is built once for all views, and only when a light changes; clusters in each view's frustum
//! would be built for every view in every frame. The table is a list of four-float entries:
//!
//! | entries | hold |
//! | --- | --- |
//! | 3 a light, far-reaching ones first | position and 1/range² (-1 for a sun); light and first map; cone |
//! | 6 a shadow map | a [`ShadowMap`](super::uniforms::ShadowMap) |
//! | 1 a cell | where its list starts, and its length |
//! | 1 a light in a cell | where the light starts |

use glam::{IVec3, Vec3};
use manyview_scene::{LightKind, derived::PlacedLight};

use super::{shadow_maps::SharedMaps, uniforms::LightingUniform};

/// The entries in one row of the table's texture.
pub(crate) const ROW: usize = 1024;
/// A light that reaches more cells than this is tried at every pixel instead.
const MAX_CELLS_PER_LIGHT: i32 = 256;
const MAX_CELLS: usize = 1 << 16;

#[derive(Default)]
pub(crate) struct LightTable {
    /// A whole number of rows.
    pub(crate) entries: Vec<[f32; 4]>,
    ranges: Vec<f32>,
    /// Each near light's place in the table, its position and its range.
    near: Vec<(f32, Vec3, f32)>,
}

struct Grid {
    origin: Vec3,
    cell: f32,
    size: IVec3,
}

impl Grid {
    fn span(&self, position: Vec3, range: f32) -> (IVec3, IVec3) {
        let cell =
            |point: Vec3| ((point - self.origin) / self.cell).floor().as_ivec3().clamp(IVec3::ZERO, self.size - 1);
        (cell(position - range), cell(position + range))
    }

    /// The cells that a light reaches.
    fn cells(&self, position: Vec3, range: f32) -> impl Iterator<Item = usize> {
        let (low, high) = self.span(position, range);
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        let cells = rows.flat_map(move |(y, z)| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)));
        let reached = cells.filter(move |cell| {
            let corner = self.origin + cell.as_vec3() * self.cell;
            position.distance(position.clamp(corner, corner + self.cell)) <= range * 1.001
        });
        reached.map(|cell| ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize)
    }
}

impl LightTable {
    /// Fills the table, and the fields of `uniform` that describe it.
    pub(crate) fn build(
        &mut self,
        lights: &[PlacedLight],
        first_sun: Option<usize>,
        maps: &SharedMaps,
        uniform: &mut LightingUniform,
    ) {
        let listed = || lights.iter().enumerate().filter(|(index, _)| Some(*index) != first_sun);
        self.ranges.clear();
        self.ranges.extend(listed().map(|(_, light)| light.light.range()).filter(|range| *range < 1e12));
        self.ranges.sort_unstable_by(f32::total_cmp);
        let usual = self.ranges.get(self.ranges.len() / 2).copied().unwrap_or(0.0);
        let is_local = |light: &PlacedLight| light.light.range() <= 16.0 * usual && light.position.length() < 1e12;
        let grid =
            grid_around(listed().map(|(_, light)| light).filter(|light| is_local(light)), usual, self.ranges.len());
        let is_near = |light: &PlacedLight| {
            let (low, high) = grid.span(light.position.as_vec3(), light.light.range());
            is_local(light) && (high - low + 1).element_product() <= MAX_CELLS_PER_LIGHT
        };

        self.entries.clear();
        self.near.clear();
        let first_map = 3 * listed().count() as u32;
        for (index, light) in
            [false, true].into_iter().flat_map(|near| listed().filter(move |(_, l)| is_near(l) == near))
        {
            if is_near(light) {
                self.near.push((self.entries.len() as f32, light.position.as_vec3(), light.light.range()));
            }
            let (map, count) = maps.of_light[index];
            let sign = if count == 6 { -1.0 } else { count as f32 };
            self.entries.extend(light_entries(light, sign * (first_map + 6 * map) as f32));
        }
        for map in &maps.maps {
            self.entries.extend(bytemuck::cast::<_, [[f32; 4]; 6]>(map.for_shader(maps.atlas)));
        }
        (uniform.far_lights, uniform.first_cell) =
            ((listed().count() - self.near.len()) as i32, self.entries.len() as i32);
        (uniform.grid_origin, uniform.cells_per_unit) = (grid.origin.into(), 1.0 / grid.cell);
        uniform.grid_size = grid.size.into();
        self.fill_cells(&grid);
        self.entries.resize(self.entries.len().next_multiple_of(ROW), [0.0; 4]);
    }

    /// Counts each cell's lights, gives each list its place, and then fills the lists.
    fn fill_cells(&mut self, grid: &Grid) {
        let (first, count) = (self.entries.len(), grid.size.element_product() as usize);
        self.entries.resize(first + count, [0.0; 4]);
        let reached = || {
            self.near
                .iter()
                .flat_map(|&(light, at, range)| grid.cells(at, range).map(move |cell| (light, first + cell)))
        };
        reached().for_each(|(_, cell)| self.entries[cell][1] += 1.0);
        let mut end = (first + count) as f32;
        for cell in &mut self.entries[first..] {
            (*cell, end) = ([end, 0.0, 0.0, 0.0], end + cell[1]);
        }
        self.entries.resize(end as usize, [0.0; 4]);
        for (light, cell) in reached() {
            let [start, length, ..] = self.entries[cell];
            self.entries[(start + length) as usize][0] = light;
            self.entries[cell][1] += 1.0;
        }
    }
}

/// A grid over what `lights` reach, with cells about half as wide as the usual range if that makes few enough.
fn grid_around<'a>(lights: impl Iterator<Item = &'a PlacedLight>, usual_range: f32, count: usize) -> Grid {
    let boxes = lights.map(|l| (l.position.as_vec3() - l.light.range(), l.position.as_vec3() + l.light.range()));
    let (min, max) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let size = |cell: f32| ((max - min) / cell).floor() + 1.0;
    let mut cell = (usual_range / 2.0).max(1e-6);
    while size(cell).element_product() > (64 * count).clamp(1, MAX_CELLS) as f32 {
        cell *= 1.25;
    }
    Grid { origin: min, cell, size: size(cell).as_ivec3() }
}

fn light_entries(placed: &PlacedLight, first_map: f32) -> [[f32; 4]; 3] {
    let PlacedLight { light, position, direction, .. } = *placed;
    let (reach, cone) = match light.kind {
        LightKind::Sun => (-1.0, direction.extend(0.0)),
        LightKind::Spot { range, inner, outer } => {
            (range.powi(-2), direction.extend(-outer.cos()) / (inner.cos() - outer.cos()).max(1e-4))
        }
        _ => (light.range().powi(-2), glam::Vec4::W),
    };
    [
        position.as_vec3().extend(reach).into(),
        light.color.scaled(light.intensity).with_alpha(first_map).to_array(),
        cone.into(),
    ]
}
