//! Batches of cameras, with and without read-back.

use std::time::Instant;

use anyhow::Result;
use manyview::{AdapterChoice, BatchImages, CameraBatch, Gpu, Outputs, Scene};

use crate::{
    scenery::{add_floor, add_sensors, cubes, width_of},
    table::{Table, short},
    timing::{medians, ms_since},
};

pub(crate) fn rates() -> Result<()> {
    const CUBES: usize = 10_000;
    const VIEWS_A_TURN: usize = 2048;
    let table = Table::new(
        "Batches of cameras",
        "Views a second. Each camera sees 16 cubes on a floor. Read-back is pipelined, and ends with the arrays \
         filled. `all` is colour, depth and ids.",
        ["size", "cameras", "colour", "colour, read", "% of colour", "all", "all, read", "% of all", "% of colour"],
    );
    let gpu = Gpu::new(AdapterChoice::Best)?;
    for side in [64, 128] {
        for count in [64, 512, 4096] {
            let (mut scene, _) = cubes(CUBES)?;
            add_floor(&mut scene, width_of(CUBES))?;
            let cameras = add_sensors(&mut scene, count)?;
            let batch_of = |outputs| {
                let mut batch = CameraBatch::new(&gpu, [side; 2], outputs)?;
                batch.set_cameras(cameras.iter().copied());
                anyhow::Ok(batch)
            };
            let (mut color, mut all) =
                (batch_of(Outputs::COLOR)?, batch_of(Outputs::COLOR | Outputs::DEPTH | Outputs::IDS)?);
            let (mut color_images, mut all_images) = Default::default();
            // The four take turns, so that a change in the machine's speed meets them all.
            let batches = (VIEWS_A_TURN / count).max(2);
            let [color, color_read, all, all_read] = medians(|_| {
                Ok([
                    kept_ms(&gpu, &mut color, &mut scene, batches)?,
                    read_ms(&mut color, &mut scene, batches, &mut color_images)?,
                    kept_ms(&gpu, &mut all, &mut scene, batches)?,
                    read_ms(&mut all, &mut scene, batches, &mut all_images)?,
                ])
            })?;
            let rate = |ms: f64| short(count as f64 * 1e3 / ms);
            let share = |ms: f64, of_ms: f64| short(100.0 * of_ms / ms);
            table.row([
                &format!("{side} x {side}"),
                &count,
                &rate(color),
                &rate(color_read),
                &share(color_read, color),
                &rate(all),
                &rate(all_read),
                &share(all_read, all),
                &share(all_read, color),
            ]);
        }
    }
    Ok(())
}

/// The mean time of some batches in a row whose pictures stay on the GPU.
fn kept_ms(gpu: &Gpu, batch: &mut CameraBatch, scene: &mut Scene, batches: usize) -> Result<f64> {
    let start = Instant::now();
    (0..batches).try_for_each(|_| batch.render(scene))?;
    gpu.wait()?;
    Ok(ms_since(start) / batches as f64)
}

/// The same where each batch is read while the next is drawn.
fn read_ms(batch: &mut CameraBatch, scene: &mut Scene, batches: usize, images: &mut BatchImages) -> Result<f64> {
    let (start, mut pending) = (Instant::now(), batch.submit(scene)?);
    for _ in 1..batches {
        std::mem::replace(&mut pending, batch.submit(scene)?).read_into(images)?;
    }
    pending.read_into(images)?;
    Ok(ms_since(start) / batches as f64)
}
