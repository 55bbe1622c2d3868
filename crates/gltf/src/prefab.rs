//! A model in a scene: its shared assets, and its placements.

use std::{fmt, path::PathBuf, sync::Arc};

use manyview_scene::{Animator, Clip, Joint, MaterialId, MeshId, Node, NodeId, Scene, SceneError, TextureId};

use crate::{
    Error, Model,
    error::Fault,
    model::{Rig, Skin},
};

/// A model whose meshes, materials and textures are in a scene, ready to be placed there any number of times.
pub struct Prefab {
    file: PathBuf,
    textures: Vec<TextureId>,
    materials: Vec<MaterialId>,
    meshes: Vec<MeshId>,
    rig: Rig,
}

/// One copy of a model's nodes. Removing its root from the scene removes them all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The node that was given to [`Prefab::place`].
    pub root: NodeId,
    /// The nodes under the root, each before its children. A mesh of several primitives has an unnamed child for each.
    pub nodes: Vec<NodeId>,
    /// Those that are cameras.
    pub cameras: Vec<NodeId>,
    /// An animator for `nodes`, with the model's clips at hand and none playing.
    pub animator: Animator,
}

impl Placement {
    /// The first of its nodes with this name.
    pub fn find(&self, scene: &Scene, name: &str) -> Option<NodeId> {
        self.nodes.iter().copied().find(|&id| scene.node(id).is_some_and(|node| node.name == name))
    }
}

impl Model {
    /// Moves its meshes, materials and textures into a scene. Nothing shows until the result is placed.
    pub fn add_to(self, scene: &mut Scene) -> Result<Prefab, Error> {
        let Self { file, textures, images, looks, meshes, rig, .. } = self;
        let mut prefab = Prefab { file, textures: Vec::new(), materials: Vec::new(), meshes: Vec::new(), rig };
        let add = || {
            textures
                .into_iter()
                .try_for_each(|texture| scene.add_texture(texture).map(|id| prefab.textures.push(id)))?;
            let images = Vec::from_iter(images.iter().map(|&place| prefab.textures[place]));
            let mut materials = looks.into_iter().map(|look| look.bind(&images));
            materials.try_for_each(|material| scene.add_material(material).map(|id| prefab.materials.push(id)))?;
            meshes.into_iter().try_for_each(|mesh| scene.add_mesh(mesh).map(|id| prefab.meshes.push(id)))
        };
        let Err(refusal) = add() else { return Ok(prefab) };
        let error = prefab.error(refusal);
        prefab.remove(scene);
        Err(error)
    }
}

impl Prefab {
    /// Adds `root` to the scene, and a copy of the model's nodes under it. They inherit the root's layers, object id,
    /// draw order and shadow casting.
    pub fn place(&self, scene: &mut Scene, root: Node) -> Result<Placement, Error> {
        let root = scene.add(root).map_err(|refusal| self.error(refusal))?;
        self.fill(scene, root).map_err(|refusal| {
            _ = scene.remove(root);
            self.error(refusal)
        })
    }

    fn fill(&self, scene: &mut Scene, root: NodeId) -> Result<Placement, SceneError> {
        let Rig { templates, skins, clips } = &self.rig;
        let (mut nodes, mut cameras) = (Vec::with_capacity(templates.len()), Vec::new());
        for template in templates {
            let mut node = template.node.clone().child_of(template.parent.map_or(root, |parent| nodes[parent]));
            (node.mesh, node.material) =
                template.drawing.map(|(mesh, look)| (self.meshes[mesh], self.materials[look])).unzip();
            let id = scene.add(node)?;
            nodes.push(id);
            cameras.extend(template.node.camera.as_ref().and(Some(id)));
        }
        let bind = |skin: &Skin| {
            skin.iter().map(|&(joint, inverse_bind)| Joint { node: nodes[joint], inverse_bind }).collect()
        };
        let skins: Vec<Arc<[Joint]>> = skins.iter().map(bind).collect();
        for (template, &id) in templates.iter().zip(&nodes) {
            if let Some(skin) = template.skin {
                scene.edit(id, |node| node.skin = Some(skins[skin].clone()))?;
            }
        }
        let animator = Animator::new(scene, nodes.iter().copied())?.with_clips(clips.iter().cloned());
        Ok(Placement { root, nodes, cameras, animator })
    }

    /// Its animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.rig.clips
    }

    /// The materials that its placements share.
    pub fn materials(&self) -> &[MaterialId] {
        &self.materials
    }

    /// Removes those of its meshes, materials and textures that are still in the scene. Placements that remain keep
    /// their nodes, and draw nothing.
    pub fn remove(self, scene: &mut Scene) {
        self.meshes.into_iter().for_each(|id| _ = scene.remove_mesh(id));
        self.materials.into_iter().for_each(|id| _ = scene.remove_material(id));
        self.textures.into_iter().for_each(|id| _ = scene.remove_texture(id));
    }

    fn error(&self, refusal: SceneError) -> Error {
        Fault::from(refusal).in_file(&self.file)
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prefab").field("file", &self.file).finish_non_exhaustive()
    }
}
