//! The box that a sun's shared map has to cover.
//!
//! A shadow needs a caster and something behind it. A floor cannot shade itself, so the map need only cover the other
//! things, however vast the floor is.

use glam::{DMat3, DVec3, Vec3};
use manyview_scene::{
    Layers, Mesh, Topology,
    derived::{Item, Query, Settled},
};

use super::{features::Features, list::RenderList, shots::casts};

/// A floor leaves the map at least this share of its size, or its depths would be too coarse for the texels.
const LEAST_SHARE: f64 = 1.0 / 512.0;
/// A thing that is less than this share of a floor lies wholly on the side of it where its centre is.
const SMALL_SHARE: f32 = 1.0 / 8.0;

/// A box in the sun's axes, where +Z is towards the sun.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
    /// The diameter of the smallest thing in it.
    pub(crate) smallest: f64,
}

impl Extent {
    const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY, smallest: f64::INFINITY };

    fn add(&mut self, center: DVec3, radius: f32) {
        let radius = f64::from(radius);
        (self.min, self.max) = (self.min.min(center - radius), self.max.max(center + radius));
        self.smallest = self.smallest.min(2.0 * radius);
    }

    /// The longer of the sides that the sun sees.
    pub(crate) fn width(self) -> f64 {
        (self.max - self.min).truncate().max_element()
    }
}

#[derive(Default)]
pub(crate) struct SunFit {
    /// The revision of the last mesh that was tried as a floor, and its [`slab`].
    tried: Option<(u64, Option<[Vec3; 2]>)>,
}

impl SunFit {
    /// `None` if `casters` finds nothing that casts.
    pub(crate) fn extent(
        &mut self,
        scene: Settled<'_>,
        list: &mut RenderList,
        casters: Query<'_>,
        axes: DMat3,
    ) -> Option<Extent> {
        let mut features_of = |item: &Item| {
            let (mesh, material) = item.drawing?;
            Some(list.look(scene, material)?.features | list.shape(scene, mesh)?.features)
        };
        let center = |item| scene.origin(item) + scene.bounds(item).center.as_dvec3();
        let (mut all, mut largest) = (Extent::EMPTY, None::<(f32, &Item, Features)>);
        scene.cull(casters, |item| {
            let Some(features) = features_of(item).filter(|&features| casts(item, features)) else { return };
            let radius = scene.bounds(item).radius;
            all.add(axes.transpose() * center(item), radius);
            if largest.is_none_or(|(most, other, _)| (radius, item.node.serial()) > (most, other.node.serial())) {
                largest = Some((radius, item, features));
            }
        });
        let (floor_radius, floor, features) = largest?;
        let Some((top, up)) = self.sunny_face(scene, floor, features, axes.z_axis) else { return Some(all) };

        let mut others = Extent::EMPTY;
        scene.cull(Query { layers: Layers::ALL, ..casters }, |item| {
            let Some(features) = features_of(item).filter(|_| item.node != floor.node) else { return };
            let (center, radius) = (center(item), scene.bounds(item).radius);
            let may_be_behind = radius > floor_radius * SMALL_SHARE || (center - top).dot(up) < 0.0;
            let is_caster = item.layers.intersects(casters.layers) && casts(item, features);
            if is_caster || features.contains(Features::LIT) && may_be_behind {
                others.add(axes.transpose() * center, radius);
            }
        });
        let margin = (all.width() * LEAST_SHARE - others.width()).max(0.0) / 2.0;
        let narrow = Extent {
            min: (others.min - margin).with_z(all.min.z),
            max: (others.max + margin).with_z(all.max.z),
            ..all
        };
        Some(if (0.0..all.width() / 2.0).contains(&others.width()) { narrow } else { all })
    }

    /// If the item cannot shade itself: a point of its broadest face towards the sun, and that face's normal.
    fn sunny_face(
        &mut self,
        scene: Settled<'_>,
        item: &Item,
        features: Features,
        to_sun: DVec3,
    ) -> Option<(DVec3, DVec3)> {
        let (mesh, _) = item.drawing.filter(|_| !item.is_deformed && item.billboard.is_none())?;
        let revision = scene.mesh_revision(mesh)?;
        if self.tried.is_none_or(|(tried, _)| tried != revision) {
            self.tried = Some((revision, slab(scene.mesh(mesh)?)));
        }
        let [min, max] = self.tried?.1?;
        let shows_inside = features.intersects(Features::DOUBLE_SIDED | Features::MASK | Features::BLEND);
        let edges = Vec3::AXES.map(|axis| (item.linear * (axis * (max - min))).as_dvec3());
        let faces = (0..3).map(|axis| (edges[axis], edges[(axis + 1) % 3].cross(edges[(axis + 2) % 3])));
        let (across, area) = faces.max_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()))?;
        let up = area.try_normalize()? * area.dot(to_sun).signum();
        let middle = scene.origin(item) + (item.linear * min.midpoint(max)).as_dvec3();
        (!shows_inside || across == DVec3::ZERO).then(|| (middle + up * across.dot(up).abs() / 2.0, up))
    }
}

/// The corners of a mesh's bounding box, if its triangles all lie in the faces of that and look outwards.
fn slab(mesh: &Mesh) -> Option<[Vec3; 2]> {
    let points = mesh.positions.iter().copied();
    let (min, max) = (points.clone().reduce(Vec3::min)?, points.reduce(Vec3::max)?);
    let mut corners = mesh.corners().map(|vertex| mesh.positions[vertex as usize]);
    let mut triangles = std::iter::from_fn(|| Some([corners.next()?, corners.next()?, corners.next()?]));
    let is_in_a_face = |[a, b, c]: [Vec3; 3]| {
        let (lies_in, normal) = (|side| a.cmpeq(side) & b.cmpeq(side) & c.cmpeq(side), (b - a).cross(c - a));
        (lies_in(max) & normal.cmpge(Vec3::ZERO) | lies_in(min) & normal.cmple(Vec3::ZERO)).any()
    };
    (mesh.topology == Topology::Triangles && triangles.all(is_in_a_face)).then_some([min, max])
}
