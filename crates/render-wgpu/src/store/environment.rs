//! Turning an equirectangular picture into image-based light, once for each picture.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use manyview_scene::Texture;

use super::mipmaps::{Level, texel};
use crate::plan::list::Role;

/// The sharpest level. Each further one is half as large, and the last is for a roughness of 1.
pub(crate) const SIZE: [u32; 2] = [512, 256];
pub(crate) const LEVELS: u32 = 6;
/// Wide lobes sum the picture as this many small lights.
const PATCHES: [u32; 2] = [32, 16];
/// The narrowest lobe is a blur over this many texels each way, with this share of the next lobe as its tail.
const BLUR_REACH: usize = 2;
const TAIL_SHARE: f32 = 0.15;

pub(crate) struct Filtered {
    pub(crate) levels: Vec<Level>,
    /// The terms of `environment_diffuse` in the shader.
    pub(crate) harmonics: [[f32; 4]; 9],
}

pub(crate) fn filter(texture: &Texture) -> Filtered {
    let sharpest =
        Level::reduced(texture.size, SIZE, |index| texel(&texture.texels, Role::Color, index).max(Vec4::ZERO));
    let half = sharpest.halved();
    let quarter = half.halved();
    let patches = patches(&quarter);
    let wide: Vec<_> = (2..LEVELS).map(|level| summed(&patches, level)).collect();
    // Three boxes come close to a bell.
    let mut narrow = (0..3).fold(half, |level, _| box_blurred(&level));
    for (texel, direction) in narrow.texels.iter_mut().zip(directions(narrow.size)) {
        *texel = texel.lerp(bilinear(&wide[0], direction), TAIL_SHARE);
    }
    Filtered { levels: [sharpest, narrow].into_iter().chain(wide).collect(), harmonics: harmonics(&quarter) }
}

/// The direction through each texel's centre.
fn directions([width, height]: [u32; 2]) -> impl Iterator<Item = Vec3> {
    (0..height).flat_map(move |y| {
        let (across, up) = (PI * (y as f32 + 0.5) / height as f32).sin_cos();
        let turns = (0..width).map(move |x| (TAU * ((x as f32 + 0.5) / width as f32 - 0.5)).sin_cos());
        turns.map(move |(sin, cos)| Vec3::new(across * sin, up, -across * cos))
    })
}

fn bilinear(level: &Level, direction: Vec3) -> Vec4 {
    let [width, height] = level.size.map(u32::cast_signed);
    let uv = Vec2::new(direction.x.atan2(-direction.z) / TAU + 0.5, direction.y.clamp(-1.0, 1.0).acos() / PI);
    let at = uv * Vec2::new(width as f32, height as f32) - 0.5;
    let (low, share) = (at.floor().as_ivec2(), at - at.floor());
    let texel = |x: i32, y: i32| level.texels[(y.clamp(0, height - 1) * width + (x & (width - 1))) as usize];
    let row = |y| texel(low.x, y).lerp(texel(low.x + 1, y), share.x);
    row(low.y).lerp(row(low.y + 1), share.y)
}

/// A part of the picture as a small light.
struct Patch {
    /// Towards the centre of its light, so that a sun stays where it is.
    direction: Vec3,
    /// Its light times its area, and its area.
    amount: Vec4,
}

fn patches(level: &Level) -> Vec<Patch> {
    let ways: Vec<_> = directions(level.size).collect();
    let amount = |index: usize| level.texels[index].with_w(1.0) * ways[index].x.hypot(ways[index].z);
    let pull = |index: usize| ways[index].extend(0.0) * amount(index).dot(Vec4::ONE.with_w(1e-6));
    let (amounts, pulls) = (Level::reduced(level.size, PATCHES, amount), Level::reduced(level.size, PATCHES, pull));
    let patch = |(amount, pull): (Vec4, Vec4)| Patch { direction: pull.truncate().normalize(), amount };
    amounts.texels.into_iter().zip(pulls.texels).map(patch).collect()
}

/// The picture as a level's GGX lobe sees it head-on.
fn summed(patches: &[Patch], level: u32) -> Level {
    let (size, alpha_squared) = (SIZE.map(|side| side >> level), (level as f32 / (LEVELS - 1) as f32).powi(4));
    let texels = directions(size).map(|normal| {
        let mut sum = Vec4::ZERO;
        for patch in patches {
            let cos = normal.dot(patch.direction).max(0.0);
            let spread = (1.0 + cos) / 2.0 * (alpha_squared - 1.0) + 1.0;
            sum += patch.amount * (cos / (spread * spread));
        }
        sum / sum.w
    });
    Level { size, texels: texels.collect() }
}

/// The mean around each texel, over as wide an angle near a pole as at the equator.
fn box_blurred(level: &Level) -> Level {
    let [width, height] = level.size.map(|side| side as usize);
    let mut texels = Vec::with_capacity(level.texels.len());
    for y in 0..height {
        let rows = y.saturating_sub(BLUR_REACH)..(y + BLUR_REACH + 1).min(height);
        let column = |x| rows.clone().map(|y| level.texels[y * width + x]).sum::<Vec4>() / rows.len() as f32;
        let around = (0..width).map(column).collect::<Vec<_>>().repeat(3);
        let reach =
            ((BLUR_REACH as f32 / (PI * (y as f32 + 0.5) / height as f32).sin()).round() as usize).min(width / 2);
        let windows = around[width - reach..].windows(2 * reach + 1).take(width);
        texels.extend(windows.map(|window| window.iter().sum::<Vec4>() / window.len() as f32));
    }
    Level { size: level.size, texels }
}

/// The picture's projection on nine spherical harmonics, convolved with the cosine lobe and divided by π.
fn harmonics(level: &Level) -> [[f32; 4]; 9] {
    // Each is the square of its basis function's constant, times the lobe's factor for its band, times 4π.
    const FACTORS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.9375, 0.3125];
    let (mut sums, mut total) = ([Vec4::ZERO; 9], 0.0);
    for (Vec3 { x, y, z }, light) in directions(level.size).zip(&level.texels) {
        let (basis, area) = ([1.0, x, y, z, x * y, y * z, z * x, x * x - y * y, 3.0 * z * z - 1.0], x.hypot(z));
        sums.iter_mut().zip(basis).for_each(|(sum, value)| *sum += *light * value * area);
        total += area;
    }
    std::array::from_fn(|term| (sums[term] * FACTORS[term] / total).into())
}
