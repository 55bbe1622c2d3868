//! `manyview capture`.
//!
//! A few workers take one model after another, so that one loads while another draws. Within a model, each batch of
//! views is encoded on all cores while the next is drawn.

use std::{
    collections::HashSet,
    f32::consts::PI,
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use manyview::{
    BatchImages, Bounds, Camera, CameraBatch, Node, Orbit, Outputs, PixelRect, Scene, Viewport, glam::Vec3,
};
use manyview_cli::Stage;
use rayon::prelude::*;

use super::{
    Adapter,
    dataset::Dataset,
    input::{parse_size, stamp},
    output, say,
};

/// More would only hold more models in memory.
const MAX_WORKERS: usize = 4;
const PIXELS_PER_BATCH: u32 = 1 << 21;
const FOV_Y_DEGREES: f32 = 40.0;

/// Writes views from all around each model, with depth and a transforms.json
#[derive(clap::Args)]
pub(crate) struct Capture {
    /// The .glb or .gltf files
    #[arg(required = true, value_name = "MODEL")]
    models: Vec<PathBuf>,
    /// Where each model gets a folder
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The number of views of each model
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    views: u32,
    /// The size of each view
    #[arg(long, value_name = "WxH", default_value = "800x800", value_parser = parse_size)]
    size: [u32; 2],
    #[command(flatten)]
    adapter: Adapter,
}

#[derive(PartialEq)]
enum Outcome {
    Captured,
    AlreadyComplete,
}

impl Capture {
    pub(crate) fn run(mut self) -> Result<()> {
        let mut seen = HashSet::new();
        self.models.retain(|model| seen.insert(model.canonicalize().unwrap_or_else(|_| model.clone())));
        let (gpu, cores) = (self.adapter.open()?, thread::available_parallelism().map_or(1, usize::from));
        let workers = (0..self.models.len().min(cores).min(MAX_WORKERS))
            .map(|_| CameraBatch::new(&gpu, self.size, Outputs::COLOR | Outputs::DEPTH))
            .collect::<Result<Vec<_>, _>>()?;
        fs::create_dir_all(&self.output).with_context(|| format!("cannot make the folder {:?}", self.output))?;

        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} views, {eta} left")?;
        let bar = ProgressBar::new(self.models.len() as u64 * u64::from(self.views)).with_style(style);
        let next = AtomicUsize::new(0);
        let work = |mut batch| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let models = indices.map_while(|index| Some((index, self.models.get(index)?)));
            Vec::from_iter(models.map(|(index, model)| {
                let mut done = 0;
                let outcome = self.capture(model, &mut batch, |views| {
                    done += views;
                    bar.inc(views);
                });
                bar.dec_length(u64::from(self.views) - done);
                (index, outcome)
            }))
        };
        let mut outcomes: Vec<_> = thread::scope(|scope| {
            let threads = Vec::from_iter(workers.into_iter().map(|batch| scope.spawn(|| work(batch))));
            threads.into_iter().flat_map(|thread| thread.join().expect("a worker does not panic")).collect()
        });
        bar.finish_and_clear();

        outcomes.sort_by_key(|&(index, _)| index);
        let count = |kind| outcomes.iter().filter(|(_, outcome)| outcome.as_ref().ok() == Some(&kind)).count();
        say(&format!("{} captured, {} already complete", count(Outcome::Captured), count(Outcome::AlreadyComplete)));
        let failure = |(_, outcome): &(_, Result<_>)| Some(format!("\n  {:#}", outcome.as_ref().err()?));
        let failures = Vec::from_iter(outcomes.iter().filter_map(failure));
        ensure!(failures.is_empty(), "{} of {} models failed:{}", failures.len(), outcomes.len(), failures.concat());
        Ok(())
    }

    fn capture(&self, model: &Path, batch: &mut CameraBatch, progress: impl FnMut(u64)) -> Result<Outcome> {
        let name = || model.display().to_string();
        let dataset = Dataset::of(&model.canonicalize().with_context(name)?, &self.output);
        if dataset.is_complete(self.views, self.size) {
            return Ok(Outcome::AlreadyComplete);
        }
        let stage = Stage::of_model(model, self.size)?;
        self.draw(stage, &dataset, batch, progress).with_context(name).map(|()| Outcome::Captured)
    }

    fn draw(
        &self,
        stage: Stage,
        dataset: &Dataset,
        batch: &mut CameraBatch,
        mut progress: impl FnMut(u64),
    ) -> Result<()> {
        let Stage { mut scene, files, .. } = stage;
        let source = |file: &PathBuf| Ok((file.canonicalize()?.to_string_lossy().into_owned(), stamp(file)));
        let sources = files.iter().map(source).collect::<Result<_>>()?;
        let bounds = scene.bounds(None).context("has nothing to draw")?;
        let views = self.views_around(&mut scene, bounds)?;
        let lenses = views.iter().map(|view| view.lens(&scene, self.size, 1.0)).collect::<Result<Vec<_>, _>>()?;

        let per_batch = (PIXELS_PER_BATCH / (self.size[0] * self.size[1])).max(1) as usize;
        let mut submitted = views.chunks(per_batch).map(|views| {
            views.clone_into(&mut batch.views);
            batch.submit(&mut scene)
        });
        // The old capture stays until the model is known to draw.
        let mut next = submitted.next().transpose()?;
        dataset.start()?;
        let (mut images, mut first) = (BatchImages::default(), 0);
        while let Some(pending) = next {
            next = submitted.next().transpose()?;
            pending.read_into(&mut images)?;
            (0..images.count).into_par_iter().try_for_each(|index| {
                let pictures = images.picture(&images.color, index).zip(images.picture(&images.depth, index));
                let (color, depth) = pictures.context("a view is missing")?;
                let npy = output::npy(&[self.size[1], self.size[0]], &depth.pixels)?;
                dataset.write_view(first + index, color.to_png()?, npy)
            })?;
            first += images.count;
            progress(images.count as u64);
        }
        dataset.finish(sources, &lenses)
    }

    /// Cameras on a Fibonacci spiral from top to bottom, at the least distance from which each sees all of `bounds`.
    fn views_around(&self, scene: &mut Scene, bounds: Bounds) -> Result<Vec<Viewport>> {
        let golden_angle = PI * (3.0 - 5f32.sqrt());
        let framed = |index: u32| {
            let height = 1.0 - (2 * index + 1) as f32 / self.views as f32;
            let (x, z) = (golden_angle * index as f32).sin_cos();
            let from = (Vec3::new(x, 0.0, z) * (1.0 - height * height).sqrt()).with_y(height);
            let mut orbit = Orbit::new(Camera::perspective(FOV_Y_DEGREES.to_radians()), from, Vec3::ZERO);
            orbit.frame(bounds, self.size);
            orbit
        };
        let orbits = Vec::from_iter((0..self.views).map(framed));
        let distance = orbits.iter().map(|orbit| orbit.distance).fold(0.0, f32::max);
        let view = |(index, mut orbit): (usize, Orbit)| {
            orbit.distance = distance;
            let camera = scene.add(Node::camera(orbit.projection()).placed(orbit.transform()))?;
            Ok(Viewport::new(index, camera, PixelRect::of_size(self.size)).msaa(4))
        };
        orbits.into_iter().enumerate().map(view).collect()
    }
}
