//! Batches of cameras, with and without read-back.

use anyhow::Result;
use manyview::{AdapterChoice, BatchImages, CameraBatch, Gpu, Outputs, Scene};

use crate::{
    scenery::{add_floor, add_sensors, cubes, width_of},
    table::{Table, short},
    timing::median_ms,
};

pub(crate) fn rates() -> Result<()> {
    const CUBES: usize = 10_000;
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
            let kept = kept_ms(&gpu, batch_of(Outputs::COLOR)?, &mut scene)?;
            let color = read_ms(batch_of(Outputs::COLOR)?, &mut scene)?;
            let all = read_ms(batch_of(Outputs::COLOR | Outputs::DEPTH | Outputs::IDS)?, &mut scene)?;
            let (rate, share) = (|ms: f64| short(count as f64 * 1e3 / ms), |ms: f64| short(100.0 * kept / ms));
            let size = format!("{side} x {side}");
            table.row([&size, &count, &rate(kept), &rate(color), &share(color), &rate(all), &share(all)]);
        }
    }
    Ok(())
}

/// The time from one batch to the next while the pictures stay on the GPU.
fn kept_ms(gpu: &Gpu, mut batch: CameraBatch, scene: &mut Scene) -> Result<f64> {
    median_ms(|| {
        batch.render(scene)?;
        Ok(gpu.wait()?)
    })
}

/// The same while each batch is read as the next is drawn.
fn read_ms(mut batch: CameraBatch, scene: &mut Scene) -> Result<f64> {
    let (mut images, mut pending) = (BatchImages::default(), batch.submit(scene)?);
    let ms = median_ms(|| Ok(std::mem::replace(&mut pending, batch.submit(scene)?).read_into(&mut images)?))?;
    pending.read_into(&mut images)?;
    Ok(ms)
}
