//! The box around what nodes draw.

use std::collections::HashMap;

use glam::{BVec3, Vec3};

use super::{Item, Pose, Scene, Settled, shape::Shape};
use crate::NodeId;

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest coordinates.
    pub min: Vec3,
    /// The highest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around `points`; `None` if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The extent along each axis.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|at| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), self.max, self.min))
    }
}

impl Scene {
    /// The box around the vertices that a node and its descendants draw, as they are posed; with `None`, that of the
    /// whole scene. Nothing drawn gives `None`. A billboard counts with all the room that it may turn in, and one that
    /// is sized in pixels as a point.
    pub fn bounds(&mut self, root: impl Into<Option<NodeId>>) -> Option<Bounds> {
        let scene = self.settle();
        match root.into() {
            Some(root) => scene.bounds_of(scene.subtree(root)),
            None => scene.bounds_of(scene.slots.iter()),
        }
    }
}

impl Settled<'_> {
    fn bounds_of(self, nodes: impl Iterator<Item = NodeId>) -> Option<Bounds> {
        let (mut pose, mut of_meshes) = (Pose::default(), HashMap::new());
        let mut grow = |so_far: Option<Bounds>, item: &Item| {
            let (shape, origin) = (Shape::new(self, item, None, &mut pose)?, self.origin(item));
            let place = |offset: Vec3| (origin + offset.as_dvec3()).as_vec3();
            if item.billboard.is_some() && !item.is_skinned {
                let radius = self.bounds(item).radius;
                return Bounds::around([-radius, radius].map(|side| place(Vec3::splat(side))));
            }
            let vertices = shape.mesh.corners().map(|vertex| shape.positions[vertex as usize]);
            if !item.is_deformed {
                // Most copies of a mesh lie within what is known, and its own box tells so without its vertices.
                let own = (*of_meshes.entry(item.drawing?.0).or_insert_with(|| Bounds::around(vertices.clone())))?;
                let loose = Bounds::around(own.corners().map(|corner| place(shape.linear * corner)))?;
                if so_far.is_some_and(|so_far| so_far.union(loose) == so_far) {
                    return None;
                }
            }
            Bounds::around(vertices.map(|vertex| place(shape.linear * vertex)))
        };
        let drawn = nodes.filter(|node| self.places[node.index()].is_indexed());
        drawn.fold(None, |so_far, node| {
            grow(so_far, &self.items[node.index()]).into_iter().chain(so_far).reduce(Bounds::union)
        })
    }
}
