//! Turning an equirectangular picture into image-based light, once for each picture.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};
use manyview_scene::Texture;

use super::mipmaps::{Level, texel};
use crate::plan::list::Role;

/// The sharpest level. Each further one is half as large, and the last is for a roughness of 1.
pub(crate) const SIZE: [u32; 2] = [512, 256];
pub(crate) const LEVELS: u32 = 6;
/// For each level with a narrow lobe. The others are small enough to sum the whole picture for each texel.
const SAMPLES: [u32; 2] = [24, 96];

pub(crate) struct Filtered {
    pub(crate) levels: Vec<Level>,
    /// The terms of `environment_diffuse` in the shader.
    pub(crate) harmonics: [[f32; 4]; 9],
}

pub(crate) fn filter(texture: &Texture) -> Filtered {
    let sharpest =
        Level::reduced(texture.size, SIZE, |index| texel(&texture.texels, Role::Color, index).max(Vec4::ZERO));
    let mut pyramid: Vec<_> =
        std::iter::successors(Some(sharpest), |level| (level.size[1] > 16).then(|| level.halved())).collect();
    let harmonics = harmonics(&pyramid[3]);
    let rough: Vec<_> = (SAMPLES.len() as u32 + 1..LEVELS).map(|level| summed(&pyramid[4], level)).collect();
    pyramid[1..].iter_mut().for_each(widen_towards_poles);
    let glossy: Vec<_> = (1..).zip(SAMPLES).map(|(level, samples)| sampled(&pyramid, level, samples)).collect();
    pyramid.truncate(1);
    pyramid.extend(glossy.into_iter().chain(rough));
    Filtered { levels: pyramid, harmonics }
}

/// Averages along each row, so that a texel stands for as wide an angle near a pole as at the equator.
fn widen_towards_poles(level: &mut Level) {
    let [width, height] = level.size.map(|side| side as usize);
    for (y, row) in level.texels.chunks_mut(width).enumerate() {
        let reach = ((0.5 / (PI * (y as f32 + 0.5) / height as f32).sin()) as usize).min(width / 2 - 1);
        let around = row.repeat(3);
        for (texel, window) in row.iter_mut().zip(around[width - reach..].windows(2 * reach + 1)) {
            *texel = window.iter().sum::<Vec4>() / window.len() as f32;
        }
    }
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

/// The GGX parameter of a level's roughness.
fn alpha_squared(level: u32) -> f32 {
    (level as f32 / (LEVELS - 1) as f32).powi(4)
}

/// The picture as a level's GGX lobe sees it head-on.
fn summed(source: &Level, level: u32) -> Level {
    let (size, alpha_squared) = (SIZE.map(|side| side >> level), alpha_squared(level));
    let sources: Vec<_> = directions(source.size)
        .zip(&source.texels)
        .map(|(way, light)| (way, way.x.hypot(way.z), light.with_w(1.0)))
        .collect();
    let texels = directions(size).map(|normal| {
        let mut sum = Vec4::ZERO;
        for &(way, area, light) in &sources {
            let cos = normal.dot(way);
            if cos > 0.0 {
                let spread = (1.0 + cos) / 2.0 * (alpha_squared - 1.0) + 1.0;
                sum += light * (cos * area / (spread * spread));
            }
        }
        sum / sum.w
    });
    Level { size, texels: texels.collect() }
}

/// An estimate of [`summed`]. Each sample reads the level whose texels are as large as the solid angle that it stands
/// for (Colbert and Křivánek, GPU Gems 3, chapter 20).
fn sampled(pyramid: &[Level], level: u32, samples: u32) -> Level {
    let alpha_squared = alpha_squared(level);
    let texel_angle = 4.0 * PI / (SIZE[0] * SIZE[1]) as f32;
    let lobe = (0..samples).filter_map(|index| {
        let share = (index as f32 + 0.5) / samples as f32;
        let cos_squared = (1.0 - share) / (1.0 + (alpha_squared - 1.0) * share);
        let rise = 2.0 * cos_squared - 1.0;
        // The golden angle spreads the samples evenly around the lobe.
        let way = (Vec2::from_angle(index as f32 * 2.399_963) * (1.0 - rise * rise).sqrt()).extend(rise);
        let density = alpha_squared / (4.0 * PI * (cos_squared * (alpha_squared - 1.0) + 1.0).powi(2));
        let source = (0.5 * (1.0 / (samples as f32 * density * texel_angle)).log2()).ceil() as usize;
        (rise > 0.0).then_some((way, &pyramid[source.max(level as usize).min(pyramid.len() - 1)]))
    });
    let lobe: Vec<_> = lobe.collect();
    let total: f32 = lobe.iter().map(|(way, _)| way.z).sum();
    let size = SIZE.map(|side| side >> level);
    let texels = directions(size).map(|normal| {
        let right = Vec3::Y.cross(normal).normalize();
        let axes = glam::Mat3::from_cols(right, normal.cross(right), normal);
        lobe.iter().map(|(way, source)| bilinear(source, axes * *way) * way.z).sum::<Vec4>() / total
    });
    Level { size, texels: texels.collect() }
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
