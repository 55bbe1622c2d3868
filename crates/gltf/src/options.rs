//! What a load may read, and how much it may take.

use std::path::PathBuf;

use crate::error::{Result, require};

/// What a load may read, and how much it may take. What a file claims is held against the limits before any of it is
/// decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The folder from which the model's buffers and images are read. By default it is the folder of the model's file,
    /// and a model that comes as bytes reads no files.
    pub folder: Option<PathBuf>,
    /// Whether files outside that folder may be read. Default: false. The network never is.
    pub allow_outside_folder: bool,
    /// The most bytes of files and decoded data, all told. Default: [`MAX_BYTES`](Self::MAX_BYTES).
    pub max_bytes: u64,
    /// How many times larger than its files a model's meshes, nodes and clips may be, beyond their first
    /// [`FREE_BYTES`](Self::FREE_BYTES). Default: [`MAX_EXPANSION`](Self::MAX_EXPANSION).
    pub max_expansion: u64,
    /// The most pixels in one image. Default: [`MAX_IMAGE_PIXELS`](Self::MAX_IMAGE_PIXELS).
    pub max_image_pixels: u64,
}

impl Options {
    /// 8 GiB.
    pub const MAX_BYTES: u64 = 8 << 30;
    /// 256 times.
    pub const MAX_EXPANSION: u64 = 256;
    /// 128 MiB.
    pub const FREE_BYTES: u64 = 128 << 20;
    /// As many as in 16,384 x 16,384.
    pub const MAX_IMAGE_PIXELS: u64 = 1 << 28;

    /// Reading buffers and images from `folder`.
    pub fn in_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Reading files outside the model's folder too.
    pub fn allowing_outside_folder(self) -> Self {
        Self { allow_outside_folder: true, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: None,
            allow_outside_folder: false,
            max_bytes: Self::MAX_BYTES,
            max_expansion: Self::MAX_EXPANSION,
            max_image_pixels: Self::MAX_IMAGE_PIXELS,
        }
    }
}

/// Adds up what a load is about to take.
pub(crate) struct Budget<'a> {
    pub(crate) options: &'a Options,
    total: u64,
    input: u64,
    expanded: u64,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self { options, total: 0, input: 0, expanded: 0 }
    }

    /// Counts memory.
    pub(crate) fn take(&mut self, bytes: u64) -> Result<()> {
        self.total = self.total.saturating_add(bytes);
        let limit = self.options.max_bytes;
        require(self.total <= limit, format_args!("takes the load past its limit of {limit} bytes (`max_bytes`)"))
    }

    /// Counts a file.
    pub(crate) fn input(&mut self, bytes: u64) -> Result<()> {
        self.input = self.input.saturating_add(bytes);
        self.take(bytes)
    }

    /// Counts memory for `count` parts of meshes, nodes or clips.
    pub(crate) fn expand(&mut self, count: usize, bytes_each: usize) -> Result<()> {
        let bytes = (count as u64).saturating_mul(bytes_each as u64);
        self.take(bytes)?;
        self.expanded = self.expanded.saturating_add(bytes);
        let (input, times) = (self.input, self.options.max_expansion);
        require(
            self.expanded <= input.saturating_mul(times).saturating_add(Options::FREE_BYTES),
            format_args!("expands {input} bytes of files past the limit of {times} times their size (`max_expansion`)"),
        )
    }
}
