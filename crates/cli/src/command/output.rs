//! Writing files so that they are whole or absent.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use npyz::WriterBuilder;
use tempfile::TempPath;

/// What the name of a file starts with until it is whole.
pub(super) const UNFINISHED: &str = ".manyview-";

/// Refuses outputs that would replace an input or each other, or that have no folder to go in.
pub(super) fn check(outputs: &[&Path], inputs: &[PathBuf]) -> Result<()> {
    let inputs: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    let mut taken = Vec::new();
    for output in outputs {
        let place = resolve(output).with_context(|| cannot_write(output))?;
        ensure!(!inputs.contains(&place), "{}: it is one of the inputs", cannot_write(output));
        ensure!(!taken.contains(&place), "{}: two outputs have that name", cannot_write(output));
        taken.extend((!is_stream(&place)).then_some(place));
    }
    Ok(())
}

/// Files that are written beside their places. Dropping them leaves no trace.
pub(super) struct Staged(Vec<(TempPath, PathBuf)>);

impl Staged {
    /// Devices and pipes cannot wait, and get their bytes once the files are written.
    pub(super) fn new<'a>(outputs: impl IntoIterator<Item = (&'a Path, Vec<u8>)>) -> Result<Self> {
        let (streams, files): (Vec<_>, Vec<_>) = outputs.into_iter().partition(|(path, _)| is_stream(path));
        let staged = files.iter().map(|(path, bytes)| stage(path, bytes).with_context(|| cannot_write(path)));
        let staged = staged.collect::<Result<_>>()?;
        for (path, bytes) in streams {
            let written = File::options().write(true).open(path).and_then(|mut stream| stream.write_all(&bytes));
            unless_closed(written).with_context(|| cannot_write(path))?;
        }
        Ok(Self(staged))
    }

    /// Moves the files to their places.
    pub(super) fn commit(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(file, place)| file.persist(&place).with_context(|| cannot_write(&place)))
    }
}

/// A reader that has seen enough, as `head` does, is no failure.
pub(super) fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// A NumPy array of `shape`.
pub(super) fn npy<T: npyz::AutoSerialize + Copy>(shape: &[u32], values: &[T]) -> Result<Vec<u8>> {
    let (mut bytes, shape) = (Vec::new(), shape.iter().map(|&side| side.into()).collect::<Vec<_>>());
    let mut array = npyz::WriteOptions::new().default_dtype().shape(&shape).writer(&mut bytes).begin_nd()?;
    array.extend(values.iter().copied())?;
    array.finish()?;
    Ok(bytes)
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {path:?}")
}

/// Whether `path` is a device or a pipe, which is written to and never replaced.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The file that writing to `path` would change or make, with links followed.
fn resolve(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (fs::metadata(&path), path.parent().zip(path.file_name())) {
        _ if is_stream(&path) => Ok(path),
        (Ok(found), _) if found.is_dir() => bail!("it is a folder"),
        (Ok(found), _) if found.permissions().readonly() => bail!("it is read-only"),
        (Ok(_), _) => Ok(path.canonicalize()?),
        (Err(_), Some((folder, name))) => Ok(folder.canonicalize().context("its folder is missing")?.join(name)),
        (Err(error), None) => Err(error.into()),
    }
}

/// A temporary file that holds `bytes`, and the place that it is meant for.
fn stage(path: &Path, bytes: &[u8]) -> Result<(TempPath, PathBuf)> {
    let place = resolve(path)?;
    // `create_new` gives the permissions of any new file, where a temporary one would be private.
    let folder = place.parent().unwrap_or(&place);
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path))?;
    let replaced = fs::metadata(&place).ok();
    if let Some(old) = &replaced {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    if replaced.is_some() {
        // Or a power cut could lose both the old file and the new.
        file.as_file().sync_all()?;
    }
    Ok((file.into_temp_path(), place))
}
