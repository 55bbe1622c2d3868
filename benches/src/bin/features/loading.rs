//! Loading a model whose weight is in its images, on one core and on all.

use anyhow::Result;
use manyview::gltf::{Model, Options};
use serde_json::{Value, json};

use crate::{
    table::{Table, short},
    timing::median_ms,
};

const IMAGE_SIDE: u32 = 1024;

pub(crate) fn images() -> Result<()> {
    let table = Table::new(
        "Loading a model",
        "A `.glb` file in memory, with PNG images of 1024 x 1024 pixels.",
        ["images", "one thread ms", "threads", "all threads ms", "speed-up"],
    );
    let (image, one_thread) = (noisy_png()?, rayon::ThreadPoolBuilder::new().num_threads(1).build()?);
    for count in [2, 16] {
        let file = model(&image, count);
        let load = || Ok(Model::from_bytes("generated.glb", &file, &Options::default()).map(drop)?);
        let (one_ms, all_ms) = (one_thread.install(|| median_ms(load))?, median_ms(load)?);
        table.row([&count, &short(one_ms), &rayon::current_num_threads(), &short(all_ms), &short(one_ms / all_ms)]);
    }
    Ok(())
}

/// A picture that compresses about as well as a photograph.
fn noisy_png() -> Result<Vec<u8>> {
    let (mut random, mut file) = (fastrand::Rng::with_seed(1), Vec::new());
    let bytes: Vec<_> = (0..3 * IMAGE_SIDE * IMAGE_SIDE).map(|_| random.u8(120..136)).collect();
    let mut encoder = png::Encoder::new(&mut file, IMAGE_SIDE, IMAGE_SIDE);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&bytes)?;
    Ok(file)
}

/// A `.glb` file with `count` triangles, each with its own material and its own copy of `image`.
fn model(image: &[u8], count: usize) -> Vec<u8> {
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes);
    let corners = corners.as_flattened();
    let binary = [corners, &image.repeat(count)].concat();
    let list = |entry: &dyn Fn(usize) -> Value| (0..count).map(entry).collect::<Vec<_>>();
    let mut views =
        list(&|at| json!({ "buffer": 0, "byteOffset": corners.len() + at * image.len(), "byteLength": image.len() }));
    views.push(json!({ "buffer": 0, "byteLength": corners.len() }));
    let primitives = list(&|at| json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": at }));
    let document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": binary.len() }],
        "bufferViews": views,
        "accessors": [
            { "bufferView": count, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": count, "componentType": 5126, "count": 3, "type": "VEC2" },
        ],
        "images": list(&|at| json!({ "bufferView": at, "mimeType": "image/png" })),
        "textures": list(&|at| json!({ "source": at })),
        "materials": list(&|at| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": at } } })),
        "meshes": [{ "primitives": primitives }],
        "nodes": [{ "mesh": 0 }],
        "scenes": [{ "nodes": [0] }],
    });
    let chunks = [chunk(b"JSON", document.to_string().into_bytes(), b' '), chunk(b"BIN\0", binary, 0)].concat();
    [b"glTF", &2_u32.to_le_bytes(), &(12 + chunks.len() as u32).to_le_bytes(), &chunks[..]].concat()
}

fn chunk(kind: &[u8; 4], mut bytes: Vec<u8>, padding: u8) -> Vec<u8> {
    bytes.resize(bytes.len().next_multiple_of(4), padding);
    [&(bytes.len() as u32).to_le_bytes(), kind, &bytes[..]].concat()
}
