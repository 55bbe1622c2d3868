//! The stage or the model that a command is given.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Result, ensure};
use manyview_cli::Stage;

use super::say;

#[derive(clap::Args)]
pub(super) struct Input {
    /// A stage (.toml) or a model (.glb, .gltf)
    pub(super) file: PathBuf,
    /// The size of a model's picture [default: 1024x1024]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
}

impl Input {
    /// Reads the file, and passes its warnings on.
    pub(super) fn open(&self) -> Result<Stage> {
        let is = |extension: &str| self.file.extension().is_some_and(|given| given.eq_ignore_ascii_case(extension));
        let stage = if is("glb") || is("gltf") {
            Stage::of_model(&self.file, self.size.unwrap_or([1024; 2]))?
        } else {
            let is_stage = self.file.extension().is_none() || is("toml");
            let stage = Stage::read(&self.file);
            ensure!(is_stage || stage.is_ok(), "{:?} is neither a stage (.toml) nor a model (.glb, .gltf)", self.file);
            ensure!(self.size.is_none(), "--size is for a model; a stage has its own `size`");
            stage?
        };
        stage.warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
        Ok(stage)
    }
}

pub(super) fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Stage::MAX_SIDE).contains(side));
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("give a width and a height from 1 to {}, as in 640x480", Stage::MAX_SIDE))
}

/// What changes when a file is saved: its length and its time. `None` while it is missing.
pub(super) type Stamp = Option<(u64, SystemTime)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    let found = fs::metadata(path).ok()?;
    Some((found.len(), found.modified().ok()?))
}
