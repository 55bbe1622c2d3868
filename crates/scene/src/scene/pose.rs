//! Deforming meshes by skins and morph targets.
//!
//! Vertices are posed once, here, rather than in the vertex shader of every view and shadow map that sees them.
//! Bounds come from the joints alone, so a mesh that nothing sees is never posed.

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use super::{Item, Scene, Settled};
use crate::{
    Mesh, MorphTarget,
    mesh::{MeshBounds, Sphere, shares},
};

/// The vertices of a deformed mesh; see [`Settled::pose`]. Using one again spares its allocations.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// In place of the mesh's positions.
    pub positions: Vec<Vec3>,
    /// In place of the mesh's normals; not of unit length.
    pub normals: Vec<Vec3>,
    /// In place of the mesh's tangents; not of unit length.
    pub tangents: Vec<Vec4>,
    joints: Vec<Affine3A>,
}

impl Scene {
    /// From a skinned mesh's space to the world, less the node's origin, by one joint.
    /// A joint that is missing or was removed stays with the node.
    fn joint_matrix(&self, slot: u32, joint: usize) -> Affine3A {
        let joint = self.nodes[slot as usize].skin.as_ref().and_then(|skin| skin.get(joint));
        let Some(joint) = joint.filter(|joint| self.slots.contains(joint.node)) else {
            return Affine3A::from_mat3(self.items[slot as usize].linear);
        };
        let offset = self.places[joint.node.index()].origin - self.places[slot as usize].origin;
        Affine3A::from_mat3_translation(self.items[joint.node.index()].linear, offset.as_vec3()) * joint.inverse_bind
    }

    /// A skinned vertex is a weighted mean of points in its joints' spheres, so it lies in any sphere around them.
    pub(super) fn skinned_bounds(&self, slot: u32, bounds: &MeshBounds, rest: Sphere, swell: f32) -> Sphere {
        let spheres = bounds.joints.iter().enumerate().filter_map(|(joint, sphere)| {
            let (sphere, matrix) = ((*sphere)?, self.joint_matrix(slot, joint));
            let moved = Sphere { radius: sphere.radius + swell, ..sphere }.transformed(&matrix.matrix3.into());
            Some(Sphere { center: moved.center + Vec3::from(matrix.translation), ..moved })
        });
        Sphere::around(spheres).unwrap_or(rest)
    }
}

impl Settled<'_> {
    /// Fills `pose` with the vertices of `mesh`, a level of the item's mesh, as the item deforms them.
    ///
    /// They are in the mesh's own space, unless the item [is skinned](Item::is_skinned): then they are in the world,
    /// less the item's [origin](Self::origin).
    pub fn pose(self, item: &Item, mesh: &Mesh, pose: &mut Pose) {
        let Pose { positions, normals, tangents, joints } = pose;
        positions.clone_from(&mesh.positions);
        normals.clone_from(&mesh.normals);
        tangents.clone_from(&mesh.tangents);
        let weights = &self.nodes[item.node.index()].morph_weights;
        for (target, &weight) in mesh.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let MorphTarget { positions: moves, normals: turns, tangents: twists } = target;
            positions.iter_mut().zip(moves).for_each(|(position, step)| *position += *step * weight);
            normals.iter_mut().zip(turns).for_each(|(normal, step)| *normal += *step * weight);
            tangents.iter_mut().zip(twists).for_each(|(tangent, step)| *tangent += step.extend(0.0) * weight);
        }
        let Some((id, _)) = item.drawing.filter(|_| item.is_skinned) else { return };
        let count = self.meshes.get(id).map_or(0, |entry| entry.bounds.joints.len());
        joints.clear();
        joints.extend((0..count).map(|joint| self.joint_matrix(item.node.index, joint)));

        // A level of detail without weights follows the first joint.
        for (vertex, position) in positions.iter_mut().enumerate() {
            let indices = mesh.joints.get(vertex).copied().unwrap_or_default();
            let (mut linear, mut shift) = (Mat3A::ZERO, Vec3A::ZERO);
            for (joint, share) in
                indices.into_iter().zip(mesh.weights.get(vertex).map_or(Vec4::X, |w| shares(*w)).to_array())
            {
                if let Some(matrix) = joints.get(usize::from(joint)) {
                    (linear, shift) = (linear + matrix.matrix3 * share, shift + matrix.translation * share);
                }
            }
            *position = (linear * Vec3A::from(*position) + shift).into();
            if let Some(normal) = normals.get_mut(vertex) {
                let Mat3A { x_axis: x, y_axis: y, z_axis: z } = linear;
                *normal =
                    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal * linear.determinant().signum();
            }
            if let Some(tangent) = tangents.get_mut(vertex) {
                *tangent = (linear * tangent.truncate()).extend(tangent.w * linear.determinant().signum());
            }
        }
    }
}
