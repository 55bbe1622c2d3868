//! The usual shapes: each is centred, fits a unit cube, and has normals and texture coordinates.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::Mesh;

/// The steps around a round shape.
const SIDES: u32 = 32;

impl Mesh {
    /// A square in the XY plane that faces +Z. A texture is upright on it.
    pub fn quad() -> Self {
        Self::default().with_face(Vec3::ZERO, Vec3::X, Vec3::Y)
    }

    /// A square in the XZ plane that faces +Y, with a texture's top towards -Z.
    pub fn plane() -> Self {
        Self::default().with_face(Vec3::ZERO, Vec3::X, Vec3::NEG_Z)
    }

    /// A cube, with the whole texture on each face.
    pub fn cube() -> Self {
        let sides = [Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z].map(|right| (right, Vec3::Y));
        let faces = sides.into_iter().chain([(Vec3::X, Vec3::NEG_Z), (Vec3::X, Vec3::Z)]);
        faces.fold(Self::default(), |mesh, (right, up)| mesh.with_face(right.cross(up) / 2.0, right, up))
    }

    /// A sphere of diameter 1.
    pub fn sphere() -> Self {
        let normals = (0..=SIDES / 2).map(|ring| Vec2::from_angle(PI * (0.5 - 2.0 * ring as f32 / SIDES as f32)));
        Self::default().with_lathe(normals.map(|normal| (normal / 2.0, normal)))
    }

    /// A cylinder along Y.
    pub fn cylinder() -> Self {
        let side = [0.5, -0.5].map(|y| (Vec2::new(0.5, y), Vec2::X));
        Self::default().with_cap(0.5, 1.0).with_lathe(side).with_cap(-0.5, -1.0)
    }

    /// A cone with its tip towards +Y.
    pub fn cone() -> Self {
        let side = [Vec2::new(0.0, 0.5), Vec2::new(0.5, -0.5)].map(|at| (at, Vec2::new(2.0, 1.0).normalize()));
        Self::default().with_lathe(side).with_cap(-0.5, -1.0)
    }

    /// A disc in the XZ plane that faces +Y.
    pub fn disc() -> Self {
        Self::default().with_cap(0.0, 1.0)
    }

    /// A ring around Y, whose tube is 0.25 thick.
    pub fn torus() -> Self {
        let normals = (0..=SIDES / 2).map(|ring| Vec2::from_angle(-2.0 * TAU * ring as f32 / SIDES as f32));
        Self::default().with_lathe(normals.map(|normal| (Vec2::X * 0.375 + normal * 0.125, normal)))
    }

    fn with_face(mut self, center: Vec3, right: Vec3, up: Vec3) -> Self {
        let first = self.positions.len() as u32;
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            self.push_vertex(center + right * (uv.x - 0.5) + up * (0.5 - uv.y), right.cross(up), uv);
        }
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        self
    }

    fn with_cap(self, y: f32, facing: f32) -> Self {
        let radii = if facing > 0.0 { [0.0, 0.5] } else { [0.5, 0.0] };
        self.with_lathe(radii.map(|radius| (Vec2::new(radius, y), Vec2::Y * facing)))
    }

    /// Turns a profile of (radius, height) points and their normals, from the top down, around Y.
    fn with_lathe(mut self, profile: impl IntoIterator<Item = (Vec2, Vec2)>) -> Self {
        let profile: Vec<_> = profile.into_iter().collect();
        let first = self.positions.len() as u32;
        let on_axis = |ring: usize| profile[ring].0.x < 1e-6;
        for (ring, (point, normal)) in profile.iter().enumerate() {
            for side in 0..=SIDES {
                let (sin, cos) = (TAU * (side % SIDES) as f32 / SIDES as f32).sin_cos();
                let turned = |v: Vec2| Vec3::new(-v.x * sin, v.y, -v.x * cos);
                let uv = Vec2::new(side as f32 / SIDES as f32, ring as f32 / (profile.len() - 1) as f32);
                self.push_vertex(turned(*point), turned(*normal), uv);
            }
        }
        for ring in 0..profile.len() - 1 {
            for side in 0..SIDES {
                let upper = first + ring as u32 * (SIDES + 1) + side;
                let lower = upper + SIDES + 1;
                self.indices.extend((!on_axis(ring)).then_some([upper, lower, upper + 1]).into_iter().flatten());
                self.indices
                    .extend((!on_axis(ring + 1)).then_some([upper + 1, lower, lower + 1]).into_iter().flatten());
            }
        }
        self
    }

    fn push_vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs[0].push(uv);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_fit_the_unit_cube_and_wind_as_their_normals_point() {
        let shapes =
            [Mesh::quad, Mesh::plane, Mesh::cube, Mesh::sphere, Mesh::cylinder, Mesh::cone, Mesh::disc, Mesh::torus];
        for (index, mesh) in shapes.map(|shape| shape()).iter().enumerate() {
            mesh.validate().unwrap();
            let extent = mesh.positions.iter().map(|position| position.abs().max_element()).fold(0.0, f32::max);
            assert!((extent - 0.5).abs() < 1e-6, "shape {index}");
            for triangle in mesh.indices.chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions[triangle[corner] as usize]);
                let facing = (b - a).cross(c - a).normalize();
                assert!(triangle.iter().all(|&v| mesh.normals[v as usize].dot(facing) > 0.9), "shape {index}");
            }
        }
    }
}
