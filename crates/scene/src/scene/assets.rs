//! Adding, changing and removing meshes, materials and textures.

use super::Scene;
use crate::{Material, MaterialId, Mesh, MeshId, SceneError, Texture, TextureId, mesh::MeshBounds};

pub(super) struct Revised<T> {
    pub(super) value: T,
    pub(super) revision: u64,
}

pub(super) struct MeshEntry {
    pub(super) mesh: Mesh,
    pub(super) bounds: MeshBounds,
    pub(super) revision: u64,
    /// The slots of the nodes that draw it.
    pub(super) users: Vec<u32>,
}

impl Scene {
    /// Adds a mesh for nodes to share. It is uploaded only once a view draws it.
    pub fn add_mesh(&mut self, mesh: Mesh) -> Result<MeshId, SceneError> {
        mesh.validate()?;
        let (bounds, revision) = (MeshBounds::of(&mesh), self.revisions.tick());
        Ok(self.meshes.insert(MeshEntry { mesh, bounds, revision, users: Vec::new() }))
    }

    /// The mesh behind a handle.
    #[inline]
    pub fn mesh(&self, id: MeshId) -> Option<&Mesh> {
        self.meshes.get(id).map(|entry| &entry.mesh)
    }

    /// Replaces a mesh for all nodes that draw it. Returns the old one, whose memory can serve for the next.
    pub fn set_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<Mesh, SceneError> {
        mesh.validate()?;
        let entry = self.meshes.get_mut(id).ok_or(SceneError::Stale("mesh"))?;
        (entry.bounds, entry.revision) = (MeshBounds::of(&mesh), self.revisions.asset_changed());
        entry.users.iter().for_each(|&user| self.pending.mark(user));
        Ok(std::mem::replace(&mut entry.mesh, mesh))
    }

    /// Removes a mesh. Nodes that used it stay, and draw nothing.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<Mesh, SceneError> {
        let entry = self.meshes.remove(id).ok_or(SceneError::Stale("mesh"))?;
        entry.users.iter().for_each(|&user| self.pending.mark(user));
        self.note_removal();
        Ok(entry.mesh)
    }

    /// Adds a material for nodes to share.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId, SceneError> {
        let entry = self.checked_material(material, None)?;
        Ok(self.materials.insert(entry))
    }

    /// The material behind a handle.
    #[inline]
    pub fn material(&self, id: MaterialId) -> Option<&Material> {
        self.materials.get(id).map(|entry| &entry.value)
    }

    /// Changes a material for all nodes that use it.
    pub fn edit_material(&mut self, id: MaterialId, edit: impl FnOnce(&mut Material)) -> Result<(), SceneError> {
        let mut material = self.material(id).ok_or(SceneError::Stale("material"))?.clone();
        edit(&mut material);
        let edited = self.checked_material(material, Some(id))?;
        self.revisions.asset_changed();
        self.materials.get_mut(id).map(|entry| *entry = edited).ok_or(SceneError::Stale("material"))
    }

    /// Removes a material. Nodes that used it stay, and draw nothing.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<Material, SceneError> {
        let entry = self.materials.remove(id).ok_or(SceneError::Stale("material"))?;
        self.materials_without_depth_test -= u32::from(!entry.value.depth_test);
        self.note_removal();
        Ok(entry.value)
    }

    fn checked_material(&mut self, value: Material, old: Option<MaterialId>) -> Result<Revised<Material>, SceneError> {
        value.validate()?;
        let before = old.and_then(|id| self.material(id)).map(Material::textures).unwrap_or_default();
        let is_known = |id| self.texture(id).is_some() || before.iter().flatten().any(|used| used.texture == id);
        if !value.textures().iter().flatten().all(|used| is_known(used.texture)) {
            return Err(SceneError::Stale("texture"));
        }
        let was_untested = old.and_then(|id| self.material(id)).is_some_and(|old| !old.depth_test);
        self.materials_without_depth_test += u32::from(!value.depth_test);
        self.materials_without_depth_test -= u32::from(was_untested);
        self.pixel_reach = self.pixel_reach.max(value.line_width);
        Ok(Revised { value, revision: self.revisions.tick() })
    }

    /// Adds a texture or an offscreen target. It is uploaded only once a view needs it.
    pub fn add_texture(&mut self, texture: Texture) -> Result<TextureId, SceneError> {
        texture.validate()?;
        Ok(self.textures.insert(Revised { value: texture, revision: self.revisions.tick() }))
    }

    /// The texture behind a handle.
    pub fn texture(&self, id: TextureId) -> Option<&Texture> {
        self.textures.get(id).map(|entry| &entry.value)
    }

    /// Replaces a texture's picture, or resizes a target, for all that use it. Returns the old texture.
    pub fn set_texture(&mut self, id: TextureId, texture: Texture) -> Result<Texture, SceneError> {
        texture.validate()?;
        let entry = self.textures.get_mut(id).ok_or(SceneError::Stale("texture"))?;
        entry.revision = self.revisions.asset_changed();
        let kind = std::mem::discriminant(&texture.texels);
        let old = std::mem::replace(&mut entry.value, texture);
        if std::mem::discriminant(&old.texels) != kind {
            self.note_removal();
        }
        Ok(old)
    }

    /// Removes a texture. Materials that used it draw as if they had none.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<Texture, SceneError> {
        let entry = self.textures.remove(id).ok_or(SceneError::Stale("texture"))?;
        self.note_removal();
        Ok(entry.value)
    }

    pub(super) fn note_removal(&mut self) {
        self.revisions.removals = self.revisions.asset_changed();
    }
}
