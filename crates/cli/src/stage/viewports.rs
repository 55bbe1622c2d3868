//! `[[target]]` and `[[viewport]]` tables.

use manyview::{Color, Fog, TargetFormat, Texture, ViewError, Viewport};

use super::{
    effects::EFFECT,
    error::{Fault, Result},
    names::Names,
    reader::Reader,
    table::{Schema, Size, Table},
};

pub(super) const TARGET: Schema = Schema { name: "a [[target]] table", keys: &["name", "size", "format"] };

pub(super) const VIEWPORT: Schema = Schema {
    name: "a [[viewport]] table",
    keys: &[
        "id",
        "camera",
        "rect",
        "normalized",
        "clear_color",
        "clear_depth",
        "depth_range",
        "layers",
        "target",
        "samples",
        "resolution_scale",
        "effects",
        "opacity",
        "corner_radius",
        "fog",
        "sky",
        "world",
        "portal_depth",
    ],
};

pub(super) const FOG: Schema = Schema { name: "`fog`", keys: &["color", "start", "end"] };

/// The most pixels of all targets together.
const MAX_TARGET_PIXELS: u64 = 1 << 29;

impl<'a> Reader<'a> {
    pub(super) fn targets(&mut self, tables: &[Table<'a>]) -> Result<()> {
        let mut pixels = 0;
        for table in tables {
            let Size(size) = table.needed("size")?.to()?;
            pixels += u64::from(size[0]) * u64::from(size[1]);
            if pixels > MAX_TARGET_PIXELS {
                return Err(table.fault("size", format_args!("targets may hold {MAX_TARGET_PIXELS} pixels in all")));
            }
            let format =
                table.choice("format", &[("srgb8", TargetFormat::Srgb8), ("float16", TargetFormat::Float16)])?;
            let texture = self.scene.add_texture(Texture::target(size, format.unwrap_or_default()));
            self.targets.add_unique(table.needed("name")?, texture.map_err(|error| table.refusal(error))?)?;
        }
        Ok(())
    }

    /// The views of a picture of `size`, checked by every rule that needs no device.
    pub(super) fn viewports(&mut self, tables: &[Table<'a>], size: [u32; 2]) -> Result<Vec<Viewport>> {
        let mut ids = Names::new("viewport");
        let read = |table: &Table<'a>| {
            let id = table.needed("id")?;
            ids.add_unique(id, ())?;
            let id = id.to()?;
            self.viewport(table).and_then(|view| self.checked(table, view, size)).map_err(|fault| fault.of_view(id))
        };
        tables.iter().map(read).collect()
    }

    /// Checks `view`, and again as each of its effects is added, so that a refusal points at that effect.
    fn checked(&mut self, table: &Table<'a>, mut view: Viewport, size: [u32; 2]) -> Result<Viewport> {
        let target = view.render_target.and_then(|target| self.scene.texture(target));
        let lens = view.lens(&self.scene, target.map_or(size, |target| target.size), 1.0);
        view.validate(&self.scene).and(lens).map_err(|error| refusal(table, &error))?;
        for effect in table.tables("effects", EFFECT, Viewport::MAX_EFFECTS)? {
            view.post_processing.push(self.effect(&effect)?);
            view.validate(&self.scene).map_err(|error| refusal(&effect, &error))?;
        }
        Ok(view)
    }

    fn viewport(&self, table: &Table<'a>) -> Result<Viewport> {
        let camera = self.cameras.find(table.needed("camera")?, None)?;
        let mut view = Viewport::full_screen(table.needed("id")?.to::<&str>()?, camera);
        let normalized = table.or("normalized", false)?;
        if let Some(rect) = table.get::<[f32; 4]>("rect")? {
            view.set_rect(rect);
            view.normalized = normalized;
        }
        view.clear_color = table.get("clear_color")?;
        if let Some(depth) = table.value("clear_depth") {
            view.clear_depth = match depth.as_str() {
                Some(_) => depth.choice(&[("keep", None)])?,
                None => Some(depth.to()?),
            };
        }
        [view.min_depth, view.max_depth] = table.or("depth_range", [view.min_depth, view.max_depth])?;
        view.layer_mask = self.mask(table, "layers")?;
        view.render_target = table.value("target").map(|name| self.targets.find(name, None)).transpose()?;
        view.world = table.value("world").map(|name| self.nodes.find(name, None)).transpose()?;
        if view.world.and_then(|root| self.scene.node(root)).is_some_and(|root| !root.is_world) {
            return Err(table.fault("world", "`world` must name a node that has `world = true`"));
        }
        table.set("samples", &mut view.samples)?;
        table.set("resolution_scale", &mut view.resolution_scale)?;
        table.set("opacity", &mut view.opacity)?;
        table.set("corner_radius", &mut view.corner_radius)?;
        table.set("portal_depth", &mut view.portal_depth)?;
        table.set("sky", &mut view.sky)?;
        if view.sky && self.scene.environment().is_none() {
            return Err(table.fault("sky", "a sky needs a [[light]] with `kind = \"environment\"`"));
        }
        if let Some(fog) = table.value("fog") {
            let fog = fog.table(FOG)?;
            let color: Color = fog.needed("color")?.to()?;
            view.fog = Some(Fog::new(color, fog.or("start", 0.0)?, fog.needed("end")?.to()?));
        }
        Ok(view)
    }
}

/// The library's refusal of what `table` describes, in terms of the table's keys.
pub(super) fn refusal(table: &Table<'_>, ViewError { field, rule, .. }: &ViewError) -> Fault {
    let whole = |key| table.fault(key, format_args!("`{key}` {rule}"));
    let part = |key| table.fault(key, format_args!("in `{key}`, `{field}` {rule}"));
    match *field {
        "x" | "y" | "width" | "height" => part("rect"),
        "min_depth" | "max_depth" => part("depth_range"),
        "post_processing" => whole("effects"),
        "render_target" => whole("target"),
        "layer_mask" => whole("layers"),
        key => whole(key),
    }
}
