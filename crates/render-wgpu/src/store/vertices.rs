//! How a mesh's vertices are laid out on the GPU: interleaved, with only the attributes that it has.

use glam::{Vec3, Vec4};
use manyview_scene::{Mesh, Topology, derived::Pose};
use wgpu::{VertexAttribute, VertexFormat};

use crate::plan::features::Features;

pub(crate) struct VertexLayout {
    pub(crate) stride: u64,
    /// Position, normal, two sets of coordinates, colour and tangent. One that the mesh lacks points at the start of
    /// the vertex, and the shader ignores it.
    pub(crate) attributes: [VertexAttribute; 6],
}

impl VertexLayout {
    pub(crate) fn of(features: Features) -> Self {
        let formats = [
            (true, VertexFormat::Float32x3),
            (true, VertexFormat::Float32x3),
            (features.contains(Features::UV0), VertexFormat::Float32x2),
            (features.contains(Features::UV1), VertexFormat::Float32x2),
            (features.contains(Features::COLORS), VertexFormat::Unorm16x4),
            (features.intersects(Features::TANGENTS | Features::WIDE), VertexFormat::Float32x4),
        ];
        let (mut stride, mut shader_location) = (0, 6);
        let attributes = formats.map(|(is_present, format)| {
            let offset = if is_present { stride } else { 0 };
            (stride, shader_location) = (stride + u64::from(is_present) * format.size(), shader_location + 1);
            VertexAttribute { format, offset, shader_location }
        });
        Self { stride, attributes }
    }
}

/// The numbers of vertices and indices that [`write_vertices`] and [`write_indices`] give.
pub(crate) fn counts(mesh: &Mesh) -> [u64; 2] {
    let corners = mesh.corners().len() as u64;
    match mesh.topology {
        Topology::Triangles => [mesh.positions.len() as u64, corners],
        topology => [4, 6].map(|each| each * corners / topology.corners() as u64),
    }
}

/// Appends the vertices. A line or a point becomes four, which the vertex shader moves apart.
pub(crate) fn write_vertices(mesh: &Mesh, pose: Option<&Pose>, words: &mut Vec<u32>) {
    let features = Features::of_mesh(mesh);
    let (positions, normals, tangents) = pose.map_or((&mesh.positions, &mesh.normals, &mesh.tangents), |pose| {
        (&pose.positions, &pose.normals, &pose.tangents)
    });
    let mut write = |vertex: usize, normal: Vec3, tangent: Option<Vec4>| {
        words.extend(bytemuck::cast::<_, [u32; 6]>([positions[vertex], normal]));
        words.extend(mesh.uvs.iter().filter_map(|uvs| uvs.get(vertex)).flat_map(|uv| uv.to_array().map(f32::to_bits)));
        if let Some(color) = mesh.colors.get(vertex) {
            words.extend(bytemuck::cast::<_, [u32; 2]>(color.to_array().map(|value| (value * 65_535.0 + 0.5) as u16)));
        }
        words.extend(tangent.into_iter().flat_map(|tangent| tangent.to_array().map(f32::to_bits)));
    };
    if mesh.topology == Topology::Triangles {
        for vertex in 0..positions.len() {
            let tangent = tangents.get(vertex).filter(|_| features.contains(Features::TANGENTS));
            write(vertex, normals.get(vertex).copied().unwrap_or_default(), tangent.copied());
        }
        return;
    }
    let mut corners = mesh.corners().map(|vertex| vertex as usize);
    while let Some(start) = corners.next() {
        let end = if mesh.topology == Topology::Lines { corners.next().unwrap_or(start) } else { start };
        for (vertex, other, side, way) in
            [(start, end, -1.0, 1.0), (end, start, -1.0, -1.0), (end, start, 1.0, -1.0), (start, end, 1.0, 1.0)]
        {
            write(vertex, positions[other], Some(Vec4::new(side, way, 0.0, 0.0)));
        }
    }
}

/// Appends the indices of the triangles, for vertices that start at `base`: some devices cannot add that themselves.
pub(crate) fn write_indices(mesh: &Mesh, base: u32, words: &mut Vec<u32>) {
    if mesh.topology == Topology::Triangles {
        words.extend(mesh.corners().map(|vertex| base + vertex));
    } else {
        let firsts = (base..base + counts(mesh)[0] as u32).step_by(4);
        words.extend(firsts.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner)));
    }
}
