//! The renderer within a host's own device, encoders and attachments.

mod calls;
mod depth;
mod formats;
mod picking;

use manyview::{
    glam::Vec3,
    wgpu::{TextureFormat, TextureUsages, TextureView},
    *,
};

use crate::support::*;

const SRGB: TextureFormat = TextureFormat::Rgba8UnormSrgb;

fn renderer() -> Renderer {
    Renderer::new(&gpu().device, &gpu().queue)
}

/// A colour attachment that can be read.
fn canvas(size: [u32; 2], format: TextureFormat) -> TextureView {
    attachment(size, format, TextureUsages::COPY_SRC)
}

fn target(view: &TextureView) -> Target<'_> {
    Target::new(view, view.texture().format())
}

/// Draws the whole of a flat scene's target in `color`, at a depth from 0 to 1.
fn add_sheet(scene: &mut Scene, depth: f32, color: Color) -> NodeId {
    let node = shape(scene, Mesh::quad(), Material::unlit(color));
    scene.add(node.at([0.0, 0.0, 1000.0 - 2000.0 * depth]).scaled(Vec3::splat(200.0))).unwrap()
}
