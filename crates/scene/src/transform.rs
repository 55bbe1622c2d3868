//! A node's place relative to its parent.

use glam::{DAffine3, Mat3, Quat, Vec3};

/// Scale, then rotation, then position. The scale may be uneven or negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Where the origin goes.
    pub position: Vec3,
    /// The rotation; it need not be normalised.
    pub rotation: Quat,
    /// The stretch along each of the node's own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A move to `position`.
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..Self::IDENTITY }
    }

    /// Turned so that -Z points at `target`; see [`facing`](Self::facing).
    pub fn looking_at(self, target: impl Into<Vec3>, up: impl Into<Vec3>) -> Self {
        self.facing(target.into() - self.position, up)
    }

    /// Turned so that -Z points along `direction` and +Y leans towards `up`.
    ///
    /// The two may be parallel: looking straight down with +Y as `up` gives a map with -Z at the top.
    /// A zero `direction` stands for -Z.
    pub fn facing(self, direction: impl Into<Vec3>, up: impl Into<Vec3>) -> Self {
        let back = -direction.into().normalize_or(Vec3::NEG_Z);
        let across = up.into().normalize_or(Vec3::Y).cross(back);
        let fallback = if back.x.abs() < 0.9 { Vec3::X } else { Vec3::NEG_Z };
        let right = if across.length_squared() > 1e-12 { across } else { fallback };
        let right = right.reject_from_normalized(back).normalize_or(fallback);
        Self { rotation: Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)), ..self }
    }

    /// The same transform as a matrix.
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear().as_dmat3(), self.position.as_dvec3())
    }

    /// Rotation and scale as a matrix. Dividing by the quaternion's squared length spares a square root.
    #[inline]
    pub(crate) fn linear(&self) -> Mat3 {
        let [x, y, z, w] = self.rotation.to_array();
        let s = 2.0 / self.rotation.length_squared();
        Mat3::from_cols(
            Vec3::new(1.0 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)) * self.scale.x,
            Vec3::new(s * (x * y - w * z), 1.0 - s * (x * x + z * z), s * (y * z + w * x)) * self.scale.y,
            Vec3::new(s * (x * z + w * y), s * (y * z - w * x), 1.0 - s * (x * x + y * y)) * self.scale.z,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facing_along_the_up_vector_is_valid() {
        let down = Transform::IDENTITY.facing(Vec3::NEG_Y, Vec3::Y).rotation;
        assert!((down * Vec3::NEG_Z).abs_diff_eq(Vec3::NEG_Y, 1e-6));
        assert!((down * Vec3::Y).abs_diff_eq(Vec3::NEG_Z, 1e-6));
        for axis in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::Z, Vec3::ONE] {
            let rotation = Transform::IDENTITY.facing(axis, axis).rotation;
            assert!((rotation * Vec3::NEG_Z).abs_diff_eq(axis.normalize(), 1e-6), "{axis}");
        }
    }

    #[test]
    fn the_matrix_ignores_the_quaternions_length() {
        let rotation = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 2.0) / 3.0, 0.7);
        let transform = Transform { rotation: rotation * 3.0, scale: Vec3::new(2.0, -1.0, 0.5), ..Default::default() };
        let expected = Mat3::from_quat(rotation) * Mat3::from_diagonal(transform.scale);
        assert!(transform.linear().abs_diff_eq(expected, 1e-6));
    }
}
