//! Nodes: the things in a scene.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use crate::{Camera, Layers, Light, MaterialId, MeshId, NodeId, Transform};

/// A place in the hierarchy that may draw a mesh, be a camera or be a light. The default is an empty group.
///
/// Where `layers`, `draw_order`, `casts_shadows` or `object_id` is `None`, the node takes its parent's, so one edit
/// changes a whole model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Its place in its parent's space.
    pub transform: Transform,
    /// Its parent; `None` makes it a root.
    pub parent: Option<NodeId>,
    /// For [`Scene::find`](crate::Scene::find); it need not be unique.
    pub name: String,
    /// False hides it and its descendants, and turns their lights off. Cameras work either way.
    pub visible: bool,
    /// It is drawn in views whose mask shares one of these. A root's default is [`Layers::DEFAULT`].
    pub layers: Option<Layers>,
    /// Within a view, lower orders are drawn first. A root's default is 0.
    pub draw_order: Option<i16>,
    /// Whether it casts shadows. By default, lit and unblended triangles that are no billboard do.
    pub casts_shadows: Option<bool>,
    /// What the id output holds where it is drawn. A root's default is 0, as where nothing is.
    pub object_id: Option<u32>,
    /// What it draws. Nothing is drawn once that mesh or the material is removed.
    pub mesh: Option<MeshId>,
    /// How its mesh looks. A node with a mesh needs one.
    pub material: Option<MaterialId>,
    /// Turns its mesh towards the camera of each view.
    pub billboard: Option<Billboard>,
    /// Makes its mesh a mirror or a portal.
    pub portal: Option<Portal>,
    /// The joints that its mesh's vertices follow. As in glTF, they alone place a skinned mesh.
    pub skin: Option<Arc<[Joint]>>,
    /// How much of each of its mesh's morph targets is mixed in.
    pub morph_weights: Vec<f32>,
    /// Makes it a camera.
    pub camera: Option<Box<Camera>>,
    /// Makes it a light.
    pub light: Option<Box<Light>>,
    /// Makes its subtree a world of its own, which a view can be [limited to](crate::Viewport::world). Worlds may
    /// overlap in space, and such a view pays nothing for the others. A node belongs to its nearest world root.
    pub is_world: bool,
}

/// How a mesh is turned towards each camera. Its +Z faces the camera; of the node's world transform, only the position
/// and the size count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Billboard {
    /// Parallel to the view, and sized in the world.
    Facing,
    /// Turned only about the world's Y axis, as for a tree.
    Upright,
    /// Parallel to the view, with one unit to a pixel at any distance.
    Pixels,
}

/// What a flat mesh in its node's XY plane shows from the front (+Z). The picture multiplies the material's base
/// colour, so unlit white is a perfect mirror.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Portal {
    /// The scene, reflected.
    Mirror,
    /// The scene in front of another node: going in at this one's front comes out at that one's front.
    To(NodeId),
}

/// One joint of a skin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// The node that moves it.
    pub node: NodeId,
    /// From the mesh's space to the joint's, at rest.
    pub inverse_bind: Affine3A,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            transform: Transform::IDENTITY,
            parent: None,
            name: String::new(),
            visible: true,
            layers: None,
            draw_order: None,
            casts_shadows: None,
            object_id: None,
            mesh: None,
            material: None,
            billboard: None,
            portal: None,
            skin: None,
            morph_weights: Vec::new(),
            camera: None,
            light: None,
            is_world: false,
        }
    }
}

impl Node {
    /// A node that only holds others.
    pub fn group() -> Self {
        Self::default()
    }

    /// The root of a world; see [`is_world`](Self::is_world).
    pub fn world() -> Self {
        Self { is_world: true, ..Self::default() }
    }

    /// A node that draws a mesh.
    pub fn mesh(mesh: MeshId, material: MaterialId) -> Self {
        Self { mesh: Some(mesh), material: Some(material), ..Self::default() }
    }

    /// A camera.
    pub fn camera(camera: impl Into<Camera>) -> Self {
        Self { camera: Some(Box::new(camera.into())), ..Self::default() }
    }

    /// A light.
    pub fn light(light: Light) -> Self {
        Self { light: Some(Box::new(light)), ..Self::default() }
    }

    /// With this name.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// As a child of `parent`.
    pub fn child_of(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// On these layers.
    pub fn on(self, layers: Layers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// With this draw order.
    pub fn ordered(self, draw_order: i16) -> Self {
        Self { draw_order: Some(draw_order), ..self }
    }

    /// Casting shadows, or not.
    pub fn casting(self, casts_shadows: bool) -> Self {
        Self { casts_shadows: Some(casts_shadows), ..self }
    }

    /// With this value in the id output.
    pub fn with_id(self, object_id: u32) -> Self {
        Self { object_id: Some(object_id), ..self }
    }

    /// As a billboard.
    pub fn as_billboard(self, billboard: Billboard) -> Self {
        Self { billboard: Some(billboard), ..self }
    }

    /// As a mirror or a portal.
    pub fn as_portal(self, portal: Portal) -> Self {
        Self { portal: Some(portal), ..self }
    }

    /// With this transform.
    pub fn placed(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// At this position.
    pub fn at(mut self, position: impl Into<Vec3>) -> Self {
        self.transform.position = position.into();
        self
    }

    /// With this rotation.
    pub fn rotated(mut self, rotation: Quat) -> Self {
        self.transform.rotation = rotation;
        self
    }

    /// With this scale.
    pub fn scaled(mut self, scale: impl Into<Vec3>) -> Self {
        self.transform.scale = scale.into();
        self
    }

    /// Looking from its position at `target`, with +Y up.
    pub fn looking_at(self, target: impl Into<Vec3>) -> Self {
        Self { transform: self.transform.looking_at(target, Vec3::Y), ..self }
    }

    /// Looking along `direction`, with +Y up.
    pub fn facing(self, direction: impl Into<Vec3>) -> Self {
        Self { transform: self.transform.facing(direction, Vec3::Y), ..self }
    }
}
