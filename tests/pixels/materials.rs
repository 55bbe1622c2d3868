//! Materials, textures and the kinds of geometry, against formulas.

mod custom;
mod deformed;
mod per_view;
mod surfaces;
mod textures;

use manyview::*;

use crate::{lights::reference::*, support::*};

const WHOLE: [f32; 4] = [0.0, 0.0, SIDE as f32, SIDE as f32];
const EMPTY: [u8; 4] = [0; 4];

/// Red and green above blue and white.
const QUARTERS: [[u8; 4]; 4] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];

fn add_image(scene: &mut Scene, size: [u32; 2], texels: &[[u8; 4]]) -> TextureRef {
    scene.add_texture(Texture::rgba8(size, texels.as_flattened())).unwrap().into()
}

fn unfiltered(mut texture: TextureRef) -> TextureRef {
    (texture.sampler.magnify, texture.sampler.minify) = (Filter::Nearest, Filter::Nearest);
    texture
}

fn showing(texture: impl Into<TextureRef>) -> Material {
    Material::unlit(Color::WHITE).textured(texture)
}

/// The picture of a quad that fills it, and is then removed.
fn swatch(scene: &mut Scene, camera: NodeId, material: Material) -> Image {
    let quad = add_quad(scene, WHOLE, -1.0, material);
    let image = picture(scene, camera);
    scene.remove(quad).unwrap();
    image
}

/// Checks that the picture shows rectangles of these colours, each by its corner and size, and nothing else.
#[track_caller]
fn assert_rectangles(image: &Image, rectangles: &[([u32; 4], Color)]) {
    assert_pixels(image, |column, row| {
        let holds =
            |&[x, y, width, height]: &[u32; 4]| (x..x + width).contains(&column) && (y..y + height).contains(&row);
        rectangles.iter().find(|(rectangle, _)| holds(rectangle)).map_or(EMPTY, |&(_, color)| bytes(color))
    });
}
