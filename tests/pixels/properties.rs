//! What holds for any scene and any views, tried on seeded random ones.

mod edits;
mod law;
mod reference;

use fastrand::Rng;
use manyview::{
    glam::{Quat, Vec3},
    *,
};

use crate::support::*;

const SIZE: [u32; 2] = [64, 48];

/// A random scene, and what it is made of.
struct Sample {
    rng: Rng,
    scene: Scene,
    layers: [Layers; 3],
    meshes: Vec<MeshId>,
    materials: Vec<MaterialId>,
    /// From the oldest to the youngest, removed ones too.
    nodes: Vec<NodeId>,
    textures: Vec<TextureId>,
    /// Whether it has more than plain unlit triangles: lights, shadows, textures, lines and billboards.
    is_rich: bool,
}

impl Sample {
    fn new(seed: u64, is_rich: bool) -> Self {
        let mut scene = Scene::new();
        let layers = ["default", "second", "third"].map(|name| scene.layer(name).unwrap());
        let (meshes, materials, nodes, textures) = Default::default();
        let mut sample = Self { rng: Rng::with_seed(seed), scene, layers, meshes, materials, nodes, textures, is_rich };
        for _ in 0..3 {
            let texture = sample.texture();
            sample.textures.push(sample.scene.add_texture(texture).unwrap());
        }
        (0..6).for_each(|_| sample.add_mesh());
        (0..16).for_each(|_| sample.add_material());
        (0..120).for_each(|_| sample.add_node());
        let mut shadows = Shadows::default();
        shadows.map_size = Some(64);
        let lights = [Light::sun(Color::WHITE, 1.0), Light::spot(RED, 60.0, 30.0, 0.5, 0.9)];
        for light in lights.into_iter().filter(|_| is_rich) {
            let light = Node::light(light.with_shadows(shadows)).at(sample.vector(4.0, 8.0)).looking_at(Vec3::ZERO);
            sample.nodes.push(sample.scene.add(light).unwrap());
        }
        sample.scene.set_ambient(Color::WHITE.scaled(0.3)).unwrap();
        sample
    }

    fn one_in(&mut self, cases: u32) -> bool {
        self.rng.u32(..cases) == 0
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.rng.f32() * (high - low)
    }

    fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::from([(); 3].map(|()| self.between(low, high)))
    }

    fn color(&mut self) -> Color {
        Color::rgb(self.rng.f32(), self.rng.f32(), self.rng.f32())
    }

    fn mask(&mut self) -> Layers {
        let [first, second] = [(); 2].map(|()| self.layers[self.rng.usize(..3)]);
        first | second
    }

    /// Its bounds are centred on its origin.
    fn mesh(&mut self) -> Mesh {
        let (mut mesh, scale) = ([Mesh::cube, Mesh::quad][self.rng.usize(..2)](), self.vector(0.5, 2.0));
        mesh.positions.iter_mut().for_each(|position| *position *= scale);
        if self.is_rich && self.one_in(8) { Mesh::lines(mesh.positions) } else { mesh }
    }

    fn texture(&mut self) -> Texture {
        let side = self.rng.u32(2..=3);
        Texture::rgba8([side; 2], (0..4 * side * side).map(|_| self.rng.u8(..)).collect::<Vec<_>>())
    }

    fn material(&mut self) -> Material {
        let alpha = if self.one_in(4) { self.between(0.2, 0.9) } else { 1.0 };
        let mut material = Material::unlit(self.color().with_alpha(alpha));
        material.unlit = !self.is_rich;
        // Each mix of these would be one more pipeline to compile.
        match self.rng.u32(..10) {
            0 | 1 => material.double_sided = true,
            2 => material.depth_test = false,
            3..=5 if self.is_rich => material = material.textured(*self.rng.choice(&self.textures).unwrap()),
            _ => material.line_width = self.between(1.0, 6.0),
        }
        material
    }

    fn transform(&mut self) -> Transform {
        let mut transform = Transform::at(self.vector(-6.0, 6.0));
        transform.rotation = Quat::from_scaled_axis(self.vector(-3.0, 3.0));
        transform.scale = self.vector(0.6, 1.5) * if self.one_in(4) { -1.0 } else { 1.0 };
        transform
    }

    /// A node that has not been removed.
    fn node(&mut self) -> Option<NodeId> {
        self.rng.choice(self.nodes.iter().copied()).filter(|&node| self.scene.node(node).is_some())
    }

    fn add_mesh(&mut self) {
        let mesh = self.mesh();
        self.meshes.push(self.scene.add_mesh(mesh).unwrap());
    }

    fn add_material(&mut self) {
        let material = self.material();
        self.materials.push(self.scene.add_material(material).unwrap());
    }

    fn add_node(&mut self) {
        let (mesh, material) = (self.rng.choice(&self.meshes).unwrap(), self.rng.choice(&self.materials).unwrap());
        let mut node = Node::mesh(*mesh, *material).placed(self.transform());
        node.parent = self.node().filter(|_| self.one_in(3));
        node.layers = self.one_in(2).then(|| self.mask());
        node.draw_order = self.one_in(8).then(|| self.rng.i16(-2..=2));
        node.billboard =
            self.rng.choice([Billboard::Facing, Billboard::Upright]).filter(|_| self.is_rich && self.one_in(8));
        node.visible = !self.one_in(20);
        self.nodes.push(self.scene.add(node).unwrap());
    }

    /// Views that overlap each other and the target's edges, each with its own camera.
    fn views(&mut self, count: usize) -> Vec<Viewport> {
        let view = |id: usize| {
            let camera = match self.one_in(3) {
                true => Camera::orthographic(self.between(4.0, 20.0)),
                false => Camera::perspective(self.between(0.4, 1.6)),
            };
            let camera = Node::camera(camera.clipping(self.between(0.2, 2.0), self.between(10.0, 40.0)));
            let camera = camera.at(self.vector(-10.0, 10.0)).looking_at(self.vector(-3.0, 3.0));
            let mirror = if self.one_in(4) { -1.0 } else { 1.0 };
            let camera = self.scene.add(camera.scaled([mirror, 1.0, 1.0])).unwrap();
            self.nodes.push(camera);

            let rect =
                [(-12.0, 40.0), (-12.0, 30.0), (16.0, 60.0), (16.0, 50.0)].map(|(low, high)| self.between(low, high));
            let mut view = Viewport::new(id, camera, rect);
            let alpha = if self.one_in(4) { self.rng.f32() } else { 1.0 };
            view.clear_color = (!self.one_in(3)).then(|| self.color().with_alpha(alpha));
            view.layer_mask = self.one_in(2).then(|| self.mask());
            if self.one_in(4) { view.depth_range(self.between(0.0, 0.4), self.between(0.6, 1.0)) } else { view }
        };
        (0..count).map(view).collect()
    }
}

/// The number of pixels in which two pictures differ by more than `tolerance`.
fn differences(first: &Image, second: &Image, tolerance: u8) -> usize {
    first.pixels.iter().zip(&second.pixels).filter(|(a, b)| !is_near(**a, **b, tolerance)).count()
}
