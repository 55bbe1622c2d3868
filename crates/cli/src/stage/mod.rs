//! A stage: a scene, its views, and the picture that they go to.

mod cameras;
mod device;
mod effects;
mod error;
mod files;
mod lights;
mod materials;
mod names;
mod nodes;
mod reader;
mod studio;
mod table;
mod viewports;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use manyview::{Color, NodeId, Orbit, Scene, Viewport};
use toml::de::DeTable;

pub use self::error::{StageError, printable};
use self::{error::Source, files::Files};

const MAX_FILE_MIB: u64 = 64;

/// A scene, its views, and the picture that they go to.
#[derive(Debug)]
#[non_exhaustive]
pub struct Stage {
    /// What there is to see.
    pub scene: Scene,
    /// The views, in the order of drawing. They pass every check that needs no device.
    pub views: Vec<Viewport>,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// The colour under all views.
    pub background: Color,
    /// For each camera, a control that starts where the camera is.
    pub orbits: HashMap<NodeId, Orbit>,
    /// The files that it was read from, its own first.
    pub files: Vec<PathBuf>,
    /// Reports on what is allowed but unlikely to be meant.
    pub warnings: Vec<String>,
    source: Option<Source>,
    /// The text of each WGSL file.
    shaders: HashMap<PathBuf, Arc<str>>,
}

impl Stage {
    /// The longest side of a picture or a target. A device may allow less.
    pub const MAX_SIDE: u32 = 16_384;

    fn new(scene: Scene, size: [u32; 2]) -> Self {
        let (views, orbits, files, warnings, shaders) = Default::default();
        Self { scene, views, size, background: Color::TRANSPARENT, orbits, files, warnings, shaders, source: None }
    }

    /// Reads a stage file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, StageError> {
        let path = path.as_ref();
        let text = files::read_text(path, MAX_FILE_MIB).map_err(|cause| StageError::whole(path, cause))?;
        Self::parse(text, path)
    }

    /// Reads a stage's text. Messages call it `path`, and the paths in it are relative to that.
    pub fn parse(text: impl Into<String>, path: impl Into<PathBuf>) -> Result<Self, StageError> {
        let source = Source { path: path.into(), text: text.into() };
        let mut files = Files::beside(&source.path);
        let read = DeTable::parse(&source.text)
            .map_err(|error| source.syntax_fault(error.span().unwrap_or_default(), error.message()))
            .and_then(|document| reader::read(document.get_ref(), &mut files));
        let (files, shaders) = files.into_parts();
        match read {
            Ok((stage, warnings)) => {
                let warnings = warnings.iter().map(|fault| source.report(fault)).collect();
                Ok(Self { files, warnings, shaders, source: Some(source), ..stage })
            }
            Err(fault) => Err(source.error(&fault, files)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{cameras::*, effects::EFFECT, lights::LIGHT, nodes::NODE, reader::ROOT, viewports::*};

    #[test]
    fn the_manual_names_every_key() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/stages.md")).unwrap();
        for schema in [ROOT, NODE, LIGHT, CAMERA, INTRINSICS, TARGET, VIEWPORT, FOG, EFFECT] {
            assert!(schema.keys.len() <= 64);
            for key in schema.keys {
                let is_named = manual.contains(&format!("`{key}`")) || manual.contains(&format!("`[[{key}]]`"));
                assert!(is_named, "`{key}` of {}", schema.name);
            }
        }
    }
}
