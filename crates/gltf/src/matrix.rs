//! From a node's matrix to positions, rotations and scales.
//!
//! glTF forbids shear, but exporters write it. By the singular value decomposition, any matrix is a transform after a
//! rotation, so two nodes hold it exactly.

use glam::{DMat3, DQuat, DVec3, Mat4, Quat};
use manyview_scene::Transform;

/// The cosine up to which two axes count as perpendicular. Matrices are often written with six digits.
const SQUARE: f64 = 1e-5;

/// A finite matrix as a transform, and the rotation that comes before it if the matrix shears.
pub(crate) fn decompose(matrix: Mat4) -> (Transform, Option<Quat>) {
    let (mut axes, mut turn) = ([0, 1, 2].map(|i| matrix.col(i).truncate().as_dvec3()), None);
    // One-sided Jacobi: pairs of axes are turned in their plane until all are perpendicular.
    for (i, j, about) in [(0, 1, DVec3::Z), (1, 2, DVec3::X), (2, 0, DVec3::Y)].into_iter().cycle().take(30) {
        let (a, b) = (axes[i], axes[j]);
        if a.dot(b).abs() > SQUARE * a.length() * b.length() {
            let angle = (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan() / 2.0;
            let (sin, cos) = angle.sin_cos();
            (axes[i], axes[j]) = (a * cos + b * sin, b * cos - a * sin);
            turn = Some(turn.unwrap_or(DQuat::IDENTITY) * DQuat::from_axis_angle(about, angle));
        }
    }

    // The rotation follows the two longest axes, as the others may be 0. The third takes the sign of a mirror.
    let mut order = [1, 2, 0];
    order.sort_by(|&a, &b| axes[b].length_squared().total_cmp(&axes[a].length_squared()));
    let [first, second, third] = order;
    let mut unit = [DVec3::ZERO; 3];
    unit[first] = axes[first].normalize_or(DVec3::AXES[first]);
    let across = axes[second].normalize_or_zero().reject_from_normalized(unit[first]);
    unit[second] = if across.length() > 0.5 { across.normalize() } else { unit[first].any_orthonormal_vector() };
    unit[third] = unit[(third + 1) % 3].cross(unit[(third + 2) % 3]);
    let transform = Transform {
        position: matrix.w_axis.truncate(),
        rotation: DQuat::from_mat3(&DMat3::from_cols(unit[0], unit[1], unit[2])).as_quat(),
        scale: DVec3::from([0, 1, 2].map(|i| axes[i].dot(unit[i]))).as_vec3(),
    };
    (transform, turn.map(|turn| turn.inverse().as_quat()))
}

#[cfg(test)]
mod tests {
    use glam::{Mat3, Vec3};

    use super::*;

    #[test]
    fn mirrored_flat_and_sheared_matrices_are_kept() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let mut rotation = || Quat::from_scaled_axis(Vec3::from([0; 3].map(|_| random.f32() * 6.0 - 3.0)));
            let (after, before) = (rotation(), rotation());
            let scale = Vec3::from([0; 3].map(|_| [-2.0, 0.0, 0.01, 1.0, 3.0][random.usize(..5)]));
            let shears = round % 2 == 0;
            let plain = Mat4::from_scale_rotation_translation(scale, after, Vec3::ONE);
            let matrix = if shears { plain * Mat4::from_quat(before) } else { plain };
            let (transform, turn) = decompose(matrix);
            assert!(shears || turn.is_none());
            let linear = transform.to_affine().matrix3.as_mat3() * Mat3::from_quat(turn.unwrap_or_default());
            assert!(linear.abs_diff_eq(Mat3::from_mat4(matrix), 1e-4), "{matrix} became {linear}");
            assert_eq!(transform.position, Vec3::ONE);
        }
    }
}
