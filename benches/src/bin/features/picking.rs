//! Picking through the spatial index, against testing every node.

use std::hint::black_box;

use anyhow::{Result, ensure};
use manyview::{Layers, Ray, glam::Vec3};

use crate::{
    scenery::cubes,
    table::{Table, short},
    timing::median_ms,
};

pub(crate) fn rays() -> Result<()> {
    const RAYS: usize = 200;
    let table = Table::new(
        "Picking",
        "A slanted ray finds its nearest triangle with `Scene::cast`. The scan only tests it against a packed array \
         of every node's bounding sphere.",
        ["nodes", "pick µs", "scan µs", "scan / pick"],
    );
    let mut random = fastrand::Rng::with_seed(1);
    for count in [10_000, 1_000_000] {
        let (mut scene, cubes) = cubes(count)?;
        let spheres: Vec<_> = cubes.iter().map(|(_, place)| place.extend(0.75_f32.sqrt())).collect();
        let direction = Vec3::new(0.8, -0.3, 0.5).normalize();
        let mut next_origin = || cubes[random.usize(..count)].1 - 50.0 * direction;
        let pick_ms = median_ms(|| {
            for _ in 0..RAYS {
                let ray = Ray::new(next_origin(), direction);
                ensure!(scene.cast(ray, Layers::ALL, None).is_some(), "a ray missed the cube that it was aimed at");
            }
            Ok(())
        })? / RAYS as f64;
        let scan_ms = median_ms(|| {
            let origin = next_origin();
            let touched = spheres
                .iter()
                .filter(|sphere| (sphere.truncate() - origin).cross(direction).length_squared() <= sphere.w * sphere.w);
            black_box(touched.count());
            Ok(())
        })?;
        table.row([&count, &short(pick_ms * 1e3), &short(scan_ms * 1e3), &short(scan_ms / pick_ms)]);
    }
    Ok(())
}
