//! A camera as one view uses it: placed in the world, and with the view's aspect.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use crate::Intrinsics;

/// A view's camera with everything resolved; see [`Viewport::lens`](crate::Viewport::lens).
///
/// It is in `f64`, and renderers work in *relative* space, which is the world moved so that the eye is its origin. That
/// keeps a scene far from the world's origin steady in `f32`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lens {
    /// The camera's position in the world.
    pub eye: DVec3,
    /// The camera's right, up and back in the world: orthonormal, and left-handed if the camera is mirrored.
    pub axes: DMat3,
    /// The projection, with depth from 0 (near) to 1 (far).
    pub clip_from_view: DMat4,
    /// The size of the view in pixels.
    pub size_px: [u32; 2],
}

impl Lens {
    /// The lens of a camera placed by `world_from_camera`, whose scale and shear are dropped.
    /// `None` if that is not finite or flattens the camera.
    pub fn new(world_from_camera: DAffine3, clip_from_view: DMat4, size_px: [u32; 2]) -> Option<Self> {
        let axes = orthonormal(world_from_camera.matrix3)?;
        let eye = world_from_camera.translation;
        eye.as_vec3().is_finite().then_some(Self { eye, axes, clip_from_view, size_px })
    }

    /// From view space (+X right, +Y up, looking down -Z) to the world.
    pub fn world_from_view(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.axes, self.eye)
    }

    /// From relative space to clip space.
    pub fn clip_from_relative(&self) -> DMat4 {
        self.clip_from_view * DMat4::from_mat3(self.axes.transpose())
    }

    /// From the world to clip space.
    pub fn clip_from_world(&self) -> DMat4 {
        self.clip_from_relative() * DMat4::from_translation(-self.eye)
    }

    /// Whether rays meet in the eye rather than run parallel.
    pub fn is_perspective(&self) -> bool {
        self.clip_from_view.row(3).truncate() != DVec3::ZERO
    }

    /// Whether the camera and its projection together reverse the winding of triangles.
    pub fn is_mirrored(&self) -> bool {
        // An ordinary projection has a negative determinant, as it turns -Z into +depth.
        self.axes.determinant() * self.clip_from_view.determinant() > 0.0
    }

    /// The calibration of this view in OpenCV's convention; `None` unless it is a pinhole without skew.
    pub fn intrinsics(&self) -> Option<Intrinsics> {
        let [x, y, w] = [0, 1, 3].map(|row| self.clip_from_view.row(row) / -self.clip_from_view.z_axis.w);
        let [columns, rows] = self.size_px.map(f64::from);
        (w == DVec4::NEG_Z && [x.y, x.w, y.x, y.w] == [0.0; 4]).then(|| Intrinsics {
            fx: (x.x * columns / 2.0) as f32,
            fy: (y.y * rows / 2.0) as f32,
            cx: (((1.0 - x.z) * columns - 1.0) / 2.0) as f32,
            cy: (((1.0 + y.z) * rows - 1.0) / 2.0) as f32,
            size: self.size_px,
        })
    }

    /// OpenCV's extrinsics `[R | t]`: from the world to a camera space with +X right, +Y down and +Z ahead.
    pub fn extrinsics(&self) -> DAffine3 {
        let rotation = DMat3::from_cols(self.axes.x_axis, -self.axes.y_axis, -self.axes.z_axis).transpose();
        DAffine3::from_mat3_translation(rotation, rotation * -self.eye)
    }

    /// This lens carried along by `motion`, a rigid one or a reflection, and seeing only what lies on the side of a
    /// plane that `normal` points to. `None` if the carried eye is not behind that plane.
    ///
    /// The plane becomes the near plane, and the far plane tilts so that it cuts off nothing that was in sight
    /// (Lengyel, "Oblique View Frustum Depth Projection and Clipping", 2005).
    pub fn carried(&self, motion: DAffine3, point: DVec3, normal: DVec3) -> Option<Self> {
        let mut lens = Self::new(motion * self.world_from_view(), self.clip_from_view, self.size_px)?;
        let plane = (lens.axes.transpose() * normal).extend(normal.dot(lens.eye - point));
        let faces_away = if lens.is_perspective() { plane.w < 0.0 } else { plane.z < 0.0 };
        let in_clip = lens.clip_from_view.try_inverse()?.transpose() * plane;
        let at_far_corner = in_clip.x.abs() + in_clip.y.abs() + in_clip.z + in_clip.w;
        let mut rows = lens.clip_from_view.transpose();
        rows.z_axis = plane / at_far_corner;
        lens.clip_from_view = rows.transpose();
        (faces_away && at_far_corner > 0.0).then_some(lens)
    }
}

/// The orthonormal axes that keep `matrix`'s Z, its YZ plane and its handedness.
pub(crate) fn orthonormal(matrix: DMat3) -> Option<DMat3> {
    let z = matrix.z_axis.try_normalize()?;
    let x = matrix.y_axis.cross(z).try_normalize()?;
    let handedness = x.dot(matrix.x_axis);
    handedness.is_normal().then(|| DMat3::from_cols(x * handedness.signum(), z.cross(x), z))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, Transform};

    #[test]
    fn a_calibrated_camera_projects_as_opencv_does() {
        let given = Intrinsics { fx: 520.5, fy: 515.25, cx: 301.75, cy: 255.5, size: [640, 480] };
        let clip_from_view = Camera::calibrated(given).projection.clip_from_view(given.size, 1.0).unwrap();
        let pose = Transform::at([1.0, 2.0, 3.0]).looking_at([0.0, 0.5, -1.0], [0.1, 1.0, 0.0]).to_affine();
        let lens = Lens::new(pose, clip_from_view, given.size).unwrap();
        assert_eq!(lens.intrinsics(), Some(given));

        let point = DVec3::new(0.4, 1.1, -2.0);
        let seen = lens.extrinsics().transform_point3(point);
        let expected = [520.5 * seen.x / seen.z + 301.75, 515.25 * seen.y / seen.z + 255.5];
        let ndc = lens.clip_from_world().project_point3(point);
        let drawn = [(ndc.x + 1.0) * 320.0 - 0.5, (1.0 - ndc.y) * 240.0 - 0.5];
        assert!((drawn[0] - expected[0]).hypot(drawn[1] - expected[1]) < 1e-6, "{drawn:?} {expected:?}");
    }

    #[test]
    fn scale_is_dropped_but_mirroring_is_kept() {
        let projection = Camera::default().projection.clip_from_view([4, 3], 1.0).unwrap();
        let lens = |x, y, z| Lens::new(DAffine3::from_scale(DVec3::new(x, y, z)), projection, [4, 3]);
        assert_eq!(lens(2.0, 3.0, 4.0).map(|lens| (lens.axes, lens.is_mirrored())), Some((DMat3::IDENTITY, false)));
        assert!(lens(-2.0, 1.0, 1.0).unwrap().is_mirrored());
        assert_eq!(lens(0.0, 1.0, 1.0), None);
    }
}
