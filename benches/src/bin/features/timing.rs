//! Medians of repeated work.

use std::time::Instant;

use anyhow::Result;
use manyview::{FrameStats, Headless, Scene, Viewport};

/// Runs that are not timed: they compile pipelines and fill pools.
const WARM_UPS: usize = 2;
const LEAST_RUNS: usize = 3;
const MOST_RUNS: usize = 51;
/// Past the least number of runs, no more are started after this long.
const BUDGET_MS: f64 = 500.0;

pub(crate) fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

/// The median of each of the numbers that `run` gives. It is told how many runs came before.
pub(crate) fn medians<const N: usize>(mut run: impl FnMut(usize) -> Result<[f64; N]>) -> Result<[f64; N]> {
    (0..WARM_UPS).try_for_each(|number| run(number).map(drop))?;
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < LEAST_RUNS || runs.len() < MOST_RUNS && ms_since(start) < BUDGET_MS {
        runs.push(run(WARM_UPS + runs.len())?);
    }
    Ok(std::array::from_fn(|column| {
        runs.sort_by(|a, b| a[column].total_cmp(&b[column]));
        runs[runs.len() / 2][column]
    }))
}

pub(crate) fn median_ms(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let [ms] = medians(|_| {
        let start = Instant::now();
        work().map(|()| [ms_since(start)])
    })?;
    Ok(ms)
}

/// What a steady frame costs.
pub(crate) struct Frames {
    pub(crate) frame_ms: f64,
    pub(crate) cpu_ms: f64,
    pub(crate) gpu_bytes: u64,
    /// Those of the last frame.
    pub(crate) stats: FrameStats,
}

impl Frames {
    /// Times frames of a new renderer, each of which starts with `edit`. That is told the frame's number.
    pub(crate) fn edited(
        scene: &mut Scene,
        views: &[Viewport],
        size: [u32; 2],
        mut edit: impl FnMut(&mut Scene, usize) -> Result<()>,
    ) -> Result<Self> {
        let mut headless = Headless::new(size)?;
        let [frame_ms, cpu_ms] = medians(|frame| {
            let start = Instant::now();
            edit(scene, frame)?;
            headless.render(scene, views)?;
            let cpu_ms = ms_since(start);
            headless.gpu().wait()?;
            Ok([ms_since(start), cpu_ms])
        })?;
        let renderer = headless.renderer();
        Ok(Self { frame_ms, cpu_ms, gpu_bytes: renderer.gpu_bytes(), stats: renderer.stats().clone() })
    }

    pub(crate) fn still(scene: &mut Scene, views: &[Viewport], size: [u32; 2]) -> Result<Self> {
        Self::edited(scene, views, size, |_, _| Ok(()))
    }

    /// The items drawn, over all views.
    pub(crate) fn drawn(&self) -> u32 {
        self.stats.views.iter().map(|view| view.drawn).sum()
    }
}
