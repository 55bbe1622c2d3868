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
         filled. Shares are of the rate without it.",
        ["size", "cameras", "colour, not read", "colour, read", "share %", "colour, depth and ids, read", "share %"],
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
            let (mut kept, mut color) = (batch_of(Outputs::COLOR)?, batch_of(Outputs::COLOR)?);
            let mut all = batch_of(Outputs::COLOR | Outputs::DEPTH | Outputs::IDS)?;
            let (mut color_images, mut all_images) = Default::default();
            // The three take turns, so that a change in the machine's speed meets them all.
            let batches = (VIEWS_A_TURN / count).max(2);
            let [kept, color, all] = medians(|_| {
                Ok([
                    kept_ms(&gpu, &mut kept, &mut scene, batches)?,
                    read_ms(&mut color, &mut scene, batches, &mut color_images)?,
                    read_ms(&mut all, &mut scene, batches, &mut all_images)?,
                ])
            })?;
            let (rate, share) = (|ms: f64| short(count as f64 * 1e3 / ms), |ms: f64| short(100.0 * kept / ms));
            let size = format!("{side} x {side}");
            table.row([&size, &count, &rate(kept), &rate(color), &share(color), &rate(all), &share(all)]);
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
