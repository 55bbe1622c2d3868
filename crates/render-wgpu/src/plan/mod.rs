//! What to draw, as plain data. Nothing here touches wgpu, so all of it runs without a device.

pub(crate) mod area;
pub(crate) mod cascades;
pub(crate) mod coverage;
pub(crate) mod features;
pub(crate) mod light_table;
pub(crate) mod list;
pub(crate) mod order;
pub(crate) mod portals;
pub(crate) mod shadow_maps;
pub(crate) mod shots;
pub(crate) mod stacks;
mod sun_fit;
pub(crate) mod uniforms;
pub(crate) mod views;
