//! The cost of one more view.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::{
    chart::{self, Series},
    scenery::{add_sensors, cubes, panes},
    table::{Table, short},
    timing::Frames,
};

const COUNTS: [usize; 7] = [1, 4, 16, 64, 256, 1024, 4096];

pub(crate) fn counts(chart_file: Option<&Path>) -> Result<()> {
    let table = Table::new(
        "Views",
        "Views of 32 x 32 pixels, each with its own camera, over 10,000 cubes. A full view sees 16 of them, and an \
         empty one faces away.",
        ["views", "empty: frame ms", "CPU ms", "full: frame ms", "CPU ms", "frame µs a view", "CPU µs a view", "drawn"],
    );
    let mut series = [
        Series::new("frame, full views", chart::ORANGE, false),
        Series::new("CPU, full views", chart::ORANGE, true),
        Series::new("frame, empty views", chart::BLUE, false),
        Series::new("CPU, empty views", chart::BLUE, true),
    ];
    for count in COUNTS {
        let (mut scene, _) = cubes(10_000)?;
        let cameras = add_sensors(&mut scene, count)?;
        let size = [32 * count.isqrt() as u32; 2];
        let views = panes(&cameras, size);
        let full = Frames::still(&mut scene, &views, size)?;
        for &camera in &cameras {
            scene.edit(camera, |node| node.transform.rotation = node.transform.rotation.inverse())?;
        }
        let empty = Frames::still(&mut scene, &views, size)?;
        ensure!(empty.drawn() == 0, "the empty views drew {} items", empty.drawn());
        let each_us = |ms: f64| short(ms * 1e3 / count as f64);
        table.row([
            &count,
            &short(empty.frame_ms),
            &short(empty.cpu_ms),
            &short(full.frame_ms),
            &short(full.cpu_ms),
            &each_us(full.frame_ms),
            &each_us(full.cpu_ms),
            &full.drawn(),
        ]);
        for (series, ms) in series.iter_mut().zip([full.frame_ms, full.cpu_ms, empty.frame_ms, empty.cpu_ms]) {
            series.ms.push(ms);
        }
    }
    let Some(file) = chart_file else { return Ok(()) };
    std::fs::write(file, chart::svg(&COUNTS, &series)).with_context(|| format!("cannot write {}", file.display()))
}
