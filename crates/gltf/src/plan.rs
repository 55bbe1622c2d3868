//! Finding all that a model's scene uses, and counting its cost, before anything large is decoded.

use std::{collections::HashMap, hash::Hash, ops::Range};

use glam::{Affine3A, Mat4};
use manyview_scene::Node;

use crate::{
    accessor::Document,
    error::{Result, Within, follow, require},
    geometry::{Geometry, Recipe},
    hierarchy, json,
    material::Look,
    model::{Skin, Template},
    options::Budget,
};

/// About what a node takes in a model, and again in a scene.
const NODE_BYTES: usize = 1024;

/// Where one of the file's nodes went among the templates.
#[derive(Clone)]
pub(crate) struct Spot {
    pub(crate) place: usize,
    /// The templates that draw its primitives.
    pub(crate) drawing: Range<usize>,
    /// The number of its morph targets.
    pub(crate) morphs: usize,
}

/// Values in the order in which they were first asked for, each made once.
pub(crate) struct Table<K, V> {
    places: HashMap<K, usize>,
    pub(crate) values: Vec<V>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { places: HashMap::new(), values: Vec::new() }
    }
}

impl<K: Hash + Eq, V> Table<K, V> {
    pub(crate) fn place(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<usize> {
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        self.values.push(make()?);
        self.places.insert(key, self.values.len() - 1);
        Ok(self.values.len() - 1)
    }
}

/// What a model's scene uses.
#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub(crate) templates: Vec<Template>,
    /// For each of the file's nodes that is in the scene.
    pub(crate) spots: Vec<Option<Spot>>,
    pub(crate) skins: Table<usize, Skin>,
    /// Each with the name of the first primitive that needs it.
    pub(crate) geometries: Table<Recipe<'a>, (String, Geometry<'a>)>,
    pub(crate) looks: Table<Option<usize>, Look>,
    /// Indices into the file's images.
    pub(crate) images: Table<usize, usize>,
    /// For each of the file's meshes, skinned or not, the geometry and look of each primitive.
    drawings: HashMap<(usize, bool), Vec<(usize, usize)>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(document: Document<'a>, budget: &mut Budget) -> Result<Self> {
        let nodes = &document.json.nodes;
        let mut plan = Self { spots: vec![None; nodes.len()], ..Self::default() };
        let order = hierarchy::walk(document.json)?;
        for &(index, parent) in &order {
            let parent = parent.and_then(|parent| Some(plan.spots[parent].as_ref()?.place));
            if let Some(mesh) = nodes[index].mesh {
                plan.add_mesh(document, mesh, nodes[index].skin.is_some(), budget)?;
            }
            let spot = follow(nodes, "nodes", index, |node| plan.add_node(document.json, node, parent, budget))?;
            plan.spots[index] = Some(spot);
        }
        for &(index, _) in &order {
            follow(nodes, "nodes", index, |node| plan.add_skin(document, node, index, budget))?;
        }
        Ok(plan)
    }

    /// Leaves a mesh that does not exist for its node to report.
    fn add_mesh(&mut self, document: Document<'a>, index: usize, is_skinned: bool, budget: &mut Budget) -> Result<()> {
        let is_new = !self.drawings.contains_key(&(index, is_skinned));
        let Some(mesh) = document.json.meshes.get(index).filter(|_| is_new) else { return Ok(()) };
        let mut drawings = Vec::new();
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let json::Primitive { attributes, targets, indices, material, mode } = primitive;
            if !attributes.contains_key("POSITION") {
                continue;
            }
            let part = format!("meshes[{index}].primitives[{number}]");
            let look = self.add_look(document.json, *material).within(&part)?;
            let (uv_sets, normal_uv_set) = (self.looks.values[look].uv_sets, self.looks.values[look].normal_uv_set());
            let (indices, mode) = (*indices, mode.unwrap_or(4));
            let recipe = Recipe { attributes, targets, indices, mode, uv_sets, normal_uv_set, is_skinned };
            let open = || Geometry::open(document, recipe, budget).within(&part).map(|geometry| (part, geometry));
            drawings.push((self.geometries.place(recipe, open)?, look));
        }
        self.drawings.insert((index, is_skinned), drawings);
        Ok(())
    }

    fn add_look(&mut self, root: &json::Root, material: Option<usize>) -> Result<usize> {
        let mut look = |material| Look::new(root, material, |image| self.images.place(image, || Ok(image)));
        let default = json::Material::default();
        self.looks.place(material, || match material {
            Some(index) => follow(&root.materials, "materials", index, look),
            None => look(&default),
        })
    }

    fn add_node(
        &mut self,
        root: &json::Root,
        given: &json::Node,
        mut parent: Option<usize>,
        budget: &mut Budget,
    ) -> Result<Spot> {
        let (node, above) = hierarchy::convert(root, given)?;
        if let Some(transform) = above {
            self.templates.push(Template::new(Node::group().placed(transform), parent));
            parent = Some(self.templates.len() - 1);
        }
        let place = self.templates.len();
        self.templates.push(Template::new(node, parent));
        budget.expand(1, NODE_BYTES)?;
        let Some(index) = given.mesh else { return Ok(Spot { place, drawing: 0..0, morphs: 0 }) };

        let mesh = follow(&root.meshes, "meshes", index, Ok)?;
        budget.expand(mesh.primitives.len(), NODE_BYTES)?;
        let morphs = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        // An animator holds each weight three times over.
        budget.expand(mesh.primitives.len(), morphs * 20)?;
        let weights = given.weights.as_ref().unwrap_or(&mesh.weights).iter().copied();
        let weights = Vec::from_iter(weights.chain(std::iter::repeat(0.0)).take(morphs));
        require(weights.iter().all(|weight| weight.is_finite()), "has a morph weight that is not finite")?;

        let drawings = &self.drawings[&(index, given.skin.is_some())];
        if drawings.len() > 1 {
            self.templates.extend(drawings.iter().map(|_| Template::new(Node::group(), Some(place))));
        }
        let drawing = self.templates.len() - drawings.len()..self.templates.len();
        for (template, &drawn) in self.templates[drawing.clone()].iter_mut().zip(drawings) {
            (template.drawing, template.node.morph_weights) = (Some(drawn), weights.clone());
        }
        Ok(Spot { place, drawing, morphs })
    }

    fn add_skin(&mut self, document: Document, node: &json::Node, index: usize, budget: &mut Budget) -> Result<()> {
        let (Some(skin), Some(_), Some(spot)) = (node.skin, node.mesh, &self.spots[index]) else { return Ok(()) };
        let read = |skin| read_skin(document, skin, &self.spots, budget);
        let skin = self.skins.place(skin, || follow(&document.json.skins, "skins", skin, read))?;
        self.templates[spot.drawing.clone()].iter_mut().for_each(|template| template.skin = Some(skin));
        // A scene lists each node under each of its joints.
        budget.expand(spot.drawing.len(), self.skins.values[skin].len() * 32)
    }
}

fn read_skin(document: Document, skin: &json::Skin, spots: &[Option<Spot>], budget: &mut Budget) -> Result<Skin> {
    let count = skin.joints.len();
    let mut matrices = vec![Mat4::IDENTITY.to_cols_array(); count];
    if let Some(index) = skin.inverse_bind_matrices {
        let accessor = document.accessor(index, &["MAT4"])?;
        require(accessor.count >= count, format_args!("has {} matrices for {count} joints", accessor.count))?;
        budget.expand(accessor.work(count), size_of::<Mat4>())?;
        matrices = accessor.floats::<16, _>(Some(&Vec::from_iter((0..count).map(|joint| joint as u32))))?;
    }
    let joint = |(&node, matrix): (&usize, [f32; 16])| {
        let place =
            follow(spots, "nodes", node, |spot| Ok(spot.as_ref().ok_or("is a joint outside the scene")?.place))?;
        let matrix = Mat4::from_cols_array(&matrix);
        require(matrix.is_finite(), "has an inverse bind matrix that is not finite")?;
        Ok((place, Affine3A::from_mat4(matrix)))
    };
    skin.joints.iter().zip(matrices).map(joint).collect()
}
