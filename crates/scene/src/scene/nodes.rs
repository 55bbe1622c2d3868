//! Adding, finding, editing and removing nodes.

use glam::{DAffine3, Vec3};

use super::{Item, Place, Scene};
use crate::{Node, NodeId, Portal, SceneError, Transform, error::require, handle::put};

impl Scene {
    /// The most nodes in a scene.
    pub const MAX_NODES: usize = 1 << 26;

    /// Adds a node.
    pub fn add(&mut self, node: Node) -> Result<NodeId, SceneError> {
        require(self.len() < Self::MAX_NODES, "Scene::len", "must not exceed 67,108,864 nodes")?;
        self.check(&node, &Node::default())?;
        Ok(self.insert(node))
    }

    /// The node behind a handle.
    #[inline]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.slots.contains(id).then(|| &self.nodes[id.index()])
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All nodes, in no particular order.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.slots.iter().map(|id| (id, &self.nodes[id.index()]))
    }

    /// A node of this name, by searching them all.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes().find_map(|(id, node)| (node.name == name).then_some(id))
    }

    /// A node's children, in the order in which they joined it.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let children = self.slot(id).into_iter().flat_map(|slot| self.hierarchy.children(slot));
        children.filter_map(|child| self.slots.at(child))
    }

    /// A node and its descendants, each before its children.
    pub fn subtree(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let subtree = self.slot(id).into_iter().flat_map(|slot| self.hierarchy.subtree(slot));
        subtree.filter_map(|node| self.slots.at(node))
    }

    /// From a node's space to the world, with all edits so far.
    pub fn world_transform(&self, id: NodeId) -> Option<DAffine3> {
        let slot = self.slot(id).ok()?;
        if self.pending.is_empty() {
            return Some(self.settled_transform(slot));
        }
        let locals = self.hierarchy.lineage(slot).map(|node| self.nodes[node as usize].transform.to_affine());
        locals.reduce(|below, above| above * below)
    }

    /// Changes any fields of a node. A new parent keeps the node's own transform, so the node moves with it.
    pub fn edit(&mut self, id: NodeId, edit: impl FnOnce(&mut Node)) -> Result<(), SceneError> {
        let slot = self.slot(id)?;
        let mut node = self.nodes[id.index()].clone();
        edit(&mut node);
        let old = &self.nodes[id.index()];
        self.check(&node, old)?;
        if node.parent != old.parent {
            let parent = node.parent.map(|parent| parent.index);
            if parent.is_some_and(|parent| self.hierarchy.is_within(parent, slot)) {
                return Err(SceneError::Cycle);
            }
            self.hierarchy.set_parent(slot, parent);
        }
        self.replace(id, node);
        Ok(())
    }

    /// Moves a node and its descendants under another parent, or makes it a root.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<(), SceneError> {
        self.edit(id, |node| node.parent = parent)
    }

    /// Places a node in its parent's space. This is faster than [`edit`](Self::edit).
    #[inline]
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<(), SceneError> {
        let slot = self.slot(id)?;
        if std::mem::replace(&mut self.nodes[id.index()].transform, transform) != transform {
            self.pending.mark(slot);
        }
        Ok(())
    }

    /// Moves a node in its parent's space. This is faster still than [`set_transform`](Self::set_transform).
    #[inline(always)]
    pub fn set_position(&mut self, id: NodeId, position: impl Into<Vec3>) -> Result<(), SceneError> {
        let (slot, position) = (self.slot(id)?, position.into());
        let has_moved = std::mem::replace(&mut self.nodes[id.index()].transform.position, position) != position;
        if has_moved && !self.try_shift(slot, position) {
            self.pending.mark(slot);
        }
        Ok(())
    }

    /// Sets a node's [`morph_weights`](Node::morph_weights) without allocating, as animation does in every frame.
    pub fn set_morph_weights(&mut self, id: NodeId, weights: &[f32]) -> Result<(), SceneError> {
        let slot = self.slot(id)?;
        weights.clone_into(&mut self.nodes[id.index()].morph_weights);
        self.pending.mark(slot);
        Ok(())
    }

    /// Removes a node and its descendants. Their meshes and materials stay.
    pub fn remove(&mut self, id: NodeId) -> Result<(), SceneError> {
        let root = self.slot(id)?;
        self.hierarchy.set_parent(root, None);
        let mut next = Some(root);
        while let Some(id) = next.and_then(|slot| self.slots.at(slot)) {
            next = self.hierarchy.after(id.index, root);
            self.withdraw(id);
            self.replace(id, Node::default());
            self.followers.remove(&id.index);
            self.slots.release(id.index);
        }
        Ok(())
    }

    #[inline]
    fn slot(&self, id: NodeId) -> Result<u32, SceneError> {
        if self.slots.contains(id) { Ok(id.index) } else { Err(SceneError::Stale("node")) }
    }

    /// Checks the handles that `node` has and `old` had not: one that went stale since does not block other edits.
    fn check(&self, node: &Node, old: &Node) -> Result<(), SceneError> {
        let live = |holds: bool, kind| holds.then_some(()).ok_or(SceneError::Stale(kind));
        live(node.parent.is_none_or(|parent| self.slots.contains(parent)), "parent")?;
        live(node.mesh == old.mesh || node.mesh.is_none_or(|id| self.mesh(id).is_some()), "mesh")?;
        live(node.material == old.material || node.material.is_none_or(|id| self.material(id).is_some()), "material")?;
        if let Some(Portal::To(exit)) = node.portal {
            live(node.portal == old.portal || self.slots.contains(exit), "portal's exit")?;
        }
        if let Some(skin) = &node.skin {
            live(node.skin == old.skin || skin.iter().all(|joint| self.slots.contains(joint.node)), "joint")?;
        }
        require(node.mesh.is_none() || node.material.is_some(), "Node::material", "must be set where there is a mesh")?;
        node.light.as_ref().map_or(Ok(()), |light| light.validate())
    }

    pub(super) fn insert(&mut self, node: Node) -> NodeId {
        let id = self.slots.allocate();
        put(&mut self.nodes, id.index(), Node::default());
        put(&mut self.places, id.index(), Place::default());
        put(&mut self.items, id.index(), Item::new(id));
        put(&mut self.user_positions, id.index(), 0);
        self.pending.add_slot(id.index);
        self.hierarchy.reset(id.index);
        self.hierarchy.set_parent(id.index, node.parent.map(|parent| parent.index));
        self.replace(id, node);
        id
    }

    /// Stores a node, and keeps the tables that point back at nodes in step.
    fn replace(&mut self, id: NodeId, node: Node) {
        let old = std::mem::replace(&mut self.nodes[id.index()], node);
        let node = &self.nodes[id.index()];
        self.pending.mark(id.index);
        if node.mesh != old.mesh {
            if let Some(entry) = old.mesh.and_then(|mesh| self.meshes.get_mut(mesh)) {
                let position = self.user_positions[id.index()];
                entry.users.swap_remove(position as usize);
                entry.users.get(position as usize).inspect(|&&moved| self.user_positions[moved as usize] = position);
            }
            if let Some(entry) = node.mesh.and_then(|mesh| self.meshes.get_mut(mesh)) {
                self.user_positions[id.index()] = entry.users.len() as u32;
                entry.users.push(id.index);
            }
        }
        if node.skin != old.skin {
            for joint in old.skin.iter().flat_map(|skin| skin.iter()) {
                self.followers.get_mut(&joint.node.index).map(|followers| followers.remove(&id.index));
            }
            for joint in node.skin.iter().flat_map(|skin| skin.iter()) {
                self.followers.entry(joint.node.index).or_default().insert(id.index);
                self.places[joint.node.index()].is_joint = true;
            }
        }
        if node.is_world && !old.is_world {
            let number = self.worlds.free.pop().unwrap_or(self.worlds.end());
            self.worlds.numbers.insert(id, number);
        } else if old.is_world && !node.is_world {
            self.worlds.free.extend(self.worlds.numbers.remove(&id));
            self.note_removal();
        }
    }
}
