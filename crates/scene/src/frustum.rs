//! The volume that part of a view sees, and the tests of bounds against it.
//!
//! Planes are stored in columns, so that one vector instruction tests four of them, or one of them four spheres.

use glam::{DMat4, DVec4, Vec3, Vec4};

use crate::{Lens, PixelRect, mesh::Sphere};

/// The relative error that planes allow for: well above that of `f32`, here and on the GPU.
const SLACK: f64 = 1.0 / 65_536.0;

/// Part of a view in normalised device coordinates, where the whole view runs from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The left and bottom edges.
    pub min: [f64; 2],
    /// The right and top edges.
    pub max: [f64; 2],
}

impl Window {
    /// The whole view.
    pub const WHOLE: Self = Self { min: [-1.0; 2], max: [1.0; 2] };

    /// Where `part` lies in the view that fills `whole`.
    pub fn of(part: PixelRect, whole: PixelRect) -> Self {
        let x = |edge: i32| (f64::from(edge) - f64::from(whole.x)) * 2.0 / f64::from(whole.width) - 1.0;
        let y = |edge: i32| (f64::from(edge) - f64::from(whole.y)) * 2.0 / f64::from(whole.height) - 1.0;
        Self { min: [x(part.x), y(part.y)], max: [x(part.right()), y(part.top())] }
    }

    /// With each edge moved outwards by `pixels` of a view of `size_px`.
    pub fn grown(self, pixels: f64, size_px: [u32; 2]) -> Self {
        let [x, y] = size_px.map(|size| pixels * 2.0 / f64::from(size.max(1)));
        Self { min: [self.min[0] - x, self.min[1] - y], max: [self.max[0] + x, self.max[1] + y] }
    }

    /// The matrix that stretches this window over all of clip space.
    pub fn zoom(self) -> DMat4 {
        let [x, y] = [0, 1].map(|axis| 2.0 / (self.max[axis] - self.min[axis]));
        let shift = DVec4::new(-1.0 - self.min[0] * x, -1.0 - self.min[1] * y, 0.0, 1.0);
        DMat4::from_cols(DVec4::X * x, DVec4::Y * y, DVec4::Z, shift)
    }
}

/// Four planes in columns.
#[derive(Clone, Copy, Debug)]
struct Planes {
    x: Vec4,
    y: Vec4,
    z: Vec4,
    offset: Vec4,
}

impl Planes {
    #[inline]
    fn distances(&self, point: Vec3) -> Vec4 {
        self.x * point.x + self.y * point.y + self.z * point.z + self.offset
    }
}

/// Six planes that face inwards. Its tests err towards drawing.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    eye: Vec3,
    /// How far rounding to `f32` may have moved a point near the eye.
    rounding: f32,
    /// Left, right, bottom, top, near and far, relative to the eye.
    planes: [Vec4; 6],
    sides: Planes,
    ends: Planes,
}

impl Frustum {
    /// A plane that everything is inside.
    const OPEN: Vec4 = Vec4::new(0.0, 0.0, 0.0, f32::INFINITY);

    /// A frustum that holds all of space.
    pub fn everything() -> Self {
        Self::from_planes(Vec3::ZERO, [Self::OPEN; 6])
    }

    /// What `lens` sees through `window`. An infinite edge leaves that side open.
    pub fn new(lens: &Lens, window: Window) -> Self {
        let rows = lens.clip_from_relative().transpose();
        let [x, y, z, w] = [rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis];
        let ([left, bottom], [right, top]) = (window.min.map(|edge| edge - SLACK), window.max.map(|edge| edge + SLACK));
        let planes = [x - w * left, w * right - x, y - w * bottom, w * top - y, z, w - z].map(|plane| {
            let unit = plane / plane.truncate().length();
            let unit = (unit + DVec4::W * unit.w.abs() * SLACK).as_vec4();
            if unit.is_finite() { unit } else { Self::OPEN }
        });
        Self::from_planes(lens.eye.as_vec3(), planes)
    }

    /// All that lies in the direction `way` from a point within `margin` of the frustum: what both of these hold.
    pub fn swept(&self, way: Vec3, margin: f32) -> [Self; 2] {
        let pace = |plane: &Vec4| plane.truncate().dot(way);
        let (kept, left) =
            (self.planes.iter().filter(|p| pace(p) >= 0.0), self.planes.iter().filter(|p| pace(p) < 0.0));
        // Fourier-Motzkin elimination: a plane that is left behind blends with each kept one into one along the way.
        let blends = kept.clone().flat_map(|&a| left.clone().map(move |&b| a * -pace(&b) + b * pace(&a)));
        let units = kept.copied().chain(blends).map(|plane| plane / plane.truncate().length() + Vec4::W * margin);
        let mut planes = units.filter(|plane| plane.is_finite());
        [(); 2].map(|()| Self::from_planes(self.eye, [(); 6].map(|()| planes.next().unwrap_or(Self::OPEN))))
    }

    fn from_planes(eye: Vec3, planes: [Vec4; 6]) -> Self {
        let columns = |indices: [usize; 4]| {
            let [x, y, z, offset] = [0, 1, 2, 3].map(|axis| Vec4::from(indices.map(|index| planes[index][axis])));
            Planes { x, y, z, offset }
        };
        let rounding = eye.abs().max_element() * 4.0 * f32::EPSILON;
        Self { eye, rounding, planes, sides: columns([0, 1, 2, 3]), ends: columns([4, 5, 4, 5]) }
    }

    /// Whether the sphere may reach into the frustum.
    #[inline]
    pub fn touches(&self, sphere: Sphere) -> bool {
        let center = sphere.center - self.eye;
        self.sides.distances(center).min(self.ends.distances(center)).min_element() >= -sphere.radius - self.rounding
    }

    /// Whether the sphere lies wholly between the four sides.
    #[inline]
    pub fn surrounds(&self, sphere: Sphere) -> bool {
        self.sides.distances(sphere.center - self.eye).cmpge(Vec4::splat(sphere.radius + self.rounding)).all()
    }

    /// Whether anything within `reach` of a cube may lie in the frustum.
    #[inline]
    pub(crate) fn touches_cube(&self, center: Vec3, half: f32, reach: f32) -> bool {
        let (center, half) = (center - self.eye, half * (1.0 + SLACK as f32));
        let nearest = |p: &Planes| p.distances(center) + (p.x.abs() + p.y.abs() + p.z.abs()) * half;
        !nearest(&self.sides).min(nearest(&self.ends)).cmplt(Vec4::splat(-reach - self.rounding)).any()
    }

    /// One bit for each of four spheres, given in columns, that may reach into the frustum.
    #[inline]
    pub(crate) fn touches_four(&self, columns: &[[f32; 4]; 4]) -> u32 {
        let [x, y, z, radius] = columns.map(Vec4::from_array);
        let (x, y, z) = (x - self.eye.x, y - self.eye.y, z - self.eye.z);
        let distances = self.planes.iter().map(|plane| x * plane.x + y * plane.y + z * plane.z + plane.w);
        distances.fold(Vec4::INFINITY, Vec4::min).cmpge(-radius - self.rounding).bitmask()
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, DQuat, dcamera::rh::proj::directx};

    use super::*;

    #[test]
    fn a_swept_frustum_holds_what_a_march_against_the_way_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vector = || Vec3::from([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        let mut counts = [0; 2];
        for projection in
            [directx::perspective(1.0, 1.5, 0.5, 4.0), directx::orthographic(-2.0, 2.0, -1.0, 1.0, 0.0, 4.0)]
        {
            for _ in 0..50 {
                let pose = DAffine3::from_quat(DQuat::from_scaled_axis(3.0 * vector().as_dvec3()));
                let frustum = Frustum::new(&Lens::new(pose, projection, [64; 2]).unwrap(), Window::WHOLE);
                let way = vector().normalize();
                let swept = frustum.swept(way, 0.0);
                for center in [(); 40].map(|()| 4.0 * vector()) {
                    let finds = |radius| {
                        (0..400)
                            .any(|step| frustum.touches(Sphere { center: center - way * 0.04 * step as f32, radius }))
                    };
                    let holds = swept.iter().all(|half| half.touches(Sphere { center, radius: 0.0 }));
                    assert!(if holds { finds(0.03) } else { !finds(0.0) }, "{center} along {way}");
                    counts[usize::from(holds)] += 1;
                }
            }
        }
        assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
    }
}
