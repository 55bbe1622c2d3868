//! Times each feature, small and large, through the public interface, and prints Markdown tables.
//!
//! A frame runs from before the scene is edited until the device is idle; its CPU time ends when the work is
//! submitted. Both are medians. With glibc, set the variables in `STEADY_HEAP` of `peers/compare.py`.

mod batches;
mod chart;
mod effects;
#[cfg(feature = "gltf")]
mod loading;
mod meshes;
mod nodes;
mod picking;
mod scenery;
mod shading;
mod table;
mod timing;
mod views;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use manyview::{AdapterChoice, Gpu};

/// Times each feature, small and large, and prints Markdown tables.
#[derive(Parser)]
struct Arguments {
    /// Run only the benchmarks whose name contains this.
    filter: Option<String>,
    /// Draw the result of `views` to this SVG file.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { filter, chart } = Arguments::parse();
    let benchmarks: &[(&str, &dyn Fn() -> Result<()>)] = &[
        // First, while no driver is loaded yet.
        ("start", &nodes::start),
        ("views", &|| views::counts(chart.as_deref())),
        ("nodes", &nodes::counts),
        ("hierarchies", &nodes::hierarchies),
        ("churn", &nodes::churn),
        ("triangles", &meshes::triangles),
        ("rewriting", &meshes::rewriting),
        ("skinning", &meshes::skinning),
        ("shadows", &shading::shadows),
        ("cascades", &shading::wide_shadows),
        ("lights", &shading::lights),
        ("blending", &shading::blending),
        ("textures", &shading::textures),
        ("effects", &effects::panes),
        ("picking", &picking::rays),
        ("batches", &batches::rates),
        #[cfg(feature = "gltf")]
        ("loading", &loading::images),
    ];
    let filter = filter.unwrap_or_default();
    let names: Vec<_> = benchmarks.iter().map(|(name, _)| *name).collect();
    ensure!(names.iter().any(|name| name.contains(&filter)), "`{filter}` is in none of: {}", names.join(", "));
    for (name, run) in benchmarks.iter().filter(|(name, _)| name.contains(&filter)) {
        run().with_context(|| format!("the benchmark `{name}` failed"))?;
    }
    let adapter = Gpu::new(AdapterChoice::Best)?.adapter.get_info();
    let cores = std::thread::available_parallelism()?;
    println!("Measured on {} ({}, {}) with {cores} cores.", adapter.name, adapter.backend, adapter.driver_info);
    Ok(())
}
