//! Tangents by MikkTSpace, which glTF prescribes and normal textures are baked against.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, TangentSpace, generate_tangents};
use glam::{Vec2, Vec4};
use manyview_scene::{Mesh, Topology};

/// What a corner's tangent is counted as in a load's budget.
pub(crate) const BYTES_PER_CORNER: usize = 64;

/// MikkTSpace recurses over the triangles around a vertex, and takes the square of their number in time.
const MAX_TRIANGLES_AT_A_VERTEX: u32 = 1024;

/// Gives tangents to a valid mesh that has none, splitting the vertices whose corners disagree.
///
/// A mesh without normals is shaded flat, and the renderer's tangents for each triangle are the right ones. Those also
/// serve where a vertex is too crowded.
pub(crate) fn fill_in(mesh: &mut Mesh, uv_set: usize) {
    let uvs = &mesh.uvs[uv_set];
    if mesh.topology != Topology::Triangles || !mesh.tangents.is_empty() || mesh.normals.is_empty() || uvs.is_empty() {
        return;
    }
    let mut corners = Vec::from_iter(mesh.corners());
    // MikkTSpace searches the whole mesh for each collapsed triangle, though they draw nothing.
    let has_area = |triangle: &&mut [u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        a != b && b != c && c != a
    };
    let mut triangles = Vec::from_iter(corners.as_chunks_mut().0.iter_mut().filter(has_area));
    let mut faces = Faces { mesh, uvs, triangles: &triangles, tangents: vec![[FALLBACK; 3]; triangles.len()] };
    if faces.is_crowded() || generate_tangents(&mut faces).is_err() {
        return;
    }

    let at_corners = faces.tangents.into_flattened();
    let mut tangents = vec![None; mesh.positions.len()];
    let (mut copies, mut originals) = (HashMap::new(), Vec::new());
    for (vertex, tangent) in triangles.iter_mut().flat_map(|triangle| triangle.iter_mut()).zip(at_corners) {
        if *tangents[*vertex as usize].get_or_insert(tangent) != tangent {
            *vertex = *copies.entry((*vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                originals.push(*vertex as usize);
                tangents.push(Some(tangent));
                tangents.len() as u32 - 1
            });
        }
    }
    copy_vertices(mesh, &originals);
    mesh.tangents = tangents.into_iter().map(|tangent| tangent.unwrap_or(FALLBACK)).collect();
    mesh.indices = corners;
}

const FALLBACK: Vec4 = Vec4::new(1.0, 0.0, 0.0, 1.0);

fn copy_vertices(mesh: &mut Mesh, originals: &[usize]) {
    fn copy<T: Copy>(values: &mut Vec<T>, originals: &[usize]) {
        if !values.is_empty() {
            originals.iter().for_each(|&vertex| values.push(values[vertex]));
        }
    }
    let displacements = mesh.morph_targets.iter_mut().flat_map(|target| [&mut target.positions, &mut target.normals]);
    displacements.chain([&mut mesh.positions, &mut mesh.normals]).for_each(|values| copy(values, originals));
    mesh.uvs.iter_mut().for_each(|values| copy(values, originals));
    copy(&mut mesh.colors, originals);
    copy(&mut mesh.joints, originals);
    copy(&mut mesh.weights, originals);
}

struct Faces<'a> {
    mesh: &'a Mesh,
    uvs: &'a [Vec2],
    triangles: &'a [&'a mut [u32; 3]],
    tangents: Vec<[Vec4; 3]>,
}

impl Faces<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.triangles[face][corner] as usize
    }

    /// Whether too many triangles meet at one vertex, where equal vertices count as one.
    fn is_crowded(&self) -> bool {
        let mut uses = vec![0; self.uvs.len()];
        self.triangles.iter().flat_map(|triangle| **triangle).for_each(|vertex| uses[vertex as usize] += 1);
        let mut welded = HashMap::<_, u32>::new();
        uses.into_iter().enumerate().any(|(vertex, uses)| {
            let numbers = [self.mesh.positions[vertex], self.mesh.normals[vertex], self.uvs[vertex].extend(0.0)];
            let total = welded.entry(numbers.map(|vector| vector.to_array().map(f32::to_bits))).or_default();
            *total += uses;
            *total > MAX_TRIANGLES_AT_A_VERTEX
        })
    }
}

impl Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.normals[self.vertex(face, corner)].normalize_or_zero().into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs[self.vertex(face, corner)].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        // glTF's V runs down the image while a normal texture's +Y is up, which flips the handedness.
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()) * Vec4::new(1.0, 1.0, 1.0, -1.0));
        self.tangents[face][corner] = tangent.filter(|tangent| tangent.is_finite()).unwrap_or(FALLBACK);
    }
}
