//! `[[camera]]` tables.

use manyview::{Camera, Intrinsics, Node, NodeId, Orbit, Projection, ScreenOrigin, ScreenUnits, Viewport};

use super::{
    error::Result,
    nodes::transform,
    reader::Reader,
    table::{Reach, Schema, Size, Table},
};

pub(super) const CAMERA: Schema = Schema {
    name: "a [[camera]] table",
    keys: &[
        "name",
        "kind",
        "fov_y",
        "height",
        "origin",
        "units",
        "intrinsics",
        "near",
        "far",
        "parent",
        "position",
        "look_at",
        "up",
        "rotation",
        "scale",
        "layers",
    ],
};

pub(super) const INTRINSICS: Schema = Schema { name: "`intrinsics`", keys: &["fx", "fy", "cx", "cy", "size"] };

type ReadKind = fn(&Table<'_>) -> Result<Camera>;

const KINDS: &[(&str, ReadKind)] =
    &[("perspective", perspective), ("orthographic", orthographic), ("screen", screen), ("calibrated", calibrated)];

impl<'a> Reader<'a> {
    pub(super) fn camera(&mut self, table: &Table<'a>) -> Result<NodeId> {
        let mut camera = table.choice("kind", KINDS)?.unwrap_or(perspective)(table)?;
        if let Projection::Perspective { near, far, .. }
        | Projection::Orthographic { near, far, .. }
        | Projection::Screen { near, far, .. }
        | Projection::Calibrated { near, far, .. } = &mut camera.projection
        {
            table.set("near", near)?;
            *far = table.or("far", Reach(*far))?.0;
        }
        camera.layers = self.mask(table, "layers")?.unwrap_or(camera.layers);

        let (name, placed) = (table.needed("name")?, transform(table)?);
        let node = Node::camera(camera).named(name.to::<&str>()?).placed(placed);
        let id = self.scene.add(node).map_err(|error| table.refusal(error))?;
        self.cameras.add_unique(name, id)?;
        self.nodes.add(name, id)?;
        // Without `look_at`, it turns about a point that is as far away as its parent's origin.
        let focus = table.get("look_at")?.map(|target| placed.position.distance(target));
        let mut orbit = Orbit::from_pose(camera, placed, focus.unwrap_or(placed.position.length().max(1.0)));
        table.set("up", &mut orbit.up)?;
        self.orbits.insert(id, orbit);

        // It has no parent yet, so what is wrong with its lens is wrong in this table.
        if let Err(error) = Viewport::full_screen("", id).lens(&self.scene, [1, 1], 1.0) {
            let keys = ["fov_y", "height", "near", "far", "scale"].into_iter();
            let key = keys.filter(|key| error.rule.contains(key)).find(|key| table.value(key).is_some());
            return Err(table.fault(key.unwrap_or("intrinsics"), format_args!("this camera {}", error.rule)));
        }
        Ok(id)
    }
}

fn perspective(table: &Table<'_>) -> Result<Camera> {
    Ok(table.get("fov_y")?.map_or_else(Camera::default, |degrees: f32| Camera::perspective(degrees.to_radians())))
}

fn orthographic(table: &Table<'_>) -> Result<Camera> {
    let why = "an orthographic camera has the view's full height in world units, in place of `fov_y`";
    table.needed("height").map_err(|fault| fault.help(why))?.to().map(Camera::orthographic)
}

fn screen(table: &Table<'_>) -> Result<Camera> {
    use {ScreenOrigin::*, ScreenUnits::*};
    let origin = table.choice("origin", &[("bottom_left", BottomLeft), ("top_left", TopLeft), ("center", Center)])?;
    let units = table.choice("units", &[("physical", Physical), ("logical", Logical)])?;
    Ok(Camera::screen(origin.unwrap_or_default(), units.unwrap_or_default()))
}

fn calibrated(table: &Table<'_>) -> Result<Camera> {
    let given = table.needed("intrinsics")?.table(INTRINSICS)?;
    let [fx, fy, cx, cy] = ["fx", "fy", "cx", "cy"].map(|key| given.needed(key)?.to());
    let Size(size) = given.needed("size")?.to()?;
    Ok(Camera::calibrated(Intrinsics { fx: fx?, fy: fy?, cx: cx?, cy: cy?, size }))
}
