//! The stage for a model that comes alone: four framed views, under light that shows any material from any side.

use std::{
    f32::consts::{PI, TAU},
    path::Path,
};

use manyview::{
    Bounds, Camera, Color, Light, LightKind, Node, Orbit, Scene, SceneError, Texture, Viewport,
    derived::{PlacedLight, Worlds},
    glam::Vec3,
};

use super::{Stage, StageError, files::load_model};

/// Each view's id, its bottom-left corner, and the direction that it looks from.
const VIEWS: [(&str, [f32; 2], Vec3); 4] = [
    ("front", [0.0, 0.5], Vec3::Z),
    ("side", [0.5, 0.5], Vec3::X),
    ("top", [0.0, 0.0], Vec3::Y),
    ("perspective", [0.5, 0.0], Vec3::new(0.6, 0.5, 0.9)),
];

/// The most lux that a model's own lights may add.
const OWN_LIGHT_LUX: f32 = 1.0;

impl Stage {
    /// Front, side, top and perspective views of a `.glb` or `.gltf` file, in a picture of `size`. Its id is 1.
    pub fn of_model(path: impl AsRef<Path>, size: [u32; 2]) -> Result<Self, StageError> {
        let (path, mut stage) = (path.as_ref(), Self::new(Scene::new(), size));
        stage.files.push(path.into());
        stage.present(path).map_err(|cause| StageError::whole(path, cause))?;
        Ok(stage)
    }

    fn present(&mut self, path: &Path) -> anyhow::Result<()> {
        let scene = &mut self.scene;
        let placed = load_model(path, &mut self.files)?.add_to(scene)?.place(scene, Node::group().with_id(1))?;
        let bounds = scene.bounds(placed.root).unwrap_or_else(|| {
            self.warnings.push(format!("{path:?} has nothing to draw"));
            Bounds { min: Vec3::ZERO, max: Vec3::ZERO }
        });
        dim_own_lights(scene, bounds)?;
        let surroundings = scene.add_texture(surroundings())?;
        scene.set_environment(Some(surroundings.into()))?;
        scene.add(Node::light(Light::sun(Color::WHITE, 1.0)).facing([-0.25, -0.7, -0.65]))?;

        for (id, [x, y], from) in VIEWS {
            let is_axis = from.max_element() == 1.0;
            let camera = if is_axis { Camera::orthographic(1.0) } else { Camera::perspective(35f32.to_radians()) };
            let node = scene.add(Node::group())?;
            let view = Viewport::normalized(id, node, [x, y, 0.5, 0.5]).msaa(4);
            let mut orbit = Orbit::new(camera, from, Vec3::ZERO);
            orbit.frame(bounds, view.pixel_rect(self.size).size());
            orbit.apply(scene, node)?;
            self.orbits.insert(node, orbit);
            self.views.push(view);
        }
        Ok(())
    }
}

/// Dims the scene's lights alike until they only tint the model. Exporters write tens of thousands of candela, which
/// are meant for a viewer that adapts its exposure.
fn dim_own_lights(scene: &mut Scene, bounds: Bounds) -> Result<(), SceneError> {
    let lights: Vec<_> = scene.settle().lights(Worlds::All).collect();
    let lux = |&PlacedLight { light, position, .. }: &PlacedLight| {
        let position = position.as_vec3();
        let gap = position.distance(position.clamp(bounds.min, bounds.max)).max(bounds.size().length() / 4.0);
        light.intensity / if light.kind == LightKind::Sun { 1.0 } else { gap * gap }
    };
    let factor = (OWN_LIGHT_LUX / lights.iter().map(lux).sum::<f32>()).min(1.0);
    let dim = |node: &mut Node| node.light.iter_mut().for_each(|light| light.intensity *= factor);
    lights.iter().try_for_each(|placed| scene.edit(placed.node, dim))
}

/// A grey room with a horizon and three soft lamps for polished surfaces to reflect. It is brighter above and towards
/// the front left, so that neighbouring sides of a box differ.
fn surroundings() -> Texture {
    const SIZE: [u32; 2] = [128, 64];
    let lamps = [[0.1, 0.55, 0.85], [-0.9, 0.4, 0.2], [0.3, 0.5, -0.85]].map(|towards| Vec3::from(towards).normalize());
    let texels = (0..SIZE[0] * SIZE[1]).flat_map(|index| {
        let around = (((index % SIZE[0]) as f32 + 0.5) / SIZE[0] as f32 - 0.5) * TAU;
        let (level, up) = (((index / SIZE[0]) as f32 + 0.5) / SIZE[1] as f32 * PI).sin_cos();
        let direction = Vec3::new(level * around.sin(), up, -level * around.cos());
        let glow: f32 = lamps.iter().map(|lamp| (25.0 * (lamp.dot(direction) - 1.0)).exp()).sum();
        let light = 0.42 + direction.dot(Vec3::new(-0.1, 0.1, 0.1)) + 0.09 * (16.0 * up).tanh() + 1.5 * glow;
        [light, light, light, 1.0]
    });
    Texture::float(SIZE, Vec::from_iter(texels))
}
