//! `[[light]]` tables.

use manyview::{Color, Environment, Light, Node, NodeId, Shadows, glam::Vec3};

use super::{
    error::Result,
    nodes::transform,
    reader::Reader,
    table::{Reach, Schema, Table},
};

pub(super) const LIGHT: Schema = Schema {
    name: "a [[light]] table",
    keys: &[
        "kind",
        "color",
        "intensity",
        "parent",
        "position",
        "direction",
        "look_at",
        "range",
        "inner_angle",
        "outer_angle",
        "shadows",
        "shadow_layers",
        "shadow_map_size",
        "cascade_distance",
        "image",
        "turn",
    ],
};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Sun,
    Ambient,
    Point,
    Spot,
    Environment,
}

const KINDS: &[(&str, Kind)] = &[
    ("sun", Kind::Sun),
    ("ambient", Kind::Ambient),
    ("point", Kind::Point),
    ("spot", Kind::Spot),
    ("environment", Kind::Environment),
];

impl<'a> Reader<'a> {
    /// Adds a light, and returns its node unless it shines from all around.
    pub(super) fn light(&mut self, table: &Table<'a>) -> Result<Option<NodeId>> {
        let kind = table.choice("kind", KINDS)?.unwrap_or(Kind::Sun);
        let intensity: f32 = table.or("intensity", 1.0)?;
        if intensity < 0.0 {
            return Err(table.fault("intensity", "`intensity` must not be negative"));
        }
        let color = || table.or("color", Color::WHITE);
        let mut light = match kind {
            Kind::Ambient => return self.ambient(table, color()?.scaled(intensity)).map(|()| None),
            Kind::Environment => return self.environment(table, intensity).map(|()| None),
            Kind::Sun => Light::sun(color()?, intensity),
            Kind::Point => Light::point(color()?, intensity, range(table)?),
            Kind::Spot => {
                let [inner, outer] = cone(table)?;
                Light::spot(color()?, intensity, range(table)?, inner, outer)
            }
        };
        if table.or("shadows", false)? {
            let mut shadows = Shadows::default();
            shadows.casters = self.mask(table, "shadow_layers")?.unwrap_or(shadows.casters);
            shadows.map_size = table.get("shadow_map_size")?;
            if kind == Kind::Sun {
                shadows.cascade_distance = table.get("cascade_distance")?;
            }
            light.shadows = Some(shadows);
        }
        self.scene.add(Node::light(light).placed(transform(table)?)).map(Some).map_err(|error| table.refusal(error))
    }

    fn ambient(&mut self, table: &Table<'a>, light: Color) -> Result<()> {
        refuse_shadows(table)?;
        let sum =
            [light, self.scene.ambient()].into_iter().map(|Color { r, g, b, .. }| Vec3::new(r, g, b)).sum::<Vec3>();
        // By itself first, so that an earlier light cannot make up for a negative one.
        let added = self.scene.set_ambient(light).and_then(|()| self.scene.set_ambient(sum.to_array()));
        added.map_err(|error| table.refusal(error))
    }

    fn environment(&mut self, table: &Table<'a>, intensity: f32) -> Result<()> {
        refuse_shadows(table)?;
        if self.scene.environment().is_some() {
            return Err(table.fault("kind", "a stage can have only one environment"));
        }
        let mut environment = Environment::from(self.files.image(&mut self.scene, table.needed("image")?)?.texture);
        environment.intensity = intensity;
        environment.rotation = table.or("turn", 0f32)?.to_radians();
        self.scene.set_environment(Some(environment)).map_err(|error| table.refusal(error))
    }
}

fn refuse_shadows(table: &Table<'_>) -> Result<()> {
    match table.or("shadows", false)? {
        true => Err(table.fault("shadows", "only a sun, a point light or a spot light casts shadows")),
        false => Ok(()),
    }
}

fn range(table: &Table<'_>) -> Result<f32> {
    let Reach(range) = table.or("range", Reach(f32::INFINITY))?;
    if range > 0.0 { Ok(range) } else { Err(table.fault("range", "`range` must be above 0")) }
}

/// A spot light's inner and outer angles in radians; the defaults are glTF's.
fn cone(table: &Table<'_>) -> Result<[f32; 2]> {
    let (inner, outer): (f32, f32) = (table.or("inner_angle", 0.0)?, table.or("outer_angle", 45.0)?);
    if !(0.0 < outer && outer <= 90.0) {
        return Err(table.fault("outer_angle", "`outer_angle` must lie in (0, 90] degrees"));
    }
    if !(0.0..=outer).contains(&inner) {
        return Err(table.fault("inner_angle", format_args!("`inner_angle` must lie from 0 to `outer_angle`, {outer}")));
    }
    Ok([inner, outer].map(f32::to_radians))
}
