//! The items of a viewport's `effects`.

use manyview::{Color, Effect, Grade, ToneCurve};

use super::{
    error::Result,
    reader::Reader,
    table::{Schema, Table},
};

pub(super) const EFFECT: Schema = Schema {
    name: "an effect",
    keys: &[
        "kind",
        "curve",
        "exposure",
        "saturation",
        "contrast",
        "tint",
        "threshold",
        "intensity",
        "radius",
        "strength",
        "layers",
        "color",
        "width",
        "file",
        "params",
    ],
};

type ReadKind = for<'a> fn(&mut Reader<'a>, &Table<'a>) -> Result<Effect>;

const KINDS: &[(&str, ReadKind)] = &[
    ("tone_map", |_, table| {
        let curve = table.choice("curve", &[("neutral", ToneCurve::Neutral), ("agx", ToneCurve::AgX)])?;
        Ok(Effect::ToneMap { curve: curve.unwrap_or_default(), exposure: table.or("exposure", 1.0)? })
    }),
    ("grade", |_, table| {
        let Grade { saturation, contrast, tint, .. } = Grade::default();
        Ok(Effect::grade(table.or("saturation", saturation)?, table.or("contrast", contrast)?, table.or("tint", tint)?))
    }),
    ("bloom", |_, table| {
        Ok(Effect::Bloom { threshold: table.or("threshold", 1.0)?, intensity: table.or("intensity", 0.5)? })
    }),
    ("blur", |_, table| Ok(Effect::Blur { radius: table.or("radius", 4.0)? })),
    ("vignette", |_, table| Ok(Effect::Vignette { strength: table.or("strength", 0.5)? })),
    ("fxaa", |_, _| Ok(Effect::Fxaa)),
    ("outline", |reader, table| {
        let layers = reader.known_layers(table.needed("layers")?)?;
        Ok(Effect::Outline { layers, color: table.or("color", Color::WHITE)?, width: table.or("width", 2.0)? })
    }),
    ("wgsl", |reader, table| {
        let mut params = [[0.0; 4]; 4];
        let given = table.params(params.len())?;
        params[..given.len()].copy_from_slice(&given);
        Ok(Effect::Custom { wgsl: reader.files.wgsl(table.needed("file")?)?, params })
    }),
];

impl<'a> Reader<'a> {
    pub(super) fn effect(&mut self, table: &Table<'a>) -> Result<Effect> {
        let effect = table.needed("kind")?.choice(KINDS)?(self, table)?;
        self.warn(table.idle_keys("on this kind of effect"));
        Ok(effect)
    }
}

impl Table<'_> {
    /// A shader's parameters, of which there may be `most`.
    pub(super) fn params(&self, most: usize) -> Result<Vec<[f32; 4]>> {
        let Some(list) = self.value("params") else { return Ok(Vec::new()) };
        if list.items()?.len() > most {
            return Err(list.expected(format_args!("at most {most} lists of 4 numbers")));
        }
        list.items()?.map(|item| item.to()).collect()
    }
}
