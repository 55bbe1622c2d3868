//! Making flat-shaded meshes from a few solids. Colours are in the vertices, so one material serves them all.

use std::f32::consts::TAU;

use manyview::{
    Color, Mesh,
    glam::{Affine3A, Vec3, Vec4},
};

#[derive(Clone, Default)]
pub(crate) struct Model(Mesh);

impl From<Model> for Mesh {
    fn from(model: Model) -> Self {
        model.0
    }
}

impl Model {
    /// A flat polygon, counter-clockwise from the front, as a fan around its first corner.
    pub(crate) fn face(&mut self, corners: &[Vec3], color: Color) {
        let mut corners = corners.to_vec();
        corners.dedup();
        corners.truncate(corners.len() - usize::from(corners.first() == corners.last()));
        let [a, b, c, ..] = corners[..] else { return };
        let (mesh, normal) = (&mut self.0, (b - a).cross(c - a).normalize_or(Vec3::Y));
        let (first, count) = (mesh.positions.len() as u32, corners.len() as u32);
        mesh.indices.extend((2..count).flat_map(|corner| [first, first + corner - 1, first + corner]));
        mesh.positions.extend(corners);
        mesh.normals.resize(mesh.positions.len(), normal);
        mesh.colors.resize(mesh.positions.len(), Vec4::from(color.to_array()));
    }

    /// A level rectangle that faces up.
    pub(crate) fn floor(&mut self, center: impl Into<Vec3>, size: [f32; 2], color: Color) {
        self.face(&rectangle(center.into(), size), color);
    }

    /// An upright rectangle that faces -Z, from the middle of its lower edge.
    pub(crate) fn panel(&mut self, base: impl Into<Vec3>, [width, height]: [f32; 2], color: Color) {
        let (base, across, up) = (base.into(), Vec3::X * width / 2.0, Vec3::Y * height);
        self.face(&[base + across, base - across, base - across + up, base + across + up], color);
    }

    /// A box, from the middle of its base.
    pub(crate) fn block(&mut self, base: impl Into<Vec3>, [width, height, depth]: [f32; 3], color: Color) {
        self.taper(base, [width, depth], height, [width, depth], color);
    }

    /// A box whose top has another width and depth than its base; where one is 0, it is a roof.
    pub(crate) fn taper(&mut self, base: impl Into<Vec3>, below: [f32; 2], height: f32, above: [f32; 2], color: Color) {
        let base = base.into();
        let (mut lower, upper) = (rectangle(base, below), rectangle(base + Vec3::Y * height, above));
        self.band(&lower, &upper, color);
        self.face(&upper, color);
        if base.y > 0.0 {
            lower.reverse();
            self.face(&lower, color);
        }
    }

    /// A profile of radii and heights, from the bottom up, turned around the upright through `base`.
    pub(crate) fn lathe(&mut self, base: impl Into<Vec3>, sides: u32, profile: &[(f32, f32)], color: Color) {
        let base = base.into();
        let ring = |(radius, height): (f32, f32)| {
            let angles = (0..sides).map(|side| (TAU * side as f32 / sides as f32).sin_cos());
            Vec::from_iter(angles.map(|(sin, cos)| base + Vec3::new(sin * radius, height, cos * radius)))
        };
        profile.windows(2).for_each(|pair| self.band(&ring(pair[0]), &ring(pair[1]), color));
    }

    /// A faceted ball.
    pub(crate) fn ball(&mut self, center: impl Into<Vec3>, radius: f32, color: Color) {
        let profile = [(0.0, -0.9), (0.75, -0.62), (1.0, 0.0), (0.72, 0.64), (0.0, 0.95)];
        self.lathe(center, 7, &profile.map(|(across, up)| (across * radius, up * radius)), color);
    }

    /// A copy of another model, turned and moved.
    pub(crate) fn add(&mut self, Self(part): &Self, place: Affine3A) {
        let (first, mesh) = (self.0.positions.len() as u32, &mut self.0);
        mesh.indices.extend(part.indices.iter().map(|index| first + index));
        mesh.positions.extend(part.positions.iter().map(|&position| place.transform_point3(position)));
        mesh.normals.extend(part.normals.iter().map(|&normal| place.transform_vector3(normal)));
        mesh.colors.extend(&part.colors);
    }

    fn band(&mut self, lower: &[Vec3], upper: &[Vec3], color: Color) {
        for (this, next) in (0..lower.len()).map(|corner| (corner, (corner + 1) % lower.len())) {
            self.face(&[lower[this], lower[next], upper[next], upper[this]], color);
        }
    }
}

/// Counter-clockwise from above.
fn rectangle(center: Vec3, [width, depth]: [f32; 2]) -> [Vec3; 4] {
    [(-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5)].map(|(x, z)| center + Vec3::new(x * width, 0.0, z * depth))
}
