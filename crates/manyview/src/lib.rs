//! A wgpu renderer that draws one scene through many viewports.

pub use glam;
#[cfg(feature = "gltf")]
pub use manyview_gltf as gltf;
pub use manyview_render_wgpu::*;
pub use manyview_scene::*;
pub use wgpu;
