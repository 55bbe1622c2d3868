//! Rays, and what they hit.

use glam::{DMat3, DVec3, Vec3};

use crate::NodeId;

/// A stretch of a line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where distances count from. For a view's ray it is the eye, or a point beside it where rays are parallel.
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// The distance at which it starts; it may be negative.
    pub near: f64,
    /// The distance at which it ends; it may be infinite.
    pub far: f64,
}

impl Ray {
    /// An endless ray. `direction` may have any length; a ray without one hits nothing.
    pub fn new(origin: impl Into<DVec3>, direction: impl Into<DVec3>) -> Self {
        Self { origin: origin.into(), direction: direction.into().normalize_or_zero(), near: 0.0, far: f64::INFINITY }
    }

    /// Ending at this distance.
    pub fn within(self, far: f64) -> Self {
        Self { far, ..self }
    }

    /// The point at a distance.
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// Where it crosses the plane through `point`, as for dragging something over the ground.
    pub fn on_plane(&self, point: impl Into<DVec3>, normal: impl Into<DVec3>) -> Option<DVec3> {
        let normal = normal.into();
        let distance = (point.into() - self.origin).dot(normal) / self.direction.dot(normal);
        self.reaches(distance).then(|| self.at(distance))
    }

    pub(crate) fn reaches(&self, distance: f64) -> bool {
        distance.is_finite() && (self.near..=self.far).contains(&distance)
    }
}

/// Where the Z axis crosses a triangle.
///
/// In a frame where a ray is that axis, neighbours work out their shared edge from the same numbers, so no ray slips
/// between them; and a mesh's matrix need not have an inverse.
pub(crate) struct Crossing {
    pub(crate) distance: f64,
    /// Of each corner.
    pub(crate) shares: DVec3,
    /// Whether the corners run counter-clockwise as the ray sees them.
    pub(crate) is_front: bool,
}

impl Crossing {
    /// The rotation that takes a unit direction to +Z.
    pub(crate) fn frame(direction: DVec3) -> DMat3 {
        let across = direction.any_orthonormal_vector();
        DMat3::from_cols(across, direction.cross(across), direction).transpose()
    }

    #[inline]
    pub(crate) fn of([a, b, c]: [DVec3; 3]) -> Option<Self> {
        let area = |from: DVec3, to: DVec3| from.truncate().perp_dot(to.truncate());
        let areas = DVec3::new(area(b, c), area(c, a), area(a, b));
        let (whole, is_beside) = (areas.element_sum(), areas.min_element() < 0.0 && areas.max_element() > 0.0);
        let distance = || areas.dot(DVec3::new(a.z, b.z, c.z)) / whole;
        (!is_beside).then(|| Self { distance: distance(), shares: areas / whole, is_front: whole < 0.0 })
    }
}

/// Where a ray meets a node's mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The node.
    pub node: NodeId,
    /// The point in the world. For a line or a point it is on that, and so may be a few pixels beside the ray.
    pub point: DVec3,
    /// The unit normal of the triangle, on the side that the ray came from. Lines and points face the ray.
    pub normal: Vec3,
    /// The distance along the ray.
    pub distance: f64,
}
