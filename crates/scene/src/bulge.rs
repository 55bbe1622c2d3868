//! How far a mesh stands out over one of its coarser levels of detail.
//!
//! Shadow maps hold the finest level, so a coarser one that lies within it would be in its shadow. Rays from some of the
//! coarse triangles measure the gap, which keeps the time linear in the size of the mesh.

use glam::{DMat3, DVec3, Vec3};

use crate::{Mesh, ray::Crossing};

const RAYS: usize = 64;
/// Makes up for the places between the rays.
const MARGIN: f64 = 1.5;
/// A surface that is further out than this share of the mesh's radius is another part of it.
const REACH: f64 = 0.5;

/// The widest gap, as a vector that leans towards the axes along which the gaps lie, so that it can be scaled as the
/// mesh is.
pub(crate) fn measure(fine: &Mesh, coarse: &Mesh, radius: f32) -> Vec3 {
    let (mut along_axes, mut widest, mut seen) = (DVec3::ZERO, 0.0f64, Vec::new());
    // An odd step does not keep to one half of each quad.
    for corners in coarse.primitives::<3>().step_by((coarse.corners().len() / 3).div_ceil(RAYS) | 1) {
        let [a, b, c] = corners.map(|vertex| coarse.positions[vertex].as_dvec3());
        let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
        let (origin, frame) = ((a + b + c) / 3.0, Crossing::frame(normal));
        let mut exit = |mesh| exit(mesh, (origin, frame), radius.into(), &mut seen);
        // What lies within its own level too is never seen.
        if let Some(gap) = exit(fine).filter(|_| exit(coarse).is_none()) {
            (along_axes, widest) = (along_axes.max(normal.abs() * gap), widest.max(gap));
        }
    }
    (along_axes.normalize_or_zero() * widest * MARGIN).as_vec3()
}

/// How far a ray goes to leave a mesh, if the first face that it meets is one from behind.
fn exit(mesh: &Mesh, (origin, frame): (DVec3, DMat3), radius: f64, seen: &mut Vec<DVec3>) -> Option<f64> {
    seen.clear();
    seen.extend(mesh.positions.iter().map(|position| frame * (position.as_dvec3() - origin)));
    let crossings = mesh.primitives().filter_map(|corners| Crossing::of(corners.map(|vertex| seen[vertex])));
    let ahead = crossings.filter(|crossing| (radius * 1e-6..radius * REACH).contains(&crossing.distance));
    ahead.min_by(|a, b| a.distance.total_cmp(&b.distance)).filter(|first| !first.is_front).map(|first| first.distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scaled(mut mesh: Mesh, scale: [f32; 3]) -> Mesh {
        mesh.positions.iter_mut().for_each(|position| *position *= Vec3::from(scale));
        mesh
    }

    #[test]
    fn only_a_level_that_lies_within_the_mesh_has_a_gap() {
        let gap = |coarse| measure(&Mesh::cube(), &coarse, 0.87) / MARGIN as f32;
        assert!(gap(scaled(Mesh::cube(), [1.0, 0.8, 1.0])).abs_diff_eq(Vec3::Y * 0.1, 1e-6));
        assert!((gap(scaled(Mesh::cube(), [0.6; 3])).length() - 0.2).abs() < 1e-6);
        for coarse in [Mesh::cube(), scaled(Mesh::cube(), [1.2; 3]), Mesh::default()] {
            assert_eq!(gap(coarse), Vec3::ZERO);
        }
    }

    #[test]
    fn a_part_that_another_hides_does_not_count() {
        let (mut nested, core) = (Mesh::cube(), scaled(Mesh::cube(), [0.5; 3]));
        nested.indices.extend(core.indices.iter().map(|index| index + core.positions.len() as u32));
        nested.positions.extend(core.positions);
        assert_eq!(measure(&nested, &nested, 0.87), Vec3::ZERO);
    }
}
