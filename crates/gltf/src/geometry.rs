//! From a primitive to a [`Mesh`].

use glam::Vec4;
use manyview_scene::{Mesh, MorphTarget, Scene, Topology};

use crate::{
    accessor::{Accessor, Document, Selection},
    error::{Result, Within, require},
    json,
    options::Budget,
    tangents,
};

/// All that decides a mesh. Primitives with equal recipes share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Recipe<'a> {
    pub(crate) attributes: &'a json::Attributes,
    pub(crate) targets: &'a [json::Attributes],
    pub(crate) indices: Option<usize>,
    pub(crate) mode: u32,
    /// The file's sets of texture coordinates that become the mesh's two.
    pub(crate) uv_sets: [u32; 2],
    /// Which of those two a normal texture uses.
    pub(crate) normal_uv_set: Option<u32>,
    pub(crate) is_skinned: bool,
}

/// A primitive whose accessors are open and paid for.
pub(crate) struct Geometry<'a> {
    mode: u32,
    normal_uv_set: Option<u32>,
    indices: Option<Accessor<'a>>,
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    tangents: Option<Accessor<'a>>,
    uvs: [Option<Accessor<'a>>; 2],
    colors: Option<Accessor<'a>>,
    /// Joints and weights, four to a set.
    influences: Vec<(Accessor<'a>, Accessor<'a>)>,
    /// The displacements of positions, normals and tangents.
    targets: Vec<[Option<Accessor<'a>>; 3]>,
}

impl<'a> Geometry<'a> {
    pub(crate) fn open(document: Document<'a>, recipe: Recipe, budget: &mut Budget) -> Result<Self> {
        let Recipe { attributes, mode, normal_uv_set, .. } = recipe;
        require(mode <= 6, format_args!("has the unknown mode {mode}"))?;
        let positions = document.accessor(attributes["POSITION"], &["VEC3"]).within("POSITION")?;
        require(u32::try_from(positions.count).is_ok(), "has more vertices than 32-bit indices can count")?;
        let indices =
            recipe.indices.map(|index| document.accessor(index, &["SCALAR"])).transpose().within("indices")?;
        let corners = indices.map_or(positions.count, |indices| indices.work(usize::MAX));
        // Unrolling makes up to three corners of one, and working out tangents may copy the vertex of each.
        let unrolled = if mode == 4 { corners } else { corners.saturating_mul(3) };
        let lacks_tangents = normal_uv_set.is_some() && !attributes.contains_key("TANGENT");
        let copies = if lacks_tangents { unrolled } else { 0 };
        budget.expand(unrolled, size_of::<u32>())?;
        budget.expand(copies, tangents::BYTES_PER_CORNER)?;

        let mut open = |attributes: &json::Attributes, name: &str, types: &[&str]| {
            let open = |&index| {
                let accessor = document.accessor(index, types)?;
                let (count, needed) = (accessor.count, positions.count);
                require(count == needed, format_args!("has {count} values for {needed} positions"))?;
                budget.expand(accessor.work(corners).saturating_add(copies), accessor.width * 4).map(|()| accessor)
            };
            attributes.get(name).map(open).transpose().within(name)
        };
        open(attributes, "POSITION", &["VEC3"])?;
        let normals = open(attributes, "NORMAL", &["VEC3"])?;
        // Without normals, glTF has the tangents ignored.
        let tangents = open(attributes, "TANGENT", &["VEC4"])?.filter(|_| normals.is_some());
        let [first, second] = recipe.uv_sets.map(|set| open(attributes, &format!("TEXCOORD_{set}"), &["VEC2"]));
        let colors = open(attributes, "COLOR_0", &["VEC3", "VEC4"])?;
        let mut influences = Vec::new();
        while recipe.is_skinned
            && let Some(joints) = open(attributes, &format!("JOINTS_{}", influences.len()), &["VEC4"])?
        {
            let name = format!("WEIGHTS_{}", influences.len());
            influences.push((joints, open(attributes, &name, &["VEC4"])?.ok_or_else(|| format!("lacks {name}"))?));
        }
        let mut targets = Vec::new();
        for (index, target) in recipe.targets.iter().enumerate() {
            let mut open = |name| open(target, name, &["VEC3"]).within(format_args!("targets[{index}]"));
            targets.push([open("POSITION")?, normals.and(open("NORMAL")?), tangents.and(open("TANGENT")?)]);
        }
        let uvs = [first?, second?];
        Ok(Self { mode, normal_uv_set, indices, positions, normals, tangents, uvs, colors, influences, targets })
    }

    pub(crate) fn decode(&self) -> Result<Mesh> {
        let (mut mesh, count) = (Mesh::default(), self.positions.count);
        let indices = self.indices.map(|indices| indices.integers::<1>(None)).transpose()?.map(Vec::into_flattened);
        if let Some(index) = indices.iter().flatten().find(|&&index| index as usize >= count) {
            return Err(format!("has the index {index}, but {count} vertices").into());
        }
        let (corners, mut indices) = (indices.as_ref().map_or(count, Vec::len), indices);
        // Many primitives may share one large set of vertices, so each takes only its own.
        let used = indices.as_mut().filter(|indices| indices.len() < count).map(|indices| compact(indices));
        let used = used.as_deref();
        (mesh.topology, mesh.indices) = unroll(self.mode, indices, count as u32);
        if corners < mesh.topology.corners() {
            return Ok(Mesh::default());
        }

        mesh.positions = self.positions.floats(used)?;
        mesh.normals = floats(self.normals, used)?;
        mesh.tangents = floats(self.tangents, used)?;
        mesh.uvs = [floats(self.uvs[0], used)?, floats(self.uvs[1], used)?];
        mesh.colors = floats(self.colors, used)?;
        self.read_influences(&mut mesh, used)?;
        for &[positions, normals, tangents] in &self.targets {
            let mut target = MorphTarget::default();
            target.positions = floats(positions, used)?;
            target.normals = floats(normals, used)?;
            target.tangents = floats(tangents, used)?;
            mesh.morph_targets.push(target);
        }

        // The rules for a mesh are the scene's.
        let mut judge = Scene::new();
        let mut mesh = judge.add_mesh(mesh).and_then(|id| judge.remove_mesh(id))?;
        if let Some(set) = self.normal_uv_set {
            tangents::fill_in(&mut mesh, set as usize);
        }
        Ok(mesh)
    }

    /// Keeps the four joints with the most weight at each vertex.
    fn read_influences(&self, mesh: &mut Mesh, used: Selection) -> Result<()> {
        for (joints, weights) in &self.influences {
            let (joints, weights) = (joints.integers::<4>(used)?, weights.floats::<4, [f32; 4]>(used)?);
            mesh.joints.resize(joints.len(), [0; 4]);
            mesh.weights.resize(joints.len(), Vec4::ZERO);
            for (vertex, (joints, weights)) in joints.into_iter().zip(weights).enumerate() {
                for (joint, weight) in joints.into_iter().zip(weights) {
                    require(weight.is_finite(), "has a joint weight that is not finite")?;
                    let weakest = mesh.weights[vertex].min_position();
                    if weight > mesh.weights[vertex][weakest] {
                        mesh.joints[vertex][weakest] = joint.try_into().map_err(|_| "has a joint above 65535")?;
                        mesh.weights[vertex][weakest] = weight;
                    }
                }
            }
        }
        Ok(())
    }
}

fn floats<const N: usize, T: From<[f32; N]>>(accessor: Option<Accessor>, used: Selection) -> Result<Vec<T>> {
    accessor.map_or(Ok(Vec::new()), |accessor| accessor.floats(used))
}

/// The vertices that `indices` use, in order; the indices become places in that list.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|other| other < index) as u32);
    used
}

/// Turns loops, strips and fans into lists.
fn unroll(mode: u32, indices: Option<Vec<u32>>, vertices: u32) -> (Topology, Vec<u32>) {
    let topology = match mode {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        _ => Topology::Triangles,
    };
    if matches!(mode, 0 | 1 | 4) {
        return (topology, indices.unwrap_or_default());
    }
    let mut run = indices.unwrap_or_else(|| (0..vertices).collect());
    if mode == 2 {
        run.extend(run.first().copied());
    }
    let triples = run.array_windows();
    let list = match mode {
        2 | 3 => run.windows(2).flatten().copied().collect(),
        5 => triples.enumerate().flat_map(|(i, &[a, b, c])| if i % 2 == 0 { [a, b, c] } else { [a, c, b] }).collect(),
        _ => triples.flat_map(|&[_, b, c]| [b, c, run[0]]).collect(),
    };
    (topology, list)
}
