//! Cameras and their projections.

use glam::{DMat4, DVec4, Mat4, dcamera::rh::proj::directx};

use crate::Layers;

/// What makes a [`Node`](crate::Node) a camera. It looks down the node's -Z.
///
/// The scale of the node and its ancestors does not stretch the picture, but a negative one mirrors it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// How it projects.
    pub projection: Projection,
    /// The layers that it sees, where a viewport has no mask of its own. Default: all.
    pub layers: Layers,
}

/// How a camera maps what it sees to a view. The aspect comes from the view's rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pinhole.
    Perspective {
        /// The angle from the bottom edge to the top edge, in radians.
        fov_y: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane; it may be infinite.
        far: f32,
    },
    /// Parallel rays.
    Orthographic {
        /// The full height in world units.
        height: f32,
        /// The distance to the near plane; it may be negative.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
    /// Parallel rays, with one unit to a pixel.
    Screen {
        /// Where in the view the camera's position lands.
        origin: ScreenOrigin,
        /// Which pixels are meant.
        units: ScreenUnits,
        /// The distance to the near plane; it may be negative.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
    /// A calibrated pinhole. Its whole image fills the view, whatever the view's size.
    Calibrated {
        /// The calibration.
        intrinsics: Intrinsics,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane; it may be infinite.
        far: f32,
    },
    /// A matrix from view space to clip space, with depth from 0 (near) to 1 (far). It ignores the view's aspect.
    Custom(Mat4),
}

/// Where a screen camera's origin lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScreenOrigin {
    /// At the bottom-left corner, with +Y up.
    #[default]
    BottomLeft,
    /// At the top-left corner, with +Y down.
    TopLeft,
    /// At the centre, with +Y up.
    Center,
}

/// What one unit of a screen camera covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScreenUnits {
    /// One pixel of the target.
    #[default]
    Physical,
    /// As many pixels as the target's scale factor says.
    Logical,
}

/// A pinhole's calibration in OpenCV's convention: +X is right, +Y down and +Z ahead, and (0, 0) is the centre of the
/// top-left pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intrinsics {
    /// The focal length in pixel widths.
    pub fx: f32,
    /// The focal length in pixel heights.
    pub fy: f32,
    /// The principal point's column; `(width - 1) / 2` is the image's centre.
    pub cx: f32,
    /// The principal point's row.
    pub cy: f32,
    /// The image's width and height in pixels.
    pub size: [u32; 2],
}

impl Default for Camera {
    /// A perspective of 60 degrees.
    fn default() -> Self {
        Self::perspective(60f32.to_radians())
    }
}

impl From<Projection> for Camera {
    fn from(projection: Projection) -> Self {
        Self { projection, layers: Layers::ALL }
    }
}

impl From<Camera> for Projection {
    fn from(camera: Camera) -> Self {
        camera.projection
    }
}

impl Camera {
    const NEAR: f32 = 0.1;
    const FAR: f32 = 1000.0;

    /// A perspective camera that sees from 0.1 to 1000; `fov_y` is in radians.
    pub fn perspective(fov_y: f32) -> Self {
        Projection::Perspective { fov_y, near: Self::NEAR, far: Self::FAR }.into()
    }

    /// An orthographic camera that sees from 0.1 to 1000; `height` is the full height.
    pub fn orthographic(height: f32) -> Self {
        Projection::Orthographic { height, near: Self::NEAR, far: Self::FAR }.into()
    }

    /// A screen camera that sees from -1000 to 1000, so that things at its own depth are in sight.
    pub fn screen(origin: ScreenOrigin, units: ScreenUnits) -> Self {
        Projection::Screen { origin, units, near: -Self::FAR, far: Self::FAR }.into()
    }

    /// A calibrated camera that sees from 0.1 to 1000.
    pub fn calibrated(intrinsics: Intrinsics) -> Self {
        Projection::Calibrated { intrinsics, near: Self::NEAR, far: Self::FAR }.into()
    }

    /// With other near and far planes. A custom matrix keeps its own.
    pub fn clipping(mut self, near_plane: f32, far_plane: f32) -> Self {
        if let Projection::Perspective { near, far, .. }
        | Projection::Orthographic { near, far, .. }
        | Projection::Screen { near, far, .. }
        | Projection::Calibrated { near, far, .. } = &mut self.projection
        {
            (*near, *far) = (near_plane, far_plane);
        }
        self
    }

    /// Seeing only `layers`.
    pub fn seeing(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }
}

impl Projection {
    /// The matrix for a view of `size_px`, or the rule that this projection breaks.
    pub(crate) fn clip_from_view(&self, size_px: [u32; 2], scale_factor: f32) -> Result<DMat4, &'static str> {
        let [width, height] = size_px.map(|pixels| f64::from(pixels.max(1)));
        let positive = |value: f32| value > 0.0 && value.is_finite();
        let matrix = match *self {
            Self::Perspective { fov_y, near, far } if positive(fov_y) && fov_y < std::f32::consts::PI => {
                let focal = 1.0 / (f64::from(fov_y) / 2.0).tan();
                pinhole([focal * height / width, focal], [0.0; 2], near, far)?
            }
            Self::Perspective { .. } => return Err("`fov_y` must lie between 0 and 180 degrees"),
            Self::Orthographic { height: span, near, far } if positive(span) => {
                let (x, y) = (f64::from(span) / 2.0 * width / height, f64::from(span) / 2.0);
                parallel([-x, x, -y, y], near, far)?
            }
            Self::Orthographic { .. } => return Err("`height` must be finite and above 0"),
            Self::Screen { origin, units, near, far } => {
                let unit = if units == ScreenUnits::Logical { f64::from(scale_factor) } else { 1.0 };
                let (x, y) = (width / unit, height / unit);
                let edges = match origin {
                    ScreenOrigin::BottomLeft => [0.0, x, 0.0, y],
                    ScreenOrigin::TopLeft => [0.0, x, y, 0.0],
                    ScreenOrigin::Center => [-x / 2.0, x / 2.0, -y / 2.0, y / 2.0],
                };
                parallel(edges, near, far)?
            }
            Self::Calibrated { intrinsics: Intrinsics { fx, fy, cx, cy, size }, near, far } => {
                if !(positive(fx) && positive(fy)) || size.contains(&0) {
                    return Err("`fx`, `fy` and `size` must be finite and above 0");
                }
                let ([fx, fy, cx, cy], [columns, rows]) = ([fx, fy, cx, cy].map(f64::from), size.map(f64::from));
                let center = [(2.0 * cx + 1.0) / columns - 1.0, 1.0 - (2.0 * cy + 1.0) / rows];
                pinhole([2.0 * fx / columns, 2.0 * fy / rows], center, near, far)?
            }
            Self::Custom(matrix) => matrix.as_dmat4(),
        };
        let usable = matrix.as_mat4().is_finite() && matrix.determinant().is_normal();
        if usable { Ok(matrix) } else { Err("its matrix must be finite and invertible") }
    }
}

/// A pinhole whose axis lands on `center`; that and `focal` are in units of half the view.
fn pinhole(focal: [f64; 2], center: [f64; 2], near: f32, far: f32) -> Result<DMat4, &'static str> {
    if !(0.0 < near && near < far) {
        return Err("`near` must be above 0, and `far` beyond it");
    }
    let depth = 1.0 / (f64::from(near) / f64::from(far) - 1.0);
    Ok(DMat4::from_cols(
        DVec4::X * focal[0],
        DVec4::Y * focal[1],
        DVec4::new(-center[0], -center[1], depth, -1.0),
        DVec4::Z * depth * f64::from(near),
    ))
}

fn parallel([left, right, bottom, top]: [f64; 4], near: f32, far: f32) -> Result<DMat4, &'static str> {
    if !(near.is_finite() && far.is_finite() && near < far) {
        return Err("`near` and `far` must be finite, and `far` beyond `near`");
    }
    Ok(directx::orthographic(left, right, bottom, top, near.into(), far.into()))
}
