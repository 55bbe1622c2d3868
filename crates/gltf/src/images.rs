//! From PNG, JPEG and Radiance HDR files to textures.

use std::{io::Cursor, path::Path};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use manyview_scene::Texture;

use crate::{
    Error, Options,
    error::{Result, require},
    files,
    options::Budget,
};

/// Loads a PNG or JPEG file as an 8-bit texture, or a Radiance HDR file as one of floats, within the limits of
/// `options`. The contents tell the format.
pub fn load_texture(path: impl AsRef<Path>, options: &Options) -> Result<Texture, Error> {
    let (path, mut budget) = (path.as_ref(), Budget::new(options));
    let texture =
        files::read(path, &mut budget).and_then(|bytes| measure(&bytes, &mut budget).and_then(|()| decode(&bytes)));
    texture.map_err(|fault| fault.in_file(path))
}

/// What a decoder may take beside the picture, as for a PNG's compressed text and colour profile.
const METADATA_BYTES: u64 = 64 << 20;

fn open(bytes: &[u8]) -> Result<(ImageFormat, impl ImageDecoder)> {
    let is_known = |format: &_| matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Hdr);
    let format = image::guess_format(bytes).ok().filter(is_known).ok_or("is no PNG, JPEG or Radiance HDR image")?;
    let (mut reader, mut limits) = (ImageReader::with_format(Cursor::new(bytes), format), Limits::no_limits());
    limits.max_alloc = Some(METADATA_BYTES);
    reader.limits(limits);
    Ok((format, reader.into_decoder()?))
}

/// Holds an image's header against the limits.
pub(crate) fn measure(bytes: &[u8], budget: &mut Budget) -> Result<()> {
    let (format, decoder) = open(bytes)?;
    let (width, height) = decoder.dimensions();
    let (pixels, most, side) =
        (u64::from(width) * u64::from(height), budget.options.max_image_pixels, Texture::MAX_SIZE);
    let size = format!("is {width} x {height} pixels");
    require(pixels > 0 && width.max(height) <= side, format_args!("{size}, but sides run from 1 to {side}"))?;
    require(pixels <= most, format_args!("{size}, past the limit of {most} (`max_image_pixels`)"))?;
    // Deflate packs at most 1032 bytes into one, each of up to 8 pixels. A JPEG spends a bit or more on 64 pixels.
    let (pixels_per_byte, length) = (if format == ImageFormat::Png { 8256 } else { 1024 }, bytes.len() as u64);
    require(pixels / pixels_per_byte <= length, format_args!("{size}, which its {length} bytes cannot hold"))?;
    require(format != ImageFormat::Jpeg || jpeg_has_end(bytes), "the JPEG image is truncated")?;
    budget.take(length + pixels * if format == ImageFormat::Hdr { 16 } else { 4 })
}

/// Whether an end marker follows the first scan. The decoder would fill in what is missing with grey.
fn jpeg_has_end(bytes: &[u8]) -> bool {
    let mut rest = bytes;
    loop {
        rest = match *rest {
            [0xff, 0xda, ..] => return rest.array_windows().any(|pair| *pair == [0xff, 0xd9]),
            // A segment is skipped whole, as it may hold a thumbnail with markers of its own.
            [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        }
    }
}

/// Decodes an image that [`measure`] has passed.
pub(crate) fn decode(bytes: &[u8]) -> Result<Texture> {
    let (format, decoder) = open(bytes)?;
    let image = DynamicImage::from_decoder(decoder)?;
    let size = [image.width(), image.height()];
    Ok(match format {
        ImageFormat::Hdr => Texture::float(size, image.into_rgba32f().into_raw()),
        _ => Texture::rgba8(size, image.into_rgba8().into_raw()),
    })
}
