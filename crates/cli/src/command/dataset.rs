//! One model's folder of captured views, in the layout that NeRF and Gaussian-splatting tools read.

use std::{
    fs,
    hash::Hasher,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use manyview::{Lens, glam::DMat4};
use serde::{Deserialize, Serialize};

use super::{
    input::{Stamp, stamp},
    output::{Staged, UNFINISHED},
};

const MANIFEST: &str = "transforms.json";
/// Each kind of file of a view: its subfolder and its extension.
const KINDS: [[&str; 2]; 2] = [["images", "png"], ["depth", "npy"]];

/// `transforms.json`. It is written last, so it vouches for the files that it lists.
#[derive(Serialize, Deserialize)]
struct Manifest {
    camera_model: String,
    camera_angle_x: f32,
    fl_x: f32,
    fl_y: f32,
    cx: f32,
    cy: f32,
    w: u32,
    h: u32,
    /// The model's files, its own first, as they were.
    sources: Vec<(String, Stamp)>,
    frames: Vec<Frame>,
}

#[derive(Serialize, Deserialize)]
struct Frame {
    file_path: String,
    depth_file_path: String,
    /// The rows of the matrix from the camera (+X right, +Y up, looking down -Z) to the world.
    transform_matrix: [[f64; 4]; 4],
}

pub(super) struct Dataset {
    folder: PathBuf,
}

impl Dataset {
    /// The folder is named by the model's name and a hash of its whole path. So namesakes get one each, and copies of
    /// the command agree on which without knowing of each other.
    pub(super) fn of(canonical_model: &Path, root: &Path) -> Self {
        let mut hash = fnv::FnvHasher::default();
        hash.write(canonical_model.as_os_str().as_encoded_bytes());
        let stem = canonical_model.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
        // A file's name may have 255 bytes.
        let stem = &stem[..stem.floor_char_boundary(200)];
        Self { folder: root.join(format!("{stem}-{:016x}", hash.finish())) }
    }

    /// Whether it holds `views` views of `size`, of the model as it is now.
    pub(super) fn is_complete(&self, views: u32, size: [u32; 2]) -> bool {
        let read = || serde_json::from_slice(&fs::read(self.folder.join(MANIFEST)).ok()?).ok();
        let is_there = |name: &String| stamp(&self.folder.join(name)).is_some_and(|(length, _)| length > 0);
        read().is_some_and(|Manifest { w, h, sources, frames, .. }| {
            ([w, h], frames.len()) == (size, views as usize)
                && sources.iter().all(|(path, then)| stamp(path.as_ref()) == *then)
                && frames.iter().all(|frame| is_there(&frame.file_path) && is_there(&frame.depth_file_path))
        })
    }

    /// Makes the folder, and removes what an earlier capture wrote there, and nothing else.
    pub(super) fn start(&self) -> Result<()> {
        let sweep = |subfolder: &str, is_ours: &dyn Fn(&str) -> bool| -> io::Result<()> {
            let folder = self.folder.join(subfolder);
            fs::create_dir_all(&folder)?;
            fs::read_dir(folder)?.try_for_each(|entry| {
                let entry = entry?;
                let is_old =
                    entry.file_name().to_str().is_some_and(|name| name.starts_with(UNFINISHED) || is_ours(name));
                if is_old { fs::remove_file(entry.path()) } else { Ok(()) }
            })
        };
        let sweep_views = |[subfolder, extension]: [&str; 2]| {
            let is_view = |(number, given): (&str, &str)| given == extension && number.parse::<u32>().is_ok();
            sweep(subfolder, &|name| name.split_once('.').is_some_and(is_view))
        };
        let swept = sweep("", &|name| name == MANIFEST).and_then(|()| KINDS.into_iter().try_for_each(sweep_views));
        swept.with_context(|| format!("cannot write to {:?}", self.folder))
    }

    pub(super) fn write_view(&self, index: usize, png: Vec<u8>, npy: Vec<u8>) -> Result<()> {
        let [image, depth] = names(index).map(|name| self.folder.join(name));
        Staged::new([(&*image, png), (&*depth, npy)])?.commit()
    }

    /// Writes the manifest. The lenses are pinholes that differ only in their place.
    pub(super) fn finish(&self, sources: Vec<(String, Stamp)>, lenses: &[Lens]) -> Result<()> {
        let pinhole = lenses.first().and_then(Lens::intrinsics).context("the cameras are no pinholes")?;
        let frames = lenses.iter().enumerate().map(|(index, lens)| {
            let [file_path, depth_file_path] = names(index);
            let matrix = DMat4::from(lens.world_from_view());
            Frame { file_path, depth_file_path, transform_matrix: matrix.transpose().to_cols_array_2d() }
        });
        let manifest = Manifest {
            camera_model: "OPENCV".into(),
            camera_angle_x: 2.0 * (pinhole.size[0] as f32 / 2.0 / pinhole.fx).atan(),
            fl_x: pinhole.fx,
            fl_y: pinhole.fy,
            // These tools count from the first pixel's corner, where OpenCV counts from its centre.
            cx: pinhole.cx + 0.5,
            cy: pinhole.cy + 0.5,
            w: pinhole.size[0],
            h: pinhole.size[1],
            sources,
            frames: frames.collect(),
        };
        Staged::new([(&*self.folder.join(MANIFEST), serde_json::to_vec_pretty(&manifest)?)])?.commit()
    }
}

/// A view's image and depth array, from the folder.
fn names(index: usize) -> [String; 2] {
    KINDS.map(|[subfolder, extension]| format!("{subfolder}/{index:04}.{extension}"))
}
