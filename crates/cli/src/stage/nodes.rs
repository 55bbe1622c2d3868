//! `[[node]]` tables, and the keys that place nodes, cameras and lights alike.

use std::collections::hash_map::Entry;

use manyview::{
    Animator, Billboard, Clip, Material, Mesh, Node, NodeId, Playback, Portal, SceneError, Transform,
    glam::{Quat, Vec3},
};

use super::{
    error::Result,
    reader::Reader,
    table::{Schema, Table, Value},
};

pub(super) const NODE: Schema = Schema {
    name: "a [[node]] table",
    keys: &[
        "name",
        "parent",
        "shape",
        "model",
        "animation",
        "time",
        "position",
        "rotation",
        "scale",
        "visible",
        "layers",
        "draw_order",
        "casts_shadows",
        "billboard",
        "mirror",
        "portal",
        "world",
        "color",
        "unlit",
        "double_sided",
        "metallic",
        "roughness",
        "emissive",
        "texture",
        "texture_repeat",
        "texture_filter",
        "alpha_mode",
        "alpha_cutoff",
        "depth_test",
        "shader",
        "params",
    ],
};

/// Counting the nodes of each placed model, by which a small file could ask for any amount of memory.
const MAX_NODES: usize = 4_000_000;

type Shape = fn() -> Mesh;

const SHAPES: &[(&str, Shape)] = &[
    ("box", Mesh::cube),
    ("quad", Mesh::quad),
    ("sphere", Mesh::sphere),
    ("plane", Mesh::plane),
    ("disc", Mesh::disc),
    ("cylinder", Mesh::cylinder),
    ("cone", Mesh::cone),
    ("torus", Mesh::torus),
];

const BILLBOARDS: &[(&str, Billboard)] =
    &[("facing", Billboard::Facing), ("upright", Billboard::Upright), ("pixels", Billboard::Pixels)];

impl<'a> Reader<'a> {
    /// Adds a node, as a root until it is [linked](Self::link).
    pub(super) fn node(&mut self, table: &Table<'a>, object_id: u32) -> Result<NodeId> {
        let mut node = Node::group().named(table.or("name", "")?).placed(transform(table)?).with_id(object_id);
        table.set("visible", &mut node.visible)?;
        table.set("world", &mut node.is_world)?;
        node.layers = self.declare_layers(table)?;
        node.draw_order = table.get("draw_order")?;
        node.casts_shadows = table.get("casts_shadows")?;
        table.either("shape", "model")?;
        if let Some(shape) = table.value("shape") {
            self.shape(table, shape, &mut node)?;
        }
        let id = match table.value("model") {
            Some(file) => self.model(table, file, node)?,
            None => self.scene.add(node).map_err(|error| table.refusal(error))?,
        };
        if self.scene.len() > MAX_NODES {
            return Err(
                table.fault("model", format_args!("a stage may have {MAX_NODES} nodes, with those of its models"))
            );
        }
        table.value("name").map_or(Ok(()), |name| self.nodes.add(name, id))?;
        Ok(id)
    }

    fn shape(&mut self, table: &Table<'a>, shape: Value<'a>, node: &mut Node) -> Result<()> {
        node.mesh = Some(match self.shapes.entry(shape.to()?) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                *new.insert(self.scene.add_mesh(shape.choice(SHAPES)?()).map_err(|error| table.refusal(error))?)
            }
        });
        node.billboard = table.choice("billboard", BILLBOARDS)?;
        node.portal = table.or("mirror", false)?.then_some(Portal::Mirror);
        if node.portal.is_some() {
            table.either("mirror", "portal")?;
        }
        let mut plain = Material::default();
        plain.unlit = node.portal.is_some() || table.value("portal").is_some();
        if plain.unlit && shape.as_str() != Some("quad") {
            return Err(shape.fault("a mirror or a portal must be a \"quad\""));
        }
        let material = self.restyled(table, plain)?;
        node.material = Some(self.shared(table, material)?);
        Ok(())
    }

    fn model(&mut self, table: &Table<'a>, file: Value<'a>, root: Node) -> Result<NodeId> {
        let prefab = self.files.model(&mut self.scene, file)?;
        let mut placed = prefab.place(&mut self.scene, root).map_err(|error| file.fault(error))?;
        for &part in &placed.nodes {
            let own = self.scene.node(part).and_then(|node| self.scene.material(node.material?));
            let Some(own) = own.cloned() else { continue };
            let material = self.restyled(table, own.clone())?;
            if material != own {
                let material = Some(self.shared(table, material)?);
                self.scene.edit(part, |node| node.material = material).map_err(|error| table.refusal(error))?;
            }
        }
        if let Some(animation) = table.value("animation") {
            let playback = Playback::once(clip(animation, &placed.animator)?).starting_at(table.or("time", 0.0)?);
            let posed = placed.animator.play(playback).and_then(|()| placed.animator.advance(&mut self.scene, 0.0));
            posed.map_err(|error| table.refusal(error))?;
        }
        Ok(placed.root)
    }

    /// Follows the names by which the table of a node, a camera or a light refers to others.
    pub(super) fn link(&mut self, table: &Table<'a>, id: NodeId) -> Result<()> {
        if let Some(name) = table.value("parent") {
            self.scene.set_parent(id, Some(self.nodes.find(name, Some(id))?)).map_err(|error| match error {
                SceneError::Cycle => name.fault(format_args!("this parent closes a cycle: {error}")),
                _ => name.fault(error),
            })?;
        }
        if self.scene.node(id).is_some_and(|node| node.mesh.is_some())
            && let Some(name) = table.value("portal")
        {
            let portal = Some(Portal::To(self.nodes.find(name, Some(id))?));
            self.scene.edit(id, |node| node.portal = portal).map_err(|error| name.fault(error))?;
        }
        Ok(())
    }
}

/// The clip that `which` names or numbers.
fn clip(which: Value<'_>, animator: &Animator) -> Result<Clip> {
    let clips = animator.clips();
    match which.as_str() {
        _ if clips.is_empty() => Err(which.fault("the model has no animations")),
        Some(_) => which.choice(&Vec::from_iter(clips.iter().map(|clip| (clip.name(), clip)))).cloned(),
        None => (clips.get(which.to::<u32>()? as usize).cloned())
            .ok_or_else(|| which.expected(format_args!("a name, or a number below {},", clips.len()))),
    }
}

/// A table's place in its parent's space, from those of the keys here that its kind of table has.
pub(super) fn transform(table: &Table<'_>) -> Result<Transform> {
    table.either("rotation", "look_at")?;
    table.either("direction", "look_at")?;
    let mut transform = Transform::at(table.or("position", Vec3::ZERO)?);
    table.set("scale", &mut transform.scale)?;
    if let Some(degrees) = table.get::<[f32; 3]>("rotation")? {
        let [x, y, z] = degrees.map(|degrees| (degrees % 360.0).to_radians());
        transform.rotation = Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x);
        return Ok(transform);
    }
    let unit = |key, vector: Vec3, rule| {
        let unit = vector.as_dvec3().try_normalize().map(|unit| unit.as_vec3());
        unit.ok_or_else(|| table.fault(key, format_args!("`{key}` must {rule}")))
    };
    let ahead = match table.get::<Vec3>("look_at")? {
        Some(target) => unit("look_at", target - transform.position, "differ from `position`")?,
        None => unit("direction", table.or("direction", Vec3::NEG_Z)?, "not be zero")?,
    };
    Ok(transform.facing(ahead, unit("up", table.or("up", Vec3::Y)?, "not be zero")?))
}
