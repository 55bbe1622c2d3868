//! Meshes, and the bounds derived from them.

use std::sync::OnceLock;

use glam::{Mat3, Vec2, Vec3, Vec4};

use crate::{SceneError, error::require};

/// Geometry. Every attribute but `positions` is either empty or has one value for each position.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// What the vertices form.
    pub topology: Topology,
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Without normals, triangles are shaded flat.
    pub normals: Vec<Vec3>,
    /// The direction of +U, with the handedness in `w`, as in glTF. Without them, normal textures work out their own.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates, with (0, 0) at an image's top-left corner.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear colours with alpha, in [0, 1], that multiply the base colour.
    pub colors: Vec<Vec4>,
    /// The vertices of each primitive. Without indices, the vertices are used in order.
    pub indices: Vec<u32>,
    /// For each vertex, four places in the node's [`skin`](crate::Node::skin).
    pub joints: Vec<[u16; 4]>,
    /// The shares of those four joints; they are scaled to sum to 1.
    pub weights: Vec<Vec4>,
    /// Displacements that the node's [`morph_weights`](crate::Node::morph_weights) mix in.
    pub morph_targets: Vec<MorphTarget>,
    /// Coarser versions, from fine to coarse. Each view chooses for itself.
    pub lods: Vec<Lod>,
}

/// What a mesh's vertices form. Lines and points are unlit, and as wide as their material's `line_width`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// Each three form a triangle, counter-clockwise from the front.
    #[default]
    Triangles,
    /// Each two form a line.
    Lines,
    /// Each is a square point.
    Points,
}

impl Topology {
    /// The number of vertices in one primitive.
    pub fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Displacements of a mesh's vertices. Each list is empty, or has one value for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
    /// Added to the tangents.
    pub tangents: Vec<Vec3>,
}

/// A coarser version of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Lod {
    /// It is used where the mesh's bounding sphere is less than this many pixels across.
    pub below_px: f32,
    /// The geometry, of the same topology and with no levels of its own. An empty mesh draws nothing.
    pub mesh: Mesh,
}

impl Mesh {
    /// The most levels of detail beside the mesh itself.
    pub const MAX_LODS: usize = 7;

    /// Triangles from positions and indices.
    pub fn triangles<P: Into<Vec3>>(
        positions: impl IntoIterator<Item = P>,
        indices: impl IntoIterator<Item = u32>,
    ) -> Self {
        Self { positions: convert(positions), indices: convert(indices), ..Self::default() }
    }

    /// Lines, each between two positions in a row.
    pub fn lines<P: Into<Vec3>>(positions: impl IntoIterator<Item = P>) -> Self {
        Self { topology: Topology::Lines, ..Self::triangles(positions, []) }
    }

    /// Points.
    pub fn points<P: Into<Vec3>>(positions: impl IntoIterator<Item = P>) -> Self {
        Self { topology: Topology::Points, ..Self::triangles(positions, []) }
    }

    /// With these normals.
    pub fn with_normals<N: Into<Vec3>>(self, normals: impl IntoIterator<Item = N>) -> Self {
        Self { normals: convert(normals), ..self }
    }

    /// With this first set of texture coordinates.
    pub fn with_uvs<U: Into<Vec2>>(mut self, uvs: impl IntoIterator<Item = U>) -> Self {
        self.uvs[0] = convert(uvs);
        self
    }

    /// With these vertex colours.
    pub fn with_colors<C: Into<Vec4>>(self, colors: impl IntoIterator<Item = C>) -> Self {
        Self { colors: convert(colors), ..self }
    }

    /// With one more, coarser level of detail; see [`Lod`].
    pub fn with_lod(mut self, below_px: f32, mesh: Self) -> Self {
        self.lods.push(Lod { below_px, mesh });
        self
    }

    /// The geometry of a level of detail, where 0 is the mesh itself.
    pub fn level(&self, level: usize) -> &Self {
        level.checked_sub(1).and_then(|lod| self.lods.get(lod)).map_or(self, |lod| &lod.mesh)
    }

    /// The vertex of each corner of each primitive, whether or not the mesh has indices.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = u32> + Clone + '_ {
        let count = if self.indices.is_empty() { self.positions.len() } else { self.indices.len() };
        (0..count).map(|corner| self.indices.get(corner).copied().unwrap_or(corner as u32))
    }

    /// The vertices of each primitive of `N` corners.
    pub(crate) fn primitives<const N: usize>(&self) -> impl Iterator<Item = [usize; N]> + '_ {
        let mut corners = self.corners();
        (0..corners.len() / N).map(move |_| std::array::from_fn(|_| corners.next().unwrap_or(0) as usize))
    }

    fn levels(&self) -> impl Iterator<Item = &Self> + Clone {
        (0..=self.lods.len()).map(|level| self.level(level))
    }

    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        require(self.lods.len() <= Self::MAX_LODS, "Mesh::lods", "must hold at most 7")?;
        let descending = self.lods.is_sorted_by(|a, b| a.below_px > b.below_px);
        require(descending && self.lods.iter().all(|lod| lod.below_px > 0.0), "Lod::below_px", "must fall towards 0")?;
        let is_level = |lod: &Lod| lod.mesh.lods.is_empty() && lod.mesh.topology == self.topology;
        require(self.lods.iter().all(is_level), "Lod::mesh", "must have the mesh's topology, and no levels itself")?;
        self.levels().try_for_each(Self::validate_level)
    }

    fn validate_level(&self) -> Result<(), SceneError> {
        let vertices = self.positions.len();
        let check = |field, length: usize, finite: bool| {
            let rule = format_args!("holds {length} values for {vertices} positions");
            require(length == 0 || length == vertices, field, rule)?;
            require(finite, field, "must be finite")
        };
        let check_vec3 = |field, values: &[Vec3]| check(field, values.len(), values.iter().all(|v| v.is_finite()));
        let check_vec4 = |field, values: &[Vec4]| check(field, values.len(), values.iter().all(|v| v.is_finite()));
        check_vec3("Mesh::positions", &self.positions)?;
        check_vec3("Mesh::normals", &self.normals)?;
        check_vec4("Mesh::tangents", &self.tangents)?;
        check_vec4("Mesh::colors", &self.colors)?;
        check_vec4("Mesh::weights", &self.weights)?;
        self.uvs.iter().try_for_each(|uvs| check("Mesh::uvs", uvs.len(), uvs.iter().all(|uv| uv.is_finite())))?;
        require(self.joints.len() == self.weights.len(), "Mesh::joints", "must be as many as the weights")?;
        require(self.weights.iter().all(|w| w.min_element() >= 0.0), "Mesh::weights", "must not be negative")?;
        for target in &self.morph_targets {
            let lists = [&target.positions, &target.normals, &target.tangents];
            lists.into_iter().try_for_each(|list| check_vec3("Mesh::morph_targets", list))?;
        }
        let highest = self.indices.iter().max().map_or(0, |&index| index as usize);
        let rule = format_args!("holds {highest}, but there are {vertices} positions");
        require(self.indices.is_empty() || highest < vertices, "Mesh::indices", rule)?;
        let (corners, each) = (self.corners().len(), self.topology.corners());
        let field = if self.indices.is_empty() { "Mesh::positions" } else { "Mesh::indices" };
        require(corners % each == 0, field, format_args!("holds {corners} values, which is no multiple of {each}"))
    }
}

fn convert<A: Into<B>, B>(values: impl IntoIterator<Item = A>) -> Vec<B> {
    values.into_iter().map(Into::into).collect()
}

/// A bounding sphere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sphere {
    /// Its centre.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl Sphere {
    /// A sphere around `spheres`, centred in their bounding box. `None` if there are none.
    pub fn around(spheres: impl Iterator<Item = Self> + Clone) -> Option<Self> {
        let boxes = spheres.clone().map(|sphere| (sphere.center - sphere.radius, sphere.center + sphere.radius));
        let (min, max) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let center = min / 2.0 + max / 2.0;
        // Unlike `f32::max`, this lets a NaN through for the caller to find.
        let radius = spheres.map(|s| (s.center.distance(center) + s.radius).abs()).max_by(f32::total_cmp)?;
        Some(Self { center, radius })
    }

    /// A sphere around this one's image under `linear`, which may shear.
    #[inline]
    pub(crate) fn transformed(self, linear: &Mat3) -> Self {
        // Gershgorin's bound on the largest eigenvalue of MᵀM is exact when the columns are orthogonal.
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = *linear;
        let (xy, yz, zx) = (x.dot(y).abs(), y.dot(z).abs(), z.dot(x).abs());
        let stretch = Vec3::new(x.dot(x) + xy + zx, y.dot(y) + xy + yz, z.dot(z) + yz + zx).max_element().sqrt();
        Self { center: *linear * self.center, radius: self.radius * stretch }
    }
}

/// The bounds of a mesh, over all its levels of detail.
pub(crate) struct MeshBounds {
    /// `None` if the mesh is empty.
    pub(crate) sphere: Option<Sphere>,
    /// Around the vertices that each joint moves.
    pub(crate) joints: Vec<Option<Sphere>>,
    /// The longest displacement of each morph target.
    pub(crate) morphs: Vec<f32>,
    /// How far the mesh [stands out](crate::bulge) over each coarser level. Only shadows ask for that.
    pub(crate) bulges: Vec<OnceLock<Vec3>>,
}

impl MeshBounds {
    pub(crate) fn of(mesh: &Mesh) -> Self {
        let point = |&center: &Vec3| Sphere { center, radius: 0.0 };
        let (mut moved, mut morphs) = (Vec::<Vec<Vec3>>::new(), Vec::<f32>::new());
        for level in mesh.levels() {
            for ((&position, joints), weights) in level.positions.iter().zip(&level.joints).zip(&level.weights) {
                for (&joint, _) in joints.iter().zip(shares(*weights).to_array()).filter(|(_, share)| *share > 0.0) {
                    moved.resize_with(moved.len().max(usize::from(joint) + 1), Vec::new);
                    moved[usize::from(joint)].push(position);
                }
            }
            morphs.resize(morphs.len().max(level.morph_targets.len()), 0.0);
            for (longest, target) in morphs.iter_mut().zip(&level.morph_targets) {
                *longest = target.positions.iter().map(|step| step.length()).fold(*longest, f32::max);
            }
        }
        Self {
            sphere: Sphere::around(mesh.levels().flat_map(|level| &level.positions).map(point)),
            joints: moved.iter().map(|positions| Sphere::around(positions.iter().map(point))).collect(),
            morphs,
            bulges: vec![OnceLock::new(); mesh.lods.len()],
        }
    }
}

/// A vertex's joint weights, scaled to sum to 1. Without any weight, the first joint has it all.
#[inline]
pub(crate) fn shares(weights: Vec4) -> Vec4 {
    let sum = weights.element_sum();
    if sum.is_normal() { weights / sum } else { Vec4::X }
}
