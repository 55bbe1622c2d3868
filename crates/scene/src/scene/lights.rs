//! A scene's light: the ambient and the environment, and finding the light nodes that are on.

use glam::{DVec3, Vec3};

use super::{Scene, Settled, Worlds};
use crate::{
    Color, Environment, Light, Node, NodeId, SceneError, Texels,
    color::LIGHT_RULE,
    error::{is_amount, require},
};

/// A light that is on, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedLight {
    /// Its node.
    pub node: NodeId,
    /// Its settings.
    pub light: Light,
    /// Where it is.
    pub position: DVec3,
    /// The unit vector along which it shines.
    pub direction: Vec3,
}

impl Scene {
    /// Sets the share of its base colour that a lit surface shows without any other light.
    pub fn set_ambient(&mut self, light: impl Into<Color>) -> Result<(), SceneError> {
        let light = light.into();
        require(light.is_light(), "Scene::ambient", LIGHT_RULE)?;
        self.ambient = [light.r, light.g, light.b];
        Ok(())
    }

    /// Lights the scene plainly: an ambient light of 0.2, and a sun of 2.5 without shadows, whose node is returned.
    pub fn add_default_lights(&mut self) -> NodeId {
        self.ambient = [0.2; 3];
        self.insert(Node::light(Light::sun(Color::WHITE, 2.5)).named("sun").facing([-0.4, -0.8, -0.45]))
    }

    /// The light from all around, while its texture is an image.
    pub fn environment(&self) -> Option<Environment> {
        self.environment.filter(|environment| self.has_image(environment))
    }

    /// Sets the light from all around, which views can also show as their [sky](crate::Viewport::sky).
    pub fn set_environment(&mut self, environment: Option<Environment>) -> Result<(), SceneError> {
        if let Some(environment) = &environment {
            require(self.has_image(environment), "Environment::texture", "must be an image in this scene")?;
            require(is_amount(environment.intensity), "Environment::intensity", "must be finite and not negative")?;
            require(environment.rotation.is_finite(), "Environment::rotation", "must be finite")?;
        }
        self.environment = environment;
        Ok(())
    }

    fn has_image(&self, environment: &Environment) -> bool {
        self.texture(environment.texture).is_some_and(|t| matches!(t.texels, Texels::Rgba8(_) | Texels::Float(_)))
    }
}

impl<'a> Settled<'a> {
    /// The lights that are on in these worlds: those in no world first, and each world's in the order of creation.
    pub fn lights(self, worlds: Worlds) -> impl Iterator<Item = PlacedLight> + 'a {
        let scene = self.scene();
        let ranges = self.world_numbers(worlds).map(|numbers| (numbers.start, 0, 0)..(numbers.end, 0, 0));
        ranges.into_iter().flat_map(|range| scene.worlds.lights.range(range)).filter_map(|&(_, _, slot)| {
            let position = scene.places[slot as usize].origin;
            let direction = -scene.items[slot as usize].linear.z_axis.try_normalize()?;
            let light = **scene.nodes[slot as usize].light.as_ref()?;
            let node = scene.slots.at(slot)?;
            position.as_vec3().is_finite().then_some(PlacedLight { node, light, position, direction })
        })
    }
}
