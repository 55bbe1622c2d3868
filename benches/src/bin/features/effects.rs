//! Effects in many small panes, against the same in one view.

use anyhow::Result;
use manyview::{Color, Effect, Layers, ToneCurve};

use crate::{
    scenery::{SIZE, cubes, mosaic, width_of},
    table::{Table, short},
    timing::Frames,
};

pub(crate) fn panes() -> Result<()> {
    const CUBES: usize = 1024;
    let table = Table::new(
        "Effects",
        "One view, or 64 panes that tile the same picture, each with the whole chain. `per pixel` is tone mapping, a \
         grade and a vignette; `full` has bloom before those and FXAA after them; `filters` is an outline and a blur.",
        ["chain", "views", "frame ms", "against one view", "CPU ms", "GPU MB", "passes"],
    );
    let per_pixel = vec![
        Effect::tone_map(ToneCurve::Neutral),
        Effect::grade(1.2, 1.1, Color::WHITE),
        Effect::Vignette { strength: 0.4 },
    ];
    let full = [&[Effect::Bloom { threshold: 0.5, intensity: 0.3 }], &per_pixel[..], &[Effect::Fxaa]].concat();
    let filters = vec![
        Effect::Outline { layers: Layers::DEFAULT, color: Color::WHITE, width: 2.0 },
        Effect::Blur { radius: 4.0 },
    ];
    let chains = [
        ("none", vec![], 1),
        ("4x MSAA", vec![], 4),
        ("per pixel", per_pixel, 1),
        ("full", full, 1),
        ("filters", filters, 1),
    ];
    for (name, chain, samples) in chains {
        let mut one_view_ms = None;
        for count in [1, 64] {
            let (mut scene, _) = cubes(CUBES)?;
            let mut views = mosaic(&mut scene, count, width_of(CUBES))?;
            for view in &mut views {
                (view.post_processing, view.samples) = (chain.clone(), samples);
            }
            let Frames { frame_ms, cpu_ms, gpu_bytes, stats } = Frames::still(&mut scene, &views, SIZE)?;
            let ratio = frame_ms / *one_view_ms.get_or_insert(frame_ms);
            let [frame, ratio, cpu, megabytes] = [frame_ms, ratio, cpu_ms, gpu_bytes as f64 / 1e6].map(short);
            table.row([&name, &count, &frame, &ratio, &cpu, &megabytes, &stats.render_passes]);
        }
    }
    Ok(())
}
