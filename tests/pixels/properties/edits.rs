//! What the scene and the renderer keep between frames is never stale.

use std::{assert_matches, collections::HashMap};

use super::*;

impl Sample {
    fn edit(&mut self) {
        let (mesh, material) = (self.rng.usize(..self.meshes.len()), self.rng.usize(..self.materials.len()));
        let (transform, mask, new_mesh, new_material) = (self.transform(), self.mask(), self.mesh(), self.material());
        let (texture, new_texture) = (*self.rng.choice(&self.textures).unwrap(), self.texture());
        let [node, other] =
            [(); 2].map(|()| self.node().filter(|node| self.scene.node(*node).unwrap().camera.is_none()));
        let Some(node) = node else { return self.add_node() };
        let (scene, drawing) = (&mut self.scene, (Some(self.meshes[mesh]), Some(self.materials[material])));
        let result = match self.rng.u32(..15) {
            0..=2 => scene.set_transform(node, transform),
            3 => scene.set_position(node, transform.position * if other.is_some() { 1.0 } else { 1000.0 }),
            4 => scene.set_parent(node, other),
            5 => scene.edit(node, |node| node.visible ^= true),
            6 => scene.edit(node, |node| node.layers = node.layers.xor(Some(mask))),
            7 => scene.edit(node, |node| node.draw_order = node.draw_order.xor(Some(1))),
            8 => scene.edit(node, |node| (node.mesh, node.material) = drawing),
            9 => scene.remove(node),
            10 => scene.set_mesh(self.meshes[mesh], new_mesh).map(drop),
            11 => scene.edit_material(self.materials[material], |material| *material = new_material),
            12 if self.rng.u32(..8) == 0 => {
                scene.remove_mesh(self.meshes.swap_remove(mesh)).unwrap();
                scene.remove_material(self.materials.swap_remove(material)).unwrap();
                self.add_mesh();
                return self.add_material();
            }
            13 => scene.set_texture(texture, new_texture).map(drop),
            _ => return self.add_node(),
        };
        // A node whose mesh was removed may refuse an edit that keeps it.
        assert_matches!(result, Ok(()) | Err(SceneError::Cycle | SceneError::Stale(_)));
    }

    /// The scene as it is now, built without any history, and these views of it.
    fn rebuilt(&self, views: &[Viewport]) -> (Scene, Vec<Viewport>) {
        let (old, mut new) = (&self.scene, Scene::new());
        old.layers().for_each(|(name, _)| _ = new.layer(name).unwrap());
        new.set_ambient(old.ambient()).unwrap();
        let meshes: HashMap<_, _> =
            self.meshes.iter().map(|&id| (id, new.add_mesh(old.mesh(id).unwrap().clone()).unwrap())).collect();
        let textures: HashMap<_, _> =
            self.textures.iter().map(|&id| (id, new.add_texture(old.texture(id).unwrap().clone()).unwrap())).collect();
        let mut copy = |mut material: Material| {
            material.base_color_texture.iter_mut().for_each(|used| used.texture = textures[&used.texture]);
            new.add_material(material).unwrap()
        };
        let materials: HashMap<_, _> =
            self.materials.iter().map(|&id| (id, copy(old.material(id).unwrap().clone()))).collect();
        let mut nodes = HashMap::new();
        for (id, mut node) in self.nodes.iter().filter_map(|&id| Some((id, old.node(id)?.clone()))) {
            let drawing = node.mesh.and_then(|mesh| Some((*meshes.get(&mesh)?, *materials.get(&node.material?)?)));
            ((node.mesh, node.material), node.parent) = (drawing.unzip(), None);
            nodes.insert(id, new.add(node).unwrap());
        }
        old.nodes().for_each(|(id, node)| new.set_parent(nodes[&id], node.parent.map(|id| nodes[&id])).unwrap());
        let mut views = views.to_vec();
        views.iter_mut().for_each(|view| view.camera = nodes[&view.camera]);
        (new, views)
    }
}

#[test]
fn after_any_edits_the_picture_is_that_of_a_scene_built_fresh() {
    let (mut headless, mut changes) = (headless(SIZE), 0);
    for seed in 300..308 {
        let mut sample = Sample::new(seed, true);
        let views = sample.views(3);
        let mut last = frame(&mut headless, &mut sample.scene, &views);
        for round in 0..25 {
            (0..sample.rng.u32(1..16)).for_each(|_| sample.edit());
            let found = frame(&mut headless, &mut sample.scene, &views);
            let (mut fresh, fresh_views) = sample.rebuilt(&views);
            let expected = frame(&mut headless, &mut fresh, &fresh_views);
            assert_eq!(differences(&found, &expected, 0), 0, "with seed {seed}, in round {round}");
            changes += u32::from(std::mem::replace(&mut last, found) != last);
        }
    }
    assert!(changes > 120, "only {changes} rounds changed the picture");
}
