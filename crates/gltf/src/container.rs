//! From the bytes of a `.gltf` or `.glb` file to its JSON and its binary chunk.

use serde::de::DeserializeOwned;

use crate::{
    error::{Result, Within, require},
    json,
    options::Budget,
};

const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// At least what any object in the JSON takes once it is parsed.
const OBJECT_BYTES: u64 = 512;

/// Parses a file, unless it needs a version or an extension that is not supported.
pub(crate) fn open<'a>(bytes: &'a [u8], budget: &mut Budget) -> Result<(json::Root, Option<&'a [u8]>)> {
    let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    // Some exporters pad the JSON chunk with zeros, not spaces.
    let text = str::from_utf8(text).map_err(|error| format!("is neither a GLB file nor UTF-8 text: {error}"))?;
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    budget.take(text.matches('{').count() as u64 * OBJECT_BYTES)?;

    let json::Header { asset, extensions_required } = parse(text)?;
    let unsupported = |version| format!("glTF {version:?} is not supported, only 2.0");
    require(asset.version.split('.').next() == Some("2"), unsupported(&asset.version)).within("asset.version")?;
    if let Some(version) = &asset.min_version {
        require(version == "2.0", unsupported(version)).within("asset.minVersion")?;
    }
    let missing = Vec::from_iter(extensions_required.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())));
    require(missing.is_empty(), format_args!("{missing:?} is not supported")).within("extensionsRequired")?;
    Ok((parse(text)?, binary))
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut json).or_else(|error| {
        let is_placed = error.inner().is_data() && error.path().iter().len() > 0;
        let part = if is_placed { error.path().to_string() } else { "JSON".into() };
        Err(error.into_inner()).within(part)
    })?;
    json.end().within("JSON")?;
    Ok(value)
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    const CUT: &str = "the GLB file is truncated";
    let number = |bytes: &[u8], at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(CUT);
        word.map(|word| u32::from_le_bytes(*word) as usize)
    };
    let (version, length) = (number(bytes, 4)?, number(bytes, 8)?);
    require(version == 2, format_args!("GLB version {version} is not supported, only 2"))?;
    let mut rest = bytes.get(12..length).ok_or_else(|| format!("{CUT}: it has {} of {length} bytes", bytes.len()))?;
    let mut chunk = |kind: &[u8; 4]| -> Result<_> {
        if rest.get(4..8) != Some(kind) {
            return Ok(None);
        }
        let (data, after) = rest[8..].split_at_checked(number(rest, 0)?).ok_or(CUT)?;
        rest = after;
        Ok(Some(data))
    };
    Ok((chunk(b"JSON")?.ok_or("the GLB file does not start with a JSON chunk")?, chunk(b"BIN\0")?))
}
